#include "optimise/deferred_checks.hpp"

#include <algorithm>

#include "ops/formulas.hpp"
#include "ops/internal.hpp"

namespace gyre::core {

DeferredChecks::DeferredChecks(const Graph& source, Emitter& emitter, std::vector<const Node*> guards)
    : emitter_(emitter), guards_(std::move(guards)) {
  if (!guards_.empty()) firstFailure_ = emitter.scalar(DType::int32, 0);
  for (const Node* guard : guards_)
    shown_.push_back(emitter.scalar(source.type(guard->operands[2]).dtype, 0));
}

void DeferredChecks::note(const Node& guard, Term fails, Term shown) {
  const auto index = static_cast<size_t>(std::find(guards_.begin(), guards_.end(), &guard) - guards_.begin());
  const Term isFirst = logicalAnd(fails, noneFailed());
  firstFailure_ = where(isFirst, static_cast<double>(index + 1), firstFailure_);
  shown_[index] = where(isFirst, shown, shown_[index]);
}

Term DeferredChecks::noneFailed() const {
  return guards_.empty() ? emitter_.scalar(DType::boolean, 1) : equal(firstFailure_, 0);
}

Term DeferredChecks::checked(Term output) const {
  const char* origin = emitter_.origin();
  for (size_t index = 0; index < guards_.size(); ++index) {
    emitter_.setOrigin(guards_[index]->origin);
    const Term passed = logicalNot(equal(firstFailure_, static_cast<double>(index + 1)));
    output = emitter_.emit(kGuard, {output, passed, shown_[index]}, guards_[index]->attrs);
  }
  emitter_.setOrigin(origin);
  return output;
}

}  // namespace gyre::core
