#pragma once

#include "analysis/dependence.hpp"
#include "emit/emitter.hpp"

namespace gyre::core {

/// The work from `xs` to `ys`, which has been emitted into regions that are still open.
struct History {
  History(const Graph& graph, const Values& ys, const Values& xs);

  std::vector<NodeId> allNodes;  ///< at any depth
  std::vector<NodeId> nodes;     ///< those of the open regions, in program order
  Dependence withTangents;
};

/// The places of the terms that name something.
std::vector<size_t> placesOfPresent(const Terms& terms);

}  // namespace gyre::core
