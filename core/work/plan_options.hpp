#pragma once

#include <cstdint>
#include <optional>

#include "code/routine.hpp"

namespace gyre::core {

/// What a device asks of the plans that it is to run.
struct PlanOptions {
  /// Off, every elementwise op is a kernel of its own and every loop is driven by the executor.
  bool fuse = true;
  /// Off, the plan has no `Swap`, so that every address is fixed.
  bool swapBuffers = true;
  /// A batched loop takes its lanes in tiles of about this many bytes. Zero takes them all at once.
  uint64_t tileBytes = 256 << 10;
  /// The device's transforms cannot scale as they go, so elementwise work beside one does that for it.
  bool foldsScaling = false;
  /// What to generate code for. Without it the plan goes step by step.
  std::optional<code::Target> target;
  /// With a target whose nests run alone: what the groups of all other loops are generated for.
  std::optional<code::Target> wideTarget;
  /// A loop under vmap whose steps make no more elements than this is run lane by lane, as the device can run
  /// the lanes side by side: see LoopBegin::independentTrips.
  int64_t largestLaneStep = 0;
};

}  // namespace gyre::core
