// Checks that hold for any program, whatever it computes. Each gives what went wrong, or nothing.
#pragma once

#include "conformance_cases.hpp"

namespace gyre::conformance {

/// A program and a point at which to try it.
struct Subject {
  Recipe recipe;
  Arrays inputs;
  /// Float inputs may be changed a little.
  bool smooth = true;
  /// It cannot be recorded with open sizes.
  bool fixed = false;
};

/// Whether the case is a smooth function from doubles to doubles, which finite differences can check.
bool isDifferentiable(const Case& row);
bool isDifferentiableInSingle(const Case& row);
/// Both modes in single precision, against the same in double.
std::string checkSingleDerivatives(const DevicePtr& device, const Subject& subject);
/// The gradient of a function of the subject's outputs that is not linear, by all of its float inputs.
Subject gradientOf(const Subject& subject);

/// `jvp` against finite differences and `vjp` against `jvp`, by each float input and by all together.
std::string checkDerivatives(const DevicePtr& device, const Subject& subject);

// Each of these compares with a plain loop over the lanes.

/// With each subset of the inputs mapped.
std::string checkMaps(const DevicePtr& device, const Subject& subject);
/// With the first input mapped by an outer map and all of them by an inner one, or the other way round.
std::string checkNestedMaps(const DevicePtr& device, const Subject& subject);
/// In a branch that only some lanes take, and in a loop that they leave one by one.
std::string checkPartialLanes(const DevicePtr& device, const Subject& subject);

}  // namespace gyre::conformance
