// Complex numbers and their parts.
#include "ops/elementwise.hpp"
#include "ops/internal.hpp"

namespace gyre::core {
namespace {

using element::Complex;
using element::partsOf;

// complex

Element lowerComplex(KernelBuilder&, const Elements& operands, const Signature&) {
  return {operands[0].re, operands[1].re};
}

void transposeComplex(const Application& use, Term cotangent, Cotangents& cotangents) {
  if (cotangents.isLinear(0)) addBroadcastCotangent(use, 0, real(cotangent), cotangents);
  if (cotangents.isLinear(1)) addBroadcastCotangent(use, 1, imag(cotangent), cotangents);
}

constexpr Primitive kComplex =
    inferring(inferComplex, elementwise("complex", lowerComplex, jvpOfLinear, transposeComplex));

// real and imag: part 0 and part 1

template <size_t part>
constexpr Primitive partPrimitive(const char* name) {
  Primitive primitive = elementwise(
      name,
      [](KernelBuilder&, const Elements& z, const Signature&) {
        return Element{part == 0 ? z[0].re : z[0].im};
      },
      jvpOfLinear,
      [](const Application& use, Term cotangent, Cotangents& cotangents) {
        const Term zero = use.emitter.scalar(cotangent.dtype(), 0);
        cotangents.add(0, part == 0 ? makeComplex(cotangent, zero) : makeComplex(zero, cotangent));
      });
  primitive.infer = inferRealPart;
  primitive.simplify = [](const Application& use) {
    const Term source = operandOf(use.operands[0], kComplex, part);
    return source ? broadcastTo(source, use.operands[0].shape()) : simplifyBroadcasts(use);
  };
  return primitive;
}

constexpr Primitive kReal = partPrimitive<0>("real");
constexpr Primitive kImag = partPrimitive<1>("imag");

// conj

Element lowerConj(KernelBuilder& kernel, const Elements& operands, const Signature&) {
  return {operands[0].re, kernel.op(Opcode::neg, operands[0].im)};
}

Term simplifyConj(const Application& use) {
  const Term source = operandOf(use.operands[0], use.primitive);
  return source ? source : simplifyBroadcasts(use);
}

void transposeConj(const Application&, Term cotangent, Cotangents& cotangents) {
  cotangents.add(0, conj(cotangent));
}

constexpr Primitive kConj =
    simplifying(simplifyConj, elementwise("conj", lowerConj, jvpOfLinear, transposeConj));

// realInner

Element lowerRealInner(KernelBuilder& kernel, const Elements& operands, const Signature&) {
  const Complex a = partsOf(kernel, operands[0]);
  const Complex b = partsOf(kernel, operands[1]);
  return (a.re * b.re + a.im * b.im).element();
}

Term jvpOfRealInner(const Application& use, Term result, const Terms& tangents) {
  const Terms& z = use.operands;
  if (z[0].value == z[1].value && tangents[0].value == tangents[1].value)
    return scaledInner(tangents[0], z[0]) * 2;
  const Term first = tangents[0] ? scaledInner(tangents[0], z[1]) : Term{};
  return addTangents(first, tangents[1] ? scaledInner(tangents[1], z[0]) : Term{}, result);
}

void transposeRealInner(const Application& use, Term cotangent, Cotangents& cotangents) {
  const size_t linear = cotangents.isLinear(0) ? 0 : 1;
  addBroadcastCotangent(use, linear, cotangent * use.operands[1 - linear], cotangents);
}

// abs

Element lowerAbs(KernelBuilder& kernel, const Elements& operands, const Signature&) {
  const Element x = operands[0];
  return {x.isComplex() ? kernel.op(Opcode::hypot, x.re, x.im) : kernel.op(Opcode::abs, x.re)};
}

Term jvpOfAbs(const Application& use, Term result, const Terms& tangents) {
  const Term x = use.operands[0];
  if (!isComplex(x.dtype())) return scaled(tangents[0], sign(x));
  // The quotient's own derivative would cancel near an axis.
  return scaledInner(tangents[0], withDerivativesOf(phasor(x), stopGradient(x / nonZero(result))));
}

constexpr Primitive kAbs = inferring(inferRealPart, elementwise("abs", lowerAbs, jvpOfAbs));

/// Looks through at most `depth` products, so that a long chain does not take quadratic time.
Term coefficientOfI(Term z, int depth) {
  Emitter& emitter = *z.emitter;
  if (const auto value = emitter.uniformValue(z)) {
    if (value->real() != 0) return {};
    return broadcastTo(emitter.scalar(realOf(z.dtype()), value->imag()), z.shape());
  }
  if (const Term re = operandOf(z, kComplex, 0)) {
    return emitter.uniformValue(re) == 0.0 ? broadcastTo(operandOf(z, kComplex, 1), z.shape()) : Term{};
  }
  Terms factors = depth > 0 ? factorsOf(z) : Terms{};
  if (factors.empty() || isComplex(factors[0].dtype()) == isComplex(factors[1].dtype())) return {};
  if (isComplex(factors[0].dtype())) std::swap(factors[0], factors[1]);
  const Term coefficient = coefficientOfI(factors[1], depth - 1);
  return coefficient ? factors[0] * coefficient : Term{};
}

}  // namespace

constexpr Primitive kRealInner =
    inferring(inferRealPart, elementwise("realInner", lowerRealInner, jvpOfRealInner, transposeRealInner));

Term makeComplex(Term re, Term im) {
  checkAllReal({re, im});
  checkBroadcast({re, im});
  return applyPromoted(kComplex, {toInexact(re), toInexact(im)});
}

Term real(Term x) { return isComplex(x.dtype()) ? x.emitter->emit(kReal, {x}) : x; }
Term imag(Term x) { return isComplex(x.dtype()) ? x.emitter->emit(kImag, {x}) : zerosLike(x); }
Term conj(Term x) { return isComplex(x.dtype()) ? x.emitter->emit(kConj, {x}) : x; }

Term abs(Term x) {
  return x.dtype() == DType::boolean || x.dtype() == DType::uint32 ? x : x.emitter->emit(kAbs, {x});
}

Term realInner(Term a, Term b) {
  return isComplex(a.dtype()) && isComplex(b.dtype()) ? applyPromoted(kRealInner, {a, b}) : real(a) * real(b);
}

Term beforeAbs(Term x) { return operandOf(x, kAbs); }

Term coefficientOfI(Term z) {
  constexpr int kMostProducts = 4;
  return coefficientOfI(z, kMostProducts);
}

void addComplexOps(OpTable& table) {
  table.topic = Topic::functions;
  table.add({&kComplex, &kReal, &kImag, &kConj, &kRealInner, &kAbs});
  table.add("complex", "`re + i·im`.", {operandParameter("re"), operandParameter("im")},
            expandBinary<makeComplex>);
  table.addUnary("real", "The real part.", expandUnary<real>);
  table.addUnary("imag", "The imaginary part.", expandUnary<imag>);
  table.addUnary("conj", "The complex conjugate.", expandUnary<conj>);
  table.topic = Topic::arithmetic;
  table.addUnary("abs", "The magnitude, which is real. Its gradient at 0 is 0.", expandUnary<abs>).wrapping =
      Wrapping::arithmetic;
}

}  // namespace gyre::core
