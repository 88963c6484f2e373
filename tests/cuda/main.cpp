// cuda_tests           everything, on the host stand-in
// cuda_tests --nvrtc   compiles the kernels of the last such run for sm_90
// cuda_tests --gpu     the tests that do not steer the stand-in, on a real GPU
#include <cstdio>
#include <fstream>

#include "stand_in/host_compiler.hpp"
#include "support.hpp"

namespace {

namespace cuda = gyre::core::cuda;

int skip(const std::string& reason) {
  constexpr int kSkipped = 77;
  std::printf("skipped: %s\n", reason.c_str());
  return kSkipped;
}

int runWithNvrtc() {
  try {
    cuda::installedApi().nvrtc();
  } catch (const gyre::core::Error& error) {
    return skip(error.what());
  }
  GTEST_FLAG_SET(filter, "Nvrtc.*");
  return RUN_ALL_TESTS();
}

int runOnGpu() {
  const gyre::core::CudaSurvey survey = gyre::core::surveyCuda();
  if (survey.whyUnavailable) return skip(*survey.whyUnavailable);
  std::printf("On %s\n", survey.devices[0].c_str());
  cuda::testing::onGpu = true;
  // It also keeps the context alive, which is slow to make.
  static std::weak_ptr<const gyre::core::Device> shared;
  const cuda::testing::DevicePtr device = cuda::makeDevice(cuda::testing::testOptions());
  shared = device;
  gyre::core::testing::setDeviceUnderTest([] { return shared.lock(); });
  return RUN_ALL_TESTS();
}

int runOnStandIn() {
  std::printf("On the host stand-in: none of this runs on a GPU\n");
  gyre::core::testing::setDeviceUnderTest([] { return cuda::makeDevice(cuda::testing::testOptions()); });
  const int status = RUN_ALL_TESTS();
  std::ofstream kernels(cuda::stand_in::workFolder() / "kernels.cu");
  for (const auto& [name, definition] : cuda::stand_in::notedKernels()) kernels << definition;
  return status;
}

}  // namespace

int main(int count, char** arguments) {
  testing::InitGoogleTest(&count, arguments);
  const std::string mode = count > 1 ? arguments[1] : "";
  if (mode == "--nvrtc") return runWithNvrtc();
  const std::string filter = GTEST_FLAG_GET(filter);
  GTEST_FLAG_SET(filter,
                 filter + (filter.find('-') == std::string::npos ? "-" : ":") + "Nvrtc.*:Cpu*:*Threads.*");
  return mode == "--gpu" ? runOnGpu() : runOnStandIn();
}
