#pragma once

#include <vector>

#include "kernels/kernel.hpp"

namespace gyre::core {

/// Quicker forms of a kernel that hold for most arguments and never take the slow path, quickest first. There
/// are none if the kernel has no formula with a slow path. They have been through `toBasicOpcodes`, and have
/// one more output: a bool that is true where the others may be wrong, so that the next form must take over.
std::vector<Kernel> fastPathsOf(const Kernel& kernel);

}  // namespace gyre::core
