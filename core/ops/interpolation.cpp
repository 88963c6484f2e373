// Look-ups in sorted tables. The binary search is written out, with no branches: it fuses, runs in vectors,
// and costs one read for each halving.
#include <array>
#include <limits>

#include "ops/internal.hpp"
#include "ops/statistics.hpp"

namespace gyre::core {
namespace {

/// With fewer values or a shorter table, it does not pay to ask whether the table is evenly spaced.
constexpr int64_t kLeastValuesEstimated = 1024, kShortestTableEstimated = 32;

using Precedes = Term (*)(Term entry, Term value);

Term searchByHalving(Term sorted, Size count, Term values, Precedes precedes) {
  Emitter& emitter = *sorted.emitter;
  Term place = sizeTerm(emitter, 0);
  for (Size left = count; left > 1; left = left - left / 2) {
    const Term probe = place + sizeTerm(emitter, left / 2);
    place = where(precedes(takeInRange(sorted, 0, probe), values), probe, place);
  }
  return broadcastTo(place, values.shape());
}

/// For each value, the place of the last of the first `count` entries of `sorted` that precedes it, or 0.
///
/// Most tables are about evenly spaced, and then need one read. The estimate of a place never falls as the
/// value rises. So if it is right for every entry, that of a value is the place before it or the one after.
Term lastPreceding(Term sorted, Size count, Term values, Precedes precedes) {
  Emitter& emitter = *sorted.emitter;
  const auto search = [&] { return Terms{searchByHalving(sorted, count, values, precedes)}; };
  if (!(count >= kShortestTableEstimated && values.shape().elements() >= max(count, kLeastValuesEstimated)))
    return search()[0];
  const auto asCompared = [&](Term x) { return toInexact(promoteTo(x, promotedType({sorted, values}))); };
  const Term entries = asCompared(slice(sorted, 0, 0, count));
  const Term first = sizeTerm(emitter, 0), last = sizeTerm(emitter, count - 1);
  const Term origin = takeInRange(entries, 0, first),
             density = last / (takeInRange(entries, 0, last) - origin);
  const auto estimate = [&](Term x) {
    return minimum(maximum(cast((x - origin) * density + 0.5, DType::int32), first), last);
  };
  const auto readOnce = [&] {
    const Term near = where(isNaN(values), last, estimate(asCompared(values)));
    return Terms{where(precedes(takeInRange(sorted, 0, near), values), near, maximum(near - 1, first))};
  };
  return emitter.branch(maxOver(notEqual(estimate(entries), iota(emitter, count)), {0}), search, readOnce)[0];
}

// In the order of `sort`, where NaN is last.
Term sortsBefore(Term a, Term b) { return logicalAnd(logicalNot(lessEqual(b, a)), equal(a, a)); }
Term sortsNoLater(Term a, Term b) { return logicalOr(lessEqual(a, b), isNaN(b)); }

Term expandSearchsorted(const Arguments& arguments) {
  checkAllReal(arguments.operands);
  const Term sorted = arguments.operands[0];
  if (sorted.rank() != 1)
    refuse(arguments.emitter, ErrorCode::shape, "needs a vector to search, but got ", sorted.type());
  return countBelow(sorted, arguments.operands[1], checkChoice(arguments, "side") == 1);
}

/// The setting `name`, which is a scalar, or nothing.
Term scalarSetting(const Arguments& arguments, const char* name) {
  const Term value = arguments.tensor(name);
  if (value && value.rank() != 0)
    refuse(arguments.emitter, ErrorCode::shape, name, " must be a scalar, but is ", value.type());
  return value;
}

/// Brings `x` and the table into one period, and continues the table by one point each way.
void foldIntoPeriod(Term& x, Term& points, Term& values, Term given) {
  const Term size = abs(toInexact(checkReal(given)));
  const Term period =
      guarded(size, less(zerosLike(size), size), size, ErrorCode::value, "the period cannot be");
  x = mod(x, period);
  const Term folded = mod(points, period), order = argsort(folded, 0);
  const Term sorted = takeInRange(folded, 0, order);
  const Size last = points.shape()[0] - 1;
  points = concat({slice(sorted, 0, last, 1) - period, sorted, slice(sorted, 0, 0, 1) + period}, 0);
  values = extend(takeInRange(values, 0, order), 0, 1, 1, PadMode::wrap);
}

Term expandInterp(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  Term x = toInexact(arguments.operands[0]), points = arguments.operands[1], values = arguments.operands[2];
  checkAllReal({x, points});
  if (points.rank() != 1 || points.shape() != values.shape() || points.shape()[0] == 0) {
    refuse(emitter, ErrorCode::shape, "xp and fp must be vectors of one length, and not empty, but are ",
           listTypes({points, values}));
  }
  const Term left = scalarSetting(arguments, "left"), right = scalarSetting(arguments, "right");
  if (const Term period = scalarSetting(arguments, "period")) {
    if (left || right) refuse(emitter, ErrorCode::value, "with a period, nothing lies to the left or right");
    foldIntoPeriod(x, points, values, period);
  }
  // Entries are promoted once they have been read, so that a look-up never costs the whole table.
  const auto at = [](Term table, Term place) { return toInexact(takeInRange(table, 0, place)); };
  const Size intervals = points.shape()[0] - 1;
  const Term first = sizeTerm(emitter, 0), last = sizeTerm(emitter, intervals);
  const Term lower = lastPreceding(points, intervals, x, lessEqual),
             upper = intervals == 0 ? lower : lower + 1;
  const Term from = at(points, lower), width = at(points, upper) - from;
  // An interval with no width, or with no beginning, has the value of its end.
  const Term isDegenerate = logicalOr(equal(width, 0), equal(from, -std::numeric_limits<double>::infinity()));
  const Term fraction = where(logicalAnd(isDegenerate, equal(x, x)), 1, (x - from) / nonZero(width));
  const Term inside = partWay(at(values, lower), at(values, upper), fraction);
  return where(less(x, at(points, first)), left ? left : at(values, first),
               where(less(at(points, last), x), right ? right : at(values, last), inside));
}

}  // namespace

Term countBelow(Term sorted, Term values, bool orEqual) {
  const Size length = sorted.shape()[0];
  if (length == 0) return zeros(*sorted.emitter, {DType::int32, values.shape()});
  const Term place = lastPreceding(sorted, length, values, orEqual ? sortsNoLater : sortsBefore);
  return place + (orEqual ? sortsNoLater : sortsBefore)(takeInRange(sorted, 0, place), values);
}

Term partWay(Term a, Term b, Term fraction) {
  const Term span = b - a, plain = a + span * fraction, rest = 1 - fraction;
  // Measured from the nearer end, a small value is not lost beside a large one.
  const Term near = where(less(fraction, rest), plain, b - span * rest);
  const Term between = where(isFinite(span), near, a * rest + b * fraction);
  return withDerivativesOf(plain, where(equal(fraction, 0), a, where(equal(rest, 0), b, between)));
}

void addInterpolationOps(OpTable& table) {
  static constexpr std::array kSides{"left", "right"};
  table.topic = Topic::calculus;
  table.add("searchsorted", "Where each of `v` would go in the ascending vector `a`. NaN goes last.",
            {operandParameter("a"), operandParameter("v"),
             option("side", ParameterKind::text, "On which side of equal entries.")
                 .oneOf(kSides)
                 .byDefaultText("left")},
            expandSearchsorted);
  table.add("interp", "The value at `x` of straight lines through the points `(xp, fp)`, where `xp` ascends.",
            {kOperandX, operandParameter("xp"), operandParameter("fp"),
             option("left", ParameterKind::tensor, "The value before the first point; by default, its own."),
             option("right", ParameterKind::tensor, "The value after the last point; by default, its own."),
             option("period", ParameterKind::tensor, "The period of `x`. `xp` may then be in any order.")},
            expandInterp);
}

}  // namespace gyre::core
