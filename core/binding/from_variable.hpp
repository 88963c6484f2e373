// Data outside a graph keeps no history, so `recompute` must refuse whatever rests on data that was computed
// from a variable. A binding keeps one mark for this with each tensor, and hands it to Builder::constant:
//
// - The value of a variable is marked.
// - A call's outputs are marked if any of its inputs is, or if `marksItsOutputs` says so of its graph.
//   An eager op is a call like any other.
// - A snapshot is not marked.
#pragma once

#include "graph/graph.hpp"

namespace gyre::core {

/// Whether the outputs of every call of the graph are marked. It looks at all the nodes, so keep the answer.
bool marksItsOutputs(const Graph& graph);

}  // namespace gyre::core
