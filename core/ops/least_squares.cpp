// `pinv` and `lstsq`. Their values come from the SVD, in double precision. Markers give them Golub and
// Pereyra's derivatives, which need no singular vectors and so hold where singular values are equal.
#include <cmath>

#include "ops/internal_support.hpp"
#include "ops/spectral.hpp"

namespace gyre::core {
namespace {

/// The settings of both markers: singular values up to this fraction of the largest are dropped, and those up
/// to that fraction are rounding errors.
constexpr const char* kRankCutoff = "cutoff";
constexpr const char* kRankNoise = "noise";

struct TruncatedSvd {
  Term u, values, vh;
  Term largest;
  Term isDropped;
  /// Of the values that are kept, and 0 for the others.
  Term reciprocals;

  TruncatedSvd(Term a, const Attrs& cutoffs) {
    const Terms factors = decomposed(a, Decomposition::svd);
    u = factors[0];
    values = factors[1];
    vh = factors[2];
    largest = slice(values, values.rank() - 1, 0, 1);
    isDropped = lessEqual(values, largest * cutoffs.number(kRankCutoff));
    reciprocals = where(isDropped, 0, bareNumber(*a.emitter, 1) / where(isDropped, 1, values));
  }

  /// V inv(S) times `x`.
  Term solveFrom(Term x) const { return multiplyStacks(adjoint(vh), x * asColumnMatrix(reciprocals)); }
};

/// Golub and Pereyra take the dropped values for zeros. This is what the pseudoinverse's tangent gains if
/// they are not, or nothing if the cutoff drops only rounding errors. It joins kept values with dropped ones,
/// which differ.
Term tangentOfTruncation(Term a, Term da, const Attrs& cutoffs) {
  if (!(cutoffs.number(kRankCutoff) > cutoffs.number(kRankNoise))) return {};
  const TruncatedSvd svd(a, cutoffs);
  const Term counts = logicalAnd(svd.isDropped, less(svd.largest * cutoffs.number(kRankNoise), svd.values));
  const Term dropped = where(counts, svd.values, zerosLike(svd.values));
  // Otherwise higher derivatives would pass through the vectors of a matrix that has no need of them.
  const Term dropsNone = asRowMatrix(asColumnMatrix(equal(maxOver(dropped, {dropped.rank() - 1}), 0)));
  const Term uh = adjoint(where(dropsNone, 0, svd.u)), v = adjoint(where(dropsNone, 0, svd.vh));
  const Term reciprocals = asColumnMatrix(svd.reciprocals), ratios = reciprocals * asRowMatrix(dropped);
  const Term weights = ratios * reciprocals * reciprocals / (1 - square(ratios)), crossed = weights * ratios;
  const Term inner = multiplyStacks(uh, multiplyStacks(da, v));
  const Term middle = inner * (weights + transposeMatrices(weights)) +
                      adjoint(inner) * (crossed + transposeMatrices(crossed));
  return multiplyStacks(multiplyStacks(v, middle), uh);
}

/// Operand 0 is the value, and the others are what it is a function of.
constexpr Primitive leastSquaresMarker(const char* name, JvpRule jvp) {
  Primitive primitive = namedPrimitive(name, inferSame);
  primitive.jvp = jvp;
  primitive.batch = [](const Application& use, Size lanes) {
    Terms operands = use.operands;
    operands[0] = broadcastOverLanes(operands[0], lanes);
    return use.emitter.emit(use.primitive, operands, use.attrs);
  };
  primitive.marker = true;
  return primitive;
}

/// dP = -P dA P + (I - P A) dA* P* P + P P* dA* (I - A P), with no product larger than A, which is not wide.
Term tangentOfTallInverse(Term a, Term p, Term da) {
  const Term turned = multiplyStacks(p, da), back = adjoint(turned);
  const Term within = back - multiplyStacks(multiplyStacks(p, a), back) - turned;
  const Term outside = adjoint(da) - multiplyStacks(multiplyStacks(adjoint(da), a), p);
  return multiplyStacks(within, p) + multiplyStacks(multiplyStacks(p, adjoint(p)), outside);
}

Term jvpOfPseudoinverse(const Application& use, Term p, const Terms& tangents) {
  const Term a = use.operands[1], da = tangents[1];
  if (!da) return {};
  const Term dp = rowsOf(a.shape()) < columnsOf(a.shape())
                      ? adjoint(tangentOfTallInverse(adjoint(a), adjoint(p), adjoint(da)))
                      : tangentOfTallInverse(a, p, da);
  return addTangents(dp, tangentOfTruncation(a, da, use.attrs), p);
}

constexpr Primitive kPseudoinverse = leastSquaresMarker("pinv", jvpOfPseudoinverse);

Term pseudoinverse(Term a, const Attrs& cutoffs) {
  const TruncatedSvd svd(a, cutoffs);
  return a.emitter->emit(kPseudoinverse, {stopGradient(svd.solveFrom(adjoint(svd.u))), a}, cutoffs);
}

/// dx = P db + dP b, with each product of dP applied to a column.
Term jvpOfLeastSquares(const Application& use, Term x, const Terms& tangents) {
  const Term a = use.operands[1], b = use.operands[2], da = tangents[1], db = tangents[2];
  if (!da && !db) return {};
  const Term p = pseudoinverse(a, use.attrs);
  if (!da) return addTangents(multiplyStacks(p, db), {}, x);
  const Term free = multiplyStacks(adjoint(da), multiplyStacks(adjoint(p), x));
  const Term byResidual = multiplyStacks(adjoint(p), multiplyStacks(adjoint(da), b - multiplyStacks(a, x)));
  const Term change = byResidual - multiplyStacks(da, x) - multiplyStacks(a, free);
  const Term truncation = tangentOfTruncation(a, da, use.attrs);
  return addTangents(multiplyStacks(p, db ? change + db : change) + free,
                     truncation ? multiplyStacks(truncation, b) : Term{}, x);
}

constexpr Primitive kLeastSquares = leastSquaresMarker("lstsq", jvpOfLeastSquares);

// The public ops.

/// The setting `name`, or else NumPy's default, but no less than what rounding the entries of `a` can make of
/// a singular value of 0. Sums are taken in double precision, so that does not grow with the longer side.
Attrs rankCutoffs(const Arguments& arguments, const char* name, Term a, double numPyDefault) {
  const double epsilon = isDouble(a.dtype()) ? 0x1p-52 : 0x1p-23;
  const double shorter = toDouble(min(rowsOf(a.shape()), columnsOf(a.shape())));
  const double noise = std::fmax(numPyDefault, 2 * std::sqrt(shorter) * epsilon);
  const double cutoff = arguments.attrs.number(name, noise);
  // As in LAPACK, a negative one stands for the rounding error.
  return Attrs().setNumber(kRankCutoff, cutoff < 0 ? epsilon / 2 : cutoff).setNumber(kRankNoise, noise);
}

Term inDoublePrecision(Term x) { return cast(x, isComplex(x.dtype()) ? DType::complex128 : DType::float64); }

bool hasNoSingularValues(Term a) { return rowsOf(a.shape()) == 0 || columnsOf(a.shape()) == 0; }

Term expandPinv(const Arguments& arguments) {
  const Attrs& attrs = arguments.attrs;
  if (attrs.has("rcond") && attrs.has("rtol"))
    refuse(arguments.emitter, ErrorCode::value, "rcond and rtol are one option, so give only one of them");
  const Term a = checkMatrices(firstOperand(arguments));
  if (hasNoSingularValues(a)) return transposeMatrices(a);
  const Attrs cutoffs = rankCutoffs(arguments, attrs.has("rtol") ? "rtol" : "rcond", a, 1e-15);
  return cast(pseudoinverse(inDoublePrecision(a), cutoffs), a.dtype()).withWeakness(a.weakness);
}

Term expandLstsq(const Arguments& arguments) {
  const Terms& given = arguments.operands;
  const Term matrices = checkMatrices(given[0]);
  const Terms promoted = promote({matrices, raiseRank(toInexact(checkRank(given[1], 1)), 2, 1)});
  const Size rows = rowsOf(matrices.shape()), columns = columnsOf(matrices.shape());
  checkAligned(given, rows, rowsOf(promoted[1].shape()));
  Shape shape = batchOf(matrices.shape());
  if (!broadcastInto(shape, batchOf(promoted[1].shape()))) {
    refuse(arguments.emitter, ErrorCode::shape, "cannot broadcast the batch axes of ", listTypes(given),
           " together");
  }
  const int rank = shape.rank() + 2;
  shape.push_back(columns);
  if (given[1].rank() > 1) shape.push_back(columnsOf(given[1].shape()));
  const Type type = promotedType(promoted);
  if (hasNoSingularValues(matrices))
    return zeros(arguments.emitter, {type.dtype, shape}).withWeakness(type.weakness);

  const Term a = inDoublePrecision(raiseRank(promoted[0], rank));
  const Term b = inDoublePrecision(raiseRank(promoted[1], rank));
  // The rank is as uncertain as the least precise form that the matrix has had.
  const Term coarsest = isDouble(type.dtype) ? matrices : promoted[0];
  const Attrs cutoffs = rankCutoffs(arguments, "rcond", coarsest, 0x1p-52 * toDouble(max(rows, columns)));
  const TruncatedSvd svd(a, cutoffs);
  const Term x = stopGradient(svd.solveFrom(multiplyStacks(adjoint(svd.u), b)));
  const Term marked = arguments.emitter.emit(kLeastSquares, {x, a, b}, cutoffs);
  return reshape(cast(marked, type.dtype), shape).withWeakness(type.weakness);
}

}  // namespace

void addLeastSquaresOps(OpTable& table) {
  constexpr Parameter kCutoff = option(
      "rcond", ParameterKind::scalar,
      "Singular values up to this fraction of the largest count as zero. By default, those that rounding "
      "could have made.");
  table.add({&kPseudoinverse, &kLeastSquares});
  table.add("lstsq", "The shortest `x` among those that bring `matmul(a, x)` closest to `b`.",
            {operandParameter("a"), operandParameter("b"), kCutoff}, expandLstsq);
  table.add(
      "pinv", "The Moore-Penrose pseudoinverse.",
      {operandParameter("a"), kCutoff, option("rtol", ParameterKind::scalar, "Another name for `rcond`.")},
      expandPinv);
}

}  // namespace gyre::core
