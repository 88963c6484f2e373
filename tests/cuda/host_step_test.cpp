// Work that the GPU has no step for runs on the host, whatever its kind.
#include "cuda/host_step.hpp"

#include "cpu/step.hpp"
#include "cuda/executable.hpp"
#include "support.hpp"

namespace gyre::core::cuda::testing {
namespace {

using Integers = std::vector<int32_t>;

/// A GPU that runs every task on the host, as if it lacked that kind of Work.
class LackingDevice final : public Device {
 public:
  /// `step`, if there is one, stands in for the CPU's own.
  explicit LackingDevice(std::shared_ptr<const cpu::CpuStep> step = nullptr) : step_(std::move(step)) {}

  PlanOptions planOptions() const override { return gpu_->planOptions(); }
  std::unique_ptr<const Executable> load(const Plan& plan) const override {
    auto executable = gpu_->load(plan);
    StepPtr* steps =
        const_cast<StepPtr*>(static_cast<const CudaExecutable&>(*executable).translation.steps.data());
    for (size_t index = 0; index < plan.steps.size(); ++index) {
      const auto& task = std::get<Task>(plan.steps[index].action);
      steps[index] = makeHostStep(task, step_ ? cpu::StandaloneStep(step_) : cpu::StandaloneStep(task.work));
    }
    return executable;
  }

 private:
  DevicePtr gpu_ = makeDevice(testOptions());
  std::shared_ptr<const cpu::CpuStep> step_;
};

/// Divides each lane's two numbers by a divisor that all lanes share. It gives the quotients, the remainders,
/// and the lane's sum as a double.
class DivisionStep final : public cpu::CpuStep {
 public:
  void run(const cpu::StepCall& call) const override {
    const int32_t* numbers = call.input<int32_t>(0);
    const int32_t divisor = *call.input<int32_t>(1);
    if (divisor == 0) fail(ErrorCode::value, "the divisor is 0");
    for (int64_t index = 0; index < 2 * call.leading; ++index) {
      call.output<int32_t>(0)[index] = numbers[index] / divisor;
      call.output<int32_t>(1)[index] = numbers[index] % divisor;
      if (index % 2 == 1) call.output<double>(2)[index / 2] = numbers[index - 1] + numbers[index];
    }
  }
};

struct Division {
  Division(int32_t divisor, std::optional<int32_t> lanes) {
    // Of this Work only the leading size, 3, is used.
    bench.add(ArgsortWork{{DType::int32, 3, 3, 2, 1}},
              {bench.buffer(Integers{7, 8, 9, 10, 11, 12}), bench.integer(divisor)},
              {quotients, remainders, sums}, lanes ? std::optional(bench.integer(*lanes)) : std::nullopt);
  }

  Workbench bench{std::make_shared<LackingDevice>(std::make_shared<DivisionStep>())};
  Address quotients = bench.buffer(Integers(6, -1));
  Address remainders = bench.buffer(Integers(6, -2));
  Address sums = bench.buffer(std::vector<double>(3, -3));
};

TEST(CudaHostSteps, BringBackEveryOutput) {
  Division division(4, {});
  division.bench.run();
  EXPECT_EQ(division.bench.read<int32_t>(division.quotients), (Integers{1, 2, 2, 2, 2, 3}));
  EXPECT_EQ(division.bench.read<int32_t>(division.remainders), (Integers{3, 0, 1, 2, 3, 0}));
  EXPECT_EQ(division.bench.read<double>(division.sums), (std::vector<double>{15, 19, 23}));
}

TEST(CudaHostSteps, LeaveTheDeadLanesOfEveryOutputAlone) {
  Division division(4, 2);
  division.bench.run();
  EXPECT_EQ(division.bench.read<int32_t>(division.quotients), (Integers{1, 2, 2, 2, -1, -1}));
  EXPECT_EQ(division.bench.read<int32_t>(division.remainders), (Integers{3, 0, 1, 2, -2, -2}));
  EXPECT_EQ(division.bench.read<double>(division.sums), (std::vector<double>{15, 19, -3}));
}

TEST(CudaHostSteps, RaiseTheirErrorsUnderTheNameOfTheOpUnlessNoLaneIsLive) {
  EXPECT_EQ(Division(0, 1).bench.failure(), "value | op: the divisor is 0");
  EXPECT_EQ(Division(0, 0).bench.failure(), "no error");
}

TEST(CudaHostSteps, SayWhereTheyRunAndWhatTheyCopy) {
  const Division division(4, {});
  const StepPtr step = makeHostStep(std::get<Task>(division.bench.plan.steps[0].action),
                                    cpu::StandaloneStep(std::make_shared<DivisionStep>()));
  EXPECT_EQ(step->note, "on the CPU: copies 28 bytes to the host and 72 back");
  EXPECT_EQ(step->whyNoGraph, "it runs on the CPU");
}

TEST(CudaHostSteps, WorkInPlaceOnAnOutputThatHasNoLeadingAxis) {
  Workbench bench(std::make_shared<LackingDevice>());
  ScatterWork scatter;
  scatter.dtype = DType::int32;
  scatter.length = 5;
  scatter.positions = scatter.leading = 3;
  const Address target = bench.buffer(Integers{1, 2, 3, 4, 5});
  bench.add(scatter, {target, bench.buffer(Integers{4, 0, 2}), bench.buffer(Integers{50, 10, 30})}, {target},
            bench.integer(2));
  bench.run();
  EXPECT_EQ(bench.read<int32_t>(target), (Integers{10, 2, 3, 4, 50}));
}

}  // namespace

}  // namespace gyre::core::cuda::testing
