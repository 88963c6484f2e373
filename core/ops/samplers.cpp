// The samplers that take a fixed number of random numbers.
#include "ops/expand.hpp"
#include "ops/index.hpp"
#include "ops/internal.hpp"
#include "ops/random.hpp"
#include "ops/statistics.hpp"

namespace gyre::core {
namespace {

constexpr double kNoLimit = std::numeric_limits<double>::infinity();

/// A float32 uniform number alone would make no chance less than 2^-23.
Term expandBernoulli(const Arguments& arguments) {
  const Term p = toInexact(checkReal(arguments.tensor("p")));
  const Draws draws(arguments, checkSampleShape(arguments, {p}));
  const Term uniform = draws.uniform(p.dtype());
  return isDouble(p.dtype()) ? less(uniform, p) : less(draws.finerBits(), p - uniform);
}

Term expandExponential(const Arguments& arguments) {
  const DType dtype = checkFloatDType(arguments.emitter, arguments.attrs);
  return -log1p(-Draws(arguments, arguments.attrs.shape("shape")).uniform(dtype));
}

/// For float64 weights [lines, count] and uniform numbers [lines, draws], where each falls in its line, by
/// bisection. A weight of 0 is never chosen.
Term placesAmongWeights(Term weights, Term uniform) {
  Emitter& emitter = *weights.emitter;
  const Size count = weights.shape()[1];
  const Term sums = runningSum(weights, 1);
  const Term target = uniform * slice(sums, 1, count - 1, 1);
  Term first = zeros(emitter, {DType::int32, uniform.shape()});
  for (Size left = count; left > 1; left = left - left / 2) {
    const Term middle = first + sizeTerm(emitter, left / 2);
    first = where(lessEqual(takeFromLines(sums, middle - 1), target), middle, first);
  }
  return first;
}

Term expandCategorical(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Term given = checkRank(checkReal(arguments.operands[1]), 1);
  const int axis = checkAxis(given, arguments.attrs.integer("axis")), last = given.rank() - 1;
  checkNotEmpty(given, {axis});
  const Term logits = moveAxis(cast(stopGradient(given), DType::float64), axis, last);
  const Term largest = maxOver(logits, {last});
  const Shape shape = checkSampleShape(arguments, {largest});
  const Term uniform = Draws(arguments, shape).uniform(DType::float64);
  if (shape.isOpen() || logits.shape().isOpen()) return emitter.placeholder({DType::int32, shape});
  if (shape.elements() == 0) return zeros(emitter, {DType::int32, shape});

  const Term checked =
      guarded(largest, less(bareNumber(emitter, -kNoLimit), largest), largest, ErrorCode::value,
              "some logit must be above -Infinity and none NaN, but the largest is");
  const Term shift = withAxesKept(checked, logits, {last});
  const Term weights = where(equal(logits, shift), 1, exp(logits - shift));
  // The axes along which the logits differ go first, so that draws from one line lie together.
  const Shape batch = raiseRank(largest, shape.rank()).shape();
  std::vector<int> order, inverse(shape.size());
  for (const bool isShared : {false, true}) {
    for (int each = 0; each < shape.rank(); ++each) {
      if ((batch[each] == 1) != isShared) continue;
      inverse[each] = static_cast<int>(order.size());
      order.push_back(each);
    }
  }
  const Size lines = batch.elements();
  const Term ordered = transpose(uniform, order);
  const Term places = placesAmongWeights(reshape(weights, {lines, logits.shape()[last]}),
                                         reshape(ordered, {lines, shape.elements() / lines}));
  return transpose(reshape(places, ordered.shape()), inverse);
}

/// What is drawn from: the entries of an axis or, for a scalar, the numbers below it.
struct Population {
  Population(const Arguments& arguments, std::string_view name) : entries(arguments.tensor(name)) {
    if (entries.rank() > 0) {
      axis = checkAxis(entries, arguments.attrs.integer("axis"));
      count = entries.shape()[axis];
      return;
    }
    count = checkAtLeast(arguments.emitter, name, sizeInScalar(entries, name), 0);
    entries = {};
  }

  Term at(Term indices) const {
    if (!entries) return indices;
    checkShape(*indices.emitter, windowsShape(entries.shape(), indices.shape(), alongAxis(axis)));
    return takeInRange(entries, axis, indices);
  }

  Term entries;
  int axis = 0;
  Size count;
};

/// Of the last axis. With 52 bits to sort by, ties are too rare to favour any order.
Term randomOrder(const Arguments& arguments, const Shape& shape) {
  return argsort(Draws(arguments, shape).uniform(DType::float64), shape.rank() - 1);
}

Term expandPermutation(const Arguments& arguments) {
  const Population all(arguments, "x");
  if (!all.entries || !arguments.attrs.flag("independent"))
    return all.at(randomOrder(arguments, {all.count}));
  const int last = all.entries.rank() - 1;
  const Term lines = moveAxis(all.entries, all.axis, last);
  return moveAxis(takeFromLines(lines, randomOrder(arguments, lines.shape())), last, all.axis);
}

/// As float64, the largest being 1. At least `needed` are positive.
Term checkChances(Term given, Size count, Size needed) {
  Emitter& emitter = *given.emitter;
  if (checkReal(given).shape() != Shape{count}) {
    refuse(emitter, ErrorCode::shape, "p needs one entry for each of the ", count, " choices, but is ",
           given.type());
  }
  const Term p = cast(stopGradient(given), DType::float64), zero = bareNumber(emitter, 0);
  const Term valid = guarded(p, logicalAnd(lessEqual(zero, p), isFinite(p)), p, ErrorCode::value,
                             "p must be finite and not negative, but it has");
  const Term positive = sumOver(less(zero, p), {0});
  const Term enough =
      guarded(valid, lessEqual(sizeTerm(emitter, needed), positive), positive, ErrorCode::value,
              text("p needs at least ", needed, " entries above 0, but has"));
  return enough / maxOver(p, {0});
}

Term expandChoice(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Population all(arguments, "a");
  const Shape shape = checkShape(emitter, arguments.attrs.shape("shape"));
  const Size draws = shape.elements();
  const bool replaces = arguments.attrs.flag("replace");
  if (draws > all.count && (!replaces || all.count == 0)) {
    refuse(emitter, ErrorCode::value, "cannot draw ", draws, " out of ", all.count,
           replaces ? "" : " without replacement");
  }
  const Term uniform = Draws(arguments, replaces ? shape : Shape{all.count}).uniform(DType::float64);
  const Term p = arguments.tensor("p");
  const Term weights = p ? checkChances(p, all.count, replaces ? 1 : draws) : Term{};
  if (draws.isOpen() || all.count.isOpen()) return all.at(emitter.placeholder({DType::int32, shape}));
  if (draws == 0) return all.at(zeros(emitter, {DType::int32, shape}));
  if (replaces && !p) return all.at(cast(uniform * toDouble(all.count), DType::int32));
  if (replaces)
    return all.at(
        reshape(placesAmongWeights(reshape(weights, {1, all.count}), reshape(uniform, {1, draws})), shape));
  // Each entry arrives after an exponential time, with its weight for a rate, and the first are taken.
  const Term arrival = p ? log(-log1p(-uniform)) - log(weights) : uniform;
  return all.at(reshape(slice(argsort(arrival, 0), 0, 0, draws), shape));
}

/// A matrix whose product with its transpose is `cov`.
Term rootOfCovariance(Term cov, int method) {
  if (method == 0) return applyOp("cholesky", {cov});
  const Terms parts = applyOpForAll(method == 1 ? "eigh" : "svd", {cov});
  const Term vectors = parts[method == 1 ? 1 : 0], values = parts[method == 1 ? 0 : 1];
  // Rounding may leave an eigenvalue of a singular matrix a little below 0.
  const int last = values.rank() - 1;
  const Term slack =
      withAxesKept(maxOver(abs(values), {last}), values, {last}) * (isDouble(cov.dtype()) ? -1e-12 : -1e-5);
  const Term kept = where(logicalAnd(less(slack, values), less(values, zerosLike(values))), 0, values);
  return vectors * raiseRank(sqrt(kept), vectors.rank(), last);
}

Term expandMultivariateNormal(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Terms given{arguments.operands[1], arguments.operands[2]};
  checkAllReal(given);
  const DType dtype = sampleDType(arguments, promotedType({toInexact(given[0]), toInexact(given[1])}).dtype);
  const Term mean = cast(given[0], dtype), cov = cast(given[1], dtype);
  const int rank = cov.rank();
  if (mean.rank() < 1 || rank < 2 ||
      cov.shape().axes(rank - 2, rank) != Shape{mean.shape().back(), mean.shape().back()}) {
    refuse(emitter, ErrorCode::shape, "needs means [..., n] and covariances [..., n, n], but got ",
           listTypes(given));
  }
  const auto batchOf = [&](Term x, int axes) {
    return zeros(emitter, {dtype, x.shape().axes(0, x.rank() - axes)});
  };
  const Shape shape =
      checkSampleShape(arguments, {batchOf(mean, 1), batchOf(cov, 2)}) + Shape{mean.shape().back()};
  const Term normal = Draws(arguments, shape).normal(dtype);
  const Term root = transposeMatrices(rootOfCovariance(cov, checkChoice(arguments, "method")));
  const Term rows = rank == 2 ? normal : raiseRank(normal, shape.rank() + 1, shape.rank() - 1);
  return mean + reshape(applyOp("matmul", {rows, root}), shape);
}

}  // namespace

void addSamplerOps(OpTable& table) {
  table.topic = Topic::random;
  static constexpr std::array kRoots{"cholesky", "eigh", "svd"};
  table.add("random.bernoulli", "Booleans that are true with the chance `p`.",
            {kKeyOperand, optionalParameter("p", ParameterKind::tensor).byDefault(0.5), kSampleShape},
            expandBernoulli);
  table.add("random.exponential", "Exponential numbers with mean 1.",
            {kKeyOperand, kSampleShape, kFloat64Option}, expandExponential);
  table.add("random.categorical",
            "`int32` places along an axis of `logits`, with chances in proportion to `exp(logits)`.",
            {kKeyOperand, operandParameter("logits"), kSampleShape, kLastAxisOption}, expandCategorical);
  table.add(
      "random.permutation", "`x` shuffled along an axis; for a number, those from 0 up to it.",
      {kKeyOperand, Parameter{"x", ParameterKind::tensor}.typedAs(Parameter::Typing::count), kFirstAxisOption,
       option("independent", ParameterKind::flag, "Whether each line gets an order of its own.")
           .byDefault(false)},
      expandPermutation);
  table.add(
      "random.choice", "Entries of an axis of `a`; for a number, those from 0 up to it.",
      {kKeyOperand, Parameter{"a", ParameterKind::tensor}.typedAs(Parameter::Typing::count), kSampleShape,
       option("replace", ParameterKind::flag, "Whether an entry may be drawn again.").byDefault(true),
       option("p", ParameterKind::tensor, "A weight for each entry; by default, all are equal."),
       kFirstAxisOption},
      expandChoice);
  table.add("random.multivariateNormal",
            "Normal vectors with this mean and covariance. `shape` leaves out their axis.",
            {kKeyOperand, operandParameter("mean"), operandParameter("cov"), kSampleShape, kSampleDType,
             option("method", ParameterKind::text,
                    "How `cov` is factored. If it is singular, `'cholesky'` gives NaN.")
                 .oneOf(kRoots)
                 .byDefaultText("cholesky")},
            expandMultivariateNormal);
}

}  // namespace gyre::core
