#include "cpu/decompose/columns.hpp"

#include "work/decompositions.hpp"

namespace gyre::core::cpu::decompose {
namespace {

/// Calls `visit(entry, place)` on each entry, with its place in the stored matrix.
template <class T, class Visit>
void forEachStored(Columns<T> matrix, bool isAdjoint, const Visit& visit) {
  // So that both sides of a transposition use whole cache lines.
  constexpr ptrdiff_t kBand = 16;
  const ptrdiff_t band = isAdjoint ? matrix.rows : kBand;
  const ptrdiff_t rowStep = isAdjoint ? 1 : matrix.columns, columnStep = isAdjoint ? matrix.rows : 1;
  for (ptrdiff_t start = 0; start < matrix.rows; start += band) {
    const ptrdiff_t end = std::min(matrix.rows, start + band);
    for (ptrdiff_t column = 0; column < matrix.columns; ++column) {
      for (ptrdiff_t row = start; row < end; ++row)
        visit(matrix(row, column), row * rowStep + column * columnStep);
    }
  }
}

template <class T>
using SingleOf = std::conditional_t<std::is_same_v<T, double>, float, std::complex<float>>;

}  // namespace

Complex quotient(Complex a, Complex b) {
  const double size = roughSize(b);
  const Complex direction = b / size;
  return times(a, std::conj(direction)) / (size * squaredSize(direction));
}

template <class T>
void read(Columns<T> matrix, Stored source) {
  forEachStored(matrix, source.isAdjoint, [source](T& entry, ptrdiff_t place) {
    const T value = source.isSingle ? T(reinterpret_cast<const SingleOf<T>*>(source.data)[place])
                                    : reinterpret_cast<const T*>(source.data)[place];
    entry = source.isAdjoint ? conjugateOf(value) : value;
  });
}

template <class T>
void write(Columns<T> matrix, Stored target) {
  forEachStored(matrix, target.isAdjoint, [target](const T& entry, ptrdiff_t place) {
    // Adding zero turns -0, which only tells how an entry was reached, into 0.
    const T value = (target.isAdjoint ? conjugateOf(entry) : entry) + T{};
    if (target.isSingle) {
      reinterpret_cast<SingleOf<T>*>(target.data)[place] = SingleOf<T>(value);
    } else {
      reinterpret_cast<T*>(target.data)[place] = value;
    }
  });
}

void scaleByPowerOfTwo(Columns<double> parts, int exponent) {
  constexpr int kMostAtOnce = 1000;
  while (exponent != 0) {
    const int step = std::clamp(exponent, -kMostAtOnce, kMostAtOnce);
    const double factor = std::ldexp(1.0, step);
    for (ptrdiff_t column = 0; column < parts.columns; ++column)
      multiplyBy(parts.at(0, column), factor, parts.rows);
    exponent -= step;
  }
}

double largestOf(Columns<double> parts) {
  double largest = 0;
  for (ptrdiff_t column = 0; column < parts.columns; ++column) {
    for (ptrdiff_t row = 0; row < parts.rows; ++row) {
      const double size = std::abs(parts(row, column));
      if (size <= largest) continue;
      if (!std::isfinite(size)) return std::numeric_limits<double>::quiet_NaN();
      largest = size;
    }
  }
  return largest;
}

std::optional<int> scaleToUnit(Columns<double> parts, int mostExponent) {
  const double largest = largestOf(parts);
  if (std::isnan(largest)) return std::nullopt;
  if (largest == 0) return 0;
  const int exponent = std::ilogb(largest);
  const int excess = exponent - std::clamp(exponent, 0, mostExponent);
  scaleByPowerOfTwo(parts, -excess);
  return excess;
}

template <class T>
void multiplyBy(T* x, T factor, ptrdiff_t length) {
  for (ptrdiff_t index = 0; index < length; ++index) x[index] = times(x[index], factor);
}

template <class T>
void clearBelowDiagonal(Columns<T> matrix) {
  for (ptrdiff_t k = 0; k < std::min(matrix.rows, matrix.columns); ++k)
    std::fill(matrix.at(k + 1, k), matrix.at(matrix.rows, k), T{});
}

template <class T>
T fixPhase(T* vector, ptrdiff_t length) {
  ptrdiff_t pivot = 0;
  double best = 0;
  for (ptrdiff_t k = 0; k < length; ++k) {
    const double score = squaredSize(vector[k]) / squaredSize(kPivotBias + static_cast<double>(k));
    if (score <= best) continue;
    best = score;
    pivot = k;
  }
  const double size = std::abs(vector[pivot]);
  const T factor = conjugateOf(vector[pivot]) / size;
  multiplyBy(vector, factor, length);
  vector[pivot] = size;
  return factor;
}

template void read(Columns<double>, Stored);
template void read(Columns<Complex>, Stored);
template void write(Columns<double>, Stored);
template void write(Columns<Complex>, Stored);
template void multiplyBy(double*, double, ptrdiff_t);
template void multiplyBy(Complex*, Complex, ptrdiff_t);
template void clearBelowDiagonal(Columns<double>);
template void clearBelowDiagonal(Columns<Complex>);
template double fixPhase(double*, ptrdiff_t);
template Complex fixPhase(Complex*, ptrdiff_t);

}  // namespace gyre::core::cpu::decompose
