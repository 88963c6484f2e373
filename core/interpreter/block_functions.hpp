#pragma once

#include "interpreter/block_ops.hpp"

namespace gyre::core {

/// For a float type and an opcode that `isFunction`. Both `sin` and `cos` give the sine and then the cosine.
BlockOp blockFunction(Opcode opcode, DType type);

/// The slow path of the formulas, which give NaN for the rare arguments that they cannot reduce. It replaces
/// each NaN of `results` by the `sin`, `cos` or (for `mod`) `fmod` of its arguments.
void recomputeNaNs(Opcode opcode, const float* a, const float* b, float* results, size_t count);
void recomputeNaNs(Opcode opcode, const double* a, const double* b, double* results, size_t count);

}  // namespace gyre::core
