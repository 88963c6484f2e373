#pragma once

#include <cstdint>
#include <vector>

namespace gyre::core::fft {

enum class Kind : uint8_t {
  forward,      ///< complex to complex, with exponent sign -1
  inverse,      ///< complex to complex, with exponent sign +1
  realForward,  ///< real to the n/2+1 bins of the last listed axis
  realInverse,  ///< those bins to real; like NumPy, it ignores what a real signal's spectrum cannot hold
};

/// An unnormalised transform of one packed, row-major array with interleaved complex numbers, times `scale`.
struct Problem {
  Kind kind = Kind::forward;
  bool doublePrecision = false;
  /// The signal's shape, with no zero in it. A half spectrum has n/2+1 entries along `axes.back()` instead.
  std::vector<int64_t> shape;
  /// At least one, all distinct, in any order.
  std::vector<int> axes;
  double scale = 1;
};

}  // namespace gyre::core::fft
