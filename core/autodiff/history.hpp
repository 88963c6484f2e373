#pragma once

#include "analysis/dependence.hpp"
#include "emit/emitter.hpp"

namespace gyre::core {

/// The work from `xs` to `ys`, which has been emitted into regions that are still open.
struct History {
  History(const Graph& graph, const Values& ys, const Values& xs);

  /// In program order. The nodes of closed regions are reached through their owners.
  std::vector<NodeId> nodes;
  Dependence withTangents;
};

/// The places of the terms that name something.
std::vector<size_t> placesOfPresent(const Terms& terms);

}  // namespace gyre::core
