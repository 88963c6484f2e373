// The single-precision kernels, for every Highway target.
#include "fft/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fft/kernels_single.cpp"
#include <hwy/foreach_target.h>

#include "fft/kernels-inl.hpp"

namespace gyre::core::fft {
namespace HWY_NAMESPACE {
const Kernels<float>* singleKernels() { return &kKernels<float>; }
}  // namespace HWY_NAMESPACE

#if HWY_ONCE
HWY_EXPORT(singleKernels);

template <>
const Kernels<float>& bestKernels<float>() {
  return *HWY_DYNAMIC_DISPATCH(singleKernels)();
}
#endif

}  // namespace gyre::core::fft
