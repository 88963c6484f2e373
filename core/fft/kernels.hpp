// The vector kernels of one instruction set, as plain function pointers, so that planning is compiled once.
//
// The kernels work on *blocks*: `lanes` complex numbers held as one vector of real parts and one of imaginary
// parts. A *group* is a run of blocks whose lanes hold independent transforms, so butterflies never shuffle.
// Every stride is counted in reals.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace gyre::core::fft {

/// The largest radix with a butterfly of its own.
inline constexpr size_t kMaxFixedRadix = 16;
/// Primes up to this share one quadratic butterfly. Past it, a convolution is faster.
inline constexpr size_t kMaxPrimeRadix = 43;
inline constexpr size_t kMaxLanes = 8;

/// Neighbouring groups in working memory.
template <class T>
struct Groups {
  T* data;
  size_t count;
  size_t stride;
};

/// Rows of interleaved complex numbers that receive a result.
template <class T>
struct Destination {
  T* data;
  size_t stride;
  T scale;
  /// Sends bin k to row -k, which turns the forward transform into the inverse.
  bool inverse;
};

/// Moves one group of a four-step transform's first half into every group of its second half.
template <class T>
struct Turn {
  const T* source;
  /// For each bin, the block of `source` that holds it.
  const uint32_t* positions;
  size_t bins;
  /// A bin's twiddles are its block of `laneTwiddles` times its entry of `groupTwiddles`.
  const T* laneTwiddles;
  const T* groupTwiddles;
  T* target;
  size_t targetStride;
};

/// Factors that conjugate and scale a product at no extra pass.
template <class T>
struct ProductForm {
  bool conjugateInput = false;
  bool conjugateOutput = false;
  T scale = 1;
};

/// The decimation-in-frequency passes of one radix, null where there is none. A butterfly's legs are `span`
/// blocks apart, and `twiddles` has radix - 1 complex numbers for each of the `span` butterflies.
template <class T>
struct RadixKernels {
  /// The first pass, from interleaved rows.
  void (*enter)(const T* rows, size_t rowStride, const Groups<T>& work, size_t span, const T* twiddles);
  /// A pass in place over `repeats` consecutive transforms.
  void (*middle)(T* work, size_t span, size_t repeats, const T* twiddles);
  /// The last pass, in place, which leaves bins in digit-reversed order.
  void (*finish)(T* work, size_t butterflies);
  /// The last pass, to interleaved rows in natural order. Butterfly k starts at block `positions[k]`.
  void (*leave)(const Groups<T>& work, const uint32_t* positions, size_t butterflies,
                const Destination<T>& to);
  /// The first pass of a lone transform, forward and inverse. It deals the radix's subsequences to the lanes
  /// of radix / lanes groups. Its twiddles are blocks.
  std::array<void (*)(const T* signal, size_t span, const T* twiddles, const Groups<T>& work), 2> spread;
};

template <class T>
struct Kernels {
  size_t lanes;
  /// Which of `lanes` neighbouring numbers each lane holds. The order is its own inverse.
  std::array<uint8_t, kMaxLanes> laneOrder;
  std::array<RadixKernels<T>, kMaxFixedRadix + 1> radices;
  /// As `middle`, for any odd prime. `roots` holds the root of j * k for j and k from 1 to radix / 2.
  void (*middlePrime)(T* work, size_t span, size_t repeats, const T* twiddles, size_t radix, const T* roots);
  /// Forward and inverse.
  std::array<void (*)(const Turn<T>& turn), 2> turn;
  /// Multiplies `count` interleaved numbers by a table of blocks. `output` may be `input`.
  void (*multiply)(const T* input, const T* table, T* output, size_t count, const ProductForm<T>& form);
  /// Forward: from the spectrum of a real signal read as `half` complex numbers to twice its own, for bins 1
  /// to half - 1. Inverse: the way back. `output` may be `input`.
  std::array<void (*)(const T* input, const T* table, T* output, size_t half), 2> untangle;

  size_t blockSize() const { return 2 * lanes; }
};

/// The kernels of the best instruction set that this processor has.
template <class T>
const Kernels<T>& bestKernels();
template <>
const Kernels<float>& bestKernels<float>();
template <>
const Kernels<double>& bestKernels<double>();

}  // namespace gyre::core::fft
