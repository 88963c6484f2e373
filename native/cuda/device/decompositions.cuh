// What comes before and after a library's decomposition.
#pragma once

namespace gyre::core::cuda {

/// One matrix of a MatrixView.
template <class T>
struct ViewedMatrix {
  MatrixView view;
  Long entry;

  __device__ T& stored(Long row, Long column) const {
    return as<T>(view.data)[entry * view.entryStep + row * view.rowStep + column * view.columnStep];
  }
  __device__ T operator()(Long row, Long column) const {
    const T value = stored(row, column);
    return view.isConjugated ? Scalar<T>::conjugate(value) : value;
  }
  /// Adding zero turns -0, which only tells how an entry was reached, into 0.
  __device__ void set(Long row, Long column, T value) const {
    stored(row, column) = (view.isConjugated ? Scalar<T>::conjugate(value) : value) + T{};
  }
};

/// An item's place in `to`. Neighbouring threads write neighbouring memory.
struct StagedPlace {
  Long entry, row, column;

  __device__ StagedPlace(const StagingArguments& a, Long item) : entry(item) {
    if (a.to.columnStep == 1) {
      column = peel(entry, a.columns);
      row = peel(entry, a.rows);
    } else {
      row = peel(entry, a.rows);
      column = peel(entry, a.columns);
    }
  }
};

inline __device__ Word& largestRecord(const MatrixRecords& records, Long entry, Long column) {
  return as<Word>(records.largest)[entry * records.scales + (records.scales == 1 ? 0 : column)];
}

/// The power of two that a column is divided by.
inline __device__ int excessExponent(const MatrixRecords& records, Long entry, Long column) {
  const int exponent = binaryExponent(floatOf(largestRecord(records, entry, column)));
  return exponent - maximum(0, minimum(exponent, records.mostExponent));
}

template <class T>
__device__ T entryToDecompose(const StagingArguments& a, Long entry, Long row, Long column) {
  const ViewedMatrix<T> matrix{a.from, entry};
  if (!a.isHermitian || row > column) return matrix(row, column);
  return row == column ? T{Scalar<T>::real(matrix(row, row))} : Scalar<T>::conjugate(matrix(column, row));
}

/// An item for each scale.
inline __device__ void clearRecords(const StagingArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long entry = item;
    as<Word>(a.records.largest)[item] = 0;
    if (peel(entry, a.records.scales) != 0) continue;
    as<int>(a.records.unusable)[entry] = 0;
    as<int>(a.records.info)[entry] = 0;
  }
}

/// An item for each run of a column.
template <class T>
__device__ void measureMatrices(const StagingArguments& a) {
  constexpr Long kRun = StagingArguments::kRun;
  GYRE_FOR_EACH(item, a.extent) {
    Long entry = item;
    const Long column = peel(entry, a.columns);
    const Long first = peel(entry, (a.rows + kRun - 1) / kRun) * kRun;
    double largest = 0;
    for (Long row = first; row < minimum(first + kRun, a.rows); ++row)
      largest = maximum(largest, largestPart(entryToDecompose<T>(a, entry, row, column)));
    if (largest < infinity()) {
      // Numbers that are not negative have the order of their bits.
      atomicMax(&largestRecord(a.records, entry, column), bitsOf(largest));
    } else {
      atomicMax(as<int>(a.records.unusable) + entry, 1);
    }
  }
}

/// A matrix that is not finite becomes zero, as a library may hang on it or fail the whole batch.
template <class From, class To>
__device__ void loadMatrices(const StagingArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    const auto [entry, row, column] = StagedPlace(a, item);
    To value{};
    if (as<int>(a.records.unusable)[entry] == 0) {
      value = timesPowerOfTwo(numberAs<To>(entryToDecompose<From>(a, entry, row, column)),
                              -excessExponent(a.records, entry, column));
    }
    ViewedMatrix<To>{a.to, entry}.set(row, column, value);
  }
}

template <class T>
__device__ T stagedEntry(const StagingArguments& a, const StagedPlace& place) {
  return a.isUpper && place.row > place.column
             ? T{}
             : ViewedMatrix<T>{a.from, place.entry}(place.row, place.column);
}

template <class T>
__device__ void copyMatrices(const StagingArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    const StagedPlace place(a, item);
    ViewedMatrix<T>{a.to, place.entry}.set(place.row, place.column, stagedEntry<T>(a, place));
  }
}

template <class From, class To>
__device__ void storeResults(const StagingArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    const StagedPlace place(a, item);
    From value = Scalar<From>::undefined();
    if (as<int>(a.records.unusable)[place.entry] == 0 && as<int>(a.records.info)[place.entry] == 0) {
      const int exponent = a.isScaled ? excessExponent(a.records, place.entry, place.column) : 0;
      value = timesPowerOfTwo(stagedEntry<From>(a, place), exponent);
    }
    ViewedMatrix<To>{a.to, place.entry}.set(place.row, place.column, numberAs<To>(value));
  }
}

/// Each column of Q is what the reflectors in `other` make of a unit vector. Those after its own leave that
/// alone.
template <class T>
__device__ void formBasis(const VectorArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long entry = item;
    const Long column = peel(entry, a.count);
    T* const x = &ViewedMatrix<T>{a.vectors, entry}.stored(0, column);
    for (Long row = 0; row < a.length; ++row) x[row] = row == column ? T{1} : T{};
    for (Long k = minimum(column, a.numberCount - 1); k >= 0; --k) {
      const T* const reflector = &ViewedMatrix<T>{a.other, entry}.stored(0, k);
      T overlap = x[k];
      for (Long row = k + 1; row < a.length; ++row)
        overlap = overlap + Scalar<T>::conjugate(reflector[row]) * x[row];
      const T weight = as<T>(a.numbers)[entry * a.numberCount + k] * overlap;
      x[k] = x[k] - weight;
      for (Long row = k + 1; row < a.length; ++row) x[row] = x[row] - weight * reflector[row];
    }
  }
}

/// In `other`, the two columns of a conjugate pair hold the real and imaginary parts of its first vector.
inline __device__ void unpackConjugatePairs(const VectorArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long entry = item;
    const Long column = peel(entry, a.count);
    const ViewedMatrix<double> packed{a.other, entry};
    const double turn = as<Complex<double>>(a.numbers)[item].im;
    // After a failure the values may be anything.
    const bool isFirst = turn > 0 && column + 1 < a.count, isSecond = turn < 0 && column > 0;
    for (Long row = 0; row < a.length; ++row) {
      Complex<double> value{packed(row, column), 0};
      if (isFirst) value.im = packed(row, column + 1);
      if (isSecond) value = {packed(row, column - 1), -value.re};
      ViewedMatrix<Complex<double>>{a.vectors, entry}.set(row, column, value);
    }
  }
}

/// Makes each vector's pivot real and positive, and turns its partner in `other`, if it has one, with it.
template <class T>
__device__ void fixPhases(const VectorArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long entry = item;
    const Long column = peel(entry, a.count);
    const ViewedMatrix<T> vectors{a.vectors, entry}, partners{a.other, entry};
    Long pivot = 0;
    double bestScore = 0, pivotSquare = 0, squares = 0;
    for (Long row = 0; row < a.length; ++row) {
      const T value = vectors(row, column);
      const double square = Scalar<T>::real(value * Scalar<T>::conjugate(value));
      const double bias = a.pivotBias + double(row), score = square / (bias * bias);
      squares += square;
      if (score <= bestScore) continue;
      bestScore = score;
      pivotSquare = square;
      pivot = row;
    }
    const double size = sqrt(pivotSquare), norm = a.normalises ? sqrt(squares) : 1;
    const T lead = vectors(pivot, column);
    const T factor =
        Scalar<T>::of(Scalar<T>::real(lead) / size / norm, -Scalar<T>::imaginary(lead) / size / norm);
    for (Long row = 0; row < a.length; ++row) {
      vectors.set(row, column, row == pivot ? T{size / norm} : vectors(row, column) * factor);
      if (a.other.data) partners.set(row, column, partners(row, column) * factor);
    }
  }
}

}  // namespace gyre::core::cuda
