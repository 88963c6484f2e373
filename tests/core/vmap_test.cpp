// What dead lanes must not do, and what lanes cost. Random programs and the op table check the values.
#include <algorithm>

#include "sketch_checks.hpp"

namespace gyre::sketch {
namespace {

/// Each lane transforms a vector of its own, as many times as it says.
Xs transformPerLane(const Xs& in) {
  return vmap({in[0]}, [&](const Xs& lane) {
    const Xs last = whileLoop(
        {in[1] * lane[0], 0.0}, [&](const Xs& s) { return s[1] < lane[0]; },
        [](const Xs& s) {
          return Xs{op("real", {op("ifft", {op("fft", {s[0]})})}) + 1, s[1] + 1};
        });
    return Xs{op("mean", {last[0]})};
  });
}

TEST(Vmap, WorkFollowsTheSumOfTheTrips) {
  Numbers trips(256, 2);
  trips[100] = 500;
  trips[7] = 0;
  const Result result = run({trips, Numbers(64, 1)}, transformPerLane);
  Numbers expected = trips;
  for (double& value : expected) value *= 2;
  EXPECT_TRUE(isNear(result.outputs[0], expected));
  EXPECT_LE(result.elementsOf("ifft"), (254 * 2 + 500) * 64) << result.plan;
}

TEST(Vmap, NoLanesGiveEmptyResults) {
  EXPECT_EQ(run({Numbers{}, Numbers(64, 1)}, transformPerLane).outputs, (Outputs{{}}));
}

TEST(Vmap, ASharedConditionNeedsNoBookkeepingAndSharedStateNoCopies) {
  const Result result = run({ramp(50, 0, 1), Numbers(1000, 1)}, [](const Xs& in) {
    return vmap({in[0]}, [&](const Xs& lane) {
      return Xs{whileLoop(
          {0.0, in[1], 0.0}, [](const Xs& s) { return op("sum", {s[1]}) < 8000; },
          [&](const Xs& s) {
            return Xs{s[0] + s[2], s[1] * 2, lane[0]};
          })[0]};
    });
  });
  EXPECT_EQ(result.outputs[0], ramp(50, 0, 2));
  EXPECT_EQ(result.plan.find("partition"), std::string::npos) << result.plan;
  EXPECT_LT(result.peakBytes, 50 * 8000U);
}

TEST(Vmap, ADeadLaneCannotHangAnInnerLoop) {
  // With a step of 0 the inner loop would never end, and the outer one ends just before that.
  const Result result = run({{1, 4, 2}}, [](const Xs& in) {
    return vmap(in, [](const Xs& lane) {
      const auto trip = [](const Xs& s) {
        const Xs inner = whileLoop(
            {0.0}, [](const Xs& t) { return t[0] < 12; }, [&](const Xs& t) { return Xs{t[0] + s[0]}; });
        return Xs{s[0] - 1, s[1] + inner[0]};
      };
      return Xs{whileLoop(
          {lane[0], 0.0}, [](const Xs& s) { return 0.0 < s[0]; }, trip)[1]};
    });
  });
  EXPECT_EQ(result.outputs[0], (Numbers{12, 48, 24}));
}

TEST(Vmap, ADeadLaneRaisesNoErrorAndHasNoEffect) {
  const VariablePtr total = variable(tensor({0}));
  Result result = run({{0, 99, 2, -50}, {10, 20, 30}}, [&](const Xs& in) {
    return vmap({in[0]}, [&](const Xs& lane) {
      const X inRange = op("abs", {lane[0]}) < 3;
      const auto lookUp = [&] {
        builder().assertThat(inRange, "out of range");
        builder().print("lane", {lane[0]});
        builder().assignAdd(total, X(1));
        return Xs{op("take", {in[1], lane[0]})};
      };
      return cond(inRange, lookUp, [] { return Xs{-1}; });
    });
  });
  std::sort(result.printed.begin(), result.printed.end());
  EXPECT_EQ(result.outputs[0], (Numbers{10, -1, 30, -1}));
  EXPECT_EQ(result.printed, (std::vector<std::string>{"lane 0", "lane 2"}));
  EXPECT_EQ(numbersOf(total->view()), Numbers{2});
}

TEST(Vmap, ADeadLaneSpoilsNoGradient) {
  // One more trip would take the first lane to infinity, and the branch not taken has no derivative.
  const auto f = [](X x) {
    const X large = whileLoop(
        {x}, [](const Xs& s) { return s[0] < 100; }, [](const Xs& s) { return Xs{s[0] * s[0]}; })[0];
    return cond(
        x < 10, [&] { return Xs{large + op("sqrt", {10 - x})}; }, [&] { return Xs{large}; })[0];
  };
  const Numbers expected{1, 4 * 216 - 0.25};
  const Result result = run({{1e200, 6}}, [&](const Xs& in) {
    return Xs{vmap(in, [&](const Xs& lane) { return Xs{grad(lane[0], f)}; })[0], grad(in[0], [&](X all) {
                return op("sum", vmap({all}, [&](const Xs& lane) { return Xs{f(lane[0])}; }));
              })};
  });
  EXPECT_EQ(result.outputs, Outputs(2, expected));
}

TEST(Vmap, RecomputeTakesEachLanesReplacement) {
  const VariablePtr w = variable(tensor({1}));
  const Result result = run({{2, 3, 11}}, [&](const Xs& in) {
    const X start = w;
    const X f = whileLoop(
        {start}, [](const Xs& s) { return s[0] < 10; }, [&](const Xs& s) { return Xs{s[0] + start}; })[0];
    return vmap(in, [&](const Xs& lane) { return Xs{recompute(f, {{w, lane[0].value}})}; });
  });
  EXPECT_EQ(result.outputs[0], (Numbers{10, 12, 11}));
}

TEST(Vmap, MisuseIsNamed) {
  const VariablePtr w = variable(tensor({1}), "w");
  const auto errorIn = [](const std::function<void(const Xs&)>& work) {
    return errorOf([&] {
      run({{1, 2}, {1, 2, 3}}, [&](const Xs& in) {
        work(in);
        return Xs{};
      });
    });
  };
  EXPECT_TRUE(isError(errorIn([](const Xs& in) {
                        builder().beginMap(valuesOf(in), {0, 0}, {"a", "b"});
                      }),
                      "shape", {"vmap", " a ", " b ", "2", "3"}));
  EXPECT_TRUE(isError(errorIn([&](const Xs& in) {
                        vmap({in[0]}, [&](const Xs& lane) {
                          builder().assign(w, lane[0]);
                          return lane;
                        });
                      }),
                      "value", {"vmap", "'w'"}));
}

}  // namespace
}  // namespace gyre::sketch
