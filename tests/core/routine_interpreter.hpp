// Runs linked routines a statement at a time, in plain C++. So the generators can be tested at any vector
// width and with no compiler, and a sanitizer sees every access that generated code makes.
#pragma once

#include "code/compiler.hpp"

namespace gyre::core::testing {

std::shared_ptr<const code::Compiler> routineInterpreter(const code::Target& target);

}  // namespace gyre::core::testing
