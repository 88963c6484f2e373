// Primitives and public ops with several results, through every pass and the file.
#include <gtest/gtest.h>

#include <cmath>

#include "cpu/cpu_device.hpp"
#include "io/graph_file.hpp"
#include "several_results.hpp"
#include "sketch_checks.hpp"

namespace gyre::sketch {
namespace {

class SeveralResults : public testing::Test {
  TestOps ops_;
};

Xs all(std::string_view name, const Xs& operands, Attrs attrs = {}) {
  const core::Values results = builder().applyAll(name, valuesOf(operands), std::move(attrs));
  return {results.begin(), results.end()};
}

std::vector<core::Tensor> pairOf(const Numbers& a, const Numbers& b) {
  std::vector<core::Tensor> vectors;
  for (const Numbers& numbers : {a, b})
    vectors.push_back(tensor(numbers, {static_cast<int64_t>(numbers.size())}));
  return vectors;
}

X total(X x) { return op("sum", {x}); }

void expectClose(const Outputs& found, const Outputs& expected, double tolerance = 1e-12) {
  ASSERT_EQ(found.size(), expected.size());
  for (size_t output = 0; output < found.size(); ++output)
    EXPECT_TRUE(isNear(found[output], expected[output], tolerance)) << output;
}

TEST_F(SeveralResults, ComeFromOneStep) {
  const Result result = run({{1, 6}, {2, 3}}, [](const Xs& in) {
    // The second call is the same work.
    return Xs{all("test.compare", in)[0], all("test.compare", in)[1], all("test.compare", in)[2]};
  });
  expectClose(result.outputs, {{2, 18}, {0.5, 2}, {1, 0}});
  EXPECT_EQ(result.tensors[2].type().dtype, DType::boolean);
  EXPECT_EQ(result.runsOf("test.compare"), 1);
}

TEST_F(SeveralResults, MayGoUnused) {
  expectClose(run({{1, 6}, {2, 3}}, [](const Xs& in) { return Xs{all("test.compare", in)[1] + 1}; }).outputs,
              {{1.5, 3}});
  const Result dead = run({{1, 6}, {2, 3}}, [](const Xs& in) {
    all("test.compare", in);
    return Xs{in[0]};
  });
  EXPECT_EQ(dead.runsOf("test.compare"), 0);
}

TEST_F(SeveralResults, HaveOpenSizesAndMayBeEmpty) {
  const Shape open{core::Size::open()};
  const GraphPtr graph = record({open, open}, [](const Xs& in) { return all("test.butterfly", in); });
  expectClose(run(graph, pairOf({5, 7}, {1, 2})).outputs, {{6, 9}, {4, 5}});
  expectClose(run(graph, pairOf({}, {})).outputs, {{}, {}});
}

TEST_F(SeveralResults, OfAComposedOpCanBeSizes) {
  const Result result = run({{1, 2, 3, 4, 5, 6}}, [](const Xs& in) {
    const Xs parts =
        all("test.copies", {op("dim", in, Attrs().setInteger("axis", 0))}, Attrs().setInteger("n", 3));
    EXPECT_EQ(parts.size(), 3U);
    return Xs{op("ones", {}, Attrs().setValue("shape", parts[2]))};
  });
  EXPECT_EQ(result.outputs[0].size(), 8U);
}

/// Both of the step's results are the loop's next state, in exchanged places.
Xs stir(const Xs& state) {
  const Xs turned = all("test.butterfly", {state[0], state[1] * 0.5});
  const Xs compared = all("test.compare", {turned[0], turned[1]});
  return {op("sin", {compared[1]}) + 3, op("cos", {compared[0]})};
}

std::pair<double, double> stirOnHost(double a, double b, int trips) {
  for (int trip = 0; trip < trips; ++trip) {
    const double sum = a + b / 2;
    const double difference = a - b / 2;
    a = std::sin(sum / difference) + 3;
    b = std::cos(sum * difference);
  }
  return {a, b};
}

double lossOnHost(double a, int trips) {
  const auto [first, second] = stirOnHost(a, 1, trips);
  return first * second;
}

double slopeOnHost(double a, int trips) {
  constexpr double kStep = 1e-6;
  return (lossOnHost(a + kStep, trips) - lossOnHost(a - kStep, trips)) / (2 * kStep);
}

X lossAfter(X a, X trips, const core::LoopOptions& options = {}) {
  const Xs last = forLoop(
      trips, {a, op("onesLike", {a})}, [](X, const Xs& state) { return stir(state); }, options);
  return total(last[0] * last[1]);
}

TEST_F(SeveralResults, AreALoopsNextState) {
  for (const bool swapBuffers : {true, false}) {
    core::CpuOptions options;
    options.plan.swapBuffers = swapBuffers;
    const GraphPtr graph = record({{2}, {2}}, [](const Xs& in) {
      return forLoop(3, in, [](X, const Xs& state) {
        const Xs turned = all("test.butterfly", state);
        return Xs{turned[1], turned[0]};
      });
    });
    // (a, b) becomes (a - b, a + b), then (-2b, 2a), then (-2b - 2a, 2a - 2b).
    expectClose(run(graph, pairOf({5, 7}, {1, 2}), core::makeCpuDevice(options)).outputs,
                {{-12, -18}, {8, 10}});
  }
}

TEST_F(SeveralResults, AreDifferentiatedInBothModes) {
  const Result result = run({{2, 2.5}}, [](const Xs& in) {
    const X tangent = op("onesLike", in);
    const core::Values forward = builder().end({lossAfter(builder().beginJvp({in[0]}, {tangent})[0], 2)});
    return Xs{grad(in[0], [](X a) { return lossAfter(a, 2); }),
              grad(in[0], [](X a) { return lossAfter(a, 2, {.checkpoints = 1}); }), forward[1]};
  });
  const Numbers slopes{slopeOnHost(2, 2), slopeOnHost(2.5, 2)};
  expectClose(result.outputs, {slopes, slopes, {slopes[0] + slopes[1]}}, 1e-6);
}

TEST_F(SeveralResults, AreDifferentiatedTwiceThroughOneOfThem) {
  const Result result = run({{3}}, [](const Xs& in) {
    // (a + 2) / (a - 2) = 1 + 4 / (a - 2), whose second derivative is 8 / (a - 2)³.
    const auto ratio = [](X a) {
      return all("test.compare", all("test.butterfly", {a, op("onesLike", {a}) * 2}))[1];
    };
    const auto cube = [](X a) { return op("pow", {all("test.butterfly", {a * 2, a})[1], 3}); };
    return Xs{grad(in[0], [&](X a) { return grad(a, ratio); }),
              grad(in[0], [&](X a) { return grad(a, cube); })};
  });
  expectClose(result.outputs, {{8}, {18}});
}

TEST_F(SeveralResults, AreBatchedWhereLanesPartWays) {
  const Result result = run({{2, 2.5, 3}, {2, 0, 1}}, [](const Xs& in) {
    return vmap(in, [](const Xs& lane) {
      return Xs{lossAfter(lane[0], lane[1]), grad(lane[0], [&](X a) { return lossAfter(a, lane[1]); })};
    });
  });
  expectClose(result.outputs,
              {{lossOnHost(2, 2), lossOnHost(2.5, 0), lossOnHost(3, 1)},
               {slopeOnHost(2, 2), slopeOnHost(2.5, 0), slopeOnHost(3, 1)}},
              1e-6);
}

TEST_F(SeveralResults, AreRecomputedAndSkipped) {
  const VariablePtr held = variable(tensor({1, 2}));
  const Result result = run({{4, 8}}, [&](const Xs& in) {
    const Xs compared = all("test.compare", {in[0], held});
    const X both = compared[0] + compared[1];
    return forLoop(4, {zeros({2})}, [&](X index, const Xs& state) {
      const auto doubling = [&] {
        builder().assign(held, X(held) * 2);
        return Xs{};
      };
      cond(op("equal", {index, 2}), doubling, [] { return Xs{}; });
      return Xs{state[0] + recompute(both)};
    });
  });
  expectClose(result.outputs, {{2 * (4 + 4) + 2 * (8 + 2), 2 * (16 + 4) + 2 * (32 + 2)}});
  EXPECT_EQ(result.runsOf("test.compare"), 2);
}

TEST_F(SeveralResults, AreSavedAndLoaded) {
  const core::Buffer file = core::saveGraph(*record({{2}, {2}}, [](const Xs& in) {
    return Xs{all("test.copies", {all("test.compare", in)[1]}, Attrs().setInteger("n", 2))[1],
              all("test.butterfly", in)[1]};
  }));
  expectClose(run(core::loadGraph({file.data(), file.size()}), pairOf({1, 6}, {2, 3})).outputs,
              {{1.5, 3}, {-1, 3}});
}

}  // namespace
}  // namespace gyre::sketch
