// Differences, slopes and integrals of samples, and polynomials.
#include "emit/control.hpp"
#include "ops/statistics.hpp"

namespace gyre::core {
namespace {

/// Each order is a node of the graph. Differences of doubles have lost every digit long before this.
constexpr int kHighestDifference = 1024;
/// A longer polynomial is a loop.
constexpr int64_t kMostWrittenOutCoefficients = 128;

// All entries along an axis but the last, and all but the first.
Term earlierEntries(Term x, int axis) { return slice(x, axis, 0, max(x.shape()[axis] - 1, Size(0))); }
Term laterEntries(Term x, int axis) { return slice(x, axis, 1, max(x.shape()[axis] - 1, Size(0))); }

Term differencesAlong(Term x, int axis) {
  const Term later = laterEntries(x, axis), earlier = earlierEntries(x, axis);
  return x.dtype() == DType::boolean ? notEqual(later, earlier) : later - earlier;
}

/// `x` between the settings {prepend} and {append}.
Term withEndsJoined(const Arguments& arguments, Term x, int axis) {
  Terms parts;
  for (const Term& part : {arguments.tensor("prepend"), x, arguments.tensor("append")}) {
    if (!part) continue;
    if (part.rank() > 0 &&
        (part.rank() != x.rank() || part.shape().without(axis) != x.shape().without(axis))) {
      refuse(arguments.emitter, ErrorCode::shape, "the shapes of ", listTypes({x, part}),
             " differ in more than axis ", axis);
    }
    parts.push_back(part);
  }
  parts = promote(parts);
  for (Term& part : parts) {
    if (part.rank() == 0) part = broadcastTo(part, x.shape().with(axis, 1));
  }
  return concat(parts, axis);
}

Term expandDiff(const Arguments& arguments) {
  Term x = checkRank(firstOperand(arguments), 1);
  const int axis = checkAxis(x, arguments.attrs.integer("axis")), order = arguments.attrs.integer("n");
  checkAtLeast(arguments.emitter, "n", order, 0);
  if (order > kHighestDifference)
    refuse(arguments.emitter, ErrorCode::limit, "n is ", order, ", past the limit of ", kHighestDifference);
  // As in NumPy, nothing is joined for no difference.
  if (order > 0) x = withEndsJoined(arguments, x, axis);
  for (int done = 0; done < order; ++done) x = differencesAlong(x, axis);
  return x;
}

/// A vector, shaped to broadcast along one axis of `x`.
Term laidAlong(Term vector, Term x, int axis) { return raiseRank(vector, x.rank() - axis, 1); }

/// Central differences inside, and one-sided ones at the ends. `spacing` is a step or the coordinates. It is
/// written with the slopes of the intervals, which do not cancel as weighted sums of the samples would.
Term slopesAlong(Term f, int axis, Term spacing, int edgeOrder) {
  Emitter& emitter = *f.emitter;
  const Size length = f.shape()[axis];
  if (length <= edgeOrder) {
    refuse(emitter, ErrorCode::shape, "axis ", axis, " of ", f.type(), " needs at least ", edgeOrder + 1,
           " entries");
  }
  const bool isEven = checkReal(spacing).rank() == 0;
  if (!isEven && spacing.shape() != Shape{length}) {
    refuse(emitter, ErrorCode::shape, "the spacing must be a scalar, or the coordinates along axis ", axis,
           " of ", f.type(), ", but is ", spacing.type());
  }
  // Coordinates are subtracted in their own precision, but do not raise that of the result.
  Term steps = isEven ? toInexact(spacing) : laidAlong(differencesAlong(toInexact(spacing), 0), f, axis);
  if (f.weakness == Weakness::strong) steps = promoteKeepingReal(steps, f.type());
  const auto step = [&](Size first, Size count) { return isEven ? steps : slice(steps, 0, first, count); };
  const auto rise = [&](Size first, Size count, int span) {
    return slice(f, axis, first + span, count) - slice(f, axis, first, count);
  };
  const auto slope = [&](Size first, Size count) { return rise(first, count, 1) / step(first, count); };
  // The slope of a parabola through two intervals, at the point between them if `sign` is 1, and at the far
  // end of the first if it is -1.
  const auto bent = [&](Size own, Size other, Size count, double sign) {
    const Term share = step(own, count) / (step(own, count) + step(other, count));
    return slope(own, count) + (slope(other, count) - slope(own, count)) * (share * sign);
  };
  const auto end = [&](Size own, Size other) {
    return edgeOrder == 1 ? slope(own, 1) : bent(own, other, 1, -1);
  };
  const Term inside = isEven ? rise(0, length - 2, 2) / (steps * 2) : bent(0, 1, length - 2, 1);
  return concat({end(0, 1), inside, end(length - 2, length - 3)}, axis);
}

Terms expandGradient(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Term f = checkRank(toInexact(firstOperand(arguments)), 1), named = arguments.tensor("spacing");
  const std::vector<int> axes = axesOrAll(f, arguments.attrs, "axis");
  const int edgeOrder = arguments.attrs.integer("edgeOrder");
  if (edgeOrder != 1 && edgeOrder != 2)
    refuse(emitter, ErrorCode::value, "edgeOrder must be 1 or 2, but is ", edgeOrder);
  if (axes.empty()) refuse(emitter, ErrorCode::value, "axis must list at least one axis");
  Terms spacings(arguments.operands.begin() + 1, arguments.operands.end());
  if (named && !spacings.empty()) refuse(emitter, ErrorCode::value, "the spacing is given twice");
  if (named && named.rank() > 0 && axes.size() > 1) {
    if (named.shape() != Shape{std::ssize(axes)}) {
      refuse(emitter, ErrorCode::shape, "spacing must be a scalar, or a step for each of ", axes.size(),
             " axes, but is ", named.type());
    }
    for (int64_t place = 0; place < std::ssize(axes); ++place)
      spacings.push_back(reshape(slice(named, 0, place, 1), {}));
  }
  if (spacings.empty()) spacings.push_back(named ? named : bareNumber(emitter, 1));
  if (spacings.size() != axes.size() && (spacings.size() > 1 || spacings[0].rank() > 0)) {
    refuse(emitter, ErrorCode::value, "needs one step, or a spacing for each of ", axes.size(),
           " axes, but got ", spacings.size());
  }
  Terms slopes;
  for (size_t place = 0; place < axes.size(); ++place)
    slopes.push_back(slopesAlong(f, axes[place], spacings[place % spacings.size()], edgeOrder));
  return slopes;
}

Term expandTrapezoid(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Term y = checkRank(toInexact(firstOperand(arguments)), 1), x = arguments.tensor("x");
  const int axis = checkAxis(y, arguments.attrs.integer("axis"));
  Term steps = arguments.tensor("dx");
  if (x && steps) refuse(emitter, ErrorCode::value, "give x or dx, not both");
  if (x) {
    const Term points = raiseRank(x.rank() == 1 ? laidAlong(x, y, axis) : x, y.rank());
    Shape shape = y.shape();
    if (x.rank() == 0 || x.rank() > y.rank() || points.shape()[axis] != shape[axis] ||
        !broadcastInto(shape, points.shape())) {
      refuse(emitter, ErrorCode::shape, "x is ", x.type(), ", which are no coordinates along axis ", axis,
             " of ", y.type());
    }
    steps = differencesAlong(toInexact(points), axis);
  }
  // Halving first keeps the sum of two large samples in range.
  const Term heights = earlierEntries(y, axis) * 0.5 + laterEntries(y, axis) * 0.5;
  const Term areas = steps ? heights * steps : heights;
  return sumAlong(areas, axis + areas.rank() - y.rank());
}

/// Horner's rule, from 0 as in NumPy.
Term expandPolyval(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Term p = checkRank(arguments.operands[0], 1);
  const Size count = p.shape()[0];
  Type type = promotedType(arguments.operands);
  type.shape = arguments.operands[1].shape();
  if (!broadcastInto(type.shape, p.shape().without(0))) {
    refuse(emitter, ErrorCode::shape, "cannot broadcast the rows of ", p.type(), " against ",
           arguments.operands[1].type());
  }
  if (count.isOpen()) return emitter.placeholder(type);
  const Term x = promoteKeepingReal(arguments.operands[1], type);
  Term total = zeros(emitter, type);
  const auto addCoefficient = [&](Term place) {
    total = total * x + promoteTo(takeInRange(p, 0, place), type);
  };
  if (count > kMostWrittenOutCoefficients) {
    repeat(sizeTerm(emitter, count), {total}, addCoefficient);
  } else {
    for (int64_t place = 0; place < count; ++place) addCoefficient(sizeTerm(emitter, place));
  }
  return total.withWeakness(type.weakness);
}

}  // namespace

void addCalculusOps(OpTable& table) {
  table.topic = Topic::calculus;
  table
      .add(
          "diff", "Each entry less the one before it. Integers wrap; bools give whether they differ.",
          {kOperandX, option("n", ParameterKind::integer, "How many times to take differences.").byDefault(1),
           kLastAxisOption, option("prepend", ParameterKind::tensor, "What is first put before `x`."),
           option("append", ParameterKind::tensor, "What is first put after `x`.")},
          expandDiff)
      .wrapping = Wrapping::arithmetic;
  table
      .add("gradient",
           "The slopes of samples along each axis, by central differences. `spacings` are one step, or for "
           "each axis a step or the coordinates.",
           {operandParameter("f"),
            optionalParameter("spacings", ParameterKind::operands).typedAs(Parameter::Typing::rest),
            option("spacing", ParameterKind::tensor,
                   "One step (by default 1), a step for each of several axes, or the coordinates of one."),
            option("axis", ParameterKind::integers, "The axes to give slopes along; by default, all."),
            option("edgeOrder", ParameterKind::integer, "The order of accuracy at the ends: 1 or 2.")
                .byDefault(1)},
           {}, expandGradient)
      .declaration.givesLoneResultBare = true;
  table.add(
      "trapezoid", "The integral of samples along an axis, by the trapezoidal rule.",
      {operandParameter("y"), option("x", ParameterKind::tensor, "The coordinates of the samples."),
       option("dx", ParameterKind::tensor, "The step between the samples; by default 1."), kLastAxisOption},
      expandTrapezoid);
  table
      .add("polyval", "The polynomial with the coefficients `p`, highest power first, at `x`. Integers wrap.",
           {operandParameter("p"), kOperandX}, expandPolyval)
      .wrapping = Wrapping::arithmetic;
  addInterpolationOps(table);
}

}  // namespace gyre::core
