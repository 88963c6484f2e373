// The primitive of linear filters, which work/filters.hpp describes.
#pragma once

#include "ops/family.hpp"

namespace gyre::core {

struct Filtered {
  Term signal, state;
};

/// For coefficients [..., sections, width], a state [..., sections, order] and a signal [..., length] of one
/// inexact type. They have the same number of batch axes, which broadcast. A width of `order + 1` means that
/// there is no feedback, and only then may the order be 0. The length may be 0.
Filtered runCascade(Term coefficients, Term state, Term signal);

extern const Primitive kCascade;

}  // namespace gyre::core
