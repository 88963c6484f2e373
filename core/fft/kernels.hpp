// The vector kernels of one instruction set, as plain function pointers, so that planning is compiled once.
//
// The kernels work on *blocks*: `vectorWidth` complex numbers held as one vector of real parts and one of
// imaginary parts. A *group* is a run of blocks whose vector elements hold independent transforms, so
// butterflies never shuffle. Every stride is counted in reals.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace gyre::core::fft {

/// The largest radix with a butterfly of its own. Larger ones lose more to spilled registers than they save.
inline constexpr size_t kMaxFixedRadix = 8;
/// Primes up to this share one quadratic butterfly. Past it, a convolution is faster.
inline constexpr size_t kMaxPrimeRadix = 43;
inline constexpr size_t kMaxVectorWidth = 8;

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
  /// A bin's twiddles are its block of `elementTwiddles` times its entry of `groupTwiddles`.
  const T* elementTwiddles;
  const T* groupTwiddles;
  T* target;
  size_t targetStride;
};

inline constexpr size_t kQuartet = 4;

/// Sets of four neighbouring bins in the spectra of a real signal's subsequences. The sets are eight bins
/// apart.
template <class T>
struct Quartets {
  /// The samples in each subsequence.
  size_t subsequenceLength;
  size_t firstBin;
  size_t count;
  /// For each bin, where its block is in working memory, and a block of twiddles.
  const uint32_t* offsets;
  const T* twiddles;
  T scale;
};

/// The decimation-in-frequency passes of one radix. A butterfly's legs are `span`
/// blocks apart, and bin j > 0 of butterfly k has the complex number k * (radix - 1) + j of `twiddles`.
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
  /// `count` butterflies, a multiple of vectorWidth / 2, of the first pass of a lone transform, forward and
  /// inverse. It deals the radix's subsequences to the elements of radix / vectorWidth groups, and takes a
  /// block of twiddles for each block that it writes. Null for most radices.
  std::array<void (*)(const T* signal, size_t span, size_t count, const T* twiddles, const Groups<T>& work),
             2>
      decimate;
};

template <class T>
struct Kernels {
  size_t vectorWidth;
  /// Which of `vectorWidth` neighbouring numbers each element holds. The order is its own inverse.
  std::array<uint8_t, kMaxVectorWidth> elementOrder;
  std::array<RadixKernels<T>, kMaxFixedRadix + 1> radices;
  /// As `middle`, for any odd prime. `roots` holds the root of j * k for j and k from 1 to radix / 2.
  void (*middlePrime)(T* work, size_t span, size_t repeats, const T* twiddles, size_t radix, const T* roots);
  /// Forward and inverse.
  std::array<void (*)(const Turn<T>& turn), 2> turn;
  /// Multiplies `count` interleaved numbers by a table of blocks, or by its conjugate. `output` may be
  /// `input`.
  std::array<void (*)(const T* input, const T* table, T* output, size_t count), 2> multiply;
  /// Forward: from the spectrum of a real signal read as `half` complex numbers to its own, for bins 1 to
  /// half - 1. Inverse: the way back. `output` may be `input`.
  std::array<void (*)(const T* input, const T* table, T* output, size_t half), 2> untangle;

  // The stages that `real_subsequences.cpp` describes.

  /// `span` real butterflies of radix 8, with three interleaved twiddles each.
  void (*enterReal)(const T* signal, size_t span, const T* twiddles, T* work);
  /// The way back. A butterfly has three `offsets`: of its first block, and of its two folded samples.
  void (*leaveReal)(T* work, const uint32_t* offsets, size_t span, const T* twiddles, T* signal);
  /// `untangle` in every element and in place, for the bins from 0 to `length`. Odd bins are kept conjugated.
  std::array<void (*)(T* work, const uint32_t* offsets, size_t length, const T* factors), 2>
      untangleSubsequences;
  /// From the subsequences' spectra to the half spectrum of the whole signal, and back.
  void (*collectReal)(const T* work, const Quartets<T>& quartets, T* spectrum);
  void (*distributeReal)(const T* spectrum, const Quartets<T>& quartets, T* work);

  size_t blockSize() const { return 2 * vectorWidth; }
};

/// The kernels of the best instruction set that this processor has.
template <class T>
const Kernels<T>& bestKernels();
template <>
const Kernels<float>& bestKernels<float>();
template <>
const Kernels<double>& bestKernels<double>();

}  // namespace gyre::core::fft
