#pragma once

#include <string>

#include "kernels/kernel.hpp"

namespace gyre::core::cuda {

/// The name of a register in generated code.
std::string registerName(Register index);

/// It has this type, and the value's own bits.
std::string floatLiteral(double value, DType type);

using ArgumentNames = std::array<std::string, 3>;  ///< empty where there is none

/// CUDA C for an opcode that has arguments, of which the first has the type `from`. It is for initialising a
/// variable of `type`. Functions of floats must have been written out, as `inlineFunctions` does.
std::string expressionFor(Opcode opcode, DType type, DType from, const ArgumentNames& arguments);

/// CUDA C for the value of an instruction of `kernel`. The element of input `n` is called `xn`.
std::string expressionFor(const Kernel& kernel, const Instruction& instruction);

}  // namespace gyre::core::cuda
