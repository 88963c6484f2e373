// Turns routines into WebAssembly at run time, and has the engine compile that.
#pragma once

#include "code/compiler.hpp"

namespace gyre::core::jit {

code::Target engineTarget();
std::shared_ptr<const code::Compiler> makeCompiler(const code::Target& target);

/// The modules that plans hold now. Plans with the same code share one.
size_t moduleCount();

}  // namespace gyre::core::jit
