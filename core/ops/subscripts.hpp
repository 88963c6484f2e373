// An index in NumPy's sense, held against the tensor that it is applied to.
#pragma once

#include <optional>

#include "ops/composite.hpp"

namespace gyre::core {

/// What becomes of an index that is out of range, in the order of kIndexModes.
enum class IndexMode : uint8_t { raise, clip, wrap };
inline constexpr std::array kIndexModes{"raise", "clip", "wrap"};
inline constexpr Parameter kIndexModeOption =
    option(
        "mode", ParameterKind::text,
        "Whether an index out of range is an error, goes to the nearer end (a negative one to 0), or wraps "
        "around.")
        .oneOf(kIndexModes)
        .byDefaultText("raise");

/// A user's indices into an axis as int32, which are in range unless the mode is `raise` or the axis is
/// empty.
Term checkIndices(Term indices, Size length, IndexMode mode = IndexMode::raise);
/// Checks the indices of a gather or a scatter that moves nothing, and so has no step to do that.
void requireInRange(Term x, int axis, Term indices, Size window = 1);

/// `count` entries of an axis, `step` apart.
struct Span {
  Size start, count;
  int64_t step = 1;
};

/// As in Python: bounds count from the end if they are negative, and are clamped to the axis.
Span spanOfSlice(Size length, std::optional<Size> start, std::optional<Size> stop, int64_t step);

struct Subscripts {
  struct Axis {
    Span span;
    /// If they are known only at run time. The span is then the whole axis.
    Term indices;
    /// By `indices` or by a number, so that the result lacks this axis.
    bool isPicked = false;
  };

  /// One for each axis of the tensor.
  std::vector<Axis> axes;
  /// What the indices broadcast to, and how many sliced axes come before that in the result.
  Shape picked;
  int slicesBeforePicked = 0;
  /// Of the result, with its new axes.
  Shape shape;
  /// No run-time index can be negative or out of range.
  bool isInRange = false;
  /// The index as messages show it.
  std::string quoted;
};

/// From the settings {index} and {mode}. Each `?` in the index stands for the next of `arrays`.
Subscripts checkSubscripts(const Arguments& arguments, const Terms& arrays);

}  // namespace gyre::core
