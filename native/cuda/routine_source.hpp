#pragma once

#include <string>

#include "code/routine.hpp"

namespace gyre::core::cuda {

/// A linked and expanded routine as the body of a kernel that takes RoutineArguments, and gives each share a
/// thread. A vector becomes so many scalars. There is no Frame in memory: its parts are arguments and
/// variables, so that all of a thread's state can be in registers.
std::string printRoutine(const code::Routine& routine);

}  // namespace gyre::core::cuda
