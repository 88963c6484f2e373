#pragma once

#include "plan/plan.hpp"

namespace gyre::core {

/// What the executor spends on any step.
inline constexpr int64_t kStepCost = 16;

/// Rough nanoseconds on one core of a CPU. The trips of a loop kernel are not counted.
int64_t costOf(const Step& step);
/// The same without what the executor spends.
double workCostOf(const Step& step);

}  // namespace gyre::core
