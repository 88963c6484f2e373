// A whileLoop whose condition holds another is lowered in a form of its own.
#include <algorithm>

#include "cpu/cpu_device.hpp"
#include "driver/compile.hpp"
#include "sketch_checks.hpp"

namespace gyre::sketch {
namespace {

using Formula = std::function<X(X)>;

X halveWhile(X x, const Formula& go, const core::LoopOptions& options = {}) {
  return whileLoop(
      {x}, [&](const Xs& s) { return go(s[0]); }, [](const Xs& s) { return Xs{s[0] / 2}; }, options)[0];
}

/// `1 < x`, by way of a loop.
X exceedsOne(X x) {
  return halveWhile(x, [](X y) { return 1 < y; }) < x;
}

TEST(NestedConditions, ThePlanGrowsInStepWithTheDepth) {
  const std::vector<std::function<X(const Formula&, X)>> ways{
      [](const Formula& f, X x) { return f(x); },
      [](const Formula& f, X x) { return forLoop(2, {x}, [&](X, const Xs& s) { return Xs{f(s[0])}; })[0]; },
      [](const Formula& f, X x) {
        return cond(
            x < 3, [&] { return Xs{f(x)}; }, [&] { return Xs{x}; })[0];
      },
      [](const Formula& f, X x) {
        return op("sum", vmap({op("stack", {x, x + 1})}, [&](const Xs& lane) { return Xs{f(lane[0])}; }));
      },
      [](const Formula& f, X x) { return grad(x, [&](X y) { return op("square", {f(y)}); }); },
      [](const Formula& f, X x) {
        const auto slope = [&](const Xs& lane) { return Xs{grad(lane[0], [&](X y) { return y * f(y); })}; };
        return op("sum", vmap({op("stack", {x, x + 1})}, slope));
      },
  };
  for (size_t way = 0; way < ways.size(); ++way) {
    for (const std::optional<double> checkpoints : {std::optional<double>(), std::optional(2.0)}) {
      const std::function<X(int, X)> nest = [&](int depth, X x) {
        if (depth == 0) return op("sin", {x});
        const Formula inner = [&](X y) { return nest(depth - 1, y); };
        return halveWhile(x, [&](X y) { return 5 < ways[way](inner, y); }, {.checkpoints = checkpoints});
      };
      const auto stepsAt = [&](int depth) {
        const GraphPtr graph = record({Shape{}}, [&](const Xs& in) { return Xs{nest(depth, in[0])}; });
        return core::compileProgram(*graph, {Shape{}}, core::makeCpuDevice())->plan.steps.size();
      };
      EXPECT_LT(stepsAt(10), 3 * stepsAt(5)) << "way " << way;
    }
  }
}

TEST(NestedConditions, RowsAreCollectedAndEffectsKeepTheirOrder) {
  const auto halve = [](const Xs& in) {
    return whileLoop(
        in,
        [](const Xs& s) {
          builder().print("test", {});
          return exceedsOne(s[0]);
        },
        [](const Xs& s) {
          builder().print("body", {});
          return Xs{s[0] / 2, s[0]};
        });
  };
  const Result some = run({{4}}, halve);
  EXPECT_EQ(some.outputs, (Outputs{{1}, {4, 2}}));
  EXPECT_EQ(some.printed, (std::vector<std::string>{"test", "body", "test", "body", "test"}));
  const Result none = run({{1}}, halve);
  EXPECT_EQ(none.outputs, (Outputs{{1}, {}}));
  EXPECT_EQ(none.printed, std::vector<std::string>{"test"});
}

TEST(NestedConditions, MaxTripsCountsTheBodysTrips) {
  const auto halve = [](double x, double most) {
    return run({{x}}, [&](const Xs& in) {
      return Xs{halveWhile(in[0], exceedsOne, {.maxTrips = core::Attr::Entry{most}})};
    });
  };
  for (const double most : {3.0, 0x1p31 - 1, 0x1p40}) EXPECT_EQ(halve(8, most).outputs, Outputs{{1}});
  EXPECT_EQ(halve(1, 0).outputs, Outputs{{1}});
  EXPECT_TRUE(isError(errorOf([&] { halve(8, 2); }), "limit", {"whileLoop", "maxTrips = 2"}));
  EXPECT_TRUE(isError(errorOf([&] { halve(2, 0); }), "limit", {"whileLoop", "maxTrips = 0"}));
}

TEST(NestedConditions, LanesAndGradientsSeeOnlyTheBodysTrips) {
  for (const std::optional<double> checkpoints : {std::optional<double>(), std::optional(2.0)}) {
    const Result result = run({{0.5, 7, 2, 100}}, [&](const Xs& in) {
      return vmap(in, [&](const Xs& lane) {
        const auto f = [&](X x) { return halveWhile(x, exceedsOne, {.checkpoints = checkpoints}); };
        return Xs{f(lane[0]), grad(lane[0], f)};
      });
    });
    EXPECT_EQ(result.outputs, (Outputs{{0.5, 7.0 / 8, 1, 100.0 / 128}, {1, 1.0 / 8, 1.0 / 2, 1.0 / 128}}));
  }
}

TEST(NestedConditions, InvariantsLeaveTheBody) {
  const Result result = run({{64}, ramp(8, 0, 1)}, [](const Xs& in) {
    return whileLoop(
        in, [](const Xs& s) { return exceedsOne(s[0]); },
        [&](const Xs& s) {
          return Xs{s[0] / 2, s[1] + op("exp", {in[1]})};
        });
  });
  EXPECT_EQ(result.runsOf("exp"), 1) << result.plan;
}

TEST(NestedConditions, ProgressCountsTheBodysTrips) {
  const GraphPtr graph = record({}, [](const Xs&) {
    return whileLoop(
        {32.0}, [](const Xs& s) { return exceedsOne(s[0]); },
        [](const Xs& s) {
          builder().print("body", {});
          return Xs{s[0] / 2};
        });
  });
  core::Run run(core::compileProgram(*graph, {}, core::makeCpuDevice()));
  std::vector<int64_t> seen;
  run.setPrintSink([&](const std::string&) { seen.push_back(run.progress().trips); });
  run.complete();
  EXPECT_EQ(seen, (std::vector<int64_t>{0, 1, 2, 3, 4}));
}

TEST(NestedConditions, ALoopThatPlainlyCannotEndIsNotDeadCode) {
  const auto ends = [](double x) {
    const GraphPtr graph = record({}, [&](const Xs&) {
      whileLoop(
          {x}, [](const Xs& s) { return exceedsOne(s[0]); }, [](const Xs& s) { return s; });
      return Xs{0.0};
    });
    core::Run run(core::compileProgram(*graph, {}, core::makeCpuDevice()));
    run.start();
    return run.advance(100'000);
  };
  EXPECT_TRUE(ends(1));
  EXPECT_FALSE(ends(2));
}

}  // namespace
}  // namespace gyre::sketch
