// Polynomials, ratios of them and power series, on a kernel's registers.
#pragma once

#include <span>
#include <vector>

#include "ops/element.hpp"

namespace gyre::core::element {

/// A ratio of polynomials that stands for a function from 0 to `end`.
struct Fit {
  /// The numerator's, then the denominator's, each from the lowest power.
  std::span<const double> terms;
  size_t numeratorTerms;
  double end;
};

/// special_coefficients.hpp has these.
struct Approximation {
  Fit inSingle, inDouble;

  Real operator()(Real t) const;
  /// `t`, or the end of the fit if that is less.
  Real limited(Real t) const;
};

/// By Horner's rule. The terms begin with the lowest power.
Real polynomial(Real x, std::span<const double> terms);
/// For a positive exponent.
Real wholePower(Real x, int exponent);
/// Series may drop terms that are smaller than their largest by this factor.
double negligibleIn(Real x);

/// An even or odd power series, in which term m + 1 is term m times `factor` x² / ((m + 1) (m + `offset`)).
struct EntireSeries {
  double first, factor, offset;
  bool isOdd;

  /// The terms in x² of a derivative, as far as they count for |x| up to `reach`. If that derivative is odd,
  /// their sum is still to be multiplied by x.
  std::vector<double> derivative(int order, double reach, double negligible) const;
};

}  // namespace gyre::core::element
