// Casts, and the promotion that decides which are needed.
#include <cmath>

#include "ops/elementwise.hpp"
#include "ops/internal.hpp"

namespace gyre::core {
namespace {

Type inferCast(const std::vector<Type>& operands, const Attrs& attrs) {
  return {attrs.dtype("dtype"), operands[0].shape};
}

Element lowerCast(KernelBuilder& kernel, const Elements& operands, const Signature& use) {
  const Element x = operands[0];
  const DType part = realOf(use.result.dtype);
  const Register re = kernel.cast(x.re, part);
  if (isComplex(use.result.dtype)) {
    return {re, x.isComplex() ? kernel.cast(x.im, part) : kernel.constant(part, 0)};
  }
  if (part == DType::boolean && x.isComplex()) return {kernel.op(Opcode::bitOr, re, kernel.cast(x.im, part))};
  return {re};
}

Term simplifyCast(const Application& use) {
  const Term x = use.operands[0];
  const DType dtype = use.attrs.dtype("dtype");
  // float64 holds every real value, so a stop there on the way to another float changes nothing.
  if (x.dtype() == DType::float64 && isInexact(dtype)) {
    const Term source = operandOf(x, use.primitive);
    if (source && !isComplex(source.dtype())) return cast(source, dtype);
  }
  return simplifyBroadcasts(use);
}

Term jvpOfCast(const Application&, Term result, const Terms& tangents) {
  return isInexact(result.dtype()) ? cast(tangents[0], result.dtype()) : Term{};
}

void transposeCast(const Application& use, Term cotangent, Cotangents& cotangents) {
  cotangents.add(0, cast(cotangent, use.operands[0].dtype()));
}

constexpr Primitive kCast =
    simplifying(simplifyCast, inferring(inferCast, elementwise("cast", lowerCast, jvpOfCast, transposeCast)));

Term expandAstype(const Arguments& arguments) {
  return cast(arguments.operands[0], arguments.attrs.dtype("dtype"));
}

}  // namespace

Term cast(Term x, DType dtype) {
  if (x.dtype() == dtype) return x.strong();
  return x.emitter->emit(kCast, {x}, Attrs().setDType("dtype", dtype)).strong();
}

Term castExactly(Term x, DType dtype, std::string_view subject) {
  if (isComplex(x.dtype()) && !isComplex(dtype)) {
    refuse(*x.emitter, ErrorCode::type, subject, " is ", x.type(), ", and as ", dtype,
           " it would lose its imaginary part");
  }
  const Term result = cast(x, dtype);
  if (x.dtype() == dtype || x.dtype() == DType::boolean || isInexact(dtype)) return result;
  const Term kept = equal(cast(result, DType::float64), cast(x, DType::float64));
  const std::string need = dtype == DType::boolean ? "0 or 1" : text("a whole number that fits ", dtype);
  return guarded(result, kept, x, ErrorCode::value, text(subject, " must be ", need, ", but is"));
}

Term bareNumber(Emitter& emitter, double value) {
  const bool whole = std::isfinite(value) && value == std::trunc(value);
  return emitter.scalar(DType::float64, value).withWeakness(whole ? Weakness::whole : Weakness::weak);
}

Type promotedType(const Terms& terms) {
  std::optional<DType> precision;  // of the widest strong float or complex number
  std::optional<DType> integer;
  bool complex = false;
  bool weak = false;
  bool whole = false;
  for (const Term& term : terms) {
    const DType dtype = term.dtype();
    complex = complex || isComplex(dtype);
    if (term.weakness == Weakness::whole) {
      whole = true;
    } else if (term.weakness == Weakness::weak) {
      weak = true;
    } else if (isInexact(dtype)) {
      if (precision != DType::float64) precision = realOf(dtype);
    } else if (dtype != DType::boolean) {
      // No integer type holds both int32 and uint32.
      weak = weak || (integer && integer != dtype);
      integer = dtype;
    }
  }
  if (precision) return {complex ? complexOf(*precision) : *precision, {}};
  if (weak || (whole && !integer)) {
    return {complex ? DType::complex128 : DType::float64, {}, Weakness::weak};
  }
  return {integer.value_or(DType::boolean), {}};
}

Term promoteTo(Term x, const Type& type) {
  return castExactly(x, type.dtype, "a number next to an integer tensor").withWeakness(type.weakness);
}

Term promoteKeepingReal(Term x, Type type) {
  if (!isComplex(x.dtype())) type.dtype = realOf(type.dtype);
  return promoteTo(x, type);
}

Terms promote(Terms terms) {
  const Type type = promotedType(terms);
  for (Term& term : terms) term = promoteTo(term, type);
  return terms;
}

Term toInexact(Term x) {
  if (isInexact(x.dtype()) && x.weakness != Weakness::whole) return x;
  return cast(x, DType::float64).withWeakness(Weakness::weak);
}

Term toComplex(Term x) {
  const Term inexact = toInexact(x);
  return cast(inexact, complexOf(inexact.dtype())).withWeakness(inexact.weakness);
}

void fitForStoring(Term& x, Term& value) {
  if (x.weakness == Weakness::strong) {
    if (isComplex(value.dtype()) && !isComplex(x.dtype())) {
      refuse(*x.emitter, ErrorCode::type, "the value ", value.type(), " would lose its imaginary part in ",
             x.type());
    }
    value = castExactly(value, x.dtype(), "the value");
    return;
  }
  const Terms promoted = promote({toInexact(x), value});
  x = promoted[0];
  value = promoted[1];
}

void addCastOps(OpTable& table) {
  table.topic = Topic::shapes;
  table.add({&kCast});
  table
      .add("astype", "`x` as another type. Floats become integers by cutting off the fraction.",
           {kOperandX, {"dtype", ParameterKind::dtype}}, expandAstype)
      .wrapping = Wrapping::cast;
}

}  // namespace gyre::core
