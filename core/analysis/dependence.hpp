#pragma once

#include "graph/id_set.hpp"
#include "graph/loop_view.hpp"

namespace gyre::core {

/// Which values of a lowered graph follow from some seeds. This is the one fixed point over loop state, for
/// tangents and for lanes alike. In `(a, b) = (b, a + x)` with the seed `x`, one pass over the body marks
/// `b`, and a second marks `a`. Marks are never removed, so the passes end.
class Dependence {
 public:
  enum class Kind : uint8_t {
    tangents,  ///< which values have a tangent: it flows through differentiable data alone
    lanes,     ///< which values differ by lane: that flows through all data, and through conditions
  };

  Dependence(const Graph& graph, Kind kind, const Values& seeds, const std::vector<NodeId>& nodes);

  bool has(Value value) const { return marked_.contains(value.id); }
  bool hasAny(const Values& values) const;
  /// Whether lanes may take different ways through a loop or a branch.
  bool diverges(const Node& node) const;
  /// Whether a primitive or an inner map runs once for each lane.
  bool runsPerLane(const Node& node) const;

 private:
  bool mark(Value value, bool follows);
  void visit(const std::vector<NodeId>& nodes);
  void visit(const Node& node);
  void visitLoop(const LoopView& loop);
  void visitMap(const Node& map);
  void visitRegions(const Node& node);

  const Graph& graph_;
  Kind kind_;
  IdSet marked_;
};

}  // namespace gyre::core
