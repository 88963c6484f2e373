// Ops that rest on the order of the entries along an axis.
#include <limits>

#include "ops/statistics.hpp"

namespace gyre::core {
namespace {

using Axes = std::vector<int>;

constexpr Primitive indicesAlongAxis(const char* name, InferRule infer, decltype(Primitive::step) step) {
  Primitive primitive = namedPrimitive(name, infer);
  primitive.batch = batchAlongAxis;
  primitive.step = step;
  primitive.stopsGradient = true;
  primitive.expensive = true;
  return primitive;
}

Type inferArgExtreme(const std::vector<Type>& operands, const Attrs& attrs) {
  return {DType::int32, operands[0].shape.without(attrs.integer("axis"))};
}

Work stepArgExtreme(const Signature& use) {
  return ArgExtremeWork{linesAlong(use.operands[0], use.attrs.integer("axis")), use.attrs.flag("largest")};
}

constexpr Primitive kArgExtreme = indicesAlongAxis("argExtreme", inferArgExtreme, stepArgExtreme);

Type inferArgsort(const std::vector<Type>& operands, const Attrs&) {
  return {DType::int32, operands[0].shape};
}

Work stepArgsort(const Signature& use) {
  return ArgsortWork{linesAlong(use.operands[0], use.attrs.integer("axis"))};
}

constexpr Primitive kArgsort = indicesAlongAxis("argsort", inferArgsort, stepArgsort);

/// Along the last axis. It gives the bits that `argsort` and a gather would, in a tenth of the time.
constexpr Primitive kSort = [] {
  Primitive primitive = namedPrimitive("sort", inferSame);
  primitive.jvp = [](const Application& use, Term, const Terms& tangents) {
    return takeFromLines(tangents[0], argsort(use.operands[0], use.operands[0].rank() - 1));
  };
  primitive.batch = batchUnchanged;
  primitive.step = [](const Signature& use) -> Work {
    return SortWork{linesAlong(use.operands[0], use.operands[0].rank() - 1)};
  };
  primitive.expensive = true;
  return primitive;
}();

/// There is one axis, or there are all of them.
template <bool largest>
Term argExtremeOver(Term x, const Axes& axes) {
  checkNotEmpty(checkReal(x), axes);
  const bool flat = axes.size() != 1;
  return x.emitter->emit(kArgExtreme, {flat ? flatten(x) : x},
                         Attrs().setInteger("axis", flat ? 0 : axes[0]).setFlag("largest", largest));
}

int sortedAxis(const Arguments& arguments) {
  return checkAxis(checkRank(arguments.operands[0], 1), arguments.attrs.integer("axis"));
}

Term expandArgsort(const Arguments& arguments) {
  return argsort(arguments.operands[0], sortedAxis(arguments));
}

Term expandSort(const Arguments& arguments) {
  const int axis = sortedAxis(arguments);
  const int last = arguments.operands[0].rank() - 1;
  return moveAxis(sortLines(moveAxis(arguments.operands[0], axis, last)), last, axis);
}

/// Halving first would lose the last bit of the smallest numbers, so that is kept for sums that overflow.
Term midpoint(Term a, Term b) { return where(isFinite(a + b), (a + b) * 0.5, a * 0.5 + b * 0.5); }

Term medianOver(Term x, const Axes& axes) {
  const Term lines = mergeAtEnd(toInexact(x), axes);
  const int last = lines.rank() - 1;
  const Size length = lines.shape()[last];
  if (length == 0) {
    const Type type{lines.dtype(), lines.shape().without(last), lines.weakness};
    return zeros(*x.emitter, type) * std::numeric_limits<double>::quiet_NaN();
  }
  const Term sorted = sortLines(lines);
  const auto ranked = [&](Size position) { return slice(sorted, last, position, 1); };
  const Term upper = ranked(length / 2);
  const Term middle = length % 2 == 0 ? midpoint(ranked(length / 2 - 1), upper) : upper;
  // NaN sorts last, and makes the median NaN.
  const Term greatest = ranked(length - 1);
  return where(isNaN(greatest), greatest, middle);
}

}  // namespace

Term argsort(Term x, int axis) { return x.emitter->emit(kArgsort, {x}, Attrs().setInteger("axis", axis)); }

Term sortLines(Term lines) {
  if (isComplex(lines.dtype())) return takeFromLines(lines, argsort(lines, lines.rank() - 1));
  if (lines.dtype() == DType::boolean) return cast(sortLines(cast(lines, DType::int32)), DType::boolean);
  return lines.emitter->emit(kSort, {lines});
}

Term argmaxAlong(Term x, int axis) { return argExtremeOver<true>(x, {axis}); }

Term mergeAtEnd(Term x, const Axes& axes) {
  Axes order;
  for (const bool merged : {false, true}) {
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (contains(axes, axis) == merged) order.push_back(axis);
    }
  }
  const Term moved = transpose(x, order);
  const Shape kept = reducedShape(x, axes, false);
  return reshape(moved, kept.inserting(kept.rank(), moved.shape().elements(kept.rank(), x.rank())));
}

void addOrderOps(OpTable& table) {
  table.topic = Topic::reductions;
  table.add({&kArgExtreme, &kArgsort, &kSort});
  table.addReduction("argmin",
                     "The index of the first smallest element; with no `axis`, in the flattened tensor.",
                     expandReduction<argExtremeOver<false>>, ParameterKind::integer);
  table.addReduction("argmax",
                     "The index of the first largest element; with no `axis`, in the flattened tensor.",
                     expandReduction<argExtremeOver<true>>, ParameterKind::integer);
  table.addReduction("median", "The middle element, or the mean of the middle two.",
                     expandReduction<medianOver>);
  table.add("sort", "The elements in ascending order along an axis.", {kOperandX, kLastAxisOption},
            expandSort);
  table.add("argsort", "The indices that would sort `x`. Equal elements keep their order.",
            {kOperandX, kLastAxisOption}, expandArgsort);
}

}  // namespace gyre::core
