// The exponential of a matrix, by scaling and squaring. The series is exact to rounding, for its derivative
// too, so differentiating these products is Al-Mohy and Higham's method for the Fréchet derivative.
//
// One large entry makes the scaled matrix tiny in the others, and 1 + tiny would lose them. So the ones on
// the diagonal are kept apart, each until its entry has moved far from it.
#include <cmath>

#include "emit/control.hpp"
#include "ops/internal.hpp"
#include "ops/systems.hpp"

namespace gyre::core {
namespace {

/// Up to this 1-norm, the terms past degree 9 in single precision, and 16 in double, are below rounding.
constexpr double kLargestSeriesNorm = 0.75;

/// exp(x) - I, by Paterson and Stockmeyer's grouping.
Term seriesLessIdentity(Term x) {
  const int group = isDouble(x.dtype()) ? 4 : 3;
  Terms powers{x};
  for (int degree = 2; degree <= group; ++degree) powers.push_back(multiplyStacks(powers.back(), x));
  double factorial = 1;
  for (int degree = 2; degree <= group * group; ++degree) factorial *= degree;
  Term sum;
  for (int degree = group * group; degree > 0; factorial /= degree--) {
    if (sum && degree % group == 0) sum = multiplyStacks(powers.back(), sum);
    const Term term = powers[static_cast<size_t>((degree - 1) % group)] * (1 / factorial);
    sum = sum ? sum + term : term;
  }
  return sum;
}

/// The base-2 logarithm of each 1-norm, with axes of size 1 for the matrix. It is finite or -infinity if
/// the entries are finite.
Term logarithmOfNorm(Term a) {
  constexpr int kHeadroom = 32;
  const int rowAxis = a.rank() - 2;
  const Term sizes = cast(abs(stopGradient(a) * std::ldexp(1, -kHeadroom)), DType::float64);
  const Term norm = maxOver(sumOver(sizes, {rowAxis}), {rowAxis});
  return raiseRank(log(norm) / std::log(2) + kHeadroom, a.rank(), rowAxis);
}

Term matrixExponential(Term a) {
  Emitter& emitter = *a.emitter;
  if (a.shape().isOpen()) return emitter.placeholder(a.type());
  if (a.shape().elements() == 0) return a;
  const Term excess = logarithmOfNorm(a) - std::log2(kLargestSeriesNorm);
  const Term isFiniteMatrix = less(excess, bareNumber(emitter, INFINITY));
  // At most about 1,060, as the norm is finite.
  const Term halvings = cast(
      where(isFiniteMatrix, maximum(floor(excess) + 1, zerosLike(excess)), zerosLike(excess)), DType::int32);
  const Term most = maxOver(halvings, axisRange(0, a.rank()));
  const auto untilDone = [&](Term trip, Term next, Term last) {
    return halvings.shape().elements() == 1 ? next : where(less(trip, halvings), next, last);
  };

  Term scale = cast(where(isFiniteMatrix, 1, bareNumber(emitter, NAN)), real(a).dtype());
  repeat(most, {scale}, [&](Term trip) { scale = untilDone(trip, scale * 0.5, scale); });

  // The exponential so far is `rest`, with 1 added to the diagonal in each row that `lacksOne`.
  const Term onDiagonal = diagonalMask(emitter, rowsOf(a.shape()));
  Term rest = seriesLessIdentity(a * scale);
  Term lacksOne = broadcastTo(emitter.scalar(DType::boolean, 1), a.shape().with(a.rank() - 1, 1));
  const auto withOnes = [&](Term rows) { return where(logicalAnd(onDiagonal, rows), rest + 1, rest); };
  repeat(most, {rest, lacksOne}, [&](Term trip) {
    const Term isNearOne = less(abs(diagonalColumn(stopGradient(rest))), bareNumber(emitter, 0.5));
    rest = withOnes(logicalAnd(lacksOne, logicalNot(isNearOne)));
    lacksOne = logicalAnd(lacksOne, isNearOne);
    const Term byOnes =
        where(lacksOne, rest, zerosLike(rest)) + where(transposeMatrices(lacksOne), rest, zerosLike(rest));
    rest = untilDone(trip, multiplyStacks(rest, rest) + byOnes, rest);
  });
  return withOnes(lacksOne);
}

Term expandExpm(const Arguments& arguments) {
  checkSquare(arguments.operands);
  const Term a = toInexact(firstOperand(arguments));
  return matrixExponential(a.strong()).withWeakness(a.weakness);
}

}  // namespace

void addMatrixExponentialOps(OpTable& table) {
  table.add("expm", "The matrix exponential.", {operandParameter("a")}, expandExpm);
}

}  // namespace gyre::core
