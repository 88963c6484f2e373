// One `mul` of complex arrays, which would be nine passes over a block if it went part by part.
#pragma once

#include <optional>

#include "kernels/kernel.hpp"

namespace gyre::core {

/// The two inputs, if all that the kernel gives is their complex product and neither `isShared`.
std::optional<std::array<Register, 2>> factorsOfComplexProduct(const Kernel& kernel);

}  // namespace gyre::core
