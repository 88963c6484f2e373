#pragma once

#include "graph/graph.hpp"

namespace gyre::cli {

/// Prints the graph in Graphviz's language. A node with regions is a box around them.
void printDot(const core::Graph& graph);

}  // namespace gyre::cli
