// Integer products, and batches of matrices too small to be worth a library call each.
#pragma once

namespace gyre::core::cuda {

/// The greater of its parts' magnitudes, or NaN.
template <class T>
__device__ double largestPart(T a) {
  return maximum<double>(fabs(Scalar<T>::real(a)), fabs(Scalar<T>::imaginary(a)));
}

/// C's `ilogb`, but 0 for zero and for what is not finite.
inline __device__ int binaryExponent(double size) {
  if (!(size > 0 && size < infinity())) return 0;
  const bool isSubnormal = size < 0x1p-1022;
  return int(bitsOf(isSubnormal ? size * 0x1p64 : size) >> 52) - (isSubnormal ? 1087 : 1023);
}

template <class T>
__device__ T timesPowerOfTwo(T a, Long exponent) {
  double re = Scalar<T>::real(a), im = Scalar<T>::imaginary(a);
  // Beyond this, any double has become zero or infinite.
  exponent = maximum<Long>(-2200, minimum<Long>(exponent, 2200));
  while (exponent != 0) {
    const Long step = maximum<Long>(-1000, minimum<Long>(exponent, 1000));
    const double factor = floatOf(Word(1023 + step) << 52);
    re *= factor;
    im *= factor;
    exponent -= step;
  }
  return Scalar<T>::of(re, im);
}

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
__device__ void exchangeValues(T& a, T& b) {
  const T kept = a;
  a = b;
  b = kept;
}

template <class T>
struct Matrix {
  T* data;
  Long columns, step;

  __device__ T& operator()(Long row, Long column) const { return data[(row * columns + column) * step]; }
  __device__ void exchange(Long row, Long other) const {
    for (Long column = 0; column < columns; ++column)
      exchangeValues((*this)(row, column), (*this)(other, column));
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

inline __device__ Long pivotCount(const SystemArguments& a) {
  return a.rows < a.columns ? a.rows : a.columns;
}

/// A pivot that is out of range exchanges nothing.
inline __device__ Long rowNamed(Long pivot, Long row, Long rows) {
  return pivot >= 0 && pivot < rows ? pivot : row;
}

/// LU with partial pivoting, a thread to a matrix.
template <class T>
__device__ void factorLuEach(const SystemArguments& a) {
  GYRE_FOR_EACH(entry, a.extent) {
    const Long elements = a.rows * a.columns;
    const Matrix<T> lu{as<T>(a.result) + entry * elements, a.columns, 1};
    const T* matrix = as<T>(a.a) + entryOf(a.aMap, entry) * elements;
    for (Long index = 0; index < elements; ++index) lu(0, index) = matrix[index];
    for (Long k = 0; k < pivotCount(a); ++k) {
      Long pivot = k;
      for (Long row = k + 1; row < a.rows; ++row) {
        if (Scalar<T>::size(lu(row, k)) > Scalar<T>::size(lu(pivot, k))) pivot = row;
      }
      as<int>(a.pivots)[entry * pivotCount(a) + k] = int(pivot);
      lu.exchange(k, pivot);
      for (Long row = k + 1; row < a.rows; ++row) {
        if (Scalar<T>::size(lu(k, k)) != 0) lu(row, k) = lu(row, k) / lu(k, k);
        lu.subtract(row, lu(row, k), k, k + 1);
      }
    }
  }
}

/// An item for each pivot.
template <class From, class To = int>
__device__ void movePivots(const PivotArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long entry = item;
    const Long row = peel(entry, a.count);
    const Long pivot = as<From>(a.from)[entryOf(a.source, entry) * a.count + row] - a.fromBase;
    as<To>(a.to)[item] = To(rowNamed(pivot, row, a.rows) + a.toBase);
  }
}

inline __device__ void listMatrices(const ListArguments& a) {
  GYRE_FOR_EACH(entry, a.extent)
  as<Pointer>(a.list)[entry] = a.first + entryOf(a.source, entry) * a.matrixBytes;
}

/// Follows each row back through the exchanges, to the row that it came from.
inline __device__ void traceRows(const SystemArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long entry = item;
    Long row = peel(entry, a.rows);
    const int* pivots = as<int>(a.pivots) + entry * pivotCount(a);
    for (Long k = pivotCount(a) - 1; k >= 0; --k) row = row == k ? pivots[k] : row == pivots[k] ? k : row;
    as<int>(a.result)[item] = int(row);
  }
}

/// `lower` is of the matrix as it is stored.
template <class T>
__device__ void substitute(const T* matrix, const Matrix<T>& x, Long size, bool lower, bool transposed,
                           bool unitDiagonal) {
  for (Long turn = 0; turn < size; ++turn) {
    const Long row = lower != transposed ? turn : size - 1 - turn;
    const Long first = lower != transposed ? 0 : row + 1;
    T rest = x(row, 0);
    for (Long known = first; known < first + turn; ++known)
      rest = rest - matrix[transposed ? known * size + row : row * size + known] * x(known, 0);
    x(row, 0) = unitDiagonal ? rest : rest / matrix[row * size + row];
  }
}

/// Solves with a triangle or with factors, a thread to a right-hand side.
template <class T>
__device__ void substituteEach(const SystemArguments& a) {
  const Long size = a.rows;
  const bool transposed = a.transposed;
  GYRE_FOR_EACH(item, a.extent) {
    Long entry = item;
    const Long column = peel(entry, a.columns);
    const Matrix<T> x{as<T>(a.result) + entry * size * a.columns + column, 1, a.columns};
    const T* matrix = as<T>(a.a) + entryOf(a.aMap, entry) * size * size;
    const T* sides = as<T>(a.b) + entryOf(a.bMap, entry) * size * a.columns + column;
    for (Long row = 0; row < size; ++row) x(row, 0) = sides[row * a.columns];
    if (!a.pivots) {
      substitute(matrix, x, size, a.lower, transposed, a.unitDiagonal);
      continue;
    }
    const int* pivots = as<int>(a.pivots) + entryOf(a.pivotMap, entry) * size;
    for (Long row = 0; !transposed && row < size; ++row) x.exchange(row, rowNamed(pivots[row], row, size));
    substitute(matrix, x, size, !transposed, transposed, !transposed);
    substitute(matrix, x, size, transposed, transposed, transposed);
    for (Long row = size - 1; transposed && row >= 0; --row)
      x.exchange(row, rowNamed(pivots[row], row, size));
  }
}

/// Writes one matrix's factors as cuSOLVER reads them, by columns. A triangle, transposed if it is a lower
/// one, becomes the upper factor of a matrix that needed no elimination.
template <class T>
__device__ void arrangeFactors(const SystemArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long column = item;
    const Long row = peel(column, a.rows);
    T value{};
    if (a.pivots || row <= column) value = as<T>(a.a)[a.lower ? item : row * a.rows + column];
    as<T>(a.result)[item] = row == column && a.unitDiagonal ? T{1} : value;
    if (column == 0)
      as<Long>(a.libraryPivots)[row] = 1 + (a.pivots ? rowNamed(as<int>(a.pivots)[row], row, a.rows) : row);
  }
}

/// Factors `a` in place, a thread to a matrix, and says in `scratch` where each fails, as cuSOLVER
/// does.
template <class T>
__device__ void factorEach(const MatrixArguments& a) {
  GYRE_FOR_EACH(entry, a.extent) {
    const Matrix<T> l{as<T>(a.a) + entry * a.rows * a.rows, a.rows, 1};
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
    if (!(Scalar<T>::real(as<T>(a.a)[item * a.rows + row]) > 0))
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
    } else {
      as<T>(a.result)[item] = as<int>(a.scratch)[entry] != 0 ? Scalar<T>::undefined() : as<T>(a.a)[item];
    }
  }
}

}  // namespace gyre::core::cuda
