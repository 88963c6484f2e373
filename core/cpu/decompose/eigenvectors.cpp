// The eigenvalues and eigenvectors of a general matrix, which is balanced first.
#include <numeric>

#include "cpu/decompose/backend.hpp"
#include "cpu/decompose/decompose.hpp"

namespace gyre::core::cpu::decompose {
namespace {

/// Parlett and Reinsch's similarity, which rounds nothing. Row `k` of the balanced matrix was row
/// `origins[k]`, and has been divided by `scales[k]`.
class Balancing {
 public:
  /// `parts` has `width` rows for each row of the matrix.
  Balancing(Columns<double> parts, ptrdiff_t width)
      : origins(parts.columns),
        scales(parts.columns),
        parts_(parts),
        width_(width),
        end_(parts.columns) {
    constexpr int kMostPasses = 100;
    std::iota(origins.data(), origins.data() + end_, 0);
    std::fill_n(scales.data(), end_, 1.0);
    while (isolateValues()) {
    }
    for (int pass = 0; pass < kMostPasses && evenOut(); ++pass) {
    }
  }

  Eigen::VectorXi origins;
  Eigen::VectorXd scales;

 private:
  double sizeAt(ptrdiff_t row, ptrdiff_t column) const {
    const double* const entry = parts_.at(row * width_, column);
    return std::abs(entry[0]) + (width_ == 2 ? std::abs(entry[1]) : 0);
  }

  bool hasOnlyDiagonal(ptrdiff_t k, bool isRow) const {
    for (ptrdiff_t other = begin_; other < end_; ++other) {
      if (other != k && sizeAt(isRow ? k : other, isRow ? other : k) != 0) return false;
    }
    return true;
  }

  void exchange(ptrdiff_t a, ptrdiff_t b) {
    if (a == b) return;
    std::swap(origins[a], origins[b]);
    std::swap_ranges(parts_.at(0, a), parts_.at(parts_.rows, a), parts_.at(0, b));
    for (ptrdiff_t column = 0; column < parts_.columns; ++column) {
      double* const entry = parts_.at(a * width_, column);
      std::swap_ranges(entry, entry + width_, parts_.at(b * width_, column));
    }
  }

  /// Moves a row or column that shows an eigenvalue out of the part that is left. False if there is none.
  bool isolateValues() {
    for (ptrdiff_t k = end_ - 1; k >= begin_; --k) {
      if (!hasOnlyDiagonal(k, true)) continue;
      exchange(k, --end_);
      return true;
    }
    for (ptrdiff_t k = begin_; k < end_; ++k) {
      if (!hasOnlyDiagonal(k, false)) continue;
      exchange(k, begin_++);
      return true;
    }
    return false;
  }

  /// Brings the sizes of each row and its column together. Both count the diagonal, so that a matrix which is
  /// nearly triangular is left alone, and keeps accurate eigenvectors. False if nothing changed.
  bool evenOut() {
    constexpr double kWidestScale = 0x1p300;
    bool changed = false;
    for (ptrdiff_t k = begin_; k < end_; ++k) {
      double row = 0, column = 0;
      for (ptrdiff_t other = begin_; other < end_; ++other) {
        row += sizeAt(k, other);
        column += sizeAt(other, k);
      }
      if (row == 0 || column == 0) continue;
      const double wanted = std::ldexp(scales[k], std::ilogb(std::sqrt(2 * row) / std::sqrt(column)));
      const double factor = std::clamp(wanted, 1 / kWidestScale, kWidestScale) / scales[k];
      if (column * factor + row / factor >= 0.95 * (column + row)) continue;
      changed = true;
      scales[k] *= factor;
      for (ptrdiff_t other = 0; other < parts_.columns; ++other) {
        if (other == k) continue;
        multiplyBy(parts_.at(other * width_, k), factor, width_);
        multiplyBy(parts_.at(k * width_, other), 1 / factor, width_);
      }
    }
    return changed;
  }

  Columns<double> parts_;
  ptrdiff_t width_, begin_ = 0, end_;
};

/// `vectors` has its size already, and may be empty. Its columns get any length.
bool findPairs(const Dense<double>& matrix, Eigen::VectorXcd& values, Dense<Complex>& vectors) {
  Eigen::EigenSolver<Dense<double>> solver;
  if (solver.compute(matrix, vectors.size() > 0).info() != Eigen::Success) return false;
  values = solver.eigenvalues();
  // The solver's own `eigenvectors` would take a pair with a tiny imaginary part for two real values.
  for (ptrdiff_t k = 0; k < vectors.cols(); ++k) {
    const Dense<double>& parts = solver.pseudoEigenvectors();
    const double imaginary = values[k].imag();
    for (ptrdiff_t row = 0; row < vectors.rows(); ++row) {
      vectors(row, k) = imaginary < 0 ? std::conj(vectors(row, k - 1))
                                      : Complex(parts(row, k), imaginary > 0 ? parts(row, k + 1) : 0);
    }
  }
  return true;
}

/// Sets `x`, as far as its entry `k`, to that eigenvector of a triangle. No entry is much above 1. Sums up to
/// `noise` may be rounding errors. ComplexEigenSolver does not rescale, and overflows on a long Jordan block.
void substituteBack(const Dense<Complex>& t, ptrdiff_t k, double noise, Complex* x, const VectorKernels& kernels) {
  const double leastGap = std::max(kEpsilon * roughSize(t(k, k)), 0x1p-500);
  std::copy_n(&t(0, k), k, x);
  x[k] = 1;
  for (ptrdiff_t row = k - 1; row >= 0; --row) {
    Complex gap = t(k, k) - t(row, row);
    if (roughSize(gap) < leastGap) {
      // A repeated eigenvalue gets another vector of its own, unless it is defective.
      if (roughSize(x[row]) <= noise) x[row] = 0;
      gap = leastGap;
    }
    x[row] = quotient(x[row], gap);
    if (const double size = roughSize(x[row]); size > 2) multiplyBy(x, Complex(1 / size), k + 1);
    kernels.add(x, x[row], &t(0, row), row);
  }
}

bool findPairs(const Dense<Complex>& matrix, Eigen::VectorXcd& values, Dense<Complex>& vectors) {
  const VectorKernels& kernels = Backend::current().space.kernels;
  const ptrdiff_t size = matrix.rows();
  const Eigen::ComplexSchur<Dense<Complex>> schur(matrix, vectors.size() > 0);
  if (schur.info() != Eigen::Success) return false;
  const Dense<Complex>& t = schur.matrixT();
  for (ptrdiff_t k = 0; k < size; ++k) values[k] = t(k, k);
  const double noise =
      8 * kEpsilon * largestOf(Columns<Complex>{const_cast<Complex*>(t.data()), size, size, size}.parts());
  Eigen::VectorXcd x(size);
  for (ptrdiff_t k = 0; k < vectors.cols(); ++k) {
    substituteBack(t, k, noise, x.data(), kernels);
    std::fill_n(&vectors(0, k), size, 0);
    for (ptrdiff_t column = 0; column <= k; ++column)
      kernels.add(&vectors(0, k), x[column], &schur.matrixU()(0, column), size);
  }
  return true;
}

/// Undoes the balancing, and gives each vector unit length and its phase. False if one is not finite.
bool finishVectors(Dense<Complex>& vectors, const Balancing& balancing, const VectorKernels& kernels) {
  const ptrdiff_t size = vectors.rows();
  Dense<Complex> vector(size, 1);
  const Columns<double> parts = columnsOf(vector).parts();
  for (ptrdiff_t k = 0; k < size; ++k) {
    for (ptrdiff_t row = 0; row < size; ++row)
      vector(balancing.origins[row]) = vectors(row, k) * balancing.scales[row];
    if (!scaleToUnit(parts)) return false;
    multiplyBy(parts.data, 1 / std::sqrt(kernels.dot(parts.data, parts.data, parts.rows)), parts.rows);
    fixPhase(vector.data(), size);
    std::copy_n(vector.data(), size, &vectors(0, k));
  }
  return true;
}

}  // namespace

template <class T>
bool eig(const Problem& problem, const Workspace& space) {
  // Balancing adds up entries, and needs those that a scaling to 1 would flush to zero.
  constexpr int kSummableExponent = 400;
  const Backend backend(space);
  const ptrdiff_t size = problem.rows, count = problem.wanted == VectorSet::none ? 0 : size;
  if (size == 0) return true;
  Dense<T> matrix(size, size);
  const Columns<double> parts = columnsOf(matrix).parts();
  read(columnsOf(matrix), problem.matrix);
  const std::optional<int> beforeBalancing = scaleToUnit(parts, kSummableExponent);
  if (!beforeBalancing) return false;
  const Balancing balancing(parts, kParts<T>);
  const int exponent = *beforeBalancing + scaleToUnit(parts).value_or(0);

  Eigen::VectorXcd values(size);
  Dense<Complex> vectors(count, count);
  if (!findPairs(matrix, values, vectors) || !finishVectors(vectors, balancing, space.kernels)) return false;
  const Columns<Complex> column{values.data(), size, 1, size};
  scaleByPowerOfTwo(column.parts(), exponent);
  write(column, problem.results[0]);
  write(columnsOf(vectors), problem.results[1]);
  return true;
}

template bool eig<double>(const Problem&, const Workspace&);
template bool eig<Complex>(const Problem&, const Workspace&);

}  // namespace gyre::core::cpu::decompose
