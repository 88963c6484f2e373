// Writes out the elementwise functions as basic opcodes, so that generated code gives the interpreter's bits.
#pragma once

#include "base/function_ref.hpp"
#include "kernels/kernel_builder.hpp"

namespace gyre::core {

/// Replaces each function of floats that `which` accepts. The result goes beyond the kernel language in two
/// ways, and so is not for the interpreter:
/// - The bitwise opcodes and shifts also act on the bits of floats. Such a shift is by a uint32 constant.
/// - What is left of `sin`, `cos`, `tan`, `mod` and `floorDiv` holds a `sin`, `cos` or `mod` with three
///   arguments. It gives the third, or where that is NaN, what `mendNaNs` makes of the first two.
Kernel expandFunctions(const Kernel& kernel, FunctionRef<bool(Opcode)> which);

/// `sin` or `cos` written out for an angle that needs no reducing, which takes a third of the instructions.
struct SmallAngleFormula {
  Register value;
  Register isTooLarge;  ///< where this is false, `value` has the bits of the full formula
};
SmallAngleFormula expandForSmallAngle(KernelBuilder& builder, Opcode opcode, Register angle);

}  // namespace gyre::core
