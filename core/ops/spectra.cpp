// Power spectra, the analytic signal, and what prepares a signal for them.
#include "ops/spectra.hpp"

#include <numbers>

#include "emit/control.hpp"
#include "ops/expand.hpp"
#include "ops/fft.hpp"
#include "ops/windows.hpp"

namespace gyre::core {
namespace {

constexpr int64_t kUsualSegment = 256;
/// `welch` takes about this many samples of its segments at a time, so that they are never all stored.
constexpr int64_t kSamplesAtOnce = int64_t{1} << 16;

/// In the order of kTrends.
enum class Trend : uint8_t { constant, linear, none };
constexpr std::array kTrends{"constant", "linear"};

Term withoutTrend(Term x, int axis, Trend trend) {
  const Size length = x.shape()[axis];
  if (trend == Trend::none || length == 0) return x;
  const Attrs along = Attrs().setInteger("axis", axis).setFlag("keepdims", true);
  const Term centred = x - applyOp("mean", {x}, along);
  if (trend == Trend::constant || length == 1) return centred;
  // This time has a mean of 0 and a mean square of 1, so the slope is a plain mean.
  const double n = toDouble(length);
  const Term time =
      raiseRank((ramp(*x.emitter, length) - (n - 1) / 2) * std::sqrt(12 / (n * n - 1)), x.rank() - axis, 1);
  return centred - time * applyOp("mean", {centred * time}, along);
}

Term expandDetrend(const Arguments& arguments) {
  const Term x = toInexact(checkRank(arguments.operands[0], 1));
  return withoutTrend(x, checkAxis(x, arguments.attrs.integer("axis")),
                      static_cast<Trend>(checkChoice(arguments, "type")));
}

/// Whole turns are counted, so rounding errors do not add up along the line.
Term expandUnwrap(const Arguments& arguments) {
  const Term given = checkReal(checkRank(arguments.operands[0], 1));
  const Term x = toInexact(given);
  const int axis = checkAxis(x, arguments.attrs.integer("axis"));
  const Term period = checkRealScalar(arguments, "period"),
             discontinuity = checkRealScalar(arguments, "discont");
  if (const auto known = arguments.emitter.uniformValue(period); known && !(known->real() > 0))
    refuse(arguments.emitter, ErrorCode::value, "period must be positive, but is ", known->real());
  const Size length = x.shape()[axis], steps = max(length - 1, Size(0));
  const Term change = slice(x, axis, length - steps, steps) - slice(x, axis, 0, steps);
  Term turns = sign(change) * floor((period / 2 - abs(change)) / period);
  if (discontinuity) turns = where(less(abs(change), discontinuity), 0, turns);
  const Term total = applyOp("cumsum", {turns}, Attrs().setInteger("axis", axis));
  const Term unwrapped = x + place(total, axis, length - steps, length) * period;
  const Term givenPeriod = arguments.tensor("period");
  const bool staysWhole = givenPeriod.weakness == Weakness::whole || isInteger(givenPeriod.dtype());
  return given.dtype() == DType::int32 && staysWhole ? narrowed(unwrapped) : unwrapped;
}

Term binMultiplicities(Emitter& emitter, Size length) {
  return pairedBinWeights(length, bareNumber(emitter, 2)).withWeakness(Weakness::weak);
}

Term expandHilbert(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Attrs& attrs = arguments.attrs;
  const Term x = checkReal(checkRank(arguments.operands[0], 1));
  const int axis = checkAxis(x, attrs.integer("axis"));
  if (attrs.has("N") && attrs.has("n"))
    refuse(emitter, ErrorCode::value, "the length is given twice, as N and n");
  const Size length =
      checkAtLeast(emitter, "the length", attrs.size("N", attrs.size("n", x.shape()[axis])), 1);
  const Term half = fourier(fft::Kind::realForward, x, {axis}, {length});
  return fourier(fft::Kind::inverse, half * raiseRank(binMultiplicities(emitter, length), x.rank() - axis, 1),
                 {axis}, {length});
}

/// How `welch` cuts the last axis of a signal, and what it does to each segment.
struct Segments {
  Size size, hop, points;
  Term window;
  Trend trend;
  bool isOneSided;

  Size countIn(Term x) const { return (x.shape().back() - size) / hop + 1; }

  /// [..., segments, bins].
  Term powersOf(Term x) const {
    const Term tapered = withoutTrend(frame(x, size, hop), x.rank(), trend) * window;
    const Term spectrum =
        fourier(isOneSided ? fft::Kind::realForward : fft::Kind::forward, tapered, {x.rank()}, {points});
    return realInner(spectrum, spectrum);
  }
};

Segments checkSegments(const Arguments& arguments, Term x) {
  Emitter& emitter = arguments.emitter;
  const Attrs& attrs = arguments.attrs;
  const Size length = x.shape().back();
  if (length == 0)
    refuse(emitter, ErrorCode::shape, "the signal ", arguments.operands[0].type(), " has no samples");
  Term window = arguments.tensor("window");
  Size size = checkAtLeast(emitter, "nperseg", attrs.size("nperseg", kUsualSegment), 1);
  if (!window) {
    size = min(size, length);
    window = namedWindow(arguments, "window", size, true);
  } else if (checkReal(window).rank() != 1 || (attrs.has("nperseg") && window.shape()[0] != size)) {
    refuse(emitter, ErrorCode::shape, "a window of samples must be a vector of nperseg entries, but is ",
           window.type());
  } else {
    size = checkAtLeast(emitter, "the window's length", window.shape()[0], 1);
  }
  const Size overlap = attrs.size("noverlap", size / 2);
  if (overlap >= size)
    refuse(emitter, ErrorCode::value, "noverlap is ", overlap, ", but must be less than the ", size,
           " samples of a segment");
  Trend trend = attrs.flag("detrend") ? Trend::constant : Trend::none;
  if (arguments.isText("detrend")) trend = static_cast<Trend>(checkChoice(arguments, "detrend"));
  return {size,
          size - overlap,
          checkAtLeast(emitter, "nfft", attrs.size("nfft", size), size.isOpen() ? 1 : size.value()),
          cast(window, realOf(x.dtype())).withWeakness(x.weakness),
          trend,
          attrs.flag("returnOnesided") && !isComplex(x.dtype())};
}

Term meanPower(Term x, const Segments& segments) {
  Emitter& emitter = *x.emitter;
  const int last = x.rank() - 1;
  const Size count = segments.countIn(x);
  const auto sumOf = [&](Term part) { return sumAlong(segments.powersOf(part), last) / toDouble(count); };
  const Size atOnce =
      max(Size(kSamplesAtOnce) / max(segments.points * x.shape().elements(0, last), Size(1)), Size(4));
  if (!(count > atOnce * 2)) return sumOf(x);
  const Size blocks = (count - 1) / atOnce, advance = atOnce * segments.hop, looped = blocks * advance;
  const Term rest = sumOf(slice(x, last, looped, x.shape()[last] - looped));
  // The loop adds in turn, so it adds in double precision.
  Term sum = cast(rest, DType::float64);
  const Attrs block =
      Attrs().setSize("size", advance - segments.hop + segments.size).setInteger("axis", last);
  repeat(sizeTerm(emitter, blocks), {sum}, [&](Term index) {
    sum = sum + cast(sumOf(applyOp("dynamicSlice", {x, index * sizeTerm(emitter, advance)}, block)),
                     DType::float64);
  });
  return cast(sum, rest.dtype()).withWeakness(rest.weakness);
}

/// The median of periodograms of noise falls short of their mean by a known factor, which this makes good.
Term medianPower(Term x, const Segments& segments) {
  const Term even = (ramp(*x.emitter, (segments.countIn(x) - 1) / 2) + 1) * 2;
  const Term bias = 1 - sumAlong(bareNumber(*x.emitter, 1) / (even * (even + 1)), 0);
  return applyOp("median", {segments.powersOf(x)}, Attrs().setInteger("axis", x.rank() - 1)) / bias;
}

Terms expandWelch(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Term given = toInexact(checkRank(arguments.operands[0], 1));
  const int axis = checkAxis(given, arguments.attrs.integer("axis")), last = given.rank() - 1;
  const Term x = moveAxis(given, axis, last), rate = checkRealScalar(arguments, "fs");
  const Segments segments = checkSegments(arguments, x);
  const Term total = checkChoice(arguments, "scaling") == 0 ? sumAlong(square(segments.window), 0) * rate
                                                            : square(sumAlong(segments.window, 0));
  Term power =
      (checkChoice(arguments, "average") == 0 ? meanPower(x, segments) : medianPower(x, segments)) / total;
  if (segments.isOneSided) power = power * binMultiplicities(emitter, segments.points);
  const Term frequencies =
      binNumbers(emitter, segments.points, segments.isOneSided) * (rate / toDouble(segments.points));
  return {cast(frequencies, power.dtype()).withWeakness(power.weakness), moveAxis(power, last, axis)};
}

}  // namespace

void addSpectrumOps(OpTable& table) {
  static constexpr std::array kScalings{"density", "spectrum"};
  static constexpr std::array kAverages{"mean", "median"};
  table.add(
      "detrend", "`x` less its least-squares line, or its mean.",
      {kOperandX, kLastAxisOption,
       option("type", ParameterKind::text, "What to take away.").oneOf(kTrends).byDefaultText("linear")},
      expandDetrend);
  table.add(
      "unwrap", "The phases `p`, with whole periods added so that no step is more than half of one.",
      {operandParameter("p"),
       option("discont", ParameterKind::tensor, "Steps smaller than this are left as they are."),
       kLastAxisOption,
       option("period", ParameterKind::tensor, "The length of one turn.").byDefault(2 * std::numbers::pi)},
      expandUnwrap);
  table.add("hilbert", "The analytic signal of a real `x`: `x` plus i times its Hilbert transform.",
            {kOperandX, option("N", ParameterKind::size, "SciPy's name for `n`."), kTransformLengthOption,
             kLastAxisOption},
            expandHilbert);
  table.add(
      "welch", "The power spectral density by Welch's method: the average over overlapping segments.",
      {kOperandX, option("fs", ParameterKind::tensor, "The sample rate.").byDefault(1), kPeriodicWindowOption,
       option("nperseg", ParameterKind::size,
              "The length of a segment; by default 256, or the signal's if that is less."),
       option("noverlap", ParameterKind::size, "How many samples neighbours share; by default half."),
       option("nfft", ParameterKind::size, "The length that a segment is padded to."),
       option("detrend", ParameterKind::flag, "What to take away from each segment; `false` for nothing.")
           .orOneOf(kTrends)
           .byDefaultText("constant"),
       option("returnOnesided", ParameterKind::flag,
              "Whether a real signal's negative frequencies are folded in.")
           .byDefault(true),
       option("scaling", ParameterKind::text, "Power for each unit of frequency, or the power of each tone.")
           .oneOf(kScalings)
           .byDefaultText("density"),
       kLastAxisOption,
       option("average", ParameterKind::text, "How the segments are combined.")
           .oneOf(kAverages)
           .byDefaultText("mean"),
       kWindowNumberOption},
      {"f", "power"}, expandWelch);
  addMelOps(table);
}

}  // namespace gyre::core
