// The butterfly passes that `kernels.hpp` describes. Compiled once per Highway target.
#if defined(GYRE_FFT_PASSES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_FFT_PASSES_INL
#undef GYRE_FFT_PASSES_INL
#else
#define GYRE_FFT_PASSES_INL
#endif

#include <numbers>

#include "fft/butterfly-inl.hpp"
#include "fft/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::fft::HWY_NAMESPACE {

/// A butterfly from `load(leg)` to blocks `stride` apart, with a twiddle for each but the first.
template <size_t kRadix, class T, class Load>
HWY_INLINE void twiddledButterfly(const Load& load, const T* twiddles, T* to, size_t stride) {
  const auto store = [&](size_t bin, const Block<T>& x) GYRE_FFT_INLINE {
    storeBlock(bin == 0 ? x : x * loadRepeated(twiddles + 2 * bin), to + bin * stride);
  };
  runButterfly<kRadix>(load, store, to, stride);
}

template <class T>
HWY_INLINE auto legsAt(const T* first, size_t stride) {
  return [=](size_t leg) GYRE_FFT_INLINE { return loadBlock(first + leg * stride); };
}

template <size_t kRadix, class T>
HWY_INLINE void plainButterfly(T* legs, size_t stride) {
  const auto store = [&](size_t bin, const Block<T>& x)
                         GYRE_FFT_INLINE { storeBlock(x, legs + bin * stride); };
  runButterfly<kRadix>(legsAt(legs, stride), store, legs, stride);
}

template <size_t kRadix, class T>
void enter(const T* rows, size_t rowStride, const Groups<T>& work, size_t span, const T* twiddles) {
  const Groups<T> groups = work;
  for (size_t k = 0; k < span; ++k, twiddles += 2 * (kRadix - 1)) {
    const T* from = rows + k * rowStride;
    T* to = groups.data + k * kBlockSize<T>;
    HWY_UNROLL(1)
    for (size_t group = 0; group < groups.count; ++group, from += kBlockSize<T>, to += groups.stride) {
      const auto load = [&](size_t leg)
                            GYRE_FFT_INLINE { return loadInterleaved(from + leg * span * rowStride); };
      twiddledButterfly<kRadix>(load, twiddles, to, span * kBlockSize<T>);
    }
  }
}

/// `x` times a power of the root of unity of order `kOrder`. Eighths of a turn need fewer products.
template <size_t kOrder, class T>
HWY_INLINE Block<T> timesRoot(const Block<T>& x, size_t power) {
  constexpr auto& kRoots = kConstantRoots<T, kOrder>;
  constexpr T kRootHalf = std::numbers::sqrt2_v<T> / 2;
  if (power == 0) return x;
  if (8 * power == kOrder) return scaled(minusI(x, x), splat(kRootHalf));
  if (8 * power == 2 * kOrder) return {x.im, hn::Neg(x.re)};
  if (8 * power == 3 * kOrder) return scaled(plusI(x, x), splat(-kRootHalf));
  return x * Block<T>{splat(kRoots.re[power]), splat(kRoots.im[power])};
}

/// A pass of radix 4 over transforms so short that it is written out, with constant twiddles.
template <size_t kSpan, class T>
HWY_INLINE void middleShort(T* work, size_t repeats) {
  constexpr size_t kStride = kSpan * kBlockSize<T>;
  HWY_UNROLL(1)
  for (const T* const end = work + repeats * 4 * kStride; work != end; work = opaque(work + 4 * kStride)) {
    HWY_UNROLL(8)
    for (size_t k = 0; k < kSpan; ++k) {
      T* const legs = work + k * kBlockSize<T>;
      const auto store = [&](size_t bin, const Block<T>& x) GYRE_FFT_INLINE {
        storeBlock(timesRoot<4 * kSpan>(x, bin * k), legs + bin * kStride);
      };
      runButterfly<4>(legsAt(legs, kStride), store, legs, kStride);
    }
  }
}

template <size_t kRadix, class T>
void middle(T* work, size_t span, size_t repeats, const T* twiddles) {
  if constexpr (kRadix == 4) {
    if (span == 4) return middleShort<4>(work, repeats);
    if (span == 8) return middleShort<8>(work, repeats);
  }
  const size_t stride = span * kBlockSize<T>;
  for (size_t repeat = 0; repeat < repeats; ++repeat, work += (kRadix - 1) * stride) {
    const T* twiddle = twiddles;
    HWY_UNROLL(1)
    for (const T* end = work + stride; work != end; work += kBlockSize<T>, twiddle += 2 * (kRadix - 1)) {
      twiddledButterfly<kRadix>(legsAt(work, stride), twiddle, work, stride);
    }
  }
}

template <size_t kRadix, class T>
void finish(T* work, size_t butterflies) {
  HWY_UNROLL(1)
  for (size_t k = 0; k < butterflies; ++k, work += kRadix * kBlockSize<T>) {
    plainButterfly<kRadix>(work, kBlockSize<T>);
  }
}

template <size_t kRadix, bool kScaled, class T>
HWY_INLINE void leaveButterfly(T* from, T* head, T* row, ptrdiff_t legStride, Vector<T> scale) {
  const auto store = [&](size_t bin, const Block<T>& x) GYRE_FFT_INLINE {
    storeInterleaved(kScaled ? scaled(x, scale) : x,
                     bin == 0 ? head : opaque(row + static_cast<ptrdiff_t>(bin) * legStride));
  };
  runButterfly<kRadix>(legsAt(from, kBlockSize<T>), store, from, kBlockSize<T>);
}

template <size_t kRadix, bool kScaled, class T>
HWY_INLINE void leaveAs(const Groups<T> groups, const uint32_t* positions, size_t butterflies,
                        const Destination<T> to) {
  const Vector<T> scale = splat(to.scale);
  const auto rowStride = static_cast<ptrdiff_t>(to.stride) * (to.inverse ? -1 : 1);
  const ptrdiff_t legStride = rowStride * static_cast<ptrdiff_t>(butterflies);
  // An inverse goes down from one row past the end, except that bin 0 wraps round to row 0.
  T* head = to.data;
  T* row = to.inverse ? head + kRadix * butterflies * to.stride : head;
  const uint32_t* end = positions + butterflies;
  if (groups.count == 1) {
    HWY_UNROLL(1)
    for (; positions != end; ++positions, head = row += rowStride) {
      leaveButterfly<kRadix, kScaled>(groups.data + *positions * kBlockSize<T>, head, row, legStride, scale);
    }
    return;
  }
  const size_t width = groups.count * kBlockSize<T>;
  for (; positions != end; ++positions, head = row += rowStride) {
    T* from = groups.data + *positions * kBlockSize<T>;
    HWY_UNROLL(1)
    for (size_t column = 0; column != width; column += kBlockSize<T>, from += groups.stride) {
      leaveButterfly<kRadix, kScaled>(from, head + column, row + column, legStride, scale);
    }
  }
}

template <size_t kRadix, class T>
void leave(const Groups<T>& work, const uint32_t* positions, size_t butterflies, const Destination<T>& to) {
  if (to.scale == 1) {
    leaveAs<kRadix, false>(work, positions, butterflies, to);
  } else {
    leaveAs<kRadix, true>(work, positions, butterflies, to);
  }
}

template <size_t kRadix, bool kInverse, class T>
void decimate(const T* signal, size_t span, size_t count, const T* twiddles, const Groups<T>& work) {
  const Groups<T> groups = work;
  constexpr size_t kGroups = kRadix / kVectorWidth<T>;
  T* target = groups.data;
  HWY_UNROLL(2)
  for (const T* end = signal + 2 * count; signal != end; signal += kVectorWidth<T>) {
    Run<T> x[kRadix];
    HWY_UNROLL(8)
    for (size_t j = 0; j < kRadix; ++j) x[j] = {hn::LoadU(Tag<T>(), signal + 2 * j * span)};
    butterfly<kRadix>(x);
    twiddles = opaque(twiddles);
    HWY_UNROLL(4)
    for (size_t group = 0; group < kGroups; ++group) {
      Vector<T> parts[kVectorWidth<T>];
      HWY_UNROLL(8)
      for (size_t element = 0; element < kVectorWidth<T>; ++element) {
        const size_t bin = group * kVectorWidth<T> + numberInElement<T>(element);
        parts[element] = x[kInverse ? (kRadix - bin) % kRadix : bin].parts;
      }
      transpose<T>(parts);
      T* const to = opaque(target + group * groups.stride);
      HWY_UNROLL(4)
      for (size_t k = 0; k < kRunLength<T>; ++k) {
        const Block<T> twiddle = loadBlock(twiddles + (k * kGroups + group) * kBlockSize<T>);
        storeBlock(twiddled<kInverse, T>({parts[2 * k], parts[2 * k + 1]}, twiddle), to + k * kBlockSize<T>);
      }
    }
    twiddles += kRunLength<T> * kGroups * kBlockSize<T>;
    target += kRunLength<T> * kBlockSize<T>;
  }
}

/// `butterflyOdd` with a radix known only at run time.
template <class T>
HWY_INLINE void primeButterfly(T* legs, size_t stride, const T* twiddles, size_t radix, const T* roots) {
  const size_t half = radix / 2;
  Block<T> sums[kMaxPrimeRadix / 2];
  Block<T> differences[kMaxPrimeRadix / 2];
  const Block<T> first = loadBlock(legs);
  Block<T> total = first;
  HWY_UNROLL(1)
  for (size_t j = 1; j <= half; ++j) {
    const Block<T> low = loadBlock(legs + j * stride);
    const Block<T> high = loadBlock(legs + (radix - j) * stride);
    sums[j - 1] = low + high;
    differences[j - 1] = low - high;
    total = total + sums[j - 1];
  }
  storeBlock(total, legs);
  for (size_t k = 1; k <= half; ++k) {
    Block<T> cosines = first;
    Block<T> sines{splat(T{0}), splat(T{0})};
    HWY_UNROLL(1)
    for (size_t j = 0; j < half; ++j, roots += 2) {
      cosines = plusScaled(cosines, sums[j], splat(roots[0]));
      sines = plusScaled(sines, differences[j], splat(roots[1]));
    }
    const size_t mirror = radix - k;
    storeBlock(plusI(cosines, sines) * loadRepeated(twiddles + 2 * k), legs + k * stride);
    storeBlock(minusI(cosines, sines) * loadRepeated(twiddles + 2 * mirror), legs + mirror * stride);
  }
}

template <class T>
void middlePrime(T* work, size_t span, size_t repeats, const T* twiddles, size_t radix, const T* roots) {
  const size_t stride = span * kBlockSize<T>;
  for (size_t repeat = 0; repeat < repeats; ++repeat, work += radix * stride) {
    for (size_t k = 0; k < span; ++k) {
      primeButterfly(work + k * kBlockSize<T>, stride, twiddles + 2 * (radix - 1) * k, radix, roots);
    }
  }
}

}  // namespace gyre::core::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
