// Writes lowered graphs. It simplifies, folds scalars, shares common work and hoists invariants as it goes.
#pragma once

#include <complex>
#include <memory>
#include <optional>
#include <unordered_map>

#include "base/function_ref.hpp"
#include "emit/term.hpp"
#include "graph/graph.hpp"

namespace gyre::core {

struct Primitive;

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
  Term term(Value value) { return {this, value}; }
  /// The name of the public op that is being lowered. Messages begin with it.
  const char* origin() const { return origin_; }

  // For passes.

  Graph& graph() { return graph_; }
  Terms terms(const Values& values);
  void setOrigin(const char* origin) { origin_ = origin; }
  /// From now on no work moves out of a region that may not run, or is shared with work outside it. There it
  /// would get a cotangent of zero when the region does not run, which an infinite derivative turns into NaN.
  void keepDifferentiable() { keepsDifferentiable_ = true; }
  /// `emit` for the first `lanes` entries of the leading axis, or for all if `lanes` names nothing.
  Term emitOnLanes(const Primitive& primitive, const Terms& operands, Attrs attrs, Term lanes);
  /// The same for a primitive with any number of results.
  Terms emitAllOnLanes(const Primitive& primitive, const Terms& operands, Attrs attrs, Term lanes);
  /// While `work` runs, every result whose leading size is `capacity` is computed on `lanes` alone.
  void withLanes(Term lanes, Size capacity, FunctionRef<void()> work);

  /// Opens a region. Pure invariants move out of a `loop` body, and out of no other region.
  Terms beginRegion(OpKind kind, const std::vector<Type>& paramTypes);
  RegionId endRegion(const Terms& results);
  /// Adds the node that owns closed regions. Outputs that only pass an outer value on are that value.
  Terms addRegionNode(OpKind kind, const Terms& operands, Attrs attrs, std::vector<RegionId> regions,
                      Term lanes = {});
  RegionId currentRegion() const { return scopes_.back().region; }
  Term addParam(const Type& type);

  /// A loop's operands, parameters, results and outputs line up. Entry 0 is, in that order: an int32 limit,
  /// the trip's index, a bool that says whether to go on, and the number of trips made. The other entries are
  /// the state. The first trip runs if the limit is positive; {bounded} says whether it also limits the rest.
  Terms beginLoop(const Terms& limitAndState);
  Terms endLoop(const Terms& limitAndState, const Terms& goAndState, Attrs attrs);
  /// A loop of `count` trips. `body` takes the index and the state.
  Terms repeat(Term count, const Terms& init, FunctionRef<Terms(Term, const Terms&)> body);
  Terms branch(Term pred, FunctionRef<Terms()> then, FunctionRef<Terms()> otherwise);

 private:
  struct Scope {
    RegionId region;
    bool letsInvariantsOut;
    std::unordered_multimap<size_t, NodeId> known;
  };

  /// The lane count that `withLanes` has set, if it applies to this use.
  Term lanesFor(const Primitive& primitive, const Terms& operands, const Attrs& attrs) const;
  const Node& placePrimitive(const Primitive& primitive, const Terms& operands, Attrs attrs, Term lanes,
                             const std::vector<Type>& resultTypes);
  size_t homeOf(const Node& node) const;
  NodeId place(Node node, const std::vector<Type>& outputTypes, bool movable, bool shareable);
  std::vector<Type> outputTypesOf(const Node& node) const;
  Value forwarded(const Node& node, size_t output) const;

  Graph& graph_;
  std::vector<Scope> scopes_;
  std::unordered_multimap<size_t, Value> constants_;
  const char* origin_ = "";
  bool keepsDifferentiable_ = false;
  Term lanes_;
  Size laneCapacity_;
};

Values valuesOf(const Terms& terms);
std::vector<Type> typesOf(const Terms& terms);

}  // namespace gyre::core
