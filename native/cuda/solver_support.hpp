// Matrices take one of three ways: a thread each, a library's batched routine, or a call each. The sizes that
// choose among them are guesses.
#pragma once

#include "cuda/step.hpp"

namespace gyre::core::cuda {

/// `work` is about how many multiplications each thread makes.
inline bool suitsOneThread(int64_t size, int64_t work, int64_t entries) {
  // The threads work side by side, so a batch makes up for the slowness of each.
  constexpr int64_t kLargestSize = 64, kWorkPerEntry = 2048, kMostEntries = 512;
  return size <= kLargestSize && work <= kWorkPerEntry * std::min(entries, kMostEntries);
}

/// A batched routine gives each matrix a small part of the GPU, so it is for many matrices or modest ones.
inline bool suitsBatchedRoutine(int64_t size, int64_t matrices) {
  constexpr int64_t kLargestSize = 512, kSizePerMatrix = 64;
  return matrices > 1 && size <= std::min(kLargestSize, kSizePerMatrix * matrices);
}

/// Limits a launch for a whole batch to its live lanes.
template <class Arguments>
Arguments forLiveLanes(const Call& call, Arguments arguments) {
  arguments.extent = call.extent(arguments.extent.leading * arguments.extent.perLane);
  return arguments;
}

/// The addresses that a batched routine takes. A kernel writes them, as a loop's graph can copy none from the
/// host.
class MatrixList {
 public:
  static int64_t bytesFor(int64_t matrices) { return matrices * int64_t{sizeof(Pointer)}; }

  /// `offset` is that of the list in the scratch area.
  MatrixList(const Site& site, uint64_t offset, int64_t matrixBytes)
      : kernel_(site.kernel("ListArguments", "listMatrices")), offset_(offset), matrixBytes_(matrixBytes) {}

  /// Gives the list.
  Pointer write(const Call& call, Pointer first, int64_t count, const Broadcast& source = kEachEntry) const {
    call.launch(kernel_,
                ListArguments{{nullptr, 1, count}, first, call.scratch + offset_, source, matrixBytes_});
    return call.scratch + offset_;
  }

 private:
  KernelId kernel_;
  uint64_t offset_;
  int64_t matrixBytes_;
};

}  // namespace gyre::core::cuda
