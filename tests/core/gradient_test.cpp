// What gradients through loops store, and their hard cases. Random programs and the op table check the rest.
#include "base/memory.hpp"
#include "io/graph_file.hpp"
#include "sketch_checks.hpp"

namespace gyre::sketch {
namespace {

/// Multiplies by x until the product reaches 100.
X powerPast100(X x) {
  return whileLoop(
      {1, as(0.0, DType::int32)}, [](const Xs& s) { return s[0] < 100; },
      [&](const Xs& s) {
        return Xs{s[0] * x, s[1] + 1};
      })[0];
}

X gradient(X x, int order, const std::function<X(X)>& f) {
  return order == 0 ? f(x) : grad(x, [&](X inner) { return gradient(inner, order - 1, f); });
}

TEST(Gradients, OfAnyOrderThroughALoopOfUnknownLength) {
  const Result result = run({{3}}, [](const Xs& in) {
    Xs orders;
    for (int order = 0; order < 4; ++order) orders.push_back(gradient(in[0], order, powerPast100));
    return orders;
  });
  EXPECT_EQ(result.outputs, (Outputs{{243}, {5 * 81}, {20 * 27}, {60 * 9}}));
}

TEST(Gradients, ALoopOfNoTripsPassesThemOnAndGivesItsCapturesNone) {
  const Result result = run({{0}}, [](const Xs& in) {
    return Xs{grad(in[0], [&](X x) {
      return forLoop(in[0], {x * 3}, [&](X, const Xs& s) { return Xs{s[0] * op("log", {x})}; })[0];
    })};
  });
  EXPECT_EQ(result.outputs, (Outputs{{3}}));
}

TEST(Gradients, WorkThatABranchSharesWithItsConditionGetsNoneWhenItIsNotTaken) {
  const Result result = run({{0, 0}}, [](const Xs& in) {
    return Xs{grad(in[0], [](X x) {
      const auto length = [&] { return op("sqrt", {op("sum", {x * x})}); };
      return cond(
          0.0 < length(), [&] { return Xs{length()}; }, [&] { return Xs{op("sum", {x})}; })[0];
    })};
  });
  EXPECT_EQ(result.outputs, (Outputs{{1, 1}}));
}

TEST(Gradients, AGraphSavedWithoutThemHasThemAfterLoading) {
  const core::Buffer file = core::saveGraph(*record({{}}, [](const Xs& in) {
    return forLoop(2, {0.0}, [&](X i, const Xs& s) {
      return cond(
          i < 1, [&] { return Xs{powerPast100(in[0])}; }, [&] { return Xs{s[0] * in[0]}; });
    });
  }));
  const GraphPtr loaded = core::loadGraph({file.data(), file.size()});
  const Result result = run({{3}}, [&](const Xs& in) {
    const auto call = [&](X x) -> X { return builder().call(*loaded, {x})[0]; };
    return Xs{gradient(in[0], 1, call), gradient(in[0], 2, call)};
  });
  EXPECT_EQ(result.outputs, (Outputs{{6 * 243}, {30 * 81}}));
}

TEST(Gradients, RecomputedTheyDescendOnALossBuiltOutside) {
  const VariablePtr w = variable(tensor({0, 0}));
  run({{3, -1}}, [&](const Xs& in) {
    const X loss = op("sum", {op("square", {w - in[0]})});
    const X slope = builder().gradients(loss, {w})[0];
    return forLoop(3, {}, [&](X, const Xs&) {
      builder().assign(w, w - recompute(slope) * 0.25);
      return Xs{};
    });
  });
  EXPECT_EQ(numbersOf(w->view()), (Numbers{3 * 0.875, -0.875}));
}

TEST(Gradients, ACapturedMatrixIsHeldOnce) {
  constexpr int64_t kSize = 1000;
  const Result result = run({Numbers(kSize, 1)}, [](const Xs& in) {
    const X matrix = op("eye", {}, Attrs().setSize("n", kSize)) * op("take", {in[0], 0.0});
    return Xs{grad(in[0], [&](X x) {
      return op("sum", forLoop(20, {x}, [&](X, const Xs& s) {
                  return Xs{op("abs", {op("matmul", {matrix, s[0]})})};
                }));
    })};
  });
  EXPECT_EQ(result.outputs[0], Numbers(kSize, 1));
  EXPECT_LT(result.peakBytes, 1.2 * 8 * kSize * kSize) << result.plan;
}

TEST(Gradients, ABufferThatIsWrittenByRowsIsNotStoredForEachTrip) {
  constexpr int64_t kRows = 500;
  const Result result = run({Numbers(100, 1)}, [](const Xs& in) {
    return Xs{grad(in[0], [&](X x) {
      return op("sum",
                forLoop(kRows - 1, {op("update", {zeros({kRows, 100}), 0.0, x})}, [&](X i, const Xs& s) {
                  return Xs{op("update", {s[0], i + 1, op("take", {s[0], i}) * x})};
                }));
    })};
  });
  EXPECT_EQ(result.outputs[0], Numbers(100, kRows * (kRows + 1) / 2.0));
  EXPECT_LT(result.peakBytes, 4 * 8 * kRows * 100) << result.plan;
  EXPECT_LT(result.elements(), 20 * kRows * 100) << result.plan;
}

TEST(Gradients, ThatOfAScanOverScalarsIsARoutineToo) {
  const Numbers xs = ramp(3000, -1, 1e-3);
  const Result result = run({xs}, [](const Xs& in) {
    return Xs{grad(in[0], [](X x) {
      return op("sum", {scan({0.0}, {x}, [](const Xs& s) { return Xs(2, op("sin", {s[0] + s[1]})); })[1]});
    })};
  });
  Numbers expected;
  double state = 0;
  for (const double x : xs) {
    expected.push_back(std::cos(state + x));
    state = std::sin(state + x);
  }
  double later = 0;
  for (size_t index = xs.size(); index-- > 0;) later = expected[index] *= 1 + later;
  EXPECT_TRUE(isNear(result.outputs[0], expected, 1e-10));
  EXPECT_TRUE(loopsAreRoutines(result));
}

Xs gradientOfSines(const Xs& in, double trips, std::optional<double> checkpoints) {
  return {grad(in[0], [&](X x) {
    return op("sum", {whileLoop(
                         {x, 0.0}, [&](const Xs& s) { return s[1] < trips; },
                         [](const Xs& s) {
                           return Xs{s[0] + op("sin", {s[0]}) * 1e-3, s[1] + 1};
                         },
                         {.checkpoints = checkpoints})[0]});
  })};
}

Numbers slopesOfSines(Numbers start, int trips) {
  for (double& x : start) {
    double slope = 1;
    for (int trip = 0; trip < trips; ++trip, x += std::sin(x) * 1e-3) slope *= 1 + std::cos(x) * 1e-3;
    x = slope;
  }
  return start;
}

TEST(Gradients, CheckpointsBoundTheMemoryAndTheExtraWork) {
  const Numbers start = ramp(2048, 0.1, 1e-3);
  const Result result = run({start}, [](const Xs& in) { return gradientOfSines(in, 4000, 32); });
  EXPECT_TRUE(isNear(result.outputs[0], slopesOfSines(start, 4000), 1e-10));
  EXPECT_LT(result.peakBytes, 2'000'000U);
  EXPECT_LT(result.runsOf("sin"), 5 * 4000) << result.plan;
}

TEST(Gradients, AnyNumberOfCheckpointsSuitsAnyNumberOfTrips) {
  const Numbers start{0.5, 2};
  for (const double checkpoints : {1, 2, 3, 5, 100}) {
    for (const int trips : {0, 1, 2, 3, 7, 20, 57}) {
      const Result result =
          run({start}, [&](const Xs& in) { return gradientOfSines(in, trips, checkpoints); });
      EXPECT_TRUE(isNear(result.outputs[0], slopesOfSines(start, trips))) << checkpoints << " for " << trips;
    }
  }
}

TEST(Gradients, ATapePastTheMemoryLimitSuggestsCheckpoints) {
  const Numbers start = ramp(2048, 0.1, 1e-3);
  core::setMemoryLimit(core::bytesInUse() + (uint64_t{8} << 20));
  const std::string error =
      errorOf([&] { run({start}, [](const Xs& in) { return gradientOfSines(in, 1e6, {}); }); });
  const std::string next =
      errorOf([&] { run({start}, [](const Xs& in) { return gradientOfSines(in, 10, {}); }); });
  core::setMemoryLimit(0);
  EXPECT_TRUE(isError(error, "memory", {"checkpoints"}));
  EXPECT_EQ(next, "");
}

TEST(Gradients, AbsAndAngleHaveNoneAtZero) {
  const Result result = run({Numbers(8, 0)}, [](const Xs& in) {
    return Xs{grad(in[0], [](X x) {
      const X spectrum = op("rfft", {x});
      return op("sum", {op("abs", {spectrum}) + op("angle", {spectrum})}) + op("sum", {x});
    })};
  });
  EXPECT_EQ(result.outputs[0], Numbers(8, 1));
}

TEST(Gradients, WhatCannotBeDifferentiatedIsNamed) {
  const auto errorIn = [](const std::function<X(X)>& work) {
    return errorOf([&] { run({{1, 2}}, [&](const Xs& in) { return Xs{work(in[0])}; }); });
  };
  EXPECT_TRUE(
      isError(errorIn([](X x) { return grad(x, [](X y) { return y; }); }), "shape", {"scalar", "[2]"}));
  EXPECT_TRUE(isError(errorIn([](X x) { return grad(x, [](X y) { return op("sum", {op("fft", {y})}); }); }),
                      "type", {"complex128"}));
  EXPECT_TRUE(
      isError(errorIn([](X x) { return grad(as(x, DType::int32), [](X y) { return op("mean", {y}); }); }),
              "type", {"argument 0", "int32"}));
  EXPECT_TRUE(
      isError(errorIn([](X x) -> X { return builder().gradients(op("sum", {x}), {(x + 1).value})[0]; }),
              "value", {"does not depend"}));
}

}  // namespace
}  // namespace gyre::sketch
