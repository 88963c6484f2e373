// Differentiation of lowered graphs. What it emits is ordinary nodes, so it can be differentiated again.
#pragma once

#include "emit/emitter.hpp"

namespace gyre::core {

/// Emits a closed region that has no owner, on `primals`, together with its derivative along `tangents`.
/// Gives the results, then their tangents. A tangent that names nothing is zero, going in or coming out.
Terms pushForward(Emitter& emitter, RegionId region, const Terms& primals, const Terms& tangents);

/// The cotangents of `xs`, which must be `tracked` terms. The work from `xs` to `ys` has been emitted already
/// and is not done again: its loops are given tapes where they stand.
Terms pullBack(Emitter& emitter, const Terms& ys, const Terms& cotangents, const Terms& xs);

}  // namespace gyre::core
