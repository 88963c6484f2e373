// The gradient of a loop is a loop over its trips in reverse. The forward loop gains a tape for each value
// that the backward loop needs of it, a *residual*. For `y = sin(y * x)`:
//
//     forward:   for i in 0..n:  tape[i] = y;  y = sin(y * x)
//     backward:  for i in n..0:  y = tape[i];  c = ct_y * cos(y * x);  ct_y = c * x;  ct_x += c * y
//
// A tape grows as it is written, so unlike in JAX the number of trips need not be known beforehand.
#include "autodiff/loop.hpp"

#include <algorithm>
#include <unordered_set>

#include "ops/internal.hpp"
#include "ops/terms.hpp"

namespace gyre::core {
namespace {

/// The number of trips, if it is known now and the residuals are tiny. They are then kept in arrays, where a
/// row costs one store, and not on tapes, where finding the row costs more than that.
std::optional<int64_t> arrayLength(Emitter& emitter, const LoopView& loop, const Values& residuals) {
  constexpr double kMostBytes = 32 << 20;
  constexpr int64_t kLargestRow = 16;
  const Graph& graph = emitter.graph();
  const double trips = emitter.uniformValue(emitter.term(loop.limit())).value_or(0).real();
  const bool mayEndEarly = emitter.uniformValue(emitter.term(loop.goesOn())).value_or(0) == 0.0;
  if (!loop.isBounded() || mayEndEarly || trips < 2) return {};
  double bytes = 0;
  for (const Value residual : residuals) {
    if (graph.type(residual).elements() > kLargestRow) return {};
    bytes += trips * static_cast<double>(graph.type(residual).bytes());
  }
  return bytes <= kMostBytes ? std::optional(static_cast<int64_t>(trips)) : std::nullopt;
}

/// Adds entries to the state of a loop that has been emitted. The Emitter cannot write into closed regions,
/// so it makes models of the nodes, which stay behind as dead code.
class ExtraState {
 public:
  ExtraState(Emitter& emitter, NodeId loop)
      : emitter_(emitter),
        graph_(emitter.graph()),
        id_(loop),
        loop_(graph_.nodes[loop]),
        body_(graph_.regions[loop_.regions[0]]) {}

  /// The entry starts as `initial`, and each trip applies the node that made `model` to it and to `others`.
  /// Gives what it is after the loop.
  Term add(Term initial, Term model, const Values& others) {
    Value start = initial.value;
    if (graph_.constant(start) == nullptr) {
      starts_.push_back(addLike(initial, graph_.producer(start)->operands, loop_.parent));
      start = graph_.nodes[starts_.back()].outputs[0];
    }
    const Value param = graph_.addParam(loop_.regions[0], initial.type());
    const NodeId next = addLike(model, joined({param}, others), loop_.regions[0]);
    after_[graph_.info(others.back()).producer].push_back(next);
    loop_.operands.push_back(start);
    body_.results.push_back(graph_.nodes[next].outputs[0]);
    return emitter_.term(graph_.addOutput(id_, initial.type()));
  }

  /// Each new node follows the maker of its last operand, which leaves the body free to overwrite that.
  void finish() {
    std::vector<NodeId> order = after_[std::nullopt];
    for (const NodeId id : body_.nodes) {
      order.push_back(id);
      if (after_.contains(id)) order = joined(std::move(order), after_[id]);
    }
    body_.nodes = std::move(order);
    std::vector<NodeId>& around = graph_.regions[loop_.parent].nodes;
    around.insert(std::find(around.begin(), around.end(), id_), starts_.begin(), starts_.end());
  }

 private:
  NodeId addLike(Term model, Values operands, RegionId region) {
    Node made = *graph_.producer(model.value);
    made.operands = std::move(operands);
    made.outputs.clear();
    made.origin = loop_.origin;
    return graph_.addNode(std::move(made), region, {model.strong().type()});
  }

  Emitter& emitter_;
  Graph& graph_;
  NodeId id_;
  Node& loop_;
  Region& body_;
  std::vector<NodeId> starts_;
  /// The new nodes that follow each old one, or that come first.
  std::unordered_map<std::optional<NodeId>, std::vector<NodeId>> after_;
};

LoopView viewOf(const Graph& graph, NodeId loop) { return {graph, graph.nodes[loop]}; }

/// Makes a loop store these values of its body on each trip, and gives where: on tapes, or in arrays if they
/// have a length.
Terms addStores(Emitter& emitter, NodeId loop, const Values& residuals, std::optional<int64_t> length) {
  ExtraState state(emitter, loop);
  Terms stores;
  for (const Value residual : residuals) {
    const Term row = emitter.placeholder(emitter.graph().type(residual));
    const Term index = emitter.placeholder({DType::int32, {}});
    const Term empty = length ? zeros(emitter, {row.dtype(), row.shape().inserting(0, *length)}).strong()
                              : newTapes(emitter, {});
    const Term written = length ? putRows(empty, index, row) : addToTape(empty, index, row);
    stores.push_back(state.add(empty, written, {viewOf(emitter.graph(), loop).index(), residual}));
  }
  state.finish();
  return stores;
}

/// How many trips a loop made. The count of one that has no bound wraps round, which its highest index shows.
Term tripsOf(Emitter& emitter, NodeId loop) {
  const LoopView view = viewOf(emitter.graph(), loop);
  const Term trips = emitter.term(view.tripsMade());
  const bool onlyCounts = emitter.uniformValue(emitter.term(view.goesOn())).value_or(0) != 0.0;
  // A count that is known now lets the backward loop's indices be proved in range.
  const Term limit = emitter.term(view.limit());
  if (view.isBounded() && onlyCounts && emitter.uniformValue(limit).value_or(0).real() > 0) return limit;
  if (view.isBounded()) return trips;
  ExtraState state(emitter, loop);
  const Term index = emitter.placeholder({DType::int32, {}});
  const Term highest = state.add(emitter.scalar(DType::int32, 0), maximum(index, index), {view.index()});
  state.finish();
  return guarded(trips, less(highest, emitter.scalar(DType::int32, INT32_MAX)), highest, ErrorCode::limit,
                 "reverse mode cannot go back over so many trips, though jvp has no limit; the most is");
}

void reverseWithTapes(Emitter& emitter, NodeId id, const BackwardLoop& backward) {
  const Graph& graph = emitter.graph();
  const LoopView loop = viewOf(graph, id);
  const Values residuals = chooseResiduals(loop, backward.body);
  const std::unordered_set<Value> stored(residuals.begin(), residuals.end());
  const Liveness live = backward.body.needs([&](Value value) { return stored.contains(value); });
  const std::optional<int64_t> length = arrayLength(emitter, loop, residuals);
  const Terms stores = addStores(emitter, id, residuals, length);
  const Term trips = tripsOf(emitter, id);
  repeat(trips, backward.cotangents, [&](Term done) {
    const Term index = trips - 1 - done;
    Rewriter rewriter(graph, live, emitter);
    rewriter.set(loop.index(), index);
    for (size_t place = 0; place < residuals.size(); ++place) {
      rewriter.set(residuals[place], length ? takeRows(stores[place], index)
                                            : readTape(stores[place], index, graph.type(residuals[place])));
    }
    backward.trip(rewriter);
  });
}

}  // namespace

void pullBackLoop(Sweep& sweep, NodeId id) {
  const Pullback& pullback = sweep.pullback();
  const LoopView loop = viewOf(pullback.graph(), id);

  // The backward loop only reads the cotangent of a tape that the forward loop adds to, so it need not carry
  // it.
  std::vector<size_t> state, tapes;
  Terms ofState, ofTapes, ofCaptures;
  for (const size_t entry : pullback.active.neededState(loop)) {
    const Term cotangent = sweep.findOrZeros(loop.last()[entry]);
    const bool isTape = cotangent.dtype() == DType::tape;
    (isTape ? tapes : state).push_back(entry);
    (isTape ? ofTapes : ofState).push_back(cotangent);
  }
  const Values captures = pullback.activeAmong(loop.node.captures);
  for (const Value capture : captures) ofCaptures.push_back(sweep.take(capture));

  const BackwardTemplate body(
      pullback, loop.bodyId(),
      {pick(loop.next(), joined(tapes, state)), pick(loop.current(), state), captures});
  const auto trip = [&](Rewriter& rewriter) {
    ofState = body.emit(rewriter, joined(ofTapes, ofState), ofCaptures);
  };
  const BackwardLoop backward{body, {ofState, ofCaptures}, trip};
  if (loop.node.attrs.has("checkpoints")) {
    reverseWithCheckpoints(loop, tripsOf(pullback.emitter, id), loop.node.attrs.size("checkpoints").value(),
                           backward);
  } else {
    reverseWithTapes(pullback.emitter, id, backward);
  }

  const auto addToInitial = [&](const std::vector<size_t>& entries, const Terms& cotangents) {
    for (size_t place = 0; place < entries.size(); ++place) {
      const Value initial = loop.initial()[entries[place]];
      if (pullback.active.needs(initial)) sweep.add(initial, cotangents[place]);
    }
  };
  addToInitial(state, ofState);
  sweep.add(captures, ofCaptures);
  addToInitial(tapes, ofTapes);
}

}  // namespace gyre::core
