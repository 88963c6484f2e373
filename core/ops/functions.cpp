// Smooth functions. Each entry of kFunctions is both a primitive and a public op of one argument.
#include <algorithm>
#include <numbers>

#include "ops/elementwise.hpp"

namespace gyre::core {
namespace {

using element::Complex;
using element::Real;

/// The tangent of `y = f(x)`, given the tangent `t` of `x`.
using TangentRule = Term (*)(Term t, Term x, Term y);

struct SmoothFunction : Primitive {
  const char* description;
  TangentRule tangent;
  bool takesComplex;
};

Term jvpOfFunction(const Application& use, Term result, const Terms& tangents) {
  return static_cast<const SmoothFunction&>(use.primitive).tangent(tangents[0], use.operands[0], result);
}

constexpr SmoothFunction realFunction(const char* name, const char* description, ElementRule element,
                                      TangentRule tangent) {
  return {expensive(elementwise(name, element, jvpOfFunction)), description, tangent, false};
}

template <Opcode opcode, Complex (*onComplex)(Complex)>
constexpr SmoothFunction holomorphic(const char* name, const char* description, TangentRule tangent) {
  const ElementRule lower = [](KernelBuilder& kernel, const Elements& operands, const Signature&) {
    if (operands[0].isComplex()) return onComplex(element::partsOf(kernel, operands[0])).element();
    return lowerByParts(opcode, kernel, operands);
  };
  SmoothFunction function = realFunction(name, description, lower, tangent);
  function.takesComplex = true;
  return function;
}

Term sin(Term x);
Term sinh(Term x);
Term cosh(Term x);

/// For complex `x` the tangent nears ±i, and the sum would cancel.
Term tanSlope(Term x, Term tangent) {
  return isComplex(x.dtype()) ? tanhSlope(timesI(x)) : square(tangent) + 1;
}

Term simplifyExp(const Application& use) {
  const Term angle = isComplex(use.operands[0].dtype()) ? coefficientOfI(use.operands[0]) : Term{};
  return angle ? cis(angle) : simplifyBroadcasts(use);
}

Element lowerSigmoid(KernelBuilder& kernel, const Elements& operands, const Signature&) {
  const Real x{&kernel, operands[0].re};
  const Real decay = (-abs(x)).op(Opcode::exp);
  return (select(x < 0, decay, x.like(1)) / (decay + 1)).element();
}

constexpr SmoothFunction kFunctions[] = {
    holomorphic<Opcode::sqrt, element::sqrt>("sqrt", "The square root; for complex `x`, the principal one.",
                                             [](Term t, Term, Term y) { return scaledDown(t, y + y); }),
    simplifying(simplifyExp,
                holomorphic<Opcode::exp, element::exp>("exp", "e to the power `x`, real or complex.",
                                                       [](Term t, Term, Term y) { return scaled(t, y); })),
    holomorphic<Opcode::expm1, element::expm1>("expm1", "`exp(x) - 1`, accurate near 0.",
                                               [](Term t, Term x, Term) { return scaled(t, exp(x)); }),
    holomorphic<Opcode::log, element::log>("log", "The natural logarithm, real or complex.",
                                           [](Term t, Term x, Term) { return scaledDown(t, x); }),
    holomorphic<Opcode::log1p, element::log1p>("log1p", "`log(1 + x)`, accurate near 0.",
                                               [](Term t, Term x, Term) { return scaledDown(t, x + 1); }),
    holomorphic<Opcode::log2, element::log2>(
        "log2", "The logarithm to base 2.",
        [](Term t, Term x, Term) { return scaledDown(t * std::numbers::log2e, x); }),
    holomorphic<Opcode::log10, element::log10>(
        "log10", "The logarithm to base 10.",
        [](Term t, Term x, Term) { return scaledDown(t * std::numbers::log10e, x); }),
    holomorphic<Opcode::sin, element::sin>("sin", "The sine.",
                                           [](Term t, Term x, Term) { return scaled(t, cos(x)); }),
    holomorphic<Opcode::cos, element::cos>("cos", "The cosine.",
                                           [](Term t, Term x, Term) { return scaled(t, -sin(x)); }),
    holomorphic<Opcode::tan, element::tan>("tan", "The tangent.",
                                           [](Term t, Term x, Term y) { return scaled(t, tanSlope(x, y)); }),
    holomorphic<Opcode::asin, element::asin>("asin", "The inverse sine.",
                                             [](Term t, Term x, Term) { return scaled(t, asinSlope(x)); }),
    holomorphic<Opcode::acos, element::acos>("acos", "The inverse cosine.",
                                             [](Term t, Term x, Term) { return scaled(t, -asinSlope(x)); }),
    holomorphic<Opcode::atan, element::atan>("atan", "The inverse tangent.",
                                             [](Term t, Term x, Term) { return scaled(t, atanSlope(x)); }),
    holomorphic<Opcode::sinh, element::sinh>("sinh", "The hyperbolic sine.",
                                             [](Term t, Term x, Term) { return scaled(t, cosh(x)); }),
    holomorphic<Opcode::cosh, element::cosh>("cosh", "The hyperbolic cosine.",
                                             [](Term t, Term x, Term) { return scaled(t, sinh(x)); }),
    holomorphic<Opcode::tanh, element::tanh>("tanh", "The hyperbolic tangent.",
                                             [](Term t, Term x, Term) { return scaled(t, tanhSlope(x)); }),
    realFunction("sigmoid", "`1 / (1 + exp(-x))`.", lowerSigmoid,
                 [](Term t, Term x, Term) { return scaled(t, tanhSlope(x * 0.5) * 0.25); }),
};

Term applyFunction(std::string_view name, Term x) {
  const SmoothFunction& function =
      *std::find_if(std::begin(kFunctions), std::end(kFunctions),
                    [&](const SmoothFunction& entry) { return name == entry.name; });
  return x.emitter->emit(function, {toInexact(function.takesComplex ? x : checkReal(x))});
}

Term sin(Term x) { return applyFunction("sin", x); }
Term sinh(Term x) { return applyFunction("sinh", x); }
Term cosh(Term x) { return applyFunction("cosh", x); }

}  // namespace

Term sqrt(Term x) { return applyFunction("sqrt", x); }
Term exp(Term x) { return applyFunction("exp", x); }
Term log(Term x) { return applyFunction("log", x); }
Term log1p(Term x) { return applyFunction("log1p", x); }
Term cos(Term x) { return applyFunction("cos", x); }
Term tanh(Term x) { return applyFunction("tanh", x); }

void addFunctionOps(OpTable& table) {
  table.topic = Topic::functions;
  for (const SmoothFunction& function : kFunctions) {
    table.add({&function});
    table.addUnary(function.name, function.description, [](const Arguments& arguments) {
      return applyFunction(arguments.op.name, arguments.operands[0]);
    });
  }
}

}  // namespace gyre::core
