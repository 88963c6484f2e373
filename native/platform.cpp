#include "driver/platform.hpp"

#include "cuda/cuda_device.hpp"
#include "llvm/compiler.hpp"
#include "threads/pool.hpp"

namespace gyre::core {

CpuOptions platformCpuOptions(std::optional<size_t> threads) {
  CpuOptions options;
  // A step over a tile of lanes must be worth sharing among threads. The size does not follow their number,
  // as it may change the last bits of a lane's FFT.
  options.plan.tileBytes = 2 << 20;
  const size_t count = threads ? *threads : availableCores();
  if (count > 1) options.workers = makeThreadPool(count);
  options.compiler =
      llvm::makeCompiler(llvm::hostTarget(), DiskCache(DiskCache::usualFolder("GYRE_CODE_CACHE", "code")));
  return options;
}

std::shared_ptr<const Device> platformCudaDevice() {
#ifdef GYRE_WITH_CUDA
  return makeCudaDevice();
#else
  throw NoGpuError("this gyre was built without the CUDA back end");
#endif
}

}  // namespace gyre::core
