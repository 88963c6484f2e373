// Tridiagonal systems. The primitive takes the diagonals as columns, from the lowest, and then the sides.
#include <algorithm>

#include "ops/systems.hpp"

namespace gyre::core {
namespace {

Type inferTridiagonal(const std::vector<Type>& operands, const Attrs&) {
  const Shape& b = operands[3].shape;
  return {operands[3].dtype, commonBatch(operands) + Shape{rowsOf(b), columnsOf(b)}};
}

Work stepTridiagonal(const Signature& use) {
  const Shape& shape = use.result.shape;
  return TridiagonalWork{use.result.dtype, leadingAxes(use, shape.rank() - 2), rowsOf(shape).value(),
                         columnsOf(shape).value()};
}

/// dx = inv(A) (db - dA x). The two entries that lie outside the matrix take no part.
Term jvpOfTridiagonal(const Application& use, Term result, const Terms& tangents) {
  const int axis = result.rank() - 2;
  const Size size = rowsOf(result.shape());
  Terms operands = use.operands;
  Term& sides = operands[3] = tangents[3];
  for (const int offset : {-1, 0, 1}) {
    const Term diagonal = tangents[static_cast<size_t>(offset + 1)];
    if (!diagonal) continue;
    const Size firstRow = offset < 0 ? 1 : 0, count = size - std::abs(offset);
    const Term product =
        slice(diagonal, axis, firstRow, count) * slice(result, axis, firstRow + offset, count);
    sides = addTangents(sides, -place(product, axis, firstRow, size), result);
  }
  return use.emitter.emit(use.primitive, operands);
}

void transposeTridiagonal(const Application& use, Term cotangent, Cotangents& cotangents) {
  const Terms& given = use.operands;
  const int axis = cotangent.rank() - 2;
  const Term solution = use.emitter.emit(use.primitive, {conj(roll(given[2], axis, 1)), conj(given[1]),
                                                         conj(roll(given[0], axis, -1)), cotangent});
  cotangents.add(3, sumToShape(solution, given[3].shape()));
}

constexpr Primitive kTridiagonalSolve = matrixPrimitive("tridiagonalSolve", inferTridiagonal, stepTridiagonal,
                                                        jvpOfTridiagonal, transposeTridiagonal);

Term expandTridiagonalSolve(const Arguments& arguments) {
  const Terms& given = arguments.operands;
  Terms stacks;
  for (const Term& operand : given) stacks.push_back(toInexact(checkRank(operand, 1)));
  stacks = promote(stacks);
  const bool hasVectors = given[3].rank() <= std::max({given[0].rank(), given[1].rank(), given[2].rank()});
  Shape batch;
  for (size_t index = 0; index < stacks.size(); ++index) {
    Term& stack = stacks[index];
    if (index < 3 || hasVectors) stack = reshape(stack, stack.shape() + Shape{1});
    checkAligned(given, rowsOf(stacks[0].shape()), rowsOf(stack.shape()));
    if (!broadcastInto(batch, batchOf(stack.shape()))) {
      refuse(arguments.emitter, ErrorCode::shape, "cannot broadcast the batch axes of ", listTypes(given),
             " together");
    }
  }
  for (Term& stack : stacks) stack = raiseRank(stack, batch.rank() + 2);
  const Term x = arguments.emitter.emit(kTridiagonalSolve, stacks);
  return hasVectors ? reshape(x, x.shape().without(x.rank() - 1)) : x;
}

}  // namespace

void addTridiagonalOps(OpTable& table) {
  table.add({&kTridiagonalSolve});
  table.add(
      "tridiagonalSolve",
      "As `solve`, for the matrix whose row `i` holds `dl[i]`, `d[i]` and `du[i]`. `b` holds vectors unless "
      "it has more axes than those do.",
      {operandParameter("dl"), operandParameter("d"), operandParameter("du"), operandParameter("b")},
      expandTridiagonalSolve);
}

}  // namespace gyre::core
