#pragma once

#include "emit/rewriter.hpp"

namespace gyre::core {

/// Rewrites a loop over tiny tensors, such as the state of an ODE or a random key, as a loop over their
/// entries, which can then be one kernel. False, with nothing emitted, if that cannot be done or would not
/// pay. `outer` has the loop's operands and captures, and is given its outputs.
bool scalariseLoop(Rewriter& outer, const Graph& source, const Liveness& live, Emitter& emitter,
                   const Node& loop);

}  // namespace gyre::core
