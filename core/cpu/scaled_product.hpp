// Products whose value is in range, though that of some of their factors together is not.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>

#include "cpu/matmul.hpp"

namespace gyre::core::cpu {

/// `fraction * 2^exponent`. One type serves all four of the factors'.
struct ScaledProduct {
  std::complex<double> fraction = 1;
  int exponent = 0;

  [[gnu::noinline]] ScaledProduct times(const ScaledProduct& other) const {
    // A real infinity has no imaginary part to make NaN of.
    const bool areReal = fraction.imag() == 0 && other.fraction.imag() == 0;
    const std::complex<double> product =
        areReal ? fraction.real() * other.fraction.real() : cpu::times(fraction, other.fraction);
    return ScaledProduct{product, exponent + other.exponent}.normalised();
  }
  [[gnu::noinline]] ScaledProduct times(std::complex<double> factor) const {
    return times(ScaledProduct{factor}.normalised());
  }

  template <class T>
  T value() const {
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(shifted(exponent).real());
    } else {
      return static_cast<T>(shifted(exponent));
    }
  }

 private:
  [[gnu::noinline]] std::complex<double> shifted(int by) const {
    return {std::ldexp(fraction.real(), by), std::ldexp(fraction.imag(), by)};
  }

  [[gnu::noinline]] ScaledProduct normalised() const {
    const double size = std::max(std::abs(fraction.real()), std::abs(fraction.imag()));
    int shift = 0;
    if (std::isfinite(size)) std::frexp(size, &shift);
    return {shifted(-shift), exponent + shift};
  }
};

/// `sign` times `count` factors that lie `stride` apart. A zero has no sign.
template <class T>
T productOf(T sign, const T* factors, ptrdiff_t count, ptrdiff_t stride) {
  if constexpr (std::is_floating_point_v<T>) {
    T plain = sign;
    ptrdiff_t done = 0;
    for (; done < count && std::abs(plain) >= std::numeric_limits<T>::min(); ++done)
      plain *= factors[done * stride];
    if (done == count && std::isfinite(plain)) return plain + T{};
  }
  ScaledProduct product{sign};
  for (ptrdiff_t index = 0; index < count; ++index) product = product.times(factors[index * stride]);
  return product.value<T>() + T{};
}

}  // namespace gyre::core::cpu
