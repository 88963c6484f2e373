#include "runtime/failures.hpp"

namespace gyre::core {
namespace {

std::string messageIn(const char* op, const Error& error) {
  const std::string prefix = text(op, ": ");
  return std::string_view(error.what()).starts_with(prefix) ? error.what() : prefix + error.what();
}

}  // namespace

void failIndex(const Indexing& work, int64_t index) {
  fail(ErrorCode::value, work.beforeBadIndex(), index, work.afterBadIndex());
}

void failCheck(const CheckWork& work, const std::byte* shown) {
  if (!work.shown) fail(work.code, work.message);
  fail(work.code, work.message, work.message.ends_with(' ') ? "" : " ", TensorView{{*work.shown, {}}, shown},
       work.ending);
}

void failAt(const FailureSite& site, const std::byte* shown) {
  try {
    if (const auto* check = std::get_if<CheckWork>(&site.work)) failCheck(*check, shown);
    failIndex(std::get<Indexing>(site.work), *reinterpret_cast<const int32_t*>(shown));
  } catch (const Error& error) {
    failIn(site.op, error);
  }
}

void failTapeGrowth(const TapeAccess& work, int64_t rows, const Error& cause) {
  fail(ErrorCode::memory, "no room for more than ", rows,
       work.collects ? " collected rows"
                     : " trips of a loop's gradient; the loop's `checkpoints` option bounds what is kept",
       " (", cause.what(), ")");
}

void failTapeAccess() { failInternally("a tape was used with a wrong handle, index or row size"); }

void failTripCount() {
  fail(ErrorCode::limit, "a loop that keeps a row of each trip is past the limit of ", kMaxElements,
       " trips");
}

void failRaggedTapes(int64_t length, int64_t otherLength) {
  fail(ErrorCode::shape, "whileLoop: the rows that `collect` gave cannot be stacked: one loop made ", length,
       " trips and another ", otherLength);
}

std::string messageIn(const Step& step, const Error& error) {
  return step.ops.empty() ? error.what() : messageIn(step.ops[0], error);
}

void failIn(const Step& step, const Error& error) { fail(error.code(), messageIn(step, error)); }

void failIn(const char* op, const Error& error) { fail(error.code(), messageIn(op, error)); }

}  // namespace gyre::core
