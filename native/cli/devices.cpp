#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cpu/cpu_device.hpp"
#include "cuda/cuda_device.hpp"
#include "driver/platform.hpp"
#include "threads/pool.hpp"

namespace gyre::cli {
namespace {

using core::text;

#ifdef GYRE_WITH_CUDA
using core::surveyCuda;
#else
core::CudaSurvey surveyCuda() { return {{}, "this gyre was built without the CUDA back end"}; }
#endif

std::string describeThreads(size_t threads) { return text(threads, threads == 1 ? " thread" : " threads"); }

ChosenDevice cpuDevice(const Options& options) {
  core::CpuOptions cpu = api::platformCpuOptions(options.threads);
  cpu.fftEngine = options.fftEngine == "kiss" ? core::fft::Engine::kiss : core::fft::Engine::simd;
  const size_t threads = cpu.workers ? cpu.workers->count() : 1;
  return {{core::makeCpuDevice(cpu)},
          text("cpu, ", describeThreads(threads), ", ", options.fftEngine, " FFT")};
}

}  // namespace

ChosenDevice chooseDevice(const Options& options) {
  if (options.device == "cuda") return {{api::platformCudaDevice()}, "cuda"};
  ChosenDevice chosen = cpuDevice(options);
  if (options.device == "auto")
    chosen.placement = core::automaticPlacement(chosen.placement.device, api::platformCudaDevice);
  return chosen;
}

ChosenDevice chooseDeviceToPlanFor(const Options& options) {
#ifdef GYRE_WITH_CUDA
  if (options.device == "cuda") {
    const std::string obstacle = surveyCuda().obstacle;
    if (!obstacle.empty()) remark("this plan cannot run here: " + obstacle);
    return {{core::makeCudaPlanner()}, "cuda"};
  }
#endif
  return chooseDevice(options);
}

void listDevices() {
  print(text("cpu   ", describeThreads(core::availableCores()), "\n"));
  const core::CudaSurvey survey = surveyCuda();
  for (const std::string& description : survey.devices) print(text("cuda  ", description, "\n"));
  if (!survey.obstacle.empty()) print(text("cuda  not available: ", survey.obstacle, "\n"));
}

}  // namespace gyre::cli
