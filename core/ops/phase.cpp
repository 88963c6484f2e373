// Angles, and the points of the unit circle that they stand for.
#include <limits>

#include "ops/elementwise.hpp"

namespace gyre::core {
namespace {

using element::Complex;
using element::Real;

// atan2

/// It is 0 at the origin and at infinity. Dividing twice keeps the squared radius from overflowing.
Term jvpOfAtan2(const Application& use, Term result, const Terms& tangents) {
  const Term y = use.operands[0];
  const Term x = use.operands[1];
  const Term radius = nonZero(abs(makeComplex(x, y)));
  const auto overSquare = [&](Term side) {
    return where(equal(radius, std::numeric_limits<double>::infinity()), 0, side / radius / radius);
  };
  const Term byY = tangents[0] ? scaled(tangents[0], overSquare(x)) : Term{};
  return addTangents(byY, tangents[1] ? scaled(tangents[1], overSquare(-y)) : Term{}, result);
}

constexpr Primitive kAtan2 = expensive(elementwise("atan2", lowerTo<Opcode::atan2>, jvpOfAtan2));

// phasor: cis(atan2(y, x)), by a root and two divisions.

Element lowerPhasor(KernelBuilder& kernel, const Elements& operands, const Signature&) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const Real y{&kernel, operands[0].re};
  const Real x{&kernel, operands[1].re};
  const Real one = x.like(1);
  const Real size = abs(x) + abs(y);
  const Real xIsInfinite = equals(abs(x), kInfinity);
  const Real yIsInfinite = equals(abs(y), kInfinity);
  // Powers of two keep the squares in range. Beside an infinite part, a finite one counts for nothing.
  const Real shrink = select(xIsInfinite | yIsInfinite, x.like(0), x.byPrecision(0x1p-70, 0x1p-600));
  const Real grow = select(size < x.byPrecision(0x1p-50, 0x1p-480), x.byPrecision(0x1p100, 0x1p600), one);
  const Real scale = select(x.byPrecision(0x1p60, 0x1p500) < size, shrink, grow);
  const Real re = select(xIsInfinite | equals(size, 0), one.op(Opcode::copySign, x), x * scale);
  const Real im = select(yIsInfinite, one.op(Opcode::copySign, y), y * scale);
  const Real radius = (re * re + im * im).op(Opcode::sqrt);
  return Complex{re / radius, im / radius}.element();
}

Term jvpOfPhasor(const Application& use, Term result, const Terms& tangents) {
  return scaled(jvpOfAtan2(use, result, tangents), timesI(result));
}

constexpr Primitive kPhasor =
    expensive(inferring(inferComplex, elementwise("phasor", lowerPhasor, jvpOfPhasor)));

// cis

Element lowerCis(KernelBuilder& kernel, const Elements& operands, const Signature&) {
  const Register cosine = kernel.op(Opcode::cos, operands[0].re);
  return {cosine, kernel.op(Opcode::sin, operands[0].re)};
}

Term simplifyCis(const Application& use) {
  const Term y = operandOf(use.operands[0], kAtan2, 0);
  return y ? use.emitter.emit(kPhasor, {y, operandOf(use.operands[0], kAtan2, 1)}) : simplifyBroadcasts(use);
}

Term jvpOfCis(const Application&, Term result, const Terms& tangents) {
  return scaled(tangents[0], timesI(result));
}

constexpr Primitive kCis =
    expensive(simplifying(simplifyCis, inferring(inferComplex, elementwise("cis", lowerCis, jvpOfCis))));

Term atan2(Term y, Term x) { return applyToRealFloats(kAtan2, y, x); }
Term hypotenuse(Term a, Term b) { return abs(makeComplex(a, b)); }
Term angle(Term x) { return atan2(imag(x), real(x)); }

}  // namespace

Term timesI(Term z) { return makeComplex(-imag(z), real(z)); }

Term cis(Term x) { return isComplex(x.dtype()) ? exp(timesI(x)) : x.emitter->emit(kCis, {toInexact(x)}); }

Term phasor(Term z) { return z.emitter->emit(kPhasor, {imag(z), real(z)}); }

void addPhaseOps(OpTable& table) {
  table.topic = Topic::functions;
  table.add({&kAtan2, &kPhasor, &kCis});
  table.add("atan2", "The angle of the point (`x`, `y`), from -π to π.", {operandParameter("y"), kOperandX},
            expandBinary<atan2>);
  table.addBinary("hypot", "`sqrt(a * a + b * b)`, without overflow. Its gradient at the origin is 0.",
                  expandBinary<hypotenuse>);
  table.addUnary("angle", "The phase, from -π to π. Its gradient at 0 is 0.", expandUnary<angle>);
  table.addUnary("cis", "e to the power `i·x`, for real `x`.", expandUnary<cis>);
}

}  // namespace gyre::core
