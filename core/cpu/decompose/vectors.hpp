// Eigen's innermost loops, in the widest vectors that the processor has. Eigen cannot choose those at run
// time.
#pragma once

#include <complex>
#include <cstddef>

namespace gyre::core::cpu::decompose {

using Complex = std::complex<double>;

/// Results do not depend on how the operands are aligned.
struct VectorKernels {
  double (*dotReal)(const double* x, const double* y, ptrdiff_t length);
  Complex (*dotComplex)(const Complex* x, const Complex* y, ptrdiff_t length);
  void (*addReal)(double* y, double factor, const double* x, ptrdiff_t length);
  void (*addComplex)(Complex* y, Complex factor, const Complex* x, ptrdiff_t length);
  /// Turns x and y into `c x + s y` and `c y - s x`.
  void (*rotate)(double* x, ptrdiff_t stepX, double* y, ptrdiff_t stepY, ptrdiff_t length, double c,
                 double s);

  /// The sum of `conj(x) * y`.
  double dot(const double* x, const double* y, ptrdiff_t length) const { return dotReal(x, y, length); }
  Complex dot(const Complex* x, const Complex* y, ptrdiff_t length) const { return dotComplex(x, y, length); }
  /// `y += factor * x`.
  void add(double* y, double factor, const double* x, ptrdiff_t length) const {
    addReal(y, factor, x, length);
  }
  void add(Complex* y, Complex factor, const Complex* x, ptrdiff_t length) const {
    addComplex(y, factor, x, length);
  }
};

VectorKernels vectorKernels();

}  // namespace gyre::core::cpu::decompose
