// The inner loops of a correlation, for the processor's widest vectors.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gyre::core::cpu::correlation {

/// `sums[channel][place] (+)= sum of weights[tap][channel] * buffer[place + offsets[tap]]`.
template <class T>
struct Slide {
  const int32_t* offsets;
  const T* weights;
  size_t taps;
  ptrdiff_t sumsPitch;  ///< from one channel to the next
  bool adds;
};

/// One vector of places, of which only the first `count` may be real.
struct PlaceVector {
  int32_t place, count;
};

/// `sums[channel][weights[tap]] +=` the sum over the places of their targets times
/// `buffer[place + offsets[tap]]`. Each channel's targets are packed, a vector for each of `places`.
template <class T>
struct Overlap {
  const T *buffer, *targets;
  ptrdiff_t targetsPitch;
  const PlaceVector* places;
  size_t vectors;
  const int32_t *offsets, *weights;
  size_t taps;
  double* sums;
  ptrdiff_t sumsPitch;
};

/// For a number of channels of the target at once.
template <class T>
struct ChannelKernels {
  ptrdiff_t channels;
  /// `slide` does whole blocks of this many places.
  ptrdiff_t block;
  void (*slide)(const Slide<T>& work, const T* buffer, T* sums, ptrdiff_t blocks);
  void (*overlap)(const Overlap<T>& work);
};

template <class T>
struct Kernels {
  ptrdiff_t width;
  ChannelKernels<T> one, several;

  const ChannelKernels<T>& forRemaining(ptrdiff_t channels) const {
    return channels >= several.channels ? several : one;
  }
};

void chooseKernels(Kernels<float>& kernels);
void chooseKernels(Kernels<double>& kernels);

}  // namespace gyre::core::cpu::correlation
