// The ops on bits that other ops are made from.
#pragma once

#include "emit/term.hpp"

namespace gyre::core {

Term bitwiseXor(Term a, Term b);
/// In the type of `x`. An int32 keeps its sign.
Term rightShift(Term x, Term count);

}  // namespace gyre::core
