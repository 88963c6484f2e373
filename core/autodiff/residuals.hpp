#pragma once

#include "autodiff/sweep.hpp"

namespace gyre::core {

struct ResidualChoice {
  /// What the forward region keeps each time that it runs. The backward pass computes the rest from them.
  Values values;
  /// Through how many of the constructs around it their tapes go. With none, only a loop keeps anything.
  size_t spanned = 0;
};

/// For the last of `pullback.around`.
ResidualChoice chooseResiduals(Pullback& pullback, const BackwardTemplate& backward);

/// How many trips a loop makes, if that is known now.
std::optional<int64_t> knownTrips(Emitter& emitter, const LoopView& loop);

}  // namespace gyre::core
