// Writes out the elementwise functions as basic opcodes, so that generated code gives the interpreter's bits.
#pragma once

#include "kernels/kernel_builder.hpp"

namespace gyre::core {

/// Replaces each function of floats by its formula. The result goes beyond the kernel language in two
/// ways, and so is not for the interpreter:
/// - The bitwise opcodes and shifts also act on the bits of floats. Such a shift is by a uint32 constant.
/// - What is left of `sin`, `cos`, `tan`, `mod` and `floorDiv` holds a `sin`, `cos` or `mod` with three
///   arguments. It gives the third, or where that is NaN, the exact function of the first two,
///   which is the back end's slow path.
Kernel inlineFunctions(const Kernel& kernel);

}  // namespace gyre::core
