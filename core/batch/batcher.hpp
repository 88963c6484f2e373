// Runs a region for many lanes at once. Only the values that differ by lane gain a leading axis.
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

/// Batching is done in two rounds. The first, during lowering, batches all that lanes do alike, and leaves
/// each loop or branch where they part ways in a `map` node of its own, which can be differentiated. The
/// last, which has `options`, turns those into loops and branches over the live lanes.
class Batcher : public Rewriter {
 public:
  Batcher(const Graph& source, const Liveness& live, const Dependence& batched, Emitter& emitter, Lanes lanes,
          const PlanOptions* options)
      : Rewriter(source, live, emitter), batched_(batched), lanes_(lanes), options_(options) {}

  /// With the lane axis, whether or not the value differs by lane.
  Term spread(Value value);
  void rewrite(const Node& node) override;

 private:
  /// Spread if their counterparts in `like` differ by lane.
  Terms shapedLike(const Values& values, const Values& like);
  /// The captures of a node that its needed work uses, and that differ by lane or do not.
  Values capturesOf(const Node& node, bool batched) const;
  /// For a region of `node` on other lanes. It knows the captures that are the same for all lanes.
  Batcher forRegionOf(const Node& node, Lanes lanes);

  void batchPrimitive(const Node& node);
  void batchSharedLoop(const Node& node);
  void batchSharedCond(const Node& node);
  void batchInnerMap(const Node& node);
  void defer(const Node& node);

  // In divergent.cpp.
  class LaneLoop;
  void runLoopOnLiveLanes(const Node& node);
  void runLoopPerElement(const Node& node);
  void partitionCond(const Node& node);

  const Dependence& batched_;
  Lanes lanes_;
  const PlanOptions* options_;
};

/// Batches a `map` node, in either round. `outer` has its operands and captures.
void expandMap(Rewriter& outer, const Graph& source, const Liveness& live, Emitter& emitter, const Node& map,
               const PlanOptions* options);

}  // namespace gyre::core
