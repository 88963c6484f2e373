// Counted memory. Everything whose size follows the data lives in a Buffer, so one limit covers it all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace gyre::core {

/// Aligned, uninitialised bytes. Making one throws a `memory` error past the limit or if the system refuses.
class Buffer {
 public:
  static constexpr size_t kAlignment = 64;

  Buffer() = default;
  explicit Buffer(uint64_t bytes);
  Buffer(Buffer&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  /// Never null once made, even for zero bytes.
  std::byte* data() const { return data_; }
  size_t size() const { return size_; }
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data_);
  }

 private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

uint64_t bytesInUse();
/// Caps `bytesInUse()` for the process. Zero lifts the cap.
void setMemoryLimit(uint64_t bytes);
/// Registers a cache's way to give memory back. It is called before an allocation is refused.
void addMemoryReleaser(void (*release)());
/// Calls all of those.
void releaseCaches();

}  // namespace gyre::core
