// Whole functions for kernels. `basic` went through `toBasicOpcodes`. Each gives a module's bytes.
#pragma once

#include <cstddef>
#include <string>

#include "kernels/kernel.hpp"

namespace gyre::core::jit {

using KernelFunction = int32_t (*)(const std::byte* const* inputs, std::byte* const* outputs,
                                   std::byte* scratch, int32_t count);

/// Does what BlockCode::run does, for `count` elements.
std::string emitBlockFunction(const Kernel& kernel, const Kernel& basic);

/// Computes one element. A loop makes 1 to `count` trips, with its state in locals, and says how
/// many.
std::string emitScalarFunction(const Kernel& basic);

}  // namespace gyre::core::jit
