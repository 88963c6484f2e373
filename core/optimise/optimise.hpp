#pragma once

#include "graph/graph.hpp"
#include "work/plan_options.hpp"

namespace gyre::core {

/// From a lowered graph to one that the planner takes, with the same inputs and results: no markers and no
/// maps. Each pass copies through the Emitter, which folds, merges and hoists once more, now that nothing is
/// to be differentiated.
Graph optimise(const Graph& lowered, const PlanOptions& options);

}  // namespace gyre::core
