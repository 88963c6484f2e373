#pragma once

#include "jit/registers.hpp"

namespace gyre::core::jit {

/// Prints a `compute` or a `mulAdd`. With `fuses`, the latter is relaxed SIMD's.
void printArithmetic(const code::Routine& routine, Id id, Registers& registers, Assembler& code, bool fuses);

}  // namespace gyre::core::jit
