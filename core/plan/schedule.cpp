#include "plan/schedule.hpp"

#include <algorithm>
#include <list>
#include <unordered_map>

#include "emit/primitive.hpp"

namespace gyre::core {
namespace {

/// Keeps a kernel's registers in the cache, and its generated code quick to compile.
constexpr size_t kMostFusedNodes = 256;
/// Keeps scheduling linear.
constexpr size_t kMostPending = 32;

/// Takes nodes in program order, and makes items of them.
///
/// Two kinds of item are held back, until a node that cannot join them needs their results. A kernel is held
/// so that later elementwise nodes of its shape can join it. A write in place is held so that later reads of
/// the old value come before it, which saves a copy. Any other node becomes an item at once.
///
/// The order is sound because of two invariants. A pending kernel uses only results of its own and of items
/// that have been flushed. A pending write may also use results of pending kernels, so all of those are
/// flushed before any write is.
class Queue {
 public:
  Queue(const Graph& graph, size_t mostNodes) : graph_(graph), mostNodes_(mostNodes) {}

  void add(const Node& node) {
    const Primitive* primitive = node.kind() == OpKind::primitive ? &primitiveOf(node) : nullptr;
    if (primitive != nullptr && (primitive->form() == Form::element || primitive->form() == Form::reduction))
      return fuse(node);
    if (primitive == nullptr || node.hasEffect) flushAll();
    const bool writesInPlace = primitive != nullptr && primitive->inPlace == InPlace::must;
    for (const Value use : node.uses()) {
      const auto maker = makers_.find(use);
      if (maker != makers_.end() && !(writesInPlace && maker->second->item.isKernel)) flush(maker->second);
    }
    if (writesInPlace) {
      join(holdBack({}), node);
    } else {
      items_.push_back({{&node}});
    }
  }

  std::vector<Item> finish() {
    flushAll();
    return std::move(items_);
  }

 private:
  struct Pending {
    Item item;
    std::optional<std::pair<int, int>> reducedAxes;
  };
  using Place = std::list<Pending>::iterator;

  void fuse(const Node& node) {
    const bool reduces = primitiveOf(node).reduce != nullptr;
    const Shape& domain = graph_.type(reduces ? node.operands[0] : node.outputs[0]).shape;
    std::optional<std::pair<int, int>> axes;
    if (reduces) {
      const ReducedAxes reduced = primitiveOf(node).reduce(signatureOf(graph_, node));
      axes = {reduced.begin, reduced.end};
    }
    const auto matches = [&](const Pending& pending) {
      return pending.item.isKernel && pending.item.domain == domain &&
             pending.item.nodes[0]->lanes == node.lanes;
    };
    // An operand can stay in registers only if it is made for the same elements, and a reduction's is not.
    for (const Value use : node.uses()) {
      const auto maker = makers_.find(use);
      if (maker == makers_.end()) continue;
      if (!matches(*maker->second) || primitiveOf(*graph_.producer(use)).reduce != nullptr)
        flush(maker->second);
    }
    Place place = std::find_if(pending_.begin(), pending_.end(), matches);
    if (place != pending_.end() && (place->item.nodes.size() >= mostNodes_ ||
                                    (axes && place->reducedAxes && axes != place->reducedAxes))) {
      flush(std::exchange(place, pending_.end()));
    }
    if (place == pending_.end()) place = holdBack({{}, true, domain});
    if (axes) place->reducedAxes = axes;
    join(place, node);
  }

  Place holdBack(Item item) {
    if (pending_.size() >= kMostPending) flush(pending_.begin());
    return pending_.insert(pending_.end(), {std::move(item), {}});
  }

  void join(Place place, const Node& node) {
    place->item.nodes.push_back(&node);
    for (const Value output : node.outputs) makers_[output] = place;
  }

  void flush(Place place) {
    if (!place->item.isKernel) {
      for (auto other = pending_.begin(); other != pending_.end();) {
        const Place current = other++;
        if (current->item.isKernel) flush(current);
      }
    }
    for (const Node* node : place->item.nodes) {
      for (const Value output : node->outputs) makers_.erase(output);
    }
    items_.push_back(std::move(place->item));
    pending_.erase(place);
  }

  void flushAll() {
    while (!pending_.empty()) flush(pending_.begin());
  }

  const Graph& graph_;
  size_t mostNodes_;
  std::list<Pending> pending_;
  std::unordered_map<Value, Place> makers_;  ///< of the results of pending items
  std::vector<Item> items_;
};

}  // namespace

Scheduler::Scheduler(const Graph& graph, const Liveness& live, const PlanOptions& options)
    : graph_(graph),
      live_(live),
      mostNodes_(options.fuse ? kMostFusedNodes : 1),
      useCounts_(graph.values.size()) {
  countUses(kRoot);
}

void Scheduler::countUses(RegionId region) {
  for (const NodeId id : graph_.regions[region].nodes) {
    if (!live_.needs(id)) continue;
    for (const Value use : graph_.nodes[id].uses()) ++useCounts_[use.id];
    for (const RegionId inner : graph_.nodes[id].regions) countUses(inner);
  }
  for (const Value result : graph_.regions[region].results) ++useCounts_[result.id];
}

std::vector<Item> Scheduler::schedule(RegionId region) const {
  Queue queue(graph_, mostNodes_);
  for (const NodeId id : graph_.regions[region].nodes) {
    if (live_.needs(id)) queue.add(graph_.nodes[id]);
  }
  std::vector<Item> items = queue.finish();
  // A kernel stores a result only if it has more uses than those within that kernel.
  for (Item& item : items) {
    std::unordered_map<Value, uint32_t> innerUses;
    for (const Node* node : item.nodes) {
      for (const Value use : node->uses()) {
        const auto inner = innerUses.find(use);
        if (inner == innerUses.end()) {
          item.uses.push_back(use);
        } else {
          ++inner->second;
        }
      }
      if (item.isKernel) innerUses[node->outputs[0]] = 0;
    }
    if (!item.isKernel) continue;
    for (const Node* node : item.nodes) {
      if (innerUses[node->outputs[0]] < useCounts_[node->outputs[0].id])
        item.outputs.push_back(node->outputs[0]);
    }
  }
  return items;
}

}  // namespace gyre::core
