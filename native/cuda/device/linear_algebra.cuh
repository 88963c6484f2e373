// Integer products, and batches of matrices too small to be worth a library call each.
#pragma once

namespace gyre::core::cuda {

template <class T>
struct Scalar {
  static __device__ T real(T a) { return a; }
  static __device__ T conjugate(T a) { return a; }
  static __device__ T size(T a) { return fabs(a); }
  static __device__ T undefined() { return T(notANumber()); }
};

template <class T>
struct Scalar<Complex<T>> {
  static __device__ T real(Complex<T> a) { return a.re; }
  static __device__ Complex<T> conjugate(Complex<T> a) { return {a.re, -a.im}; }
  static __device__ T size(Complex<T> a) { return fabs(a.re) + fabs(a.im); }
  static __device__ Complex<T> undefined() { return {T(notANumber()), T(notANumber())}; }
};

template <class T>
__device__ void multiply(const MatrixArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long entry = item;
    const Long column = peel(entry, a.columns);
    const Long row = peel(entry, a.rows);
    const T* left =
        as<T>(a.a) + entryOf(a.aMap, entry) * a.rows * a.depth + (a.transposeA ? row : row * a.depth);
    const T* right = as<T>(a.b) + entryOf(a.bMap, entry) * a.depth * a.columns +
                     (a.transposeB ? column * a.depth : column);
    T sum{};
    for (Long k = 0; k < a.depth; ++k)
      sum = sum + left[a.transposeA ? k * a.rows : k] * right[a.transposeB ? k : k * a.columns];
    as<T>(a.result)[item] = sum;
  }
}

template <class T>
struct Matrix {
  T* data;
  Long columns, step;

  __device__ T& operator()(Long row, Long column) const { return data[(row * columns + column) * step]; }
  __device__ void exchange(Long row, Long other) const {
    for (Long column = 0; column < columns; ++column) {
      const T kept = (*this)(row, column);
      (*this)(row, column) = (*this)(other, column);
      (*this)(other, column) = kept;
    }
  }
  __device__ void subtract(Long row, T weight, Long other, Long firstColumn) const {
    for (Long column = firstColumn; column < columns; ++column) {
      (*this)(row, column) = (*this)(row, column) - weight * (*this)(other, column);
    }
  }
};

/// Gaussian elimination with partial pivoting, a thread to a system. The threads' copies are interleaved.
template <class T>
__device__ void solveEach(const MatrixArguments& a) {
  const Long size = a.rows;
  GYRE_FOR_EACH(entry, a.extent) {
    const Matrix<T> lu{as<T>(a.scratch) + entry, size, a.entries};
    const Matrix<T> x{as<T>(a.result) + entry * size * a.columns, a.columns, 1};
    const T* matrix = as<T>(a.a) + entryOf(a.aMap, entry) * size * size;
    const T* sides = as<T>(a.b) + entryOf(a.bMap, entry) * size * a.columns;
    for (Long index = 0; index < size * size; ++index) lu(0, index) = matrix[index];
    for (Long index = 0; index < size * a.columns; ++index) x(0, index) = sides[index];
    for (Long k = 0; k < size; ++k) {
      Long pivot = k;
      for (Long row = k + 1; row < size; ++row) {
        if (Scalar<T>::size(lu(row, k)) > Scalar<T>::size(lu(pivot, k))) pivot = row;
      }
      lu.exchange(k, pivot);
      x.exchange(k, pivot);
      for (Long row = k + 1; row < size; ++row) {
        const T weight = lu(row, k) / lu(k, k);
        lu.subtract(row, weight, k, k + 1);
        x.subtract(row, weight, k, 0);
      }
    }
    for (Long row = size - 1; row >= 0; --row) {
      for (Long known = row + 1; known < size; ++known) x.subtract(row, lu(row, known), known, 0);
      for (Long column = 0; column < a.columns; ++column) x(row, column) = x(row, column) / lu(row, row);
    }
  }
}

/// Factors the results in place, a thread to a matrix, and says in `scratch` where each fails, as cuSOLVER
/// does.
template <class T>
__device__ void factorEach(const MatrixArguments& a) {
  GYRE_FOR_EACH(entry, a.extent) {
    const Matrix<T> l{as<T>(a.result) + entry * a.rows * a.rows, a.rows, 1};
    int failedAt = 0;
    for (Long row = 0; row < a.rows && failedAt == 0; ++row) {
      for (Long column = 0; column <= row; ++column) {
        T rest = l(row, column);
        for (Long k = 0; k < column; ++k) rest = rest - l(row, k) * Scalar<T>::conjugate(l(column, k));
        l(row, column) = column == row ? T{sqrt(Scalar<T>::real(rest))} : rest / l(column, column);
      }
      if (!(Scalar<T>::real(l(row, row)) > 0)) failedAt = int(row + 1);
    }
    as<int>(a.scratch)[entry] = failedAt;
  }
}

/// cuSOLVER may report success for a matrix that holds NaN. An item for each element of the diagonals.
template <class T>
__device__ void checkDiagonals(const MatrixArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long entry = item;
    const Long row = peel(entry, a.rows);
    if (!(Scalar<T>::real(as<T>(a.result)[item * a.rows + row]) > 0))
      atomicMax(as<int>(a.scratch) + entry, int(row + 1));
  }
}

template <class T>
__device__ void finishFactors(const MatrixArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long entry = item;
    const Long column = peel(entry, a.rows);
    if (column > peel(entry, a.rows)) {
      as<T>(a.result)[item] = T{};
    } else if (as<int>(a.scratch)[entry] != 0) {
      as<T>(a.result)[item] = Scalar<T>::undefined();
    }
  }
}

}  // namespace gyre::core::cuda
