#include "cuda/host_buffer.hpp"

namespace gyre::core::cuda {

bool HostBuffer::isLarge() const { return bytes_ >= 8 * kPageBytes; }

std::byte* HostBuffer::data() {
  if (data_ != nullptr) return data_;
  // No page may be shared with other memory, which could be pinned too.
  memory_ = Buffer(bytes_ + (isLarge() ? 2 * kPageBytes : 0));
  const size_t toPage = kPageBytes - reinterpret_cast<uintptr_t>(memory_.data()) % kPageBytes;
  return data_ = memory_.data() + (isLarge() ? toPage : 0);
}

bool HostBuffer::pinForCopy() {
  if (!isLarge() || copies_ >= 2 || ++copies_ < 2) return isPinned_;
  const Driver& driver = gpu_.driver();
  std::byte* const pages = data();
  // If the system will pin no more, the copies stay staged.
  isPinned_ = driver.pin(pages, (bytes_ + kPageBytes - 1) / kPageBytes * kPageBytes, 0) == CUDA_SUCCESS;
  if (isPinned_) pin_ = Resource(gpu_, [&driver, pages] { driver.unpin(pages); });
  return isPinned_;
}

void HostBuffer::upload(Pointer to) {
  pinForCopy() ? gpu_.uploadPinned(to, data(), bytes_) : gpu_.upload(to, data(), bytes_);
}

void HostBuffer::download(Pointer from) {
  pinForCopy() ? gpu_.downloadPinned(data(), from, bytes_) : gpu_.download(data(), from, bytes_);
}

}  // namespace gyre::core::cuda
