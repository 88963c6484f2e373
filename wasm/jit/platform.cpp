#include "driver/platform.hpp"

#include "jit/compiler.hpp"

namespace gyre::core {

CpuOptions platformCpuOptions(std::optional<size_t> /*threads*/) {
  CpuOptions options;
  options.compiler = jit::makeCompiler(jit::engineTarget());
  return options;
}

std::shared_ptr<const Device> platformCudaDevice() { throw NoGpuError("WebAssembly has no CUDA back end"); }

}  // namespace gyre::core
