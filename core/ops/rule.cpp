#include "ops/rule.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "ops/internal_support.hpp"
#include "ops/terms.hpp"

namespace gyre::core {
namespace {

size_t valueCountOf(const Attrs& marker) { return static_cast<size_t>(marker.integer("values")); }

Terms jvpByRule(const Application& use, const Terms& results, const Terms& tangents) {
  const Terms own = part(tangents, 0, results.size());
  if (std::any_of(own.begin(), own.end(), [](Term tangent) { return static_cast<bool>(tangent); }))
    refuseCapturedDerivative(use.emitter);
  return ruleOf(use.emitter, use.attrs)
      .pushForward({use.emitter, part(use.operands, results.size()), results},
                   part(tangents, results.size()));
}

Terms batchRule(const Application& use, Size lanes) {
  Terms values = part(use.operands, 0, valueCountOf(use.attrs)), inputs = part(use.operands, values.size());
  for (Term& value : values) value = broadcastOverLanes(value, lanes);
  std::vector<bool> mapped;
  for (Term& input : inputs) {
    mapped.push_back(input.shape()[0] != 1);
    if (!mapped.back()) input = reshape(input, input.shape().without(0));
  }
  return withRule(ruleOf(use.emitter, use.attrs).overLanes(lanes, std::move(mapped)), values, inputs);
}

}  // namespace

constexpr Primitive kRuled = [] {
  Primitive op{{"rule", OpKind::primitive}};
  op.several = {.infer = [](const std::vector<Type>& operands,
                            const Attrs& attrs) { return part(operands, 0, valueCountOf(attrs)); },
                .jvp = jvpByRule,
                .batch = batchRule};
  // A loop's gradient then stores a solver's answer, and does not solve again.
  op.marker = op.expensive = true;
  return op;
}();

Terms withRule(std::shared_ptr<const Rule> rule, const Terms& values, const Terms& inputs) {
  if (values.empty()) return {};
  Emitter& emitter = *values[0].emitter;
  const Attrs attrs =
      Attrs().setInteger("rule", std::ssize(emitter.rules())).setInteger("values", std::ssize(values));
  emitter.rules().push_back(std::move(rule));
  Terms results = emitter.emitSeveral(kRuled, joined(values, inputs), attrs);
  for (Term& result : results) result = result.strong();
  return results;
}

const Rule& ruleOf(Emitter& emitter, const Attrs& marker) {
  return *emitter.rules()[static_cast<size_t>(marker.integer("rule"))];
}

void refuseCapturedDerivative(const Emitter& emitter) {
  fail(ErrorCode::value, emitter.origin(),
       ": the function uses a captured value or a variable that is being differentiated by, and its rule "
       "would "
       "drop that derivative; pass the value as an argument, or put it through stopGradient");
}

}  // namespace gyre::core
