// The derivatives of the decompositions, from differentiating the equations that define them. A unitary
// factor Q has the tangent Q Ω, where its *spin* Ω is skew-Hermitian.
//
// The tangent of the values never passes through that of the vectors, which is infinite where two values are
// equal. Divisions by those gaps are `scaledDown`, so that vectors which do not count spoil nothing.
#include "ops/spectral.hpp"

namespace gyre::core {
namespace {

Term rowNumbersOf(Term x) { return asColumnMatrix(iota(*x.emitter, rowsOf(x.shape()))); }
Term columnNumbersOf(Term x) { return iota(*x.emitter, columnsOf(x.shape())); }
Term isOnDiagonal(Term x) { return equal(rowNumbersOf(x), columnNumbersOf(x)); }
Term isBelowDiagonal(Term x) { return less(columnNumbersOf(x), rowNumbersOf(x)); }
Term onlyWhere(Term mask, Term x) { return where(mask, x, zerosLike(x)); }

Term rowsFrom(Term x, Size start, Size count) { return slice(x, x.rank() - 2, start, count); }
Term columnsFrom(Term x, Size start, Size count) { return slice(x, x.rank() - 1, start, count); }
Term sumOfEachColumn(Term x) { return sumAlong(x, x.rank() - 2); }

/// Divides each entry (i, j) by `values[j] - values[i]`, and clears the diagonal.
Term dividedByGaps(Term x, Term values) {
  const Term gaps = where(isOnDiagonal(x), 1, asRowMatrix(values) - asColumnMatrix(values));
  return where(isOnDiagonal(x), 0, scaledDown(x, gaps));
}

/// The rate at which each complex column must turn, besides moving by `tangent`, for its pivot to stay real.
/// No other entry has a greater real part than the pivot, by the measure that chose it.
Term phaseRates(Term vectors, Term tangent) {
  const int axis = vectors.rank() - 2;
  const Term scores =
      real(vectors) / (asColumnMatrix(ramp(*vectors.emitter, rowsOf(vectors.shape()))) + kPivotBias);
  const Term isPivot = equal(scores, asRowMatrix(maxOver(scores, {axis})));
  return asRowMatrix(scaledDown(sumOfEachColumn(onlyWhere(isPivot, imag(tangent))),
                                -sumOfEachColumn(onlyWhere(isPivot, real(vectors)))));
}

/// The tangent of the last columns Q₂ of a complete Q = [Q₁ Q₂], given Q₁'s tangent.
///
/// Orthogonality leaves Q₂ free to spin within itself. But a product of n reflectors fixes all vectors [Z; I]
/// with (Q₁₁ - I) Z = -Q₁₂, and the spin vanishes between those, which settles it. Where a reflector is the
/// identity, Q jumps and Z is undetermined; any small Z then serves whatever depends only on the span of Q₂.
Term tangentOfComplement(Term q, Term ofFirst) {
  constexpr double kLargestDetermined = 1024;
  const Size size = columnsOf(ofFirst.shape());
  const Term first = columnsFrom(q, 0, size), rest = columnsFrom(q, size, columnsOf(q.shape()) - size);
  const Term corner = rowsFrom(first, 0, size);
  const Term solved = solveStacks(where(isOnDiagonal(corner), 1 - corner, -corner), rowsFrom(rest, 0, size));
  const Term z = onlyWhere(less(abs(solved), bareNumber(*q.emitter, kLargestDetermined)), solved);
  const Term spin = multiplyStacks(adjoint(first), ofFirst),
             crossing = multiplyStacks(adjoint(rest), ofFirst);
  const Term mixed = multiplyStacks(rest, adjoint(z));
  return multiplyStacks(mixed - first, adjoint(crossing)) -
         multiplyStacks(multiplyStacks(mixed, spin) + multiplyStacks(rest, crossing), z);
}

/// For a matrix that is not wide, with reduced factors. Gives the tangents of U, the values and V.
Terms tangentsOfTallSvd(Term u, Term values, Term v, Term da) {
  const Term moved = multiplyStacks(da, v);
  // This is Ωᵤ S + dS - S Ωᵥ. Its Hermitian part gives the sum of the spins, and the rest their difference.
  const Term inner = multiplyStacks(adjoint(u), moved);
  const Term common = dividedByGaps((inner + adjoint(inner)) * 0.5, values);
  const Term sums = asRowMatrix(values) + asColumnMatrix(values);
  const Term skew = (inner - adjoint(inner)) * 0.5;
  const Term opposed = isComplex(u.dtype()) ? scaledDown(skew, sums)
                                            : where(isOnDiagonal(skew), 0,
                                                    scaledDown(skew, where(isOnDiagonal(skew), 1, sums)));
  Term du = multiplyStacks(u, common + opposed), dv = multiplyStacks(v, common - opposed);
  if (rowsOf(u.shape()) > columnsOf(u.shape()))
    du = du + scaledDown(moved - multiplyStacks(u, inner), asRowMatrix(values));
  if (isComplex(u.dtype())) {
    const Term rates = phaseRates(v, dv);
    du = du + timesI(u) * rates;
    dv = dv + timesI(v) * rates;
  }
  return {du, sumOfEachColumn(realInner(u, moved)), dv};
}

}  // namespace

Term asRowMatrix(Term vectors) { return raiseRank(vectors, vectors.rank() + 1, vectors.rank() - 1); }
Term asColumnMatrix(Term vectors) { return raiseRank(vectors, vectors.rank() + 1, vectors.rank()); }

// With R₁ the square part of R, Q* dA₁ inv(R₁) is Ω + dR₁ inv(R₁). The second term is an upper triangle with
// a real diagonal, so the rest gives Ω.
Terms tangentsOfQr(const Terms& factors, Term da) {
  const Size rows = rowsOf(da.shape()), size = min(rows, columnsOf(da.shape()));
  const Term q = columnsFrom(factors[0], 0, size), r = rowsFrom(factors[1], 0, size);
  const Term divided = transposeMatrices(solveTriangle(
      columnsFrom(r, 0, size), transposeMatrices(columnsFrom(da, 0, size)), {.transposed = true}));
  const Term inner = multiplyStacks(adjoint(q), divided);
  const Term half = where(isOnDiagonal(inner), inner * 0.5, onlyWhere(isBelowDiagonal(inner), inner));
  const Term spin = half - adjoint(half);
  const Term dq = rows > size ? divided - multiplyStacks(q, inner - spin) : multiplyStacks(q, spin);
  const Term dr = where(isBelowDiagonal(r), 0, multiplyStacks(adjoint(q), da) - multiplyStacks(spin, r));
  if (columnsOf(factors[0].shape()) == size) return {dq, dr};
  return {concat({dq, tangentOfComplement(factors[0], dq)}, dq.rank() - 1), resize(dr, dr.rank() - 2, rows)};
}

// V* dA V is dW + Ω W - W Ω. Like the value, this reads the lower triangle alone.
Terms tangentsOfEigh(const Terms& factors, Term da) {
  const Term v = factors[1];
  const Term half = where(isOnDiagonal(da), da * 0.5, onlyWhere(isBelowDiagonal(da), da));
  const Term moved = multiplyStacks(half + adjoint(half), v);
  const Term dv = multiplyStacks(v, dividedByGaps(multiplyStacks(adjoint(v), moved), factors[0]));
  return {sumOfEachColumn(realInner(v, moved)),
          isComplex(v.dtype()) ? dv + timesI(v) * phaseRates(v, dv) : dv};
}

// As in the step, a wide matrix is the adjoint of a tall one, and a complete U ends as that matrix's Q does.
Terms tangentsOfSvd(Term a, const Terms& factors, Term da) {
  const bool isWide = rowsOf(a.shape()) < columnsOf(a.shape());
  const Term u = isWide ? adjoint(factors[2]) : factors[0], v = isWide ? factors[0] : adjoint(factors[2]);
  const Term tangent = isWide ? adjoint(da) : da;
  const Size size = columnsOf(v.shape()), extra = columnsOf(u.shape()) - size;
  const Terms reduced = tangentsOfTallSvd(columnsFrom(u, 0, size), factors[1], v, tangent);
  Term du = reduced[0];
  if (extra > 0) {
    const Terms complete = decomposed(isWide ? adjoint(a) : a, Decomposition::qr, VectorSet::complete);
    du = concat({du, columnsFrom(tangentsOfQr(complete, tangent)[0], size, extra)}, du.rank() - 1);
  }
  return {isWide ? reduced[2] : du, reduced[1], adjoint(isWide ? du : reduced[2])};
}

// inv(V) dA V is dW + C W - W C, where dV is V C.
Terms tangentsOfEig(const Terms& factors, Term da) {
  const Term v = factors[1];
  const Term inner = solveStacks(v, multiplyStacks(toComplex(da), v));
  return {sumOfEachColumn(onlyWhere(isOnDiagonal(inner), inner)),
          multiplyStacks(v, dividedByGaps(inner, factors[0]))};
}

}  // namespace gyre::core
