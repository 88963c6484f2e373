// Comparisons, truth values and `where`.
#include <limits>

#include "ops/chosen_writes.hpp"
#include "ops/elementwise.hpp"

namespace gyre::core {
namespace {

/// Complex numbers are compared by parts, and the two answers joined.
template <Opcode opcode, Opcode joining>
Element lowerEquality(KernelBuilder& kernel, const Elements& operands, const Signature&) {
  const Element parts = lowerByParts(opcode, kernel, operands);
  return {parts.isComplex() ? kernel.op(joining, parts.re, parts.im) : parts.re};
}

constexpr Primitive comparison(const char* name, ElementRule element) {
  return inferring(inferPredicate, elementwise(name, element));
}

constexpr Primitive kEqual = comparison("equal", lowerEquality<Opcode::equal, Opcode::bitAnd>);
constexpr Primitive kNotEqual = comparison("notEqual", lowerEquality<Opcode::notEqual, Opcode::bitOr>);
constexpr Primitive kLess = comparison("less", lowerTo<Opcode::less>);
constexpr Primitive kLessEqual = comparison("lessEqual", lowerTo<Opcode::lessEqual>);

/// `neutral` is the truth value that leaves the other operand as it is.
template <int neutral>
Term simplifyConnective(const Application& use) {
  if (isConstant(use.operands[0], neutral)) return use.operands[1];
  if (isConstant(use.operands[1], neutral)) return use.operands[0];
  return simplifyBroadcasts(use);
}

constexpr Primitive kAnd = simplifying(simplifyConnective<1>, elementwise("and", lowerTo<Opcode::bitAnd>));
constexpr Primitive kOr = simplifying(simplifyConnective<0>, elementwise("or", lowerTo<Opcode::bitOr>));
constexpr Primitive kNot = elementwise("not", lowerTo<Opcode::bitNot>);

// select

Element lowerSelect(KernelBuilder& kernel, const Elements& operands, const Signature&) {
  const Register pred = operands[0].re;
  const Element a = operands[1];
  const Element b = operands[2];
  const Register re = kernel.op(Opcode::select, pred, a.re, b.re);
  return {re, a.isComplex() ? kernel.op(Opcode::select, pred, a.im, b.im) : kNoRegister};
}

Term simplifySelect(const Application& use) {
  for (const bool truth : {false, true}) {
    if (!isConstant(use.operands[0], truth ? 1 : 0)) continue;
    const Term chosen = use.operands[truth ? 1 : 2];
    const Shape shape = checkBroadcast(use.operands);
    if (chosen.shape() == shape) return chosen;
  }
  if (const Term smaller = simplifyBroadcasts(use)) return smaller;
  return chooseAmongWrites(use.operands[0], use.operands[1], use.operands[2]);
}

Term jvpOfSelect(const Application& use, Term result, const Terms& tangents) {
  const Term zero = use.emitter.scalar(result.dtype(), 0);
  const Term chosen =
      where(use.operands[0], tangents[1] ? tangents[1] : zero, tangents[2] ? tangents[2] : zero);
  return broadcastTo(chosen, result.shape());
}

void transposeSelect(const Application& use, Term cotangent, Cotangents& cotangents) {
  const Term pred = use.operands[0];
  const Term zero = use.emitter.scalar(cotangent.dtype(), 0);
  if (cotangents.isLinear(1)) addBroadcastCotangent(use, 1, where(pred, cotangent, zero), cotangents);
  if (cotangents.isLinear(2)) addBroadcastCotangent(use, 2, where(pred, zero, cotangent), cotangents);
}

/// A whole number that might not fit the integer type beside it is compared as a float, which is exact.
Term comparable(Term x, Term other) {
  if (x.weakness != Weakness::whole || !isInteger(other.dtype())) return x;
  const auto value = x.emitter->uniformValue(x);
  const double least = other.dtype() == DType::int32 ? INT32_MIN : 0;
  return value && value->real() >= least && value->real() <= least + UINT32_MAX ? x : toInexact(x);
}

Term compare(const Primitive& primitive, Term a, Term b) {
  return applyPromoted(primitive, {comparable(a, b), comparable(b, a)});
}

/// Checks the operands in the order in which they were written.
Term compareOrder(const Primitive& primitive, Term a, Term b, bool reversed) {
  checkAllReal({a, b});
  checkBroadcast({a, b});
  return reversed ? compare(primitive, b, a) : compare(primitive, a, b);
}

Term greater(Term a, Term b) { return compareOrder(kLess, a, b, true); }
Term greaterEqual(Term a, Term b) { return compareOrder(kLessEqual, a, b, true); }

Term connect(const Primitive& primitive, Term a, Term b) {
  checkBroadcast({a, b});
  return a.emitter->emit(primitive, {cast(a, DType::boolean), cast(b, DType::boolean)});
}

Term exactlyOne(Term a, Term b) {
  checkBroadcast({a, b});
  const Term first = cast(a, DType::boolean);
  return notEqual(first, cast(b, DType::boolean));
}

Term hasInfinitePart(Term x) {
  if (isComplex(x.dtype())) return logicalOr(hasInfinitePart(real(x)), hasInfinitePart(imag(x)));
  return equal(abs(toInexact(x)), std::numeric_limits<double>::infinity());
}

/// `x` is real.
Term withFiniteEntries(Term x, const Arguments& arguments) {
  const double largest =
      isDouble(x.dtype()) ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  Term result = x;
  const auto replace = [&](Term isReplaced, const char* name, double otherwise) {
    const Term given = arguments.tensor(name);
    const Term value = given ? checkReal(given) : bareNumber(arguments.emitter, otherwise);
    result = where(isReplaced, checkBroadcastTo(promoteTo(value, x.type()), x.shape(), name), result);
  };
  replace(isNaN(x), "nan", 0);
  replace(equal(x, std::numeric_limits<double>::infinity()), "posinf", largest);
  replace(equal(x, -std::numeric_limits<double>::infinity()), "neginf", -largest);
  return result;
}

Term expandNanToNum(const Arguments& arguments) {
  const Term x = firstOperand(arguments);
  if (!isComplex(x.dtype())) return isFloat(x.dtype()) ? withFiniteEntries(x, arguments) : x;
  const Term re = withFiniteEntries(real(x), arguments);
  return makeComplex(re, withFiniteEntries(imag(x), arguments));
}

Term expandIsClose(const Arguments& arguments) {
  const Term relative = checkReal(arguments.tensor("rtol")), absolute = checkReal(arguments.tensor("atol"));
  checkBroadcast(arguments.operands);
  const Terms both = promote({toInexact(arguments.operands[0]), toInexact(arguments.operands[1])});
  const Term a = both[0], b = both[1], allowed = absolute + relative * abs(b);
  const Term isNear = lessEqual(abs(a - b), allowed);
  const Term isClose = logicalOr(logicalAnd(isNear, isFinite(b)), equal(a, b));
  return arguments.attrs.flag("equalNan") ? logicalOr(isClose, logicalAnd(isNaN(a), isNaN(b))) : isClose;
}

Term expandAllClose(const Arguments& arguments) {
  const Composite& all = compositeNamed("all");
  return all.expand({arguments.emitter, all, {expandIsClose(arguments)}, Attrs()});
}

Term expandWhere(const Arguments& arguments) {
  return where(arguments.operands[0], arguments.operands[1], arguments.operands[2]);
}

}  // namespace

constexpr Primitive kSelect =
    simplifying(simplifySelect, elementwise("select", lowerSelect, jvpOfSelect, transposeSelect));

Term equal(Term a, Term b) { return compare(kEqual, a, b); }
Term equal(Term a, double b) { return equal(a, bareNumber(*a.emitter, b)); }
Term notEqual(Term a, Term b) { return compare(kNotEqual, a, b); }
Term less(Term a, Term b) { return compareOrder(kLess, a, b, false); }
Term lessEqual(Term a, Term b) { return compareOrder(kLessEqual, a, b, false); }
Term logicalAnd(Term a, Term b) { return connect(kAnd, a, b); }
Term logicalOr(Term a, Term b) { return connect(kOr, a, b); }
Term logicalNot(Term a) { return a.emitter->emit(kNot, {cast(a, DType::boolean)}); }
Term isNaN(Term x) { return notEqual(x, x); }

Term isFinite(Term x) {
  if (isComplex(x.dtype())) return logicalAnd(isFinite(real(x)), isFinite(imag(x)));
  return less(abs(toInexact(x)), bareNumber(*x.emitter, std::numeric_limits<double>::infinity()));
}

Term where(Term pred, Term a, Term b) {
  checkBroadcast({pred, a, b});
  const Terms choices = promote({a, b});
  return pred.emitter->emit(kSelect, {cast(pred, DType::boolean), choices[0], choices[1]});
}

Term where(Term pred, double a, Term b) { return where(pred, bareNumber(*b.emitter, a), b); }
Term nonZero(Term x) { return where(equal(x, 0), 1, x); }

void addLogicOps(OpTable& table) {
  table.topic = Topic::logic;
  table.add({&kEqual, &kNotEqual, &kLess, &kLessEqual, &kAnd, &kOr, &kNot, &kSelect});
  table.addBinary("equal", "`a == b`.", expandBinary<equal>);
  table.addBinary("notEqual", "`a != b`.", expandBinary<notEqual>);
  table.addBinary("less", "`a < b`.", expandBinary<less>);
  table.addBinary("lessEqual", "`a <= b`.", expandBinary<lessEqual>);
  table.addBinary("greater", "`a > b`.", expandBinary<greater>);
  table.addBinary("greaterEqual", "`a >= b`.", expandBinary<greaterEqual>);
  table.addBinary("logicalAnd", "Whether both are true.", expandBinary<logicalAnd>);
  table.addBinary("logicalOr", "Whether either is true.", expandBinary<logicalOr>);
  table.addBinary("logicalXor", "Whether exactly one is true.", expandBinary<exactlyOne>);
  table.addUnary("logicalNot", "Whether `x` is false.", expandUnary<logicalNot>);
  table.addUnary("isNaN", "Whether `x` is NaN.", expandUnary<isNaN>);
  table.addUnary("isFinite", "Whether `x` is neither infinite nor NaN.", expandUnary<isFinite>);
  table.addUnary("isInf", "Whether `x`, or a part of it, is infinite.", expandUnary<hasInfinitePart>);
  table.add("nanToNum", "`x` with numbers in place of NaN and the infinities, in each part if it is complex.",
            {kOperandX, option("nan", ParameterKind::tensor, "What replaces NaN.").byDefault(0),
             option("posinf", ParameterKind::tensor,
                    "What replaces infinity; by default the type's largest number."),
             option("neginf", ParameterKind::tensor,
                    "What replaces minus infinity; by default the type's lowest number.")},
            expandNanToNum);
  const std::initializer_list<Parameter> closeness{
      operandParameter("a"), operandParameter("b"),
      option("rtol", ParameterKind::tensor, "The difference allowed, as a fraction of `abs(b)`.")
          .byDefault(1e-5),
      option("atol", ParameterKind::tensor, "The difference allowed besides.").byDefault(1e-8),
      option("equalNan", ParameterKind::flag, "Counts NaN as close to NaN.").byDefault(false)};
  table.add("isclose", "Whether `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close only to itself.",
            closeness, expandIsClose);
  table.add("allclose", "Whether `isclose` holds for every element.", closeness, expandAllClose);
  table.add("where",
            "`a` where `pred` is true, and `b` elsewhere. Both are computed; `cond` computes only one.",
            {operandParameter("pred"), operandParameter("a"), operandParameter("b")}, expandWhere);
}

}  // namespace gyre::core
