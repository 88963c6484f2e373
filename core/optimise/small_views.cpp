#include "optimise/small_views.hpp"

#include <unordered_map>

#include "analysis/buffer_history.hpp"
#include "ops/index.hpp"
#include "ops/selection.hpp"

namespace gyre::core {

std::unordered_set<const Node*> viewsInTheWayOfWrites(const Graph& graph, const Liveness& live) {
  const std::vector<NodeId> nodes = live.nodes();
  std::unordered_map<Value, Value> storages;
  const auto storageOf = [&](Value value) {
    const auto found = storages.find(value);
    return found == storages.end() ? value : found->second;
  };
  IdSet written, used;
  for (const NodeId id : nodes) {
    const Node& node = graph.nodes[id];
    if (isPureView(node) || renamedBy(&node)) {
      storages[node.outputs[0]] = storageOf(node.operands[0]);
      continue;
    }
    for (const Value use : node.uses()) used.insert(use.id);
    for (const RegionId region : node.regions) {
      for (const Value result : graph.regions[region].results) used.insert(result.id);
    }
    if (isScatter(node)) written.insert(storageOf(node.operands[0]).id);
    if (node.kind() == OpKind::loop || node.kind() == OpKind::map) {
      for (const Value operand : node.operands) written.insert(storageOf(operand).id);
    }
  }

  std::unordered_set<const Node*> views;
  for (const auto& [view, storage] : storages) {
    const Node& node = *graph.producer(view);
    if (isPureView(node) && used.contains(view.id) && written.contains(storage.id) &&
        isSmallPartOf(graph.type(view), graph.type(storage)) && isInLoop(graph, node))
      views.insert(&node);
  }
  return views;
}

}  // namespace gyre::core
