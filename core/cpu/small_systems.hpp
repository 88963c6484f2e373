// Batches of small real matrices, eliminated side by side: one in each lane of a vector.
#pragma once

#include "base/type.hpp"
#include "work/batch_map.hpp"

namespace gyre::core::cpu {

/// The most rows, and the most right-hand sides.
inline constexpr int64_t kLargestSmallSystem = 8;

struct SmallSystems {
  DType dtype;
  const BatchMap& batch;
  const std::byte* a;
  /// Null for determinants.
  const std::byte* b;
  std::byte* results;
  ptrdiff_t size, columns;
};

/// Writes the solutions or the determinants of these entries of the batch.
void eliminateSmall(const SmallSystems& systems, int64_t begin, int64_t end);

}  // namespace gyre::core::cpu
