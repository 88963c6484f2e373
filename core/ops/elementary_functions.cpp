// Elementary functions that are made from the opcodes of others.
#include <cmath>
#include <numbers>

#include "ops/special_coefficients.hpp"
#include "ops/special_formulas.hpp"

namespace gyre::core::element {
namespace {

/// Beside the square of such a size 1 counts for nothing, and the square may overflow.
Real dwarfsOne(Real size) { return size.byPrecision(0x1p30, 0x1p60) < size; }

/// log(1 + excess), or where that may have overflowed, its limit log(2 size).
Real inverseHyperbolic(Real size, Real excess) {
  const Real isFar = dwarfsOne(size);
  return select(isFar, size, excess).op(Opcode::log1p) +
         select(isFar, size.like(std::numbers::ln2), size.like(0));
}

Complex partsAs(Complex z, DType type) {
  KernelBuilder& kernel = *z.re.kernel;
  return partsOf(kernel, {kernel.cast(z.re.id, type), kernel.cast(z.im.id, type)});
}

// So that one formula for sinc serves real and complex numbers.
Real multiply(Real a, Real b) { return a * b; }
Real divide(Real a, Real b) { return a / b; }
Real withReal(Real, Real value) { return value; }
Complex withReal(Complex, Real value) { return {value, value.like(0)}; }
Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
Complex operator*(Complex z, double factor) { return {z.re * factor, z.im * factor}; }

/// sin(πx) / π and cos(πx) / π.
template <class T>
struct HalfTurns {
  T sine, cosine;
};

/// Whole half turns come off exactly, so huge arguments lose nothing.
HalfTurns<Real> halfTurnsOf(Real x) {
  const Real whole = x.op(Opcode::round), rest = x - whole, half = whole * 0.5;
  const Real sign = select(half.op(Opcode::floor) < half, x.like(-1), x.like(1));
  return {sinPiOverPi(rest) * sign, sinPiOverPi(0.5 - abs(rest)) * sign};
}

/// From x sinc(x) = sin(πx) / π by Leibniz's rule. That cancels near 0, where the power series takes over.
template <class T>
T sincOf(T x, Real size, HalfTurns<T> turns, int order) {
  constexpr double kPi = std::numbers::pi;
  T far = divide(turns.sine, x);
  if (order == 0) return select(equals(size, 0), withReal(x, size.like(1)), far);
  for (int step = 1; step <= order; ++step) {
    turns = {turns.cosine * kPi, turns.sine * -kPi};
    far = divide(turns.sine + far * -step, x);
  }
  const double reach = (1 + 0.5 * order) / kPi;
  const std::vector<double> terms =
      EntireSeries{1, -kPi * kPi / 4, 1.5, false}.derivative(order, reach, negligibleIn(size));
  T near = withReal(x, size.like(terms.back()));
  for (size_t power = terms.size() - 1; power-- > 0;) {
    near = multiply(near, multiply(x, x));
    near = near + withReal(x, size.like(terms[power]));
  }
  return select(size < reach, order % 2 == 0 ? near : multiply(near, x), far);
}

}  // namespace

// One step of Halley's method, from a guess whose square is exact. So cubes have exact roots.
Real cbrt(Real x) {
  const Real size = abs(x);
  const Real guess = leadingHalf((size.op(Opcode::log) * (1.0 / 3)).op(Opcode::exp));
  const Real quotient = size / (guess * guess);
  const Real root = guess + guess * ((quotient - guess) / (guess + guess + quotient));
  return select(equals(x, 0) | isInfinite(x), x, copySign(root, x));
}

Real exp2(Real x) { return x.like(2).op(Opcode::pow, x); }

// The whole part of the exponent is applied exactly. Single precision would round a large angle too coarsely.
Complex exp2(Complex z) {
  if (!z.re.isDouble()) return partsAs(exp2(partsAs(z, DType::float64)), DType::float32);
  const Real most = z.re.like(1022);
  const Real whole = z.re.op(Opcode::round).op(Opcode::minimum, most).op(Opcode::maximum, -most);
  const Complex rest = exp(Complex{z.re - whole, z.im} * std::numbers::ln2);
  return {rest.re * exp2(whole), select(equals(z.im, 0), z.im, rest.im * exp2(whole))};
}

Real softplus(Real x) {
  return x.op(Opcode::maximum, x.like(0)) + (-abs(x)).op(Opcode::exp).op(Opcode::log1p);
}

Real asinh(Real x, int order) {
  const Real size = abs(x), root = (x * x + 1).op(Opcode::sqrt);
  if (order == 1) return x.like(1) / select(dwarfsOne(size), size, root);
  return copySign(inverseHyperbolic(size, size + x * x / (root + 1)), x);
}

Real acosh(Real x, int order) {
  const Real root = ((x - 1) * abs(x + 1)).op(Opcode::sqrt);
  if (order == 1) return x.like(1) / select(dwarfsOne(x), x, root);
  return inverseHyperbolic(x, (x - 1) + root);
}

Real atanh(Real x, int order) {
  const Real size = abs(x);
  if (order == 1) return x.like(1) / ((1 - size) * (size + 1));
  return copySign(((size + size) / (1 - size)).op(Opcode::log1p) * 0.5, x);
}

Complex asinh(Complex z, int order) {
  if (order == 1) return divide(reciprocal(sqrt({1 - z.im, z.re})), sqrt({z.im + 1, -z.re}));
  return timesI(asin(overI(z)));
}

Complex acosh(Complex z, int order) {
  if (order == 1) return divide(reciprocal(sqrt({z.re - 1, z.im})), sqrt({z.re + 1, z.im}));
  const Complex angle = acos(z);
  const Real turned = select(equals(z.re, 0) & z.im.op(Opcode::notEqual, z.im), z.im, angle.re);
  return {abs(angle.im), copySign(turned, z.im)};
}

Complex atanh(Complex z, int order) {
  if (order == 1) return divide(reciprocal({1 - z.re, -z.im}), {z.re + 1, z.im});
  return overI(atan(timesI(z)));
}

Real sinPiOverPi(Real x) { return x + x * (x * x * fitted::kSinPi(x * x)); }

// The sum makes its zeros positive.
Real sinc(Real x, int order) { return sincOf(x, abs(x), halfTurnsOf(x), order) + 0; }

Complex sinc(Complex z, int order) {
  const HalfTurns<Real> turns = halfTurnsOf(z.re);
  const Real angle = z.im * std::numbers::pi, even = angle.op(Opcode::cosh), odd = angle.op(Opcode::sinh);
  const HalfTurns<Complex> both{{turns.sine * even, turns.cosine * odd},
                                {turns.cosine * even, -turns.sine * odd}};
  return sincOf(z, z.re.op(Opcode::hypot, z.im), both, order);
}

}  // namespace gyre::core::element
