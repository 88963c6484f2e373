// Francis's double-shift QR iteration (Golub and Van Loan, Matrix Computations, section 7.5). It keeps a real
// matrix real, and serves complex ones as it stands.
#include "cpu/decompose/schur.hpp"

#include "cpu/decompose/reflectors.hpp"

namespace gyre::core::cpu::decompose {
namespace {

template <class T>
void reduceToHessenberg(Columns<T> matrix, Columns<T> z, Workspace space) {
  const ptrdiff_t size = matrix.rows;
  T* const taus = space.take<T>(size);
  T* const spare = space.take<T>(size);
  for (ptrdiff_t k = 0; k + 1 < size; ++k) {
    T* const v = matrix.at(k + 1, k);
    taus[k] = makeReflector(v, size - k - 1, space.kernels);
    reflectRows(v, taus[k], matrix.from(0, k + 1), spare, space.kernels);
    reflectColumns(v, conjugateOf(taus[k]), matrix.from(k + 1, k + 1), space.kernels);
  }
  const Columns<T> below = matrix.from(1, 0).first(size - 1, size - 1);
  if (z.rows > 0) Reflectors<T>{below, taus}.applyTo(z.from(1, 1), space, true);
  clearBelowDiagonal(below);
}

/// Whether the entry to the left of the diagonal in row `k` may be taken for zero. A `strict` test, which is
/// Ahues and Tisseur's, also keeps the small eigenvalues of a graded matrix.
template <class T>
bool splitsAt(Columns<T> h, ptrdiff_t k, bool strict) {
  constexpr double kFloor = 0x1p-960;
  const double below = roughSize(h(k, k - 1));
  if (below <= kFloor) return true;
  double nearby = roughSize(h(k - 1, k - 1)) + roughSize(h(k, k));
  if (nearby == 0 || !strict) {
    if (k >= 2) nearby += roughSize(h(k - 1, k - 2));
    if (k + 1 < h.rows) nearby += roughSize(h(k + 1, k));
  }
  if (below > kEpsilon * nearby) return false;
  const double gap = roughSize(h(k - 1, k - 1) - h(k, k));
  return !strict || below / nearby * roughSize(h(k - 1, k)) <=
                        std::max(kFloor, kEpsilon * roughSize(h(k, k)) / nearby * gap);
}

/// The direction of the first column of (H - s)(H - s'), for the rows from `low` to `high`.
template <class T>
void startBulge(Columns<T> h, ptrdiff_t low, ptrdiff_t high, int sweep, T* bulge) {
  BlockValues shifts =
      valuesOfBlock(h(high - 1, high - 1), h(high - 1, high), h(high, high - 1), h(high, high));
  // The second is the nearer one to the last entry.
  if (kParts<T> == 2 || shifts.first.imag() == 0) shifts.first = shifts.second;
  // Other shifts now and then break the cycles that a permutation, say, falls into.
  if (sweep % 10 == 0) {
    const ptrdiff_t row = sweep % 20 == 0 ? low + 2 : high;
    const double reach = roughSize(h(row, row - 1)) + roughSize(h(row - 1, row - 2));
    const Complex centre = h(row == high ? high : low, row == high ? high : low) + 0.75 * reach;
    shifts = {centre + Complex(0, 0.66 * reach), centre - Complex(0, 0.66 * reach)};
  }
  const Complex first = h(low, low) - shifts.first, second = h(low, low) - shifts.second;
  const double scale = roughSize(second) + roughSize(h(low + 1, low));
  const Complex below = h(low + 1, low) / scale;
  const Complex column[] = {times(first, second / scale) + times<double>(below, h(low, low + 1)),
                            times(below, first + (h(low + 1, low + 1) - shifts.second)),
                            times<double>(below, h(low + 2, low + 1))};
  for (int k = 0; k < 3; ++k) {
    if constexpr (kParts<T> == 2) {
      bulge[k] = column[k];
    } else {
      bulge[k] = column[k].real();
    }
  }
}

/// Reflects `count` vectors of two or three entries, which lie `along` apart, and whose entries lie `across`
/// apart. Each loses `weight * (its product with u)` times `conj(u)`, where u is (1, second, third).
template <class T>
void reflectTriples(T* x, ptrdiff_t count, ptrdiff_t along, ptrdiff_t across, bool hasThird, T weight,
                    T second, T third) {
  const T ofSecond = times(weight, conjugateOf(second)), ofThird = times(weight, conjugateOf(third));
  for (; count > 0; --count, x += along) {
    T sum = x[0] + times(second, x[across]);
    if (hasThird) {
      sum += times(third, x[2 * across]);
      x[2 * across] -= times(sum, ofThird);
    }
    x[0] -= times(sum, weight);
    x[across] -= times(sum, ofSecond);
  }
}

template <class T>
void chaseBulge(Columns<T> h, Columns<T> z, ptrdiff_t low, ptrdiff_t high, T* v,
                const VectorKernels& kernels) {
  const ptrdiff_t top = z.rows > 0 ? 0 : low, end = z.rows > 0 ? h.columns : high + 1;
  for (ptrdiff_t k = low; k < high; ++k) {
    const bool hasThird = k + 2 <= high;
    const ptrdiff_t length = hasThird ? 3 : 2;
    for (ptrdiff_t row = 0; k > low && row < length; ++row) v[row] = std::exchange(h(k + row, k - 1), T{});
    const T tau = makeReflector(v, length, kernels);
    if (k > low) h(k, k - 1) = v[0];
    reflectTriples(h.at(k, k), end - k, h.stride, 1, hasThird, conjugateOf(tau), conjugateOf(v[1]),
                   conjugateOf(v[2]));
    reflectTriples(h.at(top, k), std::min(k + 3, high) + 1 - top, 1, h.stride, hasThird, tau, v[1], v[2]);
    reflectTriples(z.at(0, k), z.rows, 1, z.stride, hasThird, tau, v[1], v[2]);
  }
}

}  // namespace

BlockValues valuesOfBlock(Complex a, Complex b, Complex c, Complex d) {
  const Complex half = (a - d) * 0.5;
  const double scale = std::max(roughSize(half), std::sqrt(roughSize(b)) * std::sqrt(roughSize(c)));
  if (scale == 0) return {a, d, 0};
  const Complex product = roughSize(b) < roughSize(c) ? times(b / scale, c) : times(b, c / scale);
  const Complex square = times(half / scale, half / scale) + product / scale;
  if (half.imag() == 0 && square.imag() == 0 && square.real() < 0) {
    // Not by the complex root, to which some libraries give a small real part.
    const Complex offset(0, std::sqrt(-square.real()) * scale);
    return {d + half + offset, d + half - offset, half + offset};
  }
  Complex root = std::sqrt(square) * scale;
  if (times(std::conj(half / scale), root).real() < 0) root = -root;
  const Complex lead = half + root;
  return {d + lead, d - quotient(product, lead / scale), lead};
}

template <class T>
bool reduceToSchur(Columns<T> matrix, Columns<T> z, Workspace space) {
  // Counted since a value last came loose. The usual number is two.
  constexpr int kStrictSweeps = 30, kMostSweeps = 600;
  reduceToHessenberg(matrix, z, space);
  int sweep = 0;
  for (ptrdiff_t high = matrix.rows - 1; high > 0;) {
    ptrdiff_t low = high;
    while (low > 0 && !splitsAt(matrix, low, sweep < kStrictSweeps)) --low;
    if (low > 0) matrix(low, low - 1) = 0;
    if (high - low < 2) {
      high = low - 1;
      sweep = 0;
      continue;
    }
    if (++sweep > kMostSweeps) return false;
    T bulge[3];
    startBulge(matrix, low, high, sweep, bulge);
    chaseBulge(matrix, z, low, high, bulge, space.kernels);
  }
  return true;
}

template bool reduceToSchur(Columns<double>, Columns<double>, Workspace);
template bool reduceToSchur(Columns<Complex>, Columns<Complex>, Workspace);

}  // namespace gyre::core::cpu::decompose
