// A loop kernel with no axes can move along vectors, as a scan does. An operand that has a stride although
// there is no axis is such a stream: on each trip it stands for the element that many strides from its
// address as the int32 state at `kTripCounter` says. Streamed outputs come after the state, and a trip reads
// all of its elements before it writes any, so the two may overlap.
#pragma once

#include <algorithm>

#include "kernels/kernel.hpp"

namespace gyre::core {

inline constexpr size_t kTripCounter = 1;

template <class Operand>
bool isStream(const Kernel& kernel, const Operand& operand) {
  return kernel.shape.empty() && !operand.strides.empty();
}

/// How many of a loop's outputs are its state.
inline size_t stateCount(const Kernel& kernel) {
  return static_cast<size_t>(
      std::count_if(kernel.outputs.begin(), kernel.outputs.end(),
                    [&](const KernelOutput& output) { return !isStream(kernel, output); }));
}

}  // namespace gyre::core
