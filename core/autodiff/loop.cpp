// The gradient of a loop is a loop over its trips in reverse, fed by tapes.
#include "autodiff/loop.hpp"

#include <algorithm>

#include "ops/internal.hpp"
#include "ops/terms.hpp"

namespace gyre::core {
namespace {

/// The number of trips, if it is known now and the residuals are a few scalars. They are then kept in
/// vectors, which a loop that is one kernel can walk along, as it cannot along tapes.
std::optional<int64_t> vectorLength(Emitter& emitter, const Node& loop, const Values& residuals) {
  constexpr double kMostBytes = 32 << 20;
  const Graph& graph = emitter.graph();
  const double trips = emitter.uniformValue(emitter.term(loop.operands[0])).value_or(0).real();
  const bool endsEarly =
      emitter.uniformValue(emitter.term(graph.regions[loop.regions[0]].results[0])).value_or(0) == 0.0;
  if (!loop.attrs.flag("bounded") || endsEarly || trips < 2) return {};
  double bytes = 0;
  for (const Value residual : residuals) {
    if (graph.type(residual).rank() != 0) return {};
    bytes += trips * static_cast<double>(graph.type(residual).bytes());
  }
  return bytes <= kMostBytes ? std::optional(static_cast<int64_t>(trips)) : std::nullopt;
}

/// Makes a loop that has been emitted store these values of its body on each trip, and gives where: on tapes,
/// or in vectors if they have a length.
Terms addStores(Emitter& emitter, NodeId loop, const Values& residuals, std::optional<int64_t> length) {
  Graph& graph = emitter.graph();
  Node& node = graph.nodes[loop];
  Region& body = graph.regions[node.regions[0]];
  // The Emitter cannot write into closed regions, so it makes models, which stay behind as dead code.
  const auto addLike = [&](Term model, Values operands, RegionId region) {
    Node made = *graph.producer(model.value);
    made.operands = std::move(operands);
    made.outputs.clear();
    made.origin = node.origin;
    return graph.addNode(std::move(made), region, {model.strong().type()});
  };

  Terms stores;
  std::vector<NodeId> starts;
  std::unordered_map<NodeId, std::vector<NodeId>> writesAfter;
  for (const Value residual : residuals) {
    const Term row = emitter.placeholder(graph.type(residual));
    const Term index = emitter.placeholder(graph.type(body.params[0]));
    const Term empty = length ? zeros(emitter, {row.dtype(), {*length}}).strong() : newTapes(emitter, {});
    const Term written = length ? putRows(empty, index, row) : addToTape(empty, index, row);
    starts.push_back(addLike(empty, graph.producer(empty.value)->operands, node.parent));
    const Value param = graph.addParam(node.regions[0], empty.type());
    const NodeId write = addLike(written, {param, body.params[0], residual}, node.regions[0]);
    writesAfter[graph.info(residual).producer].push_back(write);
    node.operands.push_back(graph.nodes[starts.back()].outputs[0]);
    body.results.push_back(graph.nodes[write].outputs[0]);
    stores.push_back(emitter.term(graph.addOutput(loop, empty.type())));
  }

  // Storing a value as soon as it exists leaves the body free to overwrite it.
  std::vector<NodeId> order = writesAfter[kNoNode];
  for (const NodeId id : body.nodes) {
    order.push_back(id);
    if (writesAfter.contains(id)) order = joined(std::move(order), writesAfter[id]);
  }
  body.nodes = std::move(order);
  std::vector<NodeId>& around = graph.regions[node.parent].nodes;
  around.insert(std::find(around.begin(), around.end(), loop), starts.begin(), starts.end());
  return stores;
}

Terms reverseWithTapes(Emitter& emitter, NodeId id, const Draft& draft, const Terms& cotangents,
                       BackwardTrip trip) {
  const Graph& graph = emitter.graph();
  const Values residuals = chooseResiduals(draft);
  const std::unordered_set<Value> stored(residuals.begin(), residuals.end());
  const Liveness live = draft.needs([&](Value value) { return stored.contains(value); });
  const std::optional<int64_t> length = vectorLength(emitter, graph.nodes[id], residuals);
  const Terms stores = addStores(emitter, id, residuals, length);
  const Term trips = emitter.term(length ? graph.nodes[id].operands[0] : graph.nodes[id].outputs[0]);
  return emitter.repeat(trips, cotangents, [&](Term done, const Terms& state) {
    const Term index = trips - 1 - done;
    Rewriter rewriter(graph, live, emitter);
    rewriter.set(graph.regions[draft.forward].params[0], index);
    for (size_t entry = 0; entry < residuals.size(); ++entry) {
      rewriter.set(residuals[entry], length ? takeRows(stores[entry], index)
                                            : readTape(stores[entry], index, graph.type(residuals[entry])));
    }
    return trip(rewriter, state);
  });
}

}  // namespace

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
