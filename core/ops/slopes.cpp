// Slopes that are primitives of their own. Written out, each would cancel or overflow in some range, or its
// derivative would.
#include "ops/elementwise.hpp"
#include "ops/internal_support.hpp"

namespace gyre::core {
namespace {

using element::Complex;
using element::partsOf;
using element::Real;
using element::reciprocal;

/// With d = exp(-|x|), sech(x + iy) is 2d / ((1 + d²) cos y ± i (1 - d²) sin y).
Element lowerTanhSlope(KernelBuilder& kernel, const Elements& operands, const Signature&) {
  const Complex z = partsOf(kernel, operands[0]);
  if (!operands[0].isComplex()) {
    const Real decay = (abs(z.re) * -2).op(Opcode::exp);
    return (decay * 4 / ((decay + 1) * (decay + 1))).element();
  }
  const Real decay = (-abs(z.re)).op(Opcode::exp);
  const Real rise = (abs(z.re) * -2).op(Opcode::expm1).op(Opcode::copySign, z.re);
  const Complex sech = element::divide(
      {decay * 2, decay.like(0)}, {(decay * decay + 1) * z.im.op(Opcode::cos), rise * z.im.op(Opcode::sin)});
  return multiply(sech, sech).element();
}

Element lowerAsinSlope(KernelBuilder& kernel, const Elements& operands, const Signature&) {
  const Complex z = partsOf(kernel, operands[0]);
  if (!operands[0].isComplex()) return (z.re.like(1) / ((1 - z.re) * (z.re + 1)).op(Opcode::sqrt)).element();
  return divide(reciprocal(element::sqrt({1 - z.re, -z.im})), element::sqrt({z.re + 1, z.im})).element();
}

Element lowerAtanSlope(KernelBuilder& kernel, const Elements& operands, const Signature&) {
  const Complex z = partsOf(kernel, operands[0]);
  if (!operands[0].isComplex()) return (z.re.like(1) / (z.re * z.re + 1)).element();
  return divide(reciprocal({1 - z.im, z.re}), {z.im + 1, -z.re}).element();
}

Term jvpOfTanhSlope(const Application& use, Term slope, const Terms& tangents) {
  return scaled(tangents[0], tanh(use.operands[0]) * -2 * slope);
}

Term jvpOfAsinSlope(const Application& use, Term slope, const Terms& tangents) {
  return scaled(tangents[0], use.operands[0] * slope * slope * slope);
}

Term jvpOfAtanSlope(const Application& use, Term slope, const Terms& tangents) {
  return scaled(tangents[0], scaled(slope, use.operands[0]) * -2 * slope);
}

}  // namespace

constexpr Primitive kTanhSlope = expensive(elementwise("tanhSlope", lowerTanhSlope, jvpOfTanhSlope));
constexpr Primitive kAsinSlope = expensive(elementwise("asinSlope", lowerAsinSlope, jvpOfAsinSlope));
constexpr Primitive kAtanSlope = elementwise("atanSlope", lowerAtanSlope, jvpOfAtanSlope);

Term tanhSlope(Term x) { return x.emitter->emit(kTanhSlope, {x}); }
Term asinSlope(Term x) { return x.emitter->emit(kAsinSlope, {x}); }
Term atanSlope(Term x) { return x.emitter->emit(kAtanSlope, {x}); }

}  // namespace gyre::core
