#include "binding/from_variable.hpp"

#include <algorithm>

namespace gyre::core {

bool marksItsOutputs(const Graph& graph) {
  const auto isRead = [](const Node& node) { return node.kind() == OpKind::read; };
  return graph.holdsVariableData || std::any_of(graph.nodes.begin(), graph.nodes.end(), isRead);
}

}  // namespace gyre::core
