// The butterfly passes that `kernels.hpp` describes. Compiled once per Highway target.
#if defined(GYRE_FFT_PASSES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_FFT_PASSES_INL
#undef GYRE_FFT_PASSES_INL
#else
#define GYRE_FFT_PASSES_INL
#endif

#include "fft/butterfly-inl.hpp"
#include "fft/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::fft::HWY_NAMESPACE {

template <size_t kRadix, class T>
HWY_INLINE void loadLegs(const T* from, size_t stride, Block<T>* x) {
  HWY_UNROLL(16)
  for (size_t j = 0; j < kRadix; ++j) x[j] = loadBlock(from + j * stride);
}

template <size_t kRadix, class T>
HWY_INLINE void loadInterleavedLegs(const T* from, size_t stride, Block<T>* x) {
  HWY_UNROLL(16)
  for (size_t j = 0; j < kRadix; ++j) x[j] = loadInterleaved(from + j * stride);
}

template <size_t kRadix, class T>
HWY_INLINE void storeTwiddledLegs(const Block<T>* x, const T* twiddles, T* to, size_t stride) {
  storeBlock(x[0], to);
  HWY_UNROLL(16)
  for (size_t j = 1; j < kRadix; ++j)
    storeBlock(x[j] * loadRepeated(twiddles + 2 * (j - 1)), to + j * stride);
}

template <size_t kRadix, class T>
void enter(const T* rows, size_t rowStride, const Groups<T>& work, size_t span, const T* twiddles) {
  const Groups<T> groups = work;
  for (size_t k = 0; k < span; ++k, twiddles += 2 * (kRadix - 1)) {
    const T* from = rows + k * rowStride;
    T* to = groups.data + k * kBlockSize<T>;
    HWY_UNROLL(1)
    for (size_t group = 0; group < groups.count; ++group, from += kBlockSize<T>, to += groups.stride) {
      Block<T> x[kRadix];
      loadInterleavedLegs<kRadix>(from, span * rowStride, x);
      butterfly<kRadix>(x);
      storeTwiddledLegs<kRadix>(x, twiddles, to, span * kBlockSize<T>);
    }
  }
}

template <size_t kRadix, class T>
void middle(T* work, size_t span, size_t repeats, const T* twiddles) {
  const size_t stride = span * kBlockSize<T>;
  for (size_t repeat = 0; repeat < repeats; ++repeat, work += (kRadix - 1) * stride) {
    const T* twiddle = twiddles;
    HWY_UNROLL(1)
    for (const T* end = work + stride; work != end; work += kBlockSize<T>, twiddle += 2 * (kRadix - 1)) {
      Block<T> x[kRadix];
      loadLegs<kRadix>(work, stride, x);
      butterfly<kRadix>(x);
      storeTwiddledLegs<kRadix>(x, twiddle, work, stride);
    }
  }
}

template <size_t kRadix, class T>
void finish(T* work, size_t butterflies) {
  HWY_UNROLL(1)
  for (size_t k = 0; k < butterflies; ++k, work += kRadix * kBlockSize<T>) {
    Block<T> x[kRadix];
    loadLegs<kRadix>(work, kBlockSize<T>, x);
    butterfly<kRadix>(x);
    HWY_UNROLL(16)
    for (size_t j = 0; j < kRadix; ++j) storeBlock(x[j], work + j * kBlockSize<T>);
  }
}

template <size_t kRadix, class T>
void leave(const Groups<T>& work, const uint32_t* positions, size_t butterflies, const Destination<T>& to) {
  const Groups<T> groups = work;
  const Vector<T> scale = splat(to.scale);
  const auto step = static_cast<ptrdiff_t>(to.stride) * (to.inverse ? -1 : 1);
  const ptrdiff_t legStep = step * static_cast<ptrdiff_t>(butterflies);
  // An inverse walks down from one row past the end, except that bin 0 wraps round to row 0.
  ptrdiff_t wrap = to.inverse ? legStep * static_cast<ptrdiff_t>(kRadix) : 0;
  ptrdiff_t row = -wrap;
  T* const rows = to.data;
  for (size_t k = 0; k < butterflies; ++k, row += step, wrap = 0) {
    const T* from = groups.data + positions[k] * kBlockSize<T>;
    T* column = rows;
    HWY_UNROLL(1)
    for (size_t group = 0; group < groups.count; ++group, from += groups.stride, column += kBlockSize<T>) {
      Block<T> x[kRadix];
      loadLegs<kRadix>(from, kBlockSize<T>, x);
      butterfly<kRadix>(x);
      storeInterleaved(scaled(x[0], scale), column + (row + wrap));
      HWY_UNROLL(16)
      for (size_t j = 1; j < kRadix; ++j) {
        storeInterleaved(scaled(x[j], scale), column + (row + static_cast<ptrdiff_t>(j) * legStep));
      }
    }
  }
}

template <size_t kRadix, bool kInverse, class T>
void spread(const T* signal, size_t span, const T* twiddles, const Groups<T>& work) {
  const Groups<T> groups = work;
  HWY_UNROLL(1)
  for (size_t next = 0; next < span; next += kLanes<T>, twiddles += (kRadix - 1) * kBlockSize<T>) {
    // The last round overlaps the one before when the lanes do not divide the span.
    const size_t start = HWY_MIN(next, span - kLanes<T>);
    Block<T> x[kRadix];
    loadInterleavedLegs<kRadix>(signal + 2 * start, 2 * span, x);
    butterfly<kRadix>(x);
    HWY_UNROLL(8)
    for (size_t group = 0; group < kRadix / kLanes<T>; ++group) {
      Block<T> square[kLanes<T>];
      HWY_UNROLL(8)
      for (size_t i = 0; i < kLanes<T>; ++i) {
        const size_t bin = group * kLanes<T> + i;
        square[i] = bin == 0 ? x[0]
                             : twiddled<kInverse>(x[kInverse ? kRadix - bin : bin],
                                                  loadBlock(twiddles + (bin - 1) * kBlockSize<T>));
      }
      storeTransposed(square, groups.data + group * groups.stride + start * kBlockSize<T>);
    }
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
    storeBlock(plusI(cosines, sines) * loadRepeated(twiddles + 2 * (k - 1)), legs + k * stride);
    storeBlock(minusI(cosines, sines) * loadRepeated(twiddles + 2 * (mirror - 1)), legs + mirror * stride);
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
