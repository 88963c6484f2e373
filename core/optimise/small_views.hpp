#pragma once

#include <unordered_set>

#include "graph/liveness.hpp"

namespace gyre::core {

/// The views, in loops, of a small part of a buffer that is also written. While such a view is in use, the
/// write would have to copy the whole buffer, so it is the view that is copied.
std::unordered_set<const Node*> viewsInTheWayOfWrites(const Graph& graph, const Liveness& live);

}  // namespace gyre::core
