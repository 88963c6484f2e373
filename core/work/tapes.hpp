// Work on the rows that loops keep outside the arena.
#pragma once

#include "work/kind.hpp"

namespace gyre::core {

/// Writes `count` handles to empty tapes, whatever the lane count. They belong to this step: running it again
/// empties and reuses them.
struct NewTapesWork {
  int64_t count = 1;

  std::optional<int64_t> leadingSize() const { return {}; }
  double elementCost() const { return kMoveCost; }
  std::string description() const { return "newTapes"; }
};

/// Tapes [batch], int32 indices [batch], and rows [batch, rowElements]. Rows never added to are zero; the
/// first row added to a tape fixes its row size, and the highest index its length. Indices are not negative.
struct TapeAccess {
  DType dtype = DType::float32;  ///< a row's
  Batch batch;
  int64_t rowElements = 1;
  bool collects = false;  ///< the tape is a loop's collected output, so `checkpoints` would not shrink it

  std::optional<int64_t> leadingSize() const { return batch.leadingSize(); }
  size_t rowBytes() const { return static_cast<size_t>(rowElements) * byteSize(dtype); }
};

/// Tapes, indices, rows; the output is input 0, unchanged. A row at or past the tape's length is copied, bit
/// for bit, and any other is added. Running out of memory is a `memory` error that mentions `checkpoints`.
struct AddToTapeWork : TapeAccess {
  bool replaces = false;  ///< every row is copied
  double elementCost() const { return kMoveCost; }
  std::string description() const { return "addToTape"; }
};

/// Tapes, indices.
struct ReadTapeWork : TapeAccess {
  double elementCost() const { return kMoveCost; }
  std::string description() const { return "readTape"; }
};

}  // namespace gyre::core
