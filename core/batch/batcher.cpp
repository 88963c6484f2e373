// Batching of all that lanes do alike.
#include "batch/batcher.hpp"

#include <unordered_set>

#include "analysis/element_loops.hpp"
#include "emit/primitive.hpp"
#include "ops/internal.hpp"
#include "ops/terms.hpp"

namespace gyre::core {
namespace {

/// Batches a map's region. `mapped` are the region's parameters and any captures that differ by lane.
Terms batchRegion(Rewriter& outer, const Graph& source, const Liveness& live, Emitter& emitter,
                  const Node& map, const Values& mapped, const Terms& terms, Lanes lanes,
                  const BatchRound& round) {
  const Region& region = source.regions[map.regions[0]];
  const Dependence batched(source, Dependence::Kind::lanes, mapped, region.nodes);
  Batcher batcher(source, live, batched, emitter, lanes, round);
  for (const Value capture : map.captures) {
    if (live.reaches(capture)) batcher.set(capture, outer.get(capture));
  }
  batcher.set(mapped, terms);
  batcher.rewriteRegion(map.regions[0]);
  Terms outputs;
  for (const size_t entry : live.neededOutputs(map))
    outputs.push_back(batcher.withLaneAxis(region.results[entry]));
  return outputs;
}

}  // namespace

void batchMapNode(Rewriter& outer, const Graph& source, const Liveness& live, Emitter& emitter,
                  const Node& map, const BatchRound& round) {
  const Region& region = source.regions[map.regions[0]];
  const std::vector<size_t> entries = live.neededParams(map);
  outer.set(pick(map.outputs, live.neededOutputs(map)),
            batchRegion(outer, source, live, emitter, map, pick(region.params, entries),
                        outer.get(pick(map.operands, entries)), {map.attrs.size("lanes"), {}}, round));
}

Term Batcher::withLaneAxis(Value value) {
  Term term = get(value);
  if (batched_.has(value)) return term;
  emitter_.withLanes(lanes_.count, lanes_.capacity,
                     [&] { term = broadcastTo(term, term.shape().inserting(0, lanes_.capacity)); });
  return term;
}

Terms Batcher::toCarried(const Values& values, const Values& counterparts) {
  Terms terms;
  for (size_t index = 0; index < values.size(); ++index) {
    terms.push_back(batched_.has(counterparts[index]) ? withLaneAxis(values[index]) : get(values[index]));
  }
  return terms;
}

Values Batcher::batchedCapturesOf(const Node& node) const {
  Values captures = node.captures;
  std::erase_if(captures, [&](Value value) { return !live_.reaches(value) || !batched_.has(value); });
  return captures;
}

Values Batcher::sharedCapturesOf(const Node& node) const {
  Values captures = node.captures;
  std::erase_if(captures, [&](Value value) { return !live_.reaches(value) || batched_.has(value); });
  return captures;
}

Batcher Batcher::forRegionOf(const Node& node, Lanes lanes) {
  Batcher inner(source_, live_, batched_, emitter_, lanes, round_);
  const Values shared = sharedCapturesOf(node);
  inner.set(shared, get(shared));
  return inner;
}

void Batcher::rewrite(const Node& node) {
  switch (node.loweredKind()) {
    case LoweredKind::primitive:
      return batchPrimitive(node);
    case LoweredKind::loop:
      return batchLoop({source_, node});
    case LoweredKind::cond:
      return batchCond(node);
    case LoweredKind::map:
      return batchInnerMap(node);
    case LoweredKind::elementLoop:
    case LoweredKind::memo:
      failTooEarly(node);
  }
}

void Batcher::batchPrimitive(const Node& node) {
  if (node.op == &kVersioned && round_.kind == BatchRound::Kind::divergent) {
    return set(node.outputs, toCarried({node.operands[0]}, node.outputs));
  }
  if (!batched_.runsPerLane(node)) return Rewriter::rewrite(node);
  Terms operands = get(node.operands);
  for (size_t index = 0; index < operands.size(); ++index) {
    if (batched_.has(node.operands[index])) continue;
    operands[index] = reshape(operands[index], operands[index].shape().inserting(0, 1));
  }
  const Primitive& primitive = primitiveOf(node);
  emitter_.withLanes(lanes_.count, lanes_.capacity, [&] {
    Terms results = primitive.batchAll({emitter_, primitive, operands, node.attrs}, lanes_.capacity);
    for (Term& result : results) result = result.strong();
    set(node.outputs, results);
  });
}

void Batcher::batchLoop(const LoopView& loop) {
  if (!batched_.diverges(loop.node)) return Rewriter::rewrite(loop.node);
  if (round_.kind == BatchRound::Kind::uniform)
    return defer(loop.node, joined({loop.tripsMade()}, pick(loop.last(), live_.neededState(loop))));
  const PlanOptions& options = round_.options;
  if (options.target ? isTinyLoop(source_, live_, loop) : options.fuse && isScalarLoop(source_, live_, loop))
    return runLoopPerElement(loop);
  runLoopOnLiveLanes(loop);
}

void Batcher::batchCond(const Node& cond) {
  if (!batched_.diverges(cond)) return Rewriter::rewrite(cond);
  if (round_.kind == BatchRound::Kind::uniform)
    return defer(cond, pick(cond.outputs, live_.neededOutputs(cond)));
  partitionCond(cond);
}

// The two lane axes become one. The outer one stays outermost, so the live lanes are still the first.
void Batcher::batchInnerMap(const Node& node) {
  if (!batched_.runsPerLane(node)) return batchMapNode(*this, source_, live_, emitter_, node, round_);
  const Size inner = node.attrs.size("lanes");
  const Lanes all{lanes_.capacity * inner,
                  lanes_.count ? lanes_.count * static_cast<double>(inner.value()) : Term{}};
  const auto flatten = [&](Term term) {
    return reshape(term, term.shape().without(0).with(0, all.capacity));
  };

  const std::vector<size_t> entries = live_.neededParams(node);
  const Values captures = batchedCapturesOf(node);
  Terms terms;
  for (const Value operand : pick(node.operands, entries)) terms.push_back(flatten(withLaneAxis(operand)));
  for (const Term& capture : get(captures)) {
    const Shape& shape = capture.shape();
    terms.push_back(flatten(broadcastTo(reshape(capture, shape.inserting(1, 1)), shape.inserting(1, inner))));
  }
  Terms outputs = batchRegion(*this, source_, live_, emitter_, node,
                              joined(pick(regionOf(node).params, entries), captures), terms, all, round_);
  for (Term& output : outputs)
    output = reshape(output, output.shape().with(0, inner).inserting(0, lanes_.capacity));
  set(pick(node.outputs, live_.neededOutputs(node)), outputs);
}

void Batcher::defer(const Node& node, const Values& outputs) {
  emitter_.beginRegion();
  Rewriter lane(source_, live_, emitter_);
  Terms operands;
  std::unordered_set<Value> seen;
  for (const Value use : node.uses()) {
    if (!live_.reaches(use) || !seen.insert(use).second) continue;
    if (batched_.has(use)) operands.push_back(get(use));
    lane.set(use, batched_.has(use) ? emitter_.addParam(source_.type(use)) : get(use));
  }
  lane.rewrite(node);
  const RegionId region = emitter_.endRegion(lane.get(outputs));
  set(outputs,
      emitter_.addRegionNode(OpKind::map, operands, Attrs().setSize("lanes", lanes_.capacity), {region}));
}

}  // namespace gyre::core
