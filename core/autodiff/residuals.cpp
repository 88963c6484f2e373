// What a region stores for its gradient. A value is stored if that takes fewer bytes than storing what it is
// made from, or if it is expensive. So a row read from a buffer is stored and the buffer is not, and
// what is the same on every trip is never stored.
#include "autodiff/residuals.hpp"

#include <algorithm>
#include <functional>
#include <unordered_set>

#include "emit/primitive.hpp"

namespace gyre::core {
namespace {

/// An expensive result is stored unless it outgrows its operands by this factor, as an outer product does.
constexpr double kMostGrowth = 4;

class Chooser {
 public:
  explicit Chooser(const BackwardTemplate& backward)
      : graph_(backward.graph()),
        backward_(backward),
        forTapes_(backward.needs([this](Value value) { return graph_.type(value).dtype != DType::tape; })) {}

  /// `given` are stored if they are needed. `costly` cannot be, and `free` need not be.
  Values choose(ValueSpan given, const Values& costly, Value free = {}) {
    const Liveness direct = backward_.needs([&](Value value) { return canBeStored(value); });
    wanted_.insert(direct.leaves().begin(), direct.leaves().end());
    choices_[free] = {};
    for (const Value value : given) decide(value, {bytesOf(value), true});
    for (const Value value : costly) decide(value, {bytesOf(value), false});
    for (const NodeId id : graph_.regions[backward_.forward()].nodes) visit(graph_.nodes[id]);

    // The choices are only estimates. What is left for the backward body to reach is what has to be stored.
    stored_.insert(given.begin(), given.end());
    const auto isStored = [&](Value value) { return stored_.contains(value); };
    Values residuals = backward_.needs(isStored).leaves();
    std::erase_if(residuals, std::not_fn(isStored));
    return residuals;
  }

 private:
  /// For a value that varies by trip.
  struct Choice {
    double cost = 0;  ///< the further bytes that it takes to have it in the backward loop
    bool store = false;
    bool committed = false;
  };

  double bytesOf(Value value) const { return static_cast<double>(graph_.type(value).bytes()); }

  /// Tapes hold no tapes: an inner loop whose own are needed is run again.
  bool canBeStored(Value value) const {
    return !forTapes_.needs(*graph_.info(value).producer) && graph_.type(value).dtype != DType::tape;
  }

  void visit(const Node& node) {
    bool varies = false;
    double operandCost = 0;
    double operandBytes = 0;
    Values uses = node.uses();
    uses.erase(std::unique(uses.begin(), uses.end()), uses.end());
    for (const Value use : uses) {
      const auto found = choices_.find(use);
      if (found == choices_.end()) continue;
      varies = true;
      operandCost += found->second.cost;
      operandBytes += bytesOf(use);
    }
    if (!varies) return;
    const bool expensive = node.kind() != OpKind::primitive || primitiveOf(node).expensive;
    for (const Value output : node.outputs) {
      const double bytes = bytesOf(output);
      const bool store =
          canBeStored(output) && (bytes < operandCost || (expensive && bytes <= kMostGrowth * operandBytes));
      decide(output, {store ? bytes : operandCost, store});
    }
  }

  void decide(Value value, Choice choice) {
    choices_[value] = choice;
    if (wanted_.contains(value)) commit(value);
  }

  /// Once a value is sure to be had, it is free to all that come after it.
  void commit(Value wanted) {
    for (Values pending{wanted}; !pending.empty();) {
      const Value value = pending.back();
      pending.pop_back();
      const auto found = choices_.find(value);
      if (found == choices_.end() || std::exchange(found->second.committed, true)) continue;
      found->second.cost = 0;
      const Node* producer = graph_.producer(value);
      if (found->second.store) {
        stored_.insert(value);
      } else if (producer != nullptr && producer->kind() == OpKind::primitive) {
        pending = joined(std::move(pending), producer->operands);
      }
    }
  }

  const Graph& graph_;
  const BackwardTemplate& backward_;
  Liveness forTapes_;  ///< what is needed even if all else is stored
  std::unordered_set<Value> wanted_;
  std::unordered_set<Value> stored_;
  std::unordered_map<Value, Choice> choices_;
};

/// Weighs tapes that span the enclosing loops against the buffers that those would have to store.
class SpanChooser {
 public:
  SpanChooser(Pullback& pullback, const BackwardTemplate& backward)
      : pullback_(pullback),
        graph_(pullback.graph()),
        backward_(backward),
        node_(graph_.nodes[pullback.around.back().node]) {
    // The tapes begin at the outermost loop, but inside any whose checkpoints are to bound them.
    for (size_t outward = 1; outward < pullback.around.size(); ++outward) {
      const Node& outer = graph_.nodes[pullback.around.rbegin()[static_cast<std::ptrdiff_t>(outward)].node];
      if (outer.attrs.has("checkpoints")) break;
      if (outer.kind() != OpKind::loop) continue;
      spanned_ = outward;
      bodies_.insert(outer.regions[0]);
    }
  }

  ResidualChoice choose() {
    if (node_.kind() == OpKind::loop) return forLoop({graph_, node_});
    const Liveness plain = backward_.needs();
    const Values buffers = buffersAmong(plain.leaves());
    if (buffers.empty()) return {};
    // A branch that needs all of a buffer keeps it when it is taken, and not on every trip.
    if (node_.kind() == OpKind::cond) return {Chooser(backward_).choose(buffers, {}), spanned_};
    const Values residuals = Chooser(backward_).choose({}, buffers);
    if (bytesOf(buffersBeside(residuals)) == bytesOf(buffers)) return {};
    return {residuals, spanned_};
  }

 private:
  ResidualChoice forLoop(const LoopView& loop) {
    // Too few trips are assumed, as keeping all of them is in proportion to the work whatever their number.
    constexpr int64_t kUnknownTrips = 4;
    ResidualChoice plain{Chooser(backward_).choose(loop.current(), {}, loop.index())};
    if (buffersAmong(node_.uses()).empty()) return plain;
    Liveness rerun(graph_, [&](Value value) {
      return value != loop.tripsMade() && !isMadeIn(graph_, value, loop.bodyId());
    });
    rerun.need(joined({loop.tripsMade()}, plain.values));
    const Values stored = buffersAmong(joined(rerun.leaves(), buffersBeside(plain.values)));

    const Values residuals =
        Chooser(backward_).choose(loop.current(), buffersAmong(node_.captures), loop.index());
    const double saved = bytesOf(stored) - bytesOf(buffersBeside(residuals));
    const auto trips = static_cast<double>(knownTrips(pullback_.emitter, loop).value_or(kUnknownTrips));
    return saved > trips * bytesOf(residuals) ? ResidualChoice{residuals, spanned_} : plain;
  }

  /// Whether it is the state of a spanned loop, which changes only a part of it on some trips.
  bool isCarriedBuffer(Value value) {
    if (spanned_ == 0 || !isBuffer(graph_.type(value))) return false;
    for (const Node* view = graph_.producer(value); view != nullptr && isPureView(*view);
         view = graph_.producer(value))
      value = view->operands[0];
    while (value) {
      const Node* maker = graph_.producer(value);
      const Node* node = maker != nullptr ? maker : graph_.owner(graph_.info(value).region);
      if (node == nullptr || node->kind() != OpKind::loop) {
        value = pullback_.buffers.before(value);
        continue;
      }
      // Buffers may trade places.
      const LoopView loop(graph_, *node);
      const std::optional<size_t> entry = loop.entryOf(value);
      if (!entry || !pullback_.buffers.isHandedOn(loop, *entry)) return false;
      if (maker == nullptr && bodies_.contains(loop.bodyId())) return true;
      value = loop.initial()[*entry];
    }
    return false;
  }

  Values buffersAmong(Values values) {
    IdSet seen;
    std::erase_if(values, [&](Value value) { return !seen.insert(value.id) || !isCarriedBuffer(value); });
    return values;
  }

  /// The buffers that the backward pass needs even with these residuals.
  Values buffersBeside(const Values& residuals) {
    const std::unordered_set<Value> stored(residuals.begin(), residuals.end());
    const auto isStored = [&](Value value) { return stored.contains(value); };
    Values leaves = backward_.needs(isStored).leaves();
    std::erase_if(leaves, isStored);
    return buffersAmong(leaves);
  }

  double bytesOf(const Values& values) const {
    double bytes = 0;
    for (const Value value : values) bytes += static_cast<double>(graph_.type(value).bytes());
    return bytes;
  }

  Pullback& pullback_;
  const Graph& graph_;
  const BackwardTemplate& backward_;
  const Node& node_;
  size_t spanned_ = 0;
  std::unordered_set<RegionId> bodies_;
};

}  // namespace

ResidualChoice chooseResiduals(Pullback& pullback, const BackwardTemplate& backward) {
  return SpanChooser(pullback, backward).choose();
}

std::optional<int64_t> knownTrips(Emitter& emitter, const LoopView& loop) {
  const auto limit = emitter.uniformValue(emitter.term(loop.limit()));
  const bool onlyCounts =
      loop.isBounded() && emitter.uniformValue(emitter.term(loop.goesOn())).value_or(0) != 0.0;
  return limit && onlyCounts ? std::optional(std::max<int64_t>(static_cast<int64_t>(limit->real()), 0))
                             : std::nullopt;
}

}  // namespace gyre::core
