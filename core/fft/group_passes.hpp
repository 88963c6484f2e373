// A transform in every vector element of a group: the heart of the SIMD engine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/memory.hpp"
#include "fft/factors.hpp"
#include "fft/kernels.hpp"

namespace gyre::core::fft {

/// Decimation in frequency, in place. Only the first pass (`enter`) and the last (`leave`) touch the caller's
/// rows, and the last undoes the digit reversal on its way out.
template <class T>
class GroupPasses {
 public:
  GroupPasses(const Kernels<T>& kernels, size_t length, Source source);

  size_t length() const { return length_; }
  uint64_t tableBytes() const { return twiddles_.size() + positions_.size(); }
  /// The distance to keep between groups. It is padded, so that they fall in different cache sets.
  size_t groupStride() const { return groupStride_; }
  uint64_t groupBytes(size_t groups) const { return uint64_t{groups} * groupStride_ * sizeof(T); }
  /// How many neighbouring groups to move at once between rows and working memory.
  size_t groupsAtOnce() const;

  /// Only with `Source::rows`.
  void enter(const T* rows, size_t rowStride, const Groups<T>& work) const {
    const Pass& first = passes_.front();
    kernels_.radices[first.radix].enter(rows, rowStride, work, first.span, first.twiddles);
  }
  /// Runs the remaining passes into rows.
  void leave(const Groups<T>& work, const Destination<T>& to) const {
    for (size_t group = 0; firstMiddle_ < passes_.size() && group < work.count; ++group) {
      descend(work.data + group * work.stride, firstMiddle_, firstRepeats_, false);
    }
    kernels_.radices[lastRadix_].leave(work, positions(), lastButterflies_, to);
  }
  /// Runs the remaining passes in place, on `count` groups with no gaps between them.
  void finish(T* groups, size_t count = 1) const {
    descend(groups, firstMiddle_, count * firstRepeats_, true);
  }
  /// The block in which `finish` leaves each bin, and then that of bin 0 again.
  const uint32_t* positions() const { return positions_.as<uint32_t>(); }

 private:
  struct Pass {
    size_t radix;
    size_t span;
    /// How many transforms of radix * span blocks a group holds by this pass.
    size_t repeats;
    const T* twiddles;
    /// Only for a prime without a butterfly of its own.
    const T* roots;
  };

  void fillTwiddles();
  void fillPositions();
  void runMiddle(const Pass& pass, T* work, size_t repeats) const;
  void descend(T* work, size_t from, size_t repeats, bool withLast) const;

  const Kernels<T>& kernels_;
  size_t length_;
  size_t groupStride_;
  /// The first pass that runs in place, and how many transforms a group holds by then.
  size_t firstMiddle_;
  size_t firstRepeats_ = 1;
  size_t lastRadix_ = 1;
  size_t lastButterflies_ = 1;
  /// All but the last.
  std::vector<Pass> passes_;
  Buffer twiddles_;
  Buffer positions_;
};

}  // namespace gyre::core::fft
