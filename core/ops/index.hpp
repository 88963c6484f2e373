// What other families need to know of reading and writing at run-time indices.
#pragma once

#include "ops/family.hpp"

namespace gyre::core {

/// The operands of a gather are x and the indices. A scatter also takes the windows, and the same settings.
extern const Primitive kGather, kScatterSet, kScatterAdd, kScatterMin, kScatterMax;
/// The step of `kGather`, but it can be hoisted.
extern const Primitive kGatherInRange;

inline bool isGather(const Node& node) { return node.op == &kGather || node.op == &kGatherInRange; }
inline bool isScatter(const Node& node) {
  return node.op == &kScatterSet || node.op == &kScatterAdd || node.op == &kScatterMin ||
         node.op == &kScatterMax;
}

/// The settings of a gather or a scatter of single entries.
Attrs alongAxis(int axis, int batch = 0);
/// int32 indices, with the negative ones counted from the end.
Term fromStart(Term indices, Size length);
/// What a scatter leaves where it offers one entry.
Term combined(const Primitive& scatter, Term old, Term offered);
/// Applies a scatter with no batch axes to any type that it has a meaning for: bools add up as in `or`.
Term scattered(const Primitive& scatter, Term x, Term indices, Term windows, const Attrs& attrs);
/// `sum + addend`, at the cost of the entries that were added to it if it began as zeros.
Term addedInPlace(Term sum, Term addend);

/// The shape of what a gather with these settings gives.
Shape windowsShape(const Shape& x, const Shape& indices, const Attrs& attrs);
/// The settings of the same access under one more batch axis.
Attrs underBatchAxis(Attrs attrs);

}  // namespace gyre::core
