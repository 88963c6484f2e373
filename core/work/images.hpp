// Work on the neighbourhoods of an array's entries.
#pragma once

#include <array>

#include "base/boundary.hpp"
#include "work/lines.hpp"

namespace gyre::core {

/// Along an axis of this `length`, the window of entry `i` holds `size` entries from `i - before`.
struct WindowAxis {
  int64_t length = 1, size = 1, before = 0;
};

/// Of `n` entries in order, the first, number `n / 2` and the last.
enum class WindowRank : uint8_t { minimum, median, maximum };

/// The entry of one rank in each window of an array [outer, axes...] of integers or floats. -0 is below 0,
/// and a window that holds NaN gives NaN. `outer` is a multiple of `leading`, the size of the leading axis.
struct RankFilterWork {
  DType dtype = DType::float32;
  int64_t leading = 1, outer = 1;
  std::vector<WindowAxis> axes;
  WindowRank rank = WindowRank::median;
  Boundary boundary = Boundary::reflect;
  /// What lies outside under Boundary::constant. `dtype` holds it exactly.
  double fill = 0;
  /// The result is then the int32 place of that entry, row-major over `axes`, or -1 for the fill. Of equal
  /// entries a median takes the one that a stable sort of the window would; extremes and NaN, the first.
  bool givesPlaces = false;

  std::optional<int64_t> leadingSize() const { return leading; }
  double elementCost() const { return rank == WindowRank::median ? 2 * kNetworkElementCost : kMoveCost; }
  std::string description() const {
    constexpr std::array kNames{"minimum", "median", "maximum"};
    return text(givesPlaces ? "places of a " : "", kNames[static_cast<size_t>(rank)], " filter");
  }
};

/// Resamples lines of floats to [outer, newLength, inner]. Entry `i` of a line of `m` that is made from one
/// of `n` is a weighted mean of the entries around `(i + 0.5) * n / m - 0.5`.
struct ResizeWork : Lines {
  int64_t newLength = 1;
  /// The weights follow Keys' cubic with a = -1/2, in place of a triangle.
  bool cubic = false;
  /// In shrinking, that curve is widened by `n / m`.
  bool antialias = true;
  /// It applies the transpose of the resampling from `newLength` to `length`.
  bool transposed = false;

  double elementCost() const {
    const double widening =
        length > newLength ? static_cast<double>(length) / static_cast<double>(newLength) : 1;
    return (cubic ? 2 : 1) * kMoveCost * widening;
  }
  std::string description() const { return transposed ? "transposed resize" : "resize"; }
};

}  // namespace gyre::core
