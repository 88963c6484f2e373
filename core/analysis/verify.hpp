// The invariants of lowered graphs. Later passes and the planner trust them, so a pass that broke one would
// otherwise show as a crash or a wrong number.
#pragma once

#include "graph/liveness.hpp"

namespace gyre::core {

enum class Stage : uint8_t {
  lowered,
  simplified,  ///< without the markers of differentiation
  finished,    ///< without any marker or map, so that the planner has steps for all of it
};

/// An `internal` error unless every needed value is made before it is used and in a region around the use,
/// captures are listed, and types agree with each primitive's rule and across each region's edges.
void verify(const Graph& graph, const Liveness& live, Stage stage);

}  // namespace gyre::core
