// Functions that no opcode computes, as formulas on a kernel's registers. With an `order` above 0, each gives
// that derivative. docs/special-functions.md has the methods and their errors.
#pragma once

#include "ops/element.hpp"

namespace gyre::core::element {

inline constexpr double kInverseRootOfTwoPi = 0.39894228040143267794;

// elementary_functions.cpp

Real cbrt(Real x);
Real exp2(Real x);
Complex exp2(Complex z);
Real softplus(Real x);
// These six know their first derivatives only.
Real asinh(Real x, int order);
Real acosh(Real x, int order);
Real atanh(Real x, int order);
Complex asinh(Complex z, int order);
Complex acosh(Complex z, int order);
Complex atanh(Complex z, int order);
Real sinc(Real x, int order);
Complex sinc(Complex z, int order);
/// sin(πx) / π, for |x| up to 1/2.
Real sinPiOverPi(Real x);

// error_functions.cpp. They know their first derivatives only.

Real erf(Real x, int order);
Real erfc(Real x, int order);
Real erfinv(Real y, int order);
Real ndtr(Real x, int order);
Real ndtri(Real p, int order);

// gamma_functions.cpp

Real lgamma(Real x);
Real digamma(Real x, int order);

// bessel_functions.cpp

Real i0(Real x);
Real i1(Real x, int order);
Real i0e(Real x, int order);
Real i1e(Real x, int order);
Real j0(Real x);
Real j1(Real x, int order);

}  // namespace gyre::core::element
