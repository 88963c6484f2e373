#pragma once

#include <unordered_set>

#include "graph/liveness.hpp"
#include "work/plan_options.hpp"

namespace gyre::core {

/// The regions that are worth compiling, with all that they hold: the root, or else the bodies of some of its
/// loops. It follows from the graph alone, so no result depends on how often a function was called.
std::unordered_set<RegionId> chooseCompiledRegions(const Graph& graph, const Liveness& live,
                                                   const code::Target& target);

}  // namespace gyre::core
