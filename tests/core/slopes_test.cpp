// First and second derivatives over each function's whole range, against closed forms in long double.
#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <optional>

#include "sketch.hpp"
#include "special_references.hpp"

namespace gyre::sketch {
namespace {

using Exact = long double;
using Point = std::complex<Exact>;
using Slopes = std::array<Point, 2>;

struct Subject {
  const char* name;
  Slopes (*slopes)(Point x);
  Exact least = -INFINITY, most = INFINITY;
  bool takesComplex = false;
  std::function<X(X)> apply = nullptr;  ///< if it is not the op of that name
  /// In the place of `slopes`, for a function whose slopes have zeros.
  KnownPoint (*known)(Exact x) = nullptr;
};

constexpr Exact kOne = 1, kTwo = 2;

Point sech2(Point x) { return std::abs(x.real()) > 2000 ? 0 : kOne / (std::cosh(x) * std::cosh(x)); }
/// libc++'s `tanh` cancels near the poles, and Emscripten's `cosh` has too few digits to make up for it.
Slopes ofTanh(Point x) {
  const Point value = std::abs(x.real()) > 1 ? std::tanh(x) : std::sinh(x) / std::cosh(x);
  return {sech2(x), -kTwo * value * sech2(x)};
}
Slopes ofLogarithm(Point x, Exact base) { return {kOne / (x * base), -kOne / (x * x * base)}; }
Slopes ofAsin(Point x) {
  const Point slope = kOne / (std::sqrt(kOne - x) * std::sqrt(kOne + x));
  return {slope, x * slope * slope * slope};
}
Slopes ofAtan(Point x) {
  const Point slope = kOne / ((kOne + Point(0, 1) * x) * (kOne - Point(0, 1) * x));
  return {slope, -kTwo * x * slope * slope};
}
/// For a slope of 1 / (a b), where a² b² is x² ± 1.
Slopes ofInverseRoot(Point x, Point aSquared, Point bSquared) {
  const Point slope = kOne / (std::sqrt(aSquared) * std::sqrt(bSquared));
  return {slope, -x * slope * slope * slope};
}
Slopes ofAsinh(Point x) { return ofInverseRoot(x, kOne + Point(0, 1) * x, kOne - Point(0, 1) * x); }
Slopes ofAcosh(Point x) { return ofInverseRoot(x, x - kOne, x + kOne); }
Slopes ofAtanh(Point x) {
  const Point slope = kOne / ((kOne - x) * (kOne + x));
  return {slope, kTwo * x * slope * slope};
}
Slopes ofLength(Point x) {
  const Exact length = std::hypot(x.real(), kOne);
  return {x / length, 1 / (length * length * length)};
}
Point sigmoid(Point x) { return 1 / (1 + std::exp(-x.real())); }
Slopes ofSoftplus(Point x) { return {sigmoid(x), sigmoid(x) * sigmoid(-x)}; }
X beside(X x, double other) { return op("stack", {x, op("zerosLike", {x}) + other}); }
Attrs acrossPairs() { return Attrs().setIntegers("axis", {0}); }

const std::vector<Subject>& subjects() {
  constexpr Exact kAll = INFINITY;
  static const std::vector<Subject> all{
      {"sqrt",
       [](Point x) {
         return Slopes{kOne / (kTwo * std::sqrt(x)), -kOne / (Exact{4} * x * std::sqrt(x))};
       },
       0, kAll, true},
      {"exp",
       [](Point x) {
         return Slopes{std::exp(x), std::exp(x)};
       },
       -kAll, kAll, true},
      {"expm1",
       [](Point x) {
         return Slopes{std::exp(x), std::exp(x)};
       },
       -kAll, kAll, true},
      {"log", [](Point x) { return ofLogarithm(x, 1); }, 0, kAll, true},
      {"log1p", [](Point x) { return ofLogarithm(x + kOne, 1); }, -1, kAll, true},
      {"log2", [](Point x) { return ofLogarithm(x, std::log(kTwo)); }, 0, kAll, true},
      {"log10", [](Point x) { return ofLogarithm(x, std::log(Exact{10})); }, 0, kAll, true},
      {"sin",
       [](Point x) {
         return Slopes{std::cos(x), -std::sin(x)};
       },
       -kAll, kAll, true},
      {"cos",
       [](Point x) {
         return Slopes{-std::sin(x), -std::cos(x)};
       },
       -kAll, kAll, true},
      {"tan",
       [](Point x) {
         const Slopes turned = ofTanh(Point(0, 1) * x);
         return Slopes{turned[0], Point(0, 1) * turned[1]};
       },
       -kAll, kAll, true},
      {"asin", ofAsin, -1, 1, true},
      {"acos",
       [](Point x) {
         return Slopes{-ofAsin(x)[0], -ofAsin(x)[1]};
       },
       -1, 1, true},
      {"atan", ofAtan, -kAll, kAll, true},
      {"sinh",
       [](Point x) {
         return Slopes{std::cosh(x), std::sinh(x)};
       },
       -kAll, kAll, true},
      {"cosh",
       [](Point x) {
         return Slopes{std::sinh(x), std::cosh(x)};
       },
       -kAll, kAll, true},
      {"tanh", ofTanh, -kAll, kAll, true},
      {"sigmoid",
       [](Point x) {
         return Slopes{sigmoid(x) * sigmoid(-x), -std::tanh(x / kTwo) * sigmoid(x) * sigmoid(-x)};
       }},
      {"reciprocal",
       [](Point x) {
         return Slopes{-kOne / (x * x), kTwo / (x * x * x)};
       },
       -kAll, kAll, true, [](X x) { return 1 / x; }},
      {"power",
       [](Point x) {
         return Slopes{Exact{2.5} * x * std::sqrt(x), Exact{3.75} * std::sqrt(x)};
       },
       0, kAll, false,
       [](X x) {
         return op("pow", {x, 2.5});
       }},
      {"exponential",
       [](Point x) {
         return Slopes{std::log(kTwo) * std::exp2(x.real()),
                       std::log(kTwo) * std::log(kTwo) * std::exp2(x.real())};
       },
       -kAll, 127, false,
       [](X x) {
         return op("pow", {2, x});
       }},
      {"atan2 by y", ofAtan, -kAll, kAll, false,
       [](X x) {
         return op("atan2", {x, 1});
       }},
      {"atan2 by x",
       [](Point x) {
         return Slopes{-ofAtan(x)[0], -ofAtan(x)[1]};
       },
       -kAll, kAll, false,
       [](X x) {
         return op("atan2", {1, x});
       }},
      {"abs", ofLength, -kAll, kAll, false,
       [](X x) {
         return op("abs", {op("complex", {x, 1})});
       }},
      {"norm", ofLength, -kAll, kAll, false, [](X x) { return op("norm", {beside(x, 1)}, acrossPairs()); }},
      {"asinh", ofAsinh, -kAll, kAll, true},
      {"acosh", ofAcosh, 1, kAll, true},
      {"atanh", ofAtanh, -1, 1, true},
      {"hypot", ofLength, -kAll, kAll, false,
       [](X x) {
         return op("hypot", {x, 1});
       }},
      {"xlogy", [](Point x) { return ofLogarithm(x, 0.5); }, 0, kAll, false,
       [](X x) {
         return op("xlogy", {2, x});
       }},
      {"logaddexp by a", ofSoftplus, -kAll, kAll, false,
       [](X x) {
         return op("logaddexp", {x, 0});
       }},
      {"logaddexp by b", ofSoftplus, -kAll, kAll, false,
       [](X x) {
         return op("logaddexp", {0, x});
       }},
      {"logsumexp", ofSoftplus, -kAll, kAll, false,
       [](X x) { return op("logsumexp", {beside(x, 0)}, acrossPairs()); }},
  };
  return all;
}

/// Of either sign: every size that the type has, and more where functions saturate or end.
template <class T>
std::vector<T> realPoints() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> sizes;
  for (int exponent = Limits::min_exponent; exponent < Limits::max_exponent - 1;
       exponent += Limits::max_exponent / 100)
    sizes.push_back(std::ldexp(T(1.37), exponent));
  for (int step = 1; step < 100; ++step) sizes.insert(sizes.end(), {T(step * 0.43), T(step * 7.7)});
  for (int bit = 1; bit < Limits::digits; ++bit) sizes.push_back(1 - std::ldexp(T(1), -bit));
  std::vector<T> points = sizes;
  for (const T size : sizes) points.push_back(-size);
  return points;
}

X forward(X at, const std::function<X(X)>& function) {
  return builder().end({function(builder().beginJvp({at}, {op("onesLike", {at})})[0])})[1];
}

/// For a holomorphic function, `vjp` gives the conjugate.
X reverse(X at, const std::function<X(X)>& function) {
  const X x = builder().track(at, "x"), y = function(x);
  return op("conj", {builder().pullBack({y}, {op("onesLike", {y})}, {x})[0]});
}

template <class T, class Element>
void expectAccurate(const Subject& subject, DType dtype, const std::vector<Element>& points) {
  using Limits = std::numeric_limits<T>;
  std::vector<core::Tensor> inputs;
  inputs.emplace_back(
      core::TensorView{{dtype, {std::ssize(points)}}, reinterpret_cast<const std::byte*>(points.data())});
  const auto function = [&](X x) { return subject.apply ? subject.apply(x) : op(subject.name, {x}); };
  const GraphPtr graph = recordTyped({inputs[0].type()}, [&](const Xs& xs) {
    Xs slopes{forward(xs[0], function), reverse(xs[0], function)};
    for (const auto outer : {forward, reverse}) {
      for (const auto inner : {forward, reverse})
        slopes.push_back(outer(xs[0], [&](X x) { return inner(x, function); }));
    }
    return slopes;
  });
  const Result result = run(graph, inputs);
  for (size_t output = 0; output < result.tensors.size(); ++output) {
    int failures = 0;
    for (size_t index = 0; index < points.size() && failures < 2; ++index) {
      const KnownPoint known = subject.known ? subject.known(Point(points[index]).real()) : KnownPoint{};
      const Slopes exact =
          subject.known ? Slopes{known.values[1], known.values[2]} : subject.slopes(Point(points[index]));
      const Point expected = exact[output < 2 ? 0 : 1],
                  actual(result.tensors[output].view().at(static_cast<int64_t>(index)));
      // Slopes at the ends of the range may overflow, or lose bits to underflow, a step before they have to.
      if (!(std::abs(exact[0]) + std::abs(exact[1]) < Limits::max() / 8)) continue;
      const Exact size = std::max(std::abs(expected), known.leastSizes[output < 2 ? 1 : 2]);
      if (std::abs(actual - expected) <= 16 * Limits::epsilon() * size + 4 * Limits::min()) continue;
      ++failures;
      ADD_FAILURE() << subject.name << " of " << nameOf(dtype) << ", output " << output << ", at "
                    << points[index] << ": " << actual << ", not " << expected;
    }
  }
}

template <class T>
void expectAllAccurate(DType dtype) {
  std::vector<Subject> all = subjects();
  for (const KnownFunction& function : knownFunctions())
    all.push_back({function.name, nullptr, function.least, function.most, false, nullptr, function.at});
  for (const Subject& subject : all) {
    std::vector<T> points = realPoints<T>();
    std::erase_if(points, [&](T x) { return x <= subject.least || x >= subject.most; });
    expectAccurate<T>(subject, dtype, points);
    if (!subject.takesComplex) continue;
    std::vector<std::complex<T>> plane;
    const std::array sizes{1e-20, -1e-5, 0.3, -0.999, 2.1, -11.0, 35.0, -1e3, 1e12, -1e25};
    for (const double re : sizes) {
      for (const double im : sizes) plane.emplace_back(static_cast<T>(re), static_cast<T>(im));
    }
    expectAccurate<T>(subject, complexOf(dtype), plane);
  }
}

TEST(Slopes, AreAccurateInSinglePrecision) { expectAllAccurate<float>(DType::float32); }
TEST(Slopes, AreAccurateInDoublePrecision) { expectAllAccurate<double>(DType::float64); }

TEST(Slopes, HaveTheirLimitsAtZeroAndAtInfinity) {
  constexpr double kFar = INFINITY, kPi = std::numbers::pi;
  struct Limit {
    const char* name;
    double at, first, second;
    std::optional<double> before = {};  ///< a first operand
  };
  const Limit limits[] = {{"sinc", 0, 0, -kPi * kPi / 3},
                          {"i0", 0, 0, 0.5},
                          {"i1", 0, 0.5, 0},
                          {"j0", 0, 0, -0.5},
                          {"j1", 0, 0.5, 0},
                          {"i0e", 0, 0, 1.5},
                          {"i1e", 0, 0.5, 0},
                          {"i0e", kFar, 0, 0},
                          {"i1e", -kFar, 0, 0},
                          {"erf", kFar, 0, 0},
                          {"erfc", -kFar, 0, 0},
                          {"ndtr", -kFar, 0, 0},
                          {"digamma", kFar, 0, 0},
                          {"asinh", -kFar, 0, 0},
                          {"acosh", kFar, 0, 0},
                          {"softplus", kFar, 1, 0},
                          {"softplus", -kFar, 0, 0},
                          {"hypot", 0, 0, 0, 0},
                          {"xlogy", 0, 0, 0, 0},
                          {"xlogy", -1, 0, 0, 0},
                          {"logaddexp", 0, 1, 0, -kFar},
                          {"logaddexp", -kFar, 0, 0, 0},
                          {"logaddexp", -kFar, 0.5, 0, -kFar}};
  for (const Limit& limit : limits) {
    for (const auto outer : {forward, reverse}) {
      for (const auto inner : {forward, reverse}) {
        const Result result = run({{limit.at}, {limit.before.value_or(0)}}, [&](const Xs& xs) {
          const auto function = [&](X x) { return op(limit.name, limit.before ? Xs{xs[1], x} : Xs{x}); };
          return Xs{inner(xs[0], function), outer(xs[0], [&](X x) { return inner(x, function); })};
        });
        EXPECT_DOUBLE_EQ(result.outputs[0][0], limit.first) << limit.name << " at " << limit.at;
        EXPECT_DOUBLE_EQ(result.outputs[1][0], limit.second) << limit.name << " at " << limit.at;
      }
    }
  }
}

}  // namespace
}  // namespace gyre::sketch
