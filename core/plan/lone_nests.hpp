// The choice of loops for a target whose nests run alone: see Target::largestLoneStep. The graph says which
// are small. Only their steps can say for sure that they need no host, so the planner checks those.
#pragma once

#include <span>
#include <unordered_set>

#include "graph/liveness.hpp"
#include "plan/plan.hpp"

namespace gyre::core {

/// The bodies of the outermost loops whose work is all small, leaving out those known to be `unfit`.
std::unordered_set<RegionId> chooseLoneNests(const Graph& graph, const Liveness& live, int64_t largestStep,
                                             const std::unordered_set<RegionId>& unfit);

/// Whether the steps of a compiled loop make one nest, which is small and never calls its host.
bool canRunAlone(std::span<const Step> steps, int64_t largestStep);

}  // namespace gyre::core
