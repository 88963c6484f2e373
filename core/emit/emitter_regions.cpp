// The Emitter's regions, and the nodes that own them.
#include <algorithm>
#include <unordered_map>

#include "base/error.hpp"
#include "base/lists.hpp"
#include "emit/emitter.hpp"
#include "graph/loop_view.hpp"
#include "graph/map_view.hpp"

namespace gyre::core {
namespace {

using Substitution = std::unordered_map<Value, Value>;

void substitute(Value& value, const Substitution& substitution) {
  const auto found = substitution.find(value);
  if (found != substitution.end()) value = found->second;
}

void substitute(Graph& graph, RegionId region, const Substitution& substitution) {
  for (const NodeId id : graph.regions[region].nodes) {
    Node& node = graph.nodes[id];
    for (Value& operand : node.operands) substitute(operand, substitution);
    substitute(node.lanes, substitution);
    for (const RegionId inner : node.regions) substitute(graph, inner, substitution);
    if (!node.regions.empty()) graph.summariseRegions(node);
  }
  for (Value& result : graph.regions[region].results) substitute(result, substitution);
}

/// Turns state that a body hands on unchanged into captures, so that no pass has to look for it.
void captureInvariantState(Graph& graph, const LoopView& loop) {
  Substitution initial;
  for (size_t entry = 0; entry < loop.entryCount(); ++entry) {
    const Value next = loop.next()[entry];
    if (next == loop.current()[entry] || next == loop.initial()[entry]) {
      initial.emplace(loop.current()[entry], loop.initial()[entry]);
    }
  }
  if (!initial.empty()) substitute(graph, loop.bodyId(), initial);
}

}  // namespace

Terms Emitter::beginRegion(const std::vector<Type>& paramTypes) {
  scopes_.push_back({graph_.addRegion(), false, {}});
  Terms params;
  params.reserve(paramTypes.size());
  for (const Type& type : paramTypes) params.push_back(addParam(type));
  return params;
}

Terms Emitter::beginLoopBody(Term limit, const std::vector<Type>& paramTypes) {
  Terms params = beginRegion(paramTypes);
  const bool isSureToRun = uniformValue(limit).value_or(0).real() > 0;
  scopes_.back().letsInvariantsOut = isSureToRun || !keepsDifferentiable_;
  scopes_.back().isLoopBody = true;
  return params;
}

bool Emitter::repeats(RegionId region) const {
  bool isInLoop = false;
  for (const Scope& scope : scopes_) {
    isInLoop |= scope.isLoopBody;
    if (scope.region == region) break;
  }
  return isInLoop;
}

std::vector<NodeId> Emitter::emitFor(RegionId region, FunctionRef<void()> work) {
  std::vector<NodeId>& nodes = graph_.regions[region].nodes;
  const size_t count = nodes.size();
  // With no scope around, nothing merges with a node that might not precede it.
  std::vector<Scope> open = std::exchange(scopes_, {});
  scopes_.push_back({region, false, {}});
  work();
  scopes_ = std::move(open);
  std::vector<NodeId> added = part(nodes, count);
  nodes.resize(count);
  return added;
}

Term Emitter::addParam(const Type& type) {
  return term(graph_.addParam(currentRegion(), {type.dtype, type.shape}));
}

RegionId Emitter::endRegion(const Terms& results) {
  const RegionId region = currentRegion();
  graph_.regions[region].results = valuesOf(results);
  scopes_.pop_back();
  return region;
}

std::vector<Type> Emitter::outputTypesOf(const Node& node) const {
  const auto typesWith = [&](const Values& values, const Shape& leading) {
    std::vector<Type> types;
    for (const Value value : values)
      types.push_back({graph_.type(value).dtype, leading + graph_.type(value).shape});
    return types;
  };
  switch (node.loweredKind()) {
    case LoweredKind::loop:
    case LoweredKind::elementLoop:
      return typesWith(node.operands, {});
    case LoweredKind::cond:
    case LoweredKind::memo:
      return typesWith(graph_.regions[node.regions[0]].results, {});
    case LoweredKind::map: {
      const Values& results = graph_.regions[node.regions[0]].results;
      return joined(typesWith(part(results, 0, sumCountOf(node)), {}),
                    typesWith(part(results, sumCountOf(node)), {node.attrs.size("lanes")}));
    }
    case LoweredKind::primitive:
      break;
  }
  failInternally("a primitive has no regions");
}

Value Emitter::forwarded(const Node& node, size_t output) const {
  if (node.kind() == OpKind::loop) {
    const LoopView loop(graph_, node);
    const std::optional<size_t> entry = loop.entryOf(node.outputs[output]);
    if (entry && loop.next()[*entry] == loop.initial()[*entry]) return loop.initial()[*entry];
  }
  if (node.kind() == OpKind::cond) {
    const Value result = graph_.regions[node.regions[0]].results[output];
    if (result == graph_.regions[node.regions[1]].results[output]) return result;
  }
  return node.outputs[output];
}

Terms Emitter::addRegionNode(OpKind kind, const Terms& operands, Attrs attrs, std::vector<RegionId> regions,
                             Term lanes) {
  Node node;
  node.op = &structuralOp(kind);
  node.operands = valuesOf(operands);
  node.attrs = std::move(attrs);
  node.regions = std::move(regions);
  node.lanes = lanes.value;
  if (kind == OpKind::loop) captureInvariantState(graph_, {graph_, node});
  graph_.summariseRegions(node);
  node.mayFail |= kind == OpKind::loop || kind == OpKind::elementLoop;  // it may never end
  const std::vector<Type> types = outputTypesOf(node);
  const bool givesTapes =
      std::any_of(types.begin(), types.end(), [](const Type& type) { return type.dtype == DType::tape; });
  const Freedom freedom = node.hasEffect || givesTapes ? Freedom::none : Freedom::merge;
  const Node& placed = graph_.nodes[place(std::move(node), types, freedom)];
  Terms outputs;
  for (size_t output = 0; output < types.size(); ++output) outputs.push_back(term(forwarded(placed, output)));
  return outputs;
}

Terms Emitter::branch(Term pred, FunctionRef<Terms()> then, FunctionRef<Terms()> otherwise) {
  beginRegion();
  const RegionId first = endRegion(then());
  beginRegion();
  const RegionId second = endRegion(otherwise());
  return addRegionNode(OpKind::cond, {pred}, {}, {first, second});
}

}  // namespace gyre::core
