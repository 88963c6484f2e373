// The public ops that factor matrices and solve with them.
#include "ops/systems.hpp"

#include <array>

#include "ops/internal.hpp"

namespace gyre::core {
namespace {

/// In the order of the choices of {trans}.
enum class Trans : uint8_t { none, transpose, adjoint };

constexpr std::array kTransChoices{"N", "T", "C"};
constexpr Parameter kTransOption = option("trans", ParameterKind::text,
                                          "Solves with the matrix (`'N'` or 0), its transpose (`'T'` or 1), "
                                          "or its conjugate transpose (`'C'` or 2).")
                                       .oneOf(kTransChoices)
                                       .byDefaultText("N")
                                       .typedAs(Parameter::Typing::numbered);

/// Checks and promotes a square `a` and a `b` that may be a vector, and gives them to `solve` as stacks.
Term solveChecked(Term a, Term b, FunctionRef<Term(Term, Term)> solve) {
  checkSquare({a, b});
  checkNoScalar(a, b);
  return applyToStacks(solve, {a, b}, promote({toInexact(a), toInexact(b)}));
}

/// `solve` is also told whether to transpose.
Term solveWithTrans(const Arguments& arguments, Term a, Term b, FunctionRef<Term(Term, Term, bool)> solve) {
  const auto trans = static_cast<Trans>(checkChoice(arguments, "trans"));
  return solveChecked(a, b, [&](Term matrix, Term sides) {
    if (trans == Trans::adjoint) return conj(solve(matrix, conj(sides), true));
    return solve(matrix, sides, trans == Trans::transpose);
  });
}

Term expandSolveTriangular(const Arguments& arguments) {
  const Attrs& attrs = arguments.attrs;
  return solveWithTrans(
      arguments, arguments.operands[0], arguments.operands[1], [&](Term a, Term b, bool transposed) {
        return solveTriangle(a, b, {attrs.flag("lower"), transposed, attrs.flag("unitDiagonal")});
      });
}

Term expandChoSolve(const Arguments& arguments) {
  return solveChecked(arguments.operands[0], arguments.operands[1], [](Term factor, Term b) {
    const Term halfway = solveTriangle(factor, b, {.lower = true});
    return conj(solveTriangle(factor, conj(halfway), {.lower = true, .transposed = true}));
  });
}

Terms expandLuFactor(const Arguments& arguments) {
  const LuFactors factors = factorByLu(toInexact(checkRank(firstOperand(arguments), 2)));
  const Shape& shape = factors.pivots.shape();
  return {factors.lu, reshape(factors.pivots, shape.without(shape.rank() - 1))};
}

/// As a column, once each is known to name a row.
Term checkPivots(Term lu, Term given) {
  Emitter& emitter = *lu.emitter;
  const Size size = rowsOf(lu.shape());
  if (given.rank() == 0 || given.shape().back() != size) {
    refuse(emitter, ErrorCode::shape, "needs a pivot for each row, but got ", listTypes({lu, given}));
  }
  const Term pivots = castExactly(given, DType::int32, "a pivot");
  const Term isRow = less(cast(pivots, DType::uint32), cast(sizeTerm(emitter, size), DType::uint32));
  const Term checked = guarded(pivots, isRow, pivots, ErrorCode::value,
                               text("a pivot must be at least 0 and less than ", size, ", but is"));
  return reshape(checked, pivots.shape() + Shape{1});
}

Term expandLuSolve(const Arguments& arguments) {
  const Terms& operands = arguments.operands;
  if (operands.size() != 3) {
    refuse(arguments.emitter, ErrorCode::value, "needs [lu, pivots] first, but got ",
           listTypes(Terms(operands.begin(), operands.end() - 1)));
  }
  const Term lu = operands[0];
  checkSquare({lu, operands[2]});
  const Term pivots = checkPivots(lu, operands[1]);
  Shape batch = batchOf(lu.shape());
  if (!broadcastInto(batch, batchOf(pivots.shape()))) {
    refuse(arguments.emitter, ErrorCode::shape, "cannot broadcast the batch axes of ",
           listTypes({lu, operands[1]}), " together");
  }
  const Term matrices = broadcastTo(lu, batch + Shape{rowsOf(lu.shape()), columnsOf(lu.shape())});
  return solveWithTrans(arguments, matrices, operands[2], [&](Term a, Term b, bool transposed) {
    return solveByLu({a, raiseRank(pivots, a.rank())}, b, transposed);
  });
}

template <Term (*formula)(Term)>
Term expandOnSquare(const Arguments& arguments) {
  checkSquare(arguments.operands);
  return formula(toInexact(firstOperand(arguments)));
}

}  // namespace

Term solveStacks(Term a, Term b) {
  return solveChecked(a, b, [](Term matrix, Term sides) { return solveSquare(matrix, sides); });
}

void addSystemOps(OpTable& table) {
  constexpr Parameter kMatrix = operandParameter("a"), kSides = operandParameter("b");
  table.topic = Topic::linearAlgebra;
  addSystemPrimitives(table);
  table.addBinary("solve",
                  "The `x` for which `matmul(a, x)` is `b`. A singular matrix gives NaN or infinity.",
                  expandBinary<solveStacks>);
  table.addUnary("cholesky",
                 "The lower triangular factor of a positive definite matrix. An indefinite one gives NaN.",
                 expandOnSquare<factorByCholesky>);
  table.add(
      "solveTriangular", "As `solve`, for one triangle of `a`. The other is not read.",
      {kMatrix, kSides,
       option("lower", ParameterKind::flag, "Reads the lower triangle, and not the upper.").byDefault(0),
       kTransOption,
       option("unitDiagonal", ParameterKind::flag, "Takes the diagonal for ones.").byDefault(0)},
      expandSolveTriangular);
  table.add("choSolve", "As `solve`, given the lower factor that `cholesky` makes of the matrix.",
            {operandParameter("factor"), kSides}, expandChoSolve);
  table.add(
      "luFactor",
      "LU with partial pivoting: both factors in one matrix, and the row that each row was exchanged with.",
      {kMatrix}, {"lu", "pivots"}, expandLuFactor);
  table.add("luSolve", "As `solve`, given the `[lu, pivots]` that `luFactor` makes of the matrix.",
            {{"factors", ParameterKind::operands}, kSides, kTransOption}, expandLuSolve);
  table.add("inv", "The inverse. A singular matrix gives NaN or infinity.", {kMatrix},
            expandOnSquare<inverseOfSquare>);
  addDeterminantOps(table);
  addMatrixExponentialOps(table);
  addTridiagonalOps(table);
}

}  // namespace gyre::core
