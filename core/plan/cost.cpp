#include "plan/cost.hpp"

#include <algorithm>

namespace gyre::core {
namespace {

/// Leaves room to add up a loop's steps in an int64.
constexpr double kGreatestCost = 1e15;

}  // namespace

double workCostOf(const Step& step) {
  const auto* task = std::get_if<Task>(&step.action);
  return task == nullptr
             ? 0
             : std::min(elementCostOf(task->work) * static_cast<double>(step.elements), kGreatestCost);
}

int64_t costOf(const Step& step) { return kStepCost + static_cast<int64_t>(workCostOf(step)); }

}  // namespace gyre::core
