// Whole functions for kernels. `prepared` went through `prepareForEmitting`. Each gives a module's bytes.
#pragma once

#include <cstddef>
#include <string>

#include "kernels/kernel.hpp"

namespace gyre::core::jit {

using KernelFunction = int32_t (*)(const std::byte* const* inputs, std::byte* const* outputs,
                                   std::byte* mailbox, int32_t count);

/// Does what BlockCode::run does, for `count` lanes.
std::string emitBlockFunction(const Kernel& kernel, const Kernel& prepared);

/// Computes one element. A loop makes 1 to `count` trips, with its state in locals, and says how
/// many.
std::string emitScalarFunction(const Kernel& prepared);

}  // namespace gyre::core::jit
