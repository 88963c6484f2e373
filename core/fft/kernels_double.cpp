// The double-precision kernels, for every Highway target.
#include "fft/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fft/kernels_double.cpp"
#include <hwy/foreach_target.h>

#include "fft/kernels-inl.hpp"

namespace gyre::core::fft {
namespace HWY_NAMESPACE {
const Kernels<double>* doubleKernels() { return &kKernels<double>; }
}  // namespace HWY_NAMESPACE

#if HWY_ONCE
HWY_EXPORT(doubleKernels);

template <>
const Kernels<double>& bestKernels<double>() {
  return *HWY_DYNAMIC_DISPATCH(doubleKernels)();
}
#endif

}  // namespace gyre::core::fft
