// The wording of run-time errors, which is the same on every device.
#pragma once

#include "base/error.hpp"
#include "plan/plan.hpp"

namespace gyre::core {

[[noreturn]] void failIndex(const Indexing& work, int64_t index);
/// `shown` points at the entry of the second input, if there is one.
[[noreturn]] void failCheck(const CheckWork& work, const std::byte* shown);
/// For a failed check of a routine. `shown` points at what it shows, which may be an index.
[[noreturn]] void failAt(const FailureSite& site, const std::byte* shown);
/// `cause` is the `memory` error that stopped a tape from growing past `rows` rows.
[[noreturn]] void failTapeGrowth(const TapeAccess& work, int64_t rows, const Error& cause);
[[noreturn]] void failTapeAccess();
/// For the index of a trip that has wrapped round.
[[noreturn]] void failTripCount();
[[noreturn]] void failRaggedTapes(int64_t length, int64_t otherLength);
/// The message of `error`, after the name of the step's first op.
std::string messageIn(const Step& step, const Error& error);
[[noreturn]] void failIn(const Step& step, const Error& error);
[[noreturn]] void failIn(const char* op, const Error& error);

}  // namespace gyre::core
