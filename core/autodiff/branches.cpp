// The gradient of a cond is a cond, and that of a map is a map. Each redoes the forward work that it needs.
#include "autodiff/sweep.hpp"
#include "emit/carried.hpp"
#include "ops/terms.hpp"

namespace gyre::core {
namespace {

/// The results of a region whose outputs have cotangents, and those cotangents.
struct Seeds {
  Values results;
  Terms cotangents;
};

Seeds seedsOf(const Sweep& sweep, const Node& node, RegionId region) {
  const Pullback& pullback = sweep.pullback();
  Seeds seeds;
  for (size_t entry = 0; entry < node.outputs.size(); ++entry) {
    const Term cotangent = sweep.find(node.outputs[entry]);
    const Value result = pullback.graph().regions[region].results[entry];
    if (!cotangent || !pullback.active.needs(result)) continue;
    seeds.results.push_back(result);
    seeds.cotangents.push_back(cotangent);
  }
  return seeds;
}

bool isTape(const Graph& graph, Value value) { return graph.type(value).dtype == DType::tape; }

}  // namespace

void pullBackCond(Sweep& sweep, const Node& cond) {
  const Pullback& pullback = sweep.pullback();
  Emitter& emitter = pullback.emitter;
  // A capture's cotangent so far goes through the branches, so that adding a row to it costs a row.
  Values wanted, accumulated;
  Terms sums;
  for (const Value capture : pullback.activeAmong(cond.captures)) {
    const bool hasSum = static_cast<bool>(sweep.find(capture));
    (hasSum ? accumulated : wanted).push_back(capture);
    if (hasSum) sums.push_back(sweep.take(capture));
  }

  const auto side = [&](RegionId region) {
    const Seeds seeds = seedsOf(sweep, cond, region);
    const BackwardTemplate backward(pullback, region, {seeds.results, wanted, accumulated});
    const Liveness live = backward.needs();
    Rewriter rewriter(pullback.graph(), live, emitter);
    Terms sumsAfter = sums;
    const Terms answers = backward.emit(rewriter, seeds.cotangents, sumsAfter);
    return joined(answers, sumsAfter);
  };
  sweep.add(joined(wanted, accumulated),
            emitter.branch(
                emitter.term(cond.operands[0]), [&] { return side(cond.regions[0]); },
                [&] { return side(cond.regions[1]); }));
}

void pullBackMap(Sweep& sweep, const Node& map) {
  const Pullback& pullback = sweep.pullback();
  Emitter& emitter = pullback.emitter;
  const Graph& graph = pullback.graph();
  const Region& lane = graph.regions[map.regions[0]];
  Seeds seeds = seedsOf(sweep, map, map.regions[0]);

  // Tapes cannot be summed afterwards, so the cotangent of a tape that is read goes in with the lanes. Lanes
  // that share one all add to it.
  Values summed;
  Values tapes;
  Terms tapeCotangents;
  for (const Value value : pullback.activeAmong(joined(lane.params, map.captures))) {
    const bool mapped = graph.info(value).region == map.regions[0];
    const Value outer = mapped ? map.operands[graph.info(value).index] : value;
    if (!isTape(graph, value) || (mapped && !sweep.find(outer))) {
      summed.push_back(value);
      continue;
    }
    const Term sofar = sweep.take(outer);
    tapes.push_back(value);
    tapeCotangents.push_back(
        mapped ? sofar : broadcastTo(sofar, sofar.shape().inserting(0, map.attrs.size("lanes"))));
  }

  const BackwardTemplate backward(pullback, map.regions[0], {seeds.results, summed, tapes});
  const Liveness live = backward.needs();
  Terms arguments = emitter.terms(map.operands);
  const Carried ofLane{arguments, seeds.cotangents, tapeCotangents};
  const Terms operands = ofLane.get();
  std::vector<Type> types = typesOf(operands);
  for (Type& type : types) type.shape = type.shape.without(0);
  ofLane.set(emitter.beginRegion(types));
  Rewriter rewriter(graph, live, emitter);
  rewriter.set(lane.params, arguments);
  const Terms ofSummed = backward.emit(rewriter, seeds.cotangents, tapeCotangents);
  const RegionId region = emitter.endRegion(joined(ofSummed, tapeCotangents));
  const Terms answers = emitter.addRegionNode(OpKind::map, operands, map.attrs, {region});

  const Values targets = joined(summed, tapes);
  for (size_t index = 0; index < targets.size(); ++index) {
    const Value value = targets[index];
    const Term answer = answers[index];
    if (graph.info(value).region == map.regions[0]) {
      sweep.add(map.operands[graph.info(value).index], answer);
    } else {
      sweep.add(value, isTape(graph, value) ? reshape(slice(answer, 0, 0, 1), graph.type(value).shape)
                                            : sumAlong(answer, 0));
    }
  }
}

}  // namespace gyre::core
