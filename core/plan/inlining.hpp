// What a nest can hold.
#pragma once

#include <span>

#include "plan/plan.hpp"

namespace gyre::core {

/// Whether a nest holds the task's code. It calls the host for any other.
bool isInlinable(const Task& task);

/// Whether the steps of a loop are short enough to be one nest.
bool fitsOneRoutine(std::span<const Step> steps);

}  // namespace gyre::core
