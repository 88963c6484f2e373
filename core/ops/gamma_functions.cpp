// The logarithm of the gamma function, and its derivatives. Negative arguments are reflected.
#include <cmath>
#include <limits>
#include <numbers>

#include "ops/special_coefficients.hpp"
#include "ops/special_formulas.hpp"

namespace gyre::core::element {
namespace {

Real fromNearestWhole(Real x) { return x - x.op(Opcode::round); }

/// π cot(πx)
Real piCotPi(Real x) {
  const Real rest = fromNearestWhole(x);
  return (0.5 - rest) * (rest + 0.5) * (fitted::kCotPi(rest * rest) + 4) / rest;
}

Real digammaOfPositive(Real x) {
  const double zero = fitted::kDigammaZero[0], high = x.isDouble() ? zero : static_cast<float>(zero);
  const Real near =
      ((x - high) - ((zero - high) + fitted::kDigammaZero[1])) * (fitted::kDigammaNear(x) + 1.5) / x;
  const Real inverse = x.like(1) / x;
  const Real correction = inverse * (inverse * fitted::kDigammaFar(inverse * inverse) - 0.5);
  return select(x < fitted::kStirlingFrom, near, x.op(Opcode::log) + correction);
}

/// The size of a derivative of digamma, which is n! times the sum of (x + k)^-(n + 1) over all k >= 0. After
/// the first few terms, the Euler-Maclaurin formula gives the rest.
Real polygammaSize(Real x, int order) {
  constexpr double kBernoulli[] = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                   5.0 / 66, -691.0 / 2730, 7.0 / 6,  -3617.0 / 510};
  const int summed = (x.isDouble() ? 8 : 3) + order / 2;
  std::vector<double> terms;
  double rising = 1;
  for (int k = 1; k <= (x.isDouble() ? 8 : 4); ++k) {
    rising *= (order + 2 * k - 2) * (order + 2 * k - 1.0) / ((2 * k - 1) * 2 * k);
    terms.push_back(kBernoulli[k - 1] * rising);
  }
  const Real inverse = x.like(1) / (x + summed);
  const Real correction = inverse * (inverse * polynomial(inverse * inverse, terms) + 0.5 * order);
  Real sum = wholePower(inverse, order) * (correction + 1);
  for (int k = summed; k-- > 0;) {
    const Real power = wholePower(k == 0 ? x : x + k, order + 1);
    sum = sum + x.like(order) / power;
  }
  double factorial = 1;
  for (int factor = 2; factor < order; ++factor) factorial *= factor;
  return sum * factorial;
}

/// A derivative of c = π cot(πx), times (-1)^order. As c' = -(π² + c²), it is a polynomial in c with no
/// negative term.
Real cotangentDerivative(Real x, int order) {
  std::vector<double> terms{0, 1};
  for (int step = 0; step < order; ++step) {
    std::vector<double> next(terms.size() + 1);
    for (size_t power = 1; power < terms.size(); ++power) {
      next[power - 1] += std::numbers::pi * std::numbers::pi * static_cast<double>(power) * terms[power];
      next[power + 1] += static_cast<double>(power) * terms[power];
    }
    terms = std::move(next);
  }
  // Every other term is zero.
  std::erase(terms, 0.0);
  const Real cotangent = piCotPi(x), even = polynomial(cotangent * cotangent, terms);
  return order % 2 == 0 ? even * cotangent : even;
}

}  // namespace

Real lgamma(Real x) {
  constexpr double kStirlingConstant = 0.41893853320467274178;  // (log(2π) - 1) / 2
  const Real size = abs(x), logarithm = size.op(Opcode::log);
  // Next to 0 it is lgamma(x + 1) - log|x|. The zeros at 1 and 2 are factors, so they cost no digits.
  const Real isSmall = size < 0.5;
  const Real lessOne = select(isSmall, x, size - 1), lessTwo = select(isSmall, x - 1, size - 2);
  const Real product = lessOne * lessTwo * (fitted::kLgammaNear(lessOne + 0.5) + 0.25);
  const Real near = product + select(isSmall, -logarithm, x.like(0));
  const Real inverse = x.like(1) / size;
  const Real correction = inverse * fitted::kLgammaFar(inverse * inverse) + kStirlingConstant;
  const Real direct = select(size < fitted::kStirlingFrom, near, (size - 0.5) * (logarithm - 1) + correction);

  // gamma(x) gamma(-x) = -π / (x sin(πx)). As in SciPy, minus infinity gives itself.
  const Real rest = abs(fromNearestWhole(x));
  const Real reflected = -(size * sinPiOverPi(rest)).op(Opcode::log) - direct;
  const Real atPole = select(isInfinite(x), x, x.like(std::numeric_limits<double>::infinity()));
  return select((x < 0) & isSmall.op(Opcode::bitNot), select(rest > 0, reflected, atPole), direct);
}

// digamma(x) = digamma(1 - x) - π cot(πx)
Real digamma(Real x, int order) {
  const Real isNegative = x < 0, positive = select(isNegative, 1 - x, x);
  if (order == 0) {
    const Real direct = digammaOfPositive(positive);
    const Real isPole = equals(fromNearestWhole(x), 0);
    return select(isNegative, select(isPole, x.like(std::nan("")), direct - piCotPi(x)), direct);
  }
  const Real size = polygammaSize(positive, order), periodic = cotangentDerivative(x, order);
  if (order % 2 == 1) return select(isNegative, periodic - size, size);
  return -select(isNegative, periodic + size, size);
}

}  // namespace gyre::core::element
