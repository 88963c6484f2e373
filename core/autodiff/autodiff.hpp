// Differentiation of lowered graphs. What it emits is ordinary nodes, so it can be differentiated again.
#pragma once

#include "emit/emitter.hpp"

namespace gyre::core {

/// A tangent that names nothing is zero.
struct PrimalsAndTangents {
  Terms primals, tangents;
};

/// Forward mode, JAX's `jvp`. Emits a closed region that has no owner on `arguments`, with its derivative,
/// and gives its results.
PrimalsAndTangents pushForward(Emitter& emitter, RegionId region, const PrimalsAndTangents& arguments);

/// Reverse mode, JAX's `vjp`: the cotangents of `xs`, which must be `tracked` terms. The work from `xs` to
/// `ys` has been emitted already and is not done again: its loops are given tapes where they stand.
Terms pullBack(Emitter& emitter, const Terms& ys, const Terms& cotangents, const Terms& xs);

}  // namespace gyre::core
