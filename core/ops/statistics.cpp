// Variances and covariances, and the list of all statistics.
#include "ops/statistics.hpp"

#include <cmath>

#include "ops/internal.hpp"
#include "ops/matrices.hpp"

namespace gyre::core {
namespace {

/// `x` less its mean. The mean of what is left is taken off too: that is the rounding error of the first,
/// which a small spread around a large mean would be lost in.
Term lessItsMean(Term x, FunctionRef<Term(Term)> meanOf) {
  const Term rough = x - stopGradient(meanOf(x)).withWeakness(x.weakness);
  return rough - meanOf(rough);
}

/// The variance or its root, with the axes kept and no derivative. It is summed in double precision, where
/// doubles far from 1 are first scaled by a power of two, so that their squares stay in range.
Term spreadValue(Term operand, const std::vector<int>& axes, double freedom, bool root) {
  Emitter& emitter = *operand.emitter;
  const auto number = [&](double value) { return emitter.scalar(DType::float64, value); };
  const auto kept = [&](Term reduced) { return withAxesKept(reduced, operand, axes); };
  const auto widened = [](Term x) {
    return cast(x, isComplex(x.dtype()) ? DType::complex128 : DType::float64);
  };
  const double count = toDouble(countOver(operand, axes));
  const Term x = stopGradient(operand);
  Term scale = number(1);
  if (isDouble(x.dtype())) {
    const Term largest = maxOver(isComplex(x.dtype()) ? maximum(abs(real(x)), abs(imag(x))) : abs(x), axes);
    scale = kept(where(less(number(0x1p400), largest), 0x1p-700,
                       where(less(largest, number(0x1p-400)), 0x1p700, scale)));
  }
  const Term deviations = widened(x) * scale - widened(kept(meanOver(x, axes))) * scale;
  // The corrected two-pass formula: the sum of the deviations is what rounding left of the mean.
  const Term left = sumOver(deviations, axes);
  const Term squares = sumOver(realInner(deviations, deviations), axes) - realInner(left, left) / count;
  const Term variance = kept(maximum(squares, number(0))) / freedom;
  return cast(root ? sqrt(variance) / scale : variance / scale / scale, realOf(x.dtype()));
}

Term spreadOf(const Arguments& arguments, bool root) {
  const Attrs& attrs = arguments.attrs;
  if (attrs.has("ddof") && attrs.has("correction"))
    refuse(arguments.emitter, ErrorCode::value, "ddof and correction are one option, so give only one");
  const Term inexact = toInexact(firstOperand(arguments)), x = inexact.strong();
  const std::vector<int> axes = axesOrAll(x, attrs, "axis");
  const Size count = countOver(x, axes);
  const double freedom = std::max(toDouble(count) - attrs.number("ddof", attrs.number("correction")), 0.0);
  Term spread = real(sumOver(x, axes)) / freedom;
  if (!(count == 0)) {
    const Term deviations = lessItsMean(x, [&](Term y) { return withAxesKept(meanOver(y, axes), x, axes); });
    // Like a norm, the root has no slope where all entries are equal.
    const Term model = root ? normOver(deviations, axes) / std::sqrt(freedom)
                            : sumOver(realInner(deviations, deviations), axes) / freedom;
    spread = withDerivativesOf(model, reshape(spreadValue(x, axes, freedom, root), model.shape()));
  }
  return reshape(spread, reducedShape(x, axes, attrs.flag("keepdims"))).withWeakness(inexact.weakness);
}

/// As a matrix with a row for each variable.
Term rowsOfVariables(Term x, const Attrs& attrs) {
  if (x.rank() > 2) refuse(*x.emitter, ErrorCode::shape, "needs a vector or a matrix, but got ", x.type());
  return x.rank() == 2 && !attrs.flag("rowvar") ? transposeMatrices(toInexact(x))
                                                : raiseRank(toInexact(x), 2);
}

/// The setting `name`, in the precision of `rows`, or nothing.
Term observationWeights(const Arguments& arguments, const char* name, Term rows, bool areCounts) {
  Term weights = arguments.tensor(name);
  if (!weights) return {};
  if (checkReal(weights).rank() != 1 || weights.shape()[0] != columnsOf(rows.shape())) {
    refuse(arguments.emitter, ErrorCode::shape, name, " must be a vector with an entry for each of ",
           columnsOf(rows.shape()), " observations, but is ", weights.type());
  }
  weights = toInexact(weights);
  Term fits = logicalNot(less(weights, zerosLike(weights)));
  if (areCounts) fits = logicalAnd(fits, equal(floor(weights), weights));
  weights = guarded(weights, fits, weights, ErrorCode::value,
                    text(name, areCounts ? " must be whole and" : " must be", " at least 0, but one is"));
  return promoteKeepingReal(weights, rows.type());
}

Term expandCov(const Arguments& arguments) {
  const Attrs& attrs = arguments.attrs;
  const Term x = firstOperand(arguments), y = arguments.tensor("y");
  Term rows = rowsOfVariables(x, attrs);
  if (y) {
    const Term more = rowsOfVariables(y, attrs);
    checkAligned({x, y}, columnsOf(rows.shape()), columnsOf(more.shape()));
    rows = concat(promote({rows, more}), 0);
  }
  const double ddof = attrs.number("ddof", attrs.flag("bias") ? 0 : 1);
  const Term counts = observationWeights(arguments, "fweights", rows, true);
  const Term trust = observationWeights(arguments, "aweights", rows, false);
  const Term weights = counts && trust ? counts * trust : (counts ? counts : trust);
  const Term total =
      weights ? sumAlong(weights, 0) : bareNumber(arguments.emitter, toDouble(columnsOf(rows.shape())));
  const Term freedom = trust ? total - sumAlong(weights * trust, 0) * ddof / total : total - ddof;
  const Term deviations = lessItsMean(rows, [&](Term z) {
    return withAxesKept(weights ? sumAlong(z * weights, 1) / total : meanOver(z, {1}), z, {1});
  });
  const Term products = multiplyStacks(weights ? deviations * weights : deviations, adjoint(deviations));
  const Term covariances = products / maximum(freedom, zerosLike(freedom));
  return x.rank() < 2 && !y ? reshape(covariances, {}) : covariances;
}

template <Term (*formula)(Term, const std::vector<int>&)>
Term expandOverAxes(const Arguments& arguments) {
  const Term x = firstOperand(arguments);
  return formula(x, axesOrAll(x, arguments.attrs, "axis"));
}

}  // namespace

void addStatisticsOps(OpTable& table) {
  table.topic = Topic::statistics;
  constexpr Parameter kDdof = option("ddof", ParameterKind::scalar,
                                     "What is taken off the count before dividing by it; by default 0.");
  const auto spreadParameters = {kOperandX, kSomeAxesOption, kDdof,
                                 option("correction", ParameterKind::scalar, "Another name for `ddof`."),
                                 kKeepdimsOption};
  table.add("var", "The variance: the mean squared distance from the mean.", spreadParameters,
            [](const Arguments& arguments) { return spreadOf(arguments, false); });
  table.add("std", "The standard deviation, without overflow or underflow.", spreadParameters,
            [](const Arguments& arguments) { return spreadOf(arguments, true); });
  table.add(
      "cov", "The matrix of covariances between the rows of `x`. A lone vector gives its variance.",
      {kOperandX, option("y", ParameterKind::tensor, "More variables, in the form of `x`."),
       option("rowvar", ParameterKind::flag, "Whether the variables are rows, or columns.").byDefault(true),
       option("bias", ParameterKind::flag, "Makes the default of `ddof` 0.").byDefault(false),
       kDdof.with(&Parameter::description,
                  "What is taken off the count before dividing by it; by default 1."),
       option("fweights", ParameterKind::tensor, "How often each observation was made."),
       option("aweights", ParameterKind::tensor, "How much each observation counts.")},
      expandCov);
  constexpr Parameter kSummedAxes =
      option("axis", ParameterKind::integers, "What to sum over; by default, everything.");
  table.add("softmax", "`exp(x) / sum(exp(x))`, without overflow.", {kOperandX, kSummedAxes},
            expandOverAxes<softmaxOver>);
  table.add("logSoftmax", "`log(softmax(x))`, without overflow or underflow.", {kOperandX, kSummedAxes},
            expandOverAxes<logSoftmaxOver>);
  addRankOps(table);
  addHistogramOps(table);
  addRunningProductOps(table);
}

}  // namespace gyre::core
