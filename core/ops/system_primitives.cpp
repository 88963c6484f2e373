// Solutions and factors of stacks of matrices. A derivative uses the factors that the value was found with.
#include "ops/internal.hpp"
#include "ops/systems.hpp"

namespace gyre::core {
namespace {

/// Up to this size, one step that factors and solves is quicker than keeping the factors.
constexpr int64_t kLargestFusedSolve = 8;

/// The entries of a triangle, and zeros. `form.transposed` is ignored.
Term keepTriangle(Term x, TriangleForm form) {
  const Term row = reshape(iota(*x.emitter, rowsOf(x.shape())), {rowsOf(x.shape()), 1});
  const Term column = iota(*x.emitter, columnsOf(x.shape()));
  const Term first = form.lower ? column : row, second = form.lower ? row : column;
  return where(form.unitDiagonal ? less(first, second) : lessEqual(first, second), x, zerosLike(x));
}

Term transposedIf(bool transposed, Term x) { return transposed ? transposeMatrices(x) : x; }

constexpr TriangleForm kLowerOfLu{.lower = true, .unitDiagonal = true}, kUpperOfLu{};

// The three kinds of solution. Operand 1 holds the right-hand sides.

Type inferSolution(const std::vector<Type>& operands, const Attrs&) {
  const Shape& b = operands[1].shape;
  return {operands[0].dtype, commonBatch(operands) + Shape{rowsOf(b), columnsOf(b)}};
}

TriangleForm triangleFormOf(const Attrs& attrs) {
  return {attrs.flag("lower"), attrs.flag("transposed"), attrs.flag("unitDiagonal")};
}

template <SolveWork::Given given>
Work stepSolution(const Signature& use) {
  const Shape& shape = use.result.shape;
  return SolveWork{use.result.dtype,
                   leadingAxes(use, shape.rank() - 2),
                   rowsOf(shape).value(),
                   columnsOf(shape).value(),
                   given,
                   triangleFormOf(use.attrs)};
}

Term solveAgain(const Application& use, Term b, const Attrs& attrs) {
  Terms operands = use.operands;
  operands[1] = b;
  return use.emitter.emit(use.primitive, operands, attrs);
}

/// dx = inv(A) (db - dA x), given dA x or nothing.
Term tangentOfSolution(const Application& use, Term result, Term ofSides, Term byMatrix) {
  if (!ofSides && !byMatrix) return {};
  return solveAgain(use, addTangents(ofSides, byMatrix ? -byMatrix : Term{}, result), use.attrs);
}

/// Conjugating the sides and the solution takes the place of conjugating the matrix.
void transposeByFlag(const Application& use, Term cotangent, Cotangents& cotangents) {
  const Attrs turned = Attrs(use.attrs).setFlag("transposed", !use.attrs.flag("transposed"));
  cotangents.add(1, sumToShape(conj(solveAgain(use, conj(cotangent), turned)), use.operands[1].shape()));
}

Term jvpOfSolve(const Application& use, Term result, const Terms& tangents) {
  return tangentOfSolution(use, result, tangents[1],
                           tangents[0] ? multiplyStacks(tangents[0], result) : Term{});
}

void transposeSolve(const Application& use, Term cotangent, Cotangents& cotangents) {
  const Term solution = use.emitter.emit(use.primitive, {adjoint(use.operands[0]), cotangent});
  cotangents.add(1, sumToShape(solution, use.operands[1].shape()));
}

constexpr Primitive kSolve = matrixPrimitive("solve", inferSolution, stepSolution<SolveWork::Given::matrix>,
                                             jvpOfSolve, transposeSolve);

/// A triangle of `a`, perhaps transposed, times `x`. Ones on the diagonal are left out.
Term multiplyTriangle(Term a, Term x, TriangleForm form) {
  return multiplyStacks(transposedIf(form.transposed, keepTriangle(a, form)), x);
}

Term jvpOfSolveTriangular(const Application& use, Term result, const Terms& tangents) {
  return tangentOfSolution(
      use, result, tangents[1],
      tangents[0] ? multiplyTriangle(tangents[0], result, triangleFormOf(use.attrs)) : Term{});
}

constexpr Primitive kSolveTriangular =
    matrixPrimitive("solveTriangular", inferSolution, stepSolution<SolveWork::Given::triangle>,
                    jvpOfSolveTriangular, transposeByFlag);

/// The part of the tangent that comes from that of the factors. Neither formula needs the pivots.
Term tangentByFactors(const Application& use, Term x, Term tangent) {
  const Term lu = use.operands[0];
  TriangleForm lower = kLowerOfLu, upper = kUpperOfLu;
  if (!use.attrs.flag("transposed")) {
    const Term byLower =
        solveTriangle(lu, multiplyTriangle(tangent, multiplyTriangle(lu, x, upper), lower), lower);
    return -solveTriangle(lu, byLower + multiplyTriangle(tangent, x, upper), upper);
  }
  lower.transposed = upper.transposed = true;
  const Term halfway = solveTriangle(lu, use.operands[1], upper);
  const Term byLower = multiplyTriangle(tangent, solveTriangle(lu, halfway, lower), lower);
  return -solveAgain(use, multiplyTriangle(tangent, halfway, upper) + multiplyTriangle(lu, byLower, upper),
                     use.attrs);
}

Term jvpOfLuSolve(const Application& use, Term result, const Terms& tangents) {
  const Term ofMatrix = tangents.size() > 3 ? tangents[3] : Term{};
  const Term direct = tangentOfSolution(
      use, result, tangents[1],
      ofMatrix ? multiplyStacks(transposedIf(use.attrs.flag("transposed"), ofMatrix), result) : Term{});
  return tangents[0] ? addTangents(direct, tangentByFactors(use, result, tangents[0]), result) : direct;
}

/// Of the factors, the sides and the pivots. The matrix itself may follow, which the step does not read: the
/// factors then have no tangent, and the derivative by the matrix costs no more than a solution does.
constexpr Primitive kLuSolve = matrixPrimitive(
    "luSolve", inferSolution, stepSolution<SolveWork::Given::factors>, jvpOfLuSolve, transposeByFlag);

// luFactor, which gives the factors, the pivots, and the row that each row came from.

std::vector<Type> inferLuFactor(const std::vector<Type>& operands, const Attrs&) {
  const Shape& shape = operands[0].shape;
  return {{operands[0].dtype, shape},
          {DType::int32, batchOf(shape) + Shape{min(rowsOf(shape), columnsOf(shape)), 1}},
          {DType::int32, batchOf(shape) + Shape{rowsOf(shape)}}};
}

Work stepLuFactor(const Signature& use) {
  const Shape& shape = use.result.shape;
  return LuWork{use.result.dtype, leadingAxes(use, shape.rank() - 2), rowsOf(shape).value(),
                columnsOf(shape).value()};
}

/// `x` times the inverse of the upper triangle of `lu`.
Term divideByUpper(Term x, Term lu) {
  return transposeMatrices(solveTriangle(lu, transposeMatrices(x), {.transposed = true}));
}

/// From P A = L U, with Y = inv(L) P dA inv(U): dL = L strictlyLower(Y), and dU = upper(Y) U. Rows or columns
/// past the square part follow from those two.
Terms jvpOfLuFactor(const Application&, const Terms& results, const Terms& tangents) {
  const Shape shape = results[0].shape();
  if (shape.elements() == 0) return {{}, {}, {}};
  const int rowAxis = shape.rank() - 2;
  const Size size = min(rowsOf(shape), columnsOf(shape));
  const int longAxis = rowsOf(shape) > size ? rowAxis : rowAxis + 1;
  const auto restOf = [&](Term x) { return slice(x, longAxis, size, shape[longAxis] - size); };

  const Term byColumns = transposeMatrices(tangents[0]);
  const Term order = broadcastTo(raiseRank(results[2], shape.rank(), rowAxis), byColumns.shape());
  const Term permuted = transposeMatrices(takeFromLines(byColumns, order));
  const Term lu = slice(results[0], longAxis, 0, size);
  const Term y = divideByUpper(solveTriangle(lu, slice(permuted, longAxis, 0, size), kLowerOfLu), lu);
  const Term below = keepTriangle(y, kLowerOfLu);
  const Term ofLower = keepTriangle(below + multiplyTriangle(lu, below, kLowerOfLu), kLowerOfLu);
  const Term ofUpper =
      keepTriangle(multiplyTriangle(y, keepTriangle(lu, kUpperOfLu), kUpperOfLu), kUpperOfLu);
  if (shape[longAxis] == size) return {ofLower + ofUpper, {}, {}};
  const Term rest = restOf(results[0]);
  const Term ofRest = longAxis == rowAxis
                          ? divideByUpper(restOf(permuted) - multiplyStacks(rest, ofUpper), lu)
                          : solveTriangle(lu, restOf(permuted) - multiplyStacks(ofLower, rest), kLowerOfLu);
  return {concat({ofLower + ofUpper, ofRest}, longAxis), {}, {}};
}

constexpr Primitive kLuFactor = [] {
  Primitive primitive{{"luFactor", OpKind::primitive}};
  primitive.several = {
      .infer = inferLuFactor, .jvp = jvpOfLuFactor, .batch = [](const Application& use, Size) {
        return use.emitter.emitSeveral(use.primitive, use.operands);
      }};
  primitive.step = stepLuFactor;
  primitive.expensive = true;
  return primitive;
}();

// cholesky

Work stepCholesky(const Signature& use) {
  const Shape& shape = use.result.shape;
  return CholeskyWork{use.result.dtype, leadingAxes(use, shape.rank() - 2), rowsOf(shape).value()};
}

/// The part below the diagonal, and half of the diagonal's real part.
Term lowerHalf(Term x) {
  const Size size = rowsOf(x.shape());
  const Term column = iota(*x.emitter, size);
  const Term row = reshape(column, {size, 1});
  const Term diagonal = cast(real(x) * 0.5, x.dtype());
  return where(less(column, row), x, where(equal(column, row), diagonal, zerosLike(x)));
}

/// From A = L L*: dL = L lowerHalf(inv(L) dA inv(L)*). Like the value, it reads the lower triangle alone.
Term jvpOfCholesky(const Application&, Term factor, const Terms& tangents) {
  const auto divide = [&](Term x) { return solveTriangle(factor, x, {.lower = true}); };
  const Term half = lowerHalf(tangents[0]);
  return multiplyStacks(factor, lowerHalf(divide(adjoint(divide(half + adjoint(half))))));
}

constexpr Primitive kCholesky = matrixPrimitive("cholesky", inferSame, stepCholesky, jvpOfCholesky);

}  // namespace

Term diagonalMask(Emitter& emitter, Size size) {
  const Term column = iota(emitter, size);
  return equal(reshape(column, {size, 1}), column);
}

Term diagonalColumn(Term a) {
  const Shape batch = batchOf(a.shape());
  const Size size = rowsOf(a.shape());
  return slice(reshape(a, batch + Shape{size * size, 1}), batch.rank(), 0, size, size.value() + 1);
}

Term solveTriangle(Term a, Term b, TriangleForm form) {
  Attrs attrs;
  attrs.setFlag("lower", form.lower).setFlag("transposed", form.transposed);
  return a.emitter->emit(kSolveTriangular, {a, b}, attrs.setFlag("unitDiagonal", form.unitDiagonal));
}

LuFactors factorByLu(Term a) {
  const Terms results = a.emitter->emitSeveral(kLuFactor, {a});
  return {results[0], results[1]};
}

Term solveByLu(const LuFactors& factors, Term b, bool transposed) {
  return b.emitter->emit(kLuSolve, {factors.lu, b, factors.pivots},
                         Attrs().setFlag("transposed", transposed));
}

Term solveSquare(Term a, Term b) {
  if (!(rowsOf(a.shape()) > kLargestFusedSolve)) return a.emitter->emit(kSolve, {a, b});
  const LuFactors factors = factorByLu(stopGradient(a).withWeakness(a.weakness));
  return a.emitter->emit(kLuSolve, {factors.lu, b, factors.pivots, a}, Attrs().setFlag("transposed", false));
}

Term inverseOfSquare(Term a) {
  const Term identity = cast(diagonalMask(*a.emitter, rowsOf(a.shape())), a.dtype());
  return solveSquare(a, raiseRank(identity, a.rank())).withWeakness(a.weakness);
}

Term factorByCholesky(Term a) { return a.emitter->emit(kCholesky, {a}); }

void addSystemPrimitives(OpTable& table) {
  table.add({&kSolve, &kSolveTriangular, &kLuSolve, &kLuFactor, &kCholesky});
}

}  // namespace gyre::core
