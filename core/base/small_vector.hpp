#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <type_traits>
#include <utility>

namespace gyre::core {

/// The common part of std::vector's interface, for plain elements. It allocates only past `kInline` of them.
/// Moving it invalidates pointers into it.
template <class T, uint32_t kInline>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;
  using iterator = T*;
  using const_iterator = const T*;

  SmallVector() = default;
  explicit SmallVector(size_t count, T value = {}) { resize(count, value); }
  SmallVector(std::initializer_list<T> values) { assign(values.begin(), values.size()); }
  template <std::input_iterator Iterator>
  SmallVector(Iterator first, Iterator last) {
    for (; first != last; ++first) push_back(*first);
  }
  SmallVector(const SmallVector& other) { assign(other.data_, other.size_); }
  SmallVector(SmallVector&& other) noexcept { take(other); }
  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) assign(other.data_, other.size_);
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) take(other);
    return *this;
  }
  ~SmallVector() { release(); }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() { return data_; }
  const T* begin() const { return data_; }
  T* end() { return data_ + size_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t index) { return data_[index]; }
  const T& operator[](size_t index) const { return data_[index]; }
  T& front() { return data_[0]; }
  const T& front() const { return data_[0]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }

  // NOLINTBEGIN(readability-identifier-naming): they are std::vector's names
  void push_back(T value) { insert(end(), value); }
  void pop_back() { --size_; }
  // NOLINTEND(readability-identifier-naming)
  void clear() { size_ = 0; }
  void resize(size_t count, T value = {}) {
    if (count > size_) insert(end(), count - size_, value);
    size_ = static_cast<uint32_t>(count);
  }
  void insert(const T* place, T value) { *open(place, 1) = value; }
  void insert(const T* place, size_t count, T value) { std::fill_n(open(place, count), count, value); }
  /// The range must lie outside this vector.
  void insert(const T* place, const T* first, const T* last) {
    std::copy(first, last, open(place, static_cast<size_t>(last - first)));
  }
  void erase(T* place) {
    std::copy(place + 1, end(), place);
    --size_;
  }

 private:
  void assign(const T* values, size_t count) {
    size_ = 0;
    reserve(count);
    for (; size_ < count; ++size_) data_[size_] = values[size_];
  }

  void take(SmallVector& other) {
    if (other.data_ == other.inline_) return assign(other.data_, other.size_);
    release();
    data_ = std::exchange(other.data_, other.inline_);
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, kInline);
  }

  /// Makes a gap, and gives it.
  T* open(const T* place, size_t count) {
    const auto offset = place - data_;
    reserve(size_ + count);
    std::copy_backward(data_ + offset, end(), end() + count);
    size_ += static_cast<uint32_t>(count);
    return data_ + offset;
  }

  void reserve(size_t count) {
    if (count <= capacity_) return;
    T* larger = new T[2 * count];
    std::copy(begin(), end(), larger);
    release();
    data_ = larger;
    capacity_ = static_cast<uint32_t>(2 * count);
  }

  void release() {
    if (data_ != inline_) delete[] data_;
  }

  T inline_[kInline];
  T* data_ = inline_;
  uint32_t size_ = 0;
  uint32_t capacity_ = kInline;
};

}  // namespace gyre::core
