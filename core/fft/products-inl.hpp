// The kernels that multiply by a table between transforms. Compiled once per Highway target.
#if defined(GYRE_FFT_PRODUCTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_FFT_PRODUCTS_INL
#undef GYRE_FFT_PRODUCTS_INL
#else
#define GYRE_FFT_PRODUCTS_INL
#endif

#include "fft/block-inl.hpp"
#include "fft/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::fft::HWY_NAMESPACE {

template <bool kInverse, class T>
void turn(const Turn<T>& task) {
  const Turn<T> local = task;
  T* target = local.target;
  for (size_t next = 0; next < local.bins; next += kLanes<T>, target += local.targetStride) {
    const size_t start = HWY_MIN(next, local.bins - kLanes<T>);
    // `positions` ends with bin 0 again, so that an inverse can read it backwards.
    const uint32_t* positions = local.positions + (kInverse ? local.bins - start - (kLanes<T> - 1) : start);
    const T* laneTwiddles = local.laneTwiddles + start * kBlockSize<T>;
    const T* groupTwiddles = local.groupTwiddles + 2 * start;
    Block<T> square[kLanes<T>];
    HWY_UNROLL(8)
    for (size_t i = 0; i < kLanes<T>; ++i) {
      const Block<T> twiddle =
          loadBlock(laneTwiddles + i * kBlockSize<T>) * loadRepeated(groupTwiddles + 2 * i);
      const size_t position = positions[kInverse ? kLanes<T> - 1 - i : i];
      square[i] = twiddled<kInverse>(loadBlock(local.source + position * kBlockSize<T>), twiddle);
    }
    storeTransposed(square, target);
  }
}

/// The real part of entry `index` in a table of blocks. Its imaginary part is one vector further on.
template <class T>
HWY_INLINE const T* tableEntry(const T* table, size_t index) {
  return table + index / kLanes<T> * kBlockSize<T> + numberInLane<T>(index % kLanes<T>);
}

template <class T>
void multiply(const T* input, const T* table, T* output, size_t count, const ProductForm<T>& form) {
  const T inputSign = form.conjugateInput ? -1 : 1;
  const T realScale = form.scale;
  const T imaginaryScale = form.conjugateOutput ? -realScale : realScale;
  size_t k = 0;
  HWY_UNROLL(1)
  for (; k + kLanes<T> <= count; k += kLanes<T>) {
    Block<T> x = loadInterleaved(input + 2 * k);
    x.im = hn::Mul(x.im, splat(inputSign));
    x = x * loadBlock(table + 2 * k);
    storeInterleaved<T>({hn::Mul(x.re, splat(realScale)), hn::Mul(x.im, splat(imaginaryScale))},
                        output + 2 * k);
  }
  HWY_UNROLL(1)
  for (; k < count; ++k) {
    const T* factor = tableEntry(table, k);
    const T re = input[2 * k];
    const T im = input[2 * k + 1] * inputSign;
    output[2 * k] = (re * factor[0] - im * factor[kLanes<T>]) * realScale;
    output[2 * k + 1] = (re * factor[kLanes<T>] + im * factor[0]) * imaginaryScale;
  }
}

template <class T>
HWY_INLINE Block<T> reversed(const Block<T>& block) {
  return {hn::Reverse(Tag<T>(), block.re), hn::Reverse(Tag<T>(), block.im)};
}

/// With s and d the sum and difference of bin k and the conjugate of bin half - k, and t the table's entry k
/// - 1, those two bins become s + t d and conj(s - t d).
template <bool kInverse, class T>
void untangle(const T* input, const T* table, T* output, size_t half) {
  size_t k = 1;
  HWY_UNROLL(1)
  for (; k + kLanes<T> - 1 <= half / 2; k += kLanes<T>) {
    const size_t mirror = half - k - (kLanes<T> - 1);
    const Block<T> low = loadInterleaved(input + 2 * k);
    const Block<T> high = reversed(loadInterleaved(input + 2 * mirror));
    const Block<T> sum{hn::Add(low.re, high.re), hn::Sub(low.im, high.im)};
    const Block<T> difference{hn::Sub(low.re, high.re), hn::Add(low.im, high.im)};
    const Block<T> product = twiddled<kInverse>(difference, loadBlock(table + 2 * (k - 1)));
    storeInterleaved(sum + product, output + 2 * k);
    storeInterleaved(reversed<T>({hn::Sub(sum.re, product.re), hn::Sub(product.im, sum.im)}),
                     output + 2 * mirror);
  }
  HWY_UNROLL(1)
  for (; k <= half / 2; ++k) {
    const size_t mirror = half - k;
    const T* twiddle = tableEntry(table, k - 1);
    const T twiddleIm = kInverse ? -twiddle[kLanes<T>] : twiddle[kLanes<T>];
    const T sumRe = input[2 * k] + input[2 * mirror];
    const T sumIm = input[2 * k + 1] - input[2 * mirror + 1];
    const T differenceRe = input[2 * k] - input[2 * mirror];
    const T differenceIm = input[2 * k + 1] + input[2 * mirror + 1];
    const T productRe = differenceRe * twiddle[0] - differenceIm * twiddleIm;
    const T productIm = differenceRe * twiddleIm + differenceIm * twiddle[0];
    output[2 * k] = sumRe + productRe;
    output[2 * k + 1] = sumIm + productIm;
    output[2 * mirror] = sumRe - productRe;
    output[2 * mirror + 1] = productIm - sumIm;
  }
}

}  // namespace gyre::core::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
