#include "ops/element.hpp"

#include <limits>
#include <numbers>

namespace gyre::core::element {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kRightAngle = std::numbers::pi / 2;

Real largestPart(Complex z) { return abs(z.re).op(Opcode::maximum, abs(z.im)); }
Real isHuge(Real magnitude) { return magnitude.byPrecision(0x1p125, 0x1p1021) < magnitude; }
Real isTiny(Real magnitude) { return magnitude < magnitude.byPrecision(0x1p-100, 0x1p-990); }
Real isZero(Complex z) { return equals(z.re, 0) & equals(z.im, 0); }
Real isNotFinite(Real x) { return (abs(x) < kInfinity).op(Opcode::bitNot); }

Complex scale(Complex z, Real factor) { return {z.re * factor, z.im * factor}; }

/// Chooses by whether the absolute value of `z` may overflow, would lose bits to underflow, or is safe.
Real byMagnitude(Complex z, double huge, double tiny, double usual) {
  const Real largest = largestPart(z);
  return select(isHuge(largest), largest.like(huge),
                select(isTiny(largest), largest.like(tiny), largest.like(usual)));
}

Complex intoSafeRange(Complex z) { return scale(z, byMagnitude(z, 0x1p-2, 0x1p54, 1)); }

/// `a * b`, where a zero factor wins over an infinite one.
Real timesKeepingZero(Real a, Real b) {
  const Real zero = copySign(a.like(0), a) * copySign(a.like(1), b);
  return select(equals(a, 0) | equals(b, 0), zero, a * b);
}

/// For sizes far from overflow.
Real moderateAsinh(Real x) {
  const Real size = abs(x);
  const Real one = x.like(1);
  return copySign((size + size * (size / (size.op(Opcode::hypot, one) + one))).op(Opcode::log1p), x);
}

/// cosh(x) and sinh(x), each to be multiplied by `rest` last, so that a product with a sine can stay finite.
struct Hyperbolic {
  Real cosh;
  Real sinh;
  Real rest;
};

Hyperbolic hyperbolic(Real x) {
  const Real large = abs(x) > 40;
  const Real root = (abs(x) * 0.5).op(Opcode::exp);
  return {select(large, root * 0.5, x.op(Opcode::cosh)),
          select(large, copySign(root * 0.5, x), x.op(Opcode::sinh)), select(large, root, x.like(1))};
}

/// The form that sinh(z) and cosh(z) share.
Complex rotated(Complex z, Real alongCos, Real alongSin, Real rest) {
  const Complex value = scale(
      {timesKeepingZero(alongCos, z.im.op(Opcode::cos)), timesKeepingZero(alongSin, z.im.op(Opcode::sin))},
      select(equals(z.im, 0) & equals(rest, kInfinity), rest.like(1), rest));
  return {select(isInfinite(z.re) & isNotFinite(z.im), abs(z.re), value.re), value.im};
}

/// What Kahan's formulas make the inverse sine and cosine from.
struct InverseSine {
  Complex below;  ///< sqrt(1 - z)
  Complex above;  ///< sqrt(1 + z)
  /// The 1 no longer counts, and products of the roots might overflow.
  Real isFar;
  /// Of the inverse sine.
  Real imaginary;
};

InverseSine inverseSine(Complex z) {
  const Complex below = sqrt({-z.re + 1, -z.im});
  const Complex above = sqrt({z.re + 1, z.im});
  const Real isFar = (abs(z.re) > 0x1p30) | (abs(z.im) > 0x1p30);
  const Real far = (z.re * 0.5).op(Opcode::hypot, z.im * 0.5).op(Opcode::log) + 2 * std::numbers::ln2;
  return {below, above, isFar,
          select(isFar, copySign(far, z.im), moderateAsinh(below.re * above.im - below.im * above.re))};
}

}  // namespace

Real isInfinite(Real x) { return equals(abs(x), kInfinity); }

// Veltkamp's splitting.
Real leadingHalf(Real x) {
  const Real spread = x * x.byPrecision(0x1p12 + 1, 0x1p27 + 1);
  return spread - (spread - x);
}

Complex select(Real pred, Complex a, Complex b) {
  return {select(pred, a.re, b.re), select(pred, a.im, b.im)};
}

Complex multiply(Complex a, Complex b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

// Smith's method. Turning both by a right angle makes the divisor's real part the larger one.
Complex divide(Complex a, Complex b) {
  const Real largest = largestPart(a).op(Opcode::maximum, largestPart(b));
  const Real shrink = select(isHuge(largest), largest.like(0.5), largest.like(1));
  const Real turn = abs(b.re) < abs(b.im);
  const Complex top = scale(select(turn, overI(a), a), shrink);
  const Complex bottom = scale(select(turn, overI(b), b), shrink);
  const Real byZero = isZero(b);
  const Real ratio = bottom.im / bottom.re;
  const Complex numerator = select(byZero, a, {top.re + top.im * ratio, top.im - top.re * ratio});
  const Real denominator = select(byZero, ratio.like(0), bottom.re + bottom.im * ratio);
  return {numerator.re / denominator, numerator.im / denominator};
}

Complex reciprocal(Complex z) { return divide({z.re.like(1), z.re.like(0)}, z); }

Complex pow(Complex base, Complex exponent) {
  const Real zero = base.re.like(0);
  const Real ofZero = select(exponent.re > 0, zero, zero.like(kNaN));
  const Complex power = select(isZero(base), {ofZero, ofZero}, exp(multiply(exponent, log(base))));
  return select(isZero(exponent), {zero.like(1), zero}, power);
}

Complex sqrt(Complex z) {
  const Complex safe = intoSafeRange(z);
  const Real larger = ((abs(safe.re) + safe.re.op(Opcode::hypot, safe.im)) * 0.5).op(Opcode::sqrt) *
                      byMagnitude(z, 2, 0x1p-27, 1);
  const Real smaller = select(equals(larger, 0), larger, abs(z.im) / (larger + larger));
  const Real left = z.re < 0;
  const Complex root = {select(left, smaller, larger), copySign(select(left, larger, smaller), z.im)};
  return select(isInfinite(z.im), {abs(z.im), z.im}, root);
}

Complex exp(Complex z) {
  // Where e^re alone would overflow, it is applied as two equal factors.
  const Real large = z.re.byPrecision(88, 709) < z.re;
  const Real factor = select(large, z.re * 0.5, z.re).op(Opcode::exp);
  const Real rest = select(large, factor, factor.like(1));
  const Complex value = {factor * z.im.op(Opcode::cos) * rest,
                         select(equals(z.im, 0), z.im, factor * z.im.op(Opcode::sin) * rest)};
  const Complex limit = {factor, select(z.re < 0, factor, value.im)};
  return select(isInfinite(z.re) & isNotFinite(z.im), limit, value);
}

Complex expm1(Complex z) {
  const Real halfSine = (z.im * 0.5).op(Opcode::sin);
  const Real near = z.re.op(Opcode::expm1) * z.im.op(Opcode::cos) - halfSine * halfSine * 2;
  const Complex power = exp(z);
  return {select(abs(z.re) < 1, near, power.re + -1), power.im};
}

Complex log(Complex z) {
  const Complex safe = intoSafeRange(z);
  const Real radius = safe.re.op(Opcode::hypot, safe.im);
  const Real far = radius.op(Opcode::log) + byMagnitude(z, 2 * std::numbers::ln2, -54 * std::numbers::ln2, 0);
  // Near the unit circle, rounding the radius would lose what the logarithm consists of.
  const Real larger = largestPart(z);
  const Real smaller = abs(z.re).op(Opcode::minimum, abs(z.im));
  const Real near = ((larger + -1) * (larger + 1) + smaller * smaller).op(Opcode::log1p) * 0.5;
  return {select((radius > 0.75) & (radius < 1.5), near, far), z.im.op(Opcode::atan2, z.re)};
}

Complex log1p(Complex z) {
  const Complex far = log({z.re + 1, z.im});
  const Real near = (z.re * (z.re + 2) + z.im * z.im).op(Opcode::log1p) * 0.5;
  return {select(largestPart(z) < 0.5, near, far.re), far.im};
}

Complex log2(Complex z) { return scale(log(z), z.re.like(std::numbers::log2e)); }
Complex log10(Complex z) { return scale(log(z), z.re.like(std::numbers::log10e)); }

Complex sinh(Complex z) {
  const Hyperbolic parts = hyperbolic(z.re);
  return rotated(z, parts.sinh, parts.cosh, parts.rest);
}

Complex cosh(Complex z) {
  const Hyperbolic parts = hyperbolic(z.re);
  return rotated(z, parts.cosh, parts.sinh, parts.rest);
}

// Kahan's formula, and its limit where the hyperbolic sine would overflow.
Complex tanh(Complex z) {
  const Real tangent = z.im.op(Opcode::tan);
  const Real secantSquared = tangent * tangent + 1;
  const Real sine = z.re.op(Opcode::sinh);
  const Real denominator = secantSquared * sine * sine + 1;
  const Complex near = {
      select(equals(z.re, 0), z.re, secantSquared * (sine * sine + 1).op(Opcode::sqrt) * sine / denominator),
      select(equals(z.im, 0), z.im, tangent / denominator)};
  const Complex far = {copySign(sine.like(1), z.re),
                       timesKeepingZero(tangent / secantSquared * 4, (abs(z.re) * -2).op(Opcode::exp))};
  return select(z.re.byPrecision(11, 22) < abs(z.re), far, near);
}

Complex sin(Complex z) { return timesI(sinh(overI(z))); }
Complex cos(Complex z) { return cosh(timesI(z)); }
Complex tan(Complex z) { return overI(tanh(timesI(z))); }

Complex asin(Complex z) {
  const InverseSine parts = inverseSine(z);
  const Real cosine = select(parts.isFar, abs(z.im), multiply(parts.below, parts.above).re);
  return {select(equals(z.re, 0), z.re, z.re.op(Opcode::atan2, cosine)), parts.imaginary};
}

Complex acos(Complex z) {
  const InverseSine parts = inverseSine(z);
  const Complex side = select(parts.isFar, {z.re, abs(z.im)}, {parts.above.re, parts.below.re});
  const Real angle = side.im.op(Opcode::atan2, side.re) * select(parts.isFar, z.re.like(1), z.re.like(2));
  return {select(equals(z.re, 0), z.re.like(kRightAngle), angle), -parts.imaginary};
}

Complex atan(Complex z) {
  const Complex above = log1p(timesI(z));
  const Complex below = log1p(overI(z));
  const Complex value = scale(overI({above.re - below.re, above.im - below.im}), z.re.like(0.5));
  const Real endsReal = isInfinite(z.re) | isInfinite(z.im) | equals(z.im, 0);
  return {select(isInfinite(z.re), copySign(z.re.like(kRightAngle), z.re), value.re),
          select(endsReal, copySign(z.im.like(0), z.im), value.im)};
}

}  // namespace gyre::core::element
