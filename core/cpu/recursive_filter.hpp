#pragma once

#include "cpu/step.hpp"

namespace gyre::core::cpu {

/// The step of a FilterWork that is recursive.
StepPtr makeRecursiveFilterStep(const FilterWork& work);

}  // namespace gyre::core::cpu
