// The innermost work on real matrices, in the widest vectors that the processor has. `T` is float or double.
#pragma once

#include "cpu/triangular.hpp"

namespace gyre::core::cpu {

/// Adds the product with AVX-512, which Eigen's is not compiled for. False, with nothing done, if the
/// processor lacks that or the tile is too thin to gain by it.
template <class T>
bool tryWideTile(const Product<T>& tile);

/// As `Blocked::substitute`, for a size of at most `kPanelWidth`.
template <class T>
void substituteRealPanel(Triangle triangle, Factor<T> matrix, Corner<T> x, ptrdiff_t size, ptrdiff_t columns);

/// The elements from one column to the next in the copy that `factorRealPanel` works on.
constexpr int64_t panelStride(int64_t rows) { return ((rows + 15) / 16 | 1) * 16; }

/// LU with partial pivoting, in place, for at most `kPanelWidth` columns and at least as many rows. `copy` is
/// aligned, with room for that many columns.
template <class T>
void factorRealPanel(Corner<T> matrix, ptrdiff_t rows, ptrdiff_t columns, int32_t* pivots, T* copy);

}  // namespace gyre::core::cpu
