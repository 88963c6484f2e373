// The parts of a loop's gradient.
#pragma once

#include "autodiff/sweep.hpp"
#include "emit/control.hpp"

namespace gyre::core {

/// The backward loop, apart from how it comes by the forward values.
struct BackwardLoop {
  const BackwardTemplate& body;
  Carried cotangents;
  /// Emits one trip, which updates `cotangents`. The rewriter must know the leaves of `body.needs`.
  FunctionRef<void(Rewriter& rewriter)> trip;
};

/// Emits the backward loop, keeping no more than `checkpoints` forward states at a time.
void reverseWithCheckpoints(const LoopView& loop, Term trips, int64_t checkpoints,
                            const BackwardLoop& backward);

}  // namespace gyre::core
