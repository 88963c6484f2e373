// A recursion runs on one channel, or on several in the lanes of a vector. Either is a kind of `Channels`,
// and both do the same arithmetic on each channel.
//
// In silence a state would decay into the subnormals and circle there for ever, which is very slow on some
// processors. So where a sample is exactly 0, a section whose state is all subnormal comes to *rest* at 0.
// That depends on the sample and the state alone, and so not on where a stream is cut.

// Highway includes this once for each target.
#if defined(GYRE_CPU_FILTER_CHANNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_CPU_FILTER_CHANNELS_INL
#undef GYRE_CPU_FILTER_CHANNELS_INL
#else
#define GYRE_CPU_FILTER_CHANNELS_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "cpu/filter_numbers-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::cpu::HWY_NAMESPACE {

template <class T>
struct OneChannel {
  using Element = T;
  using Sample = T;
  static constexpr size_t kCount = 1;
  static constexpr bool kIsReal = std::is_floating_point_v<T>;
  /// Where each channel's row of an array begins.
  using Rows = std::array<size_t, kCount>;

  static HWY_INLINE bool anyZero(T x) {
    if constexpr (kIsReal) {
      return x == 0;
    } else {
      return x.re == 0 && x.im == 0;
    }
  }

  /// For an `input` of which `anyZero` holds.
  static HWY_INLINE void rest(T /*input*/, T* state, size_t order) {
    for (size_t k = 0; k < order; ++k) {
      if (!isTiny(state[k])) return;
    }
    for (size_t k = 0; k < order; ++k) state[k] = T{};
  }

  static void gather(const T* array, const Rows& rows, size_t count, T* samples) {
    std::memcpy(samples, array + rows[0], count * sizeof(T));
  }
  static void scatter(const T* samples, size_t count, T* array, const Rows& rows) {
    std::memcpy(array + rows[0], samples, count * sizeof(T));
  }

  /// Adds each channel's sum of `u[t] v[t]` to its total.
  static HWY_NOINLINE void addProducts(const T* u, const T* v, size_t count, TotalOf<T>* totals) {
    totals[0] = totals[0] + productsInAll(u, v, count);
  }

 private:
  static HWY_INLINE bool isTiny(T x) {
    if constexpr (kIsReal) {
      return std::abs(x) < std::numeric_limits<T>::min();
    } else {
      constexpr auto kLeast = std::numeric_limits<decltype(x.re)>::min();
      return std::abs(x.re) < kLeast && std::abs(x.im) < kLeast;
    }
  }
};

/// As OneChannel. Wider vectors would seldom be full, and would leave threads less to share.
template <class T>
struct SeveralChannels {
  using Element = T;
  using Tag = hn::CappedTag<T, 32 / sizeof(T)>;
  using Sample = hn::Vec<Tag>;
  static constexpr size_t kCount = hn::MaxLanes(Tag());
  static constexpr bool kIsReal = true;
  using Rows = std::array<size_t, kCount>;

  static HWY_INLINE bool anyZero(Sample x) { return !hn::AllFalse(Tag(), hn::Eq(x, hn::Zero(Tag()))); }

  static HWY_INLINE void rest(Sample input, Sample* state, size_t order) {
    const Sample least = hn::Set(Tag(), std::numeric_limits<T>::min());
    auto rests = hn::Eq(input, hn::Zero(Tag()));
    for (size_t k = 0; k < order; ++k) rests = hn::And(rests, hn::Lt(hn::Abs(state[k]), least));
    for (size_t k = 0; k < order; ++k) state[k] = hn::IfThenZeroElse(rests, state[k]);
  }

  static HWY_NOINLINE void gather(const T* array, const Rows& rows, size_t count, Sample* samples) {
    T* const flat = reinterpret_cast<T*>(samples);
    for (size_t channel = 0; channel < kCount; channel += kSide) {
      std::array<const T*, kSide> from;
      for (size_t row = 0; row < kSide; ++row) from[row] = array + rows[channel + row];
      size_t t = 0;
      for (; t + kSide <= count; t += kSide) {
        Square square;
        for (size_t row = 0; row < kSide; ++row) square[row] = hn::LoadU(Side(), from[row] + t);
        transpose(square);
        for (size_t row = 0; row < kSide; ++row)
          hn::Store(square[row], Side(), flat + (t + row) * kCount + channel);
      }
      HWY_UNROLL(1)
      for (; t < count; ++t) {
        for (size_t row = 0; row < kSide; ++row)
          std::memcpy(flat + t * kCount + channel + row, from[row] + t, sizeof(T));
      }
    }
  }

  static HWY_NOINLINE void scatter(const Sample* samples, size_t count, T* array, const Rows& rows) {
    const T* const flat = reinterpret_cast<const T*>(samples);
    for (size_t channel = 0; channel < kCount; channel += kSide) {
      std::array<T*, kSide> to;
      for (size_t row = 0; row < kSide; ++row) to[row] = array + rows[channel + row];
      size_t t = 0;
      for (; t + kSide <= count; t += kSide) {
        Square square;
        for (size_t row = 0; row < kSide; ++row)
          square[row] = hn::Load(Side(), flat + (t + row) * kCount + channel);
        transpose(square);
        for (size_t row = 0; row < kSide; ++row) hn::StoreU(square[row], Side(), to[row] + t);
      }
      HWY_UNROLL(1)
      for (; t < count; ++t) {
        for (size_t row = 0; row < kSide; ++row)
          std::memcpy(to[row] + t, flat + t * kCount + channel + row, sizeof(T));
      }
    }
  }

  static HWY_NOINLINE void addProducts(const Sample* u, const Sample* v, size_t count, double* totals) {
    std::array<T, kCount> sums;
    hn::StoreU(
        productsByLane(Tag(), reinterpret_cast<const T*>(u), reinterpret_cast<const T*>(v), count * kCount),
        Tag(), sums.data());
    for (size_t channel = 0; channel < kCount; ++channel) totals[channel] += sums[channel];
  }

 private:
  using Side = hn::CappedTag<T, 16 / sizeof(T)>;
  static constexpr size_t kSide = hn::MaxLanes(Side());
  using Square = std::array<hn::Vec<Side>, kSide>;

  static HWY_INLINE void transpose([[maybe_unused]] Square& square) {
#if HWY_TARGET != HWY_SCALAR
    for (size_t span = 1; span < kSide; span *= 2) {
      const Square before = square;
      for (size_t row = 0; row < kSide / 2; ++row) {
        square[2 * row] = hn::InterleaveLower(Side(), before[row], before[row + kSide / 2]);
        square[2 * row + 1] = hn::InterleaveUpper(Side(), before[row], before[row + kSide / 2]);
      }
    }
#endif
  }
};

}  // namespace gyre::core::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
