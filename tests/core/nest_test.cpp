// Whole loops as generated code: pausing, failing, threads, and the choice to compile.
#include "compilers.hpp"
#include "driver/compile.hpp"
#include "sketch_checks.hpp"

#ifndef __EMSCRIPTEN__
#include "threads/pool.hpp"
#endif

namespace gyre::sketch {
namespace {

using core::testing::compilingDevice;
using core::testing::interpretingDevice;
using Body = std::function<Xs(const Xs&)>;

template <class... Tensors>
std::vector<core::Tensor> inputsOf(Tensors... tensors) {
  std::vector<core::Tensor> inputs;
  (inputs.push_back(std::move(tensors)), ...);
  return inputs;
}

X whole(X x) { return as(x, DType::int32); }
X count(double size) { return op("arange", {}, Attrs().setNumber("start", size)); }

std::shared_ptr<const core::Program> programOf(const DevicePtr& device, const Body& body) {
  return core::compileProgram(*record({}, body), std::vector<Shape>{}, device);
}

TEST(Nest, PausesInAnyInnerLoopAndGoesOnFromThere) {
  // Collatz sequences of different lengths, on either side of a branch.
  const auto lengthFrom = [](X start) {
    return whileLoop(
        {start, whole(0)}, [](const Xs& s) { return 1 < s[0]; },
        [](const Xs& s) {
          const X isEven = op("equal", {op("mod", {s[0], 2}), 0});
          return Xs{op("where", {isEven, op("floorDiv", {s[0], 2}), s[0] * 3 + 1}), s[1] + 1};
        })[1];
  };
  const Body body = [&](const Xs&) {
    return forLoop(40, {zeros({20}), X(0)}, [&](X i, const Xs& s) {
      const X before = s[1] * 0.5;
      const X length = cond(
          op("mod", {i, 3}) < 1, [&] { return Xs{lengthFrom(i + 1)}; },
          [&] { return Xs{lengthFrom(i + 7) - lengthFrom(i + 2)}; })[0];
      return Xs{op("scatterAdd", {s[0], op("mod", {i, 20}), length}), before + length};
    });
  };

  const auto collatz = [](int n) {
    int steps = 0;
    for (; n > 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    return steps;
  };
  Numbers bins(20), last{0};
  for (int i = 0; i < 40; ++i) {
    const int length = i % 3 == 0 ? collatz(i + 1) : collatz(i + 7) - collatz(i + 2);
    bins[i % 20] += length;
    last[0] = last[0] * 0.5 + length;
  }

  core::Run run(programOf(compilingDevice(), body));
  for (const int64_t budget : {1, 37, 1'000'000'000}) {
    int calls = 1;
    for (run.start(); !run.advance(budget);) ++calls;
    EXPECT_EQ(numbersOf(run.output(0)), bins);
    EXPECT_EQ(numbersOf(run.output(1)), last);
    EXPECT_EQ(calls > 1000, budget == 1) << calls;
  }
}

TEST(Nest, AnEndlessInnerLoopCanBeStopped) {
  for (const Shape& lanes : {Shape{}, Shape{100}}) {
    core::Run run(programOf(compilingDevice(), [&](const Xs&) {
      const auto endless = [](const Xs& start) {
        return whileLoop(
            start, [](const Xs& t) { return -1 < t[0]; }, [](const Xs& t) { return Xs{t[0] + 1}; });
      };
      return forLoop(100, {zeros(lanes)},
                     [&](X, const Xs& s) { return lanes.empty() ? endless(s) : vmap(s, endless); });
    }));
    run.start();
    for (int call = 0; call < 5; ++call) EXPECT_FALSE(run.advance(100'000));
    EXPECT_EQ(run.progress().trips, 0);
    EXPECT_EQ(run.progress().totalTrips, 100);
  }
}

TEST(Nest, ABadIndexFailsAsItDoesStepByStepAndChangesNoVariable) {
  const std::vector<std::function<X(X, X)>> accesses{
      [](X x, X i) {
        return op("take", {x, i * 3});
      },
      [](X x, X i) {
        return op("take", {x, 0 - i * 7});
      },
      [](X x, X i) {
        return op("sum", {op("take", {x, count(37) + i})});
      },
      [](X x, X i) {
        return op("sum", {op("dynamicSlice", {x, i}, Attrs().setInteger("size", 20))});
      },
      [](X x, X i) {
        return op("sum", {op("update", {x, i * 1'000'000'000, 1})});
      },
      [](X x, X i) {
        return op("take", {x, i * 0.5});
      },
      [](X x, X i) {
        return op("sum", {op("scatterAdd", {x, count(37) + i, 1})});
      },
      [](X x, X i) {
        return op("sum", {op("scatterAdd", {x, 0 - count(37) - i, 1})});
      },
      // Only the first of these entries is used.
      [](X x, X i) {
        return op("take", {op("take", {x, op("stack", {i * 0, i * 2})}), whole(0)});
      },
  };
  for (const auto& access : accesses) {
    const VariablePtr total = variable(tensor({5}));
    const GraphPtr graph = record({{50}}, [&](const Xs& in) {
      return forLoop(100, {}, [&](X i, const Xs&) {
        builder().assignAdd(total, access(in[0], i));
        return Xs{};
      });
    });
    const auto errorOn = [&](const DevicePtr& device) {
      return errorOf([&] { run(graph, inputsOf(tensor(ramp(50, 1, 1))), device); });
    };
    EXPECT_TRUE(isError(errorOn(compilingDevice()), "value"));
    EXPECT_EQ(errorOn(compilingDevice()), errorOn(core::makeCpuDevice()));
    EXPECT_EQ(numbersOf(total->view()), Numbers{5});
  }
}

TEST(Nest, ALaneThatHasFinishedChecksNoIndex) {
  const Body search = [](const Xs& in) {
    return vmap({in[1]}, [&](const Xs& lane) {
      return whileLoop(
          {whole(lane[0])}, [](const Xs& s) { return s[0] < 30; },
          [&](const Xs& s) {
            return Xs{s[0] + whole(op("take", {in[0], s[0]}))};
          });
    });
  };
  Numbers ends;
  for (int start = 0; start < 45; ++start)
    ends.push_back(start < 30 ? start + (30 - start + 6) / 7 * 7 : start);
  const Result result = run(record({{30}, {45}}, search),
                            inputsOf(tensor(Numbers(30, 7)), tensor(ramp(45, 0, 1))), compilingDevice());
  EXPECT_EQ(result.outputs[0], ends);
  EXPECT_NE(result.plan.find("loop routine over 45 lanes"), std::string::npos) << result.plan;
}

TEST(Nest, ManyScatteredEntriesLandInOrderFromEitherEnd) {
  constexpr int kBins = 13, kCount = 43, kTrips = 3;
  Numbers indices, sums(kBins), latest(kBins);
  for (int place = 0; place < kCount; ++place) indices.push_back(place * place % (2 * kBins) - kBins);
  for (int place = 0; place < kCount; ++place) {
    const int bin = (static_cast<int>(indices[place]) + kBins) % kBins;
    sums[bin] += kTrips * place;
    latest[bin] = place;
  }
  const GraphPtr graph = record({{kCount}}, [&](const Xs& in) {
    return forLoop(kTrips, {zeros({kBins}), zeros({kBins})}, [&](X, const Xs& s) {
      return Xs{op("scatterAdd", {s[0], whole(in[0]), count(kCount)}),
                op("update", {s[1], whole(in[0]), count(kCount)})};
    });
  });
  for (const DevicePtr& device : {compilingDevice(), interpretingDevice(16), interpretingDevice(64)})
    EXPECT_EQ(run(graph, inputsOf(tensor(indices)), device).outputs, (std::vector{sums, latest}));
}

TEST(Nest, AnIndexIntoARangeIsItselfOnlyWhileItIsInRange) {
  const auto rests = [](int trips) {
    const GraphPtr graph = record({}, [&](const Xs&) {
      return forLoop(trips, {whole(0)}, [](X i, const Xs& s) {
        return Xs{s[0] + op("mod", {op("take", {whole(count(100)), i}), 7})};
      });
    });
    return run(graph, {}, compilingDevice());
  };
  const Result result = rests(100);
  EXPECT_EQ(result.outputs[0], Numbers{14 * 21 + 1});
  EXPECT_EQ(result.runsOf("take"), 0) << result.plan;
  EXPECT_TRUE(isError(errorOf([&] { rests(101); }), "value"));
}

TEST(Nest, OnlyABufferThatIsWrittenWholeAndNeverReadIsNotFilledFirst) {
  constexpr int kRows = 200;
  const auto isFilled = [](int trips, bool reads) {
    const GraphPtr graph = record({}, [&](const Xs&) {
      const X sevens = op("broadcastTo", {7}, Attrs().setShape("shape", {kRows}));
      return forLoop(trips, {sevens}, [&](X i, const Xs& s) {
        return Xs{op("update", {s[0], i, reads ? op("take", {s[0], i}) + i : i + 7})};
      });
    });
    Numbers expected(kRows, 7);
    for (int row = 0; row < trips; ++row) expected[row] += row;
    const Result result = run(graph, {}, compilingDevice());
    EXPECT_EQ(result.outputs[0], expected);
    return result.plan.find("routine over 200") != std::string::npos;
  };
  EXPECT_FALSE(isFilled(kRows, false));
  EXPECT_TRUE(isFilled(kRows - 1, false));
  EXPECT_TRUE(isFilled(kRows, true));
}

TEST(Nest, StencilsAreReadInPlaceAtAnySizeAndWidth) {
  for (const int rows : {5, 9}) {
    for (const int columns : {5, 16, 33, 131}) {
      Numbers field, expected;
      for (int place = 0; place < rows * columns; ++place) field.push_back(place * place % 17);
      for (int place = 0; place < rows * columns; ++place) {
        const int row = place / columns, column = place % columns;
        const double above = row == 0 || column + 2 >= columns ? 0 : field[place - columns + 2];
        expected.push_back(field[(row + 2) % rows * columns + (column + columns - 3) % columns] - 2 * above);
      }
      const GraphPtr graph = record({{rows, columns}}, [&](const Xs& in) {
        const auto roll = [](X x, double shift, int axis) {
          return op("roll", {x}, Attrs().setValue("shift", X(shift)).setInteger("axis", axis));
        };
        const auto from = [](X x, int start, int stop, int axis) {
          return op("slice", {x},
                    Attrs().setInteger("start", start).setInteger("stop", stop).setInteger("axis", axis));
        };
        const X padded = op("pad", {in[0]}, Attrs().setShape("widths", {2}));
        return Xs{roll(roll(in[0], -2, 0), 3, 1) - 2 * from(from(padded, 1, 1 + rows, 0), 4, 4 + columns, 1)};
      });
      for (const DevicePtr& device : {compilingDevice(), interpretingDevice(16), interpretingDevice(64)}) {
        const Result result = run(graph, inputsOf(tensor(field, {rows, columns})), device);
        EXPECT_EQ(result.outputs[0], expected);
        EXPECT_EQ(result.steps.size(), 1U) << result.plan;
      }
    }
  }
}

TEST(Nest, ALongSumLosesLittle) {
  for (const Shape& shape : {Shape{3'000'001}, Shape{1'000'003, 5}}) {
    const GraphPtr graph = record({{}}, [&](const Xs& in) {
      const X terms = op("broadcastTo", {as(in[0], DType::float32)}, Attrs().setShape("shape", shape));
      return Xs{op("sum", {terms}, Attrs().setInteger("axis", 0))};
    });
    const double exact = static_cast<double>(shape[0].value()) * double{0.1F};
    EXPECT_NEAR(run(graph, inputsOf(tensor({0.1})), compilingDevice()).outputs[0][0], exact, 1e-6 * exact);
  }
}

TEST(Nest, FormulasOutsideTheRecurrenceLeaveTheLoopWithTheSameBits) {
  const GraphPtr graph = record({{100}}, [](const Xs& in) {
    return scan({X(1)}, in, [](const Xs& s) {
      const X level = s[0] * 0.9 + op("exp", {s[1]});
      return Xs{level, op("log", {level}) * s[1]};
    });
  });
  const Result compiled = run(graph, inputsOf(tensor(ramp(100, -1, 0.03))));
  EXPECT_EQ(compiled.outputs,
            run(graph, inputsOf(tensor(ramp(100, -1, 0.03))), core::makeCpuDevice()).outputs);
  EXPECT_EQ(compiled.runsOf("exp"), 1) << compiled.plan;
  EXPECT_EQ(compiled.runsOf("log"), 1) << compiled.plan;
}

TEST(Nest, ALongChainOfOpsNeedsNoDeepStack) {
  const Result result = run({{1, 2}}, [](const Xs& in) {
    X x = in[0];
    for (int link = 0; link < 6000; ++link) x = op("flip", {x + 1});
    return Xs{x};
  });
  EXPECT_EQ(result.outputs[0], (Numbers{6001, 6002}));
}

class Refusing final : public core::code::Compiler {
 public:
  core::code::Target target() const override { return {.startCost = 1e7, .nodeCost = 1e5}; }
  std::shared_ptr<const core::code::Module> compile(
      const std::vector<core::code::Routine>& /*routines*/) const override {
    wasAsked = true;
    throw core::code::Refusal("not today");
  }

  mutable bool wasAsked = false;
};

TEST(Nest, OnlyWorkThatPaysIsCompiledAndARefusalChangesNoResult) {
  const DevicePtr device = core::makeCpuDevice({.compiler = std::make_shared<Refusing>()});
  for (const double trips : {3, 100'000}) {
    const Body body = [&](const Xs&) {
      return forLoop(trips, {zeros({2})}, [](X, const Xs& s) { return Xs{s[0] + 1}; });
    };
    const Result result = run(record({}, body), {}, device);
    EXPECT_EQ(result.outputs[0], Numbers(2, trips));
    EXPECT_NE(
        result.plan.find(trips == 3 ? "not compiled: it is too little work" : "not compiled: not today"),
        std::string::npos)
        << result.plan;
  }
}

TEST(Nest, ALoneOpIsCompiledOnlyIfItsFormulaIsLong) {
  std::vector<core::Tensor> inputs;
  inputs.push_back(tensor(Numbers(100'000, 1)));
  for (const std::string name : {"exp", "lgamma"}) {
    const auto compiler = std::make_shared<Refusing>();
    const GraphPtr graph = record({inputs[0].type().shape}, [&](const Xs& xs) { return Xs{op(name, xs)}; });
    run(graph, inputs, core::makeCpuDevice({.compiler = compiler}));
    EXPECT_EQ(compiler->wasAsked, name == "lgamma") << name;
  }
}

#ifndef __EMSCRIPTEN__
TEST(Nest, ThreadsShareLargeWorkAndReportTheFirstBadIndex) {
  const GraphPtr graph = record({{400'000}}, [](const Xs& in) {
    return Xs{op("sin", {op("take", {in[0], whole(in[0])})})};
  });
  Numbers indices = ramp(400'000, 0, 1);
  for (const size_t place : {150'000, 200'001, 399'999}) indices[place] += 1e6;
  const DevicePtr device = compilingDevice(0, core::makeThreadPool(3));
  EXPECT_NE(run(graph, inputsOf(tensor(ramp(400'000, 0, 1))), device).plan.find("for threads to share"),
            std::string::npos);
  EXPECT_TRUE(
      isError(errorOf([&] { run(graph, inputsOf(tensor(indices)), device); }), "value", {"take", "1150000"}));
}
#endif

}  // namespace
}  // namespace gyre::sketch
