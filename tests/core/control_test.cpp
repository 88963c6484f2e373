// Loops and branches: the faults that other runtimes have had, and the errors. Random programs cover the
// rest.
#include "sketch_checks.hpp"

namespace gyre::sketch {
namespace {

TEST(Control, AnOuterValueIsSeenAtAnyDepth) {
  const Result result = run({{2}, {7}}, [](const Xs& in) {
    return whileLoop(
        {0.0, 0.0}, [&](const Xs& s) { return s[0] < in[1]; },
        [&](const Xs& s) -> Xs {
          const Xs inner = forLoop(s[0], {s[1]}, [&](X i, const Xs& t) {
            return cond(
                i < in[0], [&] { return Xs{t[0] + in[0]}; }, [&] { return Xs{t[0] + s[0]}; });
          });
          return {s[0] + 1, inner[0]};
        });
  });
  double expected = 0;
  for (int outer = 0; outer < 7; ++outer) {
    for (int inner = 0; inner < outer; ++inner) expected += inner < 2 ? 2 : outer;
  }
  EXPECT_EQ(result.outputs, (Outputs{{7}, {expected}}));
}

TEST(Control, StateMayKeepTheLastValueOfAVectorThatIsBeingFilled) {
  for (const size_t size : {2, 5, 16, 17}) {
    const Numbers start = ramp(size, 0, 1);
    const Result result = run({start}, [&](const Xs& in) {
      return forLoop(static_cast<double>(size), {in[0], in[0]}, [](X i, const Xs& state) {
        return Xs{state[1], op("update", {state[1], i, 99})};
      });
    });
    Numbers previous(size, 99);
    previous.back() = start.back();
    EXPECT_EQ(result.outputs, (Outputs{previous, Numbers(size, 99)}));
  }
}

TEST(Control, AFunctionOfStateThatNeverChangesLeavesTheLoopOneRoutine) {
  const Result entry = run({{1, 4}}, [](const Xs& in) {
    return forLoop(10, in, [](X, const Xs& state) {
      const X fixed = op("take", {state[0], 1});
      return Xs{op("stack", {op("take", {state[0], 0}) + op("sqrt", {fixed}), fixed})};
    });
  });
  EXPECT_EQ(entry.outputs, (Outputs{{21, 4}}));
  EXPECT_TRUE(loopsAreRoutines(entry));
  const Result branch = run({{4}, {0}}, [](const Xs& in) {
    return forLoop(3, in, [](X, const Xs& state) {
      return Xs{cond(
                    X(1) < 0, [&] { return Xs{state[1]}; }, [&] { return Xs{state[0]}; })[0],
                op("sqrt", {state[0]})};
    });
  });
  EXPECT_EQ(branch.outputs, (Outputs{{4}, {2}}));
  EXPECT_TRUE(loopsAreRoutines(branch));
}

TEST(Control, StateMaySwapOrRepeat) {
  for (const size_t size : {1, 3, 100}) {
    const Numbers a = ramp(size, 1, 1);
    const Numbers b = ramp(size, -1, -1);
    const Result swapped = run({a, b}, [](const Xs& in) {
      return forLoop(5, in, [](X, const Xs& s) { return Xs{s[1], s[0]}; });
    });
    EXPECT_EQ(swapped.outputs, (Outputs{b, a}));
    const Result repeated = run({a}, [](const Xs& in) {
      return forLoop(3, {in[0], in[0]}, [](X, const Xs& s) { return Xs(2, s[0] + s[1]); });
    });
    EXPECT_EQ(repeated.outputs, Outputs(2, ramp(size, 8, 8)));
  }
}

TEST(Control, AnUpdateLeavesTheOldValueToThoseWhoNeedIt) {
  const Result result = run({Numbers(100, 1)}, [](const Xs& in) {
    const Xs last = forLoop(3, {in[0], 0.0}, [](X i, const Xs& s) {
      const X updated = op("update", {s[0], i, 10});
      return Xs{updated, s[1] + op("sum", {updated}) - op("sum", {s[0]})};
    });
    return Xs{last[1], op("sum", {last[0]}), op("sum", {in[0]})};
  });
  EXPECT_EQ(result.outputs, (Outputs{{27}, {127}, {100}}));
}

TEST(Control, WritingARowCostsARow) {
  const Result result = run({ramp(100, 0, 1)}, [](const Xs& in) {
    const Xs last = forLoop(1000, {zeros({1000, 100})}, [&](X i, const Xs& s) {
      return cond(
          i < 900,
          [&] {
            return Xs{op("update", {s[0], i, in[0] + op("take", {s[0], op("maximum", {i - 1, 0.0})})})};
          },
          [&] { return s; });
    });
    return Xs{op("take", {last[0], 899})};
  });
  EXPECT_EQ(result.outputs[0], ramp(100, 0, 900));
  EXPECT_LT(result.elements(), 6 * 1000 * 100) << result.plan;
}

TEST(Control, WhatMayFailStaysInALoopOfNoTripsOrABranchNotTaken) {
  const auto program = [](const Xs& in) {
    const X fromLoop = forLoop(in[2], {0.0}, [&](X, const Xs& s) {
      return Xs{s[0] + op("take", {in[0], in[1]})};
    })[0];
    return cond(
        0.0 < in[2],
        [&] {
          return Xs{op("take", {in[0], in[1] + 1})};
        },
        [&] { return Xs{fromLoop}; });
  };
  EXPECT_EQ(run({{1, 2, 3}, {99}, {0}}, program).outputs, (Outputs{{0}}));
  EXPECT_TRUE(isError(errorOf([&] { run({{1, 2, 3}, {99}, {1}}, program); }), "value", {"take", "99"}));
}

TEST(Control, DeadWorkIsDroppedCommonWorkSharedAndInvariantsHoisted) {
  const Result result = run({ramp(64, 0, 1)}, [](const Xs& in) {
    return Xs{forLoop(10, {in[0], in[0]}, [&](X, const Xs& s) {
      const X invariant = op("abs", {op("fft", {in[0]})});
      return Xs{op("cumsum", {s[0]}) - op("cumsum", {s[0]}) + invariant, op("sort", {s[1]})};
    })[0]};
  });
  EXPECT_EQ(result.runsOf("fft"), 1) << result.plan;
  EXPECT_EQ(result.runsOf("cumsum"), 10);
  EXPECT_EQ(result.runsOf("sort"), 0);
}

TEST(Control, WeakStateTakesTheTypeThatTheBodyReturns) {
  const GraphPtr graph = record({{}}, [](const Xs& in) {
    const X single = as(in[0], DType::float32);
    return forLoop(3, {0.0, 0.0, 0.0, 1}, [&](X i, const Xs& s) {
      return Xs{s[1] * 2, s[1] + single, i, s[3] * 2};
    });
  });
  std::vector<DType> types;
  for (const core::Value output : graph->root().results) types.push_back(graph->type(output).dtype);
  EXPECT_EQ(types, (std::vector{DType::float32, DType::float32, DType::int32, DType::float64}));
  std::vector<core::Tensor> inputs;
  inputs.push_back(tensor({1.5}));
  EXPECT_EQ(run(graph, inputs).outputs, (Outputs{{6}, {4.5}, {2}, {8}}));
}

TEST(Control, ScanRunsEitherWayAndOverNothing) {
  const auto sums = [](bool reverse) {
    return [=](const Xs& in) {
      return scan({0.0}, in, [](const Xs& s) { return Xs{s[0] + s[1], s[0]}; }, {.reverse = reverse});
    };
  };
  EXPECT_EQ(run({{1, 2, 3}}, sums(false)).outputs, (Outputs{{6}, {0, 1, 3}}));
  EXPECT_EQ(run({{1, 2, 3}}, sums(true)).outputs, (Outputs{{6}, {5, 3, 0}}));
  EXPECT_EQ(run({Numbers{}}, sums(false)).outputs, (Outputs{{0}, {}}));
}

TEST(Control, ALoopOverScalarsWalksAlongVectorsInOneRoutine) {
  const Numbers xs = ramp(5000, 1, 1);
  const Result result = run({xs}, [](const Xs& in) {
    const auto trip = [](const Xs& s) { return Xs{s[0] / 2 + s[1], s[0], s[1] < s[2]}; };
    const Xs filtered = scan({0.0}, {in[0], op("flip", in)}, trip, {.reverse = true});
    const Xs sums = forLoop(4999, in, [&](X i, const Xs& s) {
      return Xs{op("update", {s[0], i + 1, op("take", {s[0], i}) + op("take", {in[0], i + 1})})};
    });
    return Xs{filtered[1], filtered[2], sums[0]};
  });
  Outputs expected(3, Numbers(xs.size()));
  double state = 0;
  for (size_t index = xs.size(); index-- > 0; state = state / 2 + xs[index]) {
    expected[0][index] = state;
    expected[1][index] = index < 2500 ? 1 : 0;
    expected[2][index] = xs[index] * (xs[index] + 1) / 2;
  }
  EXPECT_EQ(result.outputs, expected);
  EXPECT_TRUE(loopsAreRoutines(result));
}

TEST(Control, ALoopOverTinyTensorsIsOneRoutine) {
  const Numbers forces = ramp(2000, 0, 1.0 / 64);
  const Result result = run({{1, 0}, {0.5, 0.25, -0.25, 0.5}, forces}, [](const Xs& in) {
    const X matrix = op("reshape", {in[1]}, Attrs().setShape("shape", {2, 2}));
    return scan({in[0]}, {in[2]}, [&](const Xs& s) {
      const X turned = op("matmul", {op("transpose", {matrix}), op("scatterAdd", {s[0], 1, s[1]})});
      const Xs next = cond(
          op("max", {turned}) < 5, [&] { return Xs{turned}; },
          [&] {
            return Xs{op("update", {op("flip", {turned}), 0.0, -1})};
          });
      return Xs{next[0], op("sum", next)};
    });
  });
  Numbers state{1, 0};
  Numbers sums;
  for (const double force : forces) {
    state[1] += force;
    state = {0.5 * state[0] - 0.25 * state[1], 0.25 * state[0] + 0.5 * state[1]};
    if (std::max(state[0], state[1]) >= 5) state = {-1, state[0]};
    sums.push_back(state[0] + state[1]);
  }
  EXPECT_EQ(result.outputs, (Outputs{state, sums}));
  EXPECT_EQ(result.runsOf("matmul"), 2000);
  EXPECT_TRUE(loopsAreRoutines(result));
}

TEST(Control, AWalkPastTheEndIsStillAnError) {
  const auto sum = [](const Xs& in) {
    return forLoop(3, {0.0}, [&](X i, const Xs& s) { return Xs{s[0] + op("take", {in[0], i + 1})}; });
  };
  EXPECT_TRUE(isError(errorOf([&] { run({{1, 2, 3}}, sum); }), "value", {"take", "3"}));
}

TEST(Control, CollectGivesARowForEachTrip) {
  const auto halve = [](const Xs& in) {
    return whileLoop(
        in, [](const Xs& s) { return 1 < s[0]; },
        [](const Xs& s) {
          return Xs{s[0] / 2, s[0]};
        });
  };
  EXPECT_EQ(run({{8}}, halve).outputs, (Outputs{{1}, {8, 4, 2}}));
  EXPECT_EQ(run({{1}}, halve).outputs, (Outputs{{1}, {}}));
  EXPECT_TRUE(isError(errorOf([&] { run({{8}}, [&](const Xs& in) { return Xs{halve(in)[1] + 1}; }); }),
                      "shape", {"collects"}));
}

TEST(Control, NeedingMoreThanMaxTripsIsAnError) {
  const auto count = [](const Xs& in) {
    return whileLoop(
        {0.0}, [&](const Xs& s) { return s[0] < in[0]; }, [](const Xs& s) { return Xs{s[0] + 1}; },
        {.maxTrips = core::Attr::Entry{5}});
  };
  EXPECT_EQ(run({{5}}, count).outputs, (Outputs{{5}}));
  EXPECT_TRUE(isError(errorOf([&] { run({{6}}, count); }), "limit", {"whileLoop", "maxTrips = 5"}));
}

TEST(Control, AStateThatChangesIsNamedByItsPath) {
  const auto grow = [](const Xs& in) {
    return forLoop(2, in,
                   [](X, const Xs& s) {
                     return Xs{op("concat", {s[0], s[0]})};
                   },
                   {.paths = {"state.u"}});
  };
  EXPECT_TRUE(isError(errorOf([&] { run({{1, 2}}, grow); }), "shape", {"forLoop", "state.u", "[2]", "[4]"}));
}

TEST(Control, AValueCannotLeakOutOfItsLoopAndTheBuilderWorksOn) {
  const Result result = run({{1}}, [](const Xs& in) {
    core::Value leaked;
    Xs last = forLoop(2, in, [&](X, const Xs& s) { return Xs{leaked = s[0] * 3}; });
    EXPECT_TRUE(isError(errorOf([&] { op("neg", {leaked}); }), "scope", {"neg"}));
    return last;
  });
  EXPECT_EQ(result.outputs, (Outputs{{9}}));
}

Xs nest(int depth, const Xs& state) {
  if (depth == 0) return {state[0] + 1};
  return whileLoop(
      state, [](const Xs& s) { return s[0] < 1; }, [&](const Xs& s) { return nest(depth - 1, s); });
}

TEST(Control, NestingHasALimit) {
  EXPECT_EQ(run({{0}}, [](const Xs& in) { return nest(core::kMaxDepth, in); }).outputs, (Outputs{{1}}));
  EXPECT_TRUE(isError(errorOf([] { run({{0}}, [](const Xs& in) { return nest(core::kMaxDepth + 1, in); }); }),
                      "limit"));
}

TEST(Control, DeepNestsAreDifferentiatedAndBatched) {
  const std::function<X(int, X)> deep = [&](int depth, X x) -> X {
    if (depth == 0) return x * x;
    return whileLoop(
        {x, 0.0},
        [](const Xs& s) {
          return s[1] < op("minimum", {s[0], 1});
        },
        [&](const Xs& s) {
          return Xs{deep(depth - 1, s[0]), s[1] + 1};
        })[0];
  };
  EXPECT_EQ(
      run({{3}}, [&](const Xs& in) { return Xs{grad(in[0], [&](X x) { return deep(40, x); })}; }).outputs,
      (Outputs{{6}}));
  EXPECT_EQ(
      run({{3, -2}}, [&](const Xs& in) { return vmap(in, [&](const Xs& x) { return Xs{deep(40, x[0])}; }); })
          .outputs,
      (Outputs{{9, -2}}));
}

}  // namespace
}  // namespace gyre::sketch
