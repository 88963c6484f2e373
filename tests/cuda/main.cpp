// cuda_tests           everything, on the host stand-in
// cuda_tests --nvrtc   compiles the kernels of the last such run for sm_90
// cuda_tests --compile FILE...   compiles the kernels of saved graphs for sm_90, with no spill
// cuda_tests --gpu     the tests that do not steer the stand-in, on a real GPU
#include <cstdio>
#include <fstream>

#include "cuda/translation.hpp"
#include "driver/compile.hpp"
#include "io/graph_file.hpp"
#include "stand_in/host_compiler.hpp"
#include "support.hpp"

namespace {

namespace cuda = gyre::core::cuda;

constexpr int kSkipped = 77;

int skip(const std::string& reason) {
  std::printf("skipped: %s\n", reason.c_str());
  return kSkipped;
}

/// Says why, if there is none.
bool hasNvrtc() {
  try {
    cuda::installedApi().nvrtc();
  } catch (const gyre::core::Error& error) {
    skip(error.what());
    return false;
  }
  return true;
}

int runWithNvrtc() {
  if (!hasNvrtc()) return kSkipped;
  GTEST_FLAG_SET(filter, "Nvrtc.*");
  return RUN_ALL_TESTS();
}

/// A line for each graph, which has no open sizes.
int compileSaved(std::span<char*> files) try {
  namespace core = gyre::core;
  if (!hasNvrtc()) return 0;
  const cuda::Compiler compiler = cuda::testing::compilerThatRefusesSpills();
  for (const char* file : files) {
    const std::string bytes = cuda::stand_in::readFile(file);
    const auto graph = core::loadGraph(std::as_bytes(std::span(bytes)));
    std::vector<core::Shape> shapes;
    for (const core::Value input : graph->root().params) shapes.push_back(graph->type(input).shape);
    const auto program = core::compileProgram(*graph, shapes, core::makeCudaPlanner());
    const std::string source = cuda::Translation(program->plan).source.text();
    const std::string failure = cuda::testing::failureOf([&] { compiler.compile(source); });
    std::printf("%s: %s\n", file, failure.c_str());
  }
  return 0;
} catch (const gyre::core::Error& error) {
  std::printf("%s\n", error.what());
  return 1;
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
  if (mode == "--compile") return compileSaved({arguments + 2, arguments + count});
  const std::string filter = GTEST_FLAG_GET(filter);
  GTEST_FLAG_SET(filter,
                 filter + (filter.find('-') == std::string::npos ? "-" : ":") + "Nvrtc.*:Cpu*:*Threads.*");
  return mode == "--gpu" ? runOnGpu() : runOnStandIn();
}
