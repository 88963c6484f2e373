// How lengths are split into passes, and what that is expected to cost.
// Choices follow from the length alone, never from timing, so that a rerun gives the same bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gyre::core::fft {

/// In rising order, with repeats.
std::vector<size_t> primeFactors(size_t number);
/// 1 for 1.
size_t largestPrimeFactor(size_t number);

/// Where a group's first pass finds its data.
enum class Source : uint8_t { rows, work };

struct Radices {
  /// From the first pass to the last. From rows there are at least two; the first and the last may be 1.
  std::vector<size_t> passes;
  /// In processor cycles a block, roughly.
  double cost = 0;
};

/// The cheapest passes for a length with no prime factor above `kMaxPrimeRadix`.
Radices chooseRadices(size_t length, Source source);

/// A fast length of at least `minimum`: a multiple of 8 with no prime factor above 5.
uint64_t fastLength(uint64_t minimum);

}  // namespace gyre::core::fft
