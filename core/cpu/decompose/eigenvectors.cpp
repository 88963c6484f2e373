// The eigenvalues and eigenvectors of a general matrix: it is balanced, reduced to its Schur form, made
// triangular in complex numbers, and solved by back substitution.
#include <numeric>

#include "cpu/decompose/decompose.hpp"
#include "cpu/decompose/schur.hpp"

namespace gyre::core::cpu::decompose {
namespace {

/// Parlett and Reinsch's similarity, which rounds nothing. Row `k` of the balanced matrix was row
/// `origins[k]`, and has been divided by `scales[k]`.
class Balancing {
 public:
  /// `parts` has `width` rows for each row of the matrix.
  Balancing(Columns<double> parts, ptrdiff_t width, Workspace& space)
      : origins(space.take<ptrdiff_t>(parts.columns)),
        scales(space.take<double>(parts.columns)),
        parts_(parts),
        width_(width),
        end_(parts.columns) {
    constexpr int kMostPasses = 100;
    std::iota(origins, origins + end_, 0);
    std::fill_n(scales, end_, 1.0);
    while (isolateValues()) {
    }
    for (int pass = 0; pass < kMostPasses && evenOut(); ++pass) {
    }
  }

  ptrdiff_t* const origins;
  double* const scales;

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

Columns<Complex> asComplex(Columns<Complex> matrix, Workspace&) { return matrix; }

Columns<Complex> asComplex(Columns<double> matrix, Workspace& space) {
  const Columns<Complex> copy = space.matrix<Complex>(matrix.rows, matrix.columns);
  std::copy_n(matrix.data, matrix.rows * matrix.columns, copy.data);
  return copy;
}

/// Turns the vectors x and y, whose entries lie `step` apart, into `c x + s y` and `conj(c) y - conj(s) x`.
void rotateComplex(Complex* x, Complex* y, ptrdiff_t count, ptrdiff_t step, Complex c, Complex s) {
  for (; count > 0; --count, x += step, y += step) {
    const Complex turned = times(c, *x) + times(s, *y);
    *y = times(std::conj(c), *y) - times(std::conj(s), *x);
    *x = turned;
  }
}

/// Makes the 2 × 2 blocks of a Schur form triangular.
void splitBlocks(Columns<Complex> t, Columns<Complex> z) {
  for (ptrdiff_t k = 0; k + 1 < t.rows; ++k) {
    const Complex below = t(k + 1, k);
    if (below == 0.0) continue;
    const BlockValues values = valuesOfBlock(t(k, k), t(k, k + 1), below, t(k + 1, k + 1));
    if (z.rows > 0) {
      const double length = std::hypot(std::abs(values.lead), std::abs(below));
      const Complex c = values.lead / length, s = below / length;
      rotateComplex(t.at(k, k), t.at(k + 1, k), t.columns - k, t.stride, std::conj(c), std::conj(s));
      rotateComplex(t.at(0, k), t.at(0, k + 1), k + 2, 1, c, s);
      rotateComplex(z.at(0, k), z.at(0, k + 1), z.rows, 1, c, s);
    }
    t(k, k) = values.first;
    t(k + 1, k + 1) = values.second;
    t(k + 1, k) = 0;
  }
}

/// Sets `x`, as far as its entry `k`, to that eigenvector of a triangle. No entry is much above 1. Sums up to
/// `noise` may be rounding errors.
void substituteBack(Columns<Complex> t, ptrdiff_t k, double noise, Complex* x, const VectorKernels& kernels) {
  const double leastGap = std::max(kEpsilon * roughSize(t(k, k)), 0x1p-500);
  std::copy_n(t.at(0, k), k, x);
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
    kernels.add(x, x[row], t.at(0, row), row);
  }
}

void normalise(Complex* vector, ptrdiff_t size, const VectorKernels& kernels) {
  const Columns<double> parts = Columns<Complex>{vector, size, 1, size}.parts();
  bringIntoRange(parts, largestOf(parts));
  multiplyBy(parts.data, 1 / std::sqrt(kernels.dot(parts.data, parts.data, parts.rows)), parts.rows);
  fixPhase(vector, size);
}

/// Replaces Z by the eigenvectors. Those of a real matrix are exactly real, or conjugates.
void findEigenvectors(Columns<Complex> t, Columns<Complex> z, const Balancing& balancing, bool isReal,
                      Workspace space) {
  const ptrdiff_t size = t.rows;
  Complex* const x = space.take<Complex>(size);
  Complex* const sum = space.take<Complex>(size);
  const double noise = 8 * kEpsilon * largestOf(t.parts());
  // From the last, as each needs the columns of Z up to its own.
  for (ptrdiff_t k = size - 1; k >= 0; --k) {
    Complex* const vector = z.at(0, k);
    if (isReal && t(k, k).imag() > 0) {
      std::transform(z.at(0, k + 1), z.at(size, k + 1), vector,
                     [](Complex entry) { return std::conj(entry); });
      continue;
    }
    substituteBack(t, k, noise, x, space.kernels);
    std::fill_n(sum, size, 0);
    for (ptrdiff_t column = 0; column <= k; ++column)
      space.kernels.add(sum, x[column], z.at(0, column), size);
    for (ptrdiff_t row = 0; row < size; ++row)
      vector[balancing.origins[row]] = sum[row] * balancing.scales[row];
    normalise(vector, size, space.kernels);
    if (!isReal || t(k, k).imag() != 0) continue;
    for (ptrdiff_t row = 0; row < size; ++row) vector[row].imag(0);
    normalise(vector, size, space.kernels);
  }
}

}  // namespace

template <class T>
bool eig(const Problem& problem, Workspace space) {
  const ptrdiff_t size = problem.rows, count = problem.wanted == VectorSet::none ? 0 : size;
  const Columns<T> matrix = space.matrix<T>(size, size), basis = space.identity<T>(count, count);
  read(matrix, problem.matrix);
  const double largest = largestOf(matrix.parts());
  if (std::isnan(largest)) return false;
  int exponent = bringIntoRange(matrix.parts(), largest);
  const Balancing balancing(matrix.parts(), kParts<T>, space);
  exponent += bringIntoRange(matrix.parts(), largestOf(matrix.parts()));
  if (!reduceToSchur(matrix, basis, space)) return false;

  const Columns<Complex> t = asComplex(matrix, space), z = asComplex(basis, space);
  splitBlocks(t, z);
  if (count > 0) {
    findEigenvectors(t, z, balancing, kParts<T> == 1, space);
    write(z, problem.results[1]);
  }
  const Columns<Complex> diagonal{t.data, 1, size, t.stride + 1};
  scaleByPowerOfTwo(diagonal.parts(), exponent);
  write(diagonal, problem.results[0]);
  return true;
}

template bool eig<double>(const Problem&, Workspace);
template bool eig<Complex>(const Problem&, Workspace);

}  // namespace gyre::core::cpu::decompose
