// Ops on the bits of integers and bools.
#include "ops/bits.hpp"

#include "ops/elementwise.hpp"

namespace gyre::core {
namespace {

using element::Real;

/// A count that is negative, or 32 or more, shifts every bit out.
template <Opcode opcode>
Element lowerShift(KernelBuilder& kernel, const Elements& operands, const Signature& use) {
  const auto word = [&](size_t index) {
    return Real{&kernel, kernel.bitcast(operands[index].re, DType::uint32)};
  };
  const Real bits = word(0), count = word(1), none = bits.like(0);
  const auto shifted = [&](Real value) {
    const Instruction known = kernel.instructionOf(operands[1].re);
    if (known.opcode == Opcode::constant)
      return known.constant >= 0 && known.constant < 32 ? value.op(opcode, value.like(known.constant)) : none;
    const Real inRange = value.op(opcode, count & count.like(31));
    return select(count < 32, inRange, none);
  };
  if (opcode == Opcode::shiftLeft || use.result.dtype == DType::uint32)
    return {kernel.bitcast(shifted(bits).id, use.result.dtype)};
  // Kernels shift only zeros in, so a negative number is shifted as its complement.
  const Real sign = none - bits.op(Opcode::shiftRight, bits.like(31));
  return {kernel.bitcast((shifted(bits ^ sign) ^ sign).id, DType::int32)};
}

Type inferShift(const std::vector<Type>& operands, const Attrs&) {
  return {operands[0].dtype, broadcastShapes(operands)};
}

constexpr Primitive kBitwiseAnd = elementwise("bitwiseAnd", lowerTo<Opcode::bitAnd>);
constexpr Primitive kBitwiseOr = elementwise("bitwiseOr", lowerTo<Opcode::bitOr>);
constexpr Primitive kBitwiseXor = elementwise("bitwiseXor", lowerTo<Opcode::bitXor>);
constexpr Primitive kBitwiseNot = elementwise("bitwiseNot", lowerTo<Opcode::bitNot>);
constexpr Primitive kLeftShift =
    inferring(inferShift, elementwise("leftShift", lowerShift<Opcode::shiftLeft>));
constexpr Primitive kRightShift =
    inferring(inferShift, elementwise("rightShift", lowerShift<Opcode::shiftRight>));

/// A weak float passes, as a number that is given as an argument is one. `asBits` checks its value.
void checkHaveBits(const Terms& operands) {
  for (const Term& x : operands) {
    if (isComplex(x.dtype()) || (isFloat(x.dtype()) && x.weakness == Weakness::strong))
      refuse(*x.emitter, ErrorCode::type, "needs integers or bools, but got ", listTypes(operands),
             "; astype makes integers of whole floats");
  }
  checkBroadcast(operands);
}

Term asBits(Term x, DType dtype) { return castExactly(x, dtype, "a number"); }

/// The type of `x` if it is an integer, else that of `other`, else int32.
DType integerTypeOf(Term x, Term other) {
  return isInteger(x.dtype()) ? x.dtype() : (isInteger(other.dtype()) ? other.dtype() : DType::int32);
}

template <const Primitive& primitive>
Term combineBits(Term a, Term b) {
  checkHaveBits({a, b});
  if (a.dtype() == DType::boolean && b.dtype() == DType::boolean) return a.emitter->emit(primitive, {a, b});
  const DType dtype = integerTypeOf(a, b);
  if (dtype != integerTypeOf(b, a)) {
    refuse(*a.emitter, ErrorCode::type, "no integer type holds both ", listTypes({a, b}),
           "; use astype to give them one type");
  }
  const Term first = asBits(a, dtype);
  return a.emitter->emit(primitive, {first, asBits(b, dtype)});
}

template <const Primitive& primitive>
Term shiftBits(Term x, Term count) {
  checkHaveBits({x, count});
  const Term bits = asBits(x, integerTypeOf(x, count));
  return x.emitter->emit(primitive, {bits, asBits(count, integerTypeOf(count, count))});
}

Term invertBits(Term x) {
  checkHaveBits({x});
  return x.emitter->emit(kBitwiseNot, {isFloat(x.dtype()) ? asBits(x, DType::int32) : x});
}

}  // namespace

Term bitwiseXor(Term a, Term b) { return combineBits<kBitwiseXor>(a, b); }
Term rightShift(Term x, Term count) { return shiftBits<kRightShift>(x, count); }

void addBitOps(OpTable& table) {
  table.topic = Topic::logic;
  table.add({&kBitwiseAnd, &kBitwiseOr, &kBitwiseXor, &kBitwiseNot, &kLeftShift, &kRightShift});
  table.addBinary("bitwiseAnd", "`a & b`, for integers or bools.", expandBinary<combineBits<kBitwiseAnd>>);
  table.addBinary("bitwiseOr", "The bits that are set in `a` or in `b`.",
                  expandBinary<combineBits<kBitwiseOr>>);
  table.addBinary("bitwiseXor", "`a ^ b`, for integers or bools.", expandBinary<bitwiseXor>);
  table.addUnary("bitwiseNot", "`~x` for integers, and `logicalNot` for bools.", expandUnary<invertBits>);
  table.addBinary("leftShift", "`a << b`, in the type of `a`. A count outside 0 to 31 gives 0.",
                  expandBinary<shiftBits<kLeftShift>>);
  table.addBinary("rightShift",
                  "`a >> b`, in the type of `a`. A count outside 0 to 31 gives 0, or -1 if `a` is negative.",
                  expandBinary<rightShift>);
}

}  // namespace gyre::core
