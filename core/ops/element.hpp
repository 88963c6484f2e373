// Formulas on a kernel's registers, for the lowerings of elementwise primitives.
#pragma once

#include "kernels/kernel_builder.hpp"

namespace gyre::core::element {

/// A register of any type but a complex one.
struct Real {
  KernelBuilder* kernel;
  Register id;

  Real op(Opcode opcode) const { return {kernel, kernel->op(opcode, id)}; }
  Real op(Opcode opcode, const Real& other) const { return {kernel, kernel->op(opcode, id, other.id)}; }
  /// A constant of the same type.
  Real like(double value) const { return {kernel, kernel->constant(kernel->typeOf(id), value)}; }
  bool isDouble() const { return core::isDouble(kernel->typeOf(id)); }
  /// Whichever constant suits this float's precision.
  Real byPrecision(double inSingle, double inDouble) const { return like(isDouble() ? inDouble : inSingle); }
  Element element() const { return {id}; }
};

// By reference, as WebAssembly would copy each argument to the stack at every use.
inline Real operator+(const Real& a, const Real& b) { return a.op(Opcode::add, b); }
inline Real operator-(const Real& a, const Real& b) { return a.op(Opcode::sub, b); }
inline Real operator*(const Real& a, const Real& b) { return a.op(Opcode::mul, b); }
inline Real operator/(const Real& a, const Real& b) { return a.op(Opcode::div, b); }
inline Real operator<(const Real& a, const Real& b) { return a.op(Opcode::less, b); }
inline Real operator&(const Real& a, const Real& b) { return a.op(Opcode::bitAnd, b); }
inline Real operator|(const Real& a, const Real& b) { return a.op(Opcode::bitOr, b); }
inline Real operator^(const Real& a, const Real& b) { return a.op(Opcode::bitXor, b); }
inline Real operator+(const Real& a, double b) { return a + a.like(b); }
inline Real operator-(const Real& a, double b) { return a - a.like(b); }
inline Real operator-(double a, const Real& b) { return b.like(a) - b; }
inline Real operator*(const Real& a, double b) { return a * a.like(b); }
inline Real operator/(const Real& a, double b) { return a / a.like(b); }
inline Real operator<(const Real& a, double b) { return a < a.like(b); }
inline Real operator>(const Real& a, double b) { return a.like(b) < a; }
inline Real operator-(const Real& a) { return a.op(Opcode::neg); }
inline Real equals(const Real& a, double b) { return a.op(Opcode::equal, a.like(b)); }
inline Real abs(const Real& a) { return a.op(Opcode::abs); }
inline Real copySign(const Real& magnitude, const Real& sign) { return magnitude.op(Opcode::copySign, sign); }
inline Real select(const Real& pred, const Real& a, const Real& b) {
  return {pred.kernel, pred.kernel->op(Opcode::select, pred.id, a.id, b.id)};
}

Real isInfinite(Real x);
/// `x` rounded to half of its digits, so that its square is exact. For sizes far from overflow.
Real leadingHalf(Real x);

struct Complex {
  Real re;
  Real im;

  Element element() const { return {re.id, im.id}; }
};

/// The parts of an element; `im` names no register if it is real.
inline Complex partsOf(KernelBuilder& kernel, Element element) {
  return {{&kernel, element.re}, {&kernel, element.im}};
}

Complex select(Real pred, Complex a, Complex b);
inline Complex timesI(Complex z) { return {-z.im, z.re}; }
inline Complex overI(Complex z) { return {z.im, -z.re}; }

// These follow C99 on branch cuts, and do not overflow or underflow where the result does not.
Complex multiply(Complex a, Complex b);
Complex divide(Complex a, Complex b);
Complex reciprocal(Complex z);
Complex pow(Complex base, Complex exponent);
Complex sqrt(Complex z);
Complex exp(Complex z);
Complex expm1(Complex z);
Complex log(Complex z);
Complex log1p(Complex z);
Complex log2(Complex z);
Complex log10(Complex z);
Complex sin(Complex z);
Complex cos(Complex z);
Complex tan(Complex z);
Complex asin(Complex z);
Complex acos(Complex z);
Complex atan(Complex z);
Complex sinh(Complex z);
Complex cosh(Complex z);
Complex tanh(Complex z);

}  // namespace gyre::core::element
