#pragma once

#include "code/builder.hpp"

namespace gyre::core::code {

/// Writes a routine's blocks where the builder stands. `write` stands in for each other statement, which it
/// is given with its new arguments, and gives its value.
void copyRoutine(const Routine& routine, Builder& builder, FunctionRef<Id(Statement)> write);

/// Writes a kernel's instructions, and gives the value of each of its outputs.
std::vector<Element> copyKernel(const Kernel& kernel, const std::vector<Element>& inputs, Builder& builder,
                                FunctionRef<Id(Opcode, Id, Id, Id)> op);

}  // namespace gyre::core::code
