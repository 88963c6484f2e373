// Loops and branches whose lanes part ways. They become ordinary loops and branches over the live lanes
// alone, which are kept at the front of their buffers, so a dead lane costs nothing and can do no harm.
#include <algorithm>
#include <map>

#include "batch/batcher.hpp"
#include "emit/control.hpp"
#include "ops/internal.hpp"
#include "ops/terms.hpp"

namespace gyre::core {
namespace {

Term isPositive(Term count) { return less(count.emitter->scalar(DType::int32, 0), count); }

/// The same pool, for the lanes at `ids`, as the value `family`.
Pooled forLanesAt(Pooled pooled, Value family, Term ids, Term count) {
  pooled.family = family;
  if (pooled.starts) pooled.starts = takeRows(pooled.starts, ids, count);
  return pooled;
}

Terms takeLanes(Terms terms, Term indices, Term count) {
  for (Term& term : terms) term = takeRows(term, indices, count);
  return terms;
}

/// A loop that goes back over another's trips counts them from each lane's own last.
Lanes countingFrom(Lanes lanes, const LoopView& loop, Term limits) {
  if (loop.order() == TripOrder::backward)
    lanes.digits.insert(lanes.digits.begin(),
                        {Digit::Kind::tripLimit, 1, limits.value.id, loop.node.origin.loop()});
  return lanes;
}

/// Copies the body of an `elementLoop`.
class ElementRewriter final : public Rewriter {
 public:
  ElementRewriter(const Graph& source, const Liveness& live, Emitter& emitter, Lanes lanes)
      : Rewriter(source, live, emitter), lanes_(std::move(lanes)) {}

  void rewrite(const Node& node) override {
    emitter_.setOrigin(lanes_.originOf(node, true));
    Rewriter::rewrite(node);
  }

 private:
  Lanes lanes_;
};

}  // namespace

/// A loop whose lanes make different numbers of trips becomes two loops:
///
///     for each tile of the lanes that enter:       a tile fits the cache
///       gather the tile's state
///       while the tile has live lanes:
///         make a trip on them
///         write the results of those that have finished, and move the last live lanes into their places
///
/// A tile's live lanes have all made the same number of trips. So they share the trip's index, and any state
/// that does not differ by lane.
class Batcher::LaneLoop {
 public:
  LaneLoop(Batcher& outer, const LoopView& loop) : outer_(outer), emitter_(outer.emitter_), loop_(loop) {
    for (const Value capture : outer.storagesOf(outer.batchedCapturesOf(loop.node))) {
      staysPut(capture, capture) ? pools_.push_back({capture, {}, outer.asPool(capture)})
                                 : captures_.push_back(capture);
    }
    for (const size_t entry : outer.live_.neededState(loop)) {
      const Value current = loop.current()[entry], initial = loop.initial()[entry];
      if (outer.batched_.has(current) && outer.buffers_->before(current) && staysPut(initial, current)) {
        pools_.push_back({current, entry, outer.asWritablePool(initial)});
      } else {
        (outer.batched_.has(current) ? own_ : shared_).push_back(entry);
      }
    }

    for (const size_t entry : joined(own_, shared_)) {
      if (outer.live_.needs(loop.last()[entry])) wanted_.push_back(entry);
    }
  }

  void emit() {
    const Lanes& all = outer_.lanes_;
    const Term limits = outer_.withLaneAxis(loop_.limit());
    const Partition entering = partition(all.emit(emitter_, [&] { return isPositive(limits); }), all.count);
    // These are already right for a lane that makes no trip.
    if (outer_.live_.needs(loop_.tripsMade())) tripsMade_ = zeros(emitter_, limits.type());
    for (const size_t entry : wanted_) last_.push_back(outer_.withLaneAxis(loop_.initial()[entry]));

    for (const size_t entry : own_) initial_.push_back(outer_.withLaneAxis(loop_.initial()[entry]));
    for (const Value capture : captures_) captured_.push_back(outer_.plain(capture));

    tileSize_ = chooseTileSize();
    const auto size = static_cast<double>(tileSize_.value());
    const Term tiles = floorDiv(entering.chosenCount + (size - 1), emitter_.scalar(DType::int32, size));
    repeat(tiles, outputs(), [&](Term index) {
      const Term first = index * size;
      const Term count = minimum(entering.chosenCount - first, emitter_.scalar(DType::int32, size));
      runTile(gather(takeRows(entering.chosen, iota(emitter_, tileSize_) + first, count), count, limits),
              count);
    });
    if (tripsMade_) outer_.set(loop_.tripsMade(), tripsMade_);
    outer_.set(pick(loop_.last(), wanted_), last_);
    for (const Pool& pool : pools_) {
      if (pool.entry)
        outer_.setVersion(loop_.last()[*pool.entry], loop_.initial()[*pool.entry], pool.pooled.pool);
    }
  }

 private:
  /// A capture or an entry of the state that stays where it lies.
  struct Pool {
    Value value;  ///< as the body names it
    std::optional<size_t> entry;
    Pooled pooled;
  };

  /// All that moves with a lane. Each term has a row for each lane of the tile, the live ones first.
  struct Tile {
    Term ids;  ///< the lanes' numbers among all the lanes
    Term limits;
    Terms state;  ///< the entries `own_`
    Terms captures;
    Terms starts;  ///< of the pools that have any

    Carried carried() { return {ids, limits, state, captures, starts}; }
  };

  /// A loop that runs once, or goes over all of a buffer on every trip, is faster with that in its tiles.
  bool staysPut(Value outside, Value inside) const {
    const Pooled* share = outer_.pooled(outside);
    if (share != nullptr && share->kind == Pooled::Kind::sum) return true;
    return isBuffer(outer_.source_.type(inside)) &&
           (share != nullptr || isInLoop(outer_.source_, loop_.node)) &&
           !outer_.isUsedWhole(inside, loop_.bodyId());
  }

  Carried outputs() {
    Carried all{tripsMade_, last_};
    for (Pool& pool : pools_) {
      if (pool.entry) all.add(pool.pooled.pool);
    }
    return all;
  }

  Size chooseTileSize() const {
    const Graph& graph = outer_.source_;
    const uint64_t budget = outer_.round_.options.tileBytes;
    if (budget == 0) return outer_.lanes_.capacity;
    // A lane's state and captures, and room for two of its largest passing values.
    uint64_t kept = sizeof(int32_t);
    uint64_t largest = 0;
    for (const Value value : joined(pick(loop_.current(), own_), captures_))
      kept += graph.type(value).bytes();
    // What is as large as a sum over all the lanes is on its way into that, and is not made for each lane.
    int64_t summed = kMaxElements;
    for (const Pool& pool : pools_)
      summed = pool.pooled.starts ? summed : std::min(summed, graph.type(pool.value).elements());
    for (const NodeId id : loop_.body.nodes) {
      for (const Value output : graph.nodes[id].outputs) {
        const Type& type = graph.type(output);
        if (outer_.batched_.has(output) && type.elements() < summed)
          largest = std::max(largest, type.bytes());
      }
    }
    // Whatever lanes share is read once for each tile, so a tile is never made smaller than that.
    uint64_t shared = 0;
    for (const Value value : joined(pick(loop_.current(), shared_), outer_.sharedCapturesOf(loop_.node))) {
      shared += graph.type(value).bytes();
    }
    const uint64_t lanes = std::max<uint64_t>(1, std::max(budget, shared) / (kept + 2 * largest));
    return min(outer_.lanes_.capacity, Size(static_cast<int64_t>(lanes)));
  }

  Tile gather(Term ids, Term count, Term limits) {
    Terms starts;
    for (const Pool& pool : pools_) {
      if (pool.pooled.starts) starts.push_back(pool.pooled.starts);
    }
    return {ids, takeRows(limits, ids, count), takeLanes(initial_, ids, count),
            takeLanes(captured_, ids, count), takeLanes(starts, ids, count)};
  }

  void runTile(Tile tile, Term liveCount) {
    Terms sharedState = outer_.get(pick(loop_.initial(), shared_));
    // It is unbounded, so its limit only says that there is a first trip.
    LoopBuilder builder(liveCount, {liveCount, outputs(), tile.carried(), sharedState});
    const Lanes lanes =
        countingFrom(outer_.lanes_.chosen(tileSize_, tile.ids, liveCount), loop_, tile.limits);

    Batcher body = outer_.forRegionOf(loop_.node, lanes);
    body.set(loop_.index(), builder.index());
    body.set(pick(loop_.current(), own_), tile.state);
    body.set(pick(loop_.current(), shared_), sharedState);
    body.set(captures_, tile.captures);
    auto starts = tile.starts.begin();
    for (const auto& [value, entry, pooled] : pools_)
      body.setPooled(value,
                     {pooled.kind, value, pooled.pool, pooled.starts ? *starts++ : Term{}, pooled.entries});
    outer_.reshapeIn(body, outer_.batchedCapturesOf(loop_.node));
    body.rewriteRegion(loop_.bodyId());
    for (Pool& pool : pools_) {
      if (pool.entry) pool.pooled.pool = body.poolWith(pool.value, loop_.next()[*pool.entry]);
    }
    sharedState = body.get(pick(loop_.next(), shared_));
    for (size_t place = 0; place < own_.size(); ++place)
      tile.state[place] = body.withLaneAxis(loop_.next()[own_[place]]);
    const Term made = builder.index() + 1;
    Term goesOn = body.withLaneAxis(loop_.goesOn());
    if (loop_.isBounded())
      goesOn = lanes.emit(emitter_, [&] { return logicalAnd(goesOn, less(made, tile.limits)); });

    const Partition parts = partition(goesOn, liveCount);
    updateIf(isPositive(parts.otherCount), {tripsMade_, last_, tile.carried()}, [&] {
      retire(parts, tile, body, made);
      compact(parts, tile);
    });
    liveCount = parts.chosenCount;
    builder.end(isPositive(liveCount), inOrder(loop_.order()));
  }

  /// Writes the outputs of the lanes that do not go on.
  void retire(const Partition& parts, const Tile& tile, Batcher& body, Term made) {
    const Lanes leaving{tileSize_, parts.otherCount};
    const Term ids = takeRows(tile.ids, parts.others, leaving.count);
    const auto repeated = [&](Term shared) {
      return leaving.emit(emitter_,
                          [&] { return broadcastTo(shared, shared.shape().inserting(0, tileSize_)); });
    };
    if (tripsMade_) tripsMade_ = putRows(tripsMade_, ids, repeated(made), leaving.count);
    for (size_t place = 0; place < wanted_.size(); ++place) {
      const Value next = loop_.next()[wanted_[place]];
      const Term rows = outer_.batched_.has(next) ? takeRows(body.plain(next), parts.others, leaving.count)
                                                  : repeated(body.get(next));
      last_[place] = putRows(last_[place], ids, rows, leaving.count);
    }
  }

  /// Moves the last lanes that go on into the gaps, so that the live lanes are again the first.
  static void compact(const Partition& parts, Tile& tile) {
    Terms terms = tile.carried().get();
    for (Term& term : terms) {
      term = putRows(term, parts.others, takeRows(term, parts.fillers, parts.moveCount), parts.moveCount);
    }
    tile.carried().set(terms);
  }

  Batcher& outer_;
  Emitter& emitter_;
  const LoopView& loop_;
  std::vector<Pool> pools_;
  Values captures_;             ///< the others that differ by lane
  std::vector<size_t> own_;     ///< the other entries of the state that differ by lane
  std::vector<size_t> shared_;  ///< the entries that do not
  std::vector<size_t> wanted_;  ///< the entries whose last values are used
  Terms initial_, captured_;    ///< of `own_` and `captures_`, for all the lanes
  Size tileSize_;
  // The outputs, with a row for each of all the lanes.
  Term tripsMade_;  ///< nothing if it is not used
  Terms last_;      ///< of the entries `wanted_`
};

void Batcher::runLoopOnLiveLanes(const LoopView& loop) { LaneLoop(*this, loop).emit(); }

// For a loop that keeps each lane's state in registers. The body stays that of one lane. Captures that differ
// by lane become state that never changes.
void Batcher::runLoopPerElement(const LoopView& loop) {
  const std::vector<size_t> entries = live_.neededState(loop);
  Values captured = batchedCapturesOf(loop.node);
  if (!round_.options.target)
    std::erase_if(captured, [&](Value value) { return source_.type(value).rank() != 0; });
  const Term limits = withLaneAxis(loop.limit());
  Terms state;
  for (const Value initial : pick(loop.initial(), entries)) state.push_back(withLaneAxis(initial));
  Terms captures = get(captured);

  ElementRewriter lane(source_, live_, emitter_, countingFrom(lanes_, loop, limits));
  const Values shared = sharedCapturesOf(loop.node);
  lane.set(shared, get(shared));
  LoopBuilder builder(limits, {state, captures}, OpKind::elementLoop);
  lane.set(loop.index(), builder.index());
  lane.set(pick(loop.current(), entries), state);
  lane.set(captured, captures);
  lane.rewriteRegion(loop.bodyId());
  state = lane.get(pick(loop.next(), entries));
  setFromLanes({loop.tripsMade()}, {builder.end(lane.get(loop.goesOn()), loop.node.attrs, lanes_.count)});
  setFromLanes(pick(loop.last(), entries), state);
}

// A loop over the lanes, each trip of which takes one lane's rows, runs the loop as it is, and puts rows
// back.
void Batcher::runLoopLaneByLane(const LoopView& loop) {
  Values uses = loop.node.uses(), wanted = loop.node.outputs;
  std::erase_if(uses, [&](Value use) { return !live_.reaches(use); });
  std::erase_if(wanted, [&](Value output) { return !live_.needs(output); });
  Terms given, results;
  for (const Value use : uses) given.push_back(batched_.has(use) ? plain(use) : get(use));
  for (const Value output : wanted) {
    const Type& type = source_.type(output);
    results.push_back(zeros(emitter_, {type.dtype, type.shape.inserting(0, lanes_.capacity)}));
  }

  const auto capacity = static_cast<int>(lanes_.capacity.value());
  LoopBuilder builder(lanes_.count ? lanes_.count : emitter_.scalar(DType::int32, capacity), {results});
  Rewriter lane(source_, live_, emitter_);
  for (size_t place = 0; place < uses.size(); ++place)
    lane.set(uses[place], batched_.has(uses[place]) ? takeRows(given[place], builder.index()) : given[place]);
  lane.rewrite(loop.node);
  for (size_t place = 0; place < wanted.size(); ++place)
    results[place] = putRows(results[place], builder.index(), lane.get(wanted[place]));
  builder.end(emitter_.scalar(DType::boolean, 1),
              inOrder(TripOrder::hidden).setFlag("bounded", true).setInteger("independent", capacity));
  setFromLanes(wanted, results);
}

// Each side gathers its own lanes, runs on them if there are any, and scatters its results back. A pool that
// it hands on goes through one side and then the other.
void Batcher::partitionCond(const Node& node) {
  const Partition parts = partition(get(node.operands[0]), lanes_.count);
  Values moved, staying;
  Terms rows;
  std::vector<Pooled> pools;
  for (const Value capture : storagesOf(batchedCapturesOf(node))) {
    const bool stays =
        pooled(capture) != nullptr || (isBuffer(source_.type(capture)) && isInLoop(source_, node));
    (stays ? staying : moved).push_back(capture);
    stays ? pools.push_back(asPool(capture)) : rows.push_back(plain(capture));
  }

  std::vector<size_t> entries;
  std::map<size_t, size_t> handedOn;  // the output of each pool that has one
  for (const size_t entry : live_.neededOutputs(node)) {
    const Value earlier = staying.empty() ? Value{} : buffers_->before(node.outputs[entry]);
    const auto pool = static_cast<size_t>(
        std::find(staying.begin(), staying.end(), earlier ? storageOf(earlier) : earlier) - staying.begin());
    if (pool == pools.size() || pools[pool].kind == Pooled::Kind::readOnly ||
        !handedOn.emplace(pool, entry).second)
      entries.push_back(entry);
  }

  // An output starts as the outer value that one side passes on, if there is one, so that side moves nothing.
  Values starts;
  Terms outputs;
  for (const size_t entry : entries) {
    Value& start = starts.emplace_back();
    for (const RegionId region : node.regions) {
      const Value result = source_.regions[region].results[entry];
      if (!isMadeIn(source_, result, region)) start = result;
    }
    const Type& type = source_.type(node.outputs[entry]);
    outputs.push_back(start ? withLaneAxis(start)
                            : zeros(emitter_, {type.dtype, type.shape.inserting(0, lanes_.capacity)}));
  }
  Carried changing{outputs};
  for (const auto& [pool, entry] : handedOn) changing.add(pools[pool].pool);

  for (size_t side = 0; side < 2; ++side) {
    const Term ids = side == 0 ? parts.chosen : parts.others;
    const Term count = side == 0 ? parts.chosenCount : parts.otherCount;
    const Values& results = regionOf(node, side).results;
    updateIf(isPositive(count), changing, [&] {
      Batcher branch = forRegionOf(node, lanes_.chosen(lanes_.capacity, ids, count));
      branch.set(moved, takeLanes(rows, ids, count));
      for (size_t pool = 0; pool < pools.size(); ++pool)
        branch.setPooled(staying[pool], forLanesAt(pools[pool], staying[pool], ids, count));
      reshapeIn(branch, batchedCapturesOf(node));
      branch.rewriteRegion(node.regions[side]);
      for (size_t place = 0; place < entries.size(); ++place) {
        const Value result = results[entries[place]];
        if (result != starts[place])
          outputs[place] = putRows(outputs[place], ids, branch.withLaneAxis(result), count);
      }
      for (const auto& [pool, entry] : handedOn)
        pools[pool].pool = branch.poolWith(staying[pool], results[entry]);
    });
  }
  set(pick(node.outputs, entries), outputs);
  for (const auto& [pool, entry] : handedOn) setVersion(node.outputs[entry], staying[pool], pools[pool].pool);
}

}  // namespace gyre::core
