// vmap. In: a region that computes one lane. Out: nodes that compute all the lanes at once.
//
//     lane:     y = a * x + b         x: [3] differs by lane; a and b: [] do not
//     batched:  Y = a * X + b         X and Y: [lanes, 3]
//
// A value that differs by lane has the lanes as its leading axis, and no other value has that axis. Unlike in
// JAX, a loop or a branch in which lanes part ways is not masked: it runs on the live lanes alone.
#pragma once

#include <unordered_map>

#include "analysis/buffer_history.hpp"
#include "analysis/dependence.hpp"
#include "emit/rewriter.hpp"
#include "ops/selection.hpp"
#include "work/plan_options.hpp"

namespace gyre::core {

struct Lanes {
  Size capacity;
  /// How many of the first lanes are live, or nothing if all are. At least 1 wherever nodes are emitted.
  Term count;
  /// What an entry of the leading axis is to the user.
  Digits digits;

  /// So many of these, at `ids`.
  Lanes chosen(Size size, Term ids, Term liveCount) const {
    return {size, liveCount, joined({{Digit::Kind::lookUp, 1, ids.value.id}}, digits)};
  }
  /// For a node that stands in all these lanes, with an axis for them or without.
  Origin originOf(const Node& node, bool hasAxis) const;

  /// `work`, on the live lanes alone.
  Term emit(Emitter& emitter, FunctionRef<Term()> work) const {
    Term result;
    emitter.withLanes(count, capacity, [&] { result = work(); });
    return result;
  }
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

/// A buffer of each lane that stays where it lies while lanes part ways, so that a lane that reads or writes
/// a row of it costs a row. The live lanes find their shares of the one *pool* by their starts.
struct Pooled {
  enum class Kind : uint8_t {
    own,       ///< no two lanes have the same share
    readOnly,  ///< some have, or it is a view
    sum,       ///< lanes with the same share stand for their sum, and only add to it
  };
  Kind kind;
  /// The pools that were made from this value's by writes differ only in the live lanes' shares.
  Value family;
  Term pool;
  Term starts;        ///< an int32 for each lane; nothing for a sum that all of them share
  Selection entries;  ///< of a share
};

class Batcher : public Rewriter {
 public:
  /// `buffers` may be null in the first round.
  Batcher(const Graph& source, const Liveness& live, const Dependence& batched, Emitter& emitter, Lanes lanes,
          const BatchRound& round, BufferHistory* buffers = nullptr)
      : Rewriter(source, live, emitter),
        batched_(batched),
        lanes_(std::move(lanes)),
        round_(round),
        buffers_(buffers) {}

  /// A value that does not differ by lane is broadcast.
  Term withLaneAxis(Value value);
  void rewrite(const Node& node) override;

  // In pools.cpp.
  void setPooled(Value value, Pooled pooled);
  /// The pool of `buffer`, with `value` in the live lanes' shares.
  Term poolWith(Value buffer, Value value);

 private:
  Terms toCarried(const Values& values, const Values& counterparts) override;
  void fromCarried(const Values& values, const Terms& terms) override;

  Term onLanes(FunctionRef<Term()> work) const { return lanes_.emit(emitter_, work); }
  /// With the leading axis if it differs by lane, and out of any pool.
  Term plain(Value value);
  /// With a leading axis in any case, of size 1 if it does not differ by lane.
  Term asOperand(Value value);

  // The captures of a node that its needed work uses.
  Values batchedCapturesOf(const Node& node) const;
  Values sharedCapturesOf(const Node& node) const;
  /// For a region of `node` on other lanes. It knows the captures that all lanes share.
  Batcher forRegionOf(const Node& node, Lanes lanes);

  /// What a batched buffer is a reshape of, or else the value. Only that goes into a construct, as a second
  /// name would keep the buffer from being written in place.
  Value storageOf(Value value) const;
  Values storagesOf(const Values& values) const;
  /// Makes `values` known to a rewriter that knows their storages.
  void reshapeIn(Rewriter& inner, const Values& values) const;

  void batchPrimitive(const Node& node);
  void applyBatchRule(const Node& node);
  void batchLoop(const LoopView& loop);
  /// Whether the device is quicker to run a loop for each lane by itself than for all at once.
  bool isBetterLaneByLane(const LoopView& loop) const;
  void batchCond(const Node& cond);
  /// For results with a row for each lane. Of one that does not differ by lane, the first row is kept.
  void setFromLanes(const Values& values, const Terms& rows);
  /// Leaves a node to the second round. `outputs` are those of its outputs that are wanted.
  void defer(const Node& node, const Values& outputs);

  // In look_ups.cpp, for the first round.
  bool isSmallLookUp(const Node& cond) const;
  void doBothSides(const Node& cond);

  // In maps.cpp.
  class InnerMap;
  void batchInnerMap(const Node& node);

  // In divergent.cpp.
  class LaneLoop;
  void runLoopOnLiveLanes(const LoopView& loop);
  void runLoopPerElement(const LoopView& loop);
  void runLoopLaneByLane(const LoopView& loop);
  void partitionCond(const Node& node);

  // In pools.cpp.
  const Pooled* pooled(Value value) const;
  /// The one that a value of a loop or a branch hands on, if that can be written.
  const Pooled* poolBefore(Value value) const;
  /// The value's own, or a new one that is just its term.
  Pooled asPool(Value value);
  Pooled asWritablePool(Value value);
  /// Says that `value` is a later version of `earlier`, whose pool has become this.
  void setVersion(Value value, Value earlier, Term pool);
  bool isUsedWhole(Value buffer, RegionId body) const;
  /// False if the node has no pool to work on.
  bool accessPool(const Node& node);

  // In totals.cpp.
  /// Puts a node off if its result might only be wanted as a sum over the lanes.
  bool putOff(const Node& node);
  void catchUp(Value value);
  /// The sum over the live lanes.
  Term total(Value value);
  Term sumOverLiveLanes(const Terms& terms, FunctionRef<Term(const Terms&)> sum);

  const Dependence& batched_;
  Lanes lanes_;
  BatchRound round_;
  BufferHistory* buffers_;
  std::unordered_map<Value, Pooled> pools_;
  bool hasTotals_ = false;
  struct PutOff {
    int depth;
    Term total;
  };
  std::unordered_map<Value, PutOff> putOff_;
};

/// Replaces a `map` node, in either round. `outer` has its operands and captures, and is given its outputs.
/// `around` are the digits of any lanes that share the node.
void batchMapNode(Rewriter& outer, const Graph& source, const Liveness& live, Emitter& emitter,
                  const Node& map, const BatchRound& round, const Digits& around = {});
/// Those of a `map` with this origin.
Digits digitsOfMap(const Origin& origin, Size lanes);

}  // namespace gyre::core
