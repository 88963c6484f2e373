#pragma once

#include <string>

#include "code/routine.hpp"

namespace gyre::core::cuda {

/// A linked and expanded routine as the body of a function that does one `share` out of a `budget`, and says
/// whether it paused. It sees RoutineArguments `a`. A vector becomes so many scalars, which are loaded and
/// stored 16 bytes at a time where they are known to be aligned. There is no Frame in memory: its parts are
/// arguments and variables, so that all of a thread's state can be in registers.
std::string printRoutine(const code::Routine& routine);

}  // namespace gyre::core::cuda
