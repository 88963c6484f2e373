#pragma once

#include "emit/term.hpp"

namespace gyre::core {

/// `where(pred, a, b)` as writes in place, if `a` and `b` are one buffer but for a few writes, along whose
/// axes `pred` does not vary. Otherwise nothing. In a loop it then costs those rows, and not the buffer.
Term chooseAmongWrites(Term pred, Term a, Term b);

}  // namespace gyre::core
