#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cuda/cuda_device.hpp"
#include "llvm/compiler.hpp"
#include "threads/pool.hpp"

namespace gyre::cli {
namespace {

using core::text;

#ifdef GYRE_WITH_CUDA
using core::surveyCuda;
#else
core::CudaSurvey surveyCuda() { return {{}, "this gyre was built without the CUDA back end"}; }
#endif

}  // namespace

core::ChosenDevice chooseDeviceToPlanFor(const Options& options) {
#ifdef GYRE_WITH_CUDA
  if (options.device == core::DeviceKind::cuda) {
    if (const auto reason = surveyCuda().whyUnavailable) remark("this plan cannot run here: " + *reason);
    return {{core::makeCudaPlanner()}, "cuda"};
  }
#endif
  return core::chooseDevice(options.device, options.cpu);
}

void listDevices() {
  print(text("cpu   ", core::describeThreads(core::availableCores()), "\n"));
  try {
    print(text("      compiled by ", core::llvm::describeCompiler(), "\n"));
  } catch (const core::code::Refusal& refusal) {
    print(text("      interpreted, and so slower: ", refusal.what(), "\n"));
  }
  const core::CudaSurvey survey = surveyCuda();
  for (const std::string& description : survey.devices) print(text("cuda  ", description, "\n"));
  if (survey.whyUnavailable) print(text("cuda  not available: ", *survey.whyUnavailable, "\n"));
}

}  // namespace gyre::cli
