#pragma once

#include "kernels/kernel.hpp"

namespace gyre::core {

/// Gives the same bits with opcodes that vector instruction sets have. Functions of floats are inlined (see
/// inline_functions.hpp), and no integer division, `copySign` or cast of a bool is left. The result may shift
/// an int32 right, which keeps its sign, so it is for code generators and not for the interpreter.
Kernel toBasicOpcodes(const Kernel& kernel);

}  // namespace gyre::core
