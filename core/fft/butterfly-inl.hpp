// Forward transforms of 1 to 16 blocks, in registers. Compiled once per Highway target.
#if defined(GYRE_FFT_BUTTERFLY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_FFT_BUTTERFLY_INL
#undef GYRE_FFT_BUTTERFLY_INL
#else
#define GYRE_FFT_BUTTERFLY_INL
#endif

#include <numbers>
#include <numeric>

#include "fft/block-inl.hpp"
#include "fft/constant_roots.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::fft::HWY_NAMESPACE {

template <size_t kRadix, class T>
HWY_INLINE void butterfly(Block<T>* x);

template <class T>
HWY_INLINE void butterfly4(Block<T>* x) {
  const Block<T> evenSum = x[0] + x[2];
  const Block<T> evenDifference = x[0] - x[2];
  const Block<T> oddSum = x[1] + x[3];
  const Block<T> oddDifference = x[1] - x[3];
  x[0] = evenSum + oddSum;
  x[1] = minusI(evenDifference, oddDifference);
  x[2] = evenSum - oddSum;
  x[3] = plusI(evenDifference, oddDifference);
}

template <class T>
HWY_INLINE void butterfly8(Block<T>* x) {
  Block<T> even[] = {x[0], x[2], x[4], x[6]};
  Block<T> odd[] = {x[1], x[3], x[5], x[7]};
  butterfly4(even);
  butterfly4(odd);
  const Vector<T> rootHalf = splat(std::numbers::sqrt2_v<T> / 2);
  const Block<T> oneEighth = minusI(odd[1], odd[1]);
  const Block<T> sevenEighths = plusI(odd[3], odd[3]);
  x[0] = even[0] + odd[0];
  x[4] = even[0] - odd[0];
  x[1] = plusScaled(even[1], oneEighth, rootHalf);
  x[5] = minusScaled(even[1], oneEighth, rootHalf);
  x[2] = minusI(even[2], odd[2]);
  x[6] = plusI(even[2], odd[2]);
  x[3] = minusScaled(even[3], sevenEighths, rootHalf);
  x[7] = plusScaled(even[3], sevenEighths, rootHalf);
}

/// Bins k and -k share their products, as cosines meet sums of mirrored inputs and sines meet differences.
template <size_t kRadix, class T>
HWY_INLINE void butterflyOdd(Block<T>* x) {
  constexpr size_t kHalf = kRadix / 2;
  constexpr auto& kRoots = kConstantRoots<T, kRadix>;
  const Block<T> first = x[0];
  Block<T> sums[kHalf];
  Block<T> differences[kHalf];
  HWY_UNROLL(4)
  for (size_t j = 1; j <= kHalf; ++j) {
    sums[j - 1] = x[j] + x[kRadix - j];
    differences[j - 1] = x[j] - x[kRadix - j];
    x[0] = x[0] + sums[j - 1];
  }
  HWY_UNROLL(4)
  for (size_t k = 1; k <= kHalf; ++k) {
    Block<T> cosines = plusScaled(first, sums[0], splat(kRoots.re[k]));
    Block<T> sines = scaled(differences[0], splat(kRoots.im[k]));
    HWY_UNROLL(4)
    for (size_t j = 2; j <= kHalf; ++j) {
      const size_t power = j * k % kRadix;
      cosines = plusScaled(cosines, sums[j - 1], splat(kRoots.re[power]));
      // Mirrored roots share one constant, which spares registers.
      sines = power <= kHalf ? plusScaled(sines, differences[j - 1], splat(kRoots.im[power]))
                             : minusScaled(sines, differences[j - 1], splat(kRoots.im[kRadix - power]));
    }
    x[k] = plusI(cosines, sines);
    x[kRadix - k] = minusI(cosines, sines);
  }
}

/// `power` is a constant once the caller's loops are unrolled.
template <size_t kRadix, class T>
HWY_INLINE Block<T> timesRoot(const Block<T>& a, size_t power) {
  constexpr auto& kRoots = kConstantRoots<T, kRadix>;
  if (power == 0) return a;
  if (4 * power == kRadix) return {a.im, hn::Neg(a.re)};
  return a * Block<T>{splat(kRoots.re[power]), splat(kRoots.im[power])};
}

/// Coprime factors need no twiddles between them (Good and Thomas); others do (Cooley and Tukey).
template <size_t kFirst, size_t kSecond, class T>
HWY_INLINE void butterflyComposite(Block<T>* x) {
  constexpr size_t kRadix = kFirst * kSecond;
  constexpr bool kCoprime = std::gcd(kFirst, kSecond) == 1;
  Block<T> grid[kFirst][kSecond];
  HWY_UNROLL(8)
  for (size_t b = 0; b < kSecond; ++b) {
    Block<T> column[kFirst];
    HWY_UNROLL(8)
    for (size_t a = 0; a < kFirst; ++a) column[a] = x[(a * kSecond + b * (kCoprime ? kFirst : 1)) % kRadix];
    butterfly<kFirst>(column);
    HWY_UNROLL(8)
    for (size_t a = 0; a < kFirst; ++a) grid[a][b] = timesRoot<kRadix>(column[a], kCoprime ? 0 : a * b);
  }
  HWY_UNROLL(8)
  for (size_t a = 0; a < kFirst; ++a) butterfly<kSecond>(grid[a]);
  HWY_UNROLL(16)
  for (size_t k = 0; k < kRadix; ++k) x[k] = grid[k % kFirst][kCoprime ? k % kSecond : k / kFirst];
}

template <size_t kRadix, class T>
HWY_INLINE void butterfly(Block<T>* x) {
  if constexpr (kRadix == 2) {
    const Block<T> sum = x[0] + x[1];
    x[1] = x[0] - x[1];
    x[0] = sum;
  } else if constexpr (kRadix == 3 || kRadix == 5 || kRadix == 7) {
    butterflyOdd<kRadix>(x);
  } else if constexpr (kRadix == 4) {
    butterfly4(x);
  } else if constexpr (kRadix == 8) {
    butterfly8(x);
  } else if constexpr (kRadix > 1) {
    constexpr size_t kFirst = kRadix % 4 == 0 ? 4 : 2 + kRadix % 2;
    static_assert(kRadix % kFirst == 0);
    butterflyComposite<kFirst, kRadix / kFirst>(x);
  }
}

}  // namespace gyre::core::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
