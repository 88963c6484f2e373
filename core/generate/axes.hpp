#pragma once

#include <vector>

#include "analysis/traversal.hpp"
#include "base/function_ref.hpp"
#include "generate/index.hpp"

namespace gyre::core::code {

/// Says which axes of a shape are loops. The others are *unrolled*: each entry along them has code of its
/// own, and a register. So a tiny tensor is a few scalars, and positions of shape [n, 3] are three vectors.
class Unrolling {
 public:
  /// The most entries that the unrolled axes of one shape may have together.
  static constexpr int64_t kMostEntries = 64;

  /// Axes of this size or less are unrolled.
  explicit Unrolling(int64_t longest = 4)
      : sizes_(longest >= kMostEntries ? ~uint64_t{0} : (uint64_t{1} << longest) - 1) {}

  void unrollAlso(int64_t size) { sizes_ |= uint64_t{1} << (size - 1); }
  bool unrolls(int64_t size) const { return size <= kMostEntries && (sizes_ >> (size - 1) & 1) != 0; }
  /// The axes that are loops, in order.
  std::vector<int> loopsOf(const Shape& shape) const;

 private:
  uint64_t sizes_;
};

/// Calls `visit` with each combination of constants along `axes` of `shape`, in row-major order.
void forEachEntry(const Shape& shape, const std::vector<int>& axes, Indices indices,
                  FunctionRef<void(const Indices&)> visit);

/// A stretch of a joined tensor along its axis, which comes from one operand or else is zero.
struct Segment {
  int64_t start = 0, count = 0;
  std::optional<size_t> operand;
  int64_t startInOperand = 0;
};

/// In order, and covering the axis. Nothing if there would be more than `most`.
std::vector<Segment> segmentsOf(const Graph& graph, const Node& assembly, size_t most = SIZE_MAX);

/// How a view would read its operand, were that packed.
Layout layoutOfView(const Graph& graph, const Node& view);
/// The axis of a packed `shape` along which `count` entries lie that are `stride` apart, if they lie along
/// one.
std::optional<int> axisAlong(const Shape& shape, int64_t stride, int64_t count);

}  // namespace gyre::core::code
