#include "binding/from_variable.hpp"

#include <algorithm>

namespace gyre::core {

bool marksItsOutputs(const Graph& graph, GraphSource source) {
  // A loaded function has variables of its own, so no variable of this program lies behind its constants.
  const bool constantsCount = source == GraphSource::recording;
  return std::any_of(graph.nodes.begin(), graph.nodes.end(), [&](const Node& node) {
    return node.kind() == OpKind::read || (constantsCount && node.attrs.flag("fromVariable"));
  });
}

}  // namespace gyre::core
