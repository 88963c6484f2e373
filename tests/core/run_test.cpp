// Runs: stopping and going on, progress, sharing variables, and memory.
#include "allocation_count.hpp"
#include "base/memory.hpp"
#include "compilers.hpp"
#include "driver/compile.hpp"
#include "sketch_checks.hpp"

namespace gyre::sketch {
namespace {

/// The parameter says whether programs are compiled, or go step by step.
class Runs : public testing::TestWithParam<bool> {
 protected:
  static DevicePtr device() { return GetParam() ? core::testing::compilingDevice() : core::makeCpuDevice(); }
  static std::shared_ptr<const core::Program> programOf(const std::function<Xs(const Xs&)>& body) {
    return core::compileProgram(*record({}, body), std::vector<Shape>{}, device());
  }
};
INSTANTIATE_TEST_SUITE_P(Compiled, Runs, testing::Bool());

TEST_P(Runs, AWarmRunAllocatesNothing) {
  const VariablePtr v = variable(tensor(ramp(100, 0, 0.01)));
  core::Run run(programOf([&](const Xs&) {
    return forLoop(20, {v}, [&](X i, const Xs& s) {
      builder().assignAt(v, i, op("mean", s));
      const X slope = grad(s[0], [](X x) {
        return op("sum", forLoop(3, {x}, [](X, const Xs& t) {
                    return Xs{op("sin", {op("irfft", {op("rfft", t)})})};
                  }));
      });
      return vmap({op("sort", {slope})}, [](const Xs& lane) {
        return cond(
            lane[0] < 0.9, [&] { return Xs{op("cos", lane)}; }, [&] { return lane; });
      });
    });
  }));
  run.complete();
  const uint64_t allocations = allocationCount();
  const uint64_t bytes = core::bytesInUse();
  run.complete();
  EXPECT_EQ(allocationCount(), allocations);
  EXPECT_EQ(core::bytesInUse(), bytes);
}

TEST_P(Runs, AnEndlessLoopCanBeStoppedAndLeavesItsVariableAlone) {
  for (const size_t size : {1, 50}) {
    const VariablePtr v = variable(tensor(Numbers(size, 1)));
    core::Run run(programOf([&](const Xs&) {
      return whileLoop(
          {}, [&](const Xs&) { return op("all", {0.0 < v}); },
          [&](const Xs&) {
            builder().assignAdd(v, v * 1e-9);
            return Xs{};
          });
    }));
    run.start();
    EXPECT_FALSE(run.advance(100'000));
    const int64_t trips = run.progress().trips;
    EXPECT_FALSE(run.advance(100'000));
    EXPECT_GT(run.progress().trips, trips);
    EXPECT_FALSE(run.progress().totalTrips);
    EXPECT_EQ(numbersOf(v->view()), Numbers(size, 1));
    EXPECT_TRUE(isError(errorOf([&] { v->set(v->view()); }), "value", {"in use"}));
    run.cancel();
    EXPECT_EQ(numbersOf(v->view()), Numbers(size, 1));
    EXPECT_EQ(errorOf([&] { v->set(v->view()); }), "");
  }
}

TEST_P(Runs, AComputedRunChangesItsVariableOnlyWhenCommitted) {
  const VariablePtr v = variable(tensor({1}));
  core::Run run(programOf([&](const Xs&) {
    builder().assignAdd(v, 2.0 * v);
    return Xs{v};
  }));
  for (const bool commits : {false, true}) {
    run.start();
    ASSERT_TRUE(run.compute(1'000'000));
    EXPECT_EQ(numbersOf(run.output(0)), Numbers{3});
    EXPECT_EQ(numbersOf(v->view()), Numbers{1});
    if (commits) run.commit();
    run.cancel();
    EXPECT_EQ(numbersOf(v->view()), Numbers{commits ? 3.0 : 1.0});
  }
}

TEST_P(Runs, AnEndlessLoopIsKeptThoughNothingRestsOnIt) {
  const auto ends = [](double start, const std::function<X(const Xs&)>& go, double step) {
    const VariablePtr v = variable(tensor({start}));
    core::Run run(programOf([&](const Xs&) {
      whileLoop({v}, go, [&](const Xs& s) { return step == 0 ? s : Xs{s[0] + step}; });
      return Xs{};
    }));
    run.start();
    return run.advance(1'000'000);
  };
  const auto isPositive = [](const Xs& s) { return 0.0 < s[0]; };
  EXPECT_FALSE(ends(1, isPositive, 0));
  EXPECT_TRUE(ends(-1, isPositive, 0));
  EXPECT_FALSE(ends(
      1, [](const Xs&) { return X(1) < 2; }, 1));
}

TEST_P(Runs, ProgressKnowsTheTripsOfACountedLoop) {
  for (const Shape& shape : {Shape{}, Shape{50}}) {
    core::Run run(programOf([&](const Xs&) {
      return forLoop(200'000, {zeros(shape)}, [](X, const Xs& s) { return Xs{s[0] + 1}; });
    }));
    run.start();
    EXPECT_FALSE(run.advance(10'000));
    EXPECT_EQ(run.progress().totalTrips, 200'000);
    while (!run.advance(10'000)) {
    }
    EXPECT_EQ(numbersOf(run.output(0))[0], 200'000);
  }
}

TEST_P(Runs, OneGraphServesAnyLengthAndChecksItAtTheCall) {
  const Shape open{core::Size::open()};
  core::Function function(
      record({open, open}, [](const Xs& in) { return Xs{op("cumsum", {in[0] * in[1]})}; }), device());
  for (size_t length = 2; length < 30; ++length) {
    const core::Tensor ones = tensor(Numbers(length, 1));
    EXPECT_EQ(numbersOf(function.call({ones.view(), ones.view()})[0].view()), ramp(length, 1, 1));
  }
  EXPECT_TRUE(isError(errorOf([&] {
                        function.call({tensor({1, 2}).view(), tensor({1, 2, 3}).view()});
                      }),
                      "shape", {"mul", "float64[2]", "float64[3]"}));
  EXPECT_TRUE(isError(errorOf([&] {
                        function.call({tensor({1}).view(), tensor({1, 2}).view()});
                      }),
                      "shape", {"'x0'"}));
}

}  // namespace
}  // namespace gyre::sketch
