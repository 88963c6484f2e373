// Loops that are one kernel: their launches, pauses, tallies and failures.
#include <cmath>

#include "driver/compile.hpp"
#include "programs.hpp"
#include "support.hpp"

namespace gyre::core::cuda::testing {
namespace {

using conformance::Array;
using conformance::Arrays;
using conformance::Recipe;

Recipe recipeOf(Values (*record)(const Script&, const Values&)) {
  return [record](Builder& builder, const Values& in) { return record({builder}, in); };
}

/// A started run of a recipe whose one input is a count.
std::unique_ptr<Run> startedRun(const DevicePtr& device, const Recipe& recipe, int32_t count,
                                double (*clock)() = nullptr) {
  Builder builder;
  const Values outputs = recipe(builder, {builder.input("", {DType::int32, {}})});
  auto run = std::make_unique<Run>(compileProgram(*builder.finish(outputs), std::vector<Shape>{{}}, device));
  std::memcpy(run->input(0), &count, sizeof count);
  run->setProfileClock(clock);
  run->start();
  return run;
}

/// Outer trip `i` makes `i` inner ones, and each odd one of those adds `i`. `outer` ends each outer trip.
Values triangle(const Script& op, Value count, const std::function<void(Value)>& outer) {
  const Values i = op.b.beginFor(count, {op.integer(0)});
  const Values j = op.b.beginFor(i[0], {i[1]});
  const Value sum = op.b.end({op("add", {j[1], op("mul", {i[0], op("mod", {j[0], op.number(2)})})})})[0];
  outer(sum);
  return op.b.end({sum});
}

Values wholeNest(const Script& op, const Values& in) {
  return triangle(op, in[0], [](Value) {});
}

/// The outer loop writes a variable that is too wide for one thread.
Values innerNest(const Script& op, const Values& in) {
  return triangle(op, in[0], [&](Value sum) {
    op.b.assignAdd(variableOfZeros({1000}), op("astype", {sum}, Attrs().setDType("dtype", DType::float32)));
  });
}

double sumOfTriangle(int count) {
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += i * (i / 2);
  return sum;
}

TEST(CudaRoutines, PauseAndResumeWithTheOutermostLoopsProgress) {
  withDevice([](const DevicePtr& device) {
    for (const auto record : {wholeNest, innerNest}) {
      const auto run = startedRun(device, recipeOf(record), 12);
      int pauses = 0;
      int64_t trips = 0;
      for (; !run->advance(1); ++pauses) {
        const Progress progress = run->progress();
        if (!progress.totalTrips) continue;
        EXPECT_EQ(progress.totalTrips, 12);
        EXPECT_TRUE(progress.trips == trips || progress.trips == trips + 1) << progress.trips;
        trips = progress.trips;
      }
      EXPECT_GE(pauses, 55);
      EXPECT_EQ(trips, 11);
      EXPECT_EQ(run->output(0).at(0).real(), sumOfTriangle(12));
    }
  });
}

TEST(CudaRoutines, CanBeDroppedInALoopThatWouldTakeYears) {
  withDevice([](const DevicePtr& device) {
    const auto run = startedRun(device, recipeOf(wholeNest), INT32_MAX);
    EXPECT_FALSE(run->advance(100'000));
    EXPECT_GT(run->progress().trips, 0);
    run->cancel();
    const int32_t count = 9;
    std::memcpy(run->input(0), &count, sizeof count);
    run->complete();
    EXPECT_EQ(run->output(0).at(0).real(), sumOfTriangle(9));
  });
}

TEST(CudaRoutines, TallyEachTripInTheProfile) {
  withDevice([](const DevicePtr& device) {
    for (const auto record : {wholeNest, innerNest}) {
      for (const int64_t budget : {1, 1 << 30}) {
        const auto run = startedRun(device, recipeOf(record), 12, [] { return 0.0; });
        while (!run->advance(budget)) {
        }
        int64_t runs = 0;
        for (const StepProfile& step : run->profile())
          runs += step.runs * std::ranges::count(step.ops, std::string_view("mod"));
        EXPECT_EQ(runs, 66);
      }
    }
  });
}

/// Walks along the second input from the first, for as many trips as the third says.
Values walk(const Script& op, const Values& in) {
  const Values s = op.b.beginFor(in[2], {in[0]});
  op.b.assertThat(op("notEqual", {s[1], op.number(3)}), "it came to 3");
  return op.b.end({op("take", {in[1], s[1]})});
}

Values walkInLanes(const Script& op, const Values& in) {
  const Values lane = op.b.beginMap({in[0], in[2]}, {0, 0});
  return op.b.endMap(walk(op, {lane[0], in[1], lane[1]}), {0});
}

Array integers(const std::vector<std::complex<double>>& values) {
  return {{DType::int32, {std::ssize(values)}}, values};
}

void expectTheCpusFailure(const DevicePtr& device, const Recipe& recipe, const Arrays& inputs,
                          const std::string& mention) {
  const std::string failure = failureOf([&] { conformance::run(device, recipe, inputs); });
  EXPECT_NE(failure.find(mention), std::string::npos) << failure;
  EXPECT_EQ(failure, failureOf([&] { conformance::run(makeCpuDevice(), recipe, inputs); }));
}

TEST(CudaRoutines, WordFailuresAsTheCpuDoes) {
  const Array table = integers({1, 2, -77, 0, 3, 5, 99});
  withDevice([&](const DevicePtr& device) {
    expectTheCpusFailure(device, recipeOf(walk), {integerArray(0), table, integerArray(9)}, "index -77 ");
    expectTheCpusFailure(device, recipeOf(walk), {integerArray(4), table, integerArray(9)}, "it came to 3");
    // Of a vector, the first entry at fault is shown.
    expectTheCpusFailure(device, recipeOf(walk), {integers({5, 6, 2}), table, integerArray(9)}, "index 99 ");

    // So is the first lane, whichever block it is in.
    std::vector<std::complex<double>> starts(700, 5);
    starts[300] = 2;
    starts[301] = starts[650] = 6;
    const Array trips = integers(std::vector<std::complex<double>>(700, 9));
    expectTheCpusFailure(device, recipeOf(walkInLanes), {integers(starts), table, trips}, "index -77 ");
  });
}

/// As `walk`, with too many walkers in each lane for one thread.
TEST(CudaRoutines, ReportTheFirstLaneThatFailsAmongBlocks) {
  constexpr int64_t kLanes = 1030, kWalkers = 65;
  Array starts = integers(std::vector<std::complex<double>>(kLanes * kWalkers, 5));
  starts.type.shape = {kLanes, kWalkers};
  // The second is the later trip of an earlier block.
  starts.values[700 * kWalkers + 3] = 2;
  starts.values[1026 * kWalkers] = 6;
  withDevice([&](const DevicePtr& device) {
    expectTheCpusFailure(
        device, recipeOf(walkInLanes),
        {starts, integers({1, 2, -77, 0, 3, 5, 99}), integers(std::vector<std::complex<double>>(kLanes, 2))},
        "index -77 ");
  });
}

/// The sum of an int32 vector shows a float64 when it overflows.
Values growingSum(const Script& op, const Values& in) {
  const Values s = op.b.beginFor(in[1], {in[0]});
  return op.b.end({op("add", {s[1], op("sum", {s[1]})})});
}

TEST(CudaRoutines, ShowAllOfAWideValue) {
  withDevice([](const DevicePtr& device) {
    expectTheCpusFailure(device, recipeOf(growingSum),
                         {integers({1'000'000'001, 1'000'000'002, 1'000'000'004}), integerArray(2)},
                         "3000000007");
  });
}

/// The first trip applies `name` to the first two inputs. There is no second.
Recipe onceInALoop(const char* name, size_t operands, const Attrs& attrs = {}) {
  return [=](Builder& builder, const Values& in) {
    const Script op{builder};
    const auto apply = [&](Value x) { return op(name, operands == 1 ? Values{x} : Values{x, in[1]}, attrs); };
    const Values s = builder.beginFor(in[2], {in[0], apply(in[1])});
    return Values{builder.end({in[1], apply(s[1])})[1]};
  };
}

void expectTheCpusBits(const DevicePtr& device, const Recipe& recipe, Arrays inputs) {
  inputs.push_back(integerArray(1));
  EXPECT_EQ(conformance::difference(conformance::run(device, recipe, inputs),
                                    conformance::run(makeCpuDevice(), recipe, inputs), {}),
            "");
}

TEST(CudaRoutines, GiveTheCpusBitsAtTheEdges) {
  withDevice([](const DevicePtr& device) {
    for (const DType dtype : {DType::float32, DType::float64}) {
      const Array x{{dtype, {10}}, {0, -0.0, 8, -2.5, 0.3, 2, 3e9, -3e9, INFINITY, NAN}};
      const Array y{{dtype, {10}}, {1, 0, -3, 2, 0.7, 11, 7, NAN, 1, 2}};
      for (const char* name : {"exp", "log2", "tanh", "round", "sqrt", "abs"}) {
        SCOPED_TRACE(name);
        expectTheCpusBits(device, onceInALoop(name, 1), {x, y});
      }
      for (const char* name : {"pow", "mod", "floorDiv", "minimum", "atan2"}) {
        SCOPED_TRACE(name);
        expectTheCpusBits(device, onceInALoop(name, 2), {x, y});
      }
      for (const DType to : {DType::int32, DType::uint32, DType::boolean})
        expectTheCpusBits(device, onceInALoop("astype", 1, Attrs().setDType("dtype", to)), {x, y});

      // These take the slow path.
      const Array huge{{dtype, {3}}, {0x1p70, 0.5, -0x1.8p100}}, small{{dtype, {3}}, {3, 0.25, 7}};
      for (const char* name : {"sin", "cos"}) expectTheCpusBits(device, onceInALoop(name, 1), {huge, small});
      expectTheCpusBits(device, onceInALoop("mod", 2), {huge, small});
    }
    const Array a = integers({INT32_MAX, INT32_MIN, -7, 7, 3}), b = integers({INT32_MAX, -1, 2, 0, 31});
    for (const char* name : {"add", "sub", "mul", "floorDiv", "mod"}) {
      SCOPED_TRACE(name);
      expectTheCpusBits(device, onceInALoop(name, 2), {a, b});
    }
    expectTheCpusBits(device, onceInALoop("pow", 2), {a, integers({INT32_MAX, 1, 3, 0, 31})});
  });
}

/// Lane `i` counts to `i` times the input.
Values countingLanes(const Script& op, const Values& in) {
  const Value limits = op("mul", {op("arange", {}, Attrs().setSize("start", 300)), in[0]});
  const Values s = op.b.beginFor(op.b.beginMap({limits}, {0})[0], {op.integer(0)});
  return op.b.endMap(op.b.end({op("add", {s[1], op("mod", {s[0], op.number(2)})})}), {0});
}

TEST(CudaRoutines, PauseAndResumeTheirLanes) {
  withDevice([](const DevicePtr& device) {
    const auto run = startedRun(device, recipeOf(countingLanes), 4);
    while (!run->advance(1)) {
    }
    for (int lane = 0; lane < 300; ++lane) ASSERT_EQ(run->output(0).at(lane).real(), 2 * lane);
  });
}

using CudaLaunches = OnStandIn;

TEST_F(CudaLaunches, OfASmallLoopDoNotGrowWithItsTrips) {
  for (const char* name :
       {"swappedState", "nestedBranches", "nestedLoops", "recomputedFromVariables", "lanesWithBranches",
        "lanesOfShortVectors", "scalarLanes", "wideBranches", "collectedRows", "gradient", "sorting",
        "tinyLanesInStep", "lanesInStep", "wideLanesWithBranches"}) {
    const auto countsAt = [&](int trips) {
      machine.counts = {};
      loopProgram(name).run(makeDevice(testOptions()), trips);
      return machine.counts;
    };
    const stand_in::Counts few = countsAt(2), many = countsAt(20);
    EXPECT_EQ(many.graphLaunches, 0) << name;
    EXPECT_EQ(many.kernelLaunches, few.kernelLaunches) << name;
    EXPECT_EQ(many.waits, few.waits) << name;
  }
}

/// Sixteen lanes, each wide enough for a block, of which lane `i` makes `i + count` trips.
Value wideLanes(const Script& op, Value count) {
  const Value limits = op("add", {op("arange", {}, Attrs().setSize("start", 16)), count});
  const Value start = op("cos", {op("arange", {}, Attrs().setSize("start", 200))});
  const Values s = op.b.beginFor(op.b.beginMap({limits}, {0})[0], {start});
  return op.b.endMap(op.b.end({op("cos", {s[1]})}), {0})[0];
}

TEST_F(CudaLaunches, OfManyBlocksShareOneSliceOfTime) {
  const auto lanes = [](const Script& op, const Values& in) { return Values{wideLanes(op, in[0])}; };
  const auto run = startedRun(makeDevice(testOptions()), recipeOf(lanes), 1000);
  machine.tick = kTimeSlice / 100;
  const int64_t before = machine.clock;
  EXPECT_FALSE(run->advance(kTimeSlice));
  EXPECT_LT(machine.clock - before, 2 * kTimeSlice);
}

/// How many trips the host makes of a loop around `inner` in one slice of time. `print` keeps it off the
/// device.
template <Value (*inner)(const Script&, Value)>
int64_t hostTripsInASlice() {
  const auto nest = [](const Script& op, const Values& in) {
    const Values s = op.b.beginFor(in[0], {op.integer(0)});
    const Value result = inner(op, op("mod", {s[0], op.number(2)}));
    op.b.beginCond(op("less", {op("max", {result}), op.number(-5)}));
    op.b.print("never", {result});
    op.b.next({});
    op.b.end({});
    return op.b.end({s[0]});
  };
  const auto run = startedRun(makeDevice(testOptions()), recipeOf(nest), 200);
  EXPECT_FALSE(run->advance(kTimeSlice));
  return run->progress().trips;
}

Value countedTrips(const Script& op, Value start) {
  const Value wide = op("add", {op("arange", {}, Attrs().setSize("start", 200)), start});
  const Values s = op.b.beginFor(op.integer(500), {op("cos", {wide})});
  return op.b.end({op("cos", {s[1]})})[0];
}

TEST_F(CudaLaunches, ThatDoNotPauseStillUseUpTheSlice) {
  EXPECT_LT(hostTripsInASlice<countedTrips>(), 30);
  machine.tick = kTimeSlice / 1000;
  EXPECT_LT(hostTripsInASlice<wideLanes>(), 30);
}

TEST_F(CudaLaunches, AreOneForANest) {
  const auto launchesOf = [&](const Recipe& recipe, int32_t count) {
    const auto run = startedRun(makeDevice(testOptions()), recipe, count);
    machine.counts = {};
    EXPECT_TRUE(run->advance(1 << 30));
    return machine.counts.kernelLaunches;
  };
  // One more copies the initial state.
  EXPECT_EQ(launchesOf(recipeOf(wholeNest), 100), 1 + 1);
  EXPECT_EQ(launchesOf(recipeOf(innerNest), 100), 1 + 1);
}

}  // namespace
}  // namespace gyre::core::cuda::testing
