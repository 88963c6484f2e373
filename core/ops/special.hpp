// The special functions that other ops are made from.
#pragma once

#include "emit/term.hpp"

namespace gyre::core {

Term lgamma(Term x);
Term digamma(Term x);

}  // namespace gyre::core
