#include "graph/liveness.hpp"

namespace gyre::core {

bool isMadeIn(const Graph& graph, Value value, RegionId region) {
  if (graph.constant(value) != nullptr) return false;
  for (RegionId home = graph.info(value).region; home != region;) {
    const NodeId owner = graph.regions[home].owner;
    if (owner == kNoNode) return false;
    home = graph.nodes[owner].parent;
  }
  return true;
}

Liveness Liveness::ofRegion(const Graph& graph, RegionId region) {
  Liveness live(graph, [&graph, region](Value value) { return !isMadeIn(graph, value, region); });
  live.needEffects(region);
  live.need(graph.regions[region].results);
  return live;
}

void Liveness::need(const Values& values) {
  for (const Value value : values) reach(value);
  while (!pending_.empty()) {
    const Value value = pending_.back();
    pending_.pop_back();
    expand(value);
  }
}

void Liveness::needEffects(RegionId region) {
  for (const NodeId id : graph_.regions[region].nodes) {
    if (!graph_.nodes[id].hasEffect) continue;
    reachNode(id);
    for (const RegionId inner : graph_.nodes[id].regions) needEffects(inner);
  }
  need({});
}

std::vector<size_t> Liveness::neededAmong(const Values& values, size_t first) const {
  std::vector<size_t> needed;
  for (size_t entry = first; entry < values.size(); ++entry) {
    if (needs(values[entry])) needed.push_back(entry);
  }
  return needed;
}

std::vector<size_t> Liveness::neededEntries(const Node& node) const {
  return isLoop(node) ? neededAmong(graph_.regions[node.regions[0]].params, 1) : neededAmong(node.outputs, 0);
}

std::vector<size_t> Liveness::neededParams(const Node& node) const {
  return neededAmong(graph_.regions[node.regions[0]].params, 0);
}

void Liveness::reach(Value value) {
  if (!value || values_.contains(value.id)) return;
  if (isLeaf_ && isLeaf_(value)) {
    if (leafSet_.insert(value.id)) leaves_.push_back(value);
    return;
  }
  values_.insert(value.id);
  pending_.push_back(value);
}

void Liveness::reachNode(NodeId id) {
  if (!nodes_.insert(id)) return;
  const Node& node = graph_.nodes[id];
  reach(node.lanes);
  if (isLoop(node)) {
    reach(node.operands[0]);
    reach(graph_.regions[node.regions[0]].results[0]);
  } else if (node.kind() != OpKind::map) {
    for (const Value operand : node.operands) reach(operand);
  }
}

void Liveness::expand(Value value) {
  const ValueInfo& info = graph_.info(value);
  if (info.producer == kNoNode) {
    const Region& region = graph_.regions[info.region];
    if (region.owner == kNoNode) return;
    const Node& owner = graph_.nodes[region.owner];
    reach(owner.operands[info.index]);
    if (isLoop(owner)) reach(region.results[info.index]);
    return;
  }
  const Node& node = graph_.nodes[info.producer];
  if (node.kind() == OpKind::constant) return;
  reachNode(info.producer);
  if (isLoop(node)) {
    if (info.index > 0) reach(graph_.regions[node.regions[0]].params[info.index]);
  } else {
    for (const RegionId region : node.regions) reach(graph_.regions[region].results[info.index]);
  }
}

}  // namespace gyre::core
