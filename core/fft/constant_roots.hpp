// The roots of unity inside butterflies, worked out by the compiler.
#pragma once

#include <cstddef>

namespace gyre::core::fft {

/// exp(-2 pi i k / kCount), summed as a power series in long double.
template <class T, size_t kCount>
struct ConstantRoots {
  T re[kCount] = {};
  T im[kCount] = {};

  constexpr ConstantRoots() {
    // libc++'s pi_v<long double> has only the digits of a double.
    constexpr long double kPi = 3.14159265358979323846264338327950288L;  // NOLINT(modernize-use-std-numbers)
    constexpr int kTerms = 40;
    for (size_t k = 0; k < kCount; ++k) {
      // An angle within half a turn keeps the terms small.
      const long double turns = static_cast<long double>(k) / kCount - (2 * k > kCount ? 1 : 0);
      const long double angle = -2 * kPi * turns;
      long double sums[2] = {};
      long double term = 1;
      for (int power = 0; power < kTerms; ++power) {
        sums[power % 2] += power % 4 < 2 ? term : -term;
        term *= angle / (power + 1);
      }
      re[k] = static_cast<T>(sums[0]);
      im[k] = static_cast<T>(sums[1]);
    }
  }
};

template <class T, size_t kCount>
inline constexpr ConstantRoots<T, kCount> kConstantRoots;

}  // namespace gyre::core::fft
