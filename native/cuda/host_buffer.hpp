#pragma once

#include "base/memory.hpp"
#include "cuda/gpu.hpp"

namespace gyre::core::cuda {

/// The host's side of an input or an output. A large one that is used again is pinned, and is then copied
/// with no stop on the way. Pinning takes longer than one copy, so a single call does without. Copies need a
/// turn.
class HostBuffer {
 public:
  HostBuffer(Gpu& gpu, uint64_t bytes) : gpu_(gpu), bytes_(bytes) {}

  /// The memory is taken when it is first asked for, as data that stays on the device needs none.
  std::byte* data();
  void upload(Pointer to);
  void download(Pointer from);

 private:
  bool isLarge() const;
  /// Counts a copy, and says whether it can be direct.
  bool pinForCopy();

  Gpu& gpu_;
  uint64_t bytes_;
  Buffer memory_;
  std::byte* data_ = nullptr;
  int copies_ = 0;
  bool isPinned_ = false;
  Resource pin_;
};

}  // namespace gyre::core::cuda
