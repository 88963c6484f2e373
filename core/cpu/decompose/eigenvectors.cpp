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
      : origins(parts.columns), scales(parts.columns), parts_(parts), width_(width), end_(parts.columns) {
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

/// Makes the 2 × 2 blocks of a real Schur form triangular, with the positive imaginary part first.
void splitBlocks(Dense<Complex>& t, Dense<Complex>& z) {
  for (ptrdiff_t k = 0; k + 1 < t.rows(); ++k) {
    const double below = t(k + 1, k).real(), last = t(k + 1, k + 1).real();
    if (below == 0) continue;
    const double half = (t(k, k).real() - last) / 2;
    const Complex lead(half, std::sqrt(std::abs(half * half + below * t(k, k + 1).real())));
    if (z.size() > 0) {
      Eigen::JacobiRotation<Complex> rotation;
      rotation.makeGivens(lead, below);
      t.applyOnTheLeft(k, k + 1, rotation.adjoint());
      t.applyOnTheRight(k, k + 1, rotation);
      z.applyOnTheRight(k, k + 1, rotation);
    }
    t(k, k) = last + lead;
    t(k + 1, k + 1) = last + std::conj(lead);
    t(k + 1, k) = 0;
  }
}

/// Finds A = Z T Z*, where the largest entry of A is about 1. Both have their sizes already, and `z` may be
/// empty.
template <class T>
bool findSchurForm(Dense<T>& matrix, Dense<Complex>& t, Dense<Complex>& z) {
  using Schur = std::conditional_t<kParts<T> == 1, Eigen::RealSchur<Dense<T>>, Eigen::ComplexSchur<Dense<T>>>;
  // Eigen's iterations measure what is negligible against the diagonal, and can stall where that is tiny.
  double shift = 0;
  for (const double step : {0.0, 1.618, -4.414}) {
    shift += step;
    for (ptrdiff_t k = 0; k < matrix.rows(); ++k) matrix(k, k) += step;
    const Schur schur(matrix, z.size() > 0);
    if (schur.info() != Eigen::Success) continue;
    std::copy_n(schur.matrixT().data(), t.size(), t.data());
    if (z.size() > 0) std::copy_n(schur.matrixU().data(), z.size(), z.data());
    if constexpr (kParts<T> == 1) splitBlocks(t, z);
    for (ptrdiff_t k = 0; k < matrix.rows(); ++k) t(k, k) -= shift;
    return true;
  }
  return false;
}

/// Sets `x`, as far as its entry `k`, to that eigenvector of a triangle. No entry is much above 1. Sums up to
/// `noise` may be rounding errors. Eigen's own fail on defective matrices: ComplexEigenSolver overflows on a
/// long Jordan block, and EigenSolver can take a 2 × 2 block with a double value for a triangular one.
void substituteBack(const Dense<Complex>& t, ptrdiff_t k, double noise, Complex* x,
                    const VectorKernels& kernels) {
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

void normalise(Complex* vector, ptrdiff_t size, const VectorKernels& kernels) {
  const Columns<double> parts = Columns<Complex>{vector, size, 1, size}.parts();
  scaleToUnit(parts);
  multiplyBy(parts.data, 1 / std::sqrt(kernels.dot(parts.data, parts.data, parts.rows)), parts.rows);
  fixPhase(vector, size);
}

/// Replaces Z by the eigenvectors. Those of a real matrix are exactly real, or conjugates.
void findEigenvectors(Dense<Complex>& t, Dense<Complex>& z, const Balancing& balancing, bool isReal) {
  const VectorKernels& kernels = Backend::current().space.kernels;
  const ptrdiff_t size = t.rows();
  Eigen::VectorXcd x(size), sum(size);
  const double noise = 8 * kEpsilon * largestOf(columnsOf(t).parts());
  // From the last, as each needs the columns of Z up to its own.
  for (ptrdiff_t k = size - 1; k >= 0; --k) {
    Complex* const vector = &z(0, k);
    if (isReal && t(k, k).imag() > 0) {
      for (ptrdiff_t row = 0; row < size; ++row) vector[row] = std::conj(z(row, k + 1));
      continue;
    }
    substituteBack(t, k, noise, x.data(), kernels);
    std::fill_n(sum.data(), size, 0);
    for (ptrdiff_t column = 0; column <= k; ++column) kernels.add(sum.data(), x[column], &z(0, column), size);
    for (ptrdiff_t row = 0; row < size; ++row)
      vector[balancing.origins[row]] = sum[row] * balancing.scales[row];
    normalise(vector, size, kernels);
    if (!isReal || t(k, k).imag() != 0) continue;
    for (ptrdiff_t row = 0; row < size; ++row) vector[row].imag(0);
    normalise(vector, size, kernels);
  }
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

  Dense<Complex> t(size, size), z(count, count);
  if (!findSchurForm(matrix, t, z)) return false;
  if (count > 0) {
    findEigenvectors(t, z, balancing, kParts<T> == 1);
    write(columnsOf(z), problem.results[1]);
  }
  const Columns<Complex> diagonal{t.data(), 1, size, size + 1};
  scaleByPowerOfTwo(diagonal.parts(), exponent);
  write(diagonal, problem.results[0]);
  return true;
}

template bool eig<double>(const Problem&, const Workspace&);
template bool eig<Complex>(const Problem&, const Workspace&);

}  // namespace gyre::core::cpu::decompose
