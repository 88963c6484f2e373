// The inner loops of the decompositions, in the widest vectors that the processor has.
#pragma once

#include <complex>
#include <cstddef>

namespace gyre::core::cpu::decompose {

using Complex = std::complex<double>;

/// Turns the columns x and y, numbered `first` and `second`, into `c x + s y` and `c y - s x`.
struct Rotation {
  double c, s;
  int first, second;
};

/// Results do not depend on how the operands are aligned.
struct VectorKernels {
  double (*dotReal)(const double* x, const double* y, ptrdiff_t length);
  Complex (*dotComplex)(const Complex* x, const Complex* y, ptrdiff_t length);
  void (*addReal)(double* y, double factor, const double* x, ptrdiff_t length);
  void (*addComplex)(Complex* y, Complex factor, const Complex* x, ptrdiff_t length);
  /// Applies one or more rotations in turn to a strip: columns of `stripHeight` entries, one after another.
  void (*rotateStrip)(double* strip, const Rotation* rotations, ptrdiff_t count);
  ptrdiff_t stripHeight;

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
