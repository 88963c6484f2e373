#include "driver/platform.hpp"

#include "cuda/cuda_device.hpp"
#include "threads/pool.hpp"

namespace gyre::api {

core::CpuOptions platformCpuOptions(size_t threads) {
  core::CpuOptions options;
  // A step over a tile of lanes must be worth sharing among threads. The size does not follow their number,
  // as it may change the last bits of a lane's FFT.
  options.plan.tileBytes = 2 << 20;
  if (threads == 0) threads = core::availableCores();
  if (threads > 1) options.workers = core::makeThreadPool(threads);
  return options;
}

std::shared_ptr<const core::Device> platformCudaDevice() {
#ifdef GYRE_WITH_CUDA
  return core::makeCudaDevice();
#else
  throw core::NoGpuError("this gyre was built without the CUDA back end");
#endif
}

}  // namespace gyre::api
