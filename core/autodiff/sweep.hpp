// Reverse mode: a walk back over nodes that have been emitted, which emits their cotangents.
#pragma once

#include <unordered_map>

#include "analysis/dependence.hpp"
#include "emit/emitter.hpp"
#include "emit/rewriter.hpp"
#include "graph/liveness.hpp"

namespace gyre::core {

/// What all the regions of one gradient share.
struct Pullback {
  Emitter& emitter;
  /// What has a tangent and reaches an output that has a cotangent. Nothing else gets a cotangent, not even a
  /// zero, which could meet an infinite derivative and become NaN.
  const Liveness& carries;

  Graph& graph() const { return emitter.graph(); }
  Values carrying(const Values& values) const;
};

/// The cotangents of one region's values.
class Sweep {
 public:
  explicit Sweep(const Pullback& pullback) : pullback_(pullback) {}

  const Pullback& pullback() const { return pullback_; }
  /// Nothing if it is zero.
  Term find(Value value) const;
  Term findOrZeros(Value value) const;
  /// `findOrZeros`, leaving zero behind.
  Term take(Value value);
  void add(Value value, Term cotangent);
  void run(std::vector<NodeId> nodes);

 private:
  void pullBackPrimitive(const Node& node);

  const Pullback& pullback_;
  std::unordered_map<Value, Term> cotangents_;
};

/// The backward pass of one forward region, written once so that it can be seen what it needs of the forward
/// pass. It names the forward region's values as if they were in scope, so it is only ever copied.
struct Draft {
  /// The parameters are the cotangents of `results`, then what `captures` have been given so far. The results
  /// are the cotangents of `params`, then what `captures` have been given afterwards.
  Draft(const Pullback& pullback, RegionId forward, const Values& results, const Values& params,
        const Values& captures);

  /// What the draft needs, with the values that `isGiven` and the forward region's parameters as leaves.
  Liveness needs(const std::function<bool(Value)>& isGiven) const;
  /// Emits what is needed of the forward region, without its effects, and then the draft on `arguments`.
  Terms emit(Rewriter& rewriter, const Terms& arguments) const;

  const Graph& graph;
  RegionId forward;
  RegionId region;
};

void pullBackLoop(Sweep& sweep, NodeId loop);
void pullBackCond(Sweep& sweep, const Node& cond);
void pullBackMap(Sweep& sweep, const Node& map);

}  // namespace gyre::core
