#pragma once

#include <functional>

#include "graph/id_set.hpp"
#include "graph/loop_view.hpp"

namespace gyre::core {

/// What some values of a lowered graph rest on. It is exact for each entry of a loop's state and each output
/// of a branch, so a pass that copies only what is needed drops all dead code.
class Liveness {
 public:
  /// The search stops at leaves, which are listed and do not count as needed.
  explicit Liveness(const Graph& graph, std::function<bool(Value)> isLeaf = nullptr)
      : graph_(graph), isLeaf_(std::move(isLeaf)) {}
  /// All that a region's results and effects need from within it.
  static Liveness ofRegion(const Graph& graph, RegionId region);

  void need(const Values& values);
  void needEffects(RegionId region);
  void needEffectsOf(NodeId node);

  /// An entry of a loop's state is needed if its parameter is.
  bool needs(Value value) const { return values_.contains(value.id); }
  bool needs(NodeId node) const { return nodes_.contains(node); }
  /// Needed, or a leaf.
  bool reaches(Value value) const { return needs(value) || leafSet_.contains(value.id); }
  /// In the order in which they were made.
  std::vector<NodeId> nodes() const { return nodes_.sorted(); }
  const Values& leaves() const { return leaves_; }

  // These give the places of the needed ones among a loop's state, or another node's outputs or parameters.
  std::vector<size_t> neededState(const LoopView& loop) const { return neededAmong(loop.current()); }
  std::vector<size_t> neededOutputs(const Node& node) const { return neededAmong(node.outputs); }
  std::vector<size_t> neededParams(const Node& node) const;

 private:
  std::vector<size_t> neededAmong(ValueSpan values) const;
  void reach(Value value);
  void reachNode(NodeId id);
  void reachSourcesOfParam(Value param);
  void reachSourcesOfOutput(Value output);

  const Graph& graph_;
  std::function<bool(Value)> isLeaf_;
  IdSet values_;
  IdSet leafSet_;
  IdSet nodes_;
  Values leaves_;
  Values pending_;
};

/// Whether `value` is made in `region`, at any depth, and is not a constant.
bool isMadeIn(const Graph& graph, Value value, RegionId region);
/// Whether a node of a lowered graph lies in a loop, at any depth, and so may run many times.
bool isInLoop(const Graph& graph, const Node& node);

}  // namespace gyre::core
