// Tridiagonal systems, by the same operations as on the CPU.
#pragma once

namespace gyre::core::cuda {

/// A row of the upper factor, from its diagonal. Only an exchange fills the third entry.
template <class T>
struct FactorBand {
  T pivot, next, fill;
};

/// Gaussian elimination with partial pivoting, a thread to a right-hand side. The threads' factors are
/// interleaved.
template <class T>
__device__ void solveTridiagonal(const TridiagonalArguments& a) {
  const Long last = a.size - 1;
  GYRE_FOR_EACH(item, a.extent) {
    Long entry = item;
    const Long column = peel(entry, a.columns);
    const T* below = as<T>(a.below) + entryOf(a.belowMap, entry) * a.size;
    const T* middle = as<T>(a.middle) + entryOf(a.middleMap, entry) * a.size;
    const T* above = as<T>(a.above) + entryOf(a.aboveMap, entry) * a.size;
    const T* sides = as<T>(a.b) + entryOf(a.bMap, entry) * a.size * a.columns + column;
    const Matrix<T> x{as<T>(a.result) + entry * a.size * a.columns + column, 1, a.columns};
    FactorBand<T>* bands = as<FactorBand<T>>(a.scratch) + item;

    FactorBand<T> upper{middle[0], last > 0 ? above[0] : T{}, T{}};
    T upperSide = sides[0];
    for (Long row = 0; row < last; ++row) {
      FactorBand<T> lower{below[row + 1], middle[row + 1], row + 1 < last ? above[row + 1] : T{}};
      T lowerSide = sides[(row + 1) * a.columns];
      if (Scalar<T>::size(upper.pivot) < Scalar<T>::size(lower.pivot)) {
        exchangeValues(upper, lower);
        exchangeValues(upperSide, lowerSide);
      }
      const T weight = lower.pivot / upper.pivot;
      bands[row * a.sides] = upper;
      x(row, 0) = upperSide;
      upper = {lower.next - weight * upper.next, lower.fill - weight * upper.fill, T{}};
      upperSide = lowerSide - weight * upperSide;
    }
    x(last, 0) = upperSide / upper.pivot;
    for (Long row = last - 1; row >= 0; --row) {
      const FactorBand<T> band = bands[row * a.sides];
      T rest = x(row, 0);
      if (row + 1 < last) rest = rest - band.fill * x(row + 2, 0);
      x(row, 0) = (rest - band.next * x(row + 1, 0)) / band.pivot;
    }
  }
}

}  // namespace gyre::core::cuda
