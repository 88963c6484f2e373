// Operators, for tensors and for all that converts to one: numbers, variables and a function's lone output.
#pragma once

#include "gyre/cpp/ops.hpp"

namespace gyre {

inline Tensor operator-(const Tensor& x) { return neg(x); }
inline Tensor operator+(const Tensor& a, const Tensor& b) { return add(a, b); }
inline Tensor operator-(const Tensor& a, const Tensor& b) { return sub(a, b); }
inline Tensor operator*(const Tensor& a, const Tensor& b) { return mul(a, b); }
inline Tensor operator/(const Tensor& a, const Tensor& b) { return div(a, b); }
inline Tensor operator%(const Tensor& a, const Tensor& b) { return mod(a, b); }

// These make the name mean a new tensor. Other copies of the old one stay as they were.
inline Tensor& operator+=(Tensor& a, const Tensor& b) { return a = a + b; }
inline Tensor& operator-=(Tensor& a, const Tensor& b) { return a = a - b; }
inline Tensor& operator*=(Tensor& a, const Tensor& b) { return a = a * b; }
inline Tensor& operator/=(Tensor& a, const Tensor& b) { return a = a / b; }
inline Tensor& operator%=(Tensor& a, const Tensor& b) { return a = a % b; }

inline Tensor operator==(const Tensor& a, const Tensor& b) { return equal(a, b); }
inline Tensor operator!=(const Tensor& a, const Tensor& b) { return notEqual(a, b); }
inline Tensor operator<(const Tensor& a, const Tensor& b) { return less(a, b); }
inline Tensor operator<=(const Tensor& a, const Tensor& b) { return lessEqual(a, b); }
inline Tensor operator>(const Tensor& a, const Tensor& b) { return greater(a, b); }
inline Tensor operator>=(const Tensor& a, const Tensor& b) { return greaterEqual(a, b); }

// Elementwise, so both sides are always computed.
inline Tensor operator!(const Tensor& x) { return logicalNot(x); }
inline Tensor operator&&(const Tensor& a, const Tensor& b) { return logicalAnd(a, b); }
inline Tensor operator||(const Tensor& a, const Tensor& b) { return logicalOr(a, b); }

}  // namespace gyre
