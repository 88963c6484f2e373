#include "cpu/correlation/kernels.hpp"

#include <algorithm>

#include "cpu/correlation/tiling.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/correlation/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gyre::core::cpu::correlation::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Each of the `kChannels * kVectors` sums stays in a register.
template <class T, ptrdiff_t kChannels, ptrdiff_t kVectors>
void slide(const Slide<T>& work, const T* buffer, T* sums, ptrdiff_t blocks) {
  constexpr hn::ScalableTag<T> d;
  constexpr ptrdiff_t kWidth = hn::MaxLanes(d);
  using Vector = hn::Vec<decltype(d)>;
  const auto [offsets, weights, taps, sumsPitch, adds] = work;
  for (; blocks > 0; --blocks, buffer += kVectors * kWidth, sums += kVectors * kWidth) {
    Vector totals[kChannels * kVectors];
    for (Vector& total : totals) total = hn::Zero(d);
    const T* weight = weights;
    HWY_UNROLL(1)
    for (const int32_t* offset = offsets; offset != offsets + taps; ++offset, weight += kChannels) {
      const T* from = buffer + *offset;
      Vector sources[kVectors];
      for (ptrdiff_t vector = 0; vector < kVectors; ++vector)
        sources[vector] = hn::LoadU(d, from + vector * kWidth);
      for (ptrdiff_t channel = 0; channel < kChannels; ++channel) {
        const Vector factor = hn::Set(d, weight[channel]);
        for (ptrdiff_t vector = 0; vector < kVectors; ++vector) {
          Vector& total = totals[channel * kVectors + vector];
          total = hn::MulAdd(sources[vector], factor, total);
        }
      }
    }
    HWY_UNROLL(16)
    for (ptrdiff_t index = 0; index < kChannels * kVectors; ++index) {
      T* to = sums + index / kVectors * sumsPitch + index % kVectors * kWidth;
      hn::StoreU(adds ? hn::Add(totals[index], hn::LoadU(d, to)) : totals[index], d, to);
    }
  }
}

/// Goes over the places once for each `kTaps` taps.
template <class T, ptrdiff_t kChannels, size_t kTaps>
void overlap(const Overlap<T>& work) {
  constexpr hn::ScalableTag<T> d;
  constexpr ptrdiff_t kWidth = hn::MaxLanes(d);
  using Vector = hn::Vec<decltype(d)>;
  const T* const targets = work.targets;
  const ptrdiff_t targetsPitch = work.targetsPitch;
  for (size_t first = 0; first < work.taps; first += kTaps) {
    const T* from[kTaps];
    for (size_t tap = 0; tap < kTaps; ++tap)
      from[tap] = work.buffer + work.offsets[std::min(first + tap, work.taps - 1)];
    Vector totals[kTaps][kChannels];
    for (auto& ofTap : totals) {
      for (Vector& total : ofTap) total = hn::Zero(d);
    }
    HWY_UNROLL(1)
    for (const PlaceVector *at = work.places, *end = at + work.vectors; at != end; ++at) {
      const auto [place, count] = *at;
      Vector sources[kTaps];
      for (size_t tap = 0; tap < kTaps; ++tap) sources[tap] = hn::LoadU(d, from[tap] + place);
      // The targets past a row are zero, but what they meet may be infinite.
      if (HWY_UNLIKELY(count < kWidth)) {
        for (Vector& source : sources)
          source = hn::IfThenElseZero(hn::FirstN(d, static_cast<size_t>(count)), source);
      }
      for (ptrdiff_t channel = 0; channel < kChannels; ++channel) {
        const Vector target = hn::LoadU(d, targets + channel * targetsPitch + (at - work.places) * kWidth);
        for (size_t tap = 0; tap < kTaps; ++tap)
          totals[tap][channel] = hn::MulAdd(sources[tap], target, totals[tap][channel]);
      }
    }
    HWY_UNROLL(8)
    for (size_t tap = 0; tap < kTaps; ++tap) {
      if (first + tap >= work.taps) break;
      HWY_UNROLL(4)
      for (ptrdiff_t channel = 0; channel < kChannels; ++channel)
        work.sums[channel * work.sumsPitch + work.weights[first + tap]] +=
            hn::ReduceSum(d, totals[tap][channel]);
    }
  }
}

template <class T>
Kernels<T> kernelsFor() {
  constexpr ptrdiff_t kWidth = hn::MaxLanes(hn::ScalableTag<T>());
  // Besides the sums, registers must hold the sources, a factor and, with no fused operation, a product.
  // Highway counts 32 for WebAssembly, which has only the host's.
  constexpr ptrdiff_t kShared = HWY_NATIVE_FMA ? (HWY_REGISTERS >= 32 ? 4 : 3) : 2;
  constexpr ptrdiff_t kAlone = std::min<ptrdiff_t>(HWY_NATIVE_FMA ? 8 : 6, kLongestBlock / kWidth);
  static_assert(kShared * kWidth <= kLongestBlock);
  return {kWidth,
          {1, kAlone * kWidth, slide<T, 1, kAlone>, overlap<T, 1, 4>},
          {kChannelsAtOnce, kShared * kWidth, slide<T, kChannelsAtOnce, kShared>,
           overlap<T, kChannelsAtOnce, kShared>}};
}

void chooseSingle(Kernels<float>& kernels) { kernels = kernelsFor<float>(); }
void chooseDouble(Kernels<double>& kernels) { kernels = kernelsFor<double>(); }

}  // namespace
}  // namespace gyre::core::cpu::correlation::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gyre::core::cpu::correlation {

HWY_EXPORT(chooseSingle);
HWY_EXPORT(chooseDouble);

void chooseKernels(Kernels<float>& kernels) { HWY_DYNAMIC_DISPATCH(chooseSingle)(kernels); }
void chooseKernels(Kernels<double>& kernels) { HWY_DYNAMIC_DISPATCH(chooseDouble)(kernels); }

}  // namespace gyre::core::cpu::correlation
#endif
