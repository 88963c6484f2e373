#pragma once

#include <unordered_map>
#include <unordered_set>

#include "emit/control.hpp"
#include "graph/id_set.hpp"
#include "graph/structure.hpp"
#include "lower/direct_access.hpp"
#include "lower/lower.hpp"

namespace gyre::core {

/// One pass over a recorded graph in program order. It keeps the term that each variable holds so far: a
/// write replaces that term, and a region that writes carries it as state.
class Lowering {
 public:
  /// The loops whose bodies are `withoutCheckpoints` keep tapes, whatever their options say.
  Lowering(const Graph& source, Lowered& result, Evaluator evaluate, const IdSet& withoutCheckpoints,
           Variant variant);
  void run(const std::vector<Shape>& inputShapes, int64_t largestLaneStep);
  /// That of the op that is being lowered, or whose lowering failed.
  const LinePtr& line() const { return emitter_.origin().line; }

 private:
  struct Held {
    Term value;
    Term writes;  ///< an int32 count, which lets recomputed work be skipped
  };
  /// Indices into `held_`.
  using Variables = std::vector<size_t>;

  Term get(Value value) const { return terms_[value.id]; }
  Terms get(const Values& values) const;
  void set(const Values& values, const Terms& terms);
  double numberOf(Term term) const;
  /// Gives the region's results.
  Terms lowerRegion(RegionId region, const Terms& params);
  /// Within the loops of the Emitter's origin.
  void lowerNode(const Node& node);
  void lowerComposite(const Node& node);

  // In lower_checked.cpp, for the variant that checks.
  struct Nature;
  Nature natureOf(const Node& composite);
  Terms expandChecked(const Node& node);
  void checkResult(Term result, Term exact, Term excuse);
  void checkAddition(Term a, Term b, Term sum);
  bool watchesDerivativeBy(Term input) const;
  /// `withRule`, whose derivative is checked as a whole if this variant checks.
  Terms withWatchedRule(std::shared_ptr<const Rule> rule, Terms results, Terms inputs);

  const Variables& writtenIn(const Node& node);
  /// What a node's regions must carry for the variables that they write.
  Carried carriedBy(const Node& node);
  Term read(const Node& node);
  void write(size_t variable, Term value);
  void lowerWrite(const Node& node);

  // In lower_control.cpp.
  class LoopLowering;
  void lowerWhile(const Node& node);
  void lowerFor(const Node& node);
  void lowerScan(const Node& node);
  void lowerCond(const Node& node);

  // In lower_transforms.cpp.
  void lowerMap(const Node& node);
  void lowerJvp(const Node& node);
  void lowerGradients(const Node& node);
  void lowerJacobian(const Node& node);
  void lowerTranspose(const Node& node);

  // In closure.cpp and lower_rules.cpp.
  class Closure;
  class CustomRule;
  class OutRule;
  class LinearSolveRule;
  class RootRule;
  /// `lowerRegion`, on arguments that are first given the types of its parameters.
  Terms call(RegionId region, Terms arguments);
  void lowerCustom(const Node& node);
  void lowerSolver(const Node& node);

  const Graph& source_;
  Lowered& result_;
  Evaluator evaluate_;
  const IdSet& withoutCheckpoints_;
  Variant variant_;
  /// Set while a rule of this node, or a function that it transposes, is lowered.
  const Node* inRuleOf_ = nullptr;
  Emitter emitter_;
  DirectAccess directAccess_{emitter_};
  Terms terms_;
  std::unordered_set<Value> underSizes_;
  std::unordered_set<Value> differentiatedBy_;
  std::unordered_map<Value, Type> collectedRows_;
  std::unordered_map<const Variable*, size_t> variableIndex_;
  std::vector<Held> held_;
  std::unordered_map<const Node*, Variables> written_;
  std::vector<const Node*> loops_;  ///< those around the node that is being lowered
  /// The nodes that a Closure has lowered already, while its region is lowered.
  const std::unordered_set<const Node*>* hoisted_ = nullptr;
  int maps_ = 0;  ///< around the node that is being lowered
};

}  // namespace gyre::core
