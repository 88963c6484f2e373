#pragma once

#include "emit/emitter.hpp"

namespace gyre::core {

/// The derivative of each of `ys` by each of `xs`, which are real: for each y in turn, a block for each x,
/// with the axes of y and then those of x. The work between them has been emitted. There is a lane for each
/// entry of `xs` in forward mode, and for each of `ys` in reverse mode.
Terms jacobian(Emitter& emitter, const Terms& ys, const Terms& xs, bool forward);

}  // namespace gyre::core
