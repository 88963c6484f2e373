// Which loops can be one kernel.
#pragma once

#include <optional>

#include "graph/liveness.hpp"

namespace gyre::core {

/// Whether a loop's state is scalars and its body elementwise work on scalars.
bool isScalarLoop(const Graph& graph, const Liveness& live, const LoopView& loop);

/// On trip `i`, a read or a write of element `first + i * stride` of a vector.
struct AffineAccess {
  int64_t first = 0;
  int64_t stride = 0;
  bool writes = false;
  bool adds = false;  ///< to the element, in place of replacing it
};

/// For a node of the loop's body that is such an access, and is sure to be in range on every trip.
std::optional<AffineAccess> affineAccessOf(const Graph& graph, const LoopView& loop, const Node& node);

/// As `isScalarLoop`, but the body may also make affine accesses: to its captures, and to state that it
/// fills.
bool fitsOneKernel(const Graph& graph, const Liveness& live, const LoopView& loop);

}  // namespace gyre::core
