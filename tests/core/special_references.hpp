// Functions and their first derivatives in long double, by other methods than the kernels use.
#pragma once

#include <array>
#include <cmath>
#include <vector>

namespace gyre::sketch {

/// A function's value, then three derivatives.
using Derivatives = std::array<long double, 4>;

struct KnownPoint {
  Derivatives values;
  /// Next to a zero, an error is measured against this size instead: that of the waves or terms around it.
  Derivatives leastSizes{};
};

struct KnownFunction {
  const char* name;
  KnownPoint (*at)(long double x);
  /// Points at or beyond these, and poles, are left to the conformance cases.
  long double least = -INFINITY, most = INFINITY;
};

/// Empty unless the C library is glibc, whose long double functions have the digits that this takes.
const std::vector<KnownFunction>& knownFunctions();

}  // namespace gyre::sketch
