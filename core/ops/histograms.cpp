// Counts and weights by bin. Each entry finds its bin, and one scatter adds them up.
#include "ops/expand.hpp"
#include "ops/index.hpp"
#include "ops/internal.hpp"
#include "ops/statistics.hpp"

namespace gyre::core {
namespace {

/// The setting {weights} as a vector, or nothing.
Term weightsOfEntries(const Arguments& arguments) {
  const Term x = arguments.operands[0], weights = arguments.tensor("weights");
  if (weights && weights.shape() != x.shape()) {
    refuse(arguments.emitter, ErrorCode::shape, "the weights ", weights.type(), " must have the shape of ",
           x.type());
  }
  return weights ? flatten(weights) : Term{};
}

/// The sum of the weights, or of ones, in each of `count` bins. Entries that are in none have the bin
/// `count`.
Term totalsByBin(Term bins, Term weights, Size count) {
  Emitter& emitter = *bins.emitter;
  const auto sum = [&](Term terms) {
    const Terms operands{zeros(emitter, {terms.dtype(), {count + 1}}), bins,
                         broadcastTo(terms, bins.shape())};
    return slice(emitter.emit(kScatterAdd, operands, alongAxis(0)), 0, 0, count);
  };
  if (!weights) return sum(emitter.scalar(DType::int32, 1));
  const DType dtype = weights.dtype();
  if (dtype == DType::int32) return exactSum(weights, bins.shape()[0], sum);
  if (!isInexact(dtype)) return sum(dtype == DType::boolean ? cast(weights, DType::int32) : weights);
  // The terms are added one by one, which single precision is too short for.
  const Term totals = sum(cast(weights, isComplex(dtype) ? DType::complex128 : DType::float64));
  return cast(totals, dtype).withWeakness(weights.weakness);
}

Term expandBincount(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  Term x = checkReal(firstOperand(arguments));
  if (x.rank() != 1) refuse(emitter, ErrorCode::shape, "needs a vector, but got ", x.type());
  if (!arguments.attrs.has("length"))
    refuse(emitter, ErrorCode::value, "length must be given, as a shape cannot depend on values");
  const Size count = checkAtLeast(emitter, "length", arguments.attrs.size("length"), 0);
  const Term end = sizeTerm(emitter, count);
  if (x.dtype() == DType::uint32) x = minimum(x, cast(end, DType::uint32));
  const Term bins = minimum(maximum(castExactly(x, DType::int32, "an entry"), sizeTerm(emitter, 0)), end);
  return totalsByBin(bins, weightsOfEntries(arguments), count);
}

Term edgeAt(Term edges, Size place) { return reshape(slice(edges, 0, place, 1), {}); }

/// `edges`, with an error at run time unless each is in this order with the next.
Term checkedEdges(Term edges, Term (*isInOrder)(Term, Term), std::string_view message) {
  const Size count = edges.shape()[0] - 1;
  const Term later = slice(edges, 0, 1, count);
  return guarded(edges, isInOrder(slice(edges, 0, 0, count), later), later, ErrorCode::value, message);
}

/// The edges of `count` equal bins, in the type of `x`. They are computed in that of the range, with the very
/// roundings of NumPy's `linspace`, since those decide the bins of entries that lie on them.
Term evenEdges(Term x, Term range, Size count) {
  Emitter& emitter = *x.emitter;
  Term low = emitter.scalar(DType::float64, 0), high = emitter.scalar(DType::float64, 1);
  if (range) {
    if (checkReal(range).shape() != Shape{2})
      refuse(emitter, ErrorCode::shape, "range must be two numbers, but is ", range.type());
    low = edgeAt(toInexact(range), 0);
    high = edgeAt(toInexact(range), 1);
  } else if (!(x.shape()[0] == 0)) {
    low = -maxOver(-x, {0});
    high = maxOver(x, {0});
  }
  const Term given = high - low, margin = cast(equal(given, 0), low.dtype()) * 0.5;
  low = guarded(low, isFinite(low), low, ErrorCode::value, "the range must be finite, but it begins at");
  low = guarded(low - margin, logicalAnd(isFinite(given), lessEqual(low, high)), high, ErrorCode::value,
                "the range must be finite and ascending, but it ends at");
  high = high + margin;
  const Term places = iota(emitter, count + 1);
  const Term edges =
      where(equal(places, sizeTerm(emitter, count)), high, places * ((high - low) / toDouble(count)) + low);
  return checkedEdges(promoteTo(edges, x.type()), less,
                      "there are too many bins for the range: two edges are");
}

/// The bin of each entry that lies within even edges. Rounding may put the estimate out by one.
Term evenBinsOf(Term x, Term edges, Size count) {
  Emitter& emitter = *x.emitter;
  const Term low = edgeAt(edges, 0), last = sizeTerm(emitter, count - 1);
  const Term estimate = cast((x - low) / (edgeAt(edges, count) - low) * toDouble(count), DType::int32);
  const Term near = minimum(maximum(estimate, sizeTerm(emitter, 0)), last);
  return near - less(x, takeInRange(edges, 0, near)) + lessEqual(takeInRange(edges, 0, near + 1), x);
}

Terms expandHistogram(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Term given = checkReal(arguments.tensor("bins")), range = arguments.tensor("range");
  Term x = flatten(checkReal(firstOperand(arguments))), edges, bins;
  Size count;
  if (given.rank() == 0) {
    count = checkAtLeast(emitter, "bins", sizeInScalar(given, "bins"), 1);
    x = toInexact(x);
    edges = evenEdges(x, range, count);
    bins = evenBinsOf(x, edges, count);
  } else {
    if (given.rank() > 1 || given.shape()[0] < 2) {
      refuse(emitter, ErrorCode::shape, "bins must be a count, or a vector of at least two edges, but is ",
             given.type());
    }
    if (range) refuse(emitter, ErrorCode::value, "range needs bins to be a count, not edges");
    count = given.shape()[0] - 1;
    edges = checkedEdges(given, lessEqual, "the edges must ascend, but one is");
    bins = countBelow(edges, x, true) - 1;
  }
  // The last bin holds its upper edge too.
  const Term isInside = logicalAnd(lessEqual(edgeAt(edges, 0), x), lessEqual(x, edgeAt(edges, count)));
  bins = where(isInside, minimum(bins, sizeTerm(emitter, count - 1)), sizeTerm(emitter, count));
  const Term totals = totalsByBin(bins, weightsOfEntries(arguments), count);
  if (!arguments.attrs.flag("density")) return {totals, edges};
  const Term widths = slice(toInexact(edges), 0, 1, count) - slice(toInexact(edges), 0, 0, count);
  return {toInexact(totals) / sumAlong(toInexact(totals), 0) / widths, edges};
}

}  // namespace

void addHistogramOps(OpTable& table) {
  table.topic = Topic::statistics;
  constexpr Parameter kWeights =
      option("weights", ParameterKind::tensor, "What each element adds to its bin, in place of 1.");
  table.add(
      "histogram",
      "How many elements lie in each bin, and the edges. Only the last bin holds its upper edge.",
      {kOperandX,
       option("bins", ParameterKind::tensor, "A count of equal bins, or their ascending edges.")
           .byDefault(10)
           .typedAs(Parameter::Typing::count),
       option("range", ParameterKind::tensor, "The ends of equal bins; by default, the extremes of `x`."),
       kWeights,
       option("density", ParameterKind::flag, "Scales the counts so that their integral is 1.")
           .byDefault(false)},
      {"counts", "edges"}, expandHistogram);
  table.add("bincount",
            "How often each whole number below `length` occurs. As in JAX, a negative one counts as 0.",
            {kOperandX,
             option("length", ParameterKind::size, "The number of bins.").typedAs(Parameter::Typing::needed),
             kWeights},
            expandBincount);
}

}  // namespace gyre::core
