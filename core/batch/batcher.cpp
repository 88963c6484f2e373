// Batching of all that lanes do alike.
#include "batch/batcher.hpp"

#include "analysis/scalar_loops.hpp"
#include "emit/primitive.hpp"
#include "ops/internal.hpp"
#include "ops/terms.hpp"

namespace gyre::core {
namespace {

/// Batches a map's region. `mapped` are the region's parameters and any captures that differ by lane.
Terms batchRegion(Rewriter& outer, const Graph& source, const Liveness& live, Emitter& emitter,
                  const Node& map, const Values& mapped, const Terms& terms, Lanes lanes,
                  const PlanOptions* options) {
  const Region& region = source.regions[map.regions[0]];
  const Dependence batched(source, Dependence::Kind::lanes, mapped, region.nodes);
  Batcher batcher(source, live, batched, emitter, lanes, options);
  for (const Value capture : map.captures) {
    if (live.reaches(capture)) batcher.set(capture, outer.get(capture));
  }
  batcher.set(mapped, terms);
  batcher.rewriteRegion(map.regions[0], {});
  Terms outputs;
  for (const size_t entry : live.neededEntries(map)) outputs.push_back(batcher.spread(region.results[entry]));
  return outputs;
}

}  // namespace

void expandMap(Rewriter& outer, const Graph& source, const Liveness& live, Emitter& emitter, const Node& map,
               const PlanOptions* options) {
  const Region& region = source.regions[map.regions[0]];
  const std::vector<size_t> entries = live.neededParams(map);
  outer.set(pick(map.outputs, live.neededEntries(map)),
            batchRegion(outer, source, live, emitter, map, pick(region.params, entries),
                        outer.get(pick(map.operands, entries)), {map.attrs.size("lanes"), {}}, options));
}

Term Batcher::spread(Value value) {
  Term term = get(value);
  if (batched_.has(value)) return term;
  emitter_.withLanes(lanes_.count, lanes_.capacity,
                     [&] { term = broadcastTo(term, term.shape().inserting(0, lanes_.capacity)); });
  return term;
}

Terms Batcher::shapedLike(const Values& values, const Values& like) {
  Terms terms;
  for (size_t index = 0; index < values.size(); ++index) {
    terms.push_back(batched_.has(like[index]) ? spread(values[index]) : get(values[index]));
  }
  return terms;
}

Values Batcher::capturesOf(const Node& node, bool batched) const {
  Values captures = node.captures;
  std::erase_if(captures,
                [&](Value value) { return !live_.reaches(value) || batched_.has(value) != batched; });
  return captures;
}

Batcher Batcher::forRegionOf(const Node& node, Lanes lanes) {
  Batcher inner(source_, live_, batched_, emitter_, lanes, options_);
  const Values shared = capturesOf(node, false);
  inner.set(shared, get(shared));
  return inner;
}

void Batcher::rewrite(const Node& node) {
  if (node.kind() == OpKind::primitive) return batchPrimitive(node);
  if (node.kind() == OpKind::map) return batchInnerMap(node);
  if (!batched_.diverges(node)) return isLoop(node) ? batchSharedLoop(node) : batchSharedCond(node);
  if (options_ == nullptr) return defer(node);
  if (node.kind() == OpKind::cond) return partitionCond(node);
  if (options_->fuse && isScalarLoop(source_, live_, node)) return runLoopPerElement(node);
  runLoopOnLiveLanes(node);
}

void Batcher::batchPrimitive(const Node& node) {
  if (node.op == &kVersioned && options_ != nullptr) {
    return set(node.outputs, shapedLike({node.operands[0]}, node.outputs));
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

void Batcher::batchSharedLoop(const Node& node) {
  const std::vector<size_t> entries = joined({0}, live_.neededEntries(node));
  const Values params = pick(regionOf(node).params, entries);
  const Terms operands = shapedLike(pick(node.operands, entries), params);
  set(params, emitter_.beginLoop(operands));
  rewriteRegion(node.regions[0], {});
  const Terms results = shapedLike(pick(regionOf(node).results, entries), params);
  set(pick(node.outputs, entries), emitter_.endLoop(operands, results, node.attrs));
}

void Batcher::batchSharedCond(const Node& node) {
  const std::vector<size_t> entries = live_.neededEntries(node);
  const Values outputs = pick(node.outputs, entries);
  const auto side = [&](size_t index) {
    rewriteRegion(node.regions[index], {});
    return shapedLike(pick(regionOf(node, index).results, entries), outputs);
  };
  set(outputs, emitter_.branch(
                   get(node.operands[0]), [&] { return side(0); }, [&] { return side(1); }));
}

// The two lane axes become one. The outer one stays outermost, so the live lanes are still the first.
void Batcher::batchInnerMap(const Node& node) {
  if (!batched_.runsPerLane(node)) return expandMap(*this, source_, live_, emitter_, node, options_);
  const Size inner = node.attrs.size("lanes");
  const Lanes all{lanes_.capacity * inner,
                  lanes_.count ? lanes_.count * static_cast<double>(inner.value()) : Term{}};
  const auto flatten = [&](Term term) {
    return reshape(term, term.shape().without(0).with(0, all.capacity));
  };

  const std::vector<size_t> entries = live_.neededParams(node);
  const Values captures = capturesOf(node, true);
  Terms terms;
  for (const Value operand : pick(node.operands, entries)) terms.push_back(flatten(spread(operand)));
  for (const Term& capture : get(captures)) {
    const Shape& shape = capture.shape();
    terms.push_back(flatten(broadcastTo(reshape(capture, shape.inserting(1, 1)), shape.inserting(1, inner))));
  }
  Terms outputs = batchRegion(*this, source_, live_, emitter_, node,
                              joined(pick(regionOf(node).params, entries), captures), terms, all, options_);
  for (Term& output : outputs)
    output = reshape(output, output.shape().with(0, inner).inserting(0, lanes_.capacity));
  set(pick(node.outputs, live_.neededEntries(node)), outputs);
}

void Batcher::defer(const Node& node) {
  emitter_.beginRegion(OpKind::map, {});
  Rewriter lane(source_, live_, emitter_);
  Terms operands;
  std::unordered_set<Value> seen;
  for (const Value use : node.uses()) {
    if (!live_.reaches(use) || !seen.insert(use).second) continue;
    if (batched_.has(use)) operands.push_back(get(use));
    lane.set(use, batched_.has(use) ? emitter_.addParam(source_.type(use)) : get(use));
  }
  lane.rewrite(node);
  const Values outputs =
      pick(node.outputs, isLoop(node) ? joined({0}, live_.neededEntries(node)) : live_.neededEntries(node));
  const RegionId region = emitter_.endRegion(lane.get(outputs));
  set(outputs,
      emitter_.addRegionNode(OpKind::map, operands, Attrs().setSize("lanes", lanes_.capacity), {region}));
}

}  // namespace gyre::core
