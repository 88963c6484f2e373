// The Emitter's regions, loops and branches.
#include <algorithm>

#include "base/lists.hpp"
#include "emit/emitter.hpp"
#include "graph/liveness.hpp"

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
void captureInvariantState(Graph& graph, RegionId id, const Terms& operands) {
  Region& body = graph.regions[id];
  Substitution initial;
  for (size_t entry = 1; entry < body.params.size(); ++entry) {
    const Value result = body.results[entry];
    if (result == body.params[entry] || result == operands[entry].value) {
      initial.emplace(body.params[entry], operands[entry].value);
    }
  }
  if (!initial.empty()) substitute(graph, id, initial);
}

}  // namespace

Terms Emitter::beginRegion(OpKind kind, const std::vector<Type>& paramTypes) {
  const bool repeats = kind == OpKind::loop || kind == OpKind::elementLoop;
  scopes_.push_back({graph_.addRegion(), repeats && !keepsDifferentiable_, {}});
  Terms params;
  params.reserve(paramTypes.size());
  for (const Type& type : paramTypes) params.push_back(addParam(type));
  return params;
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
  std::vector<Type> types;
  for (const Value value : isLoop(node) ? node.operands : graph_.regions[node.regions[0]].results) {
    Type& type = types.emplace_back(graph_.type(value));
    if (node.kind() == OpKind::map) type.shape = type.shape.inserting(0, node.attrs.size("lanes"));
  }
  return types;
}

Value Emitter::forwarded(const Node& node, size_t output) const {
  const Value result = graph_.regions[node.regions[0]].results[output];
  if (node.kind() == OpKind::loop && output > 0 && result == node.operands[output]) return result;
  if (node.kind() == OpKind::cond && result == graph_.regions[node.regions[1]].results[output]) return result;
  return node.outputs[output];
}

Terms Emitter::addRegionNode(OpKind kind, const Terms& operands, Attrs attrs, std::vector<RegionId> regions,
                             Term lanes) {
  if (kind == OpKind::loop) captureInvariantState(graph_, regions[0], operands);
  Node node;
  node.op = &structuralOp(kind);
  node.operands = valuesOf(operands);
  node.attrs = std::move(attrs);
  node.regions = std::move(regions);
  node.lanes = lanes.value;
  graph_.summariseRegions(node);
  node.mayFail |= isLoop(node);
  const std::vector<Type> types = outputTypesOf(node);
  const bool shareable = !node.hasEffect && std::none_of(types.begin(), types.end(), [](const Type& type) {
    return type.dtype == DType::tape;
  });
  const Node& placed = graph_.nodes[place(std::move(node), types, false, shareable)];
  Terms outputs;
  for (size_t output = 0; output < types.size(); ++output) outputs.push_back(term(forwarded(placed, output)));
  return outputs;
}

Terms Emitter::beginLoop(const Terms& limitAndState) {
  Terms params = beginRegion(OpKind::loop, typesOf(limitAndState));
  scopes_.back().letsInvariantsOut |= uniformValue(limitAndState[0]).value_or(0).real() > 0;
  return params;
}

Terms Emitter::endLoop(const Terms& limitAndState, const Terms& goAndState, Attrs attrs) {
  return addRegionNode(OpKind::loop, limitAndState, std::move(attrs), {endRegion(goAndState)});
}

Terms Emitter::repeat(Term count, const Terms& init, FunctionRef<Terms(Term, const Terms&)> body) {
  const Terms operands = joined({count}, init);
  const Terms params = beginLoop(operands);
  const Terms results = joined({scalar(DType::boolean, 1)}, body(params[0], part(params, 1)));
  return part(endLoop(operands, results, Attrs().setFlag("bounded", true)), 1);
}

Terms Emitter::branch(Term pred, FunctionRef<Terms()> then, FunctionRef<Terms()> otherwise) {
  beginRegion(OpKind::cond, {});
  const RegionId first = endRegion(then());
  beginRegion(OpKind::cond, {});
  const RegionId second = endRegion(otherwise());
  return addRegionNode(OpKind::cond, {pred}, {}, {first, second});
}

}  // namespace gyre::core
