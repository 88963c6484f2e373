// Writes lowered graphs. As it goes, it simplifies, folds scalars, merges common subexpressions and hoists
// loop invariants. Loops are written with control.hpp.
#pragma once

#include <complex>
#include <memory>
#include <optional>

#include "base/function_ref.hpp"
#include "base/hash_index.hpp"
#include "emit/term.hpp"
#include "graph/graph.hpp"

namespace gyre::core {

struct Primitive;
class Rule;

class Emitter {
 public:
  explicit Emitter(Graph& graph);

  // For ops and their rules.

  /// The result is weak if it is float64 or complex128, an operand is weak, and none is a strong float or
  /// complex. Empty results become constants.
  Term emit(const Primitive& primitive, const Terms& operands, Attrs attrs = {});
  /// `emit` for a primitive with several results.
  Terms emitSeveral(const Primitive& primitive, const Terms& operands, Attrs attrs = {});
  /// Strong, whatever the data's type says.
  Term constant(std::shared_ptr<const Tensor> data);
  Term scalar(DType dtype, std::complex<double> value);
  /// Stands for data that is not there: the result of a rule that needs an open size, say.
  Term placeholder(Type type);
  /// The number that fills a term, if it is a scalar constant or a broadcast or reshape of one.
  std::optional<std::complex<double>> uniformValue(Term term) const;
  /// The node that made a term, if it applies this primitive to all lanes.
  const Node* match(Term term, const Primitive& primitive) const;
  /// How many times the nodes so far use a value, dead ones too.
  uint32_t useCount(Value value) const { return value.id < useCounts_.size() ? useCounts_[value.id] : 0; }
  /// Makes the node that gives `value` run before `other`, whose operands must include all of its own.
  void moveBefore(Value value, const Node& other);
  Term term(Value value) { return {this, value}; }
  /// The name of the public op that is being lowered. Messages begin with it.
  const char* opName() const { return origin_.op; }
  void setOpName(const char* op) { origin_.op = op; }
  /// New nodes get it. An error leaves it as it was at the time.
  const Origin& origin() const { return origin_; }

  /// Whether a derivative, in either mode, may yet be taken of what is emitted.
  bool mayBeDifferentiated = false;
  /// As in PlanOptions, for the first round of batching.
  int64_t largestLaneStep = 0;
  /// Markers name rules by their places in this list (see ops/rule.hpp).
  std::vector<std::shared_ptr<const Rule>>& rules() { return rules_; }

  // For passes.

  Graph& graph() { return graph_; }
  Terms terms(const Values& values);
  void setOrigin(const Origin& origin);
  /// From now on no work moves out of a region that may not run, or is merged with work outside it. There it
  /// would get a cotangent of zero when the region does not run, which an infinite derivative turns into NaN.
  void keepDifferentiable() { keepsDifferentiable_ = true; }
  /// `emit` for the first `lanes` entries of the leading axis, or for all if `lanes` names nothing.
  Term emitOnLanes(const Primitive& primitive, const Terms& operands, Attrs attrs, Term lanes);
  /// The same for a primitive with any number of results.
  Terms emitAllOnLanes(const Primitive& primitive, const Terms& operands, Attrs attrs, Term lanes);
  /// While `work` runs, every result whose leading size is `capacity` is computed on `lanes` alone.
  void withLanes(Term lanes, Size capacity, FunctionRef<void()> work);
  /// While `work` runs, no axis is taken for that of the lanes.
  void withoutLanes(FunctionRef<void()> work) { withLanes({}, 0, work); }

  /// Opens a region, and gives its parameters. No work moves out of it.
  Terms beginRegion(const std::vector<Type>& paramTypes = {});
  /// For LoopBuilder: a region that pure invariants move out of.
  Terms beginLoopBody(Term limit, const std::vector<Type>& paramTypes);
  RegionId endRegion(const Terms& results);
  /// Adds the node that owns closed regions. Outputs that only pass an outer value on are that value.
  Terms addRegionNode(OpKind kind, const Terms& operands, Attrs attrs, std::vector<RegionId> regions,
                      Term lanes = {});
  RegionId currentRegion() const { return scopes_.back().region; }
  /// Whether an open region is the body of a loop, or lies in one.
  bool repeats(RegionId region) const;
  /// Gives the nodes that `work` emits for a region that has been written already. The caller lists them.
  std::vector<NodeId> emitFor(RegionId region, FunctionRef<void()> work);
  Term addParam(const Type& type);
  Terms branch(Term pred, FunctionRef<Terms()> then, FunctionRef<Terms()> otherwise);

 private:
  struct Scope {
    RegionId region;
    bool letsInvariantsOut;
    HashIndex known;  ///< the nodes that later ones may merge with
    bool isLoopBody = false;
  };
  /// What may become of a new node.
  enum class Freedom : uint8_t {
    none,
    merge,         ///< an equal node that is in scope may stand for it
    mergeOrHoist,  ///< it may also leave the loops in which its operands do not change
  };

  /// The lane count that `withLanes` has set, if it applies to this use.
  Term lanesFor(const Primitive& primitive, const Terms& operands, const Attrs& attrs) const;
  const Node& placePrimitive(const Primitive& primitive, const Terms& operands, Attrs attrs, Term lanes,
                             const std::vector<Type>& resultTypes);
  /// The outermost scope that a node with these uses can be hoisted to.
  size_t hoistedDepthOf(const Values& uses) const;
  NodeId place(Node node, const std::vector<Type>& outputTypes, Freedom freedom);
  std::vector<Type> outputTypesOf(const Node& node) const;
  Value forwarded(const Node& node, size_t output) const;

  Graph& graph_;
  std::vector<Scope> scopes_;
  HashIndex constants_;  ///< of their values' ids
  std::vector<uint32_t> useCounts_;
  std::vector<std::shared_ptr<const Rule>> rules_;
  Origin origin_;
  bool keepsDifferentiable_ = false;
  Term lanes_;
  Size laneCapacity_;
};

Values valuesOf(const Terms& terms);
std::vector<Type> typesOf(const Terms& terms);

}  // namespace gyre::core
