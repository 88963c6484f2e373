// What the decompositions (spectral.cpp), their derivatives (spectral_rules.cpp) and least squares
// (least_squares.cpp) share.
#pragma once

#include "ops/matrices.hpp"

namespace gyre::core {

/// The results of the primitive, for an inexact stack.
Terms decomposed(Term a, Decomposition kind, VectorSet wanted = VectorSet::reduced);
/// `a` as an inexact stack, unless it has fewer than two axes.
Term checkMatrices(Term a);

/// Each vector of a stack as a matrix of one row, or of one column.
Term asRowMatrix(Term vectors);
Term asColumnMatrix(Term vectors);

// The tangents of all that `decomposed` gives with vectors, which is `factors`, for the tangent `da`.

Terms tangentsOfQr(const Terms& factors, Term da);
Terms tangentsOfEigh(const Terms& factors, Term da);
Terms tangentsOfSvd(Term a, const Terms& factors, Term da);
/// The vectors' tangent keeps neither their length nor their phase. It serves only the higher derivatives of
/// the values, which depend on neither.
Terms tangentsOfEig(const Terms& factors, Term da);

void addLeastSquaresOps(OpTable& table);

}  // namespace gyre::core
