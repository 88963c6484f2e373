#pragma once

#include <unordered_set>

#include "graph/graph.hpp"

namespace gyre::core {

/// The values of a recorded graph that are given as sizes, and all that those are computed from. A loop's
/// count or `maxTrips` is a size too if it is computed from `dim` and constants.
std::unordered_set<Value> valuesUnderSizes(const Graph& graph);

}  // namespace gyre::core
