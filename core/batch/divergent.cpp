// Loops and branches whose lanes part ways. They become ordinary loops and branches over the live lanes
// alone, which are kept at the front of their buffers, so a dead lane costs nothing and can do no harm.
#include <algorithm>

#include "batch/batcher.hpp"
#include "ops/internal.hpp"
#include "ops/terms.hpp"

namespace gyre::core {
namespace {

/// `work`'s answer if `count` is positive, and `state` if not.
Terms ifAny(Term count, const Terms& state, FunctionRef<Terms()> work) {
  Emitter& emitter = *count.emitter;
  return emitter.branch(less(emitter.scalar(DType::int32, 0), count), work, [&] { return state; });
}

Term onLanes(Emitter& emitter, const Lanes& lanes, FunctionRef<Term()> work) {
  Term result;
  emitter.withLanes(lanes.count, lanes.capacity, [&] { result = work(); });
  return result;
}

Terms takeLanes(Terms terms, Term indices, Term count) {
  for (Term& term : terms) term = takeRows(term, indices, count);
  return terms;
}

}  // namespace

/// Takes the lanes that enter the loop in tiles that fit the cache. A tile's lanes move in step, so they
/// share the trip's index and any state that does not differ by lane. After each trip, those that have
/// finished write their results, and the last live lanes move into their places.
class Batcher::LaneLoop {
 public:
  LaneLoop(Batcher& outer, const Node& loop)
      : outer_(outer),
        emitter_(outer.emitter_),
        loop_(loop),
        body_(outer.regionOf(loop)),
        captures_(outer.capturesOf(loop, true)) {
    for (const size_t entry : outer.live_.neededEntries(loop)) {
      (outer.batched_.has(body_.params[entry]) ? own_ : shared_).push_back(entry);
    }
    for (const size_t entry : joined(joined({0}, own_), shared_)) {
      if (outer.live_.needs(loop.outputs[entry])) wanted_.push_back(entry);
    }
  }

  void emit() {
    const Lanes& all = outer_.lanes_;
    const Term limit = outer_.spread(loop_.operands[0]);
    const Term zero = emitter_.scalar(DType::int32, 0);
    const Partition entering =
        partition(onLanes(emitter_, all, [&] { return less(zero, limit); }), all.count);
    Terms results;
    for (const size_t entry : wanted_) {
      results.push_back(entry == 0 ? zeros(emitter_, limit.type()) : outer_.spread(loop_.operands[entry]));
    }

    tile_ = tileSize();
    const auto size = static_cast<double>(tile_.value());
    const Term tiles = floorDiv(entering.chosenCount + (size - 1), emitter_.scalar(DType::int32, size));
    results = emitter_.repeat(tiles, results, [&](Term index, const Terms& sofar) {
      const Term first = index * size;
      const Term count = minimum(entering.chosenCount - first, emitter_.scalar(DType::int32, size));
      return runTile(takeRows(entering.chosen, iota(emitter_, tile_) + first, count), count, limit, sofar);
    });
    outer_.set(pick(loop_.outputs, wanted_), results);
  }

 private:
  Size tileSize() const {
    const Graph& graph = outer_.source_;
    const uint64_t budget = outer_.options_->tileBytes;
    if (budget == 0) return outer_.lanes_.capacity;
    // A lane's state and captures, and room for two of its largest passing values.
    uint64_t kept = sizeof(int32_t);
    uint64_t largest = 0;
    for (const Value value : joined(pick(body_.params, own_), captures_)) kept += graph.type(value).bytes();
    for (const NodeId id : body_.nodes) {
      for (const Value output : graph.nodes[id].outputs) {
        if (outer_.batched_.has(output)) largest = std::max(largest, graph.type(output).bytes());
      }
    }
    // Whatever lanes share is read once for each tile, so a tile is never made smaller than that.
    uint64_t shared = 0;
    for (const Value value : joined(pick(body_.params, shared_), outer_.capturesOf(loop_, false))) {
      shared += graph.type(value).bytes();
    }
    const uint64_t lanes = std::max<uint64_t>(1, std::max(budget, shared) / (kept + 2 * largest));
    return min(outer_.lanes_.capacity, Size(static_cast<int64_t>(lanes)));
  }

  /// What moves with a lane: its number, its limit, its own state and its captures.
  Terms load(Term ids, Term count, Term limit) {
    Terms laned{limit};
    for (const size_t entry : own_) laned.push_back(outer_.spread(loop_.operands[entry]));
    return joined({ids}, takeLanes(joined(laned, outer_.get(captures_)), ids, count));
  }

  Terms runTile(Term ids, Term count, Term limit, const Terms& results) {
    const Terms laned = load(ids, count, limit);
    const Terms shared = outer_.get(pick(loop_.operands, shared_));
    const Terms operands = joined(joined({count, count}, results), joined(laned, shared));
    const Terms params = emitter_.beginLoop(operands);
    const Term index = params[0];
    const Lanes live{tile_, params[1]};
    const size_t firstLaned = 2 + results.size();
    Terms next = part(params, firstLaned, laned.size());

    Batcher trip = outer_.forRegionOf(loop_, live);
    trip.set(body_.params[0], index);
    trip.set(joined(pick(body_.params, own_), captures_), part(next, 2));
    trip.set(pick(body_.params, shared_), part(params, firstLaned + laned.size()));
    const Terms nextShared = trip.rewriteRegion(loop_.regions[0], shared_);
    for (size_t place = 0; place < own_.size(); ++place)
      next[2 + place] = trip.spread(body_.results[own_[place]]);
    const Term made = index + 1;
    Term go = trip.spread(body_.results[0]);
    if (loop_.attrs.flag("bounded"))
      go = onLanes(emitter_, live, [&] { return logicalAnd(go, less(made, next[1])); });

    const Partition parts = partition(go, live.count);
    const Terms state = joined(part(params, 2, results.size()), next);
    const Terms after = ifAny(parts.otherCount, state, [&] {
      return joined(retire(parts, part(state, 0, results.size()), next, trip, made), compact(parts, next));
    });
    const Term any = less(emitter_.scalar(DType::int32, 0), parts.chosenCount);
    return part(emitter_.endLoop(operands, joined(joined({any, parts.chosenCount}, after), nextShared), {}),
                2, results.size());
  }

  Terms retire(const Partition& parts, Terms results, const Terms& laned, Batcher& trip, Term made) {
    const Lanes leaving{tile_, parts.otherCount};
    const Term ids = takeRows(laned[0], parts.others, leaving.count);
    for (size_t place = 0; place < wanted_.size(); ++place) {
      const size_t entry = wanted_[place];
      const Term last = entry == 0 ? made : trip.get(body_.results[entry]);
      const bool differs = entry != 0 && outer_.batched_.has(body_.results[entry]);
      const Term rows =
          differs ? takeRows(last, parts.others, leaving.count) : onLanes(emitter_, leaving, [&] {
            return broadcastTo(last, last.shape().inserting(0, tile_));
          });
      results[place] = putRows(results[place], ids, rows, leaving.count);
    }
    return results;
  }

  static Terms compact(const Partition& parts, Terms laned) {
    for (Term& term : laned) {
      term = putRows(term, parts.others, takeRows(term, parts.fillers, parts.moveCount), parts.moveCount);
    }
    return laned;
  }

  Batcher& outer_;
  Emitter& emitter_;
  const Node& loop_;
  const Region& body_;
  Values captures_;
  std::vector<size_t> own_;     ///< the entries of the state that differ by lane
  std::vector<size_t> shared_;  ///< the other entries
  std::vector<size_t> wanted_;  ///< the outputs that are used
  Size tile_;
};

void Batcher::runLoopOnLiveLanes(const Node& node) { LaneLoop(*this, node).emit(); }

// The body stays scalar. Captures that differ by lane become state that never changes.
void Batcher::runLoopPerElement(const Node& node) {
  const std::vector<size_t> entries = joined({0}, live_.neededEntries(node));
  Values captures = capturesOf(node, true);
  std::erase_if(captures, [&](Value value) { return source_.type(value).rank() != 0; });
  const Values params = joined(pick(regionOf(node).params, entries), captures);
  Terms operands;
  for (const Value value : joined(pick(node.operands, entries), captures)) operands.push_back(spread(value));

  Rewriter lane(source_, live_, emitter_);
  const Values shared = capturesOf(node, false);
  lane.set(shared, get(shared));
  emitter_.beginRegion(OpKind::elementLoop, {});
  for (const Value param : params) lane.set(param, emitter_.addParam(source_.type(param)));
  const Terms results = lane.rewriteRegion(node.regions[0], entries);
  const RegionId body = emitter_.endRegion(joined(results, lane.get(captures)));
  set(pick(node.outputs, entries),
      emitter_.addRegionNode(OpKind::elementLoop, operands, node.attrs, {body}, lanes_.count));
}

void Batcher::partitionCond(const Node& node) {
  const std::vector<size_t> entries = live_.neededEntries(node);
  const Values captures = capturesOf(node, true);
  const Partition parts = partition(get(node.operands[0]), lanes_.count);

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
    outputs.push_back(start ? spread(start)
                            : zeros(emitter_, {type.dtype, type.shape.inserting(0, lanes_.capacity)}));
  }

  for (size_t side = 0; side < 2; ++side) {
    const Term ids = side == 0 ? parts.chosen : parts.others;
    const Term count = side == 0 ? parts.chosenCount : parts.otherCount;
    outputs = ifAny(count, outputs, [&] {
      Batcher branch = forRegionOf(node, {lanes_.capacity, count});
      branch.set(captures, takeLanes(get(captures), ids, count));
      branch.rewriteRegion(node.regions[side], {});
      Terms written = outputs;
      for (size_t place = 0; place < entries.size(); ++place) {
        const Value result = regionOf(node, side).results[entries[place]];
        if (result != starts[place])
          written[place] = putRows(written[place], ids, branch.spread(result), count);
      }
      return written;
    });
  }
  set(pick(node.outputs, entries), outputs);
}

}  // namespace gyre::core
