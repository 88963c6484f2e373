// The samplers that try until they succeed. Each entry is a lane with a loop of its own, and its random
// numbers follow from its place and its trip, so no entry depends on another. All compute in float64.
#include "emit/control.hpp"
#include "ops/elementwise.hpp"
#include "ops/expand.hpp"
#include "ops/internal.hpp"
#include "ops/random.hpp"
#include "ops/special.hpp"

namespace gyre::core {
namespace {

/// Each try succeeds more often than not, so this is never reached.
constexpr int64_t kMostTries = 256;
constexpr int kStreamsPerTry = 4;

/// `draw` is given scalars: an entry of `parameter`, and draws of its own.
Term forEachDraw(Draws draws, Term parameter, FunctionRef<Term(const Draws&, Term)> draw) {
  Emitter& emitter = *parameter.emitter;
  const Shape shape = draws.counters.shape();
  if (shape.isOpen() || shape.elements() == 0) return zeros(emitter, {DType::float64, shape});
  parameter = stopGradient(parameter);
  const bool isShared = parameter.shape().elements() == 1;
  parameter = isShared ? reshape(parameter, {}) : flatten(broadcastTo(parameter, shape));
  if (shape.elements() == 1) {
    draws.counters = reshape(draws.counters, {});
    return reshape(draw(draws, parameter), shape);
  }
  draws.counters = flatten(draws.counters);
  MapBuilder map(emitter, shape.elements(),
                 isShared ? Carried(draws.counters) : Carried{draws.counters, parameter}, {});
  return reshape(map.end({draw(draws, parameter)})[0], shape);
}

/// Runs `attempt`, which gives whether it failed, until it does not. It does not run unless `isNeeded`.
void tryUntilDone(Term isNeeded, Carried state, const Draws& draws, FunctionRef<Term(const Draws&)> attempt) {
  LoopBuilder loop(cast(isNeeded, DType::int32) * kMostTries, std::move(state));
  Draws fresh = draws;
  fresh.firstStream = draws.firstStream + cast(loop.index() + 1, DType::uint32) * kStreamsPerTry;
  loop.end(attempt(fresh), Attrs().setFlag("bounded", true));
}

Term isBelow(Term x, double bound) { return less(x, bareNumber(*x.emitter, bound)); }

// gamma

/// By Marsaglia and Tsang's method (2000). Below a shape of 1 it is G(a + 1) U^(1/a), which the logarithm
/// keeps in range.
Term drawLogGamma(const Draws& draws, Term a) {
  const Term isSmall = isBelow(a, 1);
  const Term d = where(isSmall, a + 1, a) - 1.0 / 3, c = bareNumber(*a.emitter, 1) / sqrt(d * 9);
  Term logRoot = zerosLike(a);
  tryUntilDone(logicalAnd(isFinite(a), logicalNot(isBelow(a, 0))), logRoot, draws, [&](const Draws& fresh) {
    const Term z = fresh.normal(DType::float64), w = c * z;
    logRoot = log1p(w);
    // 1 - v + log v for v = (1 + w)³, without the ones that would cancel. It is NaN where v is negative.
    const Term gap = (logRoot - w) * 3 - square(w) * (w + 3);
    return logicalNot(less(log(1 - fresh.uniform(DType::float64, 2)), square(z) * 0.5 + d * gap));
  });
  const Term boost = where(isSmall, log(draws.uniform(DType::float64) + 0x1p-53) / abs(a), zerosLike(a));
  return where(isBelow(a, 0), std::numeric_limits<double>::quiet_NaN(), log(d) + logRoot * 3 + boost);
}

/// How log x moves with `a` while its quantile stays, for x up to 1:
/// the sum over n of xⁿ (ψ(a + n + 1) - log x) / (a (a + 1) … (a + n)).
Term quantileSlopeBySeries(Term a, Term logX) {
  constexpr int kTerms = 19;
  const Term x = exp(logX), one = bareNumber(*a.emitter, 1);
  Term weight = one / a, distance = digamma(a + 1) - logX, sum = weight * distance;
  for (int n = 1; n < kTerms; ++n) {
    const Term reciprocal = one / (a + n);
    weight = weight * x * reciprocal;
    distance = distance + reciprocal;
    sum = sum + weight * distance;
  }
  return sum;
}

/// For larger x it is the integral, over s from 0 towards the nearer tail, of
/// (log x + s - ψ(a)) exp(a s - x (eˢ - 1)). The nodes are at exp(t - exp(-t)), for even steps of t.
Term quantileSlopeByIntegral(Term a, Term logX) {
  constexpr int kNodes = 96;
  constexpr double kFirstNode = -3.5, kStep = 1.0 / 12;
  Emitter& emitter = *a.emitter;
  const int rank = logX.rank();
  const Term x = exp(logX), excess = x - a, fixed = stopGradient(excess);
  const Term side = where(isBelow(fixed, 0), -1, bareNumber(emitter, 1));
  const Term reach = side / (abs(fixed) + sqrt(stopGradient(x)));
  const auto perNode = [&](Term each) { return raiseRank(each, rank + 1, rank); };
  const Term t = ramp(emitter, kNodes) * kStep + kFirstNode, node = exp(t - exp(-t));
  const Term s = perNode(reach) * node;
  const Term density = exp(-(perNode(excess) * s + perNode(x) * (applyOp("expm1", {s}) - s)));
  return sumAlong((perNode(logX - digamma(a)) + s) * density * (node * (exp(-t) + 1) * kStep), rank) * reach;
}

/// Past this the spread is lost beside the mean.
constexpr double kLargestSpreadShape = 1e14;

Term jvpOfLogGammaDraw(const Application& use, Term logX, const Terms& tangents) {
  if (!tangents[1]) return {};
  const Term a = use.operands[1], isLow = isBelow(logX, 0),
             isHuge = logicalNot(isBelow(a, kLargestSpreadShape));
  const Term unused = logicalOr(isLow, isHuge);
  const Term high = where(isHuge, bareNumber(use.emitter, 1) / a,
                          quantileSlopeByIntegral(where(unused, 1, a), where(unused, 0, logX)));
  return scaled(tangents[1],
                where(isLow, quantileSlopeBySeries(a, where(isLow, logX, zerosLike(logX))), high));
}

/// Its operands are the logarithm of a gamma number, and the shape parameter.
constexpr Primitive kLogGammaDraw = [] {
  Primitive primitive = namedPrimitive("logGammaDraw", inferSame);
  primitive.jvp = jvpOfLogGammaDraw;
  primitive.batch = [](const Application& use, Size lanes) {
    const Shape shape = use.operands[0].shape().with(0, lanes);
    return use.emitter.emit(use.primitive,
                            {broadcastTo(use.operands[0], shape), broadcastTo(use.operands[1], shape)});
  };
  primitive.marker = primitive.expensive = true;
  return primitive;
}();

Term logGamma(const Draws& draws, Term shape) {
  const Term a = cast(shape, DType::float64);
  const Term drawn = forEachDraw(draws, a, &drawLogGamma);
  return a.emitter->emit(kLogGammaDraw, {drawn, broadcastTo(a, drawn.shape())});
}

Term expandGamma(const Arguments& arguments) {
  const Term a = toInexact(checkReal(arguments.operands[1]));
  return cast(exp(logGamma(Draws(arguments, checkSampleShape(arguments, {a})), a)),
              sampleDType(arguments, a.dtype()));
}

Term expandBeta(const Arguments& arguments) {
  checkAllReal({arguments.operands[1], arguments.operands[2]});
  const Term a = toInexact(arguments.operands[1]), b = toInexact(arguments.operands[2]);
  Draws draws(arguments, checkSampleShape(arguments, {a, b}));
  // Where both logarithms could overflow, only the ratio of the parameters still counts.
  const Term wideA = cast(a, DType::float64), wideB = cast(b, DType::float64);
  const Term scale =
      where(isBelow(maximum(wideA, wideB), 0x1p-900), 0x1p300, bareNumber(arguments.emitter, 1));
  const Term first = logGamma(draws, wideA * scale);
  draws.firstStream = draws.firstStream + (kMostTries + 1) * kStreamsPerTry;
  return cast(applyOp("sigmoid", {first - logGamma(draws, wideB * scale)}),
              sampleDType(arguments, promotedType({a, b}).dtype));
}

// poisson

/// From here on, transformed rejection holds.
constexpr double kLeastRejectedRate = 10;
/// Far enough below the largest int32 that no count passes that.
constexpr double kLargestRate = 2.1e9;

Term drawPoisson(const Draws& draws, Term rate) {
  Emitter& emitter = *rate.emitter;
  const Term isSmall = isBelow(rate, kLeastRejectedRate);
  // Takes the chance of each count in turn from one uniform number. Rounding may leave a last bit of that.
  Term count = zerosLike(rate), chance = exp(-rate), left = draws.uniform(DType::float64) - chance;
  tryUntilDone(logicalAnd(isSmall, logicalNot(isBelow(left, 0))), {count, chance, left}, draws,
               [&](const Draws&) {
                 count = count + 1;
                 chance = chance * rate / count;
                 left = left - chance;
                 return logicalNot(logicalOr(isBelow(left, 0), isBelow(chance, 0x1p-60)));
               });

  // Hörmann's PTRS (1993).
  const Term b = sqrt(rate) * 2.53 + 0.931, a = b * 0.02483 - 0.059, logRate = log(rate);
  const Term scale = bareNumber(emitter, 1.1328) / (b - 3.4) + 1.1239;
  tryUntilDone(logicalNot(isSmall), count, draws, [&](const Draws& fresh) {
    const Term u = fresh.uniform(DType::float64) - 0.5, v = 1 - fresh.uniform(DType::float64, 1),
               edge = 0.5 - abs(u);
    count = floor((a * 2 / edge + b) * u + rate + 0.43);
    const Term fits =
        lessEqual(log(v * scale / (a / square(edge) + b)), count * logRate - rate - lgamma(count + 1));
    return logicalOr(isBelow(count, 0), logicalNot(fits));
  });
  return count;
}

Term expandPoisson(const Arguments& arguments) {
  const Term given = checkReal(arguments.operands[1]), rate = cast(given, DType::float64);
  const Term isValid = logicalAnd(logicalNot(isBelow(rate, 0)), isBelow(rate, kLargestRate));
  const Term checked =
      guarded(rate, isValid, given, ErrorCode::value, "lam must be from 0 up to 2.1e9, but is");
  const Term counts =
      forEachDraw(Draws(arguments, checkSampleShape(arguments, {given})), checked, &drawPoisson);
  return cast(counts, arguments.attrs.dtype("dtype"));
}

}  // namespace

void addRejectionOps(OpTable& table) {
  table.topic = Topic::random;
  table.add({&kLogGammaDraw});
  table.add("random.gamma",
            "Gamma numbers of shape `a` and scale 1, differentiable by `a`. A negative `a` gives NaN.",
            {kKeyOperand, operandParameter("a"), kSampleShape, kSampleDType}, expandGamma);
  table.add("random.beta", "Beta numbers, differentiable by `a` and `b`. A negative one gives NaN.",
            {kKeyOperand, operandParameter("a"), operandParameter("b"), kSampleShape, kSampleDType},
            expandBeta);
  table.add("random.poisson", "Poisson counts with the mean `lam`.",
            {kKeyOperand, operandParameter("lam"), kSampleShape, kDTypeOption.byDefaultText("int32")},
            expandPoisson);
}

}  // namespace gyre::core
