#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace gyre::core::fft {

enum class Kind : uint8_t {
  forward,      ///< complex to complex, with exponent sign -1
  inverse,      ///< complex to complex, with exponent sign +1
  realForward,  ///< real to the n/2+1 bins of the last listed axis
  realInverse,  ///< those bins to real; like NumPy, it ignores what a real signal's spectrum cannot hold
};

/// The public op of each Kind, in order.
inline constexpr std::array kKindNames{"fft", "ifft", "rfft", "irfft"};

constexpr const char* nameOf(Kind kind) { return kKindNames[static_cast<size_t>(kind)]; }
constexpr bool isReal(Kind kind) { return kind == Kind::realForward || kind == Kind::realInverse; }
constexpr bool isInverse(Kind kind) { return kind == Kind::inverse || kind == Kind::realInverse; }

/// An unnormalised transform of one packed, row-major array with interleaved complex numbers, times `scale`.
struct Problem {
  Kind kind = Kind::forward;
  bool doublePrecision = false;
  /// The signal's shape, with no zero in it. A half spectrum has n/2+1 entries along `axes.back()` instead.
  std::vector<int64_t> shape;
  /// At least one, all distinct, in any order.
  std::vector<int> axes;
  double scale = 1;

  /// The axis along which a real transform's spectrum is halved.
  std::optional<int> realAxis() const { return isReal(kind) ? std::optional(axes.back()) : std::nullopt; }
};

}  // namespace gyre::core::fft
