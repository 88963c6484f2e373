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
constexpr size_t kMostWaiting = 32;

/// Work waits until something needs its result. So a kernel gathers all the elementwise work of its shape up
/// to that point, and a write in place comes after the reads of what it overwrites. A waiting kernel rests
/// only on what has been let go. A write may rest on waiting kernels too, as they all go before it.
class Queue {
 public:
  Queue(const Graph& graph, size_t mostNodes) : graph_(graph), mostNodes_(mostNodes) {}

  void add(const Node& node) {
    const Primitive* primitive = node.kind() == OpKind::primitive ? &primitiveOf(node) : nullptr;
    if (primitive != nullptr && (primitive->element != nullptr || primitive->reduce != nullptr))
      return fuse(node);
    if (primitive == nullptr || node.hasEffect) releaseAll();
    const bool writesInPlace = primitive != nullptr && primitive->inPlace == InPlace::must;
    for (const Value use : node.uses()) releaseMakerOf(use, writesInPlace);
    if (writesInPlace) {
      wait(newEntry({}), node);
    } else {
      items_.push_back({{&node}});
    }
  }

  std::vector<Item> finish() {
    releaseAll();
    return std::move(items_);
  }

 private:
  struct Entry {
    Item item;
    std::optional<std::pair<int, int>> reducedAxes;
  };
  using Place = std::list<Entry>::iterator;

  void fuse(const Node& node) {
    const bool reduces = primitiveOf(node).reduce != nullptr;
    const Shape& domain = graph_.type(reduces ? node.operands[0] : node.outputs[0]).shape;
    std::optional<std::pair<int, int>> axes;
    if (reduces) {
      const ReducedAxes reduced = primitiveOf(node).reduce(signatureOf(graph_, node));
      axes = {reduced.begin, reduced.end};
    }
    const auto matches = [&](const Entry& entry) {
      return entry.item.isKernel && entry.item.domain == domain && entry.item.nodes[0]->lanes == node.lanes;
    };
    for (const Value use : node.uses()) {
      const auto maker = makers_.find(use);
      if (maker == makers_.end()) continue;
      if (!matches(*maker->second) || primitiveOf(*graph_.producer(use)).reduce != nullptr)
        release(maker->second);
    }
    Place place = std::find_if(waiting_.begin(), waiting_.end(), matches);
    if (place != waiting_.end() && (place->item.nodes.size() >= mostNodes_ ||
                                    (axes && place->reducedAxes && axes != place->reducedAxes))) {
      release(std::exchange(place, waiting_.end()));
    }
    if (place == waiting_.end()) place = newEntry({{}, true, domain});
    if (axes) place->reducedAxes = axes;
    wait(place, node);
  }

  Place newEntry(Item item) {
    if (waiting_.size() >= kMostWaiting) release(waiting_.begin());
    return waiting_.insert(waiting_.end(), {std::move(item), {}});
  }

  void wait(Place place, const Node& node) {
    place->item.nodes.push_back(&node);
    for (const Value output : node.outputs) makers_[output] = place;
  }

  void releaseMakerOf(Value value, bool unlessKernel) {
    const auto maker = makers_.find(value);
    if (maker != makers_.end() && !(unlessKernel && maker->second->item.isKernel)) release(maker->second);
  }

  void release(Place place) {
    if (!place->item.isKernel) {
      for (auto other = waiting_.begin(); other != waiting_.end();) {
        const Place current = other++;
        if (current->item.isKernel) release(current);
      }
    }
    for (const Node* node : place->item.nodes) {
      for (const Value output : node->outputs) makers_.erase(output);
    }
    items_.push_back(std::move(place->item));
    waiting_.erase(place);
  }

  void releaseAll() {
    while (!waiting_.empty()) release(waiting_.begin());
  }

  const Graph& graph_;
  size_t mostNodes_;
  std::list<Entry> waiting_;
  std::unordered_map<Value, Place> makers_;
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
