#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>

#include "gyre/gyre.hpp"

namespace gyre {
namespace {

using Numbers = std::vector<double>;
using Sizes = std::vector<int64_t>;
using In = const Tensor&;

testing::AssertionResult throws(ErrorCode code, const std::string& words,
                                const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    const std::string message = error.what();
    if (error.code() == code && message.find(words) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << nameOf(error.code()) << ": " << message;
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

#define EXPECT_ERROR(code, words, ...) \
  EXPECT_TRUE(throws(ErrorCode::code, words, [&] { (void)(__VA_ARGS__); }))

TEST(CppTensor, DataKeepsItsTypeAndNumbersAreWeak) {
  const Tensor x = tensor({1.0F, 2.0F, 3.0F, 4.0F}, {2, 2});
  EXPECT_EQ(x.shape(), (Sizes{2, 2}));
  EXPECT_EQ(x.data<float>()[3], 4);
  EXPECT_EQ(x.toString(), "float32[2, 2] [[1, 2], [3, 4]]");
  EXPECT_EQ((x * 0.5).dtype(), DType::float32);
  EXPECT_EQ((x * sqrt(Tensor(2))).dtype(), DType::float32);
  EXPECT_EQ((x * std::complex(0.0, 1.0)).dtype(), DType::complex64);
  EXPECT_EQ((x * tensor(0.5)).dtype(), DType::float64);
  EXPECT_EQ((tensor(1) + 1).dtype(), DType::int32);
  EXPECT_EQ((!Tensor(std::vector{true, false})).toVector<bool>(), (std::vector{false, true}));
  EXPECT_EQ(sum(Numbers{}).item(), 0);

  EXPECT_ERROR(type, "toVector converts", x.data<double>());
  EXPECT_ERROR(shape, "one element", x.item());
  EXPECT_ERROR(type, "fractional", Tensor(1.5).item<int32_t>());
  EXPECT_ERROR(shape, "takes 12 bytes", tensor({1, 2}, {3}));
  EXPECT_ERROR(limit, "rank", tensor({1}, Sizes(9, 1)));
  EXPECT_ERROR(value, "before it was given a value", x + Tensor());
  EXPECT_ERROR(shape, "add", x + ones(3));
}

TEST(CppTensor, ARecordedOneStaysInItsScope) {
  Tensor leaked;
  compile([&](In x) { return leaked = x + 1; })(1);
  EXPECT_ERROR(scope, "has no data", leaked.item());
  EXPECT_ERROR(scope, "another graph", leaked + 1);
  EXPECT_ERROR(scope, "outside the loop", compile([&] {
                 forLoop(2, [&](In i) { leaked = i; });
                 return leaked;
               })());
}

TEST(CppLoop, StateIsAnyTree) {
  EXPECT_EQ(whileLoop([](In i) { return i < 10; }, [](In i) { return i + 3; }, 0).item(), 12);

  const auto [value, trips] = whileLoop([](In x, In) { return x > 1; },
                                        [](In x, In n) {
                                          return std::tuple{x / 2, n + 1};
                                        },
                                        std::tuple{tensor(8.0F), 0});
  EXPECT_EQ(value.dtype(), DType::float32);
  EXPECT_EQ(trips.item<int32_t>(), 3);

  const auto fibonacci = forLoop(
      10,
      [](In, const auto& s) {
        return std::array{s[1], s[0] + s[1]};
      },
      std::array{0, 1});
  EXPECT_EQ(fibonacci[0].item(), 55);

  const auto rotated = forLoop(
      4,
      [](In, const std::vector<Tensor>& s) {
        return std::vector{s[1], s[2], s[0]};
      },
      std::vector<Tensor>{1, 2, 3});
  EXPECT_EQ(stack(rotated).toVector(), (Numbers{2, 3, 1}));

  const auto nested = forLoop(
      3,
      [](In i, const Named& s, In v) {
        return std::pair{Named{{"b", s["b"] * 2}, {"a", s["a"] + i}}, v + 1};
      },
      std::pair{Named{{"a", 0}, {"b", 1}}, Numbers{0, 10}});
  EXPECT_EQ(stack({nested.first["a"], nested.first["b"]}).toVector(), (Numbers{3, 8}));
  EXPECT_EQ(nested.second.toVector(), (Numbers{3, 13}));
}

TEST(CppLoop, ScansCollectsAndBranches) {
  const auto [total, sums] = scan(
      [](In s, In x) {
        return std::pair{s + x, s + x};
      },
      0, Numbers{1, 2, 3}, {.reverse = true});
  EXPECT_EQ(total.item(), 6);
  EXPECT_EQ(sums.toVector(), (Numbers{6, 5, 3}));

  const auto [last, rows] = whileLoop([](In x) { return x < 20; },
                                      [](In x) {
                                        return std::pair{x * 3, std::pair{x, -x}};
                                      },
                                      1, collect);
  EXPECT_EQ(last.item(), 27);
  EXPECT_EQ(rows.second.toVector(), (Numbers{-1, -3, -9}));

  const auto entryOrZero = compile([](In xs, In i) {
    return cond(
        i < dim(xs, 0), [&] { return xs[i]; }, [] { return 0; });
  });
  EXPECT_EQ(entryOrZero(Numbers{4, 5}, 1).item(), 5);
  EXPECT_EQ(entryOrZero(Numbers{4, 5}, 2).item(), 0);
}

TEST(CppLoop, FaultsNameTheirPlace) {
  const auto state = std::pair{1, Named{{"u", ones(2)}}};
  EXPECT_ERROR(shape, "state[1].u is float64[2]",
               forLoop(
                   1,
                   [](In, In a, const Named&) {
                     return std::pair{a, Named{{"u", ones(3)}}};
                   },
                   state));
  EXPECT_ERROR(shape, "no tensor for state[1].u",
               forLoop(
                   1,
                   [](In, In a, const Named&) {
                     return std::pair{a, a};
                   },
                   state));
  EXPECT_ERROR(shape, "has an extra result",
               cond(
                   true, [] {}, [] { return 1; }));
  EXPECT_ERROR(limit, "maxTrips",
               whileLoop([](In) { return true; }, [](In x) { return x; }, 0, {.maxTrips = 5}));
}

TEST(CppLoop, AThrowingBodyLeavesTheFunctionUsable) {
  const Variable v(0);
  const auto f = compile([&](In x) {
    try {
      forLoop(3, [&](In) {
        v.assignAdd(1);
        throw std::logic_error("mine");
      });
    } catch (const std::logic_error&) {
      v.assignAdd(10);
    }
    return x + v;
  });
  EXPECT_EQ(f(1).item(), 11);
}

TEST(CppVariable, ActsInProgramOrderAndAFailedCallChangesNothing) {
  const Variable a(2, "a");
  const auto f = compile([&](In limit) {
    Tensor c = a + 1;
    a.assign(a * 10);
    assertThat(a < limit, "too large");
    return c;
  });
  EXPECT_EQ(f(100).item(), 3);
  EXPECT_ERROR(assert, "too large", f(100));
  EXPECT_EQ(a.read().item(), 20);
  EXPECT_ERROR(scope, "outside compile", compile([] { Variable(0).read(); })());
}

TEST(CppVariable, IsCapturedOrPassedByReference) {
  const Variable counter(tensor(0));
  const Variable rows(zeros(3));
  const auto [same, trips] = whileLoop([](const Variable& c, In) { return c < 10000; },
                                       [&](const Variable& c, In n) {
                                         cond(c < 3, [&] { rows.assignAt(c, n + 5); });
                                         c.assignAdd(1);
                                         return std::pair{c, n + 1};
                                       },
                                       std::pair{counter, 0});
  EXPECT_EQ(same.handle(), counter.handle());
  EXPECT_EQ(counter.read().item(), 10000);
  EXPECT_EQ(trips.item(), 10000);
  EXPECT_EQ(rows.read().toVector(), (Numbers{5, 6, 7}));
  EXPECT_ERROR(type, "by reference",
               forLoop(
                   1, [](In, const Variable& c) { return c + 1; }, counter));
}

TEST(CppVariable, IsNamedByItsPathIfTheBodyDoesNotReturnIt) {
  const Variable v(1);
  const auto body = [](In, In x, const std::pair<Tensor, Variable>& inner) {
    return std::pair{x, std::pair{inner.first, x}};
  };
  EXPECT_ERROR(type, "forLoop: state[1][1] is a variable", forLoop(1, body, std::pair{0, std::pair{0, v}}));
}

TEST(CppVariable, MarksOnlyTheOutputsOfFunctionsThatMayRestOnIt) {
  const Variable v(2);
  const auto recomputed = [](In eager) { return compile([&] { return recompute(eager + 1); })().item(); };
  const auto writes = compile([&](In x) {
    v.assign(x);
    return x * 2;
  });
  EXPECT_EQ(recomputed(writes(3)), 7);

  const Tensor eager = v * 2;
  const Function holds = compile([&] { return eager + 1; }, {});
  EXPECT_ERROR(value, "eagerly", recomputed(holds()["output"]));
  EXPECT_EQ(recomputed(load(holds.save())()["output"]), 8);
  const Function reads = compile([&] { return v + 1; }, {});
  EXPECT_ERROR(value, "eagerly", recomputed(load(reads.save())()["output"]));
}

TEST(CppVariable, RecomputeFollowsIt) {
  const Variable v(0);
  const auto [stale, fresh, kept] = compile([&] {
    const Tensor f = square(v);
    const Tensor g = snapshot(v + 7) + v;
    const auto body = [&](None, None) {
      v.assignAdd(1);
      return std::pair{none, std::tuple{f, recompute(f), recompute(g)}};
    };
    return scan(body, none, none, {.length = 3}).second;
  })();
  EXPECT_EQ(stale.toVector(), (Numbers{0, 0, 0}));
  EXPECT_EQ(fresh.toVector(), (Numbers{1, 4, 9}));
  EXPECT_EQ(kept.toVector(), (Numbers{8, 9, 10}));
}

TEST(CppVariable, RecomputeReplacesAndIsNeverSilentlyStale) {
  const Variable v(2);
  const Tensor c = tensor(3.0);
  EXPECT_EQ(compile([&](In x) {
              return recompute(x * v + c, {.replace = {{v, 5}, {x, x + 1}, {c, 100}}});
            })(1)
                .item(),
            110);

  const auto recomputed = [](In eager) { return compile([&] { return recompute(eager + 1); })().item(); };
  EXPECT_ERROR(value, "eagerly", recomputed(v * 2));
  EXPECT_ERROR(value, "eagerly", recomputed(compile([](In x) { return x * 2; })(v)));
  EXPECT_EQ(recomputed(snapshot(v * 2)), 5);
  EXPECT_ERROR(type, "bare number", compile([](In x) { return recompute(x * 2, {.replace = {{2, 3}}}); })(1));
  EXPECT_ERROR(scope, "inside compile", recompute(c));
}

/// x to the least power that reaches 10.
Tensor power(In x) {
  return whileLoop([](In y) { return y < 10; }, [&](In y) { return y * x; }, x);
}

TEST(CppTransform, Differentiates) {
  EXPECT_EQ(grad(power)(2).item(), 32);
  EXPECT_EQ(grad(grad(power))(2).item(), 48);

  const auto f = [](const std::pair<Tensor, Tensor>& p, In, In c) { return sum(p.first * p.second) * c; };
  const auto [value, both] = compile(valueAndGrad<2, 0>(f))(std::pair{Numbers{1, 2}, 3}, tensor(1), 10);
  EXPECT_EQ(value.item(), 90);
  EXPECT_EQ(std::get<0>(both).item(), 9);
  EXPECT_EQ(std::get<1>(both).first.toVector(), (Numbers{30, 30}));

  const auto g = [](In a, In b) { return std::pair{a * b, stopGradient(a) + b}; };
  const auto [out, tangent] = jvp(g, std::pair{2, 3}, std::pair{1, 10});
  EXPECT_EQ(stack({out.first, out.second, tangent.first, tangent.second}).toVector(),
            (Numbers{6, 5, 23, 10}));
  const auto [again, pulled] = vjp(g, std::pair{2, 3}, std::pair{1, 10});
  EXPECT_EQ(stack({again.first, pulled.first, pulled.second}).toVector(), (Numbers{6, 3, 12}));

  EXPECT_ERROR(type, "integers", grad(power)(tensor(2)));
  EXPECT_ERROR(shape, "real scalar", grad([](In x) { return x; })(ones(2)));
}

TEST(CppTransform, CheckpointsKeepTheGradient) {
  const auto f = [](In x) { return forLoop(50, [](In, In y) { return sin(y); }, x, {.checkpoints = 3}); };
  double expected = 1;
  for (double y = 0.5, trip = 0; trip < 50; y = std::sin(y), ++trip) expected *= std::cos(y);
  EXPECT_NEAR(grad(f)(0.5).item(), expected, 1e-13);
}

TEST(CppTransform, GradientsTrainsVariables) {
  const Variable a(0);
  const Variable b(0);
  compile([&] {
    const Tensor loss = square(a - 1) + square(b - 2);
    forLoop(2, [&](In) {
      const auto [byA, byB] = gradients(loss, std::pair{a, b});
      a.assignAdd(-0.25 * byA);
      b.assignAdd(-0.25 * byB);
    });
  })();
  EXPECT_EQ(stack({a, b}).toVector(), (Numbers{0.75, 1.5}));
}

TEST(CppTransform, Batches) {
  EXPECT_EQ(vmap(power)(Numbers{2, 3, 20}).toVector(), (Numbers{16, 27, 20}));
  EXPECT_EQ(vmap(grad(power))(Numbers{2, 3, 20}).toVector(), (Numbers{32, 27, 1}));

  const auto f = [](const std::pair<Tensor, Tensor>& p, In scale) {
    return std::pair{(p.first + p.second) * scale, scale};
  };
  const Tensor m = tensor({1.0, 2.0, 3.0, 4.0}, {2, 2});
  const auto [perArgument, scale] =
      vmap(f, {.inAxes = {1, noAxis}, .outAxes = {0, noAxis}})(std::pair{m, m}, 5);
  EXPECT_EQ(perArgument.toVector(), (Numbers{10, 30, 20, 40}));
  EXPECT_EQ(scale.rank(), 0);
  EXPECT_EQ(vmap(f, {.inAxes = {0, 1, noAxis}})(std::pair{m, m}, 1).first.toVector(), (Numbers{2, 5, 5, 8}));
  EXPECT_ERROR(shape, "arguments[0][0] has 2 lanes, but arguments[1] has 3",
               vmap(f)(std::pair{m, m}, ones(3)));
  EXPECT_ERROR(shape, "inAxes has 4 axes", vmap(f, {.inAxes = {0, 0, 0, 0}})(std::pair{m, m}, m));
}

TEST(CppFunction, IsRecordedOncePerKindOfArguments) {
  int recordings = 0;
  const auto f = compile([&](const std::vector<Tensor>& xs, In gain) {
    ++recordings;
    return sum(concat(xs)) * gain;
  });
  EXPECT_EQ(f(std::vector{ones(2)}, 3).item(), 6);
  EXPECT_EQ(f(std::vector{ones(2)}, 4).item(), 8);
  EXPECT_EQ(recordings, 1);
  EXPECT_EQ(f(std::vector{ones(3)}, 1).item(), 3);
  EXPECT_EQ(f(std::vector{ones(2), ones(2)}, 1).item(), 4);
  EXPECT_EQ(recordings, 3);
  EXPECT_EQ(grad<1>(f)(std::vector{ones(2)}, 3).item(), 2);
  EXPECT_NE(compile([](In x) { return fft(x); }).explain(ones(8)).find("fft"), std::string::npos);
}

TEST(CppFunction, WithDeclaredInputsIsSavedAndLoaded) {
  const Variable calls(0, "calls");
  const Function original = compile(
      [&](In x, In gain) {
        calls.assignAdd(1);
        return Named{{"energy", sum(square(x)) * gain}, {"ones", ones(shapeOf(x))}};
      },
      {{"x", DType::float64, {openSize}}, {"gain", DType::float32}});
  EXPECT_EQ(original(Numbers{1, 2}, 2)["energy"].item(), 10);

  const Function f = load(original.save());
  EXPECT_EQ(f.inputs()[0].shape, Sizes{openSize});
  EXPECT_EQ(f({{"gain", 1}, {"x", tensor({1, 2, 3})}})["ones"].toVector(), (Numbers{1, 1, 1}));
  EXPECT_EQ(f.variable("calls").read().item(), 2);
  EXPECT_EQ(calls.read().item(), 1);
  EXPECT_EQ(grad([&](In x) { return f(x, 2)["energy"]; })(Numbers{1, 2}).toVector(), (Numbers{4, 8}));
  EXPECT_EQ(vmap(f)(ones({2, 3}), Numbers{1, 2})["energy"].toVector(), (Numbers{3, 6}));

  EXPECT_ERROR(value, "no input 'y'; it has 'x', 'gain'", f({{"y", 1}}));
  EXPECT_ERROR(value, "'gain' is missing", f({{"x", ones(2)}}));
  EXPECT_ERROR(shape, "input 'x'", f(1, 1));
  EXPECT_ERROR(type, "'energy', 'ones'", Tensor(f(ones(1), 1)));
  EXPECT_ERROR(shape, "shapeOf",
               compile([](In x) { return zeros(x.shape()); }, {{"x", DType::float64, {openSize}}}));
}

TEST(CppFunction, NamesItsOutputsByTheirPlaces) {
  const Function lone = compile(power, {{"x"}});
  EXPECT_EQ(lone.outputs()[0].name, "output");
  EXPECT_EQ(Tensor(compile(grad(lone), {{"x"}})(2)).item(), 32);
  const std::vector<Port> inputs{{"x"}};
  const Function nested = compile(
      [](const Named& in) {
        return std::pair{1, Named{{"y", -in["x"]}}};
      },
      inputs);
  EXPECT_EQ(nested(4)["1.y"].item(), -4);
  EXPECT_EQ(compile([] { return std::array{5, 6}; }, {})()["1"].item(), 6);
}

TEST(CppFunction, UsesFiles) {
  namespace fs = std::filesystem;
  std::string folder = testing::TempDir() + "gyre-api-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  const std::string path = folder + "/power.gyre";
  const Function f = compile(power, {{"x"}});
  compile([] {}, {}).save(path);
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(path, folder + "/link");
  f.save(folder + "/link");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(load(path)(3)["output"].item(), 27);

  fs::create_directory(folder + "/taken");
  EXPECT_ERROR(file, "cannot write", f.save(folder + "/taken"));
  EXPECT_ERROR(file, "cannot write", f.save(folder + "/no/such.gyre"));
  EXPECT_ERROR(file, "cannot read", load(folder + "/taken"));
  EXPECT_ERROR(file, "missing.gyre", load(folder + "/missing.gyre"));
  fs::resize_file(path, 100);
  EXPECT_ERROR(file, "power.gyre", load(path));
  for (const char* name : {"/link", "/power.gyre", "/taken"}) std::remove((folder + name).c_str());
  EXPECT_EQ(rmdir(folder.c_str()), 0) << "no draft is left";
}

TEST(CppRun, DevicesAgree) {
  const auto f = compile([](In x) { return abs(fft(x)); });
  const Tensor x = random::normal(random::key(1), {64, 1000});
  const Device kiss = Device::cpu({.threads = 1, .fftEngine = "kiss"});
  EXPECT_EQ(kiss.description(), "cpu, 1 thread, kiss FFT");
  const Tensor expected = f.on(Device::cpu({.threads = 1}))(x);
  EXPECT_EQ(f.on(Device::cpu({.threads = 3}))(x).toVector(), expected.toVector());
  const double gap = max(abs(f.on(kiss)(x) - expected)).item();
  EXPECT_GT(gap, 0) << "the engines round differently";
  EXPECT_LT(gap, 1e-11);
  EXPECT_LT(max(abs(f.on(Device::automatic())(x) - expected)).item(), 1e-11);
#ifndef __EMSCRIPTEN__
  EXPECT_EQ(Device::cpu({.threads = 3}).description(), "cpu, 3 threads, simd FFT");
#endif
  EXPECT_TRUE(Device::automatic().description().starts_with(Device::cpu().description()));
  try {
    EXPECT_EQ(Device::cuda().description(), "cuda");
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::device);
  }
}

TEST(CppRun, CanBeWatchedAndStopped) {
  const Variable v(0);
  const auto f = compile([&](In trips) { forLoop(trips, [&](In) { v.assign(cos(v)); }); });
  Progress seen;
  const auto stop = [&](const Progress& progress) {
    seen = progress;
    return false;
  };
  EXPECT_ERROR(aborted, "aborted", f.with({.onProgress = stop})(2e9));
  EXPECT_GT(seen.trips, 0);
  EXPECT_EQ(seen.totalTrips, 2'000'000'000);
  EXPECT_EQ(v.read().item(), 0);
}

TEST(CppRun, PrintsInOrderAndPassesOnAHandlersException) {
  const Variable v(0);
  const auto f = compile([&] {
    forLoop(2, [&](In i) {
      v.assignAdd(5);
      print("trip", i, std::pair{v, true});
    });
  });
  EXPECT_THROW(f.with({.onPrint = [](std::string_view) { throw std::logic_error("mine"); }})(),
               std::logic_error);
  std::string text;
  f.with({.onPrint = [&](std::string_view line) { (text += line) += '\n'; }})();
  EXPECT_EQ(text, "trip 0 5 true\ntrip 1 10 true\n");
}

TEST(CppRun, ACallWithNoRoomForItsOutputsChangesNoVariable) {
  const Variable calls(0);
  const auto f = compile([&](In x) {
    calls.assignAdd(1);
    print("ran");
    return ones(1 << 24) * x;
  });
  // The run takes 128 MiB, and the copy of its output as much again.
  setMemoryLimit(160 << 20);
  bool ran = false;
  EXPECT_ERROR(memory, "limit", f.with({.onPrint = [&](std::string_view) { ran = true; }})(2));
  setMemoryLimit(0);
  EXPECT_TRUE(ran);
  EXPECT_EQ(calls.read().item(), 0);
}

TEST(CppRun, SurvivesTheMemoryLimit) {
  const auto large = [] { return cumsum(ones(1 << 25, {.dtype = DType::float32})).size(); };
  setMemoryLimit(8 << 20);
  EXPECT_ERROR(memory, "limit", large());
  EXPECT_LT(memoryInUse(), 8U << 20);
  EXPECT_EQ(sum(ones(3)).item(), 3);
  setMemoryLimit(0);
}

}  // namespace
}  // namespace gyre
