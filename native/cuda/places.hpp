#pragma once

#include <vector>

#include "cuda/device/arguments.cuh"
#include "plan/plan.hpp"

namespace gyre::core::cuda {

/// Where the memory of a run lies. Trips that are made at once each have their own.
struct Places {
  std::vector<Pointer> slots;
  Pointer arena = nullptr;
  Pointer slotTable = nullptr;  ///< `slots` again, for routines
  Pointer words = nullptr;      ///< of the latest nest
  Pointer scratch = nullptr;
  Pointer memos = nullptr;   ///< a Memo for each of Translation::memos, zeroed at the start of each run
  Pointer status = nullptr;  ///< a Status, and after it a LoopRecord for each of Translation::loops

  Pointer at(Address address) const { return slots[address.slot] + address.offset; }
  Pointer at(const std::optional<Address>& address) const { return address ? at(*address) : nullptr; }
};

}  // namespace gyre::core::cuda
