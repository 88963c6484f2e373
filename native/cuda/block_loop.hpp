// A loop as one kernel. A block runs the text of each step's kernels in turn, with a barrier after each, and
// its first thread steers. The arguments lie in a table, so the bits are those that separate launches give.
//
// If the trips are independent, each of many blocks takes some. It then has its own table, status and copy of
// all that a trip writes.
#pragma once

#include "cuda/translation.hpp"

namespace gyre::core::cuda {

/// How many blocks can make the trips of the loop that begins at this step.
int64_t blocksForTrips(const Translation& translation, size_t begin);

/// The body of a kernel that takes BlockArguments.
std::string writeBlockLoop(const Translation& translation, size_t begin);

/// That kernel's memory, for one session. It needs a turn.
class BlockLoop {
 public:
  BlockLoop(Gpu& gpu, const Translation& translation, size_t begin, const Places& places,
            StatusRecord& status);

  void launch(const Module& module) const;
  uint64_t bytes() const { return tables_.size() + ownMemory_.size(); }

 private:
  Gpu& gpu_;
  const LoopForm& form_;
  DeviceBuffer tables_, ownMemory_;
  BlockArguments arguments_{};
};

}  // namespace gyre::core::cuda
