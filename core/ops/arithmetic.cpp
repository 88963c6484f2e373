// Sums, products, quotients and extremes of two operands.
#include <cmath>

#include "ops/elementwise.hpp"

namespace gyre::core {
namespace {

using element::Complex;
using element::partsOf;

bool isBoolean(Term x) { return x.dtype() == DType::boolean; }

// add

Term jvpOfAdd(const Application&, Term result, const Terms& tangents) {
  return addTangents(tangents[0], tangents[1], result);
}

void transposeAdd(const Application& use, Term cotangent, Cotangents& cotangents) {
  for (size_t operand = 0; operand < 2; ++operand) {
    if (cotangents.isLinear(operand)) addBroadcastCotangent(use, operand, cotangent, cotangents);
  }
}

Term simplifyAdd(const Application& use) {
  // For floats, adding zero would turn -0 into 0.
  for (size_t operand = 0; operand < 2; ++operand) {
    const Term x = use.operands[operand];
    if (isInteger(x.dtype()) && isConstant(use.operands[1 - operand], 0)) return x;
  }
  return simplifyBroadcasts(use);
}

// sub

Term jvpOfSub(const Application&, Term result, const Terms& tangents) {
  if (tangents[0] && tangents[1]) return tangents[0] - tangents[1];
  return broadcastTo(tangents[0] ? tangents[0] : -tangents[1], result.shape());
}

void transposeSub(const Application& use, Term cotangent, Cotangents& cotangents) {
  if (cotangents.isLinear(0)) addBroadcastCotangent(use, 0, cotangent, cotangents);
  if (cotangents.isLinear(1)) addBroadcastCotangent(use, 1, -cotangent, cotangents);
}

constexpr Primitive kSub = elementwise("sub", lowerTo<Opcode::sub>, jvpOfSub, transposeSub);

// neg

void transposeNeg(const Application&, Term cotangent, Cotangents& cotangents) {
  cotangents.add(0, -cotangent);
}

constexpr Primitive kNeg = elementwise("neg", lowerTo<Opcode::neg>, jvpOfLinear, transposeNeg);

// mul: one factor may be real and the other complex.

Element lowerMul(KernelBuilder& kernel, const Elements& operands, const Signature&) {
  const Complex a = partsOf(kernel, operands[0]);
  const Complex b = partsOf(kernel, operands[1]);
  if (operands[0].isComplex() && operands[1].isComplex()) return multiply(a, b).element();
  if (operands[0].isComplex()) return Complex{a.re * b.re, a.im * b.re}.element();
  if (operands[1].isComplex()) return Complex{a.re * b.re, a.re * b.im}.element();
  return (a.re * b.re).element();
}

Term simplifyMul(const Application& use) {
  const Term a = use.operands[0];
  const Term b = use.operands[1];
  if (isConstant(b, 1)) return a;
  if (isConstant(a, 1)) return b;
  if (a.value == b.value) {
    // A magnitude has a kink at 0 and its square has none, which no chain rule can know.
    const Term magnitude = beforeReshape(a), x = beforeAbs(magnitude);
    if (const Term smooth = x ? realInner(x, x) : squareOfNorm(magnitude)) return reshape(smooth, a.shape());
  }
  return simplifyBroadcasts(use);
}

Term jvpOfMul(const Application& use, Term result, const Terms& tangents) {
  const Terms& x = use.operands;
  if (x[0].value == x[1].value && tangents[0].value == tangents[1].value)
    return scaled(tangents[0], x[0] + x[0]);
  const Term first = tangents[0] ? scaled(tangents[0], x[1]) : Term{};
  return addTangents(first, tangents[1] ? scaled(tangents[1], x[0]) : Term{}, result);
}

void transposeMul(const Application& use, Term cotangent, Cotangents& cotangents) {
  const size_t linear = cotangents.isLinear(0) ? 0 : 1;
  const Term factor = use.operands[1 - linear];
  const bool staysComplex = isComplex(use.operands[linear].dtype());
  addBroadcastCotangent(use, linear, staysComplex ? cotangent * conj(factor) : realInner(factor, cotangent),
                        cotangents);
}

// div: the divisor of a complex number may be real.

Element lowerDiv(KernelBuilder& kernel, const Elements& operands, const Signature&) {
  const Complex a = partsOf(kernel, operands[0]);
  const Complex b = partsOf(kernel, operands[1]);
  if (operands[1].isComplex()) return divide(a, b).element();
  if (operands[0].isComplex()) return Complex{a.re / b.re, a.im / b.re}.element();
  return (a.re / b.re).element();
}

/// A product with the reciprocal of a power of two has the same bits as the quotient.
Term simplifyDiv(const Application& use) {
  // Up to here the reciprocal is a normal number in either precision.
  constexpr int kLargestExponent = 100;
  const Term divisor = use.operands[1];
  const bool isNumber = divisor.rank() == 0 && !isComplex(divisor.dtype());
  const double value = isNumber ? use.emitter.uniformValue(divisor).value_or(0).real() : 0;
  int exponent = 0;
  if (std::abs(std::frexp(value, &exponent)) != 0.5 || std::abs(exponent) > kLargestExponent)
    return simplifyBroadcasts(use);
  return use.emitter.emit(kMul, {use.operands[0], use.emitter.scalar(divisor.dtype(), 1 / value)});
}

Term jvpOfDiv(const Application& use, Term result, const Terms& tangents) {
  const Term divisor = use.operands[1];
  const Term first = tangents[0] ? scaledDown(tangents[0], divisor) : Term{};
  return addTangents(first, tangents[1] ? scaled(tangents[1], -result / divisor) : Term{}, result);
}

void transposeDiv(const Application& use, Term cotangent, Cotangents& cotangents) {
  addBroadcastCotangent(use, 0, cotangent / conj(use.operands[1]), cotangents);
}

// minimum and maximum

/// A tie shares the derivative equally, as in JAX.
Term tangentOfChoice(Term firstWins, Term secondWins, Term result, const Terms& tangents) {
  const Term zero = result.emitter->scalar(result.dtype(), 0);
  const Term first = tangents[0] ? tangents[0] : zero;
  const Term second = tangents[1] ? tangents[1] : zero;
  const Term tie = addTangents(tangents[0], tangents[1], result) * 0.5;
  return where(firstWins, first, where(secondWins, second, tie));
}

Term jvpOfMinimum(const Application& use, Term result, const Terms& tangents) {
  const Terms& x = use.operands;
  return tangentOfChoice(less(x[0], x[1]), less(x[1], x[0]), result, tangents);
}

Term jvpOfMaximum(const Application& use, Term result, const Terms& tangents) {
  const Terms& x = use.operands;
  return tangentOfChoice(less(x[1], x[0]), less(x[0], x[1]), result, tangents);
}

constexpr Primitive kMinimum = elementwise("minimum", lowerTo<Opcode::minimum>, jvpOfMinimum);
constexpr Primitive kMaximum = elementwise("maximum", lowerTo<Opcode::maximum>, jvpOfMaximum);

/// A bound that an integer tensor's type cannot hold limits nothing, as in NumPy.
bool isIdleBound(Term x, Term bound, bool upper) {
  if (!isInteger(x.dtype()) || bound.weakness != Weakness::whole) return false;
  const auto value = x.emitter->uniformValue(bound);
  if (!value) return false;
  const bool isSigned = x.dtype() == DType::int32;
  return upper ? value->real() > (isSigned ? INT32_MAX : UINT32_MAX)
               : value->real() < (isSigned ? INT32_MIN : 0);
}

Term expandClip(const Arguments& arguments) {
  Term x = checkReal(firstOperand(arguments));
  const Term low = arguments.tensor("min");
  const Term high = arguments.tensor("max");
  if (low && !isIdleBound(x, low, false)) x = maximum(x, low);
  if (high && !isIdleBound(x, high, true)) x = minimum(x, high);
  return x;
}

}  // namespace

constexpr Primitive kAdd =
    simplifying(simplifyAdd, elementwise("add", lowerTo<Opcode::add>, jvpOfAdd, transposeAdd));
constexpr Primitive kMul =
    linearIn(Factors::both, simplifying(simplifyMul, elementwise("mul", lowerMul, jvpOfMul, transposeMul)));
constexpr Primitive kDiv =
    linearIn(Factors::first, simplifying(simplifyDiv, elementwise("div", lowerDiv, jvpOfDiv, transposeDiv)));

Term operator+(Term a, Term b) {
  return isBoolean(a) && isBoolean(b) ? logicalOr(a, b) : applyPromoted(kAdd, {a, b});
}

Term operator-(Term a, Term b) {
  checkAnyNumeric({a, b});
  return applyPromoted(kSub, {a, b});
}

Term operator*(Term a, Term b) {
  if (isBoolean(a) && isBoolean(b)) return logicalAnd(a, b);
  checkBroadcast({a, b});
  const Type type = promotedType({a, b});
  return a.emitter->emit(kMul, {promoteKeepingReal(a, type), promoteKeepingReal(b, type)});
}

Term operator/(Term a, Term b) {
  checkBroadcast({a, b});
  Type type = promotedType({a, b});
  if (!isInexact(type.dtype)) type = {DType::float64, {}, Weakness::weak};
  return a.emitter->emit(kDiv, {promoteTo(a, type), promoteKeepingReal(b, type)});
}

Term operator-(Term x) { return x.emitter->emit(kNeg, {checkNumeric(x)}); }
Term operator+(Term a, double b) { return a + bareNumber(*a.emitter, b); }
Term operator-(Term a, double b) { return a - bareNumber(*a.emitter, b); }
Term operator*(Term a, double b) { return a * bareNumber(*a.emitter, b); }
Term operator/(Term a, double b) { return a / bareNumber(*a.emitter, b); }
Term operator-(double a, Term b) { return bareNumber(*b.emitter, a) - b; }

Term square(Term x) { return isBoolean(x) ? cast(x, DType::int32) : x * x; }

Terms factorsOf(Term x) {
  const Term first = operandOf(x, kMul, 0);
  return first ? Terms{first, operandOf(x, kMul, 1)} : Terms{};
}

Term minimum(Term a, Term b) {
  if (isBoolean(a) && isBoolean(b)) return logicalAnd(a, b);
  checkAllReal({a, b});
  return applyPromoted(kMinimum, {a, b});
}

Term maximum(Term a, Term b) {
  if (isBoolean(a) && isBoolean(b)) return logicalOr(a, b);
  checkAllReal({a, b});
  return applyPromoted(kMaximum, {a, b});
}

void addArithmeticOps(OpTable& table) {
  table.topic = Topic::arithmetic;
  table.add({&kAdd, &kSub, &kNeg, &kMul, &kDiv, &kMinimum, &kMaximum});
  table.addBinary("add", "`a + b`. Integers wrap at 32 bits.", expandBinary<(operator+)>).wrapping =
      Wrapping::arithmetic;
  table.addBinary("sub", "`a - b`. Integers wrap at 32 bits.", expandBinary<(operator-)>).wrapping =
      Wrapping::arithmetic;
  table.addBinary("mul", "`a * b`. Integers wrap at 32 bits.", expandBinary<(operator*)>).wrapping =
      Wrapping::arithmetic;
  table.addBinary("div", "`a / b`, as a float even for integers.", expandBinary<(operator/)>);
  table.addUnary("neg", "`-x`.", expandUnary<(operator-)>).wrapping = Wrapping::arithmetic;
  table.addUnary("square", "`x * x`. Integers wrap at 32 bits.", expandUnary<square>).wrapping =
      Wrapping::arithmetic;
  table.addBinary("minimum", "The smaller of `a` and `b`, or NaN if either is.", expandBinary<minimum>);
  table.addBinary("maximum", "The larger of `a` and `b`, or NaN if either is.", expandBinary<maximum>);
  table.add("clip", "`x`, held between `min` and `max`. A side that is left out is open.",
            {kOperandX, optionalParameter("min", ParameterKind::tensor),
             optionalParameter("max", ParameterKind::tensor)},
            expandClip);
}

}  // namespace gyre::core
