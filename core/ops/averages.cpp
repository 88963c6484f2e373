// Means, norms, logsumexp and softmax. Each gives its result whenever that fits, though the plain formula
// would overflow or underflow on the way. The detours that this takes are not differentiated.
#include <cmath>
#include <limits>

#include "ops/internal_support.hpp"
#include "ops/statistics.hpp"

namespace gyre::core {
namespace {

using Axes = std::vector<int>;

Term numberLike(Term x, double value) { return x.emitter->scalar(realOf(x.dtype()), value); }

/// Where `isLargest` is true in no other entry along the axes.
Term soleOf(Term isLargest, const Axes& axes) {
  const Term count = sumOver(cast(isLargest, DType::uint32), axes);
  return logicalAnd(isLargest, withAxesKept(equal(count, 1), isLargest, axes));
}

/// The entry of `x` that `sole` picks, or 0, shaped to broadcast against `x`.
Term entryAt(Term sole, Term x, const Axes& axes) {
  return withAxesKept(sumOver(where(sole, x, zerosLike(x)), axes), x, axes);
}

/// For a marker whose operands all have the batch axes, and whose {axes} are those of operand 1.
Term batchOverAxes(const Application& use, Size lanes) {
  Axes axes = use.attrs.integers("axes");
  for (int& axis : axes) ++axis;
  Terms operands = use.operands;
  for (Term& operand : operands) operand = broadcastOverLanes(operand, lanes);
  return use.emitter.emit(use.primitive, operands, Attrs().setIntegers("axes", axes));
}

constexpr Primitive reductionMarker(const char* name, JvpRule jvp) {
  Primitive primitive = namedPrimitive(name, inferSame);
  primitive.jvp = jvp;
  primitive.batch = batchOverAxes;
  primitive.marker = true;
  return primitive;
}

// mean

/// Where the sum overflows, that of the entries scaled down takes its place. Both are made in one pass.
Term realMean(Term x, const Axes& axes, double count) {
  int exponent = 0;
  std::frexp(std::isnan(count) ? 1 : count, &exponent);
  const double scale = std::ldexp(1, -exponent - 1);
  const Term plain = sumOver(x, axes);
  const Term shrunk = sumOver(x * scale, axes);
  const Term mean = shrunk / (count * scale);
  // Rounding may take the mean of the largest finite numbers past them.
  const Term largest = numberLike(
      x, isDouble(x.dtype()) ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max());
  const Term rescued = where(isFinite(shrunk), minimum(maximum(mean, -largest), largest), shrunk);
  return where(isFinite(plain), plain / count, rescued);
}

// norm

/// `x` over its largest entry, if one stands out. That has the direction of `x`, but the derivative of its
/// direction does not cancel where that entry outweighs the rest.
Term relativeToLargest(Term x, const Axes& axes) {
  if (isComplex(x.dtype())) return x;
  const Term sizes = abs(stopGradient(x));
  const Term sole = soleOf(equal(sizes, withAxesKept(maxOver(sizes, axes), x, axes)), axes);
  return where(sole, sign(x), x / nonZero(abs(entryAt(sole, x, axes))));
}

/// The direction comes from the scaled entries, so it is right even if the norm is out of range. Like `abs`,
/// a norm has no slope at 0.
Term jvpOfNorm(const Application& use, Term, const Terms& tangents) {
  const Axes axes = use.attrs.integers("axes");
  const Term x = use.operands[1], scale = use.operands[2], norm = use.operands[3];
  const auto over = [&](Term entries, Term length) {
    return entries / withAxesKept(nonZero(length), x, axes);
  };
  const Term model = relativeToLargest(x, axes);
  const Term direction = withDerivativesOf(over(model, normOver(model, axes)),
                                           stopGradient(over(x * withAxesKept(scale, x, axes), norm)));
  return where(equal(norm, 0), 0, sumOver(scaledInner(tangents[1], direction), axes));
}

/// Its operands are the norm of `x` over {axes}, `x`, a scale, and the norm of `x` times that scale. The
/// chain rule would pass through values as large as the norm, or as small, where the slope itself is at
/// most 1.
constexpr Primitive kNorm = reductionMarker("norm", jvpOfNorm);

// logsumexp

/// An impossible term has no share, and counts for nothing even if its tangent is infinite.
Term jvpOfLogSumExp(const Application& use, Term, const Terms& tangents) {
  if (!tangents[1]) return {};
  return sumOver(scaledUnlessZero(tangents[1], use.operands[2]), use.attrs.integers("axes"));
}

/// Its operands are the logsumexp of `x` over {axes}, `x`, and each term's share of the sum.
constexpr Primitive kLogSumExp = reductionMarker("logsumexp", jvpOfLogSumExp);

/// What a sum of exponentials over axes that are not empty is made of.
struct Exponentials {
  Term largest;  ///< of the exponents' real parts
  Term shift;    ///< that, or 0 if it is not finite
  Term shifted;  ///< the exponents less the shift
  Term terms;    ///< the exponentials of those
  Term logTotal;
  Term shares;
};

/// The largest term is exactly 1, beside which the others could be lost. So they are summed without it, and
/// `shifted`, `terms` and `shares` are differentiated with that term held still. The rest have no derivative.
Exponentials exponentialsOf(Term x, const Axes& axes) {
  const Term fixed = stopGradient(x);
  const Term largest = maxOver(real(fixed), axes);
  const Term shift = where(isFinite(largest), largest, zerosLike(largest));
  const Term lowered = fixed - withAxesKept(shift, x, axes);
  const Term isLargest = equal(lowered, 0), sole = soleOf(isLargest, axes);
  const Term shifted = withDerivativesOf(where(sole, 0, x - entryAt(sole, x, axes)), lowered);
  const Term terms = exp(shifted);
  const Term others = sumOver(where(isLargest, 0, stopGradient(terms)), axes);
  const Term ties = sumOver(cast(isLargest, realOf(x.dtype())), axes);
  const Term total = withDerivativesOf(sumOver(terms, axes), others + ties);
  const Term shares = scaled(terms, withAxesKept(numberLike(x, 1) / total, x, axes));
  return {largest, shift, shifted, terms, log1p(others + (ties - 1)), shares};
}

Term asLogSumExp(Term value, Term x, Term shares, const Axes& axes) {
  return x.emitter->emit(kLogSumExp, {value, x, shares}, Attrs().setIntegers("axes", axes));
}

Term logSumExpOver(Term operand, const Axes& axes) {
  const Term x = toInexact(operand);
  if (countOver(x, axes) == 0) return log(sumOver(x, axes));
  const Exponentials sum = exponentialsOf(x.strong(), axes);
  return asLogSumExp(sum.logTotal + sum.shift, x, sum.shares, axes).withWeakness(x.weakness);
}

}  // namespace

Term meanOver(Term operand, const Axes& axes) {
  const Term x = toInexact(operand);
  const double count = toDouble(countOver(x, axes));
  const Term plain = sumOver(x, axes) / count;
  if (!isInexact(operand.dtype()) || count <= 1) return plain;
  const Term fixed = stopGradient(x.strong());
  const Term re = realMean(real(fixed), axes, count);
  return withDerivativesOf(plain,
                           isComplex(x.dtype()) ? makeComplex(re, realMean(imag(fixed), axes, count)) : re);
}

/// Entries are scaled by a power of two if the largest is so far from 1 that squares would leave the range.
Term normOver(Term operand, const Axes& axes) {
  const Term inexact = toInexact(operand);
  const Term x = inexact.strong();
  const Weakness weakness = inexact.weakness;
  if (countOver(x, axes) == 0) return real(sumOver(x, axes)).withWeakness(weakness);
  const Term fixed = stopGradient(x);
  const Term largest =
      maxOver(isComplex(x.dtype()) ? maximum(abs(real(fixed)), abs(imag(fixed))) : abs(fixed), axes);
  const double safe = isDouble(x.dtype()) ? 0x1p400 : 0x1p40;
  const double shift = isDouble(x.dtype()) ? 0x1p700 : 0x1p84;
  const Term scale = where(less(numberLike(x, safe), largest), 1 / shift,
                           where(less(largest, numberLike(x, 1 / safe)), shift, numberLike(x, 1)));
  const Term inRange = fixed * withAxesKept(scale, x, axes);
  const Term norm = sqrt(sumOver(realInner(inRange, inRange), axes));
  return x.emitter->emit(kNorm, {norm / scale, x, scale, norm}, Attrs().setIntegers("axes", axes))
      .withWeakness(weakness);
}

Term softmaxOver(Term operand, const Axes& axes) {
  const Term x = toInexact(operand);
  if (countOver(x, axes) == 0) return x;
  const Exponentials sum = exponentialsOf(x.strong(), axes);
  // As in SciPy, there are no shares of an infinite total.
  const Term terms = stopGradient(sum.terms), total = sumOver(terms, axes) + (sum.largest - sum.largest);
  return withDerivativesOf(sum.shares, terms / withAxesKept(total, x, axes)).withWeakness(x.weakness);
}

Term logSoftmaxOver(Term operand, const Axes& axes) {
  const Term x = toInexact(operand);
  if (countOver(x, axes) == 0) return x;
  const Exponentials sum = exponentialsOf(x.strong(), axes);
  const Term logTotal = asLogSumExp(sum.logTotal, sum.shifted, sum.shares, axes);
  return (sum.shifted - withAxesKept(logTotal, x, axes)).withWeakness(x.weakness);
}

Term squareOfNorm(Term x) {
  const Node* norm = x.emitter->match(x, kNorm);
  if (norm == nullptr) return {};
  const Term entries = x.emitter->term(norm->operands[1]);
  return withDerivativesOf(sumOver(realInner(entries, entries), norm->attrs.integers("axes")),
                           square(stopGradient(x)));
}

void addAverageOps(OpTable& table) {
  table.topic = Topic::reductions;
  table.add({&kNorm, &kLogSumExp});
  table.addReduction("mean", "The arithmetic mean, without overflow.", expandReduction<meanOver>);
  table.addReduction("norm",
                     "The 2-norm: the root of the sum of squared magnitudes, without overflow or underflow.",
                     expandReduction<normOver>);
  table.addReduction("logsumexp", "`log(sum(exp(x)))`, without overflow.", expandReduction<logSumExpOver>);
}

}  // namespace gyre::core
