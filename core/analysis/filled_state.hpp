#pragma once

#include "graph/liveness.hpp"
#include "graph/loop_view.hpp"

namespace gyre::core {

/// For each entry of a loop's state, whether the loop writes all of it, a row on each trip, and reads none of
/// it. That is how a `scan` stacks its results. What such an entry starts as does not matter.
std::vector<bool> filledEntries(const Graph& graph, const Liveness& live, const LoopView& loop);

}  // namespace gyre::core
