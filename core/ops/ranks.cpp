// Entries that are chosen by their rank: quantiles, and the largest few.
#include <array>
#include <cmath>
#include <limits>

#include "ops/internal.hpp"
#include "ops/statistics.hpp"

namespace gyre::core {
namespace {

// quantile

/// In the order of `kQuantileMethods`. Those before `midpoint` pick an entry; the rest interpolate.
enum class QuantileMethod : uint8_t {
  lower,
  higher,
  nearest,
  invertedCdf,
  closestObservation,
  midpoint,
  averagedInvertedCdf,
  linear,
  interpolatedInvertedCdf,
  hazen,
  weibull,
  medianUnbiased,
  normalUnbiased,
};

constexpr std::array kQuantileMethods{"lower",
                                      "higher",
                                      "nearest",
                                      "inverted_cdf",
                                      "closest_observation",
                                      "midpoint",
                                      "averaged_inverted_cdf",
                                      "linear",
                                      "interpolated_inverted_cdf",
                                      "hazen",
                                      "weibull",
                                      "median_unbiased",
                                      "normal_unbiased"};

/// Where quantile `q` lies among `count` sorted entries, perhaps outside them. The arithmetic is NumPy's,
/// step for step, since its rounding decides which entry is picked.
Term quantilePosition(QuantileMethod method, Term q, double count) {
  const auto above = [](Term x) { return -floor(-x); };
  const auto isWhole = [](Term x) { return equal(floor(x), x); };
  const auto isOdd = [&](Term x) { return logicalAnd(isWhole(x), logicalNot(isWhole(x * 0.5))); };
  // Hyndman and Fan's family of plotting positions.
  const auto plotted = [&](double alpha, double beta) {
    return q * count + (q * (1 - alpha - beta) + alpha) - 1;
  };
  const Term linear = q * (count - 1), stepped = q * count - 1;
  switch (method) {
    case QuantileMethod::lower:
      return floor(linear);
    case QuantileMethod::higher:
      return above(linear);
    case QuantileMethod::nearest:
      return above(linear - 0.5) + isOdd(linear - 0.5);
    case QuantileMethod::invertedCdf:
      return above(stepped);
    case QuantileMethod::closestObservation:
      return floor(stepped - 0.5) + logicalNot(isOdd(stepped - 0.5));
    case QuantileMethod::midpoint:
      return (floor(linear) + above(linear)) * 0.5;
    case QuantileMethod::averagedInvertedCdf:
      return (above(stepped) + floor(stepped) + 1) * 0.5;
    case QuantileMethod::interpolatedInvertedCdf:
      return plotted(0, 1);
    case QuantileMethod::hazen:
      return plotted(0.5, 0.5);
    case QuantileMethod::weibull:
      return plotted(0, 0);
    case QuantileMethod::medianUnbiased:
      return plotted(1.0 / 3, 1.0 / 3);
    case QuantileMethod::normalUnbiased:
      return plotted(0.375, 0.375);
    case QuantileMethod::linear:
      break;
  }
  return linear;
}

/// The quantiles of each line, which is not empty, along a last axis. `q` is a weak vector.
Term quantilesOfLines(Term lines, Term q, QuantileMethod method) {
  Emitter& emitter = *lines.emitter;
  const int last = lines.rank() - 1;
  const Size length = lines.shape()[last];
  const Term sorted = sortLines(lines), end = bareNumber(emitter, toDouble(length - 1));
  const auto at = [&](Term place) { return takeInRange(sorted, last, cast(place, DType::int32)); };
  // Unlike `clip`, this leaves a position that is just at an end its whole slope.
  const Term free = quantilePosition(method, q, toDouble(length));
  const Term position = where(less(free, zerosLike(free)), 0, where(less(end, free), end, free));
  const Term lower = minimum(floor(position), bareNumber(emitter, toDouble(max(length - 2, Size(0)))));
  const Term found = method < QuantileMethod::midpoint
                         ? at(position)
                         : partWay(at(lower), at(minimum(lower + 1, end)), position - lower);
  // NaN sorts last, and makes every quantile NaN.
  const Term greatest = slice(sorted, last, length - 1, 1);
  return where(isNaN(greatest), greatest, found);
}

Term expandQuantile(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  checkAllReal(arguments.operands);
  const auto method = static_cast<QuantileMethod>(checkChoice(arguments, "method"));
  const Term x =
      method < QuantileMethod::midpoint ? firstOperand(arguments) : toInexact(firstOperand(arguments));
  const std::vector<int> axes = axesOrAll(x, arguments.attrs, "axis");
  const Shape shape = checkShape(
      emitter, arguments.operands[1].shape() + reducedShape(x, axes, arguments.attrs.flag("keepdims")));
  if (!isInexact(x.dtype())) checkNotEmpty(x, axes);
  if (countOver(x, axes) == 0)
    return zeros(emitter, {x.dtype(), shape, x.weakness}) * std::numeric_limits<double>::quiet_NaN();
  const Term q = flatten(cast(arguments.operands[1], DType::float64)).withWeakness(Weakness::weak);
  const Term fits = logicalAnd(lessEqual(zerosLike(q), q), lessEqual(q, bareNumber(emitter, 1)));
  const Term found = quantilesOfLines(
      mergeAtEnd(x, axes), guarded(q, fits, q, ErrorCode::value, "q must be from 0 to 1, but is"), method);
  return reshape(moveAxis(found, found.rank() - 1, 0), shape);
}

// topK

/// The places of the `count` largest entries of each row of a matrix: NaN first, and equal ones in order.
///
/// Long rows are cut into blocks. Those entries all lie in the `count` blocks that have the largest maxima,
/// or after the last whole block, so about the root of `length * count` entries are left to choose among.
Term placesOfLargest(Term rows, int64_t count) {
  constexpr int64_t kLongestSortedWhole = 32, kLeastBlock = 4;
  Emitter& emitter = *rows.emitter;
  const Size height = rows.shape()[0];
  const int64_t length = rows.shape()[1].value();
  if (count == 1) return reshape(argmaxAlong(rows, 1), {height, 1});
  const auto block =
      static_cast<int64_t>(std::sqrt(static_cast<double>(length) / static_cast<double>(count)));
  if (length <= kLongestSortedWhole || block < kLeastBlock)
    return sizeTerm(emitter, length - 1) - slice(argsort(flip(rows, 1), 1), 1, length - 1, count, -1);

  const int64_t blocks = length / block, covered = blocks * block;
  const Term maxima = maxOver(reshape(slice(rows, 1, 0, covered), {height, blocks, block}), {2});
  const Term starts = sortLines(placesOfLargest(maxima, count)) * sizeTerm(emitter, block);
  const Term inBlocks = reshape(starts, {height, count, 1}) + iota(emitter, block);
  const Term after = iota(emitter, length - covered) + sizeTerm(emitter, covered);
  const Term candidates =
      concat({reshape(inBlocks, {height, count * block}), broadcastTo(after, {height, length - covered})}, 1);
  return takeFromLines(candidates, placesOfLargest(takeFromLines(rows, candidates), count));
}

Terms expandTopK(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Term x = checkReal(checkRank(firstOperand(arguments), 1));
  const int axis = checkAxis(x, arguments.attrs.integer("axis")), last = x.rank() - 1;
  const Size count = checkAtLeast(emitter, "k", arguments.attrs.size("k"), 0), length = x.shape()[axis];
  if (count > length)
    refuse(emitter, ErrorCode::shape, "k is ", count, ", which is more than axis ", axis, " of ", x.type(),
           " has");
  const Term lines = moveAxis(x, axis, last);
  const Type type{DType::int32, lines.shape().with(last, count)};
  Term places;
  if (x.shape().isOpen() || count.isOpen()) {
    places = emitter.placeholder(type);
  } else if (type.elements() == 0) {
    places = zeros(emitter, type);
  } else {
    const Term rows = reshape(lines, {lines.shape().elements(0, last), length});
    places = reshape(placesOfLargest(rows, count.value()), type.shape);
  }
  return {moveAxis(takeFromLines(lines, places), last, axis), moveAxis(places, last, axis)};
}

}  // namespace

void addRankOps(OpTable& table) {
  table.topic = Topic::statistics;
  table.add("quantile",
            "The value that a fraction `q` of the elements lie below. The axes of `q` come first.",
            {kOperandX, operandParameter("q"), kSomeAxesOption,
             option("method", ParameterKind::text, "What to give between two elements, as in NumPy.")
                 .oneOf(kQuantileMethods)
                 .byDefaultText("linear"),
             kKeepdimsOption},
            expandQuantile);
  table.add("topK",
            "The `k` largest entries, in descending order, and their indices. Equal ones keep their order.",
            {kOperandX, {"k", ParameterKind::size}, kLastAxisOption}, {"values", "indices"}, expandTopK);
}

}  // namespace gyre::core
