// Products of tensors along any of their axes.
#include <algorithm>

#include "base/lists.hpp"
#include "ops/contraction.hpp"
#include "ops/diagonals.hpp"
#include "ops/matrices.hpp"

namespace gyre::core {
namespace {

Term contractTwo(Term a, const Labels& ofA, Term b, const Labels& ofB, const Labels& result) {
  Contraction contraction;
  contraction.add(a, ofA);
  contraction.add(b, ofB);
  return contraction.sumTo(result);
}

Term expandTensordot(const Arguments& arguments) {
  const Emitter& emitter = arguments.emitter;
  const Term a = arguments.operands[0], b = arguments.operands[1];
  std::vector<int> listed = arguments.attrs.integers("axes");
  if (arguments.attrs.find("axes")->kind == Attr::Kind::scalar) {
    const int count = listed[0];
    if (count < 0 || count > std::min(a.rank(), b.rank()))
      refuse(emitter, ErrorCode::shape, "cannot sum over ", count, " axes of ", listTypes({a, b}));
    listed = joined(axisRange(a.rank() - count, a.rank()), axisRange(0, count));
  }
  if (listed.size() % 2 != 0) refuse(emitter, ErrorCode::value, "axes must be two lists of one length");
  const size_t count = listed.size() / 2;
  const std::vector<int> inA = checkAxes(a, part(listed, 0, count)), inB = checkAxes(b, part(listed, count));
  const Labels ofA = axisRange(0, a.rank());
  Labels ofB = axisRange(a.rank(), a.rank() + b.rank());
  for (size_t place = 0; place < count; ++place) {
    checkAligned({a, b}, a.shape()[inA[place]], b.shape()[inB[place]]);
    ofB[inB[place]] = inA[place];
  }
  Labels kept = joined(ofA, ofB);
  std::erase_if(kept, [&](int label) { return contains(inA, label); });
  const Term result = contractTwo(a, ofA, b, ofB, kept);
  checkShape(emitter, result.shape());
  return result;
}

/// The operands are not flattened first, which would make a float of a whole number.
Term outerProduct(Term a, Term b) {
  const Labels ofA = axisRange(0, a.rank()), ofB = axisRange(a.rank(), a.rank() + b.rank());
  return reshape(contractTwo(a, ofA, b, ofB, joined(ofA, ofB)), {a.shape().elements(), b.shape().elements()});
}

/// Each axis of the result is an axis of `a` with one of `b` inside it. They are aligned at their ends.
Term kroneckerProduct(Term a, Term b) {
  Labels ofA, ofB;
  Shape shape;
  for (int fromEnd = std::max(a.rank(), b.rank()); fromEnd > 0; --fromEnd) {
    Size size = 1;
    const auto take = [&](Term x, Labels& labels, int label) {
      if (fromEnd > x.rank()) return;
      labels.push_back(label);
      size = size * x.shape()[x.rank() - fromEnd];
    };
    take(a, ofA, 2 * shape.rank());
    take(b, ofB, 2 * shape.rank() + 1);
    shape.push_back(size);
  }
  return reshape(contractTwo(a, ofA, b, ofB, axisRange(0, 2 * shape.rank())), shape);
}

Term expandCross(const Arguments& arguments) {
  const Attrs& attrs = arguments.attrs;
  const Terms& given = arguments.operands;
  const auto axisNamed = [&](const char* name) { return attrs.integer("axis", attrs.integer(name)); };
  checkAnyNumeric(given);
  Terms vectors = promote(given);
  Shape batch;
  for (size_t place = 0; place < 2; ++place) {
    const Term x = checkRank(vectors[place], 1);
    const int axis = checkAxis(x, axisNamed(place == 0 ? "axisa" : "axisb"));
    if (x.shape()[axis] != 3 || !broadcastInto(batch, x.shape().without(axis))) {
      refuse(arguments.emitter, ErrorCode::shape,
             "needs vectors of 3 entries, whose other axes broadcast, but got ", listTypes(given));
    }
    vectors[place] = moveAxis(x, axis, x.rank() - 1);
  }
  const auto product = [&](Term a, Term b) {
    const auto entry = [](Term x, int place) { return slice(x, x.rank() - 1, place % 3, 1); };
    Terms entries;
    for (int place = 1; place <= 3; ++place)
      entries.push_back(entry(a, place) * entry(b, place + 1) - entry(a, place + 1) * entry(b, place));
    return concat(entries, batch.rank());
  };
  const Term result = vectors[0].dtype() == DType::int32
                          ? exactSumOfProducts(vectors[0], vectors[1], 2, product)
                          : product(vectors[0], vectors[1]);
  return moveAxis(result, batch.rank(), checkAxis(result, axisNamed("axisc")));
}

Term expandTrace(const Arguments& arguments) {
  const Term diagonal = expandDiagonal(arguments);
  return sumOver(diagonal, {diagonal.rank() - 1});
}

}  // namespace

void addProductOps(OpTable& table) {
  table.topic = Topic::products;
  constexpr Parameter kA = operandParameter("a"), kB = operandParameter("b");
  const size_t first = table.composites.size();
  table.add("einsum",
            "The sum of products that subscripts such as `'ij,jk->ik'` describe, in a good order. Integers "
            "overflow as in `sum`, at each step.",
            {{"subscripts", ParameterKind::text},
             Parameter{"operands", ParameterKind::operands}.typedAs(Parameter::Typing::rest)},
            expandEinsum);
  table.add("tensordot", "The sum of products over pairs of axes. Integers overflow as in `sum`.",
            {kA, kB,
             option("axes", ParameterKind::integers,
                    "How many of the last of `a` go with the first of `b`, or a list of axes for each.")
                 .typedAs(Parameter::Typing::twoLists)
                 .byDefault(2)},
            expandTensordot);
  table.addBinary("outer",
                  "Each element of `a` times each of `b`, as a matrix. Integers overflow as in `sum`.",
                  expandBinary<outerProduct>);
  table.addBinary("kron",
                  "The Kronecker product: `b` times each element of `a`. Integers overflow as in `sum`.",
                  expandBinary<kroneckerProduct>);
  table.add("cross", "The cross product of vectors of 3 entries. Integers overflow as in `sum`.",
            {kA, kB, option("axisa", ParameterKind::integer, "The axis of the vectors in `a`.").byDefault(-1),
             option("axisb", ParameterKind::integer, "The axis of the vectors in `b`.").byDefault(-1),
             option("axisc", ParameterKind::integer, "The axis of the vectors in the result.").byDefault(-1),
             option("axis", ParameterKind::integer, "Sets all three of those.")},
            expandCross);
  table.add("trace", "The sum of the diagonal across two axes. Integers overflow as in `sum`.",
            {kOperandX, kDiagonalOffset, kDiagonalRows, kDiagonalColumns}, expandTrace);
  for (size_t place = first; place < table.composites.size(); ++place)
    table.composites[place].wrapping = Wrapping::arithmetic;
}

}  // namespace gyre::core
