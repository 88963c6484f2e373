// What the files on linear systems share. Operands are stacks of one rank and one inexact dtype.
#pragma once

#include "ops/matrices.hpp"

namespace gyre::core {

// In system_primitives.cpp.

struct LuFactors {
  Term lu;
  Term pivots;  ///< a column
};

LuFactors factorByLu(Term a);
/// The `x` for which the matrix of these factors, or its transpose, times `x` is `b`.
Term solveByLu(const LuFactors& factors, Term b, bool transposed);
/// The `x` for which `a` times `x` is `b`.
Term solveSquare(Term a, Term b);
Term inverseOfSquare(Term a);
Term factorByCholesky(Term a);
void addSystemPrimitives(OpTable& table);

/// A bool matrix that is true on the diagonal.
Term diagonalMask(Emitter& emitter, Size size);
/// As a column. The size is not open.
Term diagonalColumn(Term a);

// The families, each in the file of its name.
void addDeterminantOps(OpTable& table);
void addMatrixExponentialOps(OpTable& table);
void addTridiagonalOps(OpTable& table);

}  // namespace gyre::core
