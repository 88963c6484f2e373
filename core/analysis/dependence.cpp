#include "analysis/dependence.hpp"

#include <algorithm>

#include "emit/primitive.hpp"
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
  return has(node.operands[0]) ||
         (node.kind() == OpKind::loop && has(graph_.regions[node.regions[0]].results[0]));
}

bool Dependence::runsPerLane(const Node& node) const {
  // Each lane prints, and has tapes of its own, even where it has nothing else of its own.
  if (node.op == &kPrint || node.op == &kNewTapes) return true;
  return hasAny(node.uses()) || (node.kind() == OpKind::map && node.hasEffect);
}

bool Dependence::mark(Value value, bool follows) {
  const DType dtype = graph_.type(value).dtype;
  const bool canHave = kind_ == Kind::lanes || isInexact(dtype) || dtype == DType::tape;
  return follows && canHave && marked_.insert(value).second;
}

void Dependence::visit(const std::vector<NodeId>& nodes) {
  for (const NodeId id : nodes) {
    const Node& node = graph_.nodes[id];
    if (node.kind() == OpKind::loop) {
      visitLoop(node);
    } else if (node.kind() == OpKind::cond || (node.kind() == OpKind::map && kind_ == Kind::tangents)) {
      visitBranches(node);
    } else {
      const bool follows = kind_ == Kind::lanes ? runsPerLane(node)
                                                : !primitiveOf(node).stopsGradient && hasAny(node.operands);
      for (const Value output : node.outputs) mark(output, follows);
    }
  }
}

void Dependence::visitLoop(const Node& node) {
  const Region& body = graph_.regions[node.regions[0]];
  for (size_t entry = 1; entry < body.params.size(); ++entry)
    mark(body.params[entry], has(node.operands[entry]));
  for (bool changed = true; changed;) {
    visit(body.nodes);
    changed = false;
    for (size_t entry = 1; entry < body.params.size(); ++entry) {
      changed |= mark(body.params[entry], has(body.results[entry]));
    }
  }
  // Live lanes move in step, so they can share state even though they leave with different values of it.
  for (size_t entry = 0; entry < body.params.size(); ++entry) {
    mark(node.outputs[entry], diverges(node) || has(body.params[entry]));
  }
}

void Dependence::visitBranches(const Node& node) {
  for (const RegionId id : node.regions) {
    const Region& region = graph_.regions[id];
    for (size_t index = 0; index < region.params.size(); ++index) {
      mark(region.params[index], has(node.operands[index]));
    }
    visit(region.nodes);
    for (size_t index = 0; index < node.outputs.size(); ++index) {
      mark(node.outputs[index],
           has(region.results[index]) || (node.kind() == OpKind::cond && diverges(node)));
    }
  }
}

}  // namespace gyre::core
