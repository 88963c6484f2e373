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

/// The arithmetic of `eliminateGroup` on a vector of packed 3 × 3 matrices, in registers: there, moving the
/// entries one by one would take most of the time. False if a product may have left the range.
template <class T>
HWY_INLINE bool tryDeterminantsOfThree(const T* matrices, T* results) {
  const hn::ScalableTag<T> d;
  constexpr ptrdiff_t kLanes = HWY_LANES(T);
  HWY_ALIGN T columns[3][3 * kLanes];
  hn::Vec<decltype(d)> m[3][3];
  HWY_UNROLL(3)
  for (ptrdiff_t part = 0; part < 3; ++part) {
    hn::LoadInterleaved3(d, matrices + 3 * part * kLanes, m[0][0], m[0][1], m[0][2]);
    HWY_UNROLL(3)
    for (int column = 0; column < 3; ++column) hn::Store(m[0][column], d, columns[column] + part * kLanes);
  }
  HWY_UNROLL(3)
  for (int column = 0; column < 3; ++column)
    hn::LoadInterleaved3(d, columns[column], m[0][column], m[1][column], m[2][column]);

  auto product = hn::Set(d, 1);
  auto least = product;
  HWY_UNROLL(3)
  for (int k = 0; k < 3; ++k) {
    HWY_UNROLL(2)
    for (int row = k + 1; row < 3; ++row) {
      const auto isLarger = hn::Lt(hn::Abs(m[k][k]), hn::Abs(m[row][k]));
      product = hn::IfThenElse(isLarger, hn::Neg(product), product);
      HWY_UNROLL(3)
      for (int column = k; column < 3; ++column) exchangeWhere(isLarger, m[k][column], m[row][column]);
    }
    HWY_UNROLL(2)
    for (int row = k + 1; row < 3; ++row) {
      const auto weight = hn::Div(m[row][k], m[k][k]);
      HWY_UNROLL(2)
      for (int column = k + 1; column < 3; ++column)
        m[row][column] = hn::Sub(m[row][column], hn::Mul(weight, m[k][column]));
    }
    product = hn::Mul(product, m[k][k]);
    if (k == 1) least = hn::Abs(product);
  }
  hn::StoreU(hn::Add(product, hn::Zero(d)), d, results);
  return hn::AllTrue(
      d, hn::And(hn::Ge(least, hn::Set(d, std::numeric_limits<T>::min())), hn::IsFinite(product)));
}

template <class T>
void eliminateRange(const SmallSystems& systems, int64_t begin, int64_t end) {
  constexpr int64_t kLanes = HWY_LANES(T);
  const bool areDeterminantsOfThree = !HWY_ARCH_WASM && systems.b == nullptr && systems.size == 3;
  for (int64_t first = begin; first < end; first += kLanes) {
    if (areDeterminantsOfThree && first + kLanes <= end &&
        tryDeterminantsOfThree(reinterpret_cast<const T*>(systems.a) + 9 * first,
                               reinterpret_cast<T*>(systems.results) + first))
      continue;
    eliminateGroup<T>(systems, first, static_cast<ptrdiff_t>(std::min(kLanes, end - first)));
  }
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
