// QR, and the two decompositions that reduce a matrix to a real band: the Hermitian eigenproblem and the SVD.
#include "cpu/decompose/bands.hpp"
#include "cpu/decompose/decompose.hpp"
#include "cpu/decompose/reflectors.hpp"

namespace gyre::core::cpu::decompose {
namespace {

Band takeBand(ptrdiff_t size, Workspace& space) {
  return {space.take<double>(size), space.take<double>(size), size};
}

void writeValues(Band band, int exponent, Stored target) {
  const Columns<double> values{band.diagonal, band.size, 1, band.size};
  scaleByPowerOfTwo(values, exponent);
  write(values, target);
}

/// Reduces the lower triangle of A to Q* A Q, and gives the part of Q after its first row and column.
///
/// A reflection subtracts v w* + w v* from the rest of the matrix. That waits for the next step, which needs
/// each column anyway to find its own w, so that the matrix is read once a step.
template <class T>
Reflectors<T> tridiagonalise(Columns<T> matrix, Band band, Workspace& space) {
  const VectorKernels& kernels = space.kernels;
  const ptrdiff_t size = matrix.rows;
  T* const taus = space.take<T>(size);
  T* w = space.take<T>(size);
  T* lastW = space.take<T>(size);
  for (ptrdiff_t k = 0; k < size; ++k) {
    const auto catchUp = [&](ptrdiff_t column) {
      if (k == 0) return;
      const T* const lastV = matrix.at(column, k - 1);
      kernels.add(matrix.at(column, column), -conjugateOf(lastW[column]), lastV, size - column);
      kernels.add(matrix.at(column, column), -conjugateOf(*lastV), lastW + column, size - column);
    };
    catchUp(k);
    band.diagonal[k] = std::real(matrix(k, k));
    const ptrdiff_t next = k + 1, length = size - next;
    if (length == 0) break;
    T* const v = matrix.at(0, k);
    taus[k] = makeReflector(v + next, length, kernels);
    band.beside[k] = std::real(std::exchange(v[next], T(1)));

    std::fill_n(w + next, length, T{});
    for (ptrdiff_t column = next; column < size; ++column) {
      catchUp(column);
      const ptrdiff_t below = column + 1;
      kernels.add(w + below, v[column], matrix.at(below, column), size - below);
      w[column] += std::real(matrix(column, column)) * v[column] +
                   kernels.dot(matrix.at(below, column), v + below, size - below);
    }
    multiplyBy(w + next, taus[k], length);
    kernels.add(w + next, -0.5 * times(taus[k], kernels.dot(w + next, v + next, length)), v + next, length);
    std::swap(w, lastW);
  }
  return {matrix.from(1, 0).first(size - 1, size - 1), taus};
}

template <class T>
struct BothSides {
  /// `right` is the part after the first row and column.
  Reflectors<T> left, right;
};

/// Reduces a matrix that is not wide to U* A V, and gives U and V.
template <class T>
BothSides<T> bidiagonalise(Columns<T> matrix, Band band, Workspace& space) {
  const ptrdiff_t size = matrix.columns;
  const Reflectors<T> left{matrix, space.take<T>(size)};
  const Reflectors<T> right{space.matrix<T>(size - 1, size - 1), space.take<T>(size)};
  T* const spare = space.take<T>(matrix.rows);
  for (ptrdiff_t k = 0; k < size; ++k) {
    left.taus[k] = makeReflector(matrix.at(k, k), matrix.rows - k, space.kernels);
    band.diagonal[k] = std::real(matrix(k, k));
    const ptrdiff_t next = k + 1;
    if (next == size) break;
    reflectColumns(matrix.at(k, k), conjugateOf(left.taus[k]), matrix.from(k, next), space.kernels);

    T* const v = right.vectors.at(k, k);
    for (ptrdiff_t column = next; column < size; ++column) v[column - next] = conjugateOf(matrix(k, column));
    right.taus[k] = makeReflector(v, size - next, space.kernels);
    band.beside[k] = std::real(v[0]);
    reflectRows(v, right.taus[k], matrix.from(next, next), spare, space.kernels);
  }
  return {left, right};
}

/// Sets the first columns of `u` and all of `v`, unless `v` is empty. The values are left in `band`.
template <class T>
bool findSingularVectors(Columns<T> matrix, Band band, Columns<T> u, Columns<T> v, Workspace space) {
  const ptrdiff_t size = band.size;
  const BothSides<T> sides = bidiagonalise(matrix, band, space);
  RotationProduct left(v.columns, space), right(v.columns, space);
  if (!diagonaliseBidiagonal(band, left, right)) return false;
  double* const keys = space.take<double>(size);
  for (ptrdiff_t k = 0; k < size; ++k) keys[k] = -std::abs(band.diagonal[k]);
  const int* const order = sortWithOrder(keys, size, space);
  if (v.columns > 0) {
    left.copyTo(u, order);
    right.copyTo(v, order);
    sides.left.applyTo(u.first(matrix.rows, size), space);
    sides.right.applyTo(v.from(1, 0), space);
    for (ptrdiff_t k = 0; k < size; ++k) {
      const T phase = fixPhase(v.at(0, k), size);
      multiplyBy(u.at(0, k), band.diagonal[order[k]] < 0 ? -phase : phase, matrix.rows);
    }
  }
  for (ptrdiff_t k = 0; k < size; ++k) band.diagonal[k] = -keys[k];
  return true;
}

}  // namespace

template <class T>
bool qr(const Problem& problem, Workspace space) {
  // Reflectors scale their own sums of squares, so only plain sums must not overflow.
  constexpr int kSummableExponent = 960;
  const Columns<T> matrix = space.matrix<T>(problem.rows, problem.columns);
  read(matrix, problem.matrix);
  const double largest = largestOf(matrix.parts());
  if (std::isnan(largest)) return false;
  const int exponent = bringIntoRange(matrix.parts(), largest, kSummableExponent);

  const Reflectors<T> reflectors = factorQr(matrix, space);
  const ptrdiff_t inner = problem.wanted == VectorSet::complete ? matrix.rows : reflectors.vectors.columns;
  const Columns<T> q = space.identity<T>(matrix.rows, inner), r = matrix.first(inner, matrix.columns);
  reflectors.applyTo(q, space, true);
  clearBelowDiagonal(r);
  scaleByPowerOfTwo(r.parts(), exponent);
  write(q, problem.results[0]);
  write(r, problem.results[1]);
  return true;
}

template <class T>
bool eigh(const Problem& problem, Workspace space) {
  const ptrdiff_t size = problem.rows;
  const Columns<T> matrix = space.matrix<T>(size, size);
  read(matrix, problem.matrix);
  for (ptrdiff_t k = 0; k < size; ++k) {
    std::fill_n(matrix.at(0, k), k, T{});
    matrix(k, k) = std::real(matrix(k, k));
  }
  const double largest = largestOf(matrix.parts());
  if (std::isnan(largest)) return false;
  const int exponent = bringIntoRange(matrix.parts(), largest);

  const Band band = takeBand(size, space);
  const Reflectors<T> reflectors = tridiagonalise(matrix, band, space);
  RotationProduct rotations(problem.wanted == VectorSet::none ? 0 : size, space);
  if (!diagonaliseSymmetric(band, rotations)) return false;
  const int* const order = sortWithOrder(band.diagonal, size, space);
  writeValues(band, exponent, problem.results[0]);
  if (problem.wanted == VectorSet::none) return true;

  const Columns<T> vectors = space.matrix<T>(size, size);
  rotations.copyTo(vectors, order);
  reflectors.applyTo(vectors.from(1, 0), space);
  for (ptrdiff_t k = 0; k < size; ++k) fixPhase(vectors.at(0, k), size);
  write(vectors, problem.results[1]);
  return true;
}

// A wide matrix is decomposed as its adjoint.
template <class T>
bool svd(const Problem& problem, Workspace space) {
  const bool isWide = problem.rows < problem.columns, hasVectors = problem.wanted != VectorSet::none;
  const ptrdiff_t length = std::max(problem.rows, problem.columns);
  const ptrdiff_t size = std::min(problem.rows, problem.columns);
  const Columns<T> matrix = space.matrix<T>(length, size);
  read(matrix, isWide ? problem.matrix.adjoint() : problem.matrix);
  const double largest = largestOf(matrix.parts());
  if (std::isnan(largest)) return false;
  const int exponent = bringIntoRange(matrix.parts(), largest);

  const ptrdiff_t count = hasVectors ? size : 0;
  const Columns<T> u = space.identity<T>(length, problem.wanted == VectorSet::complete ? length : count);
  const Columns<T> v = space.matrix<T>(count, count);
  // A tall matrix is cheaper by way of its R. The derivative of a complete U also counts on its last columns
  // being those of Q.
  const bool startsWithQr = length - size > size / 2 || u.columns > size;
  Reflectors<T> q{};
  Columns<T> rest = matrix;
  if (startsWithQr) {
    q = factorQr(matrix, space);
    rest = space.matrix<T>(size, size);
    for (ptrdiff_t k = 0; k < size; ++k) std::copy_n(matrix.at(0, k), k + 1, rest.at(0, k));
  }
  const Band band = takeBand(size, space);
  if (size > 0 && !findSingularVectors(rest, band, u, v, space)) return false;
  writeValues(band, exponent, problem.results[hasVectors ? 1 : 0]);
  if (!hasVectors) return true;
  q.applyTo(u, space);
  write(isWide ? v : u, problem.results[0]);
  write(isWide ? u : v, problem.results[2].adjoint());
  return true;
}

template bool qr<double>(const Problem&, Workspace);
template bool qr<Complex>(const Problem&, Workspace);
template bool eigh<double>(const Problem&, Workspace);
template bool eigh<Complex>(const Problem&, Workspace);
template bool svd<double>(const Problem&, Workspace);
template bool svd<Complex>(const Problem&, Workspace);

}  // namespace gyre::core::cpu::decompose
