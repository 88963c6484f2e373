// QR, the Hermitian eigenproblem and the SVD. Complex matrices are reduced to a real band, so that they share
// the real iterations.
#include "cpu/decompose/decompose.hpp"
#include "cpu/decompose/singular.hpp"

namespace gyre::core::cpu::decompose {
namespace {

void writeValues(Eigen::VectorXd values, int exponent, Stored target) {
  const Columns<double> column{values.data(), values.size(), 1, values.size()};
  scaleByPowerOfTwo(column, exponent);
  write(column, target);
}

/// The identity, with `corner` in place of its first rows and columns.
template <class T, class Entry = T>
Dense<T> identityAround(ptrdiff_t rows, ptrdiff_t columns, const Dense<Entry>& corner = {}) {
  Dense<T> matrix(rows, columns);
  std::fill_n(matrix.data(), matrix.size(), T{});
  for (ptrdiff_t k = 0; k < columns; ++k) {
    if (k < corner.cols()) {
      std::copy_n(corner.data() + k * corner.rows(), corner.rows(), &matrix(0, k));
    } else {
      matrix(k, k) = 1;
    }
  }
  return matrix;
}

/// Multiplies `target` from the left by the reflectors that start `shift` rows below the diagonal of
/// `vectors`.
template <class T>
void reflect(const Dense<T>& vectors, Eigen::VectorX<T> coefficients, ptrdiff_t shift, Dense<T>& target,
             bool isIdentity = false) {
  // Eigen's reductions keep the coefficients of the adjoint.
  for (T& coefficient : coefficients) coefficient = conjugateOf(coefficient);
  Eigen::householderSequence(vectors, coefficients)
      .setLength(coefficients.size())
      .setShift(shift)
      .applyThisOnTheLeft(target, isIdentity && target.rows() == target.cols());
}

/// Brings a tridiagonal matrix's eigenvalues below 1, and gives the power of two that it took out. Between
/// equal diagonal entries far above 1, Eigen waits for the joint to shrink further than rounding lets it.
int scaleSpectrumToUnit(Eigen::VectorXd& diagonal, Eigen::VectorXd& beside) {
  double bound = 0;
  for (ptrdiff_t k = 0; k < diagonal.size(); ++k) {
    const double above = k > 0 ? beside[k - 1] : 0, below = k < beside.size() ? beside[k] : 0;
    bound = std::max(bound, std::abs(above) + std::abs(diagonal[k]) + std::abs(below));
  }
  int exponent = 0;
  std::frexp(bound, &exponent);
  for (Eigen::VectorXd* band : {&diagonal, &beside})
    scaleByPowerOfTwo({band->data(), band->size(), 1, band->size()}, -exponent);
  return exponent;
}

using decompose::findTriples;

bool findTriples(Dense<Complex>& square, SingularTriples<Complex>& found) {
  const ptrdiff_t size = square.rows();
  Eigen::VectorXd beside(size);
  Eigen::internal::upperbidiagonalization_inplace_unblocked(square, found.values.data(), beside.data());
  Dense<double> band = identityAround<double>(size, size);
  Eigen::VectorXcd left(size), right(size - 1);
  for (ptrdiff_t k = 0; k < size; ++k) {
    band(k, k) = found.values[k];
    left[k] = square(k, k);
    if (k + 1 == size) break;
    band(k, k + 1) = beside[k];
    right[k] = std::conj(square(k, k + 1));
  }
  SingularTriples<double> real(size);
  if (!findTriples(band, real)) return false;
  found.values = real.values;
  std::copy_n(real.u.data(), size * size, found.u.data());
  std::copy_n(real.v.data(), size * size, found.v.data());
  reflect(square, left, 0, found.u);
  // The right reflectors lie along the rows.
  for (ptrdiff_t column = 0; column < size; ++column) {
    for (ptrdiff_t row = column + 1; row < size; ++row) square(row, column) = std::conj(square(column, row));
  }
  reflect(square, right, 1, found.v);
  return true;
}

}  // namespace

template <class T>
bool qr(const Problem& problem, const Workspace& space) {
  const Backend backend(space);
  Dense<T> matrix(problem.rows, problem.columns);
  const Columns<T> entries = columnsOf(matrix);
  read(entries, problem.matrix);
  // Eigen's sums of squares are not scaled. Scaling a column changes only that column of R.
  Eigen::VectorXi exponents(problem.columns);
  for (ptrdiff_t k = 0; k < problem.columns; ++k) {
    const std::optional<int> exponent = scaleToUnit(entries.column(k).parts());
    if (!exponent) return false;
    exponents[k] = *exponent;
  }
  const ptrdiff_t size = std::min(problem.rows, problem.columns);
  const ptrdiff_t inner = problem.wanted == VectorSet::complete ? problem.rows : size;
  Dense<T> q = identityAround<T>(problem.rows, inner);
  if (size > 0) {
    const Eigen::HouseholderQR<Dense<T>> factors(matrix);
    reflect(factors.matrixQR(), factors.hCoeffs(), 0, q, true);
    std::copy_n(factors.matrixQR().data(), matrix.size(), matrix.data());
  }
  const Columns<T> r = entries.first(inner, problem.columns);
  clearBelowDiagonal(r);
  for (ptrdiff_t k = 0; k < problem.columns; ++k) scaleByPowerOfTwo(r.column(k).parts(), exponents[k]);
  write(columnsOf(q), problem.results[0]);
  write(r, problem.results[1]);
  return true;
}

template <class T>
bool eigh(const Problem& problem, const Workspace& space) {
  const Backend backend(space);
  const ptrdiff_t size = problem.rows;
  if (size == 0) return true;
  Dense<T> matrix(size, size);
  read(columnsOf(matrix), problem.matrix);
  for (ptrdiff_t k = 0; k < size; ++k) {
    std::fill_n(&matrix(0, k), k, T{});
    matrix(k, k) = std::real(matrix(k, k));
  }
  const std::optional<int> exponent = scaleToUnit(columnsOf(matrix).parts());
  if (!exponent) return false;

  Eigen::VectorX<T> coefficients(size - 1);
  Eigen::internal::tridiagonalization_inplace(matrix, coefficients);
  Eigen::VectorXd diagonal(size), beside(size - 1);
  for (ptrdiff_t k = 0; k < size; ++k) {
    diagonal[k] = std::real(matrix(k, k));
    if (k > 0) beside[k - 1] = std::real(matrix(k, k - 1));
  }
  const int bandExponent = scaleSpectrumToUnit(diagonal, beside);
  const bool hasVectors = problem.wanted != VectorSet::none;
  Eigen::SelfAdjointEigenSolver<Dense<double>> solver;
  const int wanted = hasVectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly;
  double shift = 0;
  if (solver.computeFromTridiagonal(diagonal, beside, wanted).info() != Eigen::Success) {
    // A sweep dies out where it underflows among tiny entries. Beside a diagonal that is not tiny, they are
    // dropped.
    shift = 1.5;
    for (double& entry : diagonal) entry += shift;
    if (solver.computeFromTridiagonal(diagonal, beside, wanted).info() != Eigen::Success) return false;
  }
  for (ptrdiff_t k = 0; k < size; ++k) diagonal[k] = solver.eigenvalues()[k] - shift;
  writeValues(diagonal, *exponent + bandExponent, problem.results[0]);
  if (!hasVectors) return true;

  Dense<T> vectors = identityAround<T>(size, size, solver.eigenvectors());
  reflect(matrix, coefficients, 1, vectors);
  for (ptrdiff_t k = 0; k < size; ++k) fixPhase(&vectors(0, k), size);
  write(columnsOf(vectors), problem.results[1]);
  return true;
}

// A wide matrix is decomposed as its adjoint, and a tall one by way of its R. The derivative of a complete U
// counts on its last columns being those of Q.
template <class T>
bool svd(const Problem& problem, const Workspace& space) {
  const Backend backend(space);
  const bool isWide = problem.rows < problem.columns, hasVectors = problem.wanted != VectorSet::none;
  const ptrdiff_t length = std::max(problem.rows, problem.columns);
  const ptrdiff_t size = std::min(problem.rows, problem.columns);
  Dense<T> matrix(length, size);
  read(columnsOf(matrix), isWide ? problem.matrix.adjoint() : problem.matrix);
  const std::optional<int> exponent = scaleToUnit(columnsOf(matrix).parts());
  if (!exponent) return false;

  const bool isTall = length > size && size > 0;
  Eigen::HouseholderQR<Dense<T>> factors;
  if (isTall) {
    factors.compute(matrix);
    matrix.resize(size, size);
    for (ptrdiff_t k = 0; k < size; ++k) std::copy_n(&factors.matrixQR()(0, k), size, &matrix(0, k));
    clearBelowDiagonal(columnsOf(matrix));
  }
  SingularTriples<T> found(size);
  if (size > 0 && !findTriples(matrix, found)) return false;
  writeValues(found.values, *exponent, problem.results[hasVectors ? 1 : 0]);
  if (!hasVectors) return true;

  for (ptrdiff_t k = 0; k < size; ++k) multiplyBy(&found.u(0, k), fixPhase(&found.v(0, k), size), size);
  Dense<T> u = identityAround<T>(length, problem.wanted == VectorSet::complete ? length : size, found.u);
  if (isTall) reflect(factors.matrixQR(), factors.hCoeffs(), 0, u);
  write(columnsOf(isWide ? found.v : u), problem.results[0]);
  write(columnsOf(isWide ? u : found.v), problem.results[2].adjoint());
  return true;
}

template bool qr<double>(const Problem&, const Workspace&);
template bool qr<Complex>(const Problem&, const Workspace&);
template bool eigh<double>(const Problem&, const Workspace&);
template bool eigh<Complex>(const Problem&, const Workspace&);
template bool svd<double>(const Problem&, const Workspace&);
template bool svd<Complex>(const Problem&, const Workspace&);

}  // namespace gyre::core::cpu::decompose
