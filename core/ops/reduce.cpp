// Reductions and running sums.
#include "ops/internal.hpp"
#include "ops/statistics.hpp"

namespace gyre::core {
namespace {

// Each reduction primitive drops one run of axes: {axis}, and {count} in all.

int firstAxis(const Attrs& attrs) { return attrs.integer("axis"); }
int endAxis(const Attrs& attrs) { return attrs.integer("axis") + attrs.integer("count"); }

Type inferReduction(const std::vector<Type>& operands, const Attrs& attrs) {
  const Shape& shape = operands[0].shape;
  return {operands[0].dtype, shape.axes(0, firstAxis(attrs)) + shape.axes(endAxis(attrs), shape.rank())};
}

/// A result of this reduction with its axes put back, so that it broadcasts against the operand.
Term alignedWithOperand(const Application& use, Term reduced) {
  return withAxesKept(reduced, use.operands[0], axisRange(firstAxis(use.attrs), endAxis(use.attrs)));
}

template <Reduction reduction>
constexpr Primitive reductionPrimitive(const char* name, JvpRule jvp, TransposeRule transpose = nullptr) {
  Primitive primitive = namedPrimitive(name, inferReduction);
  primitive.jvp = jvp;
  primitive.transpose = transpose;
  primitive.batch = batchAlongAxis;
  primitive.reduce = [](const Signature& use) {
    return ReducedAxes{reduction, firstAxis(use.attrs), endAxis(use.attrs)};
  };
  return primitive;
}

void transposeSum(const Application& use, Term cotangent, Cotangents& cotangents) {
  cotangents.add(0, broadcastTo(alignedWithOperand(use, cotangent), use.operands[0].shape()));
}

constexpr Primitive kSum = reductionPrimitive<Reduction::sum>("sum", jvpOfLinear, transposeSum);

/// The product rule, applied to halves again and again. Nothing is divided, so zeros do no harm at any order.
Term jvpOfProduct(const Application& use, Term result, const Terms& tangents) {
  const int axis = firstAxis(use.attrs);
  Size length = use.operands[0].shape().elements(axis, endAxis(use.attrs));
  if (length == 0) return {};
  Term x = reshape(use.operands[0], result.shape().inserting(axis, length));
  Term t = reshape(tangents[0], x.shape());
  for (; length > 1; length = x.shape()[axis]) {
    const Size half = length / 2;
    const auto low = [&](Term whole) { return slice(whole, axis, 0, half); };
    const auto high = [&](Term whole) { return slice(whole, axis, half, half); };
    const auto odd = [&](Term whole) { return slice(whole, axis, length - 1, length % 2); };
    t = concat({scaled(low(t), high(x)) + scaled(high(t), low(x)), odd(t)}, axis);
    x = concat({low(x) * high(x), odd(x)}, axis);
  }
  return reshape(t, result.shape());
}

constexpr Primitive kProduct = reductionPrimitive<Reduction::product>("product", jvpOfProduct);

/// Ties share the derivative equally, as in JAX. If the result is NaN, so is its slope by each entry that is.
Term jvpOfExtreme(const Application& use, Term result, const Terms& tangents) {
  const Term x = use.operands[0];
  const Term ties = logicalOr(equal(x, alignedWithOperand(use, result)), isNaN(x));
  const Term total = use.emitter.emit(kSum, {where(ties, tangents[0], zerosLike(tangents[0]))}, use.attrs);
  return scaledDown(
      total, where(isNaN(result), result, use.emitter.emit(kSum, {cast(ties, result.dtype())}, use.attrs)));
}

constexpr Primitive kMin = reductionPrimitive<Reduction::minimum>("min", jvpOfExtreme);
constexpr Primitive kMax = reductionPrimitive<Reduction::maximum>("max", jvpOfExtreme);

// cumsum

constexpr Primitive kCumsum = [] {
  Primitive primitive = namedPrimitive("cumsum", inferSame);
  primitive.jvp = jvpOfLinear;
  primitive.transpose = [](const Application& use, Term cotangent, Cotangents& cotangents) {
    const Attrs reversed = Attrs(use.attrs).setFlag("reverse", !use.attrs.flag("reverse"));
    cotangents.add(0, use.emitter.emit(use.primitive, {cotangent}, reversed));
  };
  primitive.batch = batchAlongAxis;
  primitive.step = [](const Signature& use) -> Work {
    return CumsumWork{linesAlong(use.operands[0], use.attrs.integer("axis")), use.attrs.flag("reverse")};
  };
  return primitive;
}();

// The public ops.

using Axes = std::vector<int>;

/// Drops the axes, one run of neighbours at a time.
Term reduceOver(const Primitive& primitive, Term x, const Axes& axes) {
  for (int end = x.rank(); end > 0;) {
    int begin = end;
    while (begin > 0 && contains(axes, begin - 1)) --begin;
    if (begin == end) {
      --end;
      continue;
    }
    const bool single = x.shape().elements(begin, end) == 1;
    x = single ? reshape(x, reducedShape(x, axisRange(begin, end), false))
               : x.emitter->emit(primitive, {x},
                                 Attrs().setInteger("axis", begin).setInteger("count", end - begin));
    end = begin;
  }
  return x;
}

/// A count of bools is too large only if there are more than int32 holds.
bool mayOverflow(Term x, Size count) {
  return (x.dtype() == DType::int32 && !(count <= 1)) || (x.dtype() == DType::boolean && count > INT32_MAX);
}

Term countable(Term x) { return x.dtype() == DType::boolean ? cast(x, DType::int32) : x; }

Term anyOver(Term x, const Axes& axes) { return reduceOver(kMax, cast(x, DType::boolean), axes); }
Term allOver(Term x, const Axes& axes) { return reduceOver(kMin, cast(x, DType::boolean), axes); }

template <const Primitive& primitive>
Term extremeOver(Term x, const Axes& axes) {
  checkNotEmpty(checkReal(x), axes);
  return reduceOver(primitive, x, axes);
}

Term expandCumsum(const Arguments& arguments) {
  const Term operand = firstOperand(arguments);
  const Term x = arguments.attrs.has("axis") ? operand : flatten(operand);
  const int axis = checkAxis(x, arguments.attrs.integer("axis"));
  const Term terms = countable(x);
  const Term sums = runningSum(terms, axis);
  if (!mayOverflow(x, x.shape()[axis])) return sums;
  // A sum that has wrapped has moved the other way than its term points.
  const Term fits = equal(less(terms, zerosLike(terms)), less(sums, sums - terms));
  return guarded(sums, fits, terms, ErrorCode::value,
                 "a sum does not fit int32; cast to float64 first, with astype. It overflows on adding");
}

}  // namespace

Term productOver(Term x, const Axes& axes) {
  if (x.dtype() != DType::int32) return reduceOver(kProduct, countable(x), axes);
  // Factors only grow, so a product that fits is exact. NaN is an overflow that then met a zero.
  const Term product = reduceOver(kProduct, cast(x, DType::float64), axes);
  return narrowed(where(isNaN(product), 0, product));
}

Size countOver(Term x, const Axes& axes) {
  Size count = 1;
  for (const int axis : axes) count = count * x.shape()[axis];
  return count;
}

Term sumOver(Term x, const Axes& axes) {
  const auto sum = [&](Term terms) { return reduceOver(kSum, terms, axes); };
  return mayOverflow(x, countOver(x, axes)) ? exactSum(x, countOver(x, axes), sum) : sum(countable(x));
}

Term maxOver(Term x, const Axes& axes) { return reduceOver(kMax, x, axes); }

Term runningSum(Term x, int axis) { return x.emitter->emit(kCumsum, {x}, Attrs().setInteger("axis", axis)); }

Shape reducedShape(Term x, const Axes& axes, bool keep) {
  Shape shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (keep || !contains(axes, axis)) shape.push_back(contains(axes, axis) ? 1 : x.shape()[axis]);
  }
  return shape;
}

void checkNotEmpty(Term x, const Axes& axes) {
  for (const int axis : axes) {
    if (x.shape()[axis] == 0)
      refuse(*x.emitter, ErrorCode::shape, "axis ", axis, " of ", x.type(), " is empty");
  }
}

Term withAxesKept(Term reduced, Term x, const Axes& axes) {
  return reshape(reduced, reducedShape(x, axes, true));
}

Term applyReduction(const Arguments& arguments, Term (*reduction)(Term, const Axes&)) {
  const Term x = firstOperand(arguments);
  const Axes axes = axesOrAll(x, arguments.attrs, "axis");
  return reshape(reduction(x, axes), reducedShape(x, axes, arguments.attrs.flag("keepdims")));
}

Term sumAlong(Term x, int axis) { return reduceOver(x.dtype() == DType::boolean ? kMax : kSum, x, {axis}); }

Term sumToShape(Term x, const Shape& shape) {
  const int added = x.rank() - shape.rank();
  Axes axes;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (axis < added || shape[axis - added] == 1) axes.push_back(axis);
  }
  return x.shape() == shape ? x : reshape(reduceOver(kSum, x, axes), shape);
}

void addReductionOps(OpTable& table) {
  table.topic = Topic::reductions;
  table.add({&kSum, &kProduct, &kMin, &kMax, &kCumsum});
  table
      .addReduction("sum",
                    "The sum. One of `int32` that does not fit is a `value` error; one of `uint32` wraps.",
                    expandReduction<sumOver>)
      .wrapping = Wrapping::arithmetic;
  table
      .addReduction(
          "prod", "The product. One of `int32` that does not fit is a `value` error; one of `uint32` wraps.",
          expandReduction<productOver>)
      .wrapping = Wrapping::arithmetic;
  table.addReduction("min", "The smallest element.", expandReduction<extremeOver<kMin>>);
  table.addReduction("max", "The largest element.", expandReduction<extremeOver<kMax>>);
  table.addReduction("any", "Whether any element is true.", expandReduction<anyOver>);
  table.addReduction("all", "Whether every element is true.", expandReduction<allOver>);
  table
      .add("cumsum",
           "The running sum; with no `axis`, of the flattened tensor. Integers overflow as in `sum`.",
           {kOperandX, kAxisOption}, expandCumsum)
      .wrapping = Wrapping::arithmetic;
}

}  // namespace gyre::core
