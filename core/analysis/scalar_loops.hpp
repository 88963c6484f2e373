// Which loops can be one kernel.
#pragma once

#include <optional>

#include "graph/liveness.hpp"

namespace gyre::core {

/// Whether a loop's state is scalars and its body elementwise work on scalars.
bool isScalarLoop(const Graph& graph, const Liveness& live, const Node& loop);

/// The entries of a vector that a loop reads or writes, one on each trip.
struct Walk {
  int64_t first = 0;
  int64_t step = 0;
  bool writes = false;
  bool adds = false;  ///< to the entry, in place of replacing it
};

/// For a node of the loop's body that reads or writes an entry of a vector, at an index that follows the
/// trip's and is sure to be in range.
std::optional<Walk> walkOf(const Graph& graph, const Node& loop, const Node& node);

/// As `isScalarLoop`, but the body may also walk along vectors: its captures, and state that it fills.
bool isScalarLoopWithWalks(const Graph& graph, const Liveness& live, const Node& loop);

}  // namespace gyre::core
