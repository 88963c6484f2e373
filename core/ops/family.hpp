// Ops come in families, one to a file: the primitives with their rules, then the public ops made of them.
#pragma once

#include <vector>

#include "emit/emitter.hpp"
#include "emit/primitive.hpp"
#include "ops/checks.hpp"
#include "ops/formulas.hpp"
#include "ops/table.hpp"

namespace gyre::core {

/// The first operand, no longer `whole`: only a number as written is that, never an op's result.
Term firstOperand(const Arguments& arguments);

template <Term (*formula)(Term)>
Term expandUnary(const Arguments& arguments) {
  return formula(firstOperand(arguments));
}

template <Term (*formula)(Term, Term)>
Term expandBinary(const Arguments& arguments) {
  return formula(arguments.operands[0], arguments.operands[1]);
}

/// Applies {axis} and {keepdims} around a formula that drops the axes that it is given.
Term applyReduction(const Arguments& arguments, Term (*reduction)(Term, const std::vector<int>&));

template <Term (*reduction)(Term, const std::vector<int>&)>
Term expandReduction(const Arguments& arguments) {
  return applyReduction(arguments, reduction);
}

// Rules that several primitives share.

using InferRule = decltype(Primitive::infer);
using JvpRule = decltype(Primitive::jvp);
using TransposeRule = decltype(Primitive::transpose);

constexpr Primitive namedPrimitive(const char* name, InferRule infer) {
  return {{name, OpKind::primitive}, infer};
}

Type inferSame(const std::vector<Type>& operands, const Attrs& attrs);
/// For a primitive that is linear in all of its operands together.
Term jvpOfLinear(const Application& use, Term result, const Terms& tangents);
/// For one that is linear in each of its two operands.
Term jvpOfBilinear(const Application& use, Term result, const Terms& tangents);
/// For one whose settings do not count axes from the front.
Term batchUnchanged(const Application& use, Size lanes);
/// For one that works along {axis}.
Term batchAlongAxis(const Application& use, Size lanes);
/// `type` as seen by a step that works along one axis.
Lines linesAlong(const Type& type, int axis);
/// The first `axes` axes of the result and of each operand.
Batch leadingAxes(const Signature& use, int axes);
/// The sum of two tangents, either of which may be missing, with the shape of `result`.
Term addTangents(Term first, Term second, Term result);
/// The operand of the node that made `x`, if that node applies `primitive`; otherwise nothing.
Term operandOf(Term x, const Primitive& primitive, size_t index = 0);

}  // namespace gyre::core
