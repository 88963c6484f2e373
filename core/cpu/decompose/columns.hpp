// The matrices that decompositions work on: in double precision and column by column, in a step's scratch.
// Throughout this folder, `T` is `double` or `Complex`.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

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
inline double quotient(double a, double b) { return a / b; }
/// Nothing overflows or underflows on the way.
Complex quotient(Complex a, Complex b);

/// A view.
template <class T>
struct Columns {
  T* data;
  ptrdiff_t rows, columns, stride;

  T& operator()(ptrdiff_t row, ptrdiff_t column) const { return data[column * stride + row]; }
  T* at(ptrdiff_t row, ptrdiff_t column) const { return data + column * stride + row; }
  /// What lies below and to the right of an entry, with that entry.
  Columns from(ptrdiff_t row, ptrdiff_t column) const {
    return {at(row, column), rows - row, columns - column, stride};
  }
  Columns first(ptrdiff_t height, ptrdiff_t width) const { return {data, height, width, stride}; }
  /// The same memory, with a row for each real or imaginary part.
  Columns<double> parts() const {
    return {reinterpret_cast<double*>(data), rows * kParts<T>, columns, stride * kParts<T>};
  }
};

/// What a decomposition may use. What is taken from a copy is free again once that copy is gone.
struct Workspace {
  static constexpr size_t kAlignment = 64;

  const VectorKernels& kernels;
  Workers& workers;
  std::byte* next;
  std::byte* end;
  /// For `addProduct`.
  std::byte* productScratch;
  size_t productBytes;

  /// Filled with zeros.
  std::byte* takeBytes(size_t bytes);
  template <class Entry>
  Entry* take(ptrdiff_t count) {
    return reinterpret_cast<Entry*>(takeBytes(static_cast<size_t>(count) * sizeof(Entry)));
  }
  template <class T>
  Columns<T> matrix(ptrdiff_t rows, ptrdiff_t columns) {
    return {take<T>(rows * columns), rows, columns, rows};
  }
  template <class T>
  Columns<T> identity(ptrdiff_t rows, ptrdiff_t columns) {
    const Columns<T> ones = matrix<T>(rows, columns);
    for (ptrdiff_t k = 0; k < std::min(rows, columns); ++k) ones(k, k) = 1;
    return ones;
  }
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

/// Up to this power of two, sums of squares cannot overflow.
inline constexpr int kSquarableExponent = 400;

/// Multiplies by 2 to this power, which may lie outside the range of a double.
void scaleByPowerOfTwo(Columns<double> parts, int exponent);
/// NaN if any is NaN or infinite.
double largestOf(Columns<double> parts);
/// Scales the largest part to between 1 and 2 to the power `mostExponent`, and gives the exponent that undoes
/// this. The parts must be finite.
int bringIntoRange(Columns<double> parts, double largest, int mostExponent = kSquarableExponent);

template <class T>
void multiplyBy(T* x, T factor, ptrdiff_t length);
template <class T>
void clearBelowDiagonal(Columns<T> matrix);

/// Makes the pivot of a vector of about unit length real and positive (see `kPivotBias`), and gives the
/// factor that did so.
template <class T>
T fixPhase(T* vector, ptrdiff_t length);

}  // namespace gyre::core::cpu::decompose
