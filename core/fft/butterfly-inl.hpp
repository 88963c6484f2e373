// Forward transforms of 1 to 8 blocks, or of 2, 4 or 8 runs, in registers. Compiled once per Highway target.
#if defined(GYRE_FFT_BUTTERFLY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_FFT_BUTTERFLY_INL
#undef GYRE_FFT_BUTTERFLY_INL
#else
#define GYRE_FFT_BUTTERFLY_INL
#endif

#include <initializer_list>
#include <numbers>

#include "fft/block-inl.hpp"
#include "fft/constant_roots.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::fft::HWY_NAMESPACE {

/// cosines + i * factor * sines, and the same with a minus.
template <class T>
HWY_INLINE void mirroredPair(const Block<T>& cosines, const Block<T>& sines, Vector<T> factor, Block<T>& plus,
                             Block<T>& minus) {
  plus = {hn::NegMulAdd(sines.im, factor, cosines.re), hn::MulAdd(sines.re, factor, cosines.im)};
  minus = {hn::MulAdd(sines.im, factor, cosines.re), hn::NegMulAdd(sines.re, factor, cosines.im)};
}

template <template <class> class Numbers, class T>
HWY_INLINE void butterfly4(Numbers<T>* x) {
  const Numbers<T> evenSum = x[0] + x[2];
  const Numbers<T> evenDifference = x[0] - x[2];
  const Numbers<T> oddSum = x[1] + x[3];
  const Numbers<T> oddDifference = x[1] - x[3];
  x[0] = evenSum + oddSum;
  x[1] = minusI(evenDifference, oddDifference);
  x[2] = evenSum - oddSum;
  x[3] = plusI(evenDifference, oddDifference);
}

/// The two cosines are -1/4 plus and minus one constant, which saves products where they are not fused with
/// sums.
template <class T>
HWY_INLINE void butterfly5(Block<T>* x) {
  constexpr auto& kRoots = kConstantRoots<long double, 5>;
  constexpr auto kCosineGap = static_cast<T>((kRoots.re[1] - kRoots.re[2]) / 2);
  constexpr auto kSine = static_cast<T>(kRoots.im[1]);
  constexpr auto kSineRatio = static_cast<T>(kRoots.im[2] / kRoots.im[1]);
  const Block<T> outerSum = x[1] + x[4];
  const Block<T> innerSum = x[2] + x[3];
  const Block<T> outerDifference = x[1] - x[4];
  const Block<T> innerDifference = x[2] - x[3];
  const Block<T> total = outerSum + innerSum;
  const Block<T> gap = outerSum - innerSum;
  const Block<T> centre = minusScaled(x[0], total, splat(T{0.25}));
  x[0] = x[0] + total;
  mirroredPair(plusScaled(centre, gap, splat(kCosineGap)),
               plusScaled(outerDifference, innerDifference, splat(kSineRatio)), splat(kSine), x[1], x[4]);
  mirroredPair(minusScaled(centre, gap, splat(kCosineGap)),
               minusScaled(innerDifference, outerDifference, splat(kSineRatio)), splat(kSine), x[3], x[2]);
}

/// Bins k and k + 4 of eight, from bin k of the even inputs and of the odd ones.
template <template <class> class Numbers, class T>
HWY_INLINE void joinEighths(size_t k, const Numbers<T>& even, const Numbers<T>& odd, Numbers<T>& low,
                            Numbers<T>& high) {
  const Vector<T> rootHalf = splat(std::numbers::sqrt2_v<T> / 2);
  if (k == 0) {
    low = even + odd;
    high = even - odd;
  } else if (k == 1) {
    low = plusScaled(even, minusI(odd, odd), rootHalf);
    high = minusScaled(even, minusI(odd, odd), rootHalf);
  } else if (k == 2) {
    low = minusI(even, odd);
    high = plusI(even, odd);
  } else {
    low = minusScaled(even, plusI(odd, odd), rootHalf);
    high = plusScaled(even, plusI(odd, odd), rootHalf);
  }
}

template <template <class> class Numbers, class T>
HWY_INLINE void butterfly8(Numbers<T>* x) {
  Numbers<T> even[] = {x[0], x[2], x[4], x[6]};
  Numbers<T> odd[] = {x[1], x[3], x[5], x[7]};
  butterfly4(even);
  butterfly4(odd);
  HWY_UNROLL(4)
  for (size_t k = 0; k < 4; ++k) joinEighths(k, even[k], odd[k], x[k], x[k + 4]);
}

/// The real or the imaginary parts of an odd butterfly's inputs become their total, then for each k up to
/// half the radix their sum weighted by cosines, and at radix - k that weighted by sines. Bins k and -k share
/// these, as cosines meet sums of mirrored inputs and sines meet differences.
template <size_t kRadix, class T>
HWY_INLINE void weighParts(Vector<T>* parts) {
  constexpr size_t kHalf = kRadix / 2;
  constexpr auto& kRoots = kConstantRoots<T, kRadix>;
  const Vector<T> first = parts[0];
  Vector<T> sums[kHalf];
  Vector<T> differences[kHalf];
  HWY_UNROLL(4)
  for (size_t j = 1; j <= kHalf; ++j) {
    sums[j - 1] = hn::Add(parts[j], parts[kRadix - j]);
    differences[j - 1] = hn::Sub(parts[j], parts[kRadix - j]);
    parts[0] = hn::Add(parts[0], sums[j - 1]);
  }
  HWY_UNROLL(4)
  for (size_t k = 1; k <= kHalf; ++k) {
    Vector<T> cosines = hn::MulAdd(sums[0], splat(kRoots.re[k]), first);
    Vector<T> sines = hn::Mul(differences[0], splat(kRoots.im[k]));
    HWY_UNROLL(4)
    for (size_t j = 2; j <= kHalf; ++j) {
      // Mirrored roots share one constant, which spares registers.
      const size_t power = j * k % kRadix;
      const size_t shared = HWY_MIN(power, kRadix - power);
      cosines = hn::MulAdd(sums[j - 1], splat(kRoots.re[shared]), cosines);
      sines = power == shared ? hn::MulAdd(differences[j - 1], splat(kRoots.im[shared]), sines)
                              : hn::NegMulAdd(differences[j - 1], splat(kRoots.im[shared]), sines);
    }
    parts[k] = cosines;
    parts[kRadix - k] = sines;
  }
}

template <size_t kRadix, class T>
HWY_INLINE void butterflyOdd(Block<T>* x) {
  Vector<T> re[kRadix];
  Vector<T> im[kRadix];
  HWY_UNROLL(8)
  for (size_t j = 0; j < kRadix; ++j) {
    re[j] = x[j].re;
    im[j] = x[j].im;
  }
  weighParts<kRadix, T>(re);
  weighParts<kRadix, T>(im);
  x[0] = {re[0], im[0]};
  HWY_UNROLL(4)
  for (size_t k = 1; k <= kRadix / 2; ++k) {
    x[k] = plusI(Block<T>{re[k], im[k]}, Block<T>{re[kRadix - k], im[kRadix - k]});
    x[kRadix - k] = minusI(Block<T>{re[k], im[k]}, Block<T>{re[kRadix - k], im[kRadix - k]});
  }
}

/// Two and three are coprime, so no twiddles come between them.
template <class T>
HWY_INLINE void butterfly6(Block<T>* x) {
  Block<T> sums[] = {x[0] + x[3], x[2] + x[5], x[4] + x[1]};
  Block<T> differences[] = {x[0] - x[3], x[2] - x[5], x[4] - x[1]};
  butterflyOdd<3>(sums);
  butterflyOdd<3>(differences);
  x[0] = sums[0];
  x[1] = differences[1];
  x[2] = sums[2];
  x[3] = differences[0];
  x[4] = sums[1];
  x[5] = differences[2];
}

template <size_t kRadix, template <class> class Numbers, class T>
HWY_INLINE void butterfly([[maybe_unused]] Numbers<T>* x) {
  if constexpr (kRadix == 2) {
    const Numbers<T> sum = x[0] + x[1];
    x[1] = x[0] - x[1];
    x[0] = sum;
  }
  if constexpr (kRadix == 3 || kRadix == 7 || (kRadix == 5 && HWY_NATIVE_FMA)) butterflyOdd<kRadix>(x);
  if constexpr (kRadix == 4) butterfly4(x);
  if constexpr (kRadix == 5 && !HWY_NATIVE_FMA) butterfly5(x);
  if constexpr (kRadix == 6) butterfly6(x);
  if constexpr (kRadix == 8) butterfly8(x);
}

/// A butterfly from `load(leg)` to `store(bin, block)`. It may overwrite its own blocks, `stride` apart at
/// `shelf`, each after loading that leg and before storing that bin.
///
/// V8 issues loads in program order and arithmetic only when a store needs it, so a large butterfly that
/// loads everything first spills far more than it must. Half of it is therefore finished and shelved first.
template <size_t kRadix, class T, class Load, class Store>
HWY_INLINE void runButterfly(const Load& load, const Store& store, [[maybe_unused]] T* shelf,
                             [[maybe_unused]] size_t stride) {
  if constexpr (HWY_ARCH_WASM && kRadix == 8) {
    // Only even legs are free, and joining bin k overwrites legs k and k + 4.
    constexpr size_t kShelves[] = {4, 0, 6, 2};
    Block<T> even[] = {load(0), load(2), load(4), load(6)};
    butterfly4(even);
    HWY_UNROLL(4)
    for (size_t k = 0; k < 4; ++k) storeBlock(even[k], shelf + kShelves[k] * stride);
    Block<T> odd[] = {load(1), load(3), load(5), load(7)};
    butterfly4(odd);
    HWY_UNROLL(4)
    for (const size_t k : {1, 3, 0, 2}) {
      Block<T> low;
      Block<T> high;
      joinEighths(k, loadBlock(opaque(shelf + kShelves[k] * stride)), odd[k], low, high);
      store(k, low);
      store(k + 4, high);
    }
  } else if constexpr (HWY_ARCH_WASM && kRadix == 7) {
    Vector<T> parts[kRadix];
    HWY_UNROLL(8)
    for (size_t j = 0; j < kRadix; ++j) parts[j] = load(j).re;
    weighParts<kRadix, T>(parts);
    HWY_UNROLL(8)
    for (size_t j = 0; j < kRadix; ++j) hn::Store(parts[j], Tag<T>(), shelf + j * stride);
    HWY_UNROLL(8)
    for (size_t j = 0; j < kRadix; ++j) parts[j] = load(j).im;
    weighParts<kRadix, T>(parts);
    const auto whole = [&](size_t j) {
      return Block<T>{hn::Load(Tag<T>(), opaque(shelf + j * stride)), parts[j]};
    };
    store(0, whole(0));
    HWY_UNROLL(4)
    for (size_t k = 1; k <= kRadix / 2; ++k) {
      const Block<T> cosines = whole(k);
      const Block<T> sines = whole(kRadix - k);
      store(k, plusI(cosines, sines));
      store(kRadix - k, minusI(cosines, sines));
    }
  } else {
    Block<T> x[kRadix];
    HWY_UNROLL(8)
    for (size_t j = 0; j < kRadix; ++j) x[j] = load(j);
    butterfly<kRadix>(x);
    HWY_UNROLL(8)
    for (size_t j = 0; j < kRadix; ++j) store(j, x[j]);
  }
}

}  // namespace gyre::core::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
