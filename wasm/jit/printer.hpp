#pragma once

#include <string>

#include "code/routine.hpp"

namespace gyre::core::jit {

/// The body of a code::Entry, for `moduleOf`. With `fuses`, it may use relaxed SIMD's multiply-add.
std::string printFunction(const code::Routine& routine, bool fuses);

}  // namespace gyre::core::jit
