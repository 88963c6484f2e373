#pragma once

#include "cuda/step.hpp"

namespace gyre::core::cuda {

/// For a step that has a unit: a nest on one thread, or a routine with a thread for each share.
StepPtr makeRoutineStep(const Plan& plan, size_t step, ModuleSource& source);

}  // namespace gyre::core::cuda
