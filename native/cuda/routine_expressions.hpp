// One element of a routine's arithmetic, as CUDA C.
#pragma once

#include "code/routine.hpp"
#include "cuda/expressions.hpp"

namespace gyre::core::cuda {

const char* typeName(code::Kind kind);

/// It has the constant's own type and bits.
std::string literalOf(const code::Statement& constant);

/// For a `compute` or a `mulAdd`, whose first argument has the kind `from`. It is for initialising a
/// variable.
std::string expressionFor(const code::Statement& statement, code::Kind from, const ArgumentNames& arguments);

}  // namespace gyre::core::cuda
