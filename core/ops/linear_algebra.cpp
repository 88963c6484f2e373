// Products of stacks of matrices, and the checks that all ops on such stacks share.
#include <algorithm>

#include "ops/matrices.hpp"
#include "ops/views.hpp"

namespace gyre::core {
namespace {

constexpr const char* kTransposeFlags[] = {"transposeA", "transposeB"};

// matmul

Type inferMatmul(const std::vector<Type>& operands, const Attrs& attrs) {
  const Shape& a = operands[0].shape;
  const Shape& b = operands[1].shape;
  const Shape matrix{attrs.flag(kTransposeFlags[0]) ? columnsOf(a) : rowsOf(a),
                     attrs.flag(kTransposeFlags[1]) ? rowsOf(b) : columnsOf(b)};
  return {operands[0].dtype, commonBatch(operands) + matrix};
}

Work stepMatmul(const Signature& use) {
  const Shape& a = use.operands[0].shape;
  const bool transposeA = use.attrs.flag(kTransposeFlags[0]);
  return MatmulWork{.dtype = use.result.dtype,
                    .batch = leadingAxes(use, a.rank() - 2),
                    .rows = rowsOf(use.result.shape).value(),
                    .depth = (transposeA ? rowsOf(a) : columnsOf(a)).value(),
                    .columns = columnsOf(use.result.shape).value(),
                    .transposeA = transposeA,
                    .transposeB = use.attrs.flag(kTransposeFlags[1])};
}

Term simplifyMatmul(const Application& use) {
  for (size_t operand = 0; operand < 2; ++operand) {
    Terms operands = use.operands;
    operands[operand] = beforeMatrixTranspose(operands[operand]);
    if (!operands[operand]) continue;
    const char* flag = kTransposeFlags[operand];
    return use.emitter.emit(use.primitive, operands, Attrs(use.attrs).setFlag(flag, !use.attrs.flag(flag)));
  }
  return {};
}

/// `a` times `b`, summed over the batch axes on which `batch` has 1. Those axes join the depth, so that no
/// product is stored for each of their entries.
Term multiplyAndSum(Term a, Term b, const Shape& batch) {
  std::vector<int> kept;
  std::vector<int> summed;
  for (int axis = 0; axis < batch.rank(); ++axis) {
    (batch[axis] == 1 && a.shape()[axis] != 1 ? summed : kept).push_back(axis);
  }
  if (summed.empty()) return multiplyStacks(a, b);
  std::vector<int> order = kept;
  order.insert(order.end(), summed.begin(), summed.end());
  order.insert(order.end(), {batch.rank(), batch.rank() + 1});
  const auto deepen = [&](Term depthFirst) {
    Shape shape = depthFirst.shape();
    for (const int axis : summed) shape[batch.rank()] = shape[batch.rank()] * std::exchange(shape[axis], 1);
    return reshape(transpose(depthFirst, order), shape);
  };
  return multiplyStacks(transposeMatrices(deepen(transposeMatrices(a))), deepen(b));
}

void transposeMatmul(const Application& use, Term cotangent, Cotangents& cotangents) {
  const size_t linear = cotangents.isLinear(0) ? 0 : 1;
  const Term other = conj(use.operands[1 - linear]);
  const Term otherAdjoint = use.attrs.flag(kTransposeFlags[1 - linear]) ? other : transposeMatrices(other);
  const Term left = linear == 0 ? cotangent : otherAdjoint;
  const Term right = linear == 0 ? otherAdjoint : cotangent;
  const Shape batch = batchOf(use.operands[linear].shape());
  cotangents.add(linear, use.attrs.flag(kTransposeFlags[linear])
                             ? multiplyAndSum(transposeMatrices(right), transposeMatrices(left), batch)
                             : multiplyAndSum(left, right, batch));
}

/// Exact sums take several products, so large matrices get them only if their entries could overflow.
Term multiplyIntegers(Term a, Term b) {
  constexpr int64_t kMostSmallEntries = 64;
  Emitter& emitter = *a.emitter;
  const auto product = [&](Term x, Term y) { return emitter.emit(kMatmul, {x, y}); };
  if (a.shape().elements() == 0 || b.shape().elements() == 0) return product(a, b);
  const Size depth = columnsOf(a.shape());
  if (max(a.shape().elements(), b.shape().elements()) <= kMostSmallEntries)
    return exactSumOfProducts(a, b, depth, product);
  const auto largest = [](Term x) { return maxOver(abs(cast(x, DType::float64)), axisRange(0, x.rank())); };
  const Term bound = largest(a) * largest(b) * toDouble(depth);
  return emitter.branch(
      lessEqual(bound, bareNumber(emitter, INT32_MAX)), [&] { return Terms{product(a, b)}; },
      [&] { return Terms{exactSumOfProducts(a, b, depth, product)}; })[0];
}

// The public ops.

/// The sum over the last axis of `a` and the axis of `b` that is its rows, as one product.
Term contract(const Terms& operands) {
  const Terms promoted = promote(operands);
  const Term a = promoted[0];
  const Term b = moveAxis(promoted[1], std::max(promoted[1].rank() - 2, 0), 0);
  checkAligned(operands, a.shape().back(), b.shape()[0]);
  const Shape rows = a.shape().axes(0, a.rank() - 1);
  const Shape columns = b.shape().without(0);
  const Shape shape = checkShape(*a.emitter, rows + columns);
  const Term left = a.rank() == 2 ? a : reshape(a, {rows.elements(), a.shape().back()});
  const Term right = b.rank() == 2 ? b : reshape(b, {b.shape()[0], columns.elements()});
  return reshape(multiplyStacks(left, right), shape);
}

/// The sum of products of two vectors, or the product if either is a scalar. It fuses with what makes them.
Term multiplyVectors(Term a, Term b) {
  const bool sums = a.rank() > 0 && b.rank() > 0;
  const auto product = [&](Term x, Term y) { return sums ? sumAlong(x * y, 0) : x * y; };
  if (promotedType({a, b}).dtype != DType::int32) return product(a, b);
  const Terms promoted = promote({a, b});
  return exactSumOfProducts(promoted[0], promoted[1], sums ? a.shape()[0] : 1, product);
}

Term dot(Term a, Term b) {
  if (a.rank() == 0 || b.rank() == 0) return multiplyVectors(a, b);
  if (a.rank() > 1 || b.rank() > 1) return contract({a, b});
  checkAligned({a, b}, a.shape()[0], b.shape()[0]);
  return multiplyVectors(a, b);
}

Term vdot(Term a, Term b) {
  checkAligned({a, b}, a.shape().elements(), b.shape().elements());
  return multiplyVectors(conj(flatten(a)), flatten(b));
}

Term matmul(Term a, Term b) {
  checkNoScalar(a, b);
  // With no batch axes in `b`, those of `a` are just more rows.
  if (b.rank() <= 2) return dot(a, b);
  return applyToStacks([](Term x, Term y) { return multiplyStacks(x, y); }, {a, b}, promote({a, b}));
}

}  // namespace

constexpr Primitive kMatmul = [] {
  Primitive primitive =
      matrixPrimitive("matmul", inferMatmul, stepMatmul, jvpOfBilinear, transposeMatmul, simplifyMatmul);
  primitive.linearIn = Factors::both;
  return primitive;
}();

Shape commonBatch(const std::vector<Type>& operands) {
  Shape batch = batchOf(operands[0].shape);
  for (const Type& operand : operands) broadcastInto(batch, batchOf(operand.shape));
  return batch;
}

void checkAligned(const Terms& operands, Size first, Size second) {
  if (first != second) {
    refuse(*operands[0].emitter, ErrorCode::shape, listTypes(operands), " do not line up: the sizes ", first,
           " and ", second, " must be equal");
  }
}

void checkSquare(const Terms& operands) {
  const Term x = operands[0];
  if (x.rank() < 2 || rowsOf(x.shape()) != columnsOf(x.shape())) {
    refuse(*x.emitter, ErrorCode::shape, "needs square matrices", operands.size() > 1 ? " first" : "",
           ", but got ", listTypes(operands));
  }
}

Term adjoint(Term x) { return transposeMatrices(conj(x)); }

Term multiplyStacks(Term a, Term b) {
  if (a.dtype() == DType::int32) return multiplyIntegers(a, b);
  if (a.dtype() != DType::boolean) return a.emitter->emit(kMatmul, {a, b});
  return cast(multiplyStacks(cast(a, DType::uint32), cast(b, DType::uint32)), DType::boolean);
}

void checkNoScalar(Term a, Term b) {
  if (a.rank() == 0 || b.rank() == 0) {
    refuse(*a.emitter, ErrorCode::shape, "needs tensors of rank 1 or more, but got ", listTypes({a, b}));
  }
}

Term applyToStacks(FunctionRef<Term(Term, Term)> apply, const Terms& given, const Terms& promoted) {
  const Term a = raiseRank(promoted[0], 2);
  const Term b = raiseRank(promoted[1], 2, 1);
  checkAligned(given, columnsOf(a.shape()), rowsOf(b.shape()));
  Shape shape = batchOf(a.shape());
  if (!broadcastInto(shape, batchOf(b.shape()))) {
    refuse(*a.emitter, ErrorCode::shape, "cannot broadcast the batch axes of ", listTypes(given),
           " together");
  }
  const int rank = shape.rank() + 2;
  if (given[0].rank() > 1) shape.push_back(rowsOf(a.shape()));
  if (given[1].rank() > 1) shape.push_back(columnsOf(b.shape()));
  return reshape(apply(raiseRank(a, rank), raiseRank(b, rank)), shape);
}

Term sumOfMatrixProducts(Term a, Term b, const Attrs& attrs) {
  const Term left = attrs.flag(kTransposeFlags[0]) ? transposeMatrices(a) : a;
  const Term right = attrs.flag(kTransposeFlags[1]) ? transposeMatrices(b) : b;
  const Term sum = multiplyAndSum(left, right, commonBatch({a.type(), b.type()}).with(0, 1));
  return reshape(sum, sum.shape().without(0));
}

void addLinearAlgebraOps(OpTable& table) {
  table.topic = Topic::products;
  table.add({&kMatmul});
  table
      .addBinary("matmul", "The matrix product, as NumPy's `@`. Integers overflow as in `sum`.",
                 expandBinary<matmul>)
      .wrapping = Wrapping::arithmetic;
  table
      .addBinary(
          "dot",
          "The sum of products over the last axis of `a`, as NumPy's `dot`. Integers overflow as in `sum`.",
          expandBinary<dot>)
      .wrapping = Wrapping::arithmetic;
  table
      .addBinary("vdot", "The sum of `conj(a) * b` over all elements. Integers overflow as in `sum`.",
                 expandBinary<vdot>)
      .wrapping = Wrapping::arithmetic;
}

}  // namespace gyre::core
