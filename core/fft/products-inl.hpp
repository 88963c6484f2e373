// The kernels that multiply by a table between transforms. Compiled once per Highway target.
#if defined(GYRE_FFT_PRODUCTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_FFT_PRODUCTS_INL
#undef GYRE_FFT_PRODUCTS_INL
#else
#define GYRE_FFT_PRODUCTS_INL
#endif

#include <complex>

#include "fft/block-inl.hpp"
#include "fft/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::fft::HWY_NAMESPACE {

template <bool kInverse, class T>
void turn(const Turn<T>& task) {
  const Turn<T> local = task;
  T* target = local.target;
  for (size_t next = 0; next < local.bins; next += kVectorWidth<T>, target += local.targetStride) {
    const size_t start = HWY_MIN(next, local.bins - kVectorWidth<T>);
    // `positions` ends with bin 0 again, so that an inverse can read it backwards.
    const uint32_t* positions =
        local.positions + (kInverse ? local.bins - start - (kVectorWidth<T> - 1) : start);
    const T* elementTwiddles = local.elementTwiddles + start * kBlockSize<T>;
    const T* groupTwiddles = local.groupTwiddles + 2 * start;
    Vector<T> re[kVectorWidth<T>];
    Vector<T> im[kVectorWidth<T>];
    HWY_UNROLL(8)
    for (size_t element = 0; element < kVectorWidth<T>; ++element) {
      const size_t i = numberInElement<T>(element);
      const Block<T> twiddle =
          loadBlock(elementTwiddles + i * kBlockSize<T>) * loadRepeated(groupTwiddles + 2 * i);
      const size_t position = positions[kInverse ? kVectorWidth<T> - 1 - i : i];
      const Block<T> product =
          twiddled<kInverse>(loadBlock(local.source + position * kBlockSize<T>), twiddle);
      re[element] = product.re;
      im[element] = product.im;
    }
    storeColumns(re, target);
    storeColumns(im, target + kVectorWidth<T>);
  }
}

/// `twiddled` for one number and one entry of a table of blocks.
template <bool kInverse, class T>
HWY_INLINE std::complex<T> timesEntry(std::complex<T> x, const T* table, size_t index) {
  const T* entry =
      table + index / kVectorWidth<T> * kBlockSize<T> + numberInElement<T>(index % kVectorWidth<T>);
  const T re = entry[0];
  const T im = kInverse ? -entry[kVectorWidth<T>] : entry[kVectorWidth<T>];
  return {x.real() * re - x.imag() * im, x.real() * im + x.imag() * re};
}

template <bool kInverse, class T>
void multiply(const T* input, const T* table, T* output, size_t count) {
  size_t k = 0;
  HWY_UNROLL(2)
  for (; k + kVectorWidth<T> <= count; k += kVectorWidth<T>) {
    storeInterleaved(twiddled<kInverse>(loadInterleaved(input + 2 * k), loadBlock(table + 2 * k)),
                     output + 2 * k);
  }
  HWY_UNROLL(1)
  for (; k < count; ++k) {
    const std::complex<T> product = timesEntry<kInverse, T>({input[2 * k], input[2 * k + 1]}, table, k);
    output[2 * k] = product.real();
    output[2 * k + 1] = product.imag();
  }
}

template <class T>
HWY_INLINE Block<T> reversed(const Block<T>& block) {
  return {hn::Reverse(Tag<T>(), block.re), hn::Reverse(Tag<T>(), block.im)};
}

/// With b for the conjugate of `mirror` and p for (bin - b) * factor, the two become b + p and conj(bin - p).
template <bool kInverse, class T>
HWY_INLINE void untanglePair(Block<T>& bin, Block<T>& mirror, const Block<T>& factor) {
  const Block<T> product = twiddled<kInverse>(minusConjugate(bin, mirror), factor);
  const Block<T> newBin = plusConjugate(product, mirror);
  mirror = conjugateOfDifference(bin, product);
  bin = newBin;
}

/// Pairs bin k with bin half - k, by the table's entry k - 1.
template <bool kInverse, class T>
void untangle(const T* input, const T* table, T* output, size_t half) {
  const size_t whole = half / 2 / kVectorWidth<T> * kBlockSize<T>;
  size_t high = 2 * half;
  HWY_UNROLL(1)
  for (size_t low = 0; low != whole; low += kBlockSize<T>) {
    high -= kBlockSize<T>;
    Block<T> bins = loadInterleaved(opaque(input + low) + 2);
    Block<T> mirrors = reversed(loadInterleaved(opaque(input + high)));
    untanglePair<kInverse>(bins, mirrors, loadBlock(table + low));
    storeInterleaved(bins, opaque(output + low) + 2);
    storeInterleaved(reversed(mirrors), opaque(output + high));
  }
  HWY_UNROLL(1)
  for (size_t k = whole / 2 + 1; k <= half / 2; ++k) {
    const std::complex<T> bin(input[2 * k], input[2 * k + 1]);
    const std::complex<T> mirror(input[2 * (half - k)], -input[2 * (half - k) + 1]);
    const std::complex<T> product = timesEntry<kInverse>(bin - mirror, table, k - 1);
    output[2 * k] = product.real() + mirror.real();
    output[2 * k + 1] = product.imag() + mirror.imag();
    output[2 * (half - k)] = bin.real() - product.real();
    output[2 * (half - k) + 1] = product.imag() - bin.imag();
  }
}

}  // namespace gyre::core::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
