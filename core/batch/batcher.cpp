// Batching of all that lanes do alike.
#include "batch/batcher.hpp"

#include <algorithm>

#include "analysis/element_loops.hpp"
#include "emit/control.hpp"
#include "emit/primitive.hpp"
#include "ops/internal.hpp"
#include "ops/terms.hpp"
#include "ops/views.hpp"
#include "ops/watch.hpp"

namespace gyre::core {

Origin Lanes::originOf(const Node& node, bool hasAxis) const {
  const bool canFail = node.kind() == OpKind::primitive && (node.mayFail || isWatched(node));
  return canFail ? node.origin.under(digits, capacity.value(), hasAxis) : node.origin;
}

Term Batcher::plain(Value value) {
  catchUp(value);
  const Pooled* share = pooled(value);
  if (share == nullptr) return get(value);
  if (share->kind == Pooled::Kind::sum) failInternally("a sum over lanes was read by a lane");
  return onLanes([&] {
    return share->entries.forLanes(lanes_.capacity, share->starts).read(share->pool, lanes_.count);
  });
}

Term Batcher::asOperand(Value value) {
  const Term term = plain(value);
  return batched_.has(value) ? term : reshape(term, term.shape().inserting(0, 1));
}

Term Batcher::withLaneAxis(Value value) {
  const Term term = plain(value);
  if (batched_.has(value)) return term;
  return onLanes([&] { return broadcastTo(term, term.shape().inserting(0, lanes_.capacity)); });
}

Terms Batcher::toCarried(const Values& values, const Values& counterparts) {
  Terms terms;
  for (size_t index = 0; index < values.size(); ++index) {
    if (poolBefore(counterparts[index]) != nullptr) {
      terms.push_back(poolWith(buffers_->before(counterparts[index]), values[index]));
    } else {
      terms.push_back(batched_.has(counterparts[index]) ? withLaneAxis(values[index]) : get(values[index]));
    }
  }
  return terms;
}

void Batcher::fromCarried(const Values& values, const Terms& terms) {
  for (size_t index = 0; index < values.size(); ++index) {
    poolBefore(values[index]) != nullptr
        ? setVersion(values[index], buffers_->before(values[index]), terms[index])
        : set(values[index], terms[index]);
  }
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
  Batcher inner(source_, live_, batched_, emitter_, std::move(lanes), round_, buffers_);
  const Values shared = sharedCapturesOf(node);
  inner.set(shared, get(shared));
  return inner;
}

Value Batcher::storageOf(Value value) const {
  if (!batched_.has(value) || !isBuffer(source_.type(value))) return value;
  const Node* node = source_.producer(value);
  if (node == nullptr || node->op != &kReshape) return value;
  const Value earlier = node->operands[0];
  return knows(earlier) || pooled(earlier) != nullptr ? storageOf(earlier) : value;
}

Values Batcher::storagesOf(const Values& values) const {
  Values storages;
  IdSet seen;
  for (const Value value : values) {
    if (seen.insert(storageOf(value).id)) storages.push_back(storageOf(value));
  }
  return storages;
}

void Batcher::reshapeIn(Rewriter& inner, const Values& values) const {
  for (const Value value : values) {
    if (storageOf(value) == value) continue;
    const Node& node = *source_.producer(value);
    reshapeIn(inner, node.operands);
    const Origin origin = emitter_.origin();
    inner.rewrite(node);
    emitter_.setOrigin(origin);
  }
}

void Batcher::rewrite(const Node& node) {
  if (!node.regions.empty()) {
    for (const Value use : node.uses()) catchUp(use);
  }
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
  emitter_.setOrigin(lanes_.originOf(node, batched_.runsPerLane(node)));
  if (accessPool(node)) return;
  if (node.op == &kVersioned && round_.kind == BatchRound::Kind::divergent) {
    return set(node.outputs[0],
               batched_.has(node.outputs[0]) ? withLaneAxis(node.operands[0]) : get(node.operands[0]));
  }
  if (!batched_.runsPerLane(node)) return Rewriter::rewrite(node);
  if (!putOff(node)) applyBatchRule(node);
}

void Batcher::applyBatchRule(const Node& node) {
  Terms operands;
  for (const Value operand : node.operands) operands.push_back(asOperand(operand));

  const Primitive& primitive = primitiveOf(node);
  emitter_.withLanes(lanes_.count, lanes_.capacity, [&] {
    Terms results = primitive.batchAll({emitter_, primitive, operands, node.attrs}, lanes_.capacity);
    for (Term& result : results) result = result.strong();
    set(node.outputs, results);
  });
}

void Batcher::batchLoop(const LoopView& loop) {
  const bool diverges = batched_.diverges(loop.node);
  const bool isLaneByLane = isBetterLaneByLane(loop);
  if (!diverges && !isLaneByLane) return Rewriter::rewrite(loop.node);
  if (round_.kind == BatchRound::Kind::uniform)
    return defer(loop.node, joined({loop.tripsMade()}, pick(loop.last(), live_.neededState(loop))));
  const PlanOptions& options = round_.options;
  const Values uses = loop.node.uses();
  const bool usesPools =
      std::any_of(uses.begin(), uses.end(), [&](Value use) { return pooled(use) != nullptr; });
  if (!usesPools && (options.target ? isTinyLoop(source_, live_, loop)
                                    : options.fuse && isScalarLoop(source_, live_, loop)))
    return runLoopPerElement(loop);
  if (!usesPools && isLaneByLane) return runLoopLaneByLane(loop);
  diverges ? runLoopOnLiveLanes(loop) : Rewriter::rewrite(loop.node);
}

bool Batcher::isBetterLaneByLane(const LoopView& loop) const {
  // Narrow steps leave most threads of a lane's block idle, which matters once there are more lanes than a
  // device runs at once.
  constexpr int64_t kNarrowestStep = 32, kMostNarrowLanes = 1024;
  const bool isFirstRound = round_.kind == BatchRound::Kind::uniform;
  const int64_t largest = isFirstRound ? emitter_.largestLaneStep : round_.options.largestLaneStep;
  if (largest == 0 || lanes_.capacity < 2 || (isFirstRound && emitter_.mayBeDifferentiated) ||
      !batched_.hasAny(loop.node.uses()))
    return false;
  const std::optional<int64_t> widest = widestStepOf(source_, live_, loop);
  return widest && *widest <= largest &&
         (*widest >= kNarrowestStep || lanes_.capacity <= kMostNarrowLanes ||
          isTinyLoop(source_, live_, loop));
}

void Batcher::setFromLanes(const Values& values, const Terms& rows) {
  for (size_t index = 0; index < values.size(); ++index) {
    const Value value = values[index];
    set(value,
        batched_.has(value) ? rows[index] : reshape(slice(rows[index], 0, 0, 1), source_.type(value).shape));
  }
}

void Batcher::batchCond(const Node& cond) {
  if (!batched_.diverges(cond)) return Rewriter::rewrite(cond);
  if (round_.kind == BatchRound::Kind::uniform)
    return isSmallLookUp(cond) ? doBothSides(cond)
                               : defer(cond, pick(cond.outputs, live_.neededOutputs(cond)));
  partitionCond(cond);
}

void Batcher::defer(const Node& node, const Values& outputs) {
  Values uses = node.uses();
  std::erase_if(uses, [&](Value use) { return !live_.reaches(use); });
  Rewriter lane(source_, live_, emitter_);
  Values mapped;
  for (const Value use : storagesOf(uses))
    batched_.has(use) ? mapped.push_back(use) : lane.set(use, get(use));
  Terms rows = get(mapped);
  MapBuilder map(emitter_, lanes_.capacity, rows, {});
  lane.set(mapped, rows);
  reshapeIn(lane, uses);
  lane.rewrite(node);
  emitter_.setOrigin(node.origin.forMap(lanes_.digits));
  setFromLanes(outputs, map.end(lane.get(outputs)));
}

}  // namespace gyre::core
