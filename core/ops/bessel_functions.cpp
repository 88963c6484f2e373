// Bessel functions of the first kind, with an index of 0 or 1: J, and the modified I.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "ops/special_coefficients.hpp"
#include "ops/special_formulas.hpp"

namespace gyre::core::element {
namespace {

/// 1 / sqrt(2πx + offset(x)), which i0e and i1e are made from. Past the fit, the offset no longer counts.
Real besselDecay(Real size, const Approximation& offset) {
  // A sixteenth of the sum does not overflow.
  const Real rest = offset(offset.limited(size)) * 0.0625;
  return size.like(0.25) / (size * (std::numbers::pi / 8) + rest).op(Opcode::sqrt);
}

/// `scaled` exp(|x|). That product overflows later than the exponential does.
Real withGrowth(Real scaled, Real x) {
  constexpr double kExpOfEight = 2980.9579870417282747;
  const Real size = abs(x), isLarge = x.byPrecision(88, 709) < size;
  const Real growth = select(isLarge, size - 8, size).op(Opcode::exp);
  return growth * scaled * select(isLarge, x.like(kExpOfEight), x.like(1));
}

/// Hankel's form, for an index of 0 or 1. The phase is never added to x, so huge arguments lose nothing.
Real farBessel(int index, Real size, const Approximation& fitOfP, const Approximation& fitOfQ) {
  static_assert(fitted::kHankelFrom == 2);
  const Real inverse = size.like(fitted::kHankelFrom) / size, square = inverse * inverse;
  const Real pLessOne = square * fitOfP(square), q = inverse * fitOfQ(square);
  const Real sine = size.op(Opcode::sin), cosine = size.op(Opcode::cos);
  const Real sum = sine + cosine, difference = sine - cosine;
  const Real leading = index == 0 ? sum : difference, turned = index == 0 ? -difference : sum;
  const Real inPhase = leading * pLessOne;
  const Real wave = leading + (inPhase + turned * q);
  return wave * (inverse.op(Opcode::sqrt) * kInverseRootOfTwoPi);
}

/// With f0' = `sign` f1 and f1' = f0 - f1 / x, each derivative of f1 is a(1 / x) f0 + b(1 / x) f1, for two
/// polynomials. `sign` is 1 for I and -1 for J.
Real derivativeByRecurrence(Real x, Real f0, Real f1, double sign, int order) {
  std::vector<double> a{0}, b{1};
  for (int step = 0; step < order; ++step) {
    std::vector<double> nextA(a.size() + 1), nextB(a.size() + 1);
    for (size_t power = 0; power < a.size(); ++power) {
      nextA[power] += b[power];
      nextB[power] += sign * a[power];
      nextA[power + 1] -= static_cast<double>(power) * a[power];
      nextB[power + 1] -= static_cast<double>(power + 1) * b[power];
    }
    a = std::move(nextA);
    b = std::move(nextB);
  }
  const Real inverse = x.like(1) / x, first = polynomial(inverse, a) * f0;
  return first + polynomial(inverse, b) * f1;
}

/// That recurrence gives `far`. It cancels near 0, where the power series takes over.
Real withSeriesNearZero(Real x, Real far, double sign, int order) {
  const double reach = 1 + 0.5 * order;
  const EntireSeries series{0.5, sign / 4, 2, true};
  const Real even = polynomial(x * x, series.derivative(order, reach, negligibleIn(x)));
  return select(abs(x) < reach, order % 2 == 0 ? even * x : even, far);
}

// Derivatives of i0e and i1e, for x >= 0. As differences of the two they would lose a factor of about x in
// accuracy with each order, so they have series of their own. Since i1e = i0e + i0e', those of i0e serve
// both.

/// The unit of x in a Kummer series, which keeps its terms in the range of floats.
constexpr double kKummerUnit = 16;

/// The derivative of i0e is exp(-2x) times this series, which is a multiple of Kummer's M(1/2, order + 1,
/// 2x). Its terms are added to `terms`.
void addKummerSeries(std::vector<double>& terms, int order, double reach, double negligible) {
  double term = 1, size = 1, largest = 0;
  for (int k = 0; k < order; ++k) term = term * -(2 * k + 1) / (k + 1);
  for (size_t power = 0; size > negligible * largest; ++power) {
    terms.resize(std::max(terms.size(), power + 1));
    terms[power] += term;
    largest = std::max(largest, size);
    const auto j = static_cast<double>(power);
    const double ratio = (2 * j + 1) / ((j + order + 1) * (j + 1));
    term *= ratio * kKummerUnit;
    size *= ratio * reach;
  }
}

/// The derivative of i0e nears x^-(order + 1/2) times this series in kKummerUnit / x. Its terms are added to
/// `terms` from `first` on, as far as they shrink at `reach`.
void addAsymptoticSeries(std::vector<double>& terms, size_t first, int order, double reach,
                         double negligible) {
  double term = kInverseRootOfTwoPi / (first == 0 ? 1 : kKummerUnit), size = 1;
  for (int k = 0; k < order; ++k) term *= -(k + 0.5);
  for (size_t power = 0; size > negligible; ++power) {
    terms.resize(std::max(terms.size(), first + power + 1));
    terms[first + power] += term;
    const auto j = static_cast<double>(power);
    const double ratio = (j + 0.5) * (j + order + 0.5) / (2 * (j + 1));
    if (ratio > reach) break;
    term *= ratio / kKummerUnit;
    size *= ratio / reach;
  }
}

Real scaledBesselDerivative(int index, Real x, int order) {
  const double reach = (x.isDouble() ? 19 : 9) + 2 * (order + index), negligible = negligibleIn(x);
  std::vector<double> nearTerms, farTerms;
  for (int extra = 0; extra <= index; ++extra) {
    addKummerSeries(nearTerms, order + extra, reach, negligible);
    addAsymptoticSeries(farTerms, static_cast<size_t>(extra), order + extra, reach, negligible);
  }
  const Real size = abs(x), inverse = x.like(1) / size;
  const Real decay = (size * -2).op(Opcode::exp);
  const Real near = decay * polynomial(size * (1 / kKummerUnit), nearTerms);
  const Real leading = wholePower(inverse, order) * inverse.op(Opcode::sqrt);
  const Real value = select(size < reach, near, leading * polynomial(inverse * kKummerUnit, farTerms));
  if ((order + index) % 2 == 0) return value;
  // An odd derivative jumps at 0, and is 0 there, as that of `abs` is.
  return select(equals(x, 0), x.like(0), value * copySign(x.like(1), x));
}

}  // namespace

Real i0e(Real x, int order) {
  return order == 0 ? besselDecay(abs(x), fitted::kI0Offset) : scaledBesselDerivative(0, x, order);
}

Real i1e(Real x, int order) {
  if (order > 0) return scaledBesselDerivative(1, x, order);
  const Real finite = abs(x).op(Opcode::minimum, x.like(0x1p60));
  const Real decay = besselDecay(abs(x), fitted::kI1Offset);
  return copySign(finite * decay / (finite + 1), x);
}

Real i0(Real x) { return withGrowth(i0e(x, 0), x); }

Real i1(Real x, int order) {
  const Real scaled = i1e(x, 0);
  if (order == 0) return withGrowth(scaled, x);
  return withSeriesNearZero(x, withGrowth(derivativeByRecurrence(x, i0e(x, 0), scaled, 1, order), x), 1,
                            order);
}

Real j0(Real x) {
  const Real near = x * x * fitted::kJ0Near(x * x) + 1;
  const Real far = farBessel(0, abs(x), fitted::kJ0FarP, fitted::kJ0FarQ);
  return select(abs(x) < fitted::kHankelFrom, near, far);
}

Real j1(Real x, int order) {
  const Real near = x * (x * x * fitted::kJ1Near(x * x) + 0.5);
  const Real far = farBessel(1, abs(x), fitted::kJ1FarP, fitted::kJ1FarQ);
  const Real value = select(abs(x) < fitted::kHankelFrom, near, far * copySign(x.like(1), x));
  if (order == 0) return value;
  return withSeriesNearZero(x, derivativeByRecurrence(x, j0(x), value, -1, order), -1, order);
}

}  // namespace gyre::core::element
