// Work that makes indices, or moves elements unchanged.
#pragma once

#include "kernels/kernel.hpp"
#include "work/kind.hpp"

namespace gyre::core {

/// Writes int32 0, 1, ...; never has a lane count.
struct IotaWork {
  int64_t length = 0;

  std::optional<int64_t> leadingSize() const { return {}; }
  double elementCost() const { return kMoveCost; }
  std::string description() const { return "iota"; }
};

/// x [batch, outer, length, inner] and int32 indices [batch, positions] select windows
/// [batch, outer, positions, window, inner]. A negative index counts from the end; a window that does not fit
/// is a `value` error. With no batch axes, a lane count limits the positions: `positions / leading` a lane.
struct Indexing {
  DType dtype = DType::float32;
  Batch batch;  ///< of x, the indices and, in a scatter, the windows
  int64_t outer = 1, length = 1, inner = 1, positions = 1, window = 1, leading = 1;

  std::optional<int64_t> leadingSize() const { return batch.leadingSize().value_or(leading); }
  // The words of that error.
  std::string beforeBadIndex() const {
    return window == 1 ? "index " : text("a window of ", window, " at index ");
  }
  std::string afterBadIndex() const { return text(" is out of range for an axis of length ", length); }
};

/// x, indices.
struct GatherWork : Indexing {
  double elementCost() const { return kMoveCost; }
  std::string description() const { return "gather"; }
};

/// x, indices, windows; in place, and x has the whole batch. Positions take effect in order.
struct ScatterWork : Indexing {
  /// How a window joins what is there: `none` replaces it. No product, and extremes only of real numbers.
  Reduction combination = Reduction::none;

  double elementCost() const { return kMoveCost; }
  std::string description() const { return "scatter"; }
};

/// From bool [lanes] (leading), int32 [3 * lanes + 3]: the true lanes in order, the false lanes in order, and
/// the true lanes that lie at or past the number of true lanes; then how many there are of each.
struct PartitionWork {
  int64_t lanes = 1;

  std::optional<int64_t> leadingSize() const { return lanes; }
  double elementCost() const { return kMoveCost; }
  std::string description() const { return "partition"; }
};

/// Copies input 0 to the output. `bytes` is a multiple of `leading`.
struct CopyWork {
  int64_t leading = 1;
  uint64_t bytes = 0;

  std::optional<int64_t> leadingSize() const { return leading; }
  double elementCost() const { return kMoveCost; }
  std::string description() const { return text("copy ", bytes, " bytes"); }
};

}  // namespace gyre::core
