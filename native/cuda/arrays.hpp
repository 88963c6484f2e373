// Arrays that stay on the GPU between calls.
#pragma once

#include <atomic>

#include "cuda/backend.hpp"

namespace gyre::core::cuda {

inline Pointer pointerTo(const std::byte* address) {
  return reinterpret_cast<Pointer>(const_cast<std::byte*>(address));
}

/// In the back end's own memory. Whoever makes one fills it, and waits for that, before anyone else sees it.
class OwnArray final : public DeviceMemory {
 public:
  /// It needs a turn.
  OwnArray(Backend& backend, uint64_t bytes);
  ~OwnArray() override;

  Pointer data() const { return buffer_.data(); }
  const std::byte* address() const override { return reinterpret_cast<const std::byte*>(data()); }
  const std::byte* lend() const override;
  void fetch(std::byte* target) const override;

 private:
  std::shared_ptr<Backend> backend_;
  DeviceBuffer buffer_;
  mutable std::atomic<bool> wasLent_ = false;
};

// As Device::store and Device::borrow.
DeviceMemoryPtr storeArray(Backend& backend, const TensorView& tensor);
DeviceMemoryPtr borrowArray(Backend& backend, const std::byte* address, uint64_t bytes,
                            std::shared_ptr<const void> owner);

}  // namespace gyre::core::cuda
