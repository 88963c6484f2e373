// Reading a tensor between its entries. It is a gather for each corner of the cell around a point, so it
// fuses with what makes the coordinates and what uses the result.
#include <limits>

#include "ops/images.hpp"
#include "ops/index.hpp"
#include "ops/neighbourhood.hpp"

namespace gyre::core {
namespace {

/// Single precision holds the halves of two periods of an axis up to this long.
constexpr int64_t kLongestSingleAxis = 1 << 21;

/// How an axis goes on, for points that may lie between its entries.
struct Continuation {
  Boundary boundary;
  /// SciPy's `constant` and `wrap` end at the first and last entries. Their `grid-` forms, like all other
  /// modes, interpolate on the continued entries.
  bool endsAtEntries;
};

/// Where the points lie along one axis.
struct CellSides {
  /// int32 entries, in range. Order 0 has only the first.
  std::array<Term, 2> entries;
  bool areAdjacent = false;
  /// Under `grid-constant`, whether each of those is the true one, and not the fill.
  std::array<Term, 2> exists;
  /// From the first to the second.
  Term fraction;
  /// If given, the points where it is false get the fill alone.
  Term isValid;
};

class CellFinder {
 public:
  CellFinder(Continuation continuation, Size length)
      : boundary_(continuation.boundary),
        endsAtEntries_(continuation.endsAtEntries),
        last_(toDouble(length - 1)) {}

  CellSides find(Term point, bool interpolates) const {
    CellSides sides;
    Term lower;
    if (isPeriodic()) {
      sides.isValid = isFinite(point);
      lower = floor(point);
      sides.fraction = point - lower;
      lower = mod(lower, like(point, period()));
      if (endsAtEntries_) {
        // The first and last entries share a place. SciPy gives it to the last at that entry and before 0.
        const Term isLast = logicalAnd(equal(lower + sides.fraction, 0),
                                       logicalOr(less(point, like(point, 0)), equal(point, last_)));
        lower = where(isLast, last_ - 1, lower);
        sides.fraction = where(isLast, sides.fraction + 1, sides.fraction);
      }
    } else if (endsAtEntries_) {
      sides.isValid = logicalAnd(lessEqual(like(point, 0), point), lessEqual(point, like(point, last_)));
      // The last entry is the end of the last cell, so that it has that cell's slope.
      lower = confined(floor(point), lastCell());
      sides.fraction = point - lower;
    } else {
      // Further out nothing changes, and an infinite point would have no fraction.
      const Term near = minimum(maximum(point, like(point, -2)), like(point, last_ + 2));
      lower = floor(near);
      sides.fraction = near - lower;
    }
    if (!interpolates) lower = where(roundsUp(point, lower, sides.fraction), lower + 1, lower);
    if (endsAtEntries_ && interpolates && last_ > 0) {
      sides.entries[0] = cast(isPeriodic() ? confined(lower, lastCell()) : lower, DType::int32);
      sides.entries[1] = sides.entries[0] + 1;
      sides.areAdjacent = true;
      return sides;
    }
    for (size_t side = 0; side < (interpolates ? 2 : 1); ++side) {
      const Term place = side == 0 ? lower : lower + 1;
      sides.entries[side] = entryAt(place);
      if (boundary_ == Boundary::constant && !endsAtEntries_)
        sides.exists[side] =
            logicalAnd(lessEqual(like(place, 0), place), lessEqual(place, like(place, last_)));
    }
    return sides;
  }

 private:
  static Term like(Term model, double number) { return model.emitter->scalar(model.dtype(), number); }

  /// Between 0 and `end`. Unlike `minimum` and `maximum`, selections let no NaN through.
  static Term confined(Term place, double end) {
    const Term zero = like(place, 0), raised = where(less(zero, place), place, zero);
    return where(less(raised, like(place, end)), raised, like(place, end));
  }

  double lastCell() const { return std::max(last_ - 1, 0.0); }
  bool isPeriodic() const { return boundary_ != Boundary::constant && boundary_ != Boundary::nearest; }

  double period() const {
    if (boundary_ == Boundary::wrap) return endsAtEntries_ ? std::max(last_, 1.0) : last_ + 1;
    return boundary_ == Boundary::reflect ? 2 * last_ + 2 : std::max(2 * last_, 1.0);
  }

  /// SciPy folds a point back into the axis, and then rounds halves up. So they go down where the continued
  /// axis runs backwards, but for the first cell past the end of a mirror, which it does not fold from above.
  Term roundsUp(Term point, Term lower, Term fraction) const {
    const Term half = like(point, 0.5), up = lessEqual(half, fraction);
    if (boundary_ != Boundary::reflect && boundary_ != Boundary::mirror) return up;
    Term isFolded = less(like(point, last_), lower);
    if (boundary_ == Boundary::mirror)
      isFolded = logicalOr(isFolded, logicalAnd(equal(lower, last_), less(point, like(point, 0))));
    return where(isFolded, less(half, fraction), up);
  }

  /// For whole numbers. In a periodic mode they lie between 0 and the period, both included. NaN gives 0.
  Term entryAt(Term place) const {
    if (boundary_ == Boundary::reflect) place = minimum(place, (2 * last_ + 1) - place);
    if (boundary_ == Boundary::mirror) place = minimum(place, 2 * last_ - place);
    if (boundary_ == Boundary::wrap && !endsAtEntries_) place = where(equal(place, last_ + 1), 0, place);
    return cast(confined(place, last_), DType::int32);
  }

  Boundary boundary_;
  bool endsAtEntries_;
  double last_;
};

/// Sums the corners of the points' cells, one axis after another.
struct CellReader {
  Term flat;
  Shape shape;
  std::vector<CellSides> axes;
  /// In the type that the sums have.
  Term fill;

  /// The axes before `axis` have led to the entry `row` of their own.
  Term read(size_t axis, Term row) const {
    if (axis == axes.size()) return cast(takeInRange(flat, 0, row), fill.dtype());
    const CellSides& sides = axes[axis];
    const auto rowAt = [&](Term entry) {
      return row ? row * sizeTerm(*flat.emitter, shape[axis]) + entry : entry;
    };
    // Neighbours in memory need one index between them.
    Term pairs;
    if (sides.areAdjacent && axis + 1 == axes.size())
      pairs = flat.emitter->emit(kGatherInRange, {flat, rowAt(sides.entries[0])},
                                 alongAxis(0).setSize("window", 2));
    const auto side = [&](size_t which) {
      if (pairs) {
        const Term own = slice(pairs, pairs.rank() - 1, static_cast<int64_t>(which), 1);
        return cast(reshape(own, sides.fraction.shape()), fill.dtype());
      }
      const Term value = read(axis + 1, rowAt(sides.entries[which]));
      return sides.exists[which] ? where(sides.exists[which], value, fill) : value;
    };
    const Term first = side(0);
    if (!sides.entries[1]) return first;
    const Term fraction = cast(sides.fraction, realOf(fill.dtype()));
    return first * (1 - fraction) + side(1) * fraction;
  }
};

/// Interpolated values as entries of an integer or bool tensor. SciPy rounds halves away from zero, and cuts
/// a bool's fraction off.
Term roundedLikeNdimage(Term value, DType dtype) {
  constexpr double kNearlyOne = 1 - 8 * std::numeric_limits<double>::epsilon();
  if (dtype == DType::boolean) return less(bareNumber(*value.emitter, kNearlyOne), abs(value));
  return cast(value + sign(value) * 0.5, dtype);
}

Term expandMapCoordinates(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Term x = checkRank(firstOperand(arguments), 1), coordinates = checkReal(arguments.operands[1]);
  if (coordinates.rank() == 0 || coordinates.shape()[0] != x.rank()) {
    refuse(emitter, ErrorCode::shape,
           "the first axis of the coordinates must have an entry for each axis of ", x.type(),
           ", but they are ", coordinates.type());
  }
  const int order = arguments.attrs.integer("order");
  if (order != 0 && order != 1) refuse(emitter, ErrorCode::value, "the order must be 0 or 1, but is ", order);
  const Boundary boundary = checkBoundary(arguments);
  const std::string_view mode = arguments.attrs.text("mode");
  const Continuation continuation{boundary, mode == "constant" || mode == "wrap"};

  const Shape shape = x.shape(), points = coordinates.shape().without(0);
  const bool isExact = !isInexact(x.dtype());
  const Term given = checkRealScalar(arguments, "cval").strong();
  const auto asEntries = [&](Term value) {
    return (isExact ? roundedLikeNdimage(value, x.dtype()) : cast(value, x.dtype())).withWeakness(x.weakness);
  };
  if (points.elements() == 0 || shape.elements() == 0) {
    if (points.elements() > 0 && boundary != Boundary::constant)
      refuse(emitter, ErrorCode::shape, x.type(), " has no entries to continue in the mode '", mode, "'");
    return broadcastTo(asEntries(given), points);
  }

  // Coordinates in double precision keep it until their fractions are known, and never widen the result.
  const bool isSingle = !isExact && !isDouble(x.dtype()) &&
                        !(coordinates.dtype() == DType::float64 && coordinates.weakness == Weakness::strong);
  CellReader reader{
      flatten(x).strong(), shape, {}, isExact && order == 1 ? given : asEntries(given).strong()};
  Term isValid;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Term point = cast(reshape(slice(coordinates, 0, axis, 1), points),
                            isSingle && shape[axis] <= kLongestSingleAxis ? DType::float32 : DType::float64);
    reader.axes.push_back(CellFinder(continuation, shape[axis]).find(point, order == 1));
    if (const Term own = reader.axes.back().isValid) isValid = isValid ? logicalAnd(isValid, own) : own;
  }
  Term value = reader.read(0, {});
  if (isValid) value = where(isValid, value, reader.fill);
  return isExact && order == 1 ? asEntries(value) : value.withWeakness(x.weakness);
}

}  // namespace

void addMapCoordinatesOps(OpTable& table) {
  table.add(
      "mapCoordinates",
      "`x` at points that may lie between its entries. `coordinates` has a row for each axis of `x`, and "
      "the result has the shape of a row.",
      {kOperandX, operandParameter("coordinates").typedAs(Parameter::Typing::list),
       option("order", ParameterKind::integer, "0 takes the nearest entry, and 1 is linear along each axis.")
           .byDefault(1),
       kBoundaryOption.byDefaultText("constant"), kFillOption},
      expandMapCoordinates);
}

}  // namespace gyre::core
