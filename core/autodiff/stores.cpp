#include "autodiff/stores.hpp"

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
  const int64_t trips = knownTrips(emitter, loop).value_or(0);
  if (trips < 2) return {};
  double bytes = 0;
  for (const Value residual : residuals) {
    const Type& type = emitter.graph().type(residual);
    if (type.elements() > kLargestRow) return {};
    bytes += static_cast<double>(trips) * static_cast<double>(type.bytes());
  }
  return bytes <= kMostBytes ? std::optional(trips) : std::nullopt;
}

Liveness needsBeside(const BackwardTemplate& backward, const Values& residuals) {
  return backward.needs([stored = std::unordered_set<Value>(residuals.begin(), residuals.end())](
                            Value value) { return stored.contains(value); });
}

}  // namespace

Threads::Threads(Emitter& emitter, std::span<const Enclosure> through)
    : emitter_(emitter), graph_(emitter.graph()), through_(through) {}

Threads::Thread Threads::add(const Type& type, Value uses, FunctionRef<Term(Term)> change) {
  Type all = type;
  for (auto level = through_.rbegin(); level != through_.rend(); ++level) {
    const Node& node = graph_.nodes[level->node];
    if (node.kind() == OpKind::map) all.shape = all.shape.inserting(0, node.attrs.size("lanes"));
  }
  Value value;
  const RegionId outside = graph_.nodes[through_.front().node].parent;
  starts_ =
      joined(std::move(starts_), emitter_.emitFor(outside, [&] { value = zeros(emitter_, all).value; }));

  Values entering;
  for (const Enclosure& level : through_) {
    Node& node = graph_.nodes[level.node];
    entering.push_back(value);
    if (node.kind() == OpKind::cond) continue;
    node.operands.push_back(value);
    if (node.kind() == OpKind::map) all.shape = all.shape.without(0);
    value = graph_.addParam(level.region, all);
  }

  Thread thread{emitter_.term(entering.back()), emitter_.term(value), {}};
  const RegionId innermost = through_.back().region;
  const bool isMadeThere = uses && graph_.info(uses).region == innermost;
  std::vector<NodeId>& followers = after_[isMadeThere ? graph_.info(uses).producer : std::nullopt];
  followers =
      joined(std::move(followers), emitter_.emitFor(innermost, [&] { value = change(thread.inside).value; }));

  for (size_t depth = through_.size(); depth-- > 0;) {
    const Enclosure& level = through_[depth];
    for (const RegionId region : graph_.nodes[level.node].regions)
      graph_.regions[region].results.push_back(region == level.region ? value : entering[depth]);
    value = graph_.addOutput(level.node, Type(graph_.type(entering[depth])));
  }
  thread.last = emitter_.term(value);
  return thread;
}

void Threads::finish() {
  std::vector<NodeId>& nodes = graph_.regions[through_.back().region].nodes;
  std::vector<NodeId> order = after_[std::nullopt];
  for (const NodeId id : nodes) {
    order.push_back(id);
    if (after_.contains(id)) order = joined(std::move(order), after_[id]);
  }
  nodes = std::move(order);
  const NodeId outermost = through_.front().node;
  std::vector<NodeId>& around = graph_.regions[graph_.nodes[outermost].parent].nodes;
  around.insert(std::find(around.rbegin(), around.rend(), outermost).base() - 1, starts_.begin(),
                starts_.end());
  for (auto level = through_.rbegin(); level != through_.rend(); ++level)
    graph_.summariseRegions(graph_.nodes[level->node]);
}

Residuals::Residuals(Pullback& pullback, const BackwardTemplate& backward)
    : emitter_(pullback.emitter),
      choice_(chooseResiduals(pullback, backward)),
      needs_(needsBeside(backward, choice_.values)) {
  if (choice_.values.empty()) return;
  choice_.spanned > 0 ? keepSpanning(pullback) : keepInLoop(pullback);
}

void Residuals::keepInLoop(Pullback& pullback) {
  const Graph& graph = pullback.graph();
  const LoopView loop(graph, graph.nodes[pullback.around.back().node]);
  const Term index = emitter_.term(loop.index());
  const std::optional<int64_t> length = arrayLength(emitter_, loop, choice_.values);
  Threads threads(emitter_, std::span(pullback.around).last(1));
  for (const Term& row : emitter_.terms(choice_.values)) {
    const Type type = length ? Type{row.dtype(), row.shape().inserting(0, *length)} : Type{DType::tape, {}};
    const auto write = [&](Term store) {
      return length ? putRows(store, index, row) : addToTape(store, index, row);
    };
    stores_.push_back(threads.add(type, row.value, write).last);
  }
  threads.finish();
}

void Residuals::keepSpanning(Pullback& pullback) {
  Graph& graph = pullback.graph();
  const std::span<Enclosure> through = std::span(pullback.around).last(choice_.spanned + 1);
  Threads threads(emitter_, through);
  const Threads::Thread count = threads.add({DType::int32, {}}, {}, [](Term runs) { return runs + 1; });
  first_ = graph.nodes[through.back().node].kind() == OpKind::loop ? count.entering : count.inside;
  for (const Term& row : emitter_.terms(choice_.values)) {
    const auto write = [&](Term tape) { return addToTape(tape, count.inside, row); };
    Term tape = threads.add({DType::tape, {}}, row.value, write).last;
    for (Enclosure& level : through) {
      if (graph.nodes[level.node].kind() != OpKind::map) continue;
      level.rowsOf.push_back(tape.value);
      level.standIns.push_back(graph.addParam(graph.addRegion(), {DType::tape, tape.shape().without(0)}));
      tape = emitter_.term(level.standIns.back());
    }
    stores_.push_back(tape);
  }
  threads.finish();
}

void Residuals::restore(Rewriter& rewriter, Term index) const {
  if (first_) index = index ? rewriter.get(first_.value) + index : rewriter.get(first_.value);
  for (size_t place = 0; place < stores_.size(); ++place) {
    const Term store = rewriter.get(stores_[place].value);
    const Value residual = choice_.values[place];
    rewriter.set(residual, store.dtype() == DType::tape
                               ? readTape(store, index, emitter_.graph().type(residual))
                               : takeRows(store, index));
  }
}

}  // namespace gyre::core
