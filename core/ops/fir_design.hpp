#pragma once

#include "ops/family.hpp"

namespace gyre::core {

/// The taps of the window method, as weak floats. `edges` is a vector of the cutoffs as fractions of the
/// Nyquist frequency, at which the gain changes between 1 and 0. If `scales`, the first passband has a gain
/// of 1.
Term windowedSinc(Term edges, Term window, bool passesZero, bool scales);

void addFirDesignOps(OpTable& table);

}  // namespace gyre::core
