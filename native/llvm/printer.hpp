#pragma once

#include <string>
#include <vector>

#include "code/routine.hpp"

namespace gyre::core::llvm {

/// A module of LLVM's textual IR, with a code::Entry for each expanded routine. It holds numbers, and no text
/// of the user's.
std::string printModule(const std::vector<code::Routine>& routines, int32_t vectorBytes);
std::string entryName(size_t routine);

}  // namespace gyre::core::llvm
