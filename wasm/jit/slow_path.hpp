#pragma once

#include <cstddef>

#include "kernels/kernel.hpp"

namespace gyre::core::jit {

/// The size of the memory through which generated code passes vectors to `slowPath`.
inline constexpr size_t kScratchBytes = 64;

/// The import `gyre.slowPath`, which does what has no vector instruction on the first `count` elements.
/// `scratch` holds three vectors: two arguments, and the result of a float's formula. The result replaces the
/// first.
int32_t slowPath(Opcode opcode, DType type, std::byte* scratch, int32_t count);

}  // namespace gyre::core::jit
