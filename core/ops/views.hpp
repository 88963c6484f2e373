// What other families need to know of the primitives that only rearrange.
#pragma once

#include "ops/family.hpp"

namespace gyre::core {

/// {shape}, from a scalar or from a tensor of the same rank.
extern const Primitive kBroadcast;
extern const Primitive kReshape;

/// The matrices that `x` was made from by exchanging its last two axes, or nothing.
Term beforeMatrixTranspose(Term x);

/// The settings of a slice and of its transpose: `count` entries, from `start`, of an axis of `length`.
Attrs strideAttrs(int axis, Size start, Size count, Size length, int64_t step);
/// Where those entries lie in a tensor that has `layout`.
Layout stridedLayout(Layout layout, const Attrs& attrs);

}  // namespace gyre::core
