// Nothing is contracted, and no lane's result depends on another's, or on the width of a vector.
#include "cpu/small_systems.hpp"

#include <algorithm>
#include <limits>

#include "cpu/scaled_product.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/small_systems.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gyre::core::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class V, class M>
HWY_INLINE void exchangeWhere(M mask, V& first, V& second) {
  const V kept = first;
  first = hn::IfThenElse(mask, second, first);
  second = hn::IfThenElse(mask, kept, second);
}

/// Rows of the matrices, each followed by those of the right-hand sides.
template <class T>
class SideBySide {
 public:
  static constexpr ptrdiff_t kLanes = HWY_LANES(T);

  SideBySide(ptrdiff_t size, ptrdiff_t columns) : size_(size), width_(size + columns) {}

  T& at(ptrdiff_t row, ptrdiff_t column, ptrdiff_t lane = 0) {
    return entries_[(row * width_ + column) * kLanes + lane];
  }

  /// So that lanes with no system hold no slow subnormal numbers.
  void clear() { std::fill_n(entries_, size_ * width_ * kLanes, T{}); }

  HWY_NOINLINE void read(const T* from, ptrdiff_t first, ptrdiff_t last, ptrdiff_t lane) {
    for (ptrdiff_t row = 0; row < size_; ++row) {
      HWY_UNROLL(1)
      for (ptrdiff_t column = first; column < last; ++column) at(row, column, lane) = *from++;
    }
  }

  /// Leaves the upper factor, and sets `signs` to those of the permutations.
  void eliminate(T* signs) {
    auto sign = hn::Set(d, 1);
    for (ptrdiff_t k = 0; k < size_; ++k) {
      for (ptrdiff_t row = k + 1; row < size_; ++row) {
        const auto isLarger = hn::Lt(hn::Abs(get(k, k)), hn::Abs(get(row, k)));
        sign = hn::IfThenElse(isLarger, hn::Neg(sign), sign);
        HWY_UNROLL(1)
        for (ptrdiff_t column = k; column < width_; ++column) {
          Vector upper = get(k, column), lower = get(row, column);
          exchangeWhere(isLarger, upper, lower);
          set(k, column, upper);
          set(row, column, lower);
        }
      }
      const auto pivot = hn::IfThenElse(hn::Eq(get(k, k), hn::Zero(d)), hn::Set(d, 1), get(k, k));
      for (ptrdiff_t row = k + 1; row < size_; ++row) subtract(row, hn::Div(get(row, k), pivot), k, k + 1);
    }
    hn::StoreU(sign, d, signs);
  }

  void substitute() {
    for (ptrdiff_t row = size_; row-- > 0;) {
      for (ptrdiff_t known = size_; --known > row;) subtract(row, get(row, known), known, size_);
      HWY_UNROLL(1)
      for (ptrdiff_t column = size_; column < width_; ++column)
        set(row, column, hn::Div(get(row, column), get(row, row)));
    }
  }

 private:
  static constexpr hn::ScalableTag<T> d{};
  using Vector = hn::Vec<hn::ScalableTag<T>>;

  Vector get(ptrdiff_t row, ptrdiff_t column) { return hn::Load(d, &at(row, column)); }
  void set(ptrdiff_t row, ptrdiff_t column, Vector value) { hn::Store(value, d, &at(row, column)); }

  void subtract(ptrdiff_t row, Vector weight, ptrdiff_t other, ptrdiff_t first) {
    HWY_UNROLL(1)
    for (ptrdiff_t column = first; column < width_; ++column)
      set(row, column, hn::Sub(get(row, column), hn::Mul(weight, get(other, column))));
  }

  HWY_ALIGN T entries_[2 * kLargestSmallSystem * kLargestSmallSystem * kLanes];
  const ptrdiff_t size_, width_;
};

/// At most a vector of entries.
template <class T>
HWY_NOINLINE void eliminateGroup(const SmallSystems& systems, int64_t first, ptrdiff_t count) {
  const ptrdiff_t size = systems.size, columns = systems.columns;
  SideBySide<T> group(size, columns);
  if (count < group.kLanes) group.clear();
  for (ptrdiff_t lane = 0; lane < count; ++lane) {
    const auto operand = [&](const std::byte* data, size_t index, ptrdiff_t width) {
      return reinterpret_cast<const T*>(data) + systems.batch.entryOf(index, first + lane) * size * width;
    };
    group.read(operand(systems.a, 0, size), 0, size, lane);
    if (systems.b != nullptr) group.read(operand(systems.b, 1, columns), size, size + columns, lane);
  }
  T signs[group.kLanes];
  group.eliminate(signs);
  T* results = reinterpret_cast<T*>(systems.results);
  if (systems.b == nullptr) {
    for (ptrdiff_t lane = 0; lane < count; ++lane)
      results[first + lane] = productOf(signs[lane], &group.at(0, 0, lane), size, (size + 1) * group.kLanes);
    return;
  }
  group.substitute();
  results += first * size * columns;
  for (ptrdiff_t lane = 0; lane < count; ++lane) {
    for (ptrdiff_t row = 0; row < size; ++row) {
      HWY_UNROLL(1)
      for (ptrdiff_t column = size; column < size + columns; ++column)
        *results++ = group.at(row, column, lane);
    }
  }
}

// Determinants of 3 × 3 matrices are so little arithmetic that moving entries one by one would take most of
// the time.

/// For each of three runs, where its elements lie among three vectors.
template <class Lane, int kLanes>
struct DealingTables {
  constexpr DealingTables() {
    for (int element = 0; element < 3 * kLanes; ++element) {
      vectorOfLane[element % 3][element % kLanes] = element / kLanes;
      laneOfResult[element % 3][element / 3] = element % kLanes;
    }
  }

  Lane vectorOfLane[3][kLanes]{}, laneOfResult[3][kLanes]{};
};

/// Deals `3 * count` elements out to three runs of `count`. Every third element of three vectors lies in a
/// lane of its own, so two selections and one permutation gather them.
template <class T>
HWY_INLINE void dealInThree(const T* HWY_RESTRICT from, T* HWY_RESTRICT to, ptrdiff_t count) {
  const hn::ScalableTag<T> d;
  const hn::RebindToSigned<decltype(d)> di;
  constexpr int kLanes = HWY_LANES(T);
  using Lane = hn::TFromD<decltype(di)>;
  static constexpr DealingTables<Lane, kLanes> kTables;
  for (ptrdiff_t done = 0; done < count; done += kLanes, from += 3 * kLanes) {
    HWY_UNROLL(3)
    for (int run = 0; run < 3; ++run) {
      auto mixed = hn::LoadU(d, from);
      HWY_UNROLL(2)
      for (Lane vector = 1; vector < 3; ++vector) {
        const auto isOwn = hn::Eq(hn::LoadU(di, kTables.vectorOfLane[run]), hn::Set(di, vector));
        mixed = hn::IfThenElse(hn::RebindMask(d, isOwn), hn::LoadU(d, from + vector * kLanes), mixed);
      }
      hn::Store(hn::TableLookupLanes(mixed, hn::SetTableIndices(d, kTables.laneOfResult[run])), d,
                to + run * count + done);
    }
  }
}

/// One column of `eliminateGroup`'s arithmetic, in registers. Gives the pivot, negated if the exchanges were
/// odd.
template <int kColumn, class V>
HWY_INLINE V eliminateColumnOfThree(V (&m)[3][3]) {
  auto isOdd = hn::MaskFalse(hn::DFromV<V>());
  HWY_UNROLL(2)
  for (int row = kColumn + 1; row < 3; ++row) {
    const auto isLarger = hn::Lt(hn::Abs(m[kColumn][kColumn]), hn::Abs(m[row][kColumn]));
    isOdd = hn::Xor(isOdd, isLarger);
    HWY_UNROLL(3)
    for (int place = kColumn; place < 3; ++place) exchangeWhere(isLarger, m[kColumn][place], m[row][place]);
  }
  const V pivot = m[kColumn][kColumn];
  HWY_UNROLL(2)
  for (int row = kColumn + 1; row < 3; ++row) {
    const V weight = hn::Div(m[row][kColumn], pivot);
    HWY_UNROLL(2)
    for (int place = kColumn + 1; place < 3; ++place)
      m[row][place] = hn::Sub(m[row][place], hn::Mul(weight, m[kColumn][place]));
  }
  return hn::IfThenElse(isOdd, hn::Neg(pivot), pivot);
}

/// Does whole blocks of entries, and gives the first entry that is left. A block has several vectors, so that
/// none waits for its own results. One in which a product may have left the range is done again.
template <class T>
int64_t writeDeterminantsOfThree(const SmallSystems& systems, int64_t first, int64_t end) {
  const hn::ScalableTag<T> d;
  constexpr ptrdiff_t kLanes = HWY_LANES(T), kVectors = 4, kBlock = kVectors * kLanes;
  HWY_ALIGN T byColumn[9 * kBlock], byEntry[9 * kBlock];
  hn::Vec<decltype(d)> m[kVectors][3][3], product[kVectors];
  for (; first + kBlock <= end; first += kBlock) {
    dealInThree(reinterpret_cast<const T*>(systems.a) + 9 * first, byColumn, 3 * kBlock);
    dealInThree(byColumn, byEntry, 3 * kBlock);
    HWY_UNROLL(8)
    for (ptrdiff_t vector = 0; vector < kVectors; ++vector) {
      HWY_UNROLL(9)
      for (int place = 0; place < 9; ++place)
        m[vector][place / 3][place % 3] = hn::Load(d, byEntry + place * kBlock + vector * kLanes);
      product[vector] = eliminateColumnOfThree<0>(m[vector]);
    }
    HWY_UNROLL(8)
    for (ptrdiff_t vector = 0; vector < kVectors; ++vector)
      product[vector] = hn::Mul(product[vector], eliminateColumnOfThree<1>(m[vector]));
    auto isInRange = hn::Not(hn::MaskFalse(d));
    HWY_UNROLL(8)
    for (ptrdiff_t vector = 0; vector < kVectors; ++vector) {
      const auto whole = hn::Mul(product[vector], m[vector][2][2]);
      hn::StoreU(hn::Add(whole, hn::Zero(d)), d,
                 reinterpret_cast<T*>(systems.results) + first + vector * kLanes);
      const auto isNormal = hn::Ge(hn::Abs(product[vector]), hn::Set(d, std::numeric_limits<T>::min()));
      isInRange = hn::And(isInRange, hn::And(isNormal, hn::IsFinite(whole)));
    }
    if (hn::AllTrue(d, isInRange)) continue;
    for (ptrdiff_t done = 0; done < kBlock; done += kLanes) eliminateGroup<T>(systems, first + done, kLanes);
  }
  return first;
}

template <class T>
void eliminateRange(const SmallSystems& systems, int64_t first, int64_t end) {
  constexpr int64_t kLanes = HWY_LANES(T);
  if (!HWY_ARCH_WASM && systems.b == nullptr && systems.size == 3)
    first = writeDeterminantsOfThree<T>(systems, first, end);
  for (; first < end; first += kLanes)
    eliminateGroup<T>(systems, first, static_cast<ptrdiff_t>(std::min(kLanes, end - first)));
}

}  // namespace

void eliminateEitherPrecision(const SmallSystems& systems, int64_t begin, int64_t end) {
  (systems.dtype == DType::float32 ? eliminateRange<float> : eliminateRange<double>)(systems, begin, end);
}

}  // namespace gyre::core::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gyre::core::cpu {

HWY_EXPORT(eliminateEitherPrecision);

void eliminateSmall(const SmallSystems& systems, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(eliminateEitherPrecision)(systems, begin, end);
}

}  // namespace gyre::core::cpu
#endif
