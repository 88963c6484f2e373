#include "api/platform.hpp"

#include "base/error.hpp"
#include "jit/compiler.hpp"

namespace gyre::api {

core::CpuOptions platformCpuOptions(size_t /*threads*/) {
  core::CpuOptions options;
  options.compileKernel = core::compileKernelToWasm;
  return options;
}

std::shared_ptr<const core::Device> platformCudaDevice() {
  core::fail(core::ErrorCode::device, "WebAssembly has no CUDA back end");
}

}  // namespace gyre::api
