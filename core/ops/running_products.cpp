// Running products. They are taken in order, since products of other runs could overflow where none of the
// results does, and differentiated without dividing, so zeros do no harm at any order.
#include "ops/statistics.hpp"

namespace gyre::core {
namespace {

/// Up to this length they are written out, and so fuse with their neighbours.
constexpr int64_t kLongestWrittenOutProduct = 8;

/// What comes before each entry along an axis, or after it; `end` where nothing does.
Term neighboursAlong(Term x, int axis, bool after, double end) {
  const Term filler = broadcastTo(x.emitter->scalar(x.dtype(), end), x.shape().with(axis, 1));
  const Term others = slice(x, axis, after ? 1 : 0, x.shape()[axis] - 1);
  return concat(after ? Terms{others, filler} : Terms{filler, others}, axis);
}

Term jvpOfRunningProduct(const Application& use, Term result, const Terms& tangents) {
  const bool hasTerms = use.operands.size() > 1;
  const Term before =
      neighboursAlong(result, use.attrs.integer("axis"), use.attrs.flag("reverse"), hasTerms ? 0 : 1);
  const Term terms = addTangents(tangents[0] ? scaledUnlessZero(tangents[0], before) : Term{},
                                 hasTerms ? tangents[1] : Term{}, result);
  return use.emitter.emit(use.primitive, {use.operands[0], terms}, use.attrs);
}

void transposeRunningProduct(const Application& use, Term cotangent, Cotangents& cotangents) {
  const bool reverse = !use.attrs.flag("reverse");
  const Term factors = neighboursAlong(conj(use.operands[0]), use.attrs.integer("axis"), reverse, 0);
  cotangents.add(
      1, use.emitter.emit(use.primitive, {factors, cotangent}, Attrs(use.attrs).setFlag("reverse", reverse)));
}

/// As CumprodWork, along {axis}. Its derivatives are the form that has terms, in which it is linear.
constexpr Primitive kCumprod = [] {
  Primitive primitive = namedPrimitive("cumprod", inferSame);
  primitive.jvp = jvpOfRunningProduct;
  primitive.transpose = transposeRunningProduct;
  primitive.batch = batchAlongAxis;
  primitive.step = [](const Signature& use) -> Work {
    return CumprodWork{linesAlong(use.operands[0], use.attrs.integer("axis")), use.attrs.flag("reverse"),
                       use.operands.size() > 1};
  };
  return primitive;
}();

Term runningProduct(Term x, int axis) {
  const Size length = x.shape()[axis];
  if (length <= 1) return x;
  if (!(length <= kLongestWrittenOutProduct))
    return x.emitter->emit(kCumprod, {x}, Attrs().setInteger("axis", axis));
  Terms products{slice(x, axis, 0, 1)};
  for (int64_t place = 1; place < length; ++place)
    products.push_back(products.back() * slice(x, axis, place, 1));
  return concat(products, axis);
}

Term expandCumprod(const Arguments& arguments) {
  const Term x = arguments.attrs.has("axis") ? firstOperand(arguments) : flatten(firstOperand(arguments));
  const int axis = checkAxis(x, arguments.attrs.integer("axis"));
  if (x.dtype() == DType::boolean) return cast(runningProduct(cast(x, DType::uint32), axis), DType::int32);
  // Every product before the first that does not fit is exact.
  if (x.dtype() == DType::int32) return narrowed(runningProduct(cast(x, DType::float64), axis));
  return runningProduct(x, axis);
}

}  // namespace

void addRunningProductOps(OpTable& table) {
  table.topic = Topic::reductions;
  table.add({&kCumprod});
  table
      .add("cumprod",
           "The running product; with no `axis`, of the flattened tensor. Integers overflow as in `prod`.",
           {kOperandX, kAxisOption}, expandCumprod)
      .wrapping = Wrapping::arithmetic;
}

}  // namespace gyre::core
