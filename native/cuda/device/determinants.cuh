// Determinants and cofactors, a thread to a matrix.
#pragma once

namespace gyre::core::cuda {

/// `fraction * 2^exponent`, so that only the whole product can leave the range of a type.
struct ScaledProduct {
  Complex<double> fraction{1, 0};
  Long exponent = 0;

  template <class T>
  __device__ void multiplyBy(T number) {
    const Complex<double> factor = takeExponentOf(numberAs<Complex<double>>(number));
    // A real infinity has no imaginary part to make NaN of.
    const bool areReal = fraction.im == 0 && factor.im == 0;
    fraction = takeExponentOf(areReal ? Complex<double>{fraction.re * factor.re, 0} : fraction * factor);
  }

  template <class T>
  __device__ T value() const {
    return numberAs<T>(timesPowerOfTwo(fraction, exponent));
  }

 private:
  __device__ Complex<double> takeExponentOf(Complex<double> number) {
    const int shift = binaryExponent(largestPart(number));
    exponent += shift;
    return timesPowerOfTwo(number, -shift);
  }
};

/// The determinant, from LU factors that are stored by rows or by columns. A zero has no sign.
template <class T>
__device__ void multiplyPivots(const SystemArguments& a) {
  GYRE_FOR_EACH(entry, a.extent) {
    ScaledProduct product;
    for (Long k = 0; k < a.rows; ++k) {
      const T pivot = as<T>(a.a)[(entry * a.rows + k) * a.rows + k];
      product.multiplyBy(as<int>(a.pivots)[entry * a.rows + k] == k ? pivot : T{} - pivot);
    }
    as<T>(a.result)[entry] = product.value<T>() + T{};
  }
}

/// P A Q = L D U in place, with unit triangles, by complete pivoting. Row `k` was `rowOf[k]`, and column `k`
/// was `columnOf[k]`. Gives the sign of the exchanges.
template <class T>
__device__ int factorCompletely(const Matrix<T>& lu, int* rowOf, int* columnOf) {
  const Long size = lu.columns;
  int sign = 1;
  for (int k = 0; k < size; ++k) rowOf[k] = columnOf[k] = k;
  for (Long k = 0; k < size; ++k) {
    Long pivotRow = k, pivotColumn = k;
    for (Long row = k; row < size; ++row) {
      for (Long column = k; column < size; ++column) {
        if (!(Scalar<T>::size(lu(row, column)) > Scalar<T>::size(lu(pivotRow, pivotColumn)))) continue;
        pivotRow = row;
        pivotColumn = column;
      }
    }
    lu.exchange(k, pivotRow);
    for (Long row = 0; row < size; ++row) exchangeValues(lu(row, k), lu(row, pivotColumn));
    exchangeValues(rowOf[k], rowOf[pivotRow]);
    exchangeValues(columnOf[k], columnOf[pivotColumn]);
    if ((pivotRow == k) != (pivotColumn == k)) sign = -sign;
    if (isZero(lu(k, k))) continue;
    for (Long row = k + 1; row < size; ++row) {
      lu(row, k) = lu(row, k) / lu(k, k);
      lu.subtract(row, lu(row, k), k, k + 1);
    }
    for (Long column = k + 1; column < size; ++column) lu(k, column) = lu(k, column) / lu(k, k);
  }
  return sign;
}

/// The adjugate is ± Q inv(U) adj(D) inv(L) P. Each entry of adj(D) is the product of the other pivots, so
/// this holds at any rank. The threads' factors are interleaved.
template <class T>
__device__ void findCofactors(const CofactorArguments& a) {
  constexpr int kLargest = CofactorArguments::kLargestSize;
  const Long size = a.size;
  GYRE_FOR_EACH(entry, a.extent) {
    const Matrix<T> lu{as<T>(a.scratch) + entry, size, a.entries};
    const T* matrix = as<T>(a.a) + entryOf(a.aMap, entry) * size * size;
    for (Long index = 0; index < size * size; ++index) lu(0, index) = matrix[index];
    int rowOf[kLargest], columnOf[kLargest];
    const int sign = factorCompletely(lu, rowOf, columnOf);

    T otherPivots[kLargest], x[kLargest];
    for (Long k = 0; k < size; ++k) {
      ScaledProduct product{{double(sign), 0}};
      for (Long other = 0; other < size; ++other) {
        if (other != k) product.multiplyBy(lu(other, other));
      }
      otherPivots[k] = product.value<T>();
    }
    for (Long unit = 0; unit < size; ++unit) {
      for (Long row = 0; row < size; ++row) {
        x[row] = row == unit ? T{1} : T{};
        for (Long known = unit; known < row; ++known) x[row] = x[row] - lu(row, known) * x[known];
      }
      for (Long row = size - 1; row >= 0; --row) {
        if (row >= unit) x[row] = otherPivots[row] * x[row];
        for (Long known = row + 1; known < size; ++known) x[row] = x[row] - lu(row, known) * x[known];
        as<T>(a.result)[(entry * size + rowOf[unit]) * size + columnOf[row]] = x[row];
      }
    }
  }
}

}  // namespace gyre::core::cuda
