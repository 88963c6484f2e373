// The error function, the normal distribution, and their inverses.
#include <numbers>

#include "ops/special_coefficients.hpp"
#include "ops/special_formulas.hpp"

namespace gyre::core::element {
namespace {

/// erfc(x) or ndtr(-x), for x >= 0. It is exp(-rate x²) / (2x + rest(x)), and 0 where that fit ends.
struct GaussianTail {
  const Approximation& rest;
  double rate;  ///< a power of two
  double slopeAtZero;

  Real divisor(Real size) const { return size + size + rest(size); }

  /// The exponential magnifies the rounding of x² by x² itself. This is the fraction by which it is too
  /// large.
  Real excess(Real size) const {
    const Real high = leadingHalf(size), low = size - high;
    return ((high * high - size * size) + low * (size + high)) * rate;
  }
  Real roughGaussian(Real size) const { return (size * size * -rate).op(Opcode::exp); }

  Real value(Real x) const {
    const Real size = rest.limited(abs(x)), twice = size + size, small = rest(size);
    return roughGaussian(size) / (twice + (small + (twice + small) * excess(size)));
  }

  /// The size of its slope.
  Real density(Real x) const {
    const Real size = rest.limited(abs(x));
    return roughGaussian(size) * (slopeAtZero - excess(size) * slopeAtZero);
  }

  /// 1 / density(x), given value(x). A rounded x would not do, as the exponential would magnify its error.
  Real inverseDensity(Real x, Real tail) const {
    return x.like(1 / slopeAtZero) / divisor(rest.limited(abs(x))) / abs(tail);
  }
};

constexpr GaussianTail kErfcTail{fitted::kErfcDivisor, 1, 2 * std::numbers::inv_sqrtpi};
constexpr GaussianTail kNormalTail{fitted::kNdtrDivisor, 0.5, kInverseRootOfTwoPi};

/// erfinv(y) / y, given 1 - y². With w = -log(1 - y²), it is nearly linear in w at first, and then nears √w.
Real erfinvOverArgument(Real complement, const Approximation& tail) {
  const Real w = -complement.op(Opcode::log), root = w.op(Opcode::sqrt);
  const Real middle = (w * 0.25 + fitted::kErfinvMiddle(w)) + 0.875;
  const Real far = root + tail(tail.limited(root - fitted::kErfinvTailFrom));
  return select(w < fitted::kErfinvTailFrom * fitted::kErfinvTailFrom, middle, far);
}

}  // namespace

Real erf(Real x, int order) {
  if (order == 1) return kErfcTail.density(x);
  const Real near = x + x * fitted::kErfNear(x * x);
  const Real past = fitted::kErfTail.limited(abs(x) - 1);
  const Real far = 1 - kErfcTail.roughGaussian(past + 1) * fitted::kErfTail(past);
  return select(abs(x) < 1, near, copySign(far, x));
}

Real erfc(Real x, int order) {
  if (order == 1) return -kErfcTail.density(x);
  const Real tail = kErfcTail.value(x);
  return select(x < 0, 2 - tail, tail);
}

Real ndtr(Real x, int order) {
  if (order == 1) return kNormalTail.density(x);
  const Real tail = kNormalTail.value(x);
  return select(x > 0, 1 - tail, tail);
}

Real erfinv(Real y, int order) {
  const Real tail = 1 - abs(y);
  const Real x = y * erfinvOverArgument(tail * (abs(y) + 1), fitted::kErfinvTail);
  return order == 1 ? kErfcTail.inverseDensity(x, tail) : x;
}

Real ndtri(Real p, int order) {
  const Real other = 1 - p;
  const Real x =
      (p - 0.5) * (2 * std::numbers::sqrt2) * erfinvOverArgument(p * 4 * other, fitted::kNdtriTail);
  return order == 1 ? kNormalTail.inverseDensity(x, p.op(Opcode::minimum, other)) : x;
}

}  // namespace gyre::core::element
