#pragma once

#include "code/routine.hpp"

namespace gyre::core::code {

/// Gives the same bits with what instruction sets have, so that a back end only prints. What is left has:
/// - no `check`, no function of floats, no `pow`, no `copySign`, and no cast to or from a bool;
/// - no integer division but the `floorDiv` of a uint32 scalar by a positive constant;
/// - shifts by one count for all elements. They keep the sign of an int32;
/// - bitwise opcodes and shifts that also act on the bits of floats.
Routine expand(const Routine& routine);

}  // namespace gyre::core::code
