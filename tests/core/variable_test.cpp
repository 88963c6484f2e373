// Variables, `recompute` and effects.
#include "sketch_checks.hpp"

namespace gyre::sketch {
namespace {

Numbers held(const VariablePtr& variable) { return numbersOf(variable->view()); }

TEST(Variables, RecomputeFollowsTheVariableInEveryLoop) {
  using Trip = std::function<Xs()>;
  const auto writeRows = [](const Xs& rows, X index, const Xs& state) {
    return Xs{op("update", {state[0], index, rows[0]}), op("update", {state[1], index, rows[1]})};
  };
  const std::vector<std::function<Xs(const Trip&)>> loops{
      [](const Trip& trip) {
        return scan({}, {}, [&](const Xs&) { return trip(); }, {.length = core::Attr::Entry{3}});
      },
      [&](const Trip& trip) {
        return forLoop(3, Xs(2, zeros({3})), [&](X i, const Xs& s) { return writeRows(trip(), i, s); });
      },
      [](const Trip& trip) {
        const Xs last = whileLoop(
            {0.0}, [](const Xs& s) { return s[0] < 3; },
            [&](const Xs& s) {
              const Xs rows = trip();
              return Xs{s[0] + 1, rows[0], rows[1]};
            });
        return Xs{last[1], last[2]};
      }};
  for (const auto& loop : loops) {
    const VariablePtr v = variable(tensor({0}));
    const Result result = run({}, [&](const Xs&) {
      const X f = op("square", {v});
      return loop([&] {
        builder().assignAdd(v, X(1));
        return Xs{f, recompute(f)};
      });
    });
    EXPECT_EQ(result.outputs, (Outputs{{0, 0, 0}, {1, 4, 9}}));
  }
}

TEST(Variables, AReadIsNotChangedByALaterWrite) {
  const VariablePtr a = variable(tensor({2}));
  const Result result = run({}, [&](const Xs&) {
    const X c = a + 1;
    builder().assign(a, a * 10);
    return Xs{c};
  });
  EXPECT_EQ(result.outputs, (Outputs{{3}}));
  EXPECT_EQ(held(a), Numbers{20});
}

TEST(Variables, TenThousandTripsMakeTheGraphOfThree) {
  const VariablePtr v = variable(tensor({0}));
  const auto counting = [&](double trips) {
    return record({}, [&](const Xs&) {
      return whileLoop(
          {0.0}, [&](const Xs& s) { return s[0] < trips; },
          [&](const Xs& s) {
            builder().assignAdd(v, X(1));
            return Xs{s[0] + 1};
          });
    });
  };
  EXPECT_EQ(counting(10'000)->nodes.size(), counting(3)->nodes.size());
  EXPECT_EQ(run(counting(10'000), {}).outputs, (Outputs{{10'000}}));
  EXPECT_EQ(held(v), Numbers{10'000});
}

TEST(Variables, RecomputedWorkIsSkippedWhileNothingIsAssigned) {
  const VariablePtr v = variable(tensor(Numbers(64, 1)));
  const Result result = run({ramp(64, 0, 1)}, [&](const Xs& in) {
    const X f = op("max", {op("abs", {op("fft", {v})})}) + op("take", {op("cumsum", in), 2});
    return forLoop(100, {0.0}, [&](X i, const Xs& s) {
      cond(
          op("equal", {op("mod", {i, 25}), 10}),
          [&] {
            builder().assign(v, v * 2);
            return Xs{};
          },
          [] { return Xs{}; });
      return Xs{s[0] + recompute(f)};
    });
  });
  EXPECT_EQ(result.outputs, (Outputs{{64 * (10 + 25 * (2 + 4 + 8) + 15 * 16) + 300}}));
  EXPECT_EQ(result.runsOf("fft"), 5) << result.plan;
  EXPECT_EQ(result.runsOf("cumsum"), 1);
}

TEST(Variables, AssignAtCostsARow) {
  const VariablePtr v = variable(tensor(Numbers(100'000, 0), {1000, 100}));
  const Result result = run({ramp(100, 0, 1)}, [&](const Xs& in) {
    return forLoop(10, {}, [&](X i, const Xs&) {
      builder().assignAt(v, i + 1, op("take", {v, i}) + in[0]);
      return Xs{};
    });
  });
  const Numbers all = held(v);
  EXPECT_EQ(Numbers(all.begin() + 1000, all.begin() + 1100), ramp(100, 0, 10));
  EXPECT_LT(result.elements(), 5000) << result.plan;
  EXPECT_LT(result.peakBytes, 100'000U);
}

TEST(Variables, AFailedCallChangesNothing) {
  const VariablePtr whole = variable(tensor({1}));
  const VariablePtr rows = variable(tensor(Numbers(1000, 0)));
  const auto program = [&](const Xs& in) {
    return forLoop(in[0], {}, [&](X i, const Xs&) {
      builder().assignAdd(whole, X(1));
      builder().assignAt(rows, i * 200, X(7));
      builder().assertThat(i < 3, "too far");
      return Xs{};
    });
  };
  EXPECT_TRUE(isError(errorOf([&] { run({{5}}, program); }), "assert", {"too far"}));
  EXPECT_EQ(held(whole), Numbers{1});
  EXPECT_EQ(held(rows), Numbers(1000, 0));
  run({{1}}, program);
  Numbers expected(1000, 0);
  expected[0] = 7;
  EXPECT_EQ(held(whole), Numbers{2});
  EXPECT_EQ(held(rows), expected);
}

TEST(Variables, EffectsInAConditionHappenOnceForEachTest) {
  const VariablePtr tests = variable(tensor({0}));
  const Result result = run({}, [&](const Xs&) {
    return whileLoop(
        {0.0},
        [&](const Xs& s) {
          builder().assignAdd(tests, X(1));
          builder().print("test", {s[0]});
          return s[0] < 2;
        },
        [&](const Xs& s) {
          builder().print("body", {X(tests)});
          return Xs{s[0] + 1};
        });
  });
  EXPECT_EQ(result.printed, (std::vector<std::string>{"test 0", "body 1", "test 1", "body 2", "test 2"}));
  EXPECT_EQ(held(tests), Numbers{3});
}

TEST(Variables, RecomputeReplacesAndLeavesSnapshots) {
  const VariablePtr v = variable(tensor({2}));
  const Result result = run({{10}}, [&](const Xs& in) {
    const X f = X(builder().snapshot(v * 100)) + v * in[0];
    builder().assign(v, X(3));
    return Xs{recompute(f), recompute(f, {{in[0].value, X(1).value}}), recompute(f, {{v, X(5).value}})};
  });
  EXPECT_EQ(result.outputs, (Outputs{{230}, {203}, {250}}));
}

TEST(Variables, RecomputeRefusesWhatItCannotRepeat) {
  const VariablePtr v = variable(tensor({2}), "w");
  run({}, [&](const Xs&) {
    const X last = forLoop(2, {0.0}, [&](X, const Xs& s) {
      builder().assignAdd(v, X(1));
      return Xs{s[0] + v};
    })[0];
    const X eager = builder().constant(std::make_shared<core::Tensor>(tensor({4})), true);
    EXPECT_TRUE(isError(errorOf([&] { recompute(last + 1); }), "value", {"recompute", "forLoop", "'w'"}));
    EXPECT_TRUE(isError(errorOf([&] { recompute(eager + v); }), "value", {"recompute", "eagerly"}));
    return Xs{};
  });
}

TEST(Variables, RecomputeRefusesAGradientOnlyIfItFlowsThroughAWrite) {
  const VariablePtr v = variable(tensor({2}));
  const VariablePtr w = variable(tensor({0}), "w");
  const Result result = run({{3}}, [&](const Xs& in) {
    const auto slope = [&](bool flows) {
      return grad(in[0], [&](X x) {
        forLoop(1, {}, [&](X, const Xs&) {
          builder().assign(w, flows ? x * v : X(v));
          return Xs{};
        });
        return x * w;
      });
    };
    const X through = slope(true);
    EXPECT_TRUE(isError(errorOf([&] { recompute(through); }), "value", {"recompute", "gradient", "'w'"}));
    const X beside = slope(false);
    builder().assign(w, X(7));
    return Xs{through, beside, recompute(beside)};
  });
  EXPECT_EQ(result.outputs, (Outputs{{12}, {2}, {7}}));
}

TEST(Variables, RecomputeInsideGradStopsAtTheArgument) {
  const VariablePtr v = variable(tensor({2}));
  const Result result = run({}, [&](const Xs&) {
    return Xs{grad(v + 1, [&](X x) {
      const X f = x * x * v;
      builder().assign(v, X(10));
      return recompute(f);
    })};
  });
  EXPECT_EQ(result.outputs, (Outputs{{60}}));
}

}  // namespace
}  // namespace gyre::sketch
