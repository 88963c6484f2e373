// Loops as graphs, against the CPU and against the same loops driven by the host.
#include "../../bench/gpu_workloads.hpp"
#include "cuda/graph_chain.hpp"
#include "driver/compile.hpp"
#include "driver/function.hpp"
#include "programs.hpp"
#include "random/program.hpp"
#include "support.hpp"

namespace gyre::core::cuda::testing {
namespace {

using conformance::Arrays;

Options withoutGraphs(Options options) {
  options.graphs = options.blockLoops = false;
  return options;
}

void withEachKindOfLoop(const std::function<void(const DevicePtr&)>& body) {
  withDevice(body);
  {
    SCOPED_TRACE("without blocks");
    withDevice(body, withoutBlocks());
  }
  SCOPED_TRACE("without routines");
  withDevice(body, withoutRoutines());
}

void expectTheCpusResults(const LoopProgram& program, const DevicePtr& device, int trips) {
  EXPECT_EQ(conformance::difference(program.run(device, trips), program.run(makeCpuDevice(), trips),
                                    {program.epsilons, true}),
            "")
      << trips << " trips";
}

class CudaLoop : public ::testing::TestWithParam<size_t> {
 protected:
  const LoopProgram& program = loopPrograms()[GetParam()];
};

TEST_P(CudaLoop, MatchesTheCpu) {
  withEachKindOfLoop([&](const DevicePtr& device) {
    for (const int trips : {0, 1, 7}) expectTheCpusResults(program, device, trips);
  });
}

TEST_P(CudaLoop, GivesTheSameBitsWhenTheHostDrivesIt) {
  for (const Options& options : {testOptions(), withoutRoutines()}) {
    EXPECT_EQ(conformance::difference(program.run(makeDevice(withoutGraphs(options)), 9),
                                      program.run(makeDevice(options), 9), {}),
              "");
  }
}

/// On the stand-in, these budgets end at the first, second and fifth look at the clock.
TEST_P(CudaLoop, GivesTheSameBitsWhereverItPauses) {
  for (const Options& options : {testOptions(), withoutBlocks()}) {
    const DevicePtr device = makeDevice(options);
    const Arrays expected = program.run(device, 5);
    for (const int64_t budget : {1, 500, 3500})
      EXPECT_EQ(conformance::difference(program.runInSlices(device, 5, budget), expected, {}), "") << budget;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, CudaLoop, ::testing::Range<size_t>(0, loopPrograms().size()),
                         [](const auto& each) { return loopPrograms()[each.param].name; });

/// GYRE_RANDOM_SCALE multiplies the number of programs.
void expectRandomProgramsToAgree(random::Features features) {
  const char* scale = std::getenv("GYRE_RANDOM_SCALE");
  const auto count = static_cast<uint32_t>(6 * (scale == nullptr ? 1 : std::stoul(scale)));
  const auto expectAgreement = [&](const DevicePtr& device) {
    EXPECT_EQ(random::firstFailure({device}, features, 1, count), "");
  };
  features.width = 20;
  withDevice(expectAgreement);
  withDevice(expectAgreement, withoutRoutines());
  // Short axes are unrolled, and more of these loops are routines.
  features.width = 3;
  withDevice(expectAgreement);
}

TEST(CudaRandomPrograms, WithVariables) { expectRandomProgramsToAgree({.variables = true}); }
TEST(CudaRandomPrograms, WithGradients) {
  expectRandomProgramsToAgree({.derivatives = true, .around = {random::Kind::grad}, .statements = 4});
}
TEST(CudaRandomPrograms, WithLanes) {
  expectRandomProgramsToAgree(
      {.variables = true, .lanes = true, .around = {random::Kind::vmap}, .statements = 4});
}
TEST(CudaRandomPrograms, WithLanesOfGradients) {
  expectRandomProgramsToAgree(
      {.derivatives = true, .around = {random::Kind::vmap, random::Kind::grad}, .statements = 4});
}

/// A refusal costs only time, so this is a test apart from those of the results.
TEST(CudaLoops, AreAcceptedAsGraphs) {
  for (const LoopProgram& program : loopPrograms()) {
    // cuSOLVER is free to work on the host.
    if (onGpu && program.name == std::string_view("linearAlgebra")) continue;
    for (Options options : {testOptions(), withoutBlocks(), withoutRoutines()}) {
      options.noteRefusal = [&](size_t /*step*/, const char* reason) {
        ADD_FAILURE() << program.name << ": " << reason;
      };
      program.run(makeDevice(options), 4);
    }
  }
}

TEST(CudaLoops, SwitchBucketsAsLanesFinish) {
  // The buckets are 1,024 and 1,250 lanes. A seventh of them leaves on each trip, so the graph takes both.
  LoopProgram program = loopProgram("lanesWithLibraries");
  program.inputs[0] = randomArray(DType::float32, {1250, 32});
  Options options = testOptions();
  options.noteRefusal = [](size_t /*step*/, const char* reason) { ADD_FAILURE() << reason; };
  withDevice([&](const DevicePtr& device) { expectTheCpusResults(program, device, 7); }, options);
}

TEST(CudaLoops, GrowTheirTapes) {
  for (const Options& options : {testOptions(), withoutBlocks()}) {
    withDevice(
        [](const DevicePtr& device) { expectTheCpusResults(loopProgram("collectedRows"), device, 1200); },
        options);
  }
}

TEST(CudaLoops, RunTheBenchmarksWorkloads) {
  const auto expectAgreement = [](const bench::GpuWorkload& workload, double allowed) {
    const Tensor expected = std::move(Function(workload.graph, makeCpuDevice()).call(workload.views())[0]);
    withDevice([&](const DevicePtr& device) {
      const std::vector<Tensor> actual = Function(workload.graph, device).call(workload.views());
      for (int64_t index = 0; index < expected.type().elements(); ++index) {
        ASSERT_LE(std::abs(actual[0].view().at(index) - expected.view().at(index)), allowed) << index;
      }
    });
  };
  expectAgreement(bench::batchedFft(3, 64), 1e-5);
  expectAgreement(bench::splitStep(64, 20), 1e-5);
  expectAgreement(bench::mandelbrot(24, 200), 0);
}

/// Adds row `i` of a table with 5 rows to a variable, and to row `i` of another, for each `i` below its
/// input.
class RowSums {
 public:
  explicit RowSums(const DevicePtr& device) {
    Builder builder;
    const Script op{builder};
    const Value table = conformance::constantOf(builder, {{DType::float32, {5}}, {1, 2, 4, 8, 16}});
    const Value i = builder.beginFor(builder.input("", {DType::int32, {}}), {})[0];
    builder.assignAdd(sum, op("take", {table, i}));
    builder.assignAt(rows, op("mul", {i, op.number(100)}), builder.read(sum));
    builder.end({});
    run = std::make_unique<Run>(compileProgram(*builder.finish({}), std::vector<Shape>{{}}, device));
  }

  void start(int32_t trips) const {
    std::memcpy(run->input(0), &trips, sizeof trips);
    run->start();
  }
  double total() const { return sum->view().at(0).real(); }

  VariablePtr sum = variableOfZeros({}), rows = variableOfZeros({1000});
  std::unique_ptr<Run> run;
};

TEST(CudaLoops, StopAtAFailureAndLeaveVariablesAsTheyWere) {
  withEachKindOfLoop([](const DevicePtr& device) {
    const RowSums sums(device);
    const auto complete = [&](int32_t trips) {
      sums.start(trips);
      while (!sums.run->advance(1 << 30)) {
      }
    };
    complete(3);
    EXPECT_EQ(failureOf([&] { complete(2'000'000'000); }),
              "value | take: index 5 is out of range for an axis of length 5");
    EXPECT_EQ(sums.total(), 7);
    EXPECT_EQ(sums.rows->view().at(400), 0.0);
    complete(5);
    EXPECT_EQ(sums.total(), 38);
    EXPECT_EQ(sums.rows->view().at(400), 38.0);
  });
}

TEST(CudaLoops, PauseAfterAnyTripAndCanBeDropped) {
  withEachKindOfLoop([](const DevicePtr& device) {
    const RowSums sums(device);
    sums.start(5);
    while (sums.run->progress().trips < 3) ASSERT_FALSE(sums.run->advance(1));
    EXPECT_EQ(sums.run->progress().trips, 3);
    sums.run->cancel();
    EXPECT_EQ(sums.total(), 0);
    sums.start(5);
    while (!sums.run->advance(1)) {
    }
    EXPECT_EQ(sums.total(), 31);
  });
}

using CudaGraphs = OnStandIn;

TEST_F(CudaGraphs, NeedNoHostRoundTripForATrip) {
  for (const LoopProgram& program : loopPrograms()) {
    if (!program.staysOnDevice) continue;
    for (const Options& options : {testOptions(), withoutRoutines()}) {
      const auto countsAt = [&](int trips) {
        machine.counts = {};
        program.run(makeDevice(options), trips);
        return machine.counts;
      };
      const stand_in::Counts few = countsAt(8), many = countsAt(13);
      EXPECT_EQ(many.waits, few.waits) << program.name;
      EXPECT_EQ(many.calls, few.calls) << program.name;
    }
  }
}

/// A prepared run of 100 trips around 3, over too many numbers for a block. The counts are constants or
/// inputs.
std::unique_ptr<Run> nestedRun(const DevicePtr& device, bool countsAreInputs, bool transforms) {
  constexpr int64_t kSize = 4352;
  Builder builder;
  const Script op{builder};
  const Value x = builder.input("", {DType::float32, {kSize}});
  const Value hundred = builder.input("", {DType::int32, {}}), three = builder.input("", {DType::int32, {}});
  const Values outer = builder.beginFor(countsAreInputs ? hundred : op.integer(100), {x});
  const Value start = transforms ? op("irfft", {op("rfft", {outer[1]})}) : outer[1];
  const Values inner = builder.beginFor(countsAreInputs ? three : op.integer(3), {start});
  const Values last = builder.end(builder.end({op("add", {inner[1], op.number(1)})}));
  auto run = std::make_unique<Run>(
      compileProgram(*builder.finish(last), std::vector<Shape>{{kSize}, {}, {}}, device));
  std::memset(run->input(0), 0, kSize * sizeof(float));
  *reinterpret_cast<int32_t*>(run->input(1)) = 100;
  *reinterpret_cast<int32_t*>(run->input(2)) = 3;
  return run;
}

TEST_F(CudaGraphs, NestSoThatTheHostHardlyWaits) {
  for (const bool countsAreInputs : {false, true}) {
    for (const bool transforms : {false, true}) {
      const auto run = nestedRun(makeDevice(testOptions()), countsAreInputs, transforms);
      machine.counts = {};
      run->complete();
      EXPECT_NEAR(run->output(0).at(7).real(), 300, 0.01);
      EXPECT_LE(machine.counts.waits, 5) << countsAreInputs << transforms;
      EXPECT_LE(machine.counts.downloads, 5);
      EXPECT_EQ(machine.counts.graphLaunches, transforms ? 2 : 1);
    }
  }
}

TEST_F(CudaGraphs, AreNotNeededForTheHostToKnowItsCounts) {
  for (const bool countsAreInputs : {false, true}) {
    const auto run = nestedRun(makeDevice(withoutGraphs(testOptions())), countsAreInputs, false);
    machine.counts = {};
    run->complete();
    EXPECT_EQ(run->output(0).at(7).real(), 300);
    EXPECT_EQ(machine.counts.waits, 1);
  }
}

TEST_F(CudaGraphs, AreLaunchedByMeasuredTimeWhateverTheCallerWouldAsk) {
  const auto run = nestedRun(makeDevice(testOptions()), true, false);
  const auto launchesWith = [&](int64_t usualBudget, double seconds) {
    machine.counts = {};
    for (run->start(); !run->advance(run->budgetFor(usualBudget, seconds));) {
    }
    return machine.counts.graphLaunches;
  };
  EXPECT_EQ(launchesWith(1000, HUGE_VAL), 1);
  // The loops look at the clock about 300 times, so they now take 300 ms.
  machine.tick = 1'000'000;
  const int64_t launches = launchesWith(1000, HUGE_VAL);
  EXPECT_TRUE(launches >= 14 && launches <= 30) << launches;
  EXPECT_EQ(launchesWith(1'000'000'000, HUGE_VAL), launches);
  EXPECT_GT(launchesWith(1000, 0.005), 2 * launches);
}

TEST_F(CudaGraphs, AreMadeOnceThereIsMemoryAgain) {
  const auto run = nestedRun(makeDevice(testOptions()), false, false);
  for (const auto refusal : {stand_in::Refusal::memory, stand_in::Refusal::none}) {
    machine.refusal = refusal;
    machine.counts = {};
    run->complete();
    EXPECT_EQ(run->output(0).at(7).real(), 300);
    EXPECT_EQ(machine.counts.graphLaunches, refusal == stand_in::Refusal::none ? 1 : 0);
  }
}

TEST_F(CudaGraphs, HaveNoEmptyChild) {
  Backend backend(testOptions(), 90);
  const Gpu::Turn turn(backend.gpu);
  CUgraph graph = nullptr;
  backend.gpu.check(stand_in::graphs().create(&graph, 0), "cuGraphCreate");
  // The stand-in fails the test if it is given one.
  GraphChain(backend.gpu, graph).addCaptured([] {});
  size_t nodes = 0;
  stand_in::graphs().listNodes(graph, nullptr, &nodes);
  EXPECT_EQ(nodes, 1);
  stand_in::graphs().destroy(graph);
}

TEST_F(CudaGraphs, SkipWhatRecomputeFindsUnchanged) {
  const VariablePtr signal = variableOfZeros({8});
  const conformance::Recipe recipe = [&](Builder& builder, const Values& in) {
    const Script op{builder};
    const Value spectrum = op("fft", {builder.read(signal)});
    const Values s = builder.beginFor(op.integer(30), {spectrum});
    builder.beginCond(op("equal", {s[0], op.number(20)}));
    builder.assign(signal, in[0]);
    builder.next({});
    builder.end({});
    return builder.end({op("add", {s[1], builder.recompute({spectrum})[0]})});
  };
  conformance::run(makeDevice(testOptions()), recipe, {randomArray(DType::float32, {8})});
  EXPECT_EQ(machine.counts.graphLaunches, 1);
  // Before the loop, in the host's trip, in the graph's first, and after the write.
  EXPECT_LE(machine.counts.fftPoints, 4 * 8);
}

TEST_F(CudaGraphs, ThatAreRefusedLeaveTheLoopToTheHost) {
  using enum stand_in::Refusal;
  for (const LoopProgram& program : loopPrograms()) {
    machine.refusal = none;
    const Arrays expected = program.run(makeDevice(withoutRoutines()), 3);
    for (const auto refusal :
         {steeringModule, conditions, capture, fftCapture, fftAllocation, instantiation}) {
      SCOPED_TRACE(text(program.name, ", refusal ", static_cast<int>(refusal)));
      machine.refusal = refusal;
      machine.counts = {};
      EXPECT_EQ(conformance::difference(program.run(makeDevice(withoutRoutines()), 3), expected, {}), "");
      // An inner loop without a transform is still a graph.
      const bool concerned =
          (refusal != fftCapture && refusal != fftAllocation) ||
          (machine.counts.fftPoints > 0 && program.name != std::string_view("kernelsInAGraph"));
      EXPECT_FALSE(concerned && machine.counts.graphLaunches > 0);
    }
  }
}

TEST_F(CudaGraphs, AreNotMadeOfASolverThatUsesTheHost) {
  machine.solverUsesHost = true;
  expectTheCpusResults(loopProgram("linearAlgebra"), makeDevice(testOptions()), 3);
  EXPECT_EQ(machine.counts.graphLaunches, 0);
}

TEST_F(CudaGraphs, KeepTheirPlansWhenTheCacheHasNoRoom) {
  Options options = testOptions();
  options.fftPlanBytes = 0;
  expectTheCpusResults(loopProgram("transforms"), makeDevice(options), 5);
  EXPECT_EQ(machine.counts.graphLaunches, 1);
}

}  // namespace
}  // namespace gyre::core::cuda::testing
