// What the basic opcodes mean, on one number. Vector code must give the same bits.
#pragma once

#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "kernels/opcodes.hpp"

namespace gyre::core {

/// `floorDiv`, `mod` and `pow`. A negative power is the real one, truncated.
template <Opcode kOpcode, class T>
T integerFunction(T a, T b) {
  constexpr bool kSigned = std::is_signed_v<T>;
  if constexpr (kOpcode == Opcode::pow) {
    if constexpr (kSigned) {
      if (b < 0 && a != 1 && a != -1) return 0;
    }
    uint32_t result = 1;
    auto base = static_cast<uint32_t>(a);
    for (auto exponent = static_cast<uint32_t>(b); exponent != 0; exponent >>= 1, base *= base) {
      if ((exponent & 1) != 0) result *= base;
    }
    return static_cast<T>(result);
  } else {
    if (b == 0) return 0;
    if constexpr (kSigned) {
      // Dividing the lowest integer by -1 would trap.
      if (b == -1) return kOpcode == Opcode::mod ? 0 : static_cast<T>(0U - static_cast<uint32_t>(a));
      if (a % b != 0 && (a ^ b) < 0) return kOpcode == Opcode::mod ? a % b + b : a / b - 1;
    }
    return kOpcode == Opcode::mod ? a % b : a / b;
  }
}

template <Opcode kOpcode, class T>
T arithmetic(T a, T b) {
  // Unsigned integers wrap.
  using Wrapping = std::conditional_t<std::is_integral_v<T>, uint32_t, T>;
  const auto x = static_cast<Wrapping>(a);
  const auto y = static_cast<Wrapping>(b);
  if constexpr (kOpcode == Opcode::add) return static_cast<T>(x + y);
  if constexpr (kOpcode == Opcode::sub) return static_cast<T>(x - y);
  if constexpr (kOpcode == Opcode::mul) return static_cast<T>(x * y);
  if constexpr (kOpcode == Opcode::neg) return static_cast<T>(-x);
  if constexpr (kOpcode == Opcode::minimum) return ((a < b) | (a != a)) ? a : b;
  if constexpr (kOpcode == Opcode::maximum) return ((b < a) | (a != a)) ? a : b;
  if constexpr (kOpcode == Opcode::div) return a / b;
  if constexpr (kOpcode == Opcode::sqrt) return std::sqrt(a);
  if constexpr (kOpcode == Opcode::copySign) return std::copysign(a, b);
  if constexpr (kOpcode == Opcode::bitAnd) return a & b;
  if constexpr (kOpcode == Opcode::bitOr) return a | b;
  if constexpr (kOpcode == Opcode::bitXor) return a ^ b;
  if constexpr (kOpcode == Opcode::bitNot) return ~a;
  if constexpr (kOpcode == Opcode::shiftLeft) return static_cast<T>(x << (y & 31));
  if constexpr (kOpcode == Opcode::shiftRight) return static_cast<T>(x >> (y & 31));
  if constexpr (kOpcode == Opcode::abs) {
    if constexpr (std::is_floating_point_v<T>) return std::fabs(a);
    return static_cast<T>(a > 0 ? x : -x);
  }
}

template <Opcode kOpcode, class T>
bool compare(T a, T b) {
  if constexpr (kOpcode == Opcode::equal) return a == b;
  if constexpr (kOpcode == Opcode::notEqual) return a != b;
  return kOpcode == Opcode::less ? a < b : a <= b;
}

/// Writes a number as a register of this type, as `cast` does to a float64.
inline void writeRegister(DType type, double value, void* target) {
  const auto write = [target](auto converted) { std::memcpy(target, &converted, sizeof converted); };
  const auto saturate = [value](auto lowest, auto highest) {
    using T = decltype(lowest);
    if (std::isnan(value)) return T{0};
    if (value <= lowest) return lowest;
    return value >= highest ? highest : static_cast<T>(value);
  };
  switch (type) {
    case DType::boolean:
      return write(value != 0 ? kTrueBits : 0);
    case DType::int32:
      return write(saturate(std::numeric_limits<int32_t>::min(), std::numeric_limits<int32_t>::max()));
    case DType::uint32:
      return write(saturate(uint32_t{0}, std::numeric_limits<uint32_t>::max()));
    case DType::float32:
      return write(static_cast<float>(value));
    case DType::float64:
    case DType::complex64:
    case DType::complex128:
    case DType::tape:
      break;
  }
  // Of the types that are left, a register can have only float64.
  write(value);
}

}  // namespace gyre::core
