// What other families need to know of reading and writing at run-time indices.
#pragma once

#include "ops/family.hpp"

namespace gyre::core {

/// The operands of a gather are x and the indices. A scatter also takes the windows, and the same settings.
extern const Primitive kGather, kScatterSet, kScatterAdd;
/// The step of `kGather`, but it can be hoisted.
extern const Primitive kGatherInRange;

inline bool isGather(const Node& node) { return node.op == &kGather || node.op == &kGatherInRange; }
inline bool isScatter(const Node& node) { return node.op == &kScatterSet || node.op == &kScatterAdd; }

/// `sum + addend`, at the cost of the entries that were added to it if it began as zeros.
Term addedInPlace(Term sum, Term addend);

/// The shape of what a gather with these settings gives.
Shape windowsShape(const Shape& x, const Shape& indices, const Attrs& attrs);
/// The settings of the same access under one more batch axis.
Attrs underBatchAxis(Attrs attrs);

}  // namespace gyre::core
