// Kernels on their way from source text to functions that can be launched.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/compiler.hpp"
#include "cuda/embedded.hpp"
#include "cuda/gpu.hpp"

namespace gyre::core::cuda {

using KernelId = size_t;

/// The kernels of one module, each once. A kernel is named after its text, and needs only the prelude. It
/// does all of its work with any number of blocks, so that a loop can run its text on one.
class ModuleSource {
 public:
  /// `body` is the text between the braces of a kernel whose one parameter is `a`.
  KernelId add(std::string_view parameterType, std::string_view body, bool makesTrips = false);
  /// A kernel that passes its parameter to a function of the prelude.
  KernelId addCall(std::string_view parameterType, std::string_view function);

  struct Kernel {
    std::string name, parameterType, body;
    /// It may then have all the registers that it wants. ptxas would rather spill a few to fit more blocks.
    bool makesTrips;
  };
  const std::vector<Kernel>& kernels() const { return kernels_; }
  std::string text() const;

 private:
  std::vector<Kernel> kernels_;
  std::map<std::string, KernelId> byName_;
};

class Module {
 public:
  Module(Gpu& gpu, const Compiler& compiler, const ModuleSource& source);
  CUfunction operator[](KernelId kernel) const { return functions_[kernel]; }

 private:
  Resource owner_;
  std::vector<CUfunction> functions_;
};

}  // namespace gyre::core::cuda
