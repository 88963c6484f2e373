#include "cpu/panels.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/panels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gyre::core::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
constexpr ptrdiff_t kLanes = HWY_LANES(T);

// Products. A block of sums stays in registers, while a packed strip of `b` stays in the first cache.

constexpr ptrdiff_t kBlockRows = 6, kStripVectors = 4, kStripDepth = 128;
/// Fewer rows do not repay the packing of a strip.
constexpr ptrdiff_t kFewestRows = 4, kFewestRowsIfTransposed = 48;

template <class T>
HWY_NOINLINE void packStrip(const Product<T>& part, ptrdiff_t width, T* HWY_RESTRICT strip) {
  const hn::ScalableTag<T> d;
  const Factor<T> b = part.b;
  for (ptrdiff_t k = 0; k < part.depth; ++k, strip += width) {
    const T* row = b.data + k * b.rowStep();
    if (b.transposed) {
      hn::Store(hn::Zero(d), d, strip + width - kLanes<T>);
      HWY_UNROLL(1)
      for (ptrdiff_t column = 0; column < part.columns; ++column) strip[column] = row[column * b.stride];
      continue;
    }
    ptrdiff_t column = 0;
    for (; column + kLanes<T> <= part.columns; column += kLanes<T>)
      hn::Store(hn::LoadU(d, row + column), d, strip + column);
    if (column < width)
      hn::Store(hn::LoadN(d, row + column, static_cast<size_t>(part.columns - column)), d, strip + column);
  }
}

/// Adds `sums`, which has `width` elements to a row, to some rows of the result.
template <class T>
HWY_NOINLINE void addSums(const Product<T>& part, T* c, ptrdiff_t rows, const T* sums, ptrdiff_t width) {
  const hn::ScalableTag<T> d;
  const auto sign = hn::Set(d, static_cast<T>(part.sign));
  const ptrdiff_t columns = part.columns, stride = part.strideC;
  for (; rows > 0; --rows, c += stride, sums += width) {
    ptrdiff_t column = 0;
    for (; column + kLanes<T> <= columns; column += kLanes<T>)
      hn::StoreU(hn::MulAdd(sign, hn::Load(d, sums + column), hn::LoadU(d, c + column)), d, c + column);
    if (const auto rest = static_cast<size_t>(columns - column))
      hn::StoreN(hn::MulAdd(sign, hn::Load(d, sums + column), hn::LoadN(d, c + column, rest)), d, c + column,
                 rest);
  }
}

template <class T, ptrdiff_t kVectors>
void addStrip(const Product<T>& part, T* strip) {
  constexpr ptrdiff_t kWidth = kVectors * kLanes<T>;
  if constexpr (kVectors > 1) {
    if (part.columns <= kWidth - kLanes<T>) return addStrip<T, kVectors - 1>(part, strip);
  }
  const hn::ScalableTag<T> d;
  packStrip(part, kWidth, strip);
  const ptrdiff_t step = part.a.columnStep(), depth = part.depth;
  for (ptrdiff_t first = 0; first < part.rows; first += kBlockRows) {
    const ptrdiff_t rows = std::min(kBlockRows, part.rows - first);
    const T* a[kBlockRows];
    hn::Vec<decltype(d)> sums[kBlockRows * kVectors];
    HWY_UNROLL(8)
    for (ptrdiff_t row = 0; row < kBlockRows; ++row)
      a[row] = part.a.data + (first + std::min(row, rows - 1)) * part.a.rowStep();
    HWY_UNROLL(32)
    for (auto& sum : sums) sum = hn::Zero(d);
    HWY_UNROLL(1)
    for (ptrdiff_t k = 0; k < depth; ++k) {
      HWY_UNROLL(8)
      for (ptrdiff_t row = 0; row < kBlockRows; ++row) {
        const auto weight = hn::Set(d, a[row][k * step]);
        HWY_UNROLL(4)
        for (ptrdiff_t vector = 0; vector < kVectors; ++vector) {
          auto& sum = sums[row * kVectors + vector];
          sum = hn::MulAdd(weight, hn::Load(d, strip + k * kWidth + vector * kLanes<T>), sum);
        }
      }
    }
    HWY_ALIGN T stored[kBlockRows * kWidth];
    HWY_UNROLL(32)
    for (ptrdiff_t place = 0; place < kBlockRows * kVectors; ++place)
      hn::Store(sums[place], d, stored + place * kLanes<T>);
    addSums(part, part.c + first * part.strideC, rows, stored, kWidth);
  }
}

template <class T>
void addStrips(const Product<T>& tile) {
  constexpr ptrdiff_t kWidth = kStripVectors * kLanes<T>;
  HWY_ALIGN T strip[kStripDepth * kWidth];
  for (ptrdiff_t k = 0; k < tile.depth; k += kStripDepth) {
    for (ptrdiff_t column = 0; column < tile.columns; column += kWidth) {
      Product<T> part = tile;
      part.a.data += k * tile.a.columnStep();
      part.b.data += k * tile.b.rowStep() + column * tile.b.columnStep();
      part.c += column;
      part.depth = std::min(kStripDepth, tile.depth - k);
      part.columns = std::min(kWidth, tile.columns - column);
      addStrip<T, kStripVectors>(part, strip);
    }
  }
}

template <class T>
bool tryStrips([[maybe_unused]] const Product<T>& tile) {
  if constexpr (HWY_MAX_BYTES >= 64) {
    if (tile.columns >= kLanes<T> &&
        tile.rows >= (tile.b.transposed ? kFewestRowsIfTransposed : kFewestRows)) {
      addStrips(tile);
      return true;
    }
  }
  return false;
}

// Substitution.

/// Solves for as many groups of `kVectors` vectors of columns as there are, and gives how many columns that
/// is.
template <ptrdiff_t kVectors, class D, class T>
ptrdiff_t substituteGroups(D d, Triangle triangle, Factor<T> matrix, Corner<T> x, ptrdiff_t size,
                           ptrdiff_t columns) {
  constexpr auto kEach = static_cast<ptrdiff_t>(hn::MaxLanes(D()));
  // An upper triangle is a lower one, read from its other end.
  const ptrdiff_t last = isUpper(triangle) ? size - 1 : 0, direction = isUpper(triangle) ? -1 : 1;
  const ptrdiff_t down = direction * matrix.rowStep(), across = direction * matrix.columnStep();
  const ptrdiff_t next = direction * x.stride;
  const T* corner = matrix.data + last * (matrix.stride + 1);
  ptrdiff_t column = 0;
  for (; column + kVectors * kEach <= columns; column += kVectors * kEach) {
    T* first = &x(last, column);
    hn::Vec<D> known[kPanelWidth][kVectors];
    for (ptrdiff_t row = 0; row < size; ++row) {
      hn::Vec<D> rest[kVectors];
      HWY_UNROLL(4)
      for (ptrdiff_t vector = 0; vector < kVectors; ++vector)
        rest[vector] = hn::LoadU(d, first + row * next + vector * kEach);
      HWY_UNROLL(1)
      for (ptrdiff_t k = 0; k < row; ++k) {
        const auto weight = hn::Set(d, corner[row * down + k * across]);
        HWY_UNROLL(4)
        for (ptrdiff_t vector = 0; vector < kVectors; ++vector)
          rest[vector] = hn::NegMulAdd(weight, known[k][vector], rest[vector]);
      }
      HWY_UNROLL(4)
      for (ptrdiff_t vector = 0; vector < kVectors; ++vector) {
        if (!isUnit(triangle))
          rest[vector] = hn::Div(rest[vector], hn::Set(d, corner[row * (down + across)]));
        known[row][vector] = rest[vector];
        hn::StoreU(rest[vector], d, first + row * next + vector * kEach);
      }
    }
  }
  return column;
}

template <class T>
void substituteColumns(Triangle triangle, Factor<T> matrix, Corner<T> x, ptrdiff_t size, ptrdiff_t columns) {
  const hn::ScalableTag<T> d;
  ptrdiff_t done = substituteGroups<4>(d, triangle, matrix, x, size, columns);
  if constexpr (HWY_MAX_BYTES > 16) {
    done += substituteGroups<1>(d, triangle, matrix, x.from(0, done), size, columns - done);
    done += substituteGroups<1>(hn::Full128<T>(), triangle, matrix, x.from(0, done), size, columns - done);
  }
  substituteGroups<1>(hn::CappedTag<T, 1>(), triangle, matrix, x.from(0, done), size, columns - done);
}

// LU, on a copy in which columns are packed, and padded with zeros.

/// The first row from `k` whose entry is largest. It is `k` if all are zero or NaN.
template <class T>
ptrdiff_t largestFrom(const T* column, ptrdiff_t k, ptrdiff_t rows) {
  const hn::ScalableTag<T> d;
  const ptrdiff_t start = k / kLanes<T> * kLanes<T>;
  const auto sizesAt = [&](ptrdiff_t row) HWY_ATTR {
    const auto sizes = hn::Abs(hn::Load(d, column + row));
    return row == start ? hn::IfThenZeroElse(hn::FirstN(d, static_cast<size_t>(k - start)), sizes) : sizes;
  };
  auto largest = hn::Zero(d);
  for (ptrdiff_t row = start; row < rows; row += kLanes<T>)
    largest = hn::IfThenElse(hn::Gt(sizesAt(row), largest), sizesAt(row), largest);
  largest = hn::MaxOfLanes(d, largest);
  for (ptrdiff_t row = start; row < rows && hn::GetLane(largest) > 0; row += kLanes<T>) {
    const intptr_t lane = hn::FindFirstTrue(d, hn::Eq(sizesAt(row), largest));
    if (lane >= 0) return row + lane;
  }
  return k;
}

template <class T>
void factorColumns(Corner<T> matrix, ptrdiff_t rows, ptrdiff_t columns, int32_t* pivots, T* copy) {
  const hn::ScalableTag<T> d;
  const Corner<T> panel{copy, static_cast<ptrdiff_t>(panelStride(rows))};
  for (ptrdiff_t column = 0; column < columns; ++column)
    hn::Store(hn::Zero(d), d, &panel(column, (rows - 1) / kLanes<T> * kLanes<T>));
  writeAdjoint(panel, matrix, columns, rows);
  for (ptrdiff_t k = 0; k < columns; ++k) {
    const ptrdiff_t chosen = largestFrom(&panel(k, 0), k, rows);
    pivots[k] = static_cast<int32_t>(chosen);
    T top[kPanelWidth];
    HWY_UNROLL(1)
    for (ptrdiff_t column = 0; column < columns; ++column) {
      top[column] = panel(column, chosen);
      panel(column, chosen) = panel(column, k);
      panel(column, k) = top[column];
    }
    const auto pivot = hn::Set(d, top[k] == 0 ? 1 : top[k]);
    ptrdiff_t row = (k + 1) / kLanes<T> * kLanes<T>;
    auto isDone = hn::FirstN(d, static_cast<size_t>(k + 1 - row));
    for (; row < rows; row += kLanes<T>, isDone = hn::FirstN(d, 0)) {
      T* entries = &panel(k, row);
      const auto weights = hn::Div(hn::Load(d, entries), pivot);
      hn::Store(hn::IfThenElse(isDone, hn::Load(d, entries), weights), d, entries);
      HWY_UNROLL(1)
      for (ptrdiff_t column = k + 1; column < columns; ++column) {
        const auto old = hn::Load(d, entries += panel.stride);
        hn::Store(hn::IfThenElse(isDone, old, hn::NegMulAdd(weights, hn::Set(d, top[column]), old)), d,
                  entries);
      }
    }
  }
  writeAdjoint(matrix, panel, rows, columns);
}

}  // namespace

}  // namespace gyre::core::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gyre::core::cpu {

template <class T>
bool tryWideTile(const Product<T>& tile) {
  HWY_EXPORT_T(Table, tryStrips<T>);
  return HWY_DYNAMIC_DISPATCH_T(Table)(tile);
}

template <class T>
void substituteRealPanel(Triangle triangle, Factor<T> matrix, Corner<T> x, ptrdiff_t size,
                         ptrdiff_t columns) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(substituteColumns<T>)(triangle, matrix, x, size, columns);
}

template <class T>
void factorRealPanel(Corner<T> matrix, ptrdiff_t rows, ptrdiff_t columns, int32_t* pivots, T* copy) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(factorColumns<T>)(matrix, rows, columns, pivots, copy);
}

template bool tryWideTile(const Product<float>&);
template bool tryWideTile(const Product<double>&);
template void substituteRealPanel(Triangle, Factor<float>, Corner<float>, ptrdiff_t, ptrdiff_t);
template void substituteRealPanel(Triangle, Factor<double>, Corner<double>, ptrdiff_t, ptrdiff_t);
template void factorRealPanel(Corner<float>, ptrdiff_t, ptrdiff_t, int32_t*, float*);
template void factorRealPanel(Corner<double>, ptrdiff_t, ptrdiff_t, int32_t*, double*);

}  // namespace gyre::core::cpu
#endif
