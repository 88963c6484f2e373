// Means, norms and logsumexp. Each gives its result whenever that fits, though the plain formula would
// overflow or underflow on the way. The detours that this takes are not differentiated.
#include <cmath>
#include <limits>

#include "ops/family.hpp"
#include "ops/internal_support.hpp"

namespace gyre::core {
namespace {

using Axes = std::vector<int>;

Term numberLike(Term x, double value) { return x.emitter->scalar(realOf(x.dtype()), value); }

/// So that it broadcasts against the `x` that it was reduced from.

// mean

/// Where the sum overflows, that of the entries scaled down takes its place. Both are made in one pass.
Term realMean(Term x, const Axes& axes, double count) {
  int exponent = 0;
  std::frexp(std::isnan(count) ? 1 : count, &exponent);
  const double scale = std::ldexp(1, -exponent - 1);
  const Term plain = sumOver(x, axes);
  const Term scaled = sumOver(x * scale, axes);
  const Term mean = scaled / (count * scale);
  // Rounding may take the mean of the largest finite numbers past them.
  const Term largest = numberLike(
      x, isDouble(x.dtype()) ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max());
  const Term rescued = where(isFinite(scaled), minimum(maximum(mean, -largest), largest), scaled);
  return where(isFinite(plain), plain / count, rescued);
}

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

// norm

/// The direction comes from the scaled entries, so it is right even if the norm is out of range. Like `abs`,
/// a norm has no slope at 0.
Term jvpOfNorm(const Application& use, Term, const Terms& tangents) {
  const Axes axes = use.attrs.integers("axes");
  const Term x = use.operands[1];
  const Term scale = use.operands[2];
  const Term scaled = x * withAxesKept(scale, x, axes);
  const Term one = broadcastTo(numberLike(x, 1), scale.shape());
  const Term norm =
      use.emitter.emit(use.primitive, {use.operands[3], scaled, one, use.operands[3]}, use.attrs);
  const Term direction = scaled / withAxesKept(nonZero(norm), x, axes);
  return where(equal(norm, 0), 0, sumOver(realInner(direction, tangents[1]), axes));
}

Term batchNorm(const Application& use, Size lanes) {
  Axes axes = use.attrs.integers("axes");
  for (int& axis : axes) ++axis;
  Terms operands = use.operands;
  for (Term& operand : operands) operand = broadcastOverLanes(operand, lanes);
  return use.emitter.emit(use.primitive, operands, Attrs().setIntegers("axes", axes));
}

/// Its operands are the norm of `x` over {axes}, `x`, a scale, and the norm of `x` times that scale. The
/// chain rule would pass through values as large as the norm, or as small, where the slope itself is at
/// most 1.
constexpr Primitive kNorm = [] {
  Primitive primitive = namedPrimitive("norm", inferSame);
  primitive.jvp = jvpOfNorm;
  primitive.batch = batchNorm;
  primitive.marker = true;
  return primitive;
}();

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
  const Term scaled = fixed * withAxesKept(scale, x, axes);
  const Term norm = sqrt(sumOver(realInner(scaled, scaled), axes));
  return x.emitter->emit(kNorm, {norm / scale, x, scale, norm}, Attrs().setIntegers("axes", axes))
      .withWeakness(weakness);
}

// logsumexp

/// The largest term is exactly 1, beside which the others could be lost. So they are summed without it.
Term logSumExpOver(Term operand, const Axes& axes) {
  const Term x = toInexact(operand);
  if (countOver(x, axes) == 0) return log(sumOver(x, axes));
  const Term largest = stopGradient(maxOver(real(x), axes)).withWeakness(x.weakness);
  const Term shift = where(isFinite(largest), largest, zerosLike(largest));
  const Term shifted = x - withAxesKept(shift, x, axes);
  const Term terms = exp(shifted);

  const Term isLargest = equal(shifted, 0);
  const Term others = sumOver(where(isLargest, 0, stopGradient(terms)), axes);
  const Term ties = sumOver(cast(isLargest, realOf(x.dtype())), axes);
  return withDerivativesOf(log(sumOver(terms, axes)) + shift, log1p(others + (ties - 1)) + shift);
}

}  // namespace

void addAverageOps(OpTable& table) {
  table.topic = Topic::reductions;
  table.add({&kNorm});
  table.addReduction("mean", "The arithmetic mean, without overflow.", expandReduction<meanOver>);
  table.addReduction("norm",
                     "The 2-norm: the root of the sum of squared magnitudes, without overflow or underflow.",
                     expandReduction<normOver>);
  table.addReduction("logsumexp", "`log(sum(exp(x)))`, without overflow.", expandReduction<logSumExpOver>);
}

}  // namespace gyre::core
