// The gradient of a loop is a loop over its trips in reverse, fed by tapes.
#include "autodiff/loop.hpp"

#include <algorithm>

#include "ops/internal.hpp"
#include "ops/terms.hpp"

namespace gyre::core {
namespace {

Terms reverseWithTapes(Emitter& emitter, NodeId id, const Draft& draft, const Terms& cotangents,
                       BackwardTrip trip) {
  const Graph& graph = emitter.graph();
  const Values residuals = chooseResiduals(draft);
  const std::unordered_set<Value> stored(residuals.begin(), residuals.end());
  const Liveness live = draft.needs([&](Value value) { return stored.contains(value); });
  const Terms tapes = addTapes(emitter, id, residuals);
  const Term trips = emitter.term(graph.nodes[id].outputs[0]);
  return emitter.repeat(trips, cotangents, [&](Term done, const Terms& state) {
    const Term index = trips - 1 - done;
    Rewriter rewriter(graph, live, emitter);
    rewriter.set(graph.regions[draft.forward].params[0], index);
    for (size_t entry = 0; entry < residuals.size(); ++entry) {
      rewriter.set(residuals[entry], readTape(tapes[entry], index, graph.type(residuals[entry])));
    }
    return trip(rewriter, state);
  });
}

}  // namespace

Terms addTapes(Emitter& emitter, NodeId loop, const Values& residuals) {
  Graph& graph = emitter.graph();
  Node& node = graph.nodes[loop];
  Region& body = graph.regions[node.regions[0]];
  const Type tape{DType::tape, {}};
  const auto add = [&](const Primitive& primitive, Values operands, Attrs attrs, RegionId region) {
    Node made;
    made.op = &primitive;
    made.operands = std::move(operands);
    made.attrs = std::move(attrs);
    made.origin = node.origin;
    return graph.addNode(std::move(made), region, {tape});
  };

  Terms tapes;
  std::vector<NodeId> starts;
  std::unordered_map<NodeId, std::vector<NodeId>> storesAfter;
  for (const Value residual : residuals) {
    starts.push_back(add(kNewTapes, {}, Attrs().setShape("shape", {}), node.parent));
    const Value param = graph.addParam(node.regions[0], tape);
    const NodeId store = add(kAddToTape, {param, body.params[0], residual}, {}, node.regions[0]);
    storesAfter[graph.info(residual).producer].push_back(store);
    node.operands.push_back(graph.nodes[starts.back()].outputs[0]);
    body.results.push_back(graph.nodes[store].outputs[0]);
    tapes.push_back(emitter.term(graph.addOutput(loop, tape)));
  }

  // Storing a value as soon as it exists leaves the body free to overwrite it.
  std::vector<NodeId> order = storesAfter[kNoNode];
  for (const NodeId id : body.nodes) {
    order.push_back(id);
    if (storesAfter.contains(id)) order = joined(std::move(order), storesAfter[id]);
  }
  body.nodes = std::move(order);
  std::vector<NodeId>& around = graph.regions[node.parent].nodes;
  around.insert(std::find(around.begin(), around.end(), loop), starts.begin(), starts.end());
  return tapes;
}

void pullBackLoop(Sweep& sweep, NodeId id) {
  const Pullback& pullback = sweep.pullback();
  const Graph& graph = pullback.graph();
  const Node& loop = graph.nodes[id];
  const Region& body = graph.regions[loop.regions[0]];

  std::vector<size_t> carried;
  std::vector<size_t> tapes;
  Terms cotangents;
  Terms tapeCotangents;
  for (const size_t entry : pullback.carries.neededEntries(loop)) {
    const Term cotangent = sweep.findOrZeros(loop.outputs[entry]);
    // The backward loop only reads the cotangent of a tape that the forward loop adds to.
    const bool isTape = cotangent.dtype() == DType::tape;
    (isTape ? tapes : carried).push_back(entry);
    (isTape ? tapeCotangents : cotangents).push_back(cotangent);
  }
  const Values captures = pullback.carrying(loop.captures);
  for (const Value capture : captures) cotangents.push_back(sweep.take(capture));

  const Draft draft(pullback, loop.regions[0], pick(body.results, joined(tapes, carried)),
                    pick(body.params, carried), captures);
  const auto trip = [&](Rewriter& rewriter, const Terms& state) {
    return draft.emit(rewriter, joined(tapeCotangents, state));
  };
  const int64_t checkpoints = loop.attrs.size("checkpoints").value();
  const Terms answers =
      checkpoints > 0 ? reverseWithCheckpoints(pullback.emitter, loop, draft, checkpoints, cotangents, trip)
                      : reverseWithTapes(pullback.emitter, id, draft, cotangents, trip);

  const Values targets = joined(joined(pick(loop.operands, carried), captures), pick(loop.operands, tapes));
  const Terms given = joined(answers, tapeCotangents);
  for (size_t index = 0; index < targets.size(); ++index) {
    if (pullback.carries.needs(targets[index])) sweep.add(targets[index], given[index]);
  }
}

}  // namespace gyre::core
