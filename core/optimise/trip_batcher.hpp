#pragma once

#include "emit/rewriter.hpp"
#include "graph/loop_view.hpp"

namespace gyre::core {

/// Moves long formulas out of a loop over tiny tensors where the recurrence does not pass through them, and
/// computes them for all trips at once, in vectors:
///
///     for i:  e = f(e, exp(x[i]));  y[i] = log(e)      becomes      a = exp(x)
///                                                                   for i:  e = f(e, a[i]);  b[i] = e
///                                                                   y = log(b)
///
/// Each number is made by the same arithmetic as before.
class TripBatcher : public Rewriter {
 public:
  using Rewriter::Rewriter;
  void rewrite(const Node& node) override;

  static bool findsWorkIn(const Graph& graph, const Liveness& live);

 private:
  struct Split;

  /// The values for all trips, each with a leading axis, given the loop's `inputs` so.
  Terms forAllTrips(const LoopView& loop, int64_t trips, const Values& wanted, const Values& inputs,
                    const Terms& terms);
};

}  // namespace gyre::core
