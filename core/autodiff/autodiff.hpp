// Differentiation of lowered graphs. What it emits is ordinary nodes, so it can be differentiated again.
#pragma once

#include "emit/emitter.hpp"

namespace gyre::core {

/// A tangent that names nothing is zero.
struct PrimalsAndTangents {
  Terms primals, tangents;
};

/// The tangents, with zeros like their primals where they name nothing.
Terms orZeros(Terms tangents, const Terms& primals);

/// Emits its work on the terms that it is given.
using TermFunction = FunctionRef<Terms(const Terms&)>;

/// Forward mode, JAX's `jvp`. Emits a closed region that has no owner on `arguments`, with its derivative,
/// and gives its results.
PrimalsAndTangents pushForward(Emitter& emitter, RegionId region, const PrimalsAndTangents& arguments);
/// The same for a function. It gives only the tangents.
Terms tangentsOf(Emitter& emitter, TermFunction function, const PrimalsAndTangents& arguments);
/// The same for the work from `xs` to `ys`, which has been emitted already. Its effects are not repeated.
Terms tangentsOf(Emitter& emitter, const Terms& ys, const PrimalsAndTangents& xs);

/// Reverse mode, JAX's `vjp`: the cotangents of `xs`, which must be `tracked` terms. The work from `xs` to
/// `ys` has been emitted already and is not done again: its loops are given tapes where they stand.
/// Any `sums` are what the cotangents are added to. For `transposes`, see Rule::pullBack.
Terms pullBack(Emitter& emitter, const Terms& ys, const Terms& cotangents, const Terms& xs,
               const Terms& sums = {}, bool transposes = false);

/// Adds the cotangents of a function's arguments to `sums`, where that has something.
void addCotangents(Emitter& emitter, TermFunction function, Terms arguments, const Terms& cotangents,
                   Terms& sums);

/// Adds the conjugate transpose of a linear function, applied to `cotangents`, to `sums`. The function's
/// arguments have the types of those, and it is given nothing where they have nothing. If it is not linear,
/// that is an error, which begins with `refusal` and ends with `advice`.
void addTransposed(Emitter& emitter, TermFunction linear, const Terms& cotangents, Terms& sums,
                   std::string_view refusal, std::string_view advice = {});

/// Reverse mode cannot go back over the gradient of a loop whose checkpoints are on tapes. It throws this,
/// with the loop's {source}, and lowering starts again without that loop's checkpoints.
struct CheckpointsInTheWay {
  int source;
};

}  // namespace gyre::core
