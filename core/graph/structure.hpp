// Reading the structure of a recorded graph.
#pragma once

#include "base/lists.hpp"
#include "graph/graph.hpp"

namespace gyre::core {

/// Where a loop's state lies among its operands and its body's parameters. Its results begin with the state.
struct StatePlaces {
  size_t count = 0;
  size_t firstOperand = 0;
  size_t firstParam = 0;
};

inline StatePlaces stateOf(const Call& loop) {
  if (loop.op->kind == OpKind::forLoop) return {loop.operands.size() - 1, 1, 1};
  if (loop.op->kind == OpKind::scan) return {static_cast<size_t>(loop.attrs.integer("states")), 0, 0};
  return {loop.operands.size(), 0, 0};
}

/// Whether it differentiates work that was recorded before it.
inline bool looksBack(OpKind kind) { return kind == OpKind::gradients || kind == OpKind::jacobian; }

inline bool isSolver(OpKind kind) { return kind == OpKind::customLinearSolve || kind == OpKind::customRoot; }
inline bool hasRule(OpKind kind) {
  return kind == OpKind::customJvp || kind == OpKind::customVjp || isSolver(kind);
}

/// The operands of a node that looks back. A `jacobian` has no cotangents.
struct GradientOperands {
  Values ys, cotangents, xs;
};

inline GradientOperands gradientOperandsOf(const Call& gradients) {
  const auto count = static_cast<size_t>(gradients.attrs.integer("ys"));
  const Values& all = gradients.operands;
  const size_t cotangents = gradients.op->kind == OpKind::gradients ? count : 0;
  return {part(all, 0, count), part(all, count, cotangents), part(all, count + cotangents)};
}

inline bool isRecordedLoop(OpKind kind) {
  return kind == OpKind::whileLoop || kind == OpKind::forLoop || kind == OpKind::scan;
}

inline bool isWrite(OpKind kind) {
  return kind == OpKind::assign || kind == OpKind::assignAdd || kind == OpKind::assignAt;
}

/// Calls `visit` on each node of a region, at any depth.
template <class Visit>
void forEachIn(const Graph& graph, RegionId region, const Visit& visit) {
  for (const NodeId id : graph.regions[region].nodes) {
    visit(graph.nodes[id]);
    for (const RegionId inner : graph.nodes[id].regions) forEachIn(graph, inner, visit);
  }
}

/// The same for all of a node's regions.
template <class Visit>
void forEachInner(const Graph& graph, const Node& node, const Visit& visit) {
  for (const RegionId region : node.regions) forEachIn(graph, region, visit);
}

}  // namespace gyre::core
