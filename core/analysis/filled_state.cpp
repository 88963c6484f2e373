#include "analysis/filled_state.hpp"

#include <algorithm>
#include <unordered_map>

#include "emit/primitive.hpp"

namespace gyre::core {
namespace {

/// Whether the node sets the row of operand 0 at the loop's index, and that has a row for each trip.
bool setsRowOfTrip(const Graph& graph, const Node* node, const LoopView& loop, double trips) {
  if (node == nullptr || node->kind() != OpKind::primitive || node->lanes ||
      primitiveOf(*node).step == nullptr)
    return false;
  const Work work = primitiveOf(*node).step(signatureOf(graph, *node));
  const auto* scatter = std::get_if<ScatterWork>(&work);
  if (scatter == nullptr || scatter->combination != Reduction::none ||
      static_cast<double>(scatter->length) != trips)
    return false;
  // Under `vmap` the index has been given axes.
  const Node* view = graph.producer(node->operands[1]);
  return (view != nullptr && isPureView(*view) ? view->operands[0] : node->operands[1]) == loop.index();
}

}  // namespace

std::vector<bool> filledEntries(const Graph& graph, const Liveness& live, const LoopView& loop) {
  std::vector<bool> filled(loop.entryCount());
  const Tensor *limit = graph.constant(loop.limit()), *goesOn = graph.constant(loop.goesOn());
  if (!loop.isBounded() || limit == nullptr || goesOn == nullptr || goesOn->view().at(0) == 0.0)
    return filled;

  std::unordered_map<Value, int> uses;
  for (const size_t entry : live.neededState(loop)) {
    const Node* write = graph.producer(loop.next()[entry]);
    filled[entry] = setsRowOfTrip(graph, write, loop, limit->view().at(0).real()) &&
                    write->operands[0] == loop.current()[entry];
    ++uses[loop.next()[entry]];
  }
  if (std::find(filled.begin(), filled.end(), true) == filled.end()) return filled;
  for (const NodeId id : loop.body.nodes) {
    if (!live.needs(id)) continue;
    for (const Value use : graph.nodes[id].uses()) ++uses[use];
  }
  for (size_t entry = 0; entry < filled.size(); ++entry)
    filled[entry] = filled[entry] && uses[loop.current()[entry]] == 1 && uses[loop.next()[entry]] == 1;
  return filled;
}

}  // namespace gyre::core
