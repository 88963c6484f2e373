#include "plan/cost.hpp"

#include <algorithm>

namespace gyre::core {
namespace {

/// Leaves room to add up a loop's steps in an int64.
constexpr double kGreatestCost = 1e15;

}  // namespace

int64_t costOf(const Step& step) {
  const auto* task = std::get_if<Task>(&step.action);
  if (task == nullptr) return kStepCost;
  const double cost = elementCostOf(task->work) * static_cast<double>(step.elements);
  return kStepCost + static_cast<int64_t>(std::min(cost, kGreatestCost));
}

}  // namespace gyre::core
