// The gradient of a cond is a cond, and that of a map is a map. Each redoes the forward work that it needs.
#include "autodiff/stores.hpp"
#include "emit/control.hpp"
#include "graph/map_view.hpp"
#include "ops/terms.hpp"

namespace gyre::core {
namespace {

/// The results of a region whose outputs have cotangents, and those cotangents.
struct Seeds {
  Values results;
  Terms cotangents;
};

/// Of the outputs from `first` up to `end`.
Seeds seedsOf(const Sweep& sweep, const Node& node, RegionId region, size_t first, size_t end) {
  const Pullback& pullback = sweep.pullback();
  Seeds seeds;
  for (size_t entry = first; entry < end; ++entry) {
    const Term cotangent = sweep.find(node.outputs[entry]);
    const Value result = pullback.graph().regions[region].results[entry];
    if (!cotangent || !pullback.active.needs(result)) continue;
    seeds.results.push_back(result);
    seeds.cotangents.push_back(cotangent);
  }
  return seeds;
}

/// Values of a region, with the cotangents so far of those outside that they stand for.
struct Accumulators {
  Values inner, outer;
  Terms sums;

  void add(Value innerValue, Value outerValue, Term sum) {
    inner.push_back(innerValue);
    outer.push_back(outerValue);
    sums.push_back(sum);
  }
};

}  // namespace

void pullBackCond(Sweep& sweep, NodeId id) {
  Pullback& pullback = sweep.pullback();
  Emitter& emitter = pullback.emitter;
  const Node& cond = pullback.graph().nodes[id];

  // A capture's cotangent so far goes through the branches, so that adding a row to it costs a row.
  Values wanted, accumulated;
  Terms sums;
  for (const Value capture : pullback.keepersOf(cond.captures)) {
    const bool hasSum = static_cast<bool>(sweep.find(capture));
    (hasSum ? accumulated : wanted).push_back(capture);
    if (hasSum) sums.push_back(sweep.take(capture));
  }

  const auto side = [&](RegionId region) {
    const Seeds seeds = seedsOf(sweep, cond, region, 0, cond.outputs.size());
    pullback.around.push_back({id, region});
    const BackwardTemplate backward(pullback, {seeds.results, wanted, accumulated});
    const Residuals residuals(pullback, backward);
    pullback.around.pop_back();
    Rewriter rewriter(pullback.graph(), residuals.needs(), emitter);
    residuals.restore(rewriter);
    Terms sumsAfter = sums;
    const Terms answers = backward.emit(rewriter, seeds.cotangents, sumsAfter);
    return joined(answers, sumsAfter);
  };
  sweep.add(joined(wanted, accumulated),
            emitter.branch(
                emitter.term(cond.operands[0]), [&] { return side(cond.regions[0]); },
                [&] { return side(cond.regions[1]); }));
}

void pullBackMap(Sweep& sweep, NodeId id) {
  Pullback& pullback = sweep.pullback();
  Emitter& emitter = pullback.emitter;
  const Graph& graph = pullback.graph();
  const Node& map = graph.nodes[id];
  const Region& lane = graph.regions[map.regions[0]];
  const Size lanes = map.attrs.size("lanes");
  const size_t sumCount = sumCountOf(map);
  const Seeds ofSums = seedsOf(sweep, map, map.regions[0], 0, sumCount);
  Seeds ofRows = seedsOf(sweep, map, map.regions[0], sumCount, map.outputs.size());

  // All lanes add into one cotangent of what they share. For a tape, each is given the handle to that.
  Accumulators shared, rows;
  for (const Value capture : pullback.keepersOf(map.captures)) {
    const Term sum = sweep.take(capture);
    if (sum.dtype() != DType::tape) {
      shared.add(capture, capture, sum);
    } else {
      rows.add(capture, capture, broadcastTo(sum, sum.shape().inserting(0, lanes)));
    }
  }
  const size_t sharedTapes = rows.sums.size();
  Values wanted, wantedOutside;
  for (size_t place = sumCount; place < lane.params.size(); ++place) {
    const Value param = lane.params[place], operand = map.operands[place];
    if (!pullback.active.needs(param)) continue;
    if (sweep.find(pullback.keeperOf(operand))) {
      rows.add(param, operand, sweep.take(operand));
    } else {
      wanted.push_back(param);
      wantedOutside.push_back(operand);
    }
  }

  pullback.around.push_back({id, map.regions[0]});
  const BackwardTemplate backward(
      pullback, {joined(ofSums.results, ofRows.results), wanted, joined(shared.inner, rows.inner)});
  const Residuals residuals(pullback, backward);
  const Enclosure enclosure = pullback.around.back();
  pullback.around.pop_back();

  Terms arguments = emitter.terms(joined(part(map.operands, sumCount), enclosure.rowsOf));
  MapBuilder builder(emitter, lanes, {arguments, ofRows.cotangents, rows.sums}, shared.sums);
  Rewriter rewriter(graph, residuals.needs(), emitter);
  rewriter.set(joined(part(lane.params, sumCount), enclosure.standIns), arguments);
  residuals.restore(rewriter);
  Terms sums = joined(shared.sums, rows.sums);
  const Terms ofWanted = backward.emit(rewriter, joined(ofSums.cotangents, ofRows.cotangents), sums);
  shared.sums = part(sums, 0, shared.sums.size());
  Terms stacked = builder.end(joined(part(sums, shared.sums.size()), ofWanted));

  for (size_t place = 0; place < sharedTapes; ++place)
    stacked[place] = reshape(slice(stacked[place], 0, 0, 1), graph.type(rows.outer[place]).shape);
  sweep.add(shared.outer, shared.sums);
  sweep.add(joined(rows.outer, wantedOutside), stacked);
  for (size_t sum = 0; sum < sumCount; ++sum) {
    if (pullback.active.needs(map.operands[sum])) sweep.add(map.operands[sum], sweep.find(map.outputs[sum]));
  }
}

}  // namespace gyre::core
