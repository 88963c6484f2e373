#pragma once

#include <string>

#include "kernels/kernel.hpp"

namespace gyre::core::cuda {

/// The name of a register in generated code.
std::string registerName(Register index);

/// CUDA C for the value of an instruction of `kernel`. Input `n` has been read into the variable `xn`.
std::string expressionFor(const Kernel& kernel, const Instruction& instruction);

}  // namespace gyre::core::cuda
