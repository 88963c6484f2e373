// Which loops can keep each lane's state in registers.
#pragma once

#include "graph/liveness.hpp"

namespace gyre::core {

/// Whether a loop's state is scalars and its body elementwise work on scalars. It can be one kernel.
bool isScalarLoop(const Graph& graph, const Liveness& live, const LoopView& loop);

/// Whether its state and its body's tensors are tiny, so that generated code can run a vector of lanes at
/// once. The body may also branch, make checks, and index tensors of any size that do not change.
bool isTinyLoop(const Graph& graph, const Liveness& live, const LoopView& loop);

/// The most elements that one of its steps makes, unless it has work that only a library or the host can do.
std::optional<int64_t> widestStepOf(const Graph& graph, const Liveness& live, const LoopView& loop);

}  // namespace gyre::core
