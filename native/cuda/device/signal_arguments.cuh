// What the host passes to the kernels of filters, correlations and images.
#pragma once

#include "base/boundary.hpp"
#include "cuda/device/arguments.cuh"
#include "work/resize_band.hpp"

namespace gyre::core::cuda {

constexpr int kMostWindowAxes = 8;

/// An operand with one array for each entry of a batch.
struct Batched {
  Pointer data;
  Broadcast map;
};

/// See Cascade. In an adjoint, `state` and `signal` are cotangents, as are all the results. Results that are
/// not wanted are null.
struct FilterArguments {
  Extent extent;
  Batched coefficients, state, signal;
  Batched original, checkpoints;  ///< for an adjoint by the coefficients
  Pointer newState, newSignal, newCheckpoints, newCoefficients;
  Pointer totals, replayed;  ///< scratch
  Long length, sections, order, blockLength;
};

/// Along an axis, result `own` adds up products of entry `j` of the first factor and entry
/// `(own * ownFactor + offset + j * factor) / divisor` of the second, where that is whole.
struct ProductAxis {
  Long results, firstLength, secondLength;
  Long ownFactor, offset, factor, divisor;
  /// It is whole for every `period`th `j`, or for none. `inverse` is that of `factor / common` modulo the
  /// period.
  Long common, period, inverse;
  Long terms;  ///< in the last axis, the stretches of them
};

/// Any part of a correlation. A result has a batch entry, two channels and a place, and sums over entries, a
/// channel and places.
struct CorrelationArguments {
  /// A thread adds so many terms in their own precision.
  static constexpr Long kStretch = 16;
  struct Factor {
    Batched operand;
    Long channels;
    Long channelStrides[3];  ///< for the result's two, and for the summed one
  };
  TeamLayout team;
  Factor factors[2];
  Pointer to, partials;
  Broadcast resultEntries, summedEntries;  ///< they add up to an entry of the whole batch
  Long innerChannels, outerChannels, summedChannels;
  ProductAxis axes[kMostWindowAxes];
  Boundary boundary;  ///< of the second factor
};

struct RankFilterArguments {
  struct Axis {
    Long length, size, before;
  };
  Extent extent;
  Pointer from, to;
  Axis axes[kMostWindowAxes];
  Long rank;  ///< from the least, or -1 for the greatest
  Long rows;  ///< of a window, along the last axis
  double fill;
  Boundary boundary;
  bool givesPlaces;
};

struct ResizeArguments {
  Extent extent;
  Pointer from, to, totals, weights, runs;
  ResizeBand band;
  Long length, newLength, inner, longestRun;
};

}  // namespace gyre::core::cuda
