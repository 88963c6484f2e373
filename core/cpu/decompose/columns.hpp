// How matrices reach Eigen and leave it: in double precision, column by column, finite and scaled.
// Throughout this folder, `T` is `double` or `Complex`.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "base/workers.hpp"
#include "cpu/decompose/vectors.hpp"
#include "cpu/matmul.hpp"

namespace gyre::core::cpu::decompose {

inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

template <class T>
inline constexpr ptrdiff_t kParts = sizeof(T) / sizeof(double);

inline double conjugateOf(double x) { return x; }
inline Complex conjugateOf(Complex z) { return std::conj(z); }
/// Within a factor of √2 of the absolute value, and much cheaper.
inline double roughSize(double x) { return std::abs(x); }
inline double roughSize(Complex z) { return std::abs(z.real()) + std::abs(z.imag()); }
inline double squaredSize(double x) { return x * x; }
inline double squaredSize(Complex z) { return z.real() * z.real() + z.imag() * z.imag(); }
/// Nothing overflows or underflows on the way.
Complex quotient(Complex a, Complex b);

/// A view.
template <class T>
struct Columns {
  T* data;
  ptrdiff_t rows, columns, stride;

  T& operator()(ptrdiff_t row, ptrdiff_t column) const { return data[column * stride + row]; }
  T* at(ptrdiff_t row, ptrdiff_t column) const { return data + column * stride + row; }
  Columns column(ptrdiff_t index) const { return {at(0, index), rows, 1, stride}; }
  Columns first(ptrdiff_t height, ptrdiff_t width) const { return {data, height, width, stride}; }
  /// The same memory, with a row for each real or imaginary part.
  Columns<double> parts() const {
    return {reinterpret_cast<double*>(data), rows * kParts<T>, columns, stride * kParts<T>};
  }
};

/// What a decomposition may use.
struct Workspace {
  const VectorKernels& kernels;
  Workers& workers;
  /// For Eigen's matrices.
  std::byte* begin;
  std::byte* end;
  /// For `addProduct`.
  std::byte* productScratch;
  size_t productBytes;
};

/// An operand or a result of the step, whose rows are packed.
struct Stored {
  std::byte* data;
  bool isSingle;
  /// It holds the conjugate transpose of the matrix that is read or written.
  bool isAdjoint = false;

  Stored adjoint() const { return {data, isSingle, !isAdjoint}; }
};

template <class T>
void read(Columns<T> matrix, Stored source);
template <class T>
void write(Columns<T> matrix, Stored target);

/// Multiplies by 2 to this power, which may lie outside the range of a double.
void scaleByPowerOfTwo(Columns<double> parts, int exponent);
/// NaN if any is NaN or infinite.
double largestOf(Columns<double> parts);
/// Scales the largest part to between 1 and 2 to the power `mostExponent + 1`, and gives the exponent that
/// undoes this; or nothing, if any is NaN or infinite.
std::optional<int> scaleToUnit(Columns<double> parts, int mostExponent = 0);

template <class T>
void multiplyBy(T* x, T factor, ptrdiff_t length);
template <class T>
void clearBelowDiagonal(Columns<T> matrix);

/// Makes the pivot of a vector of about unit length real and positive (see `kPivotBias`), and gives the
/// factor that did so.
template <class T>
T fixPhase(T* vector, ptrdiff_t length);

}  // namespace gyre::core::cpu::decompose
