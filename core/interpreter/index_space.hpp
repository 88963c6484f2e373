#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/kernel.hpp"

namespace gyre::core {

/// A kernel's index space with its axes of size 1 dropped, and its axes merged wherever every operand allows.
/// There is at least one axis. Operands are the inputs and then the outputs.
struct IndexSpace {
  /// The kernel is not empty.
  explicit IndexSpace(const Kernel& kernel);

  struct Operand {
    size_t bytes = 0;
    bool isUsed = true;
    std::vector<ptrdiff_t> strides;  ///< in bytes
  };

  std::vector<int64_t> shape;
  std::vector<Operand> operands;
  /// Equal if nothing is reduced, or if each result has one term.
  size_t reducedBegin = 0, reducedEnd = 0;

  bool reduces() const { return reducedBegin != reducedEnd; }
  bool isReduced(size_t axis) const { return axis >= reducedBegin && axis < reducedEnd; }
  int64_t elements(size_t begin, size_t end) const;
  /// The size of axis 0 for KernelCall::leading, which is not 0.
  int64_t firstSize(int64_t leading) const { return perLeading_ == 0 ? shape[0] : leading * perLeading_; }
  /// Where an operand has the element with this row-major index.
  ptrdiff_t offsetOf(size_t operand, int64_t index) const;

 private:
  int64_t perLeading_ = 0;
};

/// Where the elements of a box of indices lie in an operand, in row-major order.
class BoxAccess {
 public:
  BoxAccess() = default;
  /// `box` gives the sizes of the operand's last axes.
  BoxAccess(const IndexSpace::Operand& operand, const std::vector<int64_t>& box);

  bool isPacked() const { return runOffsets_.size() <= 1 && runStride_ == static_cast<ptrdiff_t>(bytes_); }
  /// These move the first `count` elements.
  void gather(const std::byte* corner, std::byte* packed, size_t count) const;
  void scatter(const std::byte* packed, std::byte* corner, size_t count) const;

 private:
  template <size_t kBytes, bool kGather>
  void move(const std::byte* source, std::byte* target, size_t count) const;
  template <bool kGather>
  void move(const std::byte* source, std::byte* target, size_t count) const;

  size_t bytes_ = 0;
  /// The box is a list of evenly spaced runs.
  size_t runLength_ = 1;
  ptrdiff_t runStride_ = 0;
  std::vector<ptrdiff_t> runOffsets_;
};

/// Calls `action` with the size of an element as a compile-time constant.
template <class Action>
void withElementBytes(size_t bytes, const Action& action) {
  if (bytes == 4) return action(std::integral_constant<size_t, 4>());
  if (bytes == 8) return action(std::integral_constant<size_t, 8>());
  if (bytes == 1) return action(std::integral_constant<size_t, 1>());
  action(std::integral_constant<size_t, 16>());
}

}  // namespace gyre::core
