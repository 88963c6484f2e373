#include "analysis/buffer_history.hpp"

#include "graph/map_view.hpp"
#include "ops/index.hpp"
#include "ops/internal.hpp"
#include "ops/rule.hpp"
#include "ops/terms.hpp"
#include "ops/views.hpp"

namespace gyre::core {

Value renamedBy(const Node* node) {
  const bool renames = node != nullptr && (node->op == &kReshape || node->op == &kTrack ||
                                           node->op == &kVersioned || node->op == &kAfterCalls);
  return renames ? node->operands[0] : Value{};
}

Value beforeRenamings(const Graph& graph, Value value) {
  while (const Value earlier = renamedBy(graph.producer(value))) value = earlier;
  return value;
}

void BufferHistory::followSums(const Node& map) {
  for (size_t sum = 0; sum < sumCountOf(map); ++sum)
    sums_.insert(graph_.regions[map.regions[0]].params[sum].id);
  markSums(map.regions[0]);
}

void BufferHistory::markSums(RegionId region) {
  const auto pass = [&](Value from, Value to) {
    if (sums_.contains(from.id)) sums_.insert(to.id);
  };
  for (const NodeId id : graph_.regions[region].nodes) {
    const Node& node = graph_.nodes[id];
    if (node.op == &kAdd || node.op == &kScatterAdd || renamedBy(&node)) {
      pass(node.operands[0], node.outputs[0]);
      if (node.op == &kAdd) pass(node.operands[1], node.outputs[0]);
    } else if (node.kind() == OpKind::map) {
      followSums(node);
      for (size_t sum = 0; sum < sumCountOf(node); ++sum) pass(node.operands[sum], node.outputs[sum]);
    } else {
      for (const RegionId inner : node.regions) {
        const Region& part = graph_.regions[inner];
        for (size_t place = 0; place < part.params.size(); ++place)
          pass(node.operands[place], part.params[place]);
        markSums(inner);
        for (size_t place = 0; place < node.outputs.size(); ++place)
          pass(part.results[place], node.outputs[place]);
      }
    }
  }
}

Value BufferHistory::before(Value value) {
  const Node* node = graph_.producer(value);
  if (node == nullptr) node = graph_.owner(graph_.info(value).region);
  if (node == nullptr) return {};
  if (node->regions.empty()) {
    if (node->op == &kAdd && sums_.contains(value.id))
      return node->operands[sums_.contains(node->operands[0].id) ? 0 : 1];
    return isScatter(*node) ? node->operands[0] : renamedBy(node);
  }
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  const Value earlier = beforeConstruct(*node, value);
  return known_[value] = earlier;
}

bool BufferHistory::startsAfresh(Value value) {
  value = beforeRenamings(graph_, value);
  const Node* node = graph_.producer(value);
  return node != nullptr ? !before(value) : graph_.info(value).region == kRoot;
}

bool BufferHistory::isHandedOn(const LoopView& loop, size_t entry) {
  const Value earlier = onEntry(loop.next()[entry], loop.bodyId());
  return earlier && loop.entryOf(earlier);
}

Value BufferHistory::onEntry(Value value, RegionId region) {
  while (value && graph_.info(value).region == region && graph_.info(value).producer) value = before(value);
  return value;
}

Value BufferHistory::beforeConstruct(const Node& node, Value value) {
  const ValueInfo& info = graph_.info(value);
  const RegionId first = node.regions[0];
  const Region& region = graph_.regions[first];
  if (node.kind() == OpKind::cond) {
    const auto outer = [&](RegionId side) { return onEntry(graph_.regions[side].results[info.index], side); };
    // If each side hands on another value, the buffer is the one that has a history, and not what resets it.
    const Value earlier = outer(first), other = outer(node.regions[1]);
    return !earlier || (other && startsAfresh(earlier)) ? other : earlier;
  }
  if (node.kind() == OpKind::map) {
    if (!info.producer || info.index < sumCountOf(node)) return node.operands[info.index];
    const Value param = onEntry(region.results[info.index], first);
    return param && graph_.info(param).region == first ? before(param) : Value{};
  }
  const bool handsOn = node.kind() == OpKind::loop && info.index > 0 &&
                       onEntry(region.results[info.index], first) == region.params[info.index];
  return handsOn ? node.operands[info.index] : Value{};
}

}  // namespace gyre::core
