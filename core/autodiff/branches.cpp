// The gradient of a cond is a cond, and that of a map is a map. Each redoes the forward work that it needs.
#include <algorithm>

#include "autodiff/sweep.hpp"
#include "ops/terms.hpp"

namespace gyre::core {
namespace {

struct Seeds {
  std::vector<size_t> entries;
  Terms cotangents;
};

/// The outputs that have a cotangent for this region's results to take.
Seeds seedsOf(const Sweep& sweep, const Node& node, RegionId region) {
  Seeds seeds;
  for (size_t entry = 0; entry < node.outputs.size(); ++entry) {
    const Term cotangent = sweep.find(node.outputs[entry]);
    const Pullback& pullback = sweep.pullback();
    if (!cotangent || !pullback.carries.needs(pullback.graph().regions[region].results[entry])) continue;
    seeds.entries.push_back(entry);
    seeds.cotangents.push_back(cotangent);
  }
  return seeds;
}

bool isTape(const Graph& graph, Value value) { return graph.type(value).dtype == DType::tape; }

}  // namespace

void pullBackCond(Sweep& sweep, const Node& cond) {
  const Pullback& pullback = sweep.pullback();
  Emitter& emitter = pullback.emitter;
  // What the captures have so far goes through the branches, so that adding a row to it costs a row.
  Values captures = pullback.carrying(cond.captures);
  std::stable_partition(captures.begin(), captures.end(),
                        [&](Value value) { return bool(sweep.find(value)); });
  Terms sofar;
  for (const Value capture : captures) {
    if (sweep.find(capture)) sofar.push_back(sweep.take(capture));
  }
  const Values seeded = part(captures, 0, sofar.size());
  const Values unseeded = part(captures, sofar.size());

  const auto backward = [&](RegionId region) {
    const Seeds seeds = seedsOf(sweep, cond, region);
    const Draft draft(pullback, region, pick(pullback.graph().regions[region].results, seeds.entries),
                      unseeded, seeded);
    const Liveness live = draft.needs(nullptr);
    Rewriter rewriter(pullback.graph(), live, emitter);
    return draft.emit(rewriter, joined(seeds.cotangents, sofar));
  };
  const Terms answers = emitter.branch(
      emitter.term(cond.operands[0]), [&] { return backward(cond.regions[0]); },
      [&] { return backward(cond.regions[1]); });
  const Values targets = joined(unseeded, seeded);
  for (size_t index = 0; index < targets.size(); ++index) sweep.add(targets[index], answers[index]);
}

void pullBackMap(Sweep& sweep, const Node& map) {
  const Pullback& pullback = sweep.pullback();
  Emitter& emitter = pullback.emitter;
  const Graph& graph = pullback.graph();
  const Region& lane = graph.regions[map.regions[0]];
  const Seeds seeds = seedsOf(sweep, map, map.regions[0]);

  // Tapes cannot be summed afterwards, so the cotangent of a tape that is read goes in with the lanes. Lanes
  // that share one all add to it.
  Values summed;
  Values tapes;
  Terms tapeCotangents;
  for (const Value value : pullback.carrying(joined(lane.params, map.captures))) {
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

  const Draft draft(pullback, map.regions[0], pick(lane.results, seeds.entries), summed, tapes);
  const Liveness live = draft.needs(nullptr);
  const Terms operands = joined(emitter.terms(map.operands), joined(seeds.cotangents, tapeCotangents));
  std::vector<Type> types = typesOf(operands);
  for (Type& type : types) type.shape = type.shape.without(0);
  const Terms params = emitter.beginRegion(OpKind::map, types);
  Rewriter rewriter(graph, live, emitter);
  rewriter.set(lane.params, params);
  const RegionId region = emitter.endRegion(draft.emit(rewriter, part(params, lane.params.size())));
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
