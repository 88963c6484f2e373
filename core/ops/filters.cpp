// Running linear filters, as in `scipy.signal`. The signal sets the precision of the result.
#include "ops/filters.hpp"

#include "ops/cascade.hpp"
#include "ops/expand.hpp"
#include "ops/internal.hpp"

namespace gyre::core {
namespace {

/// Derivatives add nodes for each section.
constexpr int64_t kMostSections = 1024;

/// A filter as a cascade takes it: divided by `a[0]`, and with no `a` if it has no feedback.
struct NormalisedFilter {
  Term coefficients;  ///< [sections, width]
  Size order;

  Size sections() const { return coefficients.shape()[0]; }
};

NormalisedFilter normaliseFilter(const FilterPolynomials& filter) {
  const Size length = max(filter.b.shape()[1], filter.a.shape()[1]);
  Terms parts{resize(filter.b, 1, length)};
  if (!(filter.a.shape()[1] == 1)) parts.push_back(slice(resize(filter.a, 1, length), 1, 1, length - 1));
  const Term first = slice(filter.a, 1, 0, 1);
  return {guarded(concat(parts, 1) / first, notEqual(first, zerosLike(first)), real(first), ErrorCode::value,
                  "a filter is divided by the first coefficient of its denominator, which is"),
          length - 1};
}

/// `x` in the precision of the real type `precision`.
Term inPrecision(Term x, DType precision) {
  return cast(x, isComplex(x.dtype()) ? complexOf(precision) : precision);
}

/// A design puts all of its gain in the first section, which for a high order or a narrow band is too small
/// for single precision. Powers of two then spread it over the sections, which changes no rounding.
struct BalancedFilter {
  Term coefficients;  ///< in the precision of the arithmetic
  /// [sections, 1]: what each section's state has been multiplied by. Nothing if it is always 1.
  Term stateScales;

  BalancedFilter(const NormalisedFilter& filter, DType precision)
      : coefficients(inPrecision(filter.coefficients, precision)) {
    // Up to this many halvings below the input's level, signals are still far from underflow.
    constexpr double kHarmlessOctaves = 70;
    const Term given = filter.coefficients.strong();
    const Size sections = filter.sections(), taps = filter.order + 1;
    if (precision == DType::float64 || !isDouble(given.dtype()) || !(sections > 2)) return;
    const Term numerators = slice(given, 1, 0, taps);
    const Term octaves = applyOp("log2", {nonZero(maxOver(abs(stopGradient(numerators)), {1}))});
    const Term deficits = applyOp("cumsum", {sumAlong(octaves, 0) / toDouble(sections) - octaves});
    const Term isNeeded = less(bareNumber(*given.emitter, kHarmlessOctaves), maxOver(abs(deficits), {0}));
    stateScales =
        reshape(where(logicalNot(isNeeded), 1, applyOp("exp2", {floor(deficits + 0.5)})), {sections, 1});
    // The last scale is 1, which is also that of the input.
    const Term scaledUp = numerators * (stateScales / roll(stateScales, 0, 1));
    coefficients =
        inPrecision(concat({scaledUp, slice(given, 1, taps, given.shape()[1] - taps)}, 1), precision);
  }
};

/// A signal as rows, in the precision of the arithmetic, and the way back from that.
class FilteredSignal {
 public:
  /// A filter with feedback and double coefficients is run in double precision from the order `preciseFrom`
  /// on.
  FilteredSignal(const Arguments& arguments, const FilterPolynomials& filter, int64_t preciseFrom)
      : given_(checkRank(arguments.operands.back(), 1)),
        axis_(checkAxis(given_, arguments.attrs.integer("axis"))),
        channels_(given_.shape().without(axis_)) {
    const Term x = toInexact(given_);
    result_ = x.weakness == Weakness::strong ? x.type() : promotedType({x, filter.b});
    precision_ = realOf(result_.dtype);
    const Size numerator = filter.b.shape()[1], denominator = filter.a.shape()[1];
    if (precision_ == DType::float64 || !isDouble(filter.b.dtype()) || denominator == 1 ||
        max(numerator, denominator) <= preciseFrom)
      return;
    precision_ = DType::float64;
    isPrecisionOpen_ = !(denominator > preciseFrom || (denominator > 1 && numerator > preciseFrom));
  }

  DType precision() const { return precision_; }
  /// Whether `precision` may turn out lower once the sizes are known.
  bool isPrecisionOpen() const { return isPrecisionOpen_; }
  Size channelCount() const { return channels_.elements(); }
  Size length() const { return given_.shape()[axis_]; }

  /// [channels, length].
  Term rows() const {
    return reshape(moveAxis(inPrecision(given_, precision_), axis_, given_.rank() - 1),
                   {channelCount(), length()});
  }
  Term fromRows(Term rows) const {
    const Term y = reshape(inPrecision(rows, realOf(result_.dtype)), channels_ + Shape{length()});
    return moveAxis(y, y.rank() - 1, axis_).withWeakness(result_.weakness);
  }

  /// The shape of one section's state, as users have it.
  Shape stateShape(Size order) const { return given_.shape().with(axis_, order); }
  /// From [sections, ...stateShape] to [channels, sections, order].
  Term stateAsRows(Term state) const {
    const Term moved = moveAxis(moveAxis(state, axis_ + 1, state.rank() - 1), 0, state.rank() - 2);
    return reshape(inPrecision(moved, precision_), {channelCount(), state.shape()[0], moved.shape().back()});
  }
  Term stateFromRows(Term rows) const {
    const Term moved = reshape(rows, channels_ + rows.shape().without(0));
    return moveAxis(moveAxis(moved, moved.rank() - 2, 0), moved.rank() - 1, axis_ + 1);
  }
  int axis() const { return axis_; }

 private:
  Term given_;
  int axis_;
  Shape channels_;
  Type result_;
  DType precision_;
  bool isPrecisionOpen_ = false;
};

/// For coefficients [sections, width], a state [channels, sections, order] and rows [channels, length] of one
/// precision. A real filter takes the two parts of a complex signal as two channels.
Filtered filterRows(Term coefficients, Term state, Term rows) {
  coefficients = raiseRank(coefficients, 3);
  if (isComplex(coefficients.dtype())) return runCascade(coefficients, toComplex(state), toComplex(rows));
  if (!isComplex(state.dtype()) && !isComplex(rows.dtype())) return runCascade(coefficients, state, rows);
  const Size channels = rows.shape()[0];
  const auto split = [](Term z) { return concat({real(z), imag(z)}, 0); };
  const auto join = [&](Term parts) {
    return makeComplex(slice(parts, 0, 0, channels), slice(parts, 0, channels, channels));
  };
  const Filtered parts = runCascade(coefficients, split(state), split(rows));
  return {join(parts.signal), join(parts.state)};
}

/// `zi` with the shape `wanted`. Only the axes of channels broadcast.
Term checkFirstState(Term zi, const Shape& wanted, const std::vector<int>& exactAxes) {
  bool fits = zi.rank() == wanted.rank() && broadcastsTo(zi.shape(), wanted);
  for (const int axis : exactAxes) fits = fits && !(zi.shape()[axis] != wanted[axis]);
  if (!fits) refuse(*zi.emitter, ErrorCode::shape, "zi must have the shape ", wanted, ", but is ", zi.type());
  return broadcastTo(zi, wanted);
}

Terms applyFilter(const Arguments& arguments, const FilterPolynomials& polynomials, bool stateHasSections) {
  const NormalisedFilter filter = normaliseFilter(polynomials);
  // A section stays single, for speed and so that its state does. To round a higher order could make it
  // unstable.
  const FilteredSignal signal(arguments, polynomials, 3);
  const BalancedFilter balanced(filter, signal.precision());
  const Term coefficients = balanced.coefficients;
  const Term zi = arguments.tensor("zi");
  if (!zi) {
    const Term rest = zeros(arguments.emitter,
                            {signal.precision(), {signal.channelCount(), filter.sections(), filter.order}});
    return {signal.fromRows(filterRows(coefficients, rest, signal.rows()).signal)};
  }

  const bool isStateDouble = zi.weakness == Weakness::strong && isDouble(zi.dtype());
  if (signal.isPrecisionOpen() && !isStateDouble) {
    refuse(arguments.emitter, ErrorCode::type,
           "the precision of zf would depend on the open order of the filter; ",
           "give b and a fixed sizes or single precision, or give zi double precision");
  }
  const Shape ofSection = signal.stateShape(filter.order), ofAll = ofSection.inserting(0, filter.sections());
  Term first = stateHasSections ? checkFirstState(zi, ofAll, {0, signal.axis() + 1})
                                : raiseRank(checkFirstState(zi, ofSection, {signal.axis()}), ofAll.rank());
  const Term scales = balanced.stateScales ? raiseRank(balanced.stateScales, first.rank(), 1) : Term{};
  if (scales && isStateDouble) first = first * scales;
  if (scales && !isStateDouble) {
    first = guarded(first, equal(scales, 1), bareNumber(arguments.emitter, 1) / scales, ErrorCode::value,
                    "zi must be float64 for this filter, as a section's state is the signal's level times");
  }
  const Filtered filtered = filterRows(coefficients, signal.stateAsRows(first), signal.rows());
  Term last =
      signal.stateFromRows(inPrecision(filtered.state, isStateDouble ? DType::float64 : signal.precision()));
  if (scales && isStateDouble) last = last / scales;
  return {signal.fromRows(filtered.signal), stateHasSections ? last : reshape(last, last.shape().without(0))};
}

// Steady states. At a low cutoff the coefficients of a polynomial nearly cancel, so they are added by
// `cumsum`, which keeps the digits that `sum` would lose.

Term runningSumOfRows(Term x) { return applyOp("cumsum", {x}, Attrs().setInteger("axis", 1)); }

Term valueAtOne(Term polynomials) {
  return slice(runningSumOfRows(polynomials), 1, polynomials.shape()[1] - 1, 1);
}

Term columnOfOnes(Term like) { return zerosLike(slice(like, 1, 0, 1)) + 1; }

/// With `a[0]` = 1, and both of one length.
FilterPolynomials polynomialsOf(Term coefficients, Size order) {
  const Term feedback = slice(coefficients, 1, order + 1, coefficients.shape()[1] - order - 1);
  return {slice(coefficients, 1, 0, order + 1),
          concat({columnOfOnes(coefficients), resize(feedback, 1, order)}, 1)};
}

/// [sections, order]: where a constant 1 leaves the filter, once that has been rounded to `precision`.
Term steadyState(const NormalisedFilter& filter, DType precision) {
  const FilterPolynomials given = polynomialsOf(filter.coefficients.strong(), filter.order);
  const Term sum = valueAtOne(given.a);
  Term gain =
      valueAtOne(given.b) / guarded(sum, notEqual(sum, zerosLike(sum)), real(sum), ErrorCode::value,
                                    "a filter with a pole at 1 has no steady state: its denominator sums to");
  gain = inPrecision(gain, precision);
  const FilterPolynomials run{inPrecision(given.b, precision), inPrecision(given.a, precision)};
  if (byteSize(run.a.dtype()) < byteSize(given.a.dtype())) {
    // Rounding changes the gain, unless it moves a pole onto 1 and leaves none.
    const Term roundedSum = valueAtOne(run.a);
    gain = where(equal(roundedSum, 0), gain, valueAtOne(run.b) / nonZero(roundedSum));
  }
  const Term state = flip(runningSumOfRows(flip(slice(run.b - run.a * gain, 1, 1, filter.order), 1)), 1);
  if (filter.sections() == 1) return state;
  const Term gainsBefore =
      concat({slice(columnOfOnes(gain), 0, 0, 1), slice(gain, 0, 0, filter.sections() - 1)}, 0);
  return state * applyOp("cumprod", {gainsBefore}, Attrs().setInteger("axis", 0));
}

Term steadyStateOf(const FilterPolynomials& filter) {
  return steadyState(normaliseFilter(filter), realOf(filter.b.dtype())).withWeakness(filter.b.weakness);
}

// Forwards and backwards.

enum class FilterPadding : uint8_t { odd, even, constant, none };
constexpr std::array kFilterPaddings{"odd", "even", "constant", "none"};

/// How far a signal is continued at each end. If that depends on values, there is room for the `most`, and
/// what lies beyond the `used` part repeats its last sample. A filter in its steady state does not notice
/// that.
struct EdgeLength {
  Size most;
  Term used;  ///< an int32 scalar, or nothing if it is the most
};

/// What follows the first sample of `rows` when they are continued backwards, from the nearest on.
Term continuationBefore(Term rows, const EdgeLength& edge, FilterPadding padding) {
  const Term end = slice(rows, 1, 0, 1);
  if (padding == FilterPadding::constant) return broadcastTo(end, rows.shape().with(1, edge.most));
  const Size available = min(edge.most, rows.shape()[1] - 1);
  Term mirrored = slice(rows, 1, 1, edge.used ? available : edge.most);
  if (edge.used) {
    const Term last = minimum(edge.used, sizeTerm(*rows.emitter, available)) - 1;
    mirrored = takeInRange(mirrored, 1, minimum(iota(*rows.emitter, edge.most), last));
  }
  return padding == FilterPadding::even ? mirrored : end * 2 - mirrored;
}

/// The default for sections, as in SciPy: each order that both polynomials lack takes three samples off.
EdgeLength edgeOfSections(const FilterPolynomials& filter) {
  const auto lacking = [](Term polynomials) {
    return sumOver(cast(equal(slice(polynomials, 1, 2, 1), 0), DType::int32), {0, 1});
  };
  const Size most = (filter.b.shape()[0] * 2 + 1) * 3;
  return {most, sizeTerm(*filter.b.emitter, most) - minimum(lacking(filter.b), lacking(filter.a)) * 3};
}

Term filterBothWays(const Arguments& arguments, const FilterPolynomials& polynomials, EdgeLength edge) {
  Emitter& emitter = arguments.emitter;
  const NormalisedFilter filter = normaliseFilter(polynomials);
  const FilteredSignal signal(arguments, polynomials, 1);
  const auto padding = static_cast<FilterPadding>(checkChoice(arguments, "padtype"));
  if (arguments.attrs.has("padlen"))
    edge = {checkAtLeast(emitter, "padlen", arguments.attrs.size("padlen"), 0), {}};
  if (padding == FilterPadding::none) edge = {0, {}};

  const Size length = signal.length(), least = edge.used ? (filter.sections() + 1) * 3 : edge.most;
  const std::string need =
      text("x has ", length, " samples along its axis, but must be longer than padlen, which is");
  if (length <= least) refuse(emitter, ErrorCode::shape, need, edge.used ? " at least " : " ", least);
  Term rows = signal.rows();
  if (edge.used && length <= edge.most)
    rows = guarded(rows, less(edge.used, sizeTerm(emitter, length)), edge.used, ErrorCode::shape, need);
  rows = concat({flip(continuationBefore(rows, edge, padding), 1), rows,
                 continuationBefore(flip(rows, 1), edge, padding)},
                1);

  const Term coefficients = inPrecision(filter.coefficients, signal.precision());
  const Term steady = steadyState(filter, signal.precision());
  const auto filterAndReverse = [&](Term input) {
    const Term first = reshape(slice(input, 1, 0, 1), {signal.channelCount(), 1, 1});
    return flip(filterRows(coefficients, first * steady, input).signal, 1);
  };
  rows = filterAndReverse(rows);
  if (edge.used) {
    const Term places = maximum(iota(emitter, edge.most), sizeTerm(emitter, edge.most) - edge.used);
    rows = concat(
        {takeInRange(slice(rows, 1, 0, edge.most), 1, places), slice(rows, 1, edge.most, length + edge.most)},
        1);
  }
  return signal.fromRows(slice(filterAndReverse(rows), 1, edge.most, length));
}

FilterPolynomials transferFunctionIn(const Arguments& arguments) {
  return checkTransferFunction(arguments.operands[0], arguments.operands[1]);
}

Term expandFiltfilt(const Arguments& arguments) {
  const FilterPolynomials filter = transferFunctionIn(arguments);
  return filterBothWays(arguments, filter, {max(filter.b.shape()[1], filter.a.shape()[1]) * 3, {}});
}

Term expandSosfiltfilt(const Arguments& arguments) {
  const FilterPolynomials filter = checkSecondOrderSections(arguments.operands[0]);
  return filterBothWays(arguments, filter, edgeOfSections(filter));
}

}  // namespace

FilterPolynomials checkTransferFunction(Term b, Term a) {
  if (b.rank() > 1 || a.rank() > 1 || b.shape().elements() == 0 || a.shape().elements() == 0) {
    refuse(*b.emitter, ErrorCode::shape, "b and a must be vectors with at least one entry, but are ",
           listTypes({b, a}));
  }
  const Terms both = promote({toInexact(b), toInexact(a)});
  return {raiseRank(both[0], 2), raiseRank(both[1], 2)};
}

FilterPolynomials checkSecondOrderSections(Term sos) {
  if (sos.rank() < 1 || sos.rank() > 2 || sos.shape().back() != 6 || sos.shape()[0] == 0) {
    refuse(*sos.emitter, ErrorCode::shape, "sos must have one or more rows of 6 entries, but is ",
           sos.type());
  }
  const Term rows = raiseRank(toInexact(sos), 2);
  if (rows.shape()[0] > kMostSections) {
    refuse(*sos.emitter, ErrorCode::limit, "sos has ", rows.shape()[0], " sections, past the limit of ",
           kMostSections);
  }
  return {slice(rows, 1, 0, 3), slice(rows, 1, 3, 3)};
}

void addFilterOps(OpTable& table) {
  table.topic = Topic::filters;
  table.add({&kCascade});
  constexpr Parameter kB = coefficientsParameter("b"), kA = coefficientsParameter("a"),
                      kSos = coefficientsParameter("sos");
  constexpr Parameter kPadType =
      option("padtype", ParameterKind::text, "How the signal is continued past its ends.")
          .oneOf(kFilterPaddings)
          .byDefaultText("odd");
  constexpr Parameter kPadLength =
      option("padlen", ParameterKind::size,
             "How far it is continued; by default, three times one more than the filter's order.");
  const std::vector<ResultCase> withState{{"zi", nullptr, {"y", "zf"}}, {nullptr, nullptr, {"y"}}};

  table
      .add("lfilter",
           "`x` through the filter with the numerator `b` and the denominator `a`, in the precision of `x`.",
           {kB, kA, kOperandX, kLastAxisOption,
            option("zi", ParameterKind::tensor,
                   "The first state, shaped as `x` with the filter's order along `axis`. The last is then "
                   "given too.")},
           {},
           [](const Arguments& arguments) {
             return applyFilter(arguments, transferFunctionIn(arguments), false);
           })
      .declaration.resultCases = withState;
  table
      .add(
          "sosfilt",
          "`x` through second-order sections, each a row `[b0, b1, b2, a0, a1, a2]`, in the precision of "
          "`x`.",
          {kSos, kOperandX, kLastAxisOption,
           option(
               "zi", ParameterKind::tensor,
               "Each section's first state, shaped as `x` with 2 along `axis`. The last is then given too.")},
          {},
          [](const Arguments& arguments) {
            return applyFilter(arguments, checkSecondOrderSections(arguments.operands[0]), true);
          })
      .declaration.resultCases = withState;
  table.add("lfilterZi", "The state in which a constant 1 leaves `lfilter`.", {kB, kA},
            [](const Arguments& arguments) { return flatten(steadyStateOf(transferFunctionIn(arguments))); });
  table.add("sosfiltZi", "The state in which a constant 1 leaves `sosfilt`.", {kSos},
            [](const Arguments& arguments) {
              return steadyStateOf(checkSecondOrderSections(arguments.operands[0]));
            });
  table.add("filtfilt", "`lfilter` forwards and then backwards, which shifts no phase.",
            {kB, kA, kOperandX, kLastAxisOption, kPadType, kPadLength}, expandFiltfilt);
  table.add("sosfiltfilt", "`sosfilt` forwards and then backwards, which shifts no phase.",
            {kSos, kOperandX, kLastAxisOption, kPadType, kPadLength}, expandSosfiltfilt);
  addFrequencyResponseOps(table);
}

}  // namespace gyre::core
