// Work that decomposes each matrix of a batch by orthogonal steps.
#pragma once

#include "work/kind.hpp"

namespace gyre::core {

struct DecompositionWork {
  Batch batch;

  std::optional<int64_t> leadingSize() const { return batch.leadingSize(); }
  double elementCost() const { return kMoveCost; }
  std::string description() const { return "decomposition"; }
};

}  // namespace gyre::core
