#pragma once

#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

namespace gyre::core {

/// A list that only grows, and whose elements never move. It is a deque with blocks long enough to be
/// prefetched: those of libstdc++ hold two nodes of a graph.
template <class T>
class StableVector {
 public:
  class Iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = const T*;
    using reference = const T&;

    const T& operator*() const { return (*list)[index]; }
    Iterator& operator++() {
      ++index;
      return *this;
    }
    bool operator==(const Iterator&) const = default;

    const StableVector* list;
    size_t index;
  };

  StableVector() = default;
  StableVector(const StableVector& other) {
    for (const T& element : other) push_back(T(element));
  }
  StableVector(StableVector&&) noexcept = default;
  StableVector& operator=(StableVector other) noexcept {
    blocks_.swap(other.blocks_);
    return *this;
  }
  ~StableVector() = default;

  size_t size() const { return blocks_.empty() ? 0 : (blocks_.size() - 1) * kBlock + blocks_.back().size(); }
  T& operator[](size_t index) { return blocks_[index / kBlock][index % kBlock]; }
  const T& operator[](size_t index) const { return blocks_[index / kBlock][index % kBlock]; }
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size()}; }

  // NOLINTNEXTLINE(readability-identifier-naming): it is the standard containers' name
  void push_back(T&& element) {
    if (blocks_.empty() || blocks_.back().size() == kBlock) {
      std::vector<T> block;
      block.reserve(kBlock);
      blocks_.push_back(std::move(block));
    }
    blocks_.back().push_back(std::move(element));
  }

 private:
  static constexpr size_t kBlock = 128;

  std::vector<std::vector<T>> blocks_;
};

}  // namespace gyre::core
