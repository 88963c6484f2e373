#pragma once

#include "emit/rewriter.hpp"

namespace gyre::core {

/// Rewrites a loop over tiny tensors, such as the state of an ODE or a random key, as a loop over their
/// elements, which can then be one kernel:
///
///     v = v * 2 + sum(v)      becomes      s = v0 + v1;  v0 = v0 * 2 + s;  v1 = v1 * 2 + s
///
/// False, with nothing emitted, if that cannot be done or would not pay. `outer` has the loop's operands and
/// captures, and is given its outputs.
bool scalariseLoop(Rewriter& outer, const Graph& source, const Liveness& live, Emitter& emitter,
                   const LoopView& loop);

}  // namespace gyre::core
