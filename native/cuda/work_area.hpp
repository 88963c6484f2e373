#pragma once

#include <memory>

#include "cuda/gpu.hpp"

namespace gyre::core::cuda {

/// The memory that cuFFT's plans and cuSOLVER work in. They share one stream, so never need it at once.
class WorkArea {
 public:
  explicit WorkArea(Gpu& gpu) : gpu_(gpu) {}

  /// At least this large. A graph holds on to the one that it was captured with.
  const std::shared_ptr<const DeviceBuffer>& reserve(uint64_t bytes) {
    if (buffer_ && buffer_->size() >= bytes) return buffer_;
    release();
    return buffer_ = std::make_shared<const DeviceBuffer>(gpu_, bytes);
  }
  void release() { buffer_.reset(); }

 private:
  Gpu& gpu_;
  std::shared_ptr<const DeviceBuffer> buffer_;
};

/// What must exist before steps are captured, and stay for as long as their graph does.
struct CaptureNeeds {
  std::vector<std::shared_ptr<const void>> pins;
  uint64_t workBytes = 0;
};

}  // namespace gyre::core::cuda
