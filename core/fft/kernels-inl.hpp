// Gathers one Highway target's kernels into their table.
#if defined(GYRE_FFT_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_FFT_KERNELS_INL
#undef GYRE_FFT_KERNELS_INL
#else
#define GYRE_FFT_KERNELS_INL
#endif

#include "fft/passes-inl.hpp"
#include "fft/products-inl.hpp"
#include "fft/real-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::fft::HWY_NAMESPACE {

template <size_t kRadix, class T>
constexpr RadixKernels<T> radixKernels() {
  RadixKernels<T> kernels{};
  kernels.leave = leave<kRadix, T>;
  kernels.finish = finish<kRadix, T>;
  kernels.enter = enter<kRadix, T>;
  if constexpr (kRadix > 1) kernels.middle = middle<kRadix, T>;
  if constexpr ((kRadix == 4 || kRadix == 8) && kRadix >= kVectorWidth<T>) {
    kernels.decimate = {decimate<kRadix, false, T>, decimate<kRadix, true, T>};
  }
  return kernels;
}

template <class T, size_t... kRadices>
constexpr Kernels<T> gatherKernels() {
  Kernels<T> kernels{};
  kernels.vectorWidth = kVectorWidth<T>;
  for (size_t element = 0; element < kVectorWidth<T>; ++element) {
    kernels.elementOrder[element] = static_cast<uint8_t>(numberInElement<T>(element));
  }
  ((kernels.radices[kRadices] = radixKernels<kRadices, T>()), ...);
  kernels.middlePrime = middlePrime<T>;
  kernels.turn = {turn<false, T>, turn<true, T>};
  kernels.multiply = {multiply<false, T>, multiply<true, T>};
  kernels.untangle = {untangle<false, T>, untangle<true, T>};
  kernels.enterReal = enterReal<T>;
  kernels.leaveReal = leaveReal<T>;
  kernels.untangleSubsequences = {untangleSubsequences<false, T>, untangleSubsequences<true, T>};
  kernels.collectReal = collectReal<T>;
  kernels.distributeReal = distributeReal<T>;
  return kernels;
}

template <class T>
inline constexpr Kernels<T> kKernels = gatherKernels<T, 1, 2, 3, 4, 5, 6, 7, 8>();

}  // namespace gyre::core::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
