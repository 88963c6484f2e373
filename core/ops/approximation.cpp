#include "ops/approximation.hpp"

#include <algorithm>
#include <cmath>

namespace gyre::core::element {
namespace {

/// Two terms at a time, which halves the chain of dependent operations.
Real polynomialByPairs(Real x, std::span<const double> terms) {
  if (terms.size() <= 2) return polynomial(x, terms);
  const Real higher = polynomialByPairs(x, terms.subspan(2)) * (x * x);
  return higher + polynomial(x, terms.first(2));
}

}  // namespace

Real Approximation::operator()(Real t) const {
  const Fit& fit = t.isDouble() ? inDouble : inSingle;
  const Real numerator = polynomialByPairs(t, fit.terms.first(fit.numeratorTerms));
  const std::span<const double> below = fit.terms.subspan(fit.numeratorTerms);
  return below.size() == 1 ? numerator : numerator / polynomialByPairs(t, below);
}

Real Approximation::limited(Real t) const {
  return t.op(Opcode::minimum, t.byPrecision(inSingle.end, inDouble.end));
}

Real polynomial(Real x, std::span<const double> terms) {
  Real sum = x.like(terms.back());
  for (size_t power = terms.size() - 1; power-- > 0;) sum = sum * x + terms[power];
  return sum;
}

Real wholePower(Real x, int exponent) {
  if (exponent == 1) return x;
  const Real half = wholePower(x, exponent / 2);
  return exponent % 2 == 0 ? half * half : half * half * x;
}

double negligibleIn(Real x) { return x.isDouble() ? 0x1p-56 : 0x1p-27; }

std::vector<double> EntireSeries::derivative(int order, double reach, double negligible) const {
  std::vector<double> terms;
  double coefficient = first, powerAtReach = 1, largest = 0;
  for (int m = 0;; coefficient *= factor / ((m + 1) * (m + offset)), ++m) {
    const int power = 2 * m + (isOdd ? 1 : 0);
    if (power < order) continue;
    double term = coefficient;
    for (int step = 0; step < order; ++step) term *= power - step;
    const double size = std::abs(term) * powerAtReach;
    if (!terms.empty() && !(size > negligible * largest)) return terms;
    terms.push_back(term);
    largest = std::max(largest, size);
    powerAtReach *= reach * reach;
  }
}

}  // namespace gyre::core::element
