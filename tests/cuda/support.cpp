#include "support.hpp"

#include "cuda/translation.hpp"
#include "routine_interpreter.hpp"
#include "stand_in/host_compiler.hpp"

namespace gyre::core::cuda::testing {
namespace {

class Rehearsal final : public Device {
 public:
  Rehearsal(const PlanOptions& plan, bool blockLoops)
      : blockLoops_(blockLoops),
        cpu_(makeCpuDevice(
            {.compiler = plan.target ? routineInterpreter(*plan.target) : nullptr, .plan = plan})) {}

  PlanOptions planOptions() const override { return cpu_->planOptions(); }
  std::unique_ptr<const Executable> load(const Plan& plan) const override {
    stand_in::noteKernels(Translation(plan, blockLoops_).source.text());
    return cpu_->load(plan);
  }

 private:
  bool blockLoops_;
  DevicePtr cpu_;
};

}  // namespace

Options testOptions() {
  if (onGpu) return {.cacheFolder = stand_in::workFolder() / "gpu"};
  return {.api = &stand_in::api(), .cacheFolder = {}};
}

Options withoutRoutines() {
  Options options = testOptions();
  options.plan.target.reset();
  options.plan.largestLaneStep = 0;
  options.blockLoops = false;
  return options;
}

Options withoutBlocks() {
  Options options = testOptions();
  options.plan.target->largestLoneStep = 0;
  options.blockLoops = false;
  return options;
}

void withDevice(const std::function<void(const DevicePtr&)>& body, const Options& options) {
  if (!onGpu) {
    SCOPED_TRACE("in the rehearsal on the CPU");
    body(std::make_shared<Rehearsal>(options.plan, options.blockLoops));
  }
  body(makeDevice(options));
}

Compiler compilerThatRefusesSpills() {
  return {installedApi().nvrtc(),
          90,
          DiskCache(stand_in::workFolder() / "unspilled", 32 << 20),
          {"--ptxas-options=--warn-on-spills", "--ptxas-options=--warning-as-error"}};
}

std::string failureOf(const std::function<void()>& body) {
  try {
    body();
  } catch (const Error& error) {
    return text(nameOf(error.code()), " | ", error.what());
  }
  return "no error";
}

void OnStandIn::SetUp() {
  if (onGpu) GTEST_SKIP() << "this test is about the stand-in";
  machine.counts = {};
}

void OnStandIn::TearDown() {
  machine.refusal = stand_in::Refusal::none;
  machine.memoryBytes = stand_in::Machine::kMemoryBytes;
  machine.failingCall = machine.crashingCall = -1;
  machine.pinsMemory = true;
  machine.tick = stand_in::Machine::kUsualTick;
  machine.solverUsesHost = false;
  machine.gpus = 1;
  machine.driverVersion = CUDA_VERSION;
  for (const auto& [kind, count] : machine.live) EXPECT_EQ(count, 0) << kind << " leaked";
  EXPECT_EQ(machine.contextDepth, 0);
}

}  // namespace gyre::core::cuda::testing
