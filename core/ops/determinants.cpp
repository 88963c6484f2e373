// Determinants. Their derivatives are cofactors and inverses, and never those of the factors, which are not
// smooth where pivots tie or vanish.
#include <bit>

#include "ops/internal_support.hpp"
#include "ops/systems.hpp"

namespace gyre::core {
namespace {

/// Up to this size cofactors are written out, so that they fuse. Larger minors would cancel badly.
constexpr int64_t kLargestExpandedCofactors = 3;

/// The sum over each matrix of `tangent * slope`.
Term sumOfScaledEntries(Term tangent, Term slope) {
  return sumOver(scaled(tangent, slope), {tangent.rank() - 2, tangent.rank() - 1});
}

// det, or with {cofactors} its gradient.

/// Laplace's expansion of the rows and columns whose bits are set, as a matrix of one entry.
Term expandMinor(Term a, unsigned rows, unsigned columns) {
  const Term row = slice(a, a.rank() - 2, std::countr_zero(rows), 1);
  Term sum;
  bool isOdd = false;
  for (unsigned rest = columns; rest != 0; rest &= rest - 1, isOdd = !isOdd) {
    const int column = std::countr_zero(rest);
    const Term entry = slice(row, a.rank() - 1, column, 1);
    if (std::has_single_bit(rows)) return entry;
    const Term term = entry * expandMinor(a, rows & (rows - 1), columns ^ (1U << column));
    sum = !sum ? term : isOdd ? sum - term : sum + term;
  }
  return sum;
}

Term expandCofactors(Term a, int size) {
  if (size == 1) return zerosLike(a) + 1;
  const unsigned all = (1U << size) - 1;
  Terms rows;
  for (int row = 0; row < size; ++row) {
    Terms entries;
    for (int column = 0; column < size; ++column) {
      const Term cofactor = expandMinor(a, all ^ (1U << row), all ^ (1U << column));
      entries.push_back((row + column) % 2 == 0 ? cofactor : -cofactor);
    }
    rows.push_back(concat(entries, a.rank() - 1));
  }
  return concat(rows, a.rank() - 2);
}

Type inferDeterminant(const std::vector<Type>& operands, const Attrs& attrs) {
  const Shape& shape = operands[0].shape;
  return {operands[0].dtype, attrs.flag("cofactors") ? shape : batchOf(shape)};
}

Work stepDeterminant(const Signature& use) {
  const Shape& shape = use.operands[0].shape;
  return DeterminantWork{use.result.dtype, leadingAxes(use, shape.rank() - 2), rowsOf(shape).value(),
                         use.attrs.flag("cofactors")};
}

/// Written out, cofactors have derivatives of every order at any rank. One size further, those derivatives
/// are still minors that can be trusted.
Term cofactorsOf(Term a, const Primitive& determinant) {
  const int64_t size = rowsOf(a.shape()).value();
  const auto expanded = [&] { return expandCofactors(a, static_cast<int>(size)); };
  const auto byPivots = [&](Term matrix) {
    return a.emitter->emit(determinant, {matrix}, Attrs().setFlag("cofactors", true));
  };
  if (size <= kLargestExpandedCofactors) return expanded();
  if (size == kLargestExpandedCofactors + 1) return withDerivativesOf(expanded(), byPivots(stopGradient(a)));
  return byPivots(a);
}

/// With C for the cofactors and Y = inv(A) dA: d det = sum(C * dA), and dC = trace(Y) C - C transpose(Y).
Term jvpOfDeterminant(const Application& use, Term result, const Terms& tangents) {
  const Term a = use.operands[0];
  if (use.attrs.flag("cofactors")) {
    const Term y = solveSquare(a, tangents[0]);
    const Term trace = raiseRank(sumOver(diagonalColumn(y), {a.rank() - 2}), a.rank(), a.rank() - 2);
    return scaled(trace, result) - multiplyStacks(result, transposeMatrices(y));
  }
  return sumOfScaledEntries(tangents[0], cofactorsOf(a, use.primitive));
}

constexpr Primitive kDeterminant =
    matrixPrimitive("det", inferDeterminant, stepDeterminant, jvpOfDeterminant);

Term expandDet(const Arguments& arguments) {
  checkSquare(arguments.operands);
  const Term a = toInexact(firstOperand(arguments));
  if (rowsOf(a.shape()) == 0)
    return zeros(arguments.emitter, {a.dtype(), batchOf(a.shape()), a.weakness}) + 1;
  return arguments.emitter.emit(kDeterminant, {a});
}

// slogdet

/// Of a value, a matrix and its inverse. It gives the value the derivative of the determinant's logarithm.
constexpr Primitive kLogDeterminant = [] {
  Primitive primitive = namedPrimitive("logDeterminant", inferSame);
  primitive.jvp = [](const Application& use, Term, const Terms& tangents) {
    return tangents[1] ? sumOfScaledEntries(tangents[1], transposeMatrices(use.operands[2])) : Term{};
  };
  primitive.batch = [](const Application& use, Size lanes) {
    Terms operands = use.operands;
    for (Term& operand : operands) operand = broadcastOverLanes(operand, lanes);
    return use.emitter.emit(use.primitive, operands);
  };
  primitive.marker = true;
  return primitive;
}();

Terms signAndLogarithm(Term a) {
  Emitter& emitter = *a.emitter;
  const Size size = rowsOf(a.shape());
  if (a.shape().isOpen()) {
    const Term unknown = emitter.placeholder({a.dtype(), batchOf(a.shape())});
    return {unknown, real(unknown)};
  }
  const LuFactors factors = factorByLu(stopGradient(a));
  const Term diagonal = diagonalColumn(factors.lu);
  const Term isInPlace = equal(factors.pivots, reshape(iota(emitter, size), {size, 1}));
  const std::vector<int> matrixAxes{a.rank() - 2, a.rank() - 1};
  const Term product = productOver(sign(where(isInPlace, diagonal, -diagonal)), matrixAxes);
  // A zero has no sign.
  const Term phase = where(equal(product, 0), 0, product);
  const Term magnitude = cast(sumOver(log(abs(diagonal)), matrixAxes), a.dtype());
  const Term logarithm = emitter.emit(kLogDeterminant, {magnitude, a, inverseOfSquare(a)});
  return {isComplex(a.dtype()) ? withDerivativesOf(phase * cis(imag(logarithm)), phase) : phase,
          real(logarithm)};
}

Terms expandSlogdet(const Arguments& arguments) {
  checkSquare(arguments.operands);
  const Term a = toInexact(firstOperand(arguments));
  const Terms results = signAndLogarithm(a.strong());
  return {results[0].withWeakness(a.weakness), results[1].withWeakness(a.weakness)};
}

}  // namespace

void addDeterminantOps(OpTable& table) {
  table.add({&kDeterminant, &kLogDeterminant});
  table.add("det", "The determinant.", {operandParameter("a")}, expandDet);
  table.add(
      "slogdet",
      "The sign of the determinant, and the logarithm of its absolute value. A singular matrix gives 0 and "
      "`-Infinity`.",
      {operandParameter("a")}, {"sign", "logabsdet"}, expandSlogdet);
}

}  // namespace gyre::core
