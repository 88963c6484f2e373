// Lowering of vmap and the derivatives. Inner ones go first, so each sees only primitives of known shapes.
#include "autodiff/autodiff.hpp"
#include "batch/batcher.hpp"
#include "lower/lowering.hpp"
#include "ops/terms.hpp"
#include "record/type_rules.hpp"

namespace gyre::core {
namespace {

/// What a map's region gives for all its lanes. Results that are `shared` get no lane axis.
Terms batchResults(Emitter& emitter, RegionId id, const Terms& args, const std::vector<bool>& shared) {
  const Graph& graph = emitter.graph();
  const Region& region = graph.regions[id];
  const Size lanes = args[0].shape()[0];
  const Dependence batched(graph, Dependence::Kind::lanes, region.params, region.nodes);
  Liveness live(graph, [&](Value value) { return !isMadeIn(graph, value, id); });
  // With no lanes nothing runs, but for what an unbatched result needs.
  if (lanes > 0) live.needEffects(id);
  for (size_t index = 0; index < shared.size(); ++index) {
    if (shared[index] && batched.has(region.results[index])) {
      fail(ErrorCode::value, "vmap: result ", index, " has an output axis of null, but it differs by lane");
    }
    if (lanes > 0 || shared[index]) live.need({region.results[index]});
  }

  Batcher batcher(graph, live, batched, emitter, {lanes, {}}, {BatchRound::Kind::uniform});
  batcher.set(region.params, args);
  batcher.rewriteRegion(id);
  Terms outputs;
  for (size_t index = 0; index < shared.size(); ++index) {
    const Value result = region.results[index];
    const Type empty{graph.type(result).dtype, graph.type(result).shape.inserting(0, 0)};
    outputs.push_back(shared[index] ? batcher.get(result)
                                    : (lanes > 0 ? batcher.withLaneAxis(result) : zeros(emitter, empty)));
  }
  return outputs;
}

}  // namespace

void Lowering::lowerMap(const Node& node) {
  Terms args = get(node.operands);
  std::vector<Type> types = typesOf(args);
  laneCount(node, types);
  const std::vector<int> axes = mappedAxes(node, types);
  for (size_t index = 0; index < args.size(); ++index) {
    args[index] = moveAxis(args[index].strong(), axes[index], 0);
    types[index].shape = types[index].shape.without(axes[index]);
  }

  // Each lane adds to a variable from zero, and the lanes' sums are added to it afterwards.
  const Variables& variables = writtenIn(node);
  const Terms before = carriedBy(node).get();
  const Terms params = emitter_.beginRegion(types);
  for (const size_t variable : variables)
    held_[variable].value = zeros(emitter_, held_[variable].value.type());
  Terms results = lowerRegion(node.regions[0], params);
  std::vector<std::optional<int>> outAxes;
  std::vector<bool> shared;
  for (size_t index = 0; index < results.size(); ++index) {
    const Value result = source_.regions[node.regions[0]].results[index];
    outAxes.push_back(outputAxis(node, index, source_.type(result).rank()));
    shared.push_back(!outAxes.back());
    if (collectedRows_.contains(result)) collectedRows_[node.outputs[index]] = Type(collectedRows_[result]);
  }
  for (const size_t variable : variables) results.push_back(held_[variable].value);
  shared.resize(results.size(), false);

  Terms outputs = batchResults(emitter_, emitter_.endRegion(results), args, shared);
  carriedBy(node).set(before);
  for (size_t place = 0; place < variables.size(); ++place) {
    write(variables[place], held_[variables[place]].value + sumAlong(outputs[outAxes.size() + place], 0));
  }
  for (size_t index = 0; index < outAxes.size(); ++index) {
    if (const auto axis = outAxes[index]) outputs[index] = moveAxis(outputs[index], 0, *axis);
  }
  set(node.outputs, outputs);
}

void Lowering::lowerJvp(const Node& node) {
  const size_t count = node.operands.size() / 2;
  const Terms primals = get(part(node.operands, 0, count));
  Terms tangents = get(part(node.operands, count));
  for (size_t index = 0; index < count; ++index) {
    checkDerivative("jvp", "tangent", pathOf(node.attrs, index, "primals"), primals[index].type(),
                    tangents[index].type());
    tangents[index] = cast(tangents[index], primals[index].dtype());
  }
  Terms results = lowerRegion(node.regions[0], emitter_.beginRegion(typesOf(primals)));
  const Carried withVariables{results, carriedBy(node)};
  const PrimalsAndTangents answers =
      pushForward(emitter_, emitter_.endRegion(withVariables.get()), {primals, tangents});
  withVariables.set(answers.primals);

  Terms outputs = results;
  for (size_t index = 0; index < results.size(); ++index) {
    const Term tangent = answers.tangents[index];
    outputs.push_back(tangent ? tangent : zeros(emitter_, results[index].strong().type()));
  }
  set(node.outputs, outputs);
}

void Lowering::lowerGradients(const Node& node) {
  const GradientOperands operands = gradientOperandsOf(node);
  const Terms ys = get(operands.ys);
  Terms cotangents = get(operands.cotangents);
  for (size_t index = 0; index < ys.size(); ++index) {
    checkDerivative("vjp", "cotangent", text("result ", index), ys[index].type(), cotangents[index].type());
    if (isInexact(ys[index].dtype())) cotangents[index] = cast(cotangents[index], ys[index].dtype());
  }
  set(node.outputs, pullBack(emitter_, ys, cotangents, get(operands.xs)));
}

}  // namespace gyre::core
