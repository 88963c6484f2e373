#pragma once

#include <optional>
#include <span>

#include "graph/graph.hpp"

namespace gyre::core {

using ValueSpan = std::span<const Value>;

inline Attrs inOrder(TripOrder order) { return Attrs().setInteger("order", static_cast<int>(order)); }

/// The parts of a `loop` or an `elementLoop` of a lowered graph, by name. Such a loop means:
///
///     current = initial, index = 0
///     if (limit > 0) do {
///       (goesOn, next) = body(index, current)
///       current = next, ++index
///     } while (goesOn && (!bounded || index < limit))
///     last = current, tripsMade = index
///
/// The four lists of state line up, and a place in them is an *entry*. In the node and its body each list
/// follows one scalar. Only this class and LoopBuilder know that.
class LoopView {
 public:
  LoopView(const Graph& graph, const Node& loop) : node(loop), body(graph.regions[bodyId()]), graph_(graph) {}

  const Node& node;
  const Region& body;

  RegionId bodyId() const { return node.regions[0]; }
  bool isBounded() const { return node.attrs.flag("bounded"); }
  /// Whether the first trip only tests a whileLoop's condition, so that to the user it is no trip.
  bool hasLeadIn() const { return node.attrs.flag("leadIn"); }
  TripOrder order() const { return static_cast<TripOrder>(node.attrs.integer("order")); }

  /// See LoopBegin::independentTrips.
  int64_t independentTrips() const { return node.attrs.integer("independent"); }

  // All are int32, but for the bool `goesOn`.
  Value limit() const { return node.operands[0]; }
  Value index() const { return body.params[0]; }
  Value goesOn() const { return body.results[0]; }
  Value tripsMade() const { return node.outputs[0]; }

  size_t entryCount() const { return current().size(); }
  ValueSpan initial() const { return stateIn(node.operands); }
  ValueSpan current() const { return stateIn(body.params); }
  ValueSpan next() const { return stateIn(body.results); }
  ValueSpan last() const { return stateIn(node.outputs); }

  /// The entry that a value of `current` or `last` belongs to. Any other value has none.
  std::optional<size_t> entryOf(Value value) const {
    const ValueInfo& info = graph_.info(value);
    const bool isOurs = info.producer ? graph_.producer(value) == &node : info.region == bodyId();
    return isOurs && info.index > 0 ? std::optional<size_t>(info.index - 1) : std::nullopt;
  }

 private:
  static ValueSpan stateIn(const Values& values) { return ValueSpan(values).subspan(1); }

  const Graph& graph_;
};

}  // namespace gyre::core
