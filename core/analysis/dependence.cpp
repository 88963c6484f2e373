#include "analysis/dependence.hpp"

#include <algorithm>
#include <utility>

#include "emit/primitive.hpp"
#include "graph/map_view.hpp"
#include "ops/internal.hpp"

namespace gyre::core {

Dependence::Dependence(const Graph& graph, Kind kind, const Values& seeds, const std::vector<NodeId>& nodes)
    : graph_(graph), kind_(kind) {
  for (const Value seed : seeds) mark(seed, true);
  visit(nodes);
}

bool Dependence::hasAny(const Values& values) const {
  return std::any_of(values.begin(), values.end(), [&](Value value) { return has(value); });
}

bool Dependence::diverges(const Node& node) const {
  switch (node.loweredKind()) {
    case LoweredKind::loop:
    case LoweredKind::elementLoop:
      return has(LoopView(graph_, node).limit()) || has(LoopView(graph_, node).goesOn());
    case LoweredKind::cond:
    case LoweredKind::memo:
      return hasAny(node.operands);
    case LoweredKind::primitive:
    case LoweredKind::map:
      break;
  }
  return false;
}

bool Dependence::runsPerLane(const Node& node) const {
  // Each lane prints, and has tapes of its own, even where it has nothing else of its own.
  if (node.op == &kPrint || node.op == &kNewTapes) return true;
  return hasAny(node.uses()) || (node.kind() == OpKind::map && node.hasEffect);
}

bool Dependence::mark(Value value, bool follows) {
  const DType dtype = graph_.type(value).dtype;
  const bool canHave = kind_ == Kind::lanes || isInexact(dtype) || dtype == DType::tape;
  return follows && canHave && marked_.insert(value.id);
}

void Dependence::visit(const std::vector<NodeId>& nodes) {
  for (const NodeId id : nodes) visit(graph_.nodes[id]);
}

void Dependence::visit(const Node& node) {
  const auto markOutputs = [&](bool follows) {
    for (const Value output : node.outputs) mark(output, follows);
  };
  switch (node.loweredKind()) {
    case LoweredKind::primitive:
      return markOutputs(kind_ == Kind::lanes ? runsPerLane(node)
                                              : !primitiveOf(node).stopsGradient && hasAny(node.operands));
    case LoweredKind::loop:
      return visitLoop({graph_, node});
    case LoweredKind::cond:
      return visitRegions(node);
    case LoweredKind::map:
      // An inner map's lanes are merged with the outer ones as a whole.
      return kind_ == Kind::lanes ? markOutputs(runsPerLane(node)) : visitMap(node);
    case LoweredKind::elementLoop:
    case LoweredKind::memo:
      failTooEarly(node);
  }
}

void Dependence::visitLoop(const LoopView& loop) {
  const auto markState = [&](ValueSpan from) {
    bool changed = false;
    for (size_t entry = 0; entry < from.size(); ++entry)
      changed |= mark(loop.current()[entry], has(from[entry]));
    return changed;
  };
  markState(loop.initial());
  do {
    visit(loop.body.nodes);
  } while (markState(loop.next()));
  // Live lanes move together, so they can share state even though they leave with different values of it.
  const bool endsApart = diverges(loop.node);
  mark(loop.tripsMade(), endsApart);
  for (size_t entry = 0; entry < loop.entryCount(); ++entry)
    mark(loop.last()[entry], endsApart || has(loop.current()[entry]));
}

// A lane's sums are what the lane before made of them.
void Dependence::visitMap(const Node& map) {
  const Region& lane = graph_.regions[map.regions[0]];
  for (bool changed = true; std::exchange(changed, false);) {
    visitRegions(map);
    for (size_t sum = 0; sum < sumCountOf(map); ++sum)
      changed |= mark(lane.params[sum], has(lane.results[sum]));
  }
}

void Dependence::visitRegions(const Node& node) {
  for (const RegionId id : node.regions) {
    const Region& region = graph_.regions[id];
    for (size_t index = 0; index < region.params.size(); ++index) {
      mark(region.params[index], has(node.operands[index]));
    }
    visit(region.nodes);
    for (size_t index = 0; index < node.outputs.size(); ++index) {
      mark(node.outputs[index], has(region.results[index]) || diverges(node));
    }
  }
}

}  // namespace gyre::core
