// Reverse mode. In: forward nodes that have been emitted, and cotangents for some of their outputs. Out: new
// nodes after them, which compute the cotangents of their inputs.
//
//     forward:   y = sin(x);  z = y * w
//     backward:  ct_y = ct_z * w;  ct_w = ct_z * y;  ct_x = ct_y * cos(x)
//
// As in JAX, a primitive has only a `jvp` rule, and the linear nodes that the rule emits are transposed.
// Unlike in JAX, this is done one node at a time, and the backward nodes name forward values directly.
//
// The nodes are visited last to first. So when a node is reached, all the uses of its outputs have been, and
// the cotangents of those outputs are complete.
#pragma once

#include "analysis/dependence.hpp"
#include "emit/emitter.hpp"
#include "emit/rewriter.hpp"
#include "graph/liveness.hpp"

namespace gyre::core {

/// What all the regions of one gradient share.
struct Pullback {
  Emitter& emitter;
  /// The values that have a tangent and reach an output that has a cotangent. No other value gets a
  /// cotangent, not even a zero, which could meet an infinite derivative and become NaN.
  const Liveness& active;

  Graph& graph() const { return emitter.graph(); }
  Values activeAmong(const Values& values) const;
};

/// The reverse sweep of one region. For each forward value it keeps the sum of the cotangents found so far.
class Sweep {
 public:
  explicit Sweep(const Pullback& pullback) : pullback_(pullback) {}

  const Pullback& pullback() const { return pullback_; }
  /// Nothing if the sum is zero.
  Term find(Value value) const;
  Term findOrZeros(Value value) const;
  /// `findOrZeros`, leaving zero behind.
  Term take(Value value);
  void add(Value value, Term cotangent);
  void add(const Values& values, const Terms& cotangents);
  /// `nodes` are in program order.
  void run(const std::vector<NodeId>& nodes);

 private:
  void pullBackNode(NodeId id);
  void pullBackPrimitive(const Node& node);

  const Pullback& pullback_;
  TermTable cotangents_;
};

/// The backward pass of the region of a loop, a branch or a map.
///
/// That pass needs forward values, which are out of scope once their region has ended. So it is first written
/// as a template: a region with no owner, which names them as if they were in scope. `needs` shows which it
/// names. The caller stores some of those, and `emit` copies the template into place, after the forward nodes
/// that compute the rest again.
///
/// In a loop's body `y = sin(y * x)`, the next `y` is seeded, the current `y` is wanted, and the capture `x`
/// is accumulated, as every trip adds to its cotangent.
class BackwardTemplate {
 public:
  /// Values of the forward region, by the part that their cotangents play.
  struct Roles {
    Values seeded;       ///< results, whose cotangents are given
    Values wanted;       ///< their cotangents start from zero
    Values accumulated;  ///< their cotangents so far are given, and the pass adds to them
  };

  BackwardTemplate(const Pullback& pullback, RegionId forward, const Roles& roles);

  const Graph& graph() const { return graph_; }
  /// What the template needs. The search ends at values that will be at hand, its *leaves*: the forward
  /// region's parameters, and the values that `isStored`.
  Liveness needs(const std::function<bool(Value)>& isStored = nullptr) const;
  /// Gives the cotangents of `wanted`, and updates those of `accumulated` in `sums`. `rewriter` must follow
  /// `needs`, and know its leaves. The forward region's effects are not repeated.
  Terms emit(Rewriter& rewriter, const Terms& seeds, Terms& sums) const;

 private:
  const Graph& graph_;
  RegionId forward_;
  RegionId region_;
  Values seeds_, sumsBefore_;   ///< the template's parameters
  Values answers_, sumsAfter_;  ///< its results
};

void pullBackLoop(Sweep& sweep, NodeId id);
void pullBackCond(Sweep& sweep, const Node& cond);
void pullBackMap(Sweep& sweep, const Node& map);

}  // namespace gyre::core
