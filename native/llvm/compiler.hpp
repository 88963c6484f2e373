// Native code for routines, from LLVM's ORC JIT.
#pragma once

#include "cache/disk_cache.hpp"
#include "code/compiler.hpp"

namespace gyre::core::llvm {

/// This processor's widest vectors, and what LLVM takes to compile.
code::Target hostTarget();

/// LLVM is opened when there is first something to compile.
std::shared_ptr<const code::Compiler> makeCompiler(const code::Target& target, DiskCache cache);

/// Such as `LLVM 22.1.8 for znver4, with vectors of 64 bytes`. It throws a code::Refusal if LLVM cannot be
/// used.
std::string describeCompiler();

}  // namespace gyre::core::llvm
