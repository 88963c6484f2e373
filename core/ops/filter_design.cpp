// Butterworth and Chebyshev filters, as SciPy designs them: the poles of an analogue low-pass prototype are
// moved to the band, and then by the bilinear transform z = (1 + s) / (1 - s). Cutoffs are tensors
// throughout, so what SciPy decides by looking at the poles is decided here by sorting and selecting.
#include <cmath>
#include <numbers>

#include "ops/cascade.hpp"
#include "ops/expand.hpp"
#include "ops/filters.hpp"
#include "ops/internal.hpp"

namespace gyre::core {
namespace {

/// Not far past this, the gain of most designs leaves the range of float64.
constexpr int kHighestDesignOrder = 256;

enum class Band : uint8_t { lowpass, highpass, bandpass, bandstop };
/// Four names for each Band.
constexpr std::array kBandNames{"lowpass",  "low",  "lp",   "l",  "highpass", "high", "hp",    "h",
                                "bandpass", "band", "pass", "bp", "bandstop", "stop", "bands", "bs"};

enum class DesignOutput : uint8_t { ba, sos, zpk };
constexpr std::array kDesignOutputs{"ba", "sos", "zpk"};

/// Its poles lie on half an ellipse with these real and imaginary radii.
struct LowPassPrototype {
  Term realRadius, imaginaryRadius, gainAtZero;
};

/// Sections, each as one entry of these vectors.
struct PolePairs {
  Term a1, a2;
  Term outer;  ///< the pole that is nearest to the unit circle
};

Term joinVectors(Term first, Term second) { return concat({first, second}, 0); }

Term bilinear(Term s) { return (s + 1) / (1 - s); }

PolePairs withConjugates(Term poles) { return {real(poles) * -2, realInner(poles, poles), poles}; }

PolePairs joinPairs(const PolePairs& first, const PolePairs& second) {
  return {joinVectors(first.a1, second.a1), joinVectors(first.a2, second.a2),
          joinVectors(first.outer, second.outer)};
}

class IirDesign {
 public:
  /// `edges` has the tangent of each cutoff's half angle.
  IirDesign(int order, Band band, const LowPassPrototype& prototype, Term edges)
      : emitter_(*edges.emitter), dtype_(edges.dtype()), order_(order), band_(band) {
    const Term angles = (cast(iota(emitter_, order), dtype_) * 2 + (1 - order)) *
                        (std::numbers::pi / (2 * std::max(order, 1)));
    const Term poles = makeComplex(-prototype.realRadius * cos(angles),
                                   -prototype.imaginaryRadius * applyOp("sin", {angles}));
    const Term low = slice(edges, 0, 0, 1), high = slice(edges, 0, edges.shape()[0] - 1, 1);
    const Term scale = hasTwoEdges() ? (high - low) * 0.5 : low;
    moved_ = band == Band::lowpass || band == Band::bandpass ? poles * scale : scale / poles;
    centreSquared_ = low * high;

    // Each pole has a factor, so that no part of the gain overflows by itself.
    Term factors = band == Band::lowpass ? -moved_ : number(1);
    if (hasTwoEdges()) factors = band == Band::bandpass ? moved_ * -2 : centreSquared_ + 1;
    factors = factors / (hasTwoEdges() ? centreSquared_ + 1 - moved_ * 2 : 1 - moved_);
    gain_ = real(productOver(factors, {0})) * prototype.gainAtZero;
  }

  Terms zerosPolesAndGain() const {
    if (!hasTwoEdges()) return {filled(order_, edgeZero()), bilinear(moved_), gain_};
    Term zeros = toComplex(joinVectors(filled(order_, 1), filled(order_, -1)));
    if (band_ == Band::bandstop) {
      const Term zero = broadcastTo(bilinear(timesI(sqrt(centreSquared_))), {order_});
      zeros = joinVectors(zero, conj(zero));
    }
    // Where a real pole splits into two complex ones, this gives them SciPy's order.
    const Term middle = makeComplex(real(middleOf(moved_)), number(0));
    Term farOfMiddle = farRoots(middle);
    farOfMiddle = makeComplex(real(farOfMiddle), abs(imag(farOfMiddle)) * (band_ == Band::bandpass ? 1 : -1));
    const Term upper = farRoots(firstHalfOf(moved_));
    const Term far = concat({upper, farOfMiddle, flip(conj(upper), 0)}, 0);
    return {zeros, bilinear(joinVectors(centreSquared_ / far, far)), gain_};
  }

  Term sections() const {
    const Term rows = sectionsWithoutGain();
    const Term first = slice(rows, 0, 0, 1);
    const Term scaledFirst = concat({slice(first, 1, 0, 3) * gain_, slice(first, 1, 3, 3)}, 1);
    return concat({scaledFirst, slice(rows, 0, 1, rows.shape()[0] - 1)}, 0);
  }

  /// A product of polynomials is what an impulse becomes in sections that have them as numerators.
  Terms polynomials() const {
    const Term rows = sectionsWithoutGain();
    const Size count = rows.shape()[0], length = (hasTwoEdges() ? 2 : 1) * order_ + 1;
    const Term numerators = resize(moveAxis(reshape(rows, {count, 2, 3}), 1, 0), 2, 5);
    const Term impulse = raiseRank(resize(filled(1, 1), 0, length), 2);
    const Term both = runCascade(numerators, zeros(emitter_, {dtype_, {1, count, 2}}), impulse).signal;
    return {flatten(slice(both, 0, 0, 1)) * gain_, flatten(slice(both, 0, 1, 1))};
  }

 private:
  bool hasTwoEdges() const { return band_ == Band::bandpass || band_ == Band::bandstop; }
  /// Where the zeros of a low-pass or a high-pass filter lie.
  double edgeZero() const { return band_ == Band::lowpass ? -1 : 1; }
  Term number(double value) const { return emitter_.scalar(dtype_, value); }
  Term filled(Size count, double value) const { return broadcastTo(number(value), {count}); }
  /// Of the prototype's poles: one of each conjugate pair, from the least damped on; and the real one, if
  /// any.
  Term firstHalfOf(Term poles) const { return slice(poles, 0, 0, order_ / 2); }
  Term middleOf(Term poles) const { return slice(poles, 0, order_ / 2, order_ % 2); }

  /// In a band, a moved pole `m` splits into the roots of `s² - 2 m s + centre²`. This is the larger, in
  /// which nothing cancels.
  Term farRoots(Term moved) const { return moved - sqrt(square(moved) - centreSquared_); }

  /// From the pair that is nearest to the unit circle on.
  PolePairs polePairs() const {
    const Term middle = real(middleOf(moved_));
    if (!hasTwoEdges()) {
      const Term pole = bilinear(middle);
      return joinPairs(withConjugates(bilinear(firstHalfOf(moved_))),
                       {-pole, zerosLike(pole), toComplex(pole)});
    }
    const Term far = farRoots(firstHalfOf(moved_));
    // The real pole's two stay together. They may be real or complex, and their polynomial is smooth in
    // between.
    const Term first = centreSquared_ + 1 - middle * 2;
    const Term a1 = (centreSquared_ - 1) * 2 / first, a2 = (centreSquared_ + 1 + middle * 2) / first;
    const Term mean = stopGradient(a1) * -0.5, spread = sqrt(toComplex(square(mean) - stopGradient(a2)));
    const Term outer = where(less(mean, number(0)), mean - spread, mean + spread);
    const PolePairs pairs =
        joinPairs(withConjugates(bilinear(joinVectors(far, centreSquared_ / far))), {a1, a2, outer});
    const Term places = argsort(-abs(stopGradient(pairs.outer)), 0);
    return {takeInRange(pairs.a1, 0, places), takeInRange(pairs.a2, 0, places),
            takeInRange(pairs.outer, 0, places)};
  }

  /// `b[1]` and `b[2]` of each section. There are `order` zeros at one real place, and the rest are at
  /// another. Each section in turn takes the two that are nearest to its outer pole, of those that are left.
  Terms numerators(Term outer) const {
    const Size count = outer.shape()[0];
    if (band_ == Band::bandstop) return {(centreSquared_ - 1) * 2 / (centreSquared_ + 1), number(1)};
    const double one = hasTwoEdges() ? 1 : edgeZero(), other = hasTwoEdges() ? -1 : 0;
    const Term prefersOne = less(number(0), (real(outer) - (one + other) / 2) * (one - other));
    const Term wanted = applyOp("cumsum", {cast(prefersOne, dtype_) * 2});
    // Once the others have run out, all but those have come from the first place.
    const Term forced = (cast(iota(emitter_, count), dtype_) + 1) * 2 - toDouble(count * 2 - order_);
    const Term takenSoFar = minimum(maximum(wanted, forced), number(order_));
    const Term taken = takenSoFar - place(slice(takenSoFar, 0, 0, count - 1), 0, 1, count);
    const Term first = where(less(number(0), taken), number(one), number(other));
    const Term second = where(less(number(1), taken), number(one), number(other));
    return {0 - (first + second), first * second + 0};
  }

  Term sectionsWithoutGain() const {
    const Term zero = filled(1, 0), one = filled(1, 1);
    if (order_ == 0) return stackCoefficients({one, zero, zero, one, zero, zero});
    const PolePairs pairs = polePairs();
    const Terms b = numerators(pairs.outer);
    return flip(stackCoefficients({one, b[0], b[1], one, pairs.a1, pairs.a2}), 0);
  }

  Emitter& emitter_;
  DType dtype_;
  int order_;
  Band band_;
  Term moved_;  ///< the prototype's poles, scaled to the cutoff or to half of the band's width
  Term centreSquared_, gain_;
};

int checkDesignOrder(const Arguments& arguments) {
  const Size order = checkAtLeast(arguments.emitter, "order", arguments.attrs.size("order"), 0);
  if (order > kHighestDesignOrder)
    refuse(arguments.emitter, ErrorCode::limit, "order is ", order, ", past the limit of ",
           kHighestDesignOrder);
  return static_cast<int>(order.value());
}

Term checkDesignScalar(const Arguments& arguments, const char* name) {
  const Term x = arguments.tensor(name);
  if (x.rank() != 0)
    refuse(arguments.emitter, ErrorCode::shape, name, " must be a scalar, but is ", x.type());
  return x;
}

Terms designFrom(const Arguments& arguments, const LowPassPrototype& prototype) {
  const int choice = checkChoice(arguments, "btype");
  const auto band = static_cast<Band>(choice / 4);
  const int count = band == Band::lowpass || band == Band::highpass ? 1 : 2;
  Term cutoff = arguments.tensor("cutoff");
  if (cutoff.rank() > 1 || cutoff.shape().elements() != count) {
    refuse(arguments.emitter, ErrorCode::shape, "a ", kBandNames[static_cast<size_t>(choice / 4 * 4)],
           " filter needs ", count == 1 ? "one cutoff" : "two cutoffs", ", but got ", cutoff.type());
  }
  cutoff = reshape(cutoff, {count});
  if (count == 2) {
    const Term low = slice(cutoff, 0, 0, 1), high = slice(cutoff, 0, 1, 1);
    cutoff = guarded(cutoff, logicalNot(lessEqual(high, low)), high, ErrorCode::value,
                     "the second cutoff must be above the first, but is");
  }
  const Term half =
      checkedHalfAngle(cutoff, checkDesignScalar(arguments, "fs"), prototype.gainAtZero.dtype(), "cutoff");
  const IirDesign design(checkDesignOrder(arguments), band, prototype, applyOp("tan", {half}));
  const auto output = static_cast<DesignOutput>(checkChoice(arguments, "output"));
  if (output == DesignOutput::sos) return {design.sections()};
  return output == DesignOutput::ba ? design.polynomials() : design.zerosPolesAndGain();
}

Terms expandButter(const Arguments& arguments) {
  const Term one =
      arguments.emitter.scalar(designPrecision({arguments.tensor("cutoff"), arguments.tensor("fs")}), 1);
  return designFrom(arguments, {one, one, one});
}

Terms expandCheby1(const Arguments& arguments) {
  const int order = checkDesignOrder(arguments);
  const Term ripple = checkDesignScalar(arguments, "rp");
  const DType dtype = designPrecision({ripple, arguments.tensor("cutoff"), arguments.tensor("fs")});
  const Term logPower = checkedPositive(ripple, dtype, "rp") * (std::numbers::ln10 / 10);
  const Term one = arguments.emitter.scalar(dtype, 1);
  const Term spread = applyOp("asinh", {one / sqrt(applyOp("expm1", {logPower}))}) / std::max(order, 1);
  // An even order begins at the bottom of a ripple.
  return designFrom(arguments, {applyOp("sinh", {spread}), applyOp("cosh", {spread}),
                                order % 2 == 0 ? exp(logPower * -0.5) : one});
}

}  // namespace

DType designPrecision(const Terms& parameters) {
  checkAllReal(parameters);
  return promotedType(parameters).dtype == DType::float32 ? DType::float32 : DType::float64;
}

Term checkedPositive(Term x, DType dtype, const char* name) {
  x = cast(x, dtype);
  return checkValues(x, less(zerosLike(x), x), text(name, " must be above 0, but is"));
}

Term checkedHalfAngle(Term frequency, Term fs, DType dtype, const char* name, bool allowsEnds) {
  frequency = cast(frequency, dtype);
  const Term turns = frequency / checkedPositive(fs, dtype, "fs");
  const auto precedes = allowsEnds ? lessEqual : less;
  const Term fits =
      logicalAnd(precedes(zerosLike(turns), turns), precedes(turns, bareNumber(*fs.emitter, 0.5)));
  const auto rate = fs.emitter->uniformValue(fs);
  const std::string limit = rate ? text(" = ", rate->real() / 2) : "";
  return guarded(turns, fits, broadcastTo(frequency, turns.shape()), ErrorCode::value,
                 text(name, " must lie between 0 and fs / 2", limit, ", but is")) *
         std::numbers::pi;
}

Term stackCoefficients(const Terms& coefficients) {
  const Shape shape = checkBroadcast(coefficients);
  Terms columns = promote(coefficients);
  for (Term& column : columns) column = reshape(broadcastTo(column, shape), shape + Shape{1});
  return concat(columns, shape.rank());
}

void addFilterDesignOps(OpTable& table) {
  table.topic = Topic::design;
  constexpr Parameter kOrder{"order", ParameterKind::integer}, kCutoff{"cutoff", ParameterKind::tensor};
  constexpr Parameter kBand =
      option("btype", ParameterKind::text, "What the filter passes or stops. A band has two cutoffs.")
          .oneOf(kBandNames)
          .byDefaultText("lowpass");
  constexpr Parameter kOutput =
      option("output", ParameterKind::text,
             "Polynomials; second-order sections, which suit high orders; or zeros, poles and gain.")
          .oneOf(kDesignOutputs)
          .byDefaultText("ba");
  const std::vector<ResultCase> outputs{
      {"output", "sos", {"sos"}}, {"output", "zpk", {"z", "p", "k"}}, {nullptr, nullptr, {"b", "a"}}};
  table
      .add("butter", "A digital Butterworth filter, which is 3 dB down at `cutoff`.",
           {kOrder, kCutoff, kBand, kOutput, kDesignRateOption}, {}, expandButter)
      .declaration.resultCases = outputs;
  table
      .add(
          "cheby1",
          "A digital Chebyshev filter of type I, whose pass band has `rp` dB of ripple and ends at `cutoff`.",
          {kOrder, {"rp", ParameterKind::tensor}, kCutoff, kBand, kOutput, kDesignRateOption}, {},
          expandCheby1)
      .declaration.resultCases = outputs;
  addBiquadOps(table);
}

}  // namespace gyre::core
