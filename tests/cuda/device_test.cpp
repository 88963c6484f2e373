// Finding a device, failing cleanly, explaining a plan, and the cache of compiled kernels.
#include <fstream>

#include "driver/auto_device.hpp"
#include "driver/compile.hpp"
#include "programs.hpp"
#include "stand_in/host_compiler.hpp"
#include "support.hpp"

namespace gyre::core::cuda::testing {
namespace {

using CudaDevices = OnStandIn;

TEST_F(CudaDevices, AreListedOrTheirAbsenceIsExplained) {
  machine.gpus = 2;
  EXPECT_EQ(survey(stand_in::api()).devices,
            std::vector<std::string>(2, "host stand-in, compute capability 9.0, 1024 MiB"));
  EXPECT_EQ(survey(stand_in::api()).whyUnavailable, std::nullopt);
  machine.driverVersion = 11080;
  EXPECT_TRUE(survey(stand_in::api())
                  .whyUnavailable.value()
                  .starts_with("the NVIDIA driver supports CUDA 11.8, and this build needs"));
  machine.gpus = 0;
  EXPECT_EQ(failureOf([] { makeDevice(testOptions()); }), "device | the NVIDIA driver sees no GPU");
}

TEST_F(CudaDevices, ArePassedOverByAutoOnlyIfThereIsNone) {
  const auto open = [] {
    return automaticPlacement(
               makeCpuDevice(), [] { return makeDevice(testOptions()); }, true)
        .openGpu();
  };
  EXPECT_NE(open(), nullptr);
  machine.driverVersion = 11080;
  EXPECT_TRUE(
      failureOf(open).starts_with("device | the device auto chose the GPU, but the NVIDIA driver supports"));
  machine.gpus = 0;
  EXPECT_EQ(open(), nullptr);
}

TEST_F(CudaDevices, TurnEveryFailingCallIntoAnErrorOrDoWithoutIt) {
  for (const char* name : {"transforms", "linearAlgebra", "collectedRows", "printing", "nestedLoops",
                           "scalarLanes", "recomputedFromVariables", "kernelsInAGraph"}) {
    const LoopProgram& program = loopProgram(name);
    machine.failingCall = -1;
    machine.counts = {};
    const conformance::Arrays expected = program.run(makeDevice(testOptions()), 2);
    int failures = 0;
    const int64_t calls = machine.counts.calls;
    for (machine.failingCall = 0; machine.failingCall < calls; ++machine.failingCall) {
      SCOPED_TRACE(text(name, ", call ", machine.failingCall));
      machine.counts = {};
      const std::string failure = failureOf([&] {
        EXPECT_EQ(conformance::difference(program.run(makeDevice(testOptions()), 2), expected, {}), "");
      });
      EXPECT_TRUE(failure == "no error" || failure.starts_with("device | ")) << failure;
      failures += failure != "no error";
    }
    EXPECT_GT(failures, calls / 4);
  }
}

TEST_F(CudaDevices, SayThatTheyAreLostAfterAStickyError) {
  const DevicePtr device = makeDevice(testOptions());
  const LoopProgram& program = loopProgram("kernelsInAGraph");
  program.run(device, 2);
  machine.counts = {};
  program.run(device, 2);
  // The last calls only free what the run held.
  const int64_t calls = machine.counts.calls;
  int losses = 0;
  for (machine.crashingCall = 0; machine.crashingCall < calls; ++machine.crashingCall) {
    machine.counts = {};
    const std::string failure = failureOf([&] { program.run(device, 2); });
    if (failure == "no error") continue;
    EXPECT_TRUE(failure.starts_with("device | ") && failure.find("the device is lost") != std::string::npos)
        << "call " << machine.crashingCall << ": " << failure;
    ++losses;
  }
  EXPECT_GT(losses, calls / 2);
}

TEST_F(CudaDevices, RunOutOfMemoryWithAMemoryErrorAndWorkOn) {
  for (const char* name : {"transforms", "gradient", "lanesWithLibraries"}) {
    const LoopProgram& program = loopProgram(name);
    const conformance::Arrays expected = program.run(makeCpuDevice(), 4);
    const DevicePtr device = makeDevice(testOptions());
    int refusals = 0;
    for (machine.memoryBytes = 1;; machine.memoryBytes += 1 + machine.memoryBytes / 4, ++refusals) {
      const std::string failure = failureOf([&] {
        EXPECT_EQ(conformance::difference(program.run(device, 4), expected, {program.epsilons, true}), "");
      });
      if (failure == "no error") break;
      ASSERT_TRUE(failure.starts_with("memory | ") &&
                  failure.find("out of device memory") != std::string::npos)
          << failure;
    }
    EXPECT_GT(refusals, 20);
  }
}

TEST_F(CudaDevices, PointToCheckpointsWhenATapeOutgrowsThem) {
  machine.memoryBytes = 200'000;
  const std::string failure =
      failureOf([] { loopProgram("gradient").run(makeDevice(testOptions()), 1'000'000); });
  EXPECT_TRUE(failure.starts_with("memory | ") && failure.find("checkpoints") != std::string::npos)
      << failure;
}

TEST(CudaDevice, RefusesAnArenaLargerThanAnyGpu) {
  const DevicePtr device = makeDevice(testOptions());
  Workbench bench(device);
  bench.plan.arenaBytes = uint64_t{1} << 44;
  EXPECT_TRUE(bench.failure().starts_with("memory | out of device memory"));
  EXPECT_EQ(failureOf([&] { loopProgram("swappedState").run(device, 3); }), "no error");
}

TEST(CudaPlans, ShowWhatRunsOnTheCpu) {
  for (const LoopProgram& program : loopPrograms()) {
    const std::string plan = program.plan();
    const bool prints = program.name == std::string_view("printing");
    EXPECT_EQ(plan.find("[on the CPU: copies 28 bytes to the host and 0 back]") != std::string::npos, prints)
        << plan;
    EXPECT_EQ(plan.find("driven by the host") != std::string::npos, prints) << plan;
  }
}

TEST(CudaPlans, RunAScanOfScalarsAsOneKernel) {
  const std::string plan = loopProgram("scansOfScalars").plan();
  EXPECT_NE(plan.find("[CUDA kernel that makes the trips, on one thread]"), std::string::npos) << plan;
  EXPECT_EQ(plan.find("CUDA graph"), std::string::npos) << plan;
}

TEST(CudaPlans, GiveEachLaneOfATinyLoopAThread) {
  for (const char* name : {"scalarLanes", "lanesOfShortVectors", "tinyLanesInStep"}) {
    const std::string plan = loopProgram(name).plan();
    EXPECT_NE(plan.find("lanes in vectors of 1 "), std::string::npos) << plan;
    EXPECT_NE(plan.find("[CUDA kernel that makes the trips, on a thread for each lane]"), std::string::npos)
        << plan;
  }
}

TEST(CudaPlans, GiveLoopsOverSmallStateABlockAndOthersAGraph) {
  const auto expectNote = [](std::initializer_list<const char*> names, const char* note) {
    for (const char* name : names) {
      const std::string plan = loopProgram(name).plan();
      EXPECT_NE(plan.find(note), std::string::npos) << plan;
    }
  };
  expectNote({"wideBranches", "collectedRows", "gradient", "sorting", "deepNest"}, "on one block]");
  expectNote({"lanesInStep", "wideLanesWithBranches", "lanesWithInnerLoops"}, "on a block for each lane]");
  expectNote({"transforms", "largeCheckpoints", "kernelsInAGraph"}, "[CUDA graph");
}

class CudaKernelCache : public OnStandIn {
 protected:
  CudaKernelCache() { std::filesystem::remove_all(folder); }

  /// Whether NVRTC was needed.
  bool compiles(const std::string& source, uint64_t bytes = DiskCache::kUsualBytes) {
    machine.counts = {};
    EXPECT_EQ(Compiler(stand_in::nvrtc(), 90, DiskCache(folder, bytes)).compile(source).c_str(), source);
    return machine.counts.compilations == 1;
  }

  std::filesystem::path folder = stand_in::workFolder() / "cache-test";
};

TEST_F(CudaKernelCache, ServesOnlyTheSameSourceFromAWholeFile) {
  EXPECT_TRUE(compiles("one"));
  EXPECT_FALSE(compiles("one"));
  const std::filesystem::path file = std::filesystem::directory_iterator(folder)->path();
  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1);
  EXPECT_TRUE(compiles("one"));
  EXPECT_TRUE(compiles("two"));
  EXPECT_FALSE(compiles("one"));
}

TEST_F(CudaKernelCache, StaysWithinItsCap) {
  for (char letter = 'a'; letter <= 'z'; ++letter) compiles(std::string(100, letter), 1000);
  uint64_t bytes = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) bytes += entry.file_size();
  EXPECT_GT(bytes, 0);
  EXPECT_LE(bytes, 1000);
}

TEST_F(CudaKernelCache, ThatCannotBeWrittenCostsOnlyTime) {
  std::ofstream(folder) << "a file, not a folder";
  EXPECT_TRUE(compiles("one"));
  EXPECT_TRUE(compiles("one"));
}

}  // namespace
}  // namespace gyre::core::cuda::testing
