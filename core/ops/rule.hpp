// Derivatives that a program gives, in place of those of the work that made a value.
#pragma once

#include <memory>

#include "emit/primitive.hpp"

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
};

/// `values`, differentiated by the rule. If they have derivatives of their own, those came by something that
/// the rule knows nothing of, and that is an error.
Terms withRule(std::shared_ptr<const Rule> rule, const Terms& values, const Terms& inputs);

/// The marker. Its operands are the values, then the inputs.
extern const Primitive kRuled;
const Rule& ruleOf(Emitter& emitter, const Attrs& marker);
[[noreturn]] void refuseCapturedDerivative(const Emitter& emitter);

}  // namespace gyre::core
