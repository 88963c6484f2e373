// What the families of ops on stacks of matrices share. A stack has rank 2 or more. The operands of a
// primitive have one rank and one dtype, and their batch axes broadcast.
#pragma once

#include "ops/family.hpp"

namespace gyre::core {

// Shapes and checks.

inline Shape batchOf(const Shape& shape) { return shape.axes(0, shape.rank() - 2); }
inline Size rowsOf(const Shape& shape) { return shape[shape.rank() - 2]; }
inline Size columnsOf(const Shape& shape) { return shape.back(); }
/// What the batch axes of all of them broadcast to.
Shape commonBatch(const std::vector<Type>& operands);

/// Of the first operand. The message names them all.
void checkSquare(const Terms& operands);
/// Refuses two sizes of the operands that differ.
void checkAligned(const Terms& operands, Size first, Size second);
void checkNoScalar(Term a, Term b);
/// Applies a formula to two operands as stacks of matrices: a first vector is a row and a second a column,
/// and the result has no axis for them. Messages name the operands as they were `given`.
Term applyToStacks(FunctionRef<Term(Term, Term)> apply, const Terms& given, const Terms& promoted);

/// An expensive step with one result, which `vmap` treats as one more batch axis.
constexpr Primitive matrixPrimitive(const char* name, InferRule infer, decltype(Primitive::step) step,
                                    JvpRule jvp, TransposeRule transpose = nullptr,
                                    decltype(Primitive::simplify) simplify = nullptr) {
  Primitive primitive = namedPrimitive(name, infer);
  primitive.simplify = simplify;
  primitive.jvp = jvp;
  primitive.transpose = transpose;
  primitive.batch = batchUnchanged;
  primitive.step = step;
  primitive.expensive = true;
  return primitive;
}

// Formulas on stacks of one rank and dtype, which check nothing.

/// The conjugate transpose.
Term adjoint(Term x);
/// The matrix product. Integers overflow as in `sum`.
Term multiplyStacks(Term a, Term b);

/// The `x` for which a triangle of `a` times `x` is `b`. It is linear in `b`, and differentiable in both.
Term solveTriangle(Term a, Term b, TriangleForm form);

}  // namespace gyre::core
