// Sums and products of int32 are exact or refused, and so are sizes. The references are 128-bit integers.
#include <random>

#include "sketch_checks.hpp"

namespace gyre::sketch {
namespace {

__extension__ using Wide = __int128;

constexpr double kMost = INT32_MAX, kLeast = INT32_MIN;

X integers(X x) { return as(x, DType::int32); }

/// The op's results on vectors of int32.
Numbers apply(const char* name, const std::vector<Numbers>& operands) {
  return run(operands,
             [&](Xs in) {
               for (X& x : in) x = integers(x);
               return Xs{op(name, in)};
             })
      .outputs[0];
}

testing::AssertionResult isRefused(const char* name, const std::function<void()>& work) {
  return isError(errorOf(work), "value", {name, "int32", "float64"});
}

void expectExactOrRefused(const char* name, Wide exact, const std::function<Numbers()>& compute) {
  if (exact >= INT32_MIN && exact <= INT32_MAX) {
    EXPECT_EQ(compute().back(), static_cast<double>(exact)) << name;
  } else {
    EXPECT_TRUE(isRefused(name, compute));
  }
}

TEST(IntegerSums, AreRefusedJustPastEitherEnd) {
  for (const char* name : {"sum", "cumsum"}) {
    for (const Numbers& terms :
         {Numbers{kMost, 0}, {kMost, 1}, {kLeast, 0}, {kLeast, -1}, {kLeast, kLeast}}) {
      expectExactOrRefused(name, static_cast<Wide>(terms[0] + terms[1]),
                           [&] { return apply(name, {terms}); });
    }
  }
  EXPECT_TRUE(isError(errorOf([] { apply("sum", {ramp(100000, 0, 1)}); }), "value", {"4999950000"}));
}

TEST(IntegerSums, OnlyTheResultsMustFit) {
  const Numbers thereAndBack{kMost, kMost, kMost, kLeast, kLeast, kLeast};
  EXPECT_EQ(apply("sum", {thereAndBack}), Numbers{-3});
  EXPECT_TRUE(isRefused("cumsum", [&] { apply("cumsum", {thereAndBack}); }));
  const auto bothAxes = [](const Xs& in) {
    const X cube = op("reshape", {integers(in[0])}, Attrs().setShape("shape", {2, 1, 3}));
    return Xs{op("sum", {cube}, Attrs().setIntegers("axis", {0, 2}))};
  };
  EXPECT_EQ(run({thereAndBack}, bothAxes).outputs[0], Numbers{-3});
}

// Partial sums pass 2^53 here, where float64 would round them.
TEST(IntegerSums, AreExactOverMillionsOfLargeTerms) {
  constexpr int64_t kHalf = (int64_t{1} << 22) + 3;
  const auto sum = [](const Xs& in) {
    const X column = op("reshape", {integers(in[0])}, Attrs().setShape("shape", {2, 1}));
    return Xs{op("sum", {op("broadcastTo", {column}, Attrs().setShape("shape", {2, kHalf}))})};
  };
  EXPECT_EQ(run({{kMost, 2 - kMost}}, sum).outputs[0], Numbers{2 * kHalf});
}

TEST(IntegerSums, Products) {
  EXPECT_EQ(apply("prod", {ramp(12, 1, 1)}), Numbers{479001600});
  EXPECT_TRUE(isRefused("prod", [] { apply("prod", {ramp(13, 1, 1)}); }));
  EXPECT_EQ(apply("prod", {{65536, -32768}}), Numbers{kLeast});
  EXPECT_TRUE(isRefused("prod", [] { apply("prod", {{-65536, -32768}}); }));
  Numbers huge(100, kMost);
  EXPECT_TRUE(isRefused("prod", [&] { apply("prod", {huge}); }));
  huge.back() = 0;
  EXPECT_EQ(apply("prod", {huge}), Numbers{0});
}

// Products of 62 bits cancel in pairs, and a last term decides whether the rest fits.
TEST(IntegerSums, DotsAndMatrixProductsAreExactWhateverCancels) {
  std::mt19937 engine(1);
  for (const size_t pairs : {0, 1, 40, 3000, 150'000}) {
    for (const double last : {7.0, kMost, kLeast}) {
      Numbers a(2 * pairs + 2), b(a.size());
      for (size_t pair = 0; pair < pairs; ++pair) {
        a[pair] = a[pairs + pair] = static_cast<int32_t>(engine() | 1);
        b[pair] = static_cast<int32_t>(engine() >> 1);
        b[pairs + pair] = -b[pair];
      }
      a.rbegin()[0] = last;
      a.rbegin()[1] = b.rbegin()[0] = b.rbegin()[1] = 1;
      Wide exact = 0;
      for (size_t index = 0; index < a.size(); ++index)
        exact += static_cast<Wide>(a[index]) * static_cast<Wide>(b[index]);
      for (const char* name : {"dot", "vdot", "matmul"})
        expectExactOrRefused(name, exact, [&] { return apply(name, {a, b}); });
      for (const Shape& column : {Shape{-1, 1}, Shape{1, -1, 1}}) {
        expectExactOrRefused("matmul", exact, [&] {
          return run({a, b},
                     [&](const Xs& in) {
                       return Xs{op("matmul", {integers(in[0]), op("reshape", {integers(in[1])},
                                                                   Attrs().setShape("shape", column))})};
                     })
              .outputs[0];
        });
      }
    }
  }
  EXPECT_TRUE(isRefused("dot", [] { apply("dot", {{65536}, {65536}}); }));
  EXPECT_TRUE(isRefused("dot", [] { apply("dot", {Numbers(4, kLeast), Numbers(4, kLeast)}); }));  // 2^64
}

TEST(IntegerSums, UnusedResultsAndDeadLanesDoNotFail) {
  const auto twice = [](X x) { return op("sum", {op("stack", {x, x})}); };
  const Result result = run({{1, kMost, 2}}, [&](const Xs& in) {
    const X x = integers(in[0]);
    const X unusedState = forLoop(2, {X(5), twice(x)}, [&](X, const Xs& state) {
      return Xs{state[0] + 1, twice(x)};
    })[0];
    const Xs lanes = vmap({x}, [&](const Xs& lane) -> Xs {
      const auto isSmall = [](const Xs& state) { return state[0] < 10; };
      return {cond(
                  isSmall(lane), [&] { return Xs{twice(lane[0])}; }, [&] { return lane; })[0],
              whileLoop(lane, isSmall, [&](const Xs& state) { return Xs{twice(state[0])}; })[0]};
    });
    return Xs{unusedState, lanes[0], lanes[1]};
  });
  EXPECT_EQ(result.outputs, (Outputs{{7}, {2, kMost, 4}, {16, kMost, 16}}));
  EXPECT_TRUE(isRefused("sum", [&] {
    run({{1, kMost}}, [&](const Xs& in) {
      return vmap({integers(in[0])}, [&](const Xs& lane) { return Xs{twice(lane[0])}; });
    });
  }));
}

/// Fibonacci's numbers, by a matrix product on odd trips and a sum on even ones.
Xs fibonacci(X trip, const Xs& state) {
  const X matrix = integers(builder().constant(std::make_shared<core::Tensor>(tensor({0, 1, 1, 1}, {2, 2}))));
  const X product = op("matmul", {matrix, state[0]});
  return cond(
      op("mod", {trip, 2}) < 1,
      [&] {
        return Xs{op("stack", {op("take", {state[0], 1}), op("sum", state)})};
      },
      [&] { return Xs{product}; });
}

TEST(IntegerSums, ASmallLoopStaysOneRoutineAndReportsItsFirstFailure) {
  const auto after = [](double trips) {
    return run({{0, 1}}, [&](const Xs& in) { return forLoop(trips, {integers(in[0])}, fibonacci); });
  };
  const Result last = after(45);
  EXPECT_EQ(last.outputs[0], (Numbers{1134903170, 1836311903}));
  EXPECT_TRUE(loopsAreRoutines(last));
  for (const double trips : {46, 1000})
    EXPECT_TRUE(isError(errorOf([&] { after(trips); }), "value", {"matmul: ", "2971215073"}));

  // Its condition would hold for ever on what is left after an overflow.
  const auto endless = [](const Xs& in) {
    const auto doubled = [](const Xs& state) { return Xs{op("sum", {op("stack", {state[0], state[0]})})}; };
    return whileLoop(
        {integers(in[0])},
        [](const Xs& state) {
          return op("notEqual", {state[0], 7});
        },
        doubled);
  };
  EXPECT_TRUE(isError(errorOf([&] { run({{3}}, endless); }), "value", {"sum: ", "3221225472"}));
}

TEST(IntegerSums, ABranchThatIsNotTakenDoesNotFailInASmallLoop) {
  const Result summed = run({{kMost, 1}}, [](const Xs& in) {
    return forLoop(3, {integers(in[0])}, [](X trip, const Xs& state) {
      return cond(
          trip < 5, [&] { return Xs{op("flip", state)}; }, [&] { return Xs{state[0] - op("sum", state)}; });
    });
  });
  EXPECT_EQ(summed.outputs[0], (Numbers{1, kMost}));
  EXPECT_TRUE(loopsAreRoutines(summed));
}

TEST(IntegerSums, WorkOnAnInvariantSumIsNotRepeatedOnEveryTrip) {
  const auto elementsAfter = [](double trips) {
    return run({Numbers(10000, 1)},
               [&](const Xs& in) {
                 const X counts = integers(in[0]);
                 return forLoop(trips, {0.0}, [&](X trip, const Xs& state) {
                   return Xs{state[0] + op("take", {op("cumsum", {counts}), trip}) +
                             op("max", {counts / op("sum", {counts})})};
                 });
               })
        .elements();
  };
  EXPECT_LT(elementsAfter(200), 2 * elementsAfter(2));
}

TEST(IntegerSums, ElementwiseArithmeticAndUint32Wrap) {
  EXPECT_EQ(apply("add", {{kMost}, {1}}), Numbers{kLeast});
  const Result result = run({{4294967295.0, 3}}, [](const Xs& in) {
    const X x = as(in[0], DType::uint32);
    return Xs{op("sum", {x}), op("cumsum", {x}), op("prod", {x}), op("dot", {x, x})};
  });
  EXPECT_EQ(result.outputs, (Outputs{{2}, {4294967295.0, 2}, {4294967293.0}, {10}}));
}

std::string errorAtLength(const GraphPtr& graph, size_t length) {
  std::vector<core::Tensor> inputs;
  inputs.push_back(tensor(Numbers(length)));
  return errorOf([&] { run(graph, inputs); });
}

TEST(IntegerSums, ASizeThatOverflowsIsRefused) {
  const std::vector<std::function<X(X)>> sizes{
      [](X n) { return n * n; },
      [](X n) {
        return op("floorDiv", {op("square", {n}) + 3, 1 << 30});
      },
      [](X n) {
        return op("pow", {n, 2});
      },
      [](X n) {
        return op("prod", {as(op("stack", {n, n}), DType::uint32)});
      },
      [](X n) {
        return op("max", {op("stack", {n, n}) * n});
      },
      [](X n) {
        return op("mod", {integers(as(n, DType::float64) * 1e6), 5});
      },
  };
  for (const Shape& declared : {Shape{core::Size::open()}, Shape{65536}}) {
    for (const auto& size : sizes) {
      const GraphPtr graph = record({declared}, [&](const Xs& in) {
        return Xs{
            op("arange", {}, Attrs().setValue("start", size(op("dim", in, Attrs().setInteger("axis", 0)))))};
      });
      EXPECT_TRUE(isError(errorAtLength(graph, 65536), "limit", {"size", "int32"}));
      if (declared.isOpen()) {
        EXPECT_EQ(errorAtLength(graph, 3), "");
      }
    }
  }
  const GraphPtr counted = record({{core::Size::open()}}, [](const Xs& in) {
    const X count = op("square", {op("dim", in, Attrs().setInteger("axis", 0))});
    return forLoop(count, {0.0}, [](X, const Xs& state) { return Xs{state[0] + 1}; });
  });
  EXPECT_EQ(errorAtLength(counted, 3), "");
  EXPECT_TRUE(isError(errorAtLength(counted, 65536), "limit", {"square", "4294967296"}));
  const auto notASize = [](const Xs& in) {
    return Xs{op("square", {op("dim", in, Attrs().setInteger("axis", 0))})};
  };
  EXPECT_EQ(run({Numbers(65536)}, notASize).outputs[0], Numbers{0});
}

}  // namespace
}  // namespace gyre::sketch
