#pragma once

#include <algorithm>
#include <vector>

#include "cuda/gpu.hpp"

namespace gyre::core::cuda {

/// Keeps the memory of arrays that are gone, as freeing waits for the device and allocating is slow. All work
/// is on one stream, so a buffer can be handed on while work on it is still queued. It needs a turn.
class BufferPool {
 public:
  explicit BufferPool(Gpu& gpu) : gpu_(gpu) { idle_.reserve(kMostBuffers + 1); }

  DeviceBuffer take(uint64_t bytes) {
    const auto found = std::ranges::find(idle_, bytes, &DeviceBuffer::size);
    if (found == idle_.end()) return {gpu_, bytes};
    DeviceBuffer buffer = std::move(*found);
    idle_.erase(found);
    return buffer;
  }

  /// The latest is kept however large it is.
  void put(DeviceBuffer buffer) noexcept {
    uint64_t bytes = 0;
    for (const DeviceBuffer& each : idle_) bytes += each.size();
    while (bytes > kMostBytes || idle_.size() >= kMostBuffers) {
      bytes -= idle_.front().size();
      idle_.erase(idle_.begin());
    }
    idle_.push_back(std::move(buffer));
  }

  void clear() { idle_.clear(); }

 private:
  static constexpr size_t kMostBuffers = 64;
  static constexpr uint64_t kMostBytes = 256 << 20;

  Gpu& gpu_;
  std::vector<DeviceBuffer> idle_;
};

}  // namespace gyre::core::cuda
