#include "special_references.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

namespace gyre::sketch {

#ifdef __GLIBC__
namespace {

using Long = long double;

constexpr Long kPi = std::numbers::pi_v<Long>, kRootOfTwo = std::numbers::sqrt2_v<Long>;

KnownPoint times(KnownPoint point, Long factor, Long factorPerOrder) {
  for (size_t order = 0; order < point.values.size(); ++order, factor *= factorPerOrder) {
    point.values[order] *= factor;
    point.leastSizes[order] *= std::abs(factor);
  }
  return point;
}

/// From the point at |x|.
KnownPoint mirrored(const KnownPoint& point, Long x, bool isOdd) {
  return x < 0 ? times(point, isOdd ? -1 : 1, -1) : point;
}

/// exp(-rate x²), whose exponent is taken in two parts, the first of them exact.
Long gaussian(Long x, Long rate) {
  const Long size = std::min<Long>(std::abs(x), 200), high = static_cast<float>(size);
  return std::exp(-rate * high * high) * std::exp(-rate * (size - high) * (size + high));
}

KnownPoint withGaussianSlope(Long value, Long x, Long factor, Long rate) {
  const Long slope = factor * gaussian(x, rate), decay = 2 * rate;
  return {{value, slope, -decay * x * slope, decay * (decay * x * x - 1) * slope},
          {0, 0, 0, std::abs(slope)}};
}

KnownPoint knownErf(Long x) { return withGaussianSlope(std::erf(x), x, 2 / std::sqrt(kPi), 1); }
KnownPoint knownErfc(Long x) { return withGaussianSlope(std::erfc(x), x, -2 / std::sqrt(kPi), 1); }
KnownPoint knownNdtr(Long x) {
  return withGaussianSlope(std::erfc(-x / kRootOfTwo) / 2, x, 1 / std::sqrt(2 * kPi), 0.5);
}

/// By Newton's method, for y >= 0. `tail` is 1 - y.
KnownPoint inverseOfErf(Long y, Long tail) {
  Long x = y < 0.5 ? y : std::sqrt(-std::log(tail)), slope = 0;
  for (int step = 0; step < 8; ++step) {
    slope = std::sqrt(kPi) / 2 / gaussian(x, 1);
    x += slope * (y < 0.5 ? y - std::erf(x) : std::erfc(x) * std::log(std::erfc(x) / tail));
  }
  slope *= std::erfc(x) / tail;
  return {{x, slope, 2 * x * slope * slope, (2 + 8 * x * x) * slope * slope * slope}};
}

KnownPoint knownErfinv(Long y) { return mirrored(inverseOfErf(std::abs(y), 1 - std::abs(y)), y, true); }
KnownPoint knownNdtri(Long p) {
  const KnownPoint upper = inverseOfErf(std::abs(2 * p - 1), 2 * std::min(p, 1 - p));
  return times(mirrored(upper, 2 * p - 1, true), kRootOfTwo, 2);
}

/// sin(πx) and cos(πx).
std::array<Long, 2> ofHalfTurns(Long x) {
  const Long whole = std::round(x), sign = std::fmod(whole, 2) == 0 ? 1 : -1;
  return {sign * std::sin(kPi * (x - whole)), sign * std::sin(kPi * (0.5 - std::abs(x - whole)))};
}

KnownPoint knownDigamma(Long x) {
  if (x < 0) {
    const auto [sine, cosine] = ofHalfTurns(x);
    const Long c = kPi * cosine / sine, s = kPi * kPi / (sine * sine);
    const Derivatives other = knownDigamma(1 - x).values;
    return {{other[0] - c, s - other[1], other[2] - 2 * c * s, 2 * s * (s + 2 * c * c) - other[3]},
            {std::max<Long>(1, other[0]), 0, -other[2], 0}};
  }
  const int steps = x < 100 ? 100 : 0;
  const Long u = 1 / (x + steps), v = u * u;
  Derivatives sums{-std::log(u) - u / 2 - v * (1 / 12.L - v * (1 / 120.L - v * (1 / 252.L - v / 240))),
                   u + v / 2 + u * v * (1 / 6.L - v * (1 / 30.L - v * (1 / 42.L - v / 30))),
                   -v - u * v - v * v * (1 / 2.L - v * (1 / 6.L - v * (1 / 6.L - v * 3 / 10))),
                   u * v * (2 + 3 * u + v * (2 - v * (1 - v * (4 / 3.L - v * 3))))};
  for (int step = steps; step-- > 0;) {
    const Long w = 1 / (x + step);
    sums = {sums[0] - w, sums[1] + w * w, sums[2] - 2 * w * w * w, sums[3] + 6 * w * w * w * w};
  }
  // Next to the positive zero, it is this sum that runs out of digits.
  return {sums, {0.02, 0, 0, 0}};
}

KnownPoint knownLgamma(Long x) {
  const auto [slopes, least] = knownDigamma(x);
  return {{std::lgamma(x), slopes[0], slopes[1], slopes[2]},
          {x < -1 ? std::max<Long>(1, std::lgamma(-x)) : 0, least[0], least[1], least[2]}};
}

/// The integral of `integrand(angle)` from 0 to `end`, over π, by the midpoint rule. That is exact to
/// rounding for these, which are smooth and either periodic or negligible at the end.
template <class Integrand>
Derivatives integrated(Long end, Integrand integrand) {
  constexpr int kPoints = 64;
  Derivatives sums{};
  for (int point = 0; point < kPoints; ++point) {
    const Derivatives terms = integrand(end * (point + 0.5L) / kPoints);
    for (size_t order = 0; order < sums.size(); ++order) sums[order] += terms[order] * end / (kPoints * kPi);
  }
  return sums;
}

Long cosineLessOne(Long angle) { return -2 * std::sin(angle / 2) * std::sin(angle / 2); }

/// The derivative of this order of I0(x), which is the mean of exp(x cos θ), and three more, times exp(-x).
Derivatives scaledSlopesOfI0(Long x, int first) {
  return integrated(std::min(kPi / 2, 12 / std::sqrt(x)), [&](Long angle) {
    const Long cosine = std::cos(angle), opposite = std::expm1(-2 * x * cosine);
    Long term = std::exp(x * cosineLessOne(angle)) * (first == 0 ? 1 : cosine);
    Derivatives terms{};
    for (int order = 0; order < 4; ++order, term *= cosine)
      terms[static_cast<size_t>(order)] = term * ((first + order) % 2 == 0 ? 2 + opposite : -opposite);
    return terms;
  });
}

template <int index>
KnownPoint knownI(Long x) {
  return mirrored(times({scaledSlopesOfI0(std::abs(x), index)}, std::exp(std::abs(x)), 1), x, index == 1);
}

template <int index>
KnownPoint knownScaledI(Long x) {
  const auto withWeight = [&](bool hasCosine) {
    return integrated(std::abs(x) < 50 ? kPi : 13 / std::sqrt(std::abs(x)), [&](Long angle) {
      const Long rate = cosineLessOne(angle);
      const Long term = std::exp(std::abs(x) * rate) * (hasCosine ? std::cos(angle) : 1);
      return Derivatives{term, term * rate, term * rate * rate, term * rate * rate * rate};
    });
  };
  KnownPoint point{withWeight(index == 1)};
  if (index == 1) {
    const Derivatives ofI0e = withWeight(false);
    point.values[0] = scaledSlopesOfI0(std::abs(x), 1)[0];
    point.leastSizes = {0, -ofI0e[1], ofI0e[2], -ofI0e[3]};
  }
  return mirrored(point, x, index == 1);
}

template <int index>
KnownPoint knownJ(Long x) {
  const auto j = [x](int step) { return ::jnl(index + step, x); };
  const Long wave = std::abs(x) < 1 ? 0 : std::sqrt(2 / (kPi * std::abs(x)));
  return {{j(0), (j(-1) - j(1)) / 2, (j(-2) - 2 * j(0) + j(2)) / 4, (j(-3) - j(3) + 3 * (j(1) - j(-1))) / 8},
          {wave, wave, wave, wave}};
}

/// Of sin(u) / u, at u = πx.
KnownPoint knownSinc(Long x) {
  const Long u = kPi * x, wave = std::abs(u) < 1 ? 0 : 1 / std::abs(u);
  const auto [s, c] = ofHalfTurns(x);
  Derivatives values{s / u, (c - s / u) / u, (-s - (2 * c - 2 * s / u) / u) / u,
                     (-c + (3 * s + (6 * c - 6 * s / u) / u) / u) / u};
  if (std::abs(u) < 1) {
    values = {1, 0, 0, 0};
    Long term = -1 / 6.L;  // of u^power, over u²
    for (int power = 2; power < 30; term *= -u * u / ((power + 2) * (power + 3)), power += 2) {
      const Long second = term * power * (power - 1);
      values = {values[0] + term * u * u, values[1] + term * power * u, values[2] + second,
                values[3] + second * (power - 2) / u};
    }
  }
  return times({values, {0, wave, wave, wave}}, 1, kPi);
}

KnownPoint withInverseRootSlope(Long value, Long x, Long square) {
  const Long slope = 1 / std::sqrt(square), cube = slope / square;
  return {{value, slope, -x * cube, (3 * x * x / square - 1) * cube}, {0, 0, 0, cube}};
}

KnownPoint knownAsinh(Long x) { return withInverseRootSlope(std::asinh(x), x, x * x + 1); }
KnownPoint knownAcosh(Long x) { return withInverseRootSlope(std::acosh(x), x, (x - 1) * (x + 1)); }
KnownPoint knownAtanh(Long x) {
  const Long slope = 1 / ((1 - x) * (1 + x));
  return {{std::atanh(x), slope, 2 * x * slope * slope, (2 + 6 * x * x) * slope * slope * slope}};
}

KnownPoint knownCbrt(Long x) {
  const Long root = std::cbrt(x);
  return {{root, root / (3 * x), -2 * root / (9 * x * x), 10 * root / (27 * x * x * x)}};
}

KnownPoint knownExp2(Long x) { return times({{1, 1, 1, 1}}, std::exp2(x), std::numbers::ln2_v<Long>); }

KnownPoint knownSoftplus(Long x) {
  const Long up = 1 / (1 + std::exp(-x)), down = 1 / (1 + std::exp(x));
  return {{x > 100 ? x : std::log1p(std::exp(x)), up, up * down, -std::tanh(x / 2) * up * down}};
}

}  // namespace
#endif

const std::vector<KnownFunction>& knownFunctions() {
  static const std::vector<KnownFunction> all{
#ifdef __GLIBC__
      {"erf", knownErf},
      {"erfc", knownErfc},
      {"erfinv", knownErfinv, -1, 1},
      {"ndtr", knownNdtr},
      {"ndtri", knownNdtri, 0, 1},
      {"lgamma", knownLgamma},
      {"digamma", knownDigamma},
      {"i0", knownI<0>},
      {"i1", knownI<1>},
      {"i0e", knownScaledI<0>},
      {"i1e", knownScaledI<1>},
      {"j0", knownJ<0>},
      {"j1", knownJ<1>},
      {"sinc", knownSinc},
      {"asinh", knownAsinh},
      {"acosh", knownAcosh, 1},
      {"atanh", knownAtanh, -1, 1},
      {"cbrt", knownCbrt},
      {"exp2", knownExp2},
      {"softplus", knownSoftplus},
#endif
  };
  return all;
}

}  // namespace gyre::sketch
