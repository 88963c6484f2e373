#include "cpu/decompose/reflectors.hpp"

namespace gyre::core::cpu::decompose {
namespace {

/// With fewer columns or entries to reflect, preparing a block costs more than its products save.
bool repaysBlock(ptrdiff_t rows, ptrdiff_t columns) {
  return columns >= 2 * kReflectorsInBlock && rows >= 4 * kReflectorsInBlock;
}

/// Multiplies `target` by the product of a few reflectors, or by its adjoint. That product is I - Y V*
/// (Bischof and Van Loan's WY form).
template <class T>
void reflectByBlock(Reflectors<T> block, bool isAdjoint, Columns<T> target, Workspace space) {
  const ptrdiff_t rows = target.rows, count = block.vectors.columns;
  if (!repaysBlock(rows, target.columns)) {
    for (ptrdiff_t step = 0; step < count; ++step) {
      const ptrdiff_t k = isAdjoint ? step : count - 1 - step;
      const T tau = isAdjoint ? conjugateOf(block.taus[k]) : block.taus[k];
      reflectColumns(block.vectors.at(k, k), tau, target.from(k, 0), space.kernels);
    }
    return;
  }
  const Columns<T> v = space.identity<T>(rows, count), y = space.matrix<T>(rows, count);
  for (ptrdiff_t k = 0; k < count; ++k) {
    std::copy(block.vectors.at(k + 1, k), block.vectors.at(rows, k), v.at(k + 1, k));
    space.kernels.add(y.at(0, k), block.taus[k], v.at(0, k), rows);
    for (ptrdiff_t earlier = 0; earlier < k; ++earlier) {
      const T overlap = space.kernels.dot(v.at(k, earlier), v.at(k, k), rows - k);
      space.kernels.add(y.at(0, k), -times(block.taus[k], overlap), y.at(0, earlier), rows);
    }
  }
  const Columns<T> inner = isAdjoint ? y : v, outer = isAdjoint ? v : y;
  if constexpr (kParts<T> == 2) {
    for (ptrdiff_t index = 0; index < rows * count; ++index) inner.data[index] = std::conj(inner.data[index]);
  }
  // Products are row-major, so each of these matrices is its own transpose to them.
  T* const weights = space.take<T>(target.columns * count);
  addProduct<T>(
      {{target.data, target.stride}, {inner.data, rows, true}, weights, count, target.columns, rows, count},
      space.productScratch, space.productBytes, space.workers);
  addProduct<T>(
      {{weights, count}, {outer.data, rows}, target.data, target.stride, target.columns, count, rows, -1},
      space.productScratch, space.productBytes, space.workers);
}

}  // namespace

template <class T>
T makeReflector(T* x, ptrdiff_t length, const VectorKernels& kernels) {
  const Columns<double> parts = Columns<T>{x, length, 1, length}.parts();
  // All that must become zero: the other entries, and the imaginary part of the first.
  const Columns<double> rest = parts.from(1, 0);
  double squares = kernels.dot(rest.data, rest.data, rest.rows);
  int exponent = 0;
  if (!(squares > 0x1p-900 && squares + squaredSize(parts(0, 0)) < 0x1p1000)) {
    if (largestOf(rest) == 0) return 0;
    exponent = bringIntoRange(parts, largestOf(parts));
    squares = kernels.dot(rest.data, rest.data, rest.rows);
  }
  const T head = x[0];
  const double image = -std::copysign(std::sqrt(squares + squaredSize(parts(0, 0))), parts(0, 0));
  multiplyBy(x + 1, quotient(T(1), head - image), length - 1);
  x[0] = exponent == 0 ? image : std::ldexp(image, exponent);
  return (image - head) / image;
}

template <class T>
void reflectColumns(const T* v, T tau, Columns<T> target, const VectorKernels& kernels) {
  if (tau == T{}) return;
  // All the sums of a group come before its updates, so that none waits for the one before it.
  constexpr ptrdiff_t kGroup = 4;
  T weights[kGroup];
  for (ptrdiff_t start = 0; start < target.columns; start += kGroup) {
    const ptrdiff_t count = std::min(kGroup, target.columns - start);
    for (ptrdiff_t k = 0; k < count; ++k) {
      T* const column = target.at(0, start + k);
      weights[k] = -times(tau, column[0] + kernels.dot(v + 1, column + 1, target.rows - 1));
      column[0] += weights[k];
    }
    for (ptrdiff_t k = 0; k < count; ++k)
      kernels.add(target.at(1, start + k), weights[k], v + 1, target.rows - 1);
  }
}

template <class T>
void reflectRows(const T* v, T tau, Columns<T> target, T* spare, const VectorKernels& kernels) {
  if (tau == T{}) return;
  std::copy_n(target.data, target.rows, spare);
  for (ptrdiff_t k = 1; k < target.columns; ++k) kernels.add(spare, v[k], target.at(0, k), target.rows);
  // Backwards, as the last columns are still in the cache.
  for (ptrdiff_t k = target.columns - 1; k > 0; --k)
    kernels.add(target.at(0, k), -times(tau, conjugateOf(v[k])), spare, target.rows);
  kernels.add(target.data, -tau, spare, target.rows);
}

template <class T>
void Reflectors<T>::applyTo(Columns<T> target, Workspace space, bool isIdentity) const {
  for (ptrdiff_t end = vectors.columns; end > 0;) {
    const ptrdiff_t start = (end - 1) / kReflectorsInBlock * kReflectorsInBlock;
    const Reflectors block{vectors.first(vectors.rows, end).from(start, start), taus + start};
    reflectByBlock(block, false, target.from(start, isIdentity ? start : 0), space);
    end = start;
  }
}

template <class T>
Reflectors<T> factorQr(Columns<T> matrix, Workspace& space) {
  const ptrdiff_t count = std::min(matrix.rows, matrix.columns);
  T* const taus = space.take<T>(count);
  for (ptrdiff_t start = 0; start < count; start += kReflectorsInBlock) {
    const ptrdiff_t end = std::min(count, start + kReflectorsInBlock);
    const Columns<T> panel = matrix.first(matrix.rows, end);
    for (ptrdiff_t k = start; k < end; ++k) {
      taus[k] = makeReflector(panel.at(k, k), panel.rows - k, space.kernels);
      reflectColumns(panel.at(k, k), conjugateOf(taus[k]), panel.from(k, k + 1), space.kernels);
    }
    if (end < matrix.columns)
      reflectByBlock<T>({panel.from(start, start), taus + start}, true, matrix.from(start, end), space);
  }
  return {matrix.first(matrix.rows, count), taus};
}

template double makeReflector(double*, ptrdiff_t, const VectorKernels&);
template Complex makeReflector(Complex*, ptrdiff_t, const VectorKernels&);
template void reflectColumns(const double*, double, Columns<double>, const VectorKernels&);
template void reflectColumns(const Complex*, Complex, Columns<Complex>, const VectorKernels&);
template void reflectRows(const double*, double, Columns<double>, double*, const VectorKernels&);
template void reflectRows(const Complex*, Complex, Columns<Complex>, Complex*, const VectorKernels&);
template struct Reflectors<double>;
template struct Reflectors<Complex>;
template Reflectors<double> factorQr(Columns<double>, Workspace&);
template Reflectors<Complex> factorQr(Columns<Complex>, Workspace&);

}  // namespace gyre::core::cpu::decompose
