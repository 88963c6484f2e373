// Derivatives that a program gives, in place of those of the work that made a value.
#pragma once

#include <memory>
#include <optional>

#include "emit/primitive.hpp"
#include "graph/id_set.hpp"

namespace gyre::core {

/// How some results change with some inputs. It emits nothing until a derivative is taken.
class Rule : public std::enable_shared_from_this<Rule> {
 public:
  struct Use {
    Emitter& emitter;
    Terms inputs;
    Terms results;  ///< they carry the rule, so derivatives of any order follow it
  };

  virtual ~Rule() = default;

  /// A tangent that names nothing is zero, among those of the inputs and of the results.
  virtual Terms pushForward(const Use& use, const Terms& tangents) const = 0;
  /// Adds to `sums`, which has the cotangent so far of each input that needs one. `transposes` says that the
  /// results are taken to be linear in those inputs, whose values are then unknown.
  virtual void pullBack(const Use& use, const Terms& cotangents, Terms& sums, bool transposes) const = 0;
  /// The rule for results that have a leading axis of lanes, as those inputs have that are `mapped`.
  virtual std::shared_ptr<const Rule> overLanes(Size lanes, std::vector<bool> mapped) const = 0;
  /// A rule may compute the results too. As in JAX, a derivative of one that used the rule then follows that
  /// computation, which gives the true slope where the rule bends it. Null if this rule serves there too.
  virtual std::shared_ptr<const Rule> atNextOrder() const { return nullptr; }
};

/// `values`, differentiated by the rule. If they have derivatives of their own, those came by something that
/// the rule knows nothing of, and that is an error. Each use is a new *call*, unless one is given.
Terms withRule(std::shared_ptr<const Rule> rule, const Terms& values, const Terms& inputs,
               std::optional<int> call = {});

/// `gradient`, marked as having used the rules of these calls.
Term afterCalls(Term gradient, const std::vector<int>& calls);
/// The calls whose rules have been used by gradients among these nodes.
IdSet callsUsedIn(const Graph& graph, const std::vector<NodeId>& nodes);

/// The marker. Its operands are the values, then the inputs. {call} stays the same when it is batched.
extern const Primitive kRuled;
extern const Primitive kAfterCalls;
/// The marker's rule, for a derivative of work in which these calls have been used.
std::shared_ptr<const Rule> ruleOf(Emitter& emitter, const Attrs& marker, const IdSet& used = {});
[[noreturn]] void refuseCapturedDerivative(const Emitter& emitter);

}  // namespace gyre::core
