// The launches of device/sorting.cuh that sorts and scatters share.
#pragma once

#include "cuda/step.hpp"

namespace gyre::core::cuda {

class Sorter {
 public:
  /// For entries of so many words.
  Sorter(const Site& site, int64_t lines, int64_t length, int64_t words)
      : lines_(lines),
        length_(length),
        areaBytes_(DeviceBuffer::aligned(static_cast<uint64_t>(8 * words * lines * length))) {
    if (needsMerges()) merge_ = site.kernel("SortArguments", "mergeRuns", text(words));
  }

  /// It works at the start of the scratch area, where `sortTiles` must leave its entries.
  int64_t scratchBytes() const { return static_cast<int64_t>(areaBytes_) * (needsMerges() ? 2 : 1); }

  /// The blocks that `sortTiles` has work for.
  int64_t tiles() const {
    if (length_ == 0) return 0;
    return needsMerges() ? lines_ * divideUp(length_, kBlockThreads)
                         : divideUp(lines_, kBlockThreads / length_);
  }

  /// Merges the tiles, and says where the entries then are.
  Pointer merge(const Call& call, Extent entries) const {
    SortArguments arguments{
        .extent = entries, .entries = call.scratch, .merged = call.scratch + areaBytes_, .length = length_};
    for (arguments.run = kBlockThreads; arguments.run < length_; arguments.run *= SortArguments::kWays) {
      call.launch(merge_, arguments);
      std::swap(arguments.entries, arguments.merged);
    }
    return arguments.entries;
  }

 private:
  bool needsMerges() const { return length_ > kBlockThreads; }

  int64_t lines_, length_;
  uint64_t areaBytes_;
  KernelId merge_ = 0;
};

}  // namespace gyre::core::cuda
