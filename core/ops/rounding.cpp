// Ops that go in steps.
#include <cmath>

#include "ops/elementwise.hpp"

namespace gyre::core {
namespace {

constexpr Primitive kFloor = elementwise("floor", lowerTo<Opcode::floor>);
constexpr Primitive kCeil = elementwise("ceil", lowerTo<Opcode::ceil>);
constexpr Primitive kRound = elementwise("round", lowerTo<Opcode::round>);
constexpr Primitive kFloorDiv = elementwise("floorDiv", lowerTo<Opcode::floorDiv>);

Term jvpOfMod(const Application& use, Term result, const Terms& tangents) {
  const Term byDivisor =
      tangents[1] ? scaled(tangents[1], -floorDiv(use.operands[0], use.operands[1])) : Term{};
  return addTangents(tangents[0], byDivisor, result);
}

constexpr Primitive kMod = elementwise("mod", lowerTo<Opcode::mod>, jvpOfMod);

Element lowerSign(KernelBuilder& kernel, const Elements& operands, const Signature& use) {
  const element::Real x{&kernel, operands[0].re};
  if (use.result.dtype == DType::uint32) return x.op(Opcode::minimum, x.like(1)).element();
  // What is neither positive nor negative is a zero of either sign, or NaN.
  return select(x > 0, x.like(1), select(x < 0, x.like(-1), abs(x))).element();
}

constexpr Primitive kSign = elementwise("sign", lowerSign);

Element lowerTrunc(KernelBuilder& kernel, const Elements& operands, const Signature&) {
  const element::Real x{&kernel, operands[0].re};
  return copySign(abs(x).op(Opcode::floor), x).element();
}

constexpr Primitive kTrunc = elementwise("trunc", lowerTrunc);

Term withSignOf(Term size, Term sign);

/// As for `abs`, it is 0 at 0.
Term jvpOfCopySign(const Application& use, Term result, const Terms& tangents) {
  if (!tangents[0]) return {};
  const Term direction = withSignOf(use.emitter.scalar(result.dtype(), 1), use.operands[1]);
  return scaled(tangents[0], sign(use.operands[0]) * direction);
}

constexpr Primitive kCopySign = elementwise("copysign", lowerTo<Opcode::copySign>, jvpOfCopySign);

Term withSignOf(Term size, Term sign) { return applyToRealFloats(kCopySign, size, sign); }

Term roundFloats(const Primitive& primitive, Term x) {
  return isInexact(x.dtype()) ? x.emitter->emit(primitive, {x}) : x;
}

Term ceil(Term x) { return roundFloats(kCeil, checkReal(x)); }
Term roundTowardsZero(Term x) { return roundFloats(kTrunc, checkReal(x)); }

Term expandRound(const Arguments& arguments) {
  const Term x = firstOperand(arguments);
  const double decimals = arguments.attrs.number("decimals");
  if (decimals == 0 || (decimals > 0 && !isInexact(x.dtype()))) return roundFloats(kRound, x);
  const double unit = std::pow(10.0, std::abs(decimals));
  if (decimals > 0) return roundFloats(kRound, x * unit) / unit;
  return cast(roundFloats(kRound, x / unit) * unit, x.dtype()).withWeakness(x.weakness);
}

Term divideWhole(const Primitive& primitive, Term a, Term b) {
  checkAllReal({a, b});
  checkBroadcast({a, b});
  if (a.dtype() == DType::boolean && b.dtype() == DType::boolean) a = cast(a, DType::int32);
  return applyPromoted(primitive, {a, b});
}

}  // namespace

Term floor(Term x) { return roundFloats(kFloor, checkReal(x)); }
Term floorDiv(Term a, Term b) { return divideWhole(kFloorDiv, a, b); }
Term mod(Term a, Term b) { return divideWhole(kMod, a, b); }

Term sign(Term x) {
  return isComplex(x.dtype()) ? where(equal(x, 0), 0, phasor(x)) : x.emitter->emit(kSign, {checkNumeric(x)});
}

void addRoundingOps(OpTable& table) {
  table.topic = Topic::arithmetic;
  table.add({&kFloor, &kCeil, &kTrunc, &kRound, &kFloorDiv, &kMod, &kSign, &kCopySign});
  table.addUnary("floor", "Rounds down.", expandUnary<floor>);
  table.addUnary("ceil", "Rounds up.", expandUnary<ceil>);
  table.addUnary("trunc", "Rounds towards zero.", expandUnary<roundTowardsZero>);
  table.add("round", "Rounds to the nearest, and halves to even.",
            {kOperandX,
             option("decimals", ParameterKind::integer, "How many decimal places to keep.").byDefault(0)},
            expandRound);
  table.addBinary("floorDiv", "`a / b`, rounded down.", expandBinary<floorDiv>).wrapping =
      Wrapping::arithmetic;
  table.addBinary("mod", "The remainder of `floorDiv`, which has the sign of `b`.", expandBinary<mod>);
  table.addUnary("sign", "-1, 0 or 1.", expandUnary<sign>);
  table.addBinary("copysign", "The size of `a` with the sign of `b`, as a float.", expandBinary<withSignOf>);
}

}  // namespace gyre::core
