// Special functions and three derivatives of each, densely over the whole range, against long double.
// GYRE_ACCURACY_SCALE=50 takes fifty times as many points.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <random>

#include "sketch.hpp"
#include "special_references.hpp"

namespace gyre::sketch {
namespace {

/// In machine epsilons, by the order of the derivative.
constexpr std::array kAllowedEpsilons{4.0, 12.0, 16.0, 24.0};

/// Of either sign: every size, the stretches where formulas change, overflow or underflow, and each side of
/// the poles, zeros and ends at whole and half numbers.
template <class T>
std::vector<T> densePoints() {
  using Limits = std::numeric_limits<T>;
  const char* scale = std::getenv("GYRE_ACCURACY_SCALE");
  const int rounds = 300 * std::max(1, scale != nullptr ? std::atoi(scale) : 1);
  std::mt19937_64 random(1);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution<double>(low, high)(random);
  };
  const double overflow = std::log(static_cast<double>(Limits::max()));
  std::vector<double> sizes{Limits::denorm_min(), Limits::min(), Limits::max(), 1 - Limits::epsilon() / 2};
  for (int round = 0; round < rounds; ++round) {
    const double gap = std::exp2(between(-Limits::digits, 0)) * (round % 2 == 0 ? 1 : -1);
    sizes.insert(
        sizes.end(),
        {std::exp2(between(Limits::min_exponent - Limits::digits, Limits::max_exponent - 0.001)),
         std::exp2(between(-30, 60)), between(0, 1), between(0, 4), between(0, 12), between(0, 42),
         between(0, overflow), overflow + between(-2, 6), 1 + gap, std::round(between(1, 60)) / 2 + gap});
  }
  std::vector<T> points;
  for (const double size : sizes) points.insert(points.end(), {static_cast<T>(size), static_cast<T>(-size)});
  std::erase(points, 0);
  return points;
}

X derivativeAt(X at, const char* name, size_t order) {
  if (order == 0) return op(name, {at});
  return builder().end(
      {derivativeAt(builder().beginJvp({at}, {op("onesLike", {at})})[0], name, order - 1)})[1];
}

/// In machine epsilons. A subnormal value counts as the least normal one, whose last place is the same.
template <class T>
double errorAt(const KnownPoint& known, size_t order, double actual) {
  using Limits = std::numeric_limits<T>;
  const long double expected = known.values[order];
  if (std::isinf(actual) && actual == static_cast<T>(expected)) return 0;
  // A derivative may overflow, or lose bits to underflow, a step before it has to.
  if (order > 0 && !(std::abs(known.values[order - 1]) + std::abs(expected) < Limits::max() / 8)) return 0;
  const long double least = order == 0 ? Limits::min() : Limits::min() / Limits::epsilon();
  const long double size = std::max({std::abs(expected), known.leastSizes[order], least});
  const auto error = static_cast<double>(std::abs(actual - expected) / size / Limits::epsilon());
  return std::isnan(error) ? INFINITY : error;
}

template <class T>
void expectDenselyAccurate(const KnownFunction& function, DType dtype, std::vector<T> points) {
  std::erase_if(points, [&](T x) { return x <= function.least || x >= function.most; });
  std::vector<core::Tensor> inputs;
  inputs.emplace_back(
      core::TensorView{{dtype, {std::ssize(points)}}, reinterpret_cast<const std::byte*>(points.data())});
  const GraphPtr graph = recordTyped({inputs[0].type()}, [&](const Xs& xs) {
    Xs derivatives;
    for (size_t order = 0; order < kAllowedEpsilons.size(); ++order)
      derivatives.push_back(derivativeAt(xs[0], function.name, order));
    return derivatives;
  });
  const std::vector<Numbers> actual = run(graph, inputs).outputs;

  std::array<std::pair<double, T>, kAllowedEpsilons.size()> worst{};
  for (size_t index = 0; index < points.size(); ++index) {
    const KnownPoint known = function.at(points[index]);
    const bool isPole =
        points[index] == std::round(points[index]) && std::isinf(known.values[2]) && points[index] < 0;
    for (size_t order = 0; order < worst.size() && !isPole; ++order)
      worst[order] = std::max(worst[order], {errorAt<T>(known, order, actual[order][index]), points[index]});
  }
  std::printf("%-9s %5.1f %5.1f %5.1f %5.1f\n", function.name, worst[0].first, worst[1].first, worst[2].first,
              worst[3].first);
  for (size_t order = 0; order < worst.size(); ++order) {
    EXPECT_LE(worst[order].first, kAllowedEpsilons[order])
        << "derivative " << order << " of " << function.name << " at "
        << testing::PrintToString(worst[order].second);
  }
}

template <class T>
void expectAllDenselyAccurate(DType dtype) {
  if (knownFunctions().empty()) GTEST_SKIP() << "the C library has no accurate long double functions";
  const std::vector<T> points = densePoints<T>();
  for (const KnownFunction& function : knownFunctions()) expectDenselyAccurate(function, dtype, points);
}

TEST(SpecialAccuracy, InSinglePrecision) { expectAllDenselyAccurate<float>(DType::float32); }
TEST(SpecialAccuracy, InDoublePrecision) { expectAllDenselyAccurate<double>(DType::float64); }

TEST(SpecialAccuracy, CubesAndPowersOfTwoAreExact) {
  Numbers roots, cubes, exponents, powers;
  for (int whole = -256; whole <= 256; ++whole) {
    roots.push_back(whole);
    cubes.push_back(whole * whole * whole);
  }
  for (int exponent = -149; exponent < 128; ++exponent) {
    exponents.push_back(exponent);
    powers.push_back(std::ldexp(1.0, exponent));
  }
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Result result = run({cubes, exponents}, [&](const Xs& xs) {
      return Xs{op("cbrt", {as(xs[0], dtype)}), op("exp2", {as(xs[1], dtype)})};
    });
    EXPECT_EQ(result.outputs[0], roots);
    EXPECT_EQ(result.outputs[1], powers);
  }
}

}  // namespace
}  // namespace gyre::sketch
