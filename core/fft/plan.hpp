// What every way of transforming along one axis has in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/memory.hpp"

namespace gyre::core::fft {

/// Immutable tables for one length, good for both directions and any scale.
class Plan {
 public:
  virtual ~Plan() = default;

  /// The memory that the plan keeps alive, with that of the plans inside it.
  uint64_t tableBytes() const { return tableBytes_; }
  /// A multiple of `Buffer::kAlignment`.
  uint64_t scratchBytes() const { return scratchBytes_; }

 protected:
  void addTable(uint64_t bytes) { tableBytes_ += bytes; }
  /// Sets scratch memory aside and returns its offset.
  size_t addScratch(uint64_t bytes) {
    const uint64_t offset = scratchBytes_;
    scratchBytes_ += (bytes + Buffer::kAlignment - 1) / Buffer::kAlignment * Buffer::kAlignment;
    return static_cast<size_t>(offset);
  }
  /// Accounts for a plan that this one runs, and returns the offset of its scratch memory.
  size_t addInner(const Plan& inner) {
    addTable(inner.tableBytes());
    return addScratch(inner.scratchBytes());
  }

 private:
  uint64_t tableBytes_ = 0;
  uint64_t scratchBytes_ = 0;
};

/// Contiguous rows to transform. Strides are counted in reals. Complex rows may be transformed in place.
template <class T>
struct Rows {
  const T* input;
  size_t inputStride;
  T* output;
  size_t outputStride;
  size_t count;
  T scale;
  bool inverse;

  const T* inputRow(size_t row) const { return input + row * inputStride; }
  T* outputRow(size_t row) const { return output + row * outputStride; }
};

/// A row's result never depends on the other rows, nor on how many there are.
template <class T>
class RowPlan : public Plan {
 public:
  virtual void run(const Rows<T>& rows, std::byte* scratch) const = 0;
};

template <class T>
using SharedRowPlan = std::shared_ptr<const RowPlan<T>>;

template <class T>
T* scratchAt(std::byte* scratch, size_t offset) {
  return reinterpret_cast<T*>(scratch + offset);
}

constexpr size_t divideUp(size_t count, size_t size) { return (count + size - 1) / size; }

}  // namespace gyre::core::fft
