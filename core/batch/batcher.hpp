// vmap. In: a region that computes one lane. Out: nodes that compute all the lanes at once.
//
//     lane:     y = a * x + b         x: [3] differs by lane; a and b: [] do not
//     batched:  Y = a * X + b         X and Y: [lanes, 3]
//
// A value that differs by lane has the lanes as its leading axis, and no other value has that axis. Unlike in
// JAX, a loop or a branch in which lanes part ways is not masked: it runs on the live lanes alone.
#pragma once

#include "analysis/dependence.hpp"
#include "emit/rewriter.hpp"
#include "work/plan_options.hpp"

namespace gyre::core {

struct Lanes {
  Size capacity;
  /// How many of the first lanes are live, or nothing if all are. At least 1 wherever nodes are emitted.
  Term count;
};

/// Batching is done in two rounds, as what the second makes cannot be differentiated.
struct BatchRound {
  enum class Kind : uint8_t {
    /// During lowering: all that lanes do alike. A loop or a branch where they part ways stays in a `map`
    /// node.
    uniform,
    /// Before planning: those `map` nodes become loops and branches over the live lanes.
    divergent,
  };
  Kind kind;
  PlanOptions options;  ///< for the second round
};

class Batcher : public Rewriter {
 public:
  Batcher(const Graph& source, const Liveness& live, const Dependence& batched, Emitter& emitter, Lanes lanes,
          const BatchRound& round)
      : Rewriter(source, live, emitter), batched_(batched), lanes_(lanes), round_(round) {}

  /// A value that does not differ by lane is broadcast.
  Term withLaneAxis(Value value);
  void rewrite(const Node& node) override;

 private:
  Terms toCarried(const Values& values, const Values& counterparts) override;
  // The captures of a node that its needed work uses.
  Values batchedCapturesOf(const Node& node) const;
  Values sharedCapturesOf(const Node& node) const;
  /// For a region of `node` on other lanes. It knows the captures that all lanes share.
  Batcher forRegionOf(const Node& node, Lanes lanes);

  void batchPrimitive(const Node& node);
  void batchLoop(const LoopView& loop);
  void batchCond(const Node& cond);
  void batchInnerMap(const Node& node);
  /// Leaves a node to the second round. `outputs` are those of its outputs that are wanted.
  void defer(const Node& node, const Values& outputs);

  // In divergent.cpp.
  class LaneLoop;
  void runLoopOnLiveLanes(const LoopView& loop);
  void runLoopPerElement(const LoopView& loop);
  void partitionCond(const Node& node);

  const Dependence& batched_;
  Lanes lanes_;
  BatchRound round_;
};

/// Replaces a `map` node, in either round. `outer` has its operands and captures, and is given its outputs.
void batchMapNode(Rewriter& outer, const Graph& source, const Liveness& live, Emitter& emitter,
                  const Node& map, const BatchRound& round);

}  // namespace gyre::core
