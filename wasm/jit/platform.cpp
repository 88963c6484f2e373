#include "driver/platform.hpp"

#include "jit/compiler.hpp"

namespace gyre::api {

core::CpuOptions platformCpuOptions(size_t /*threads*/) {
  core::CpuOptions options;
  options.compileKernel = core::compileKernelToWasm;
  return options;
}

std::shared_ptr<const core::Device> platformCudaDevice() {
  throw core::NoGpuError("WebAssembly has no CUDA back end");
}

}  // namespace gyre::api
