// When two nodes of a lowered graph are the same work.
#pragma once

#include "graph/graph.hpp"

namespace gyre::core {

size_t hashOf(const Graph& graph, const Node& node, const Values& uses);
/// Regions are compared node by node, up to the names of their own values.
bool computeTheSame(const Graph& graph, const Node& a, const Node& b);

}  // namespace gyre::core
