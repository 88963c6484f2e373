// LU with partial pivoting, for the steps that are built on it.
#pragma once

#include "cpu/triangular.hpp"

namespace gyre::core::cpu {

/// What `factorLu` needs for a copy of a panel. It keeps what follows aligned.
uint64_t luPanelBytes(DType dtype, int64_t rows, int64_t columns);

/// In place, as LuWork describes it. A column of zeros is left as it is. `panel` is aligned.
template <class T>
void factorLu(const Blocked<T>& blocked, Corner<T> matrix, ptrdiff_t rows, ptrdiff_t columns, int32_t* pivots,
              std::byte* panel);

/// Rows of any type.
struct Rows {
  std::byte* data;
  size_t strideBytes, rowBytes;
  ptrdiff_t count;

  template <class T>
  Rows(Corner<T> matrix, ptrdiff_t rows, ptrdiff_t columns)
      : data(reinterpret_cast<std::byte*>(matrix.data)),
        strideBytes(static_cast<size_t>(matrix.stride) * sizeof(T)),
        rowBytes(static_cast<size_t>(columns) * sizeof(T)),
        count(rows) {}

  /// Does nothing if `other` is not one of the rows.
  void exchange(ptrdiff_t row, ptrdiff_t other) const;
  /// Exchanges each of the first rows with the one that its pivot names, in order.
  void exchangeAll(const int32_t* pivots, ptrdiff_t pivotCount) const;
  void undoExchanges(const int32_t* pivots, ptrdiff_t pivotCount) const;
};

}  // namespace gyre::core::cpu
