// What the factorisations share. Eigen's blocked ones allocate, so they are blocked here, by halving: Eigen
// does the products, which are nearly all the arithmetic.
#pragma once

#include "base/type.hpp"
#include "cpu/matmul.hpp"

namespace gyre::core::cpu {

/// Up to this size, a block is not halved.
inline constexpr ptrdiff_t kPanelWidth = 16;

/// The top left corner of a part of a row-major matrix.
template <class T>
struct Corner {
  T* data;
  ptrdiff_t stride;

  T& operator()(ptrdiff_t row, ptrdiff_t column) const { return data[row * stride + column]; }
  Corner from(ptrdiff_t row, ptrdiff_t column) const { return {data + row * stride + column, stride}; }
};

enum class Triangle : uint8_t { unitLower, lower, upper };

template <class T>
struct Blocked {
  std::byte* scratch;
  size_t workerBytes;
  Workers& workers;

  /// `c -= a * b`.
  void subtract(Corner<T> c, Corner<T> a, Corner<T> b, ptrdiff_t rows, ptrdiff_t depth,
                ptrdiff_t columns) const;
  /// Replaces `x` [size, columns] by the solution for that triangle of `matrix`.
  void substitute(Triangle triangle, Corner<T> matrix, Corner<T> x, ptrdiff_t size, ptrdiff_t columns) const;
};

/// `pick(T{})` for the C++ type of an inexact dtype.
template <class Pick>
auto forInexact(DType dtype, const Pick& pick) {
  if (dtype == DType::float32) return pick(float{});
  if (dtype == DType::float64) return pick(double{});
  if (dtype == DType::complex64) return pick(std::complex<float>{});
  return pick(std::complex<double>{});
}

}  // namespace gyre::core::cpu
