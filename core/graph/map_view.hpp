#pragma once

#include "graph/graph.hpp"

namespace gyre::core {

/// A `map` of a lowered graph runs its region once for each of {lanes} rows of its operands, and stacks the
/// results.
///
/// The first {sums} operands, parameters, results and outputs line up, and have no lane axis. Such a *sum* is
/// handed from lane to lane, and the region only adds to it, with `add` and `scatterAdd`. So a lane that adds
/// one entry costs one entry.
inline size_t sumCountOf(const Node& map) { return static_cast<size_t>(map.attrs.integer("sums")); }

inline Attrs mapAttrs(Size lanes, size_t sums) {
  return Attrs().setSize("lanes", lanes).setInteger("sums", static_cast<int64_t>(sums));
}

}  // namespace gyre::core
