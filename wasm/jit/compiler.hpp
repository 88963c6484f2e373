// Turns kernels into WebAssembly SIMD at run time. The code gives the same bits as the interpreter.
#pragma once

#include "interpreter/runner.hpp"

namespace gyre::core {

/// A KernelCompiler. It gives null where generated code would not pay, or the host refuses to compile it.
std::unique_ptr<const KernelRunner> compileKernelToWasm(const Kernel& kernel, bool inLoop);

/// Whether it pays or not. Null for a kernel that needs no code or too much, or if the host refuses.
std::unique_ptr<const KernelRunner> generateKernel(const Kernel& kernel);

}  // namespace gyre::core
