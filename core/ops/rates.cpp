// Changes of sample rate, as in `scipy.signal`.
#include <numeric>

#include "ops/correlation.hpp"
#include "ops/expand.hpp"
#include "ops/fft.hpp"
#include "ops/filters.hpp"
#include "ops/fir_design.hpp"
#include "ops/windows.hpp"

namespace gyre::core {
namespace {

/// The first five are in the order of Boundary. The last four are constants that are found from the signal.
constexpr std::array kExtensions{"constant", "edge", "symmetric", "reflect", "wrap",
                                 "line",     "mean", "median",    "minimum", "maximum"};
constexpr size_t kLineExtension = 5;
constexpr std::array kLevelOps{"mean", "median", "min", "max"};

/// The default filter of `resamplePoly` has this many zero crossings on each side, and this Kaiser window.
constexpr int64_t kResamplingCrossings = 10;
constexpr double kResamplingBeta = 5;

Term checkTaps(Term taps, const char* name) {
  if (taps.rank() != 1 || taps.shape()[0] == 0)
    refuse(*taps.emitter, ErrorCode::shape, name, " must be a vector that is not empty, but is ",
           taps.type());
  return taps;
}

/// `x` with margins that go on along the line through its first and last entries.
Term extendAlongLine(Term x, int axis, Margins margins) {
  const Size length = x.shape()[axis];
  const Term first = slice(x, axis, 0, 1), last = slice(x, axis, length - 1, 1);
  const Term slope = (last - first) / toDouble(max(length - 1, Size(1)));
  const auto from = [&](Term end, Size count, double start) {
    return end + slope * raiseRank(ramp(*x.emitter, count) + start, x.rank() - axis, 1);
  };
  return concat({from(first, margins.before, -toDouble(margins.before)), x, from(last, margins.after, 1)},
                axis);
}

/// Convolves with the taps, under the extension that the setting `mode` names.
Term filterAtRate(const Arguments& arguments, const char* mode, Term x, int axis, Term taps,
                  Stepping stepping) {
  const auto extension = static_cast<size_t>(checkChoice(arguments, mode));
  const Term fill = checkRealScalar(arguments, "cval");
  if (fill && extension != 0)
    refuse(arguments.emitter, ErrorCode::value, "cval needs the ", mode, " 'constant'");
  if (extension < kLineExtension)
    return slideAlongAxis(x, axis, taps, stepping, static_cast<Boundary>(extension), fill);
  if (!(x.shape()[axis] > 0)) return slideAlongAxis(x, axis, taps, stepping, Boundary::constant);
  if (extension == kLineExtension) {
    const Margins margins = marginsOf(stepping, x.shape()[axis], taps.shape()[0]);
    stepping.before = stepping.before - margins.before * stepping.up;
    return slideAlongAxis(extendAlongLine(x, axis, margins), axis, taps, stepping, Boundary::constant);
  }
  const Term level = applyOp(kLevelOps[extension - kLineExtension - 1], {x},
                             Attrs().setInteger("axis", axis).setFlag("keepdims", true));
  return slideAlongAxis(x - level, axis, taps, stepping, Boundary::constant) + level;
}

Term expandUpfirdn(const Arguments& arguments) {
  const Emitter& emitter = arguments.emitter;
  const Term taps = checkTaps(arguments.operands[0], "h");
  Term x = toInexact(checkRank(arguments.operands[1], 1));
  x = promoteKeepingReal(x, x.weakness == Weakness::strong ? x.type() : promotedType({x, taps}));
  const int axis = checkAxis(x, arguments.attrs.integer("axis"));
  const Size up = checkStep(emitter, "up", arguments.attrs.size("up"));
  const Size down = checkStep(emitter, "down", arguments.attrs.size("down"));
  const Size length = x.shape()[axis];
  const Size outputs = length == 0 ? 0 : ((length - 1) * up + taps.shape()[0] - 1) / down + 1;
  return filterAtRate(arguments, "mode", x, axis, taps, {outputs, 0, down, up, -1});
}

Term expandResamplePoly(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Attrs& attrs = arguments.attrs;
  const Term x = toInexact(checkRank(arguments.operands[0], 1));
  const int axis = checkAxis(x, attrs.integer("axis"));
  Size up = checkAtLeast(emitter, "up", attrs.size("up"), 1);
  Size down = checkAtLeast(emitter, "down", attrs.size("down"), 1);
  const Size common = (up + down).isOpen() ? Size::open() : std::gcd(up.value(), down.value());
  up = checkStep(emitter, "up, in lowest terms,", up / common);
  down = checkStep(emitter, "down, in lowest terms,", down / common);

  Term taps = arguments.tensor("window");
  if (!taps) {
    const Size faster = max(up, down), count = faster * (2 * kResamplingCrossings) + 1;
    const Term window = attrs.has("window") ? namedWindow(arguments, "window", count, false)
                                            : windowOf(emitter, WindowKind::kaiser,
                                                       bareNumber(emitter, kResamplingBeta), count, false);
    taps = windowedSinc(reshape(bareNumber(emitter, 1 / toDouble(faster)), {1}), window, true, true);
  }
  const Size delay = (checkTaps(checkReal(taps), "a window of samples").shape()[0] - 1) / 2;
  const Stepping stepping{(x.shape()[axis] * up + down - 1) / down, 0 - delay, down, up, -1};
  const Term y = filterAtRate(arguments, "padtype", x, axis, toInexact(taps) * toDouble(up), stepping);
  return up == 1 && down == 1 ? x : y;
}

/// The gain of each bin of a spectrum of `length` bins, from {window}, or nothing.
Term spectralGains(const Arguments& arguments, Size length) {
  if (arguments.isText("window")) return roll(namedWindow(arguments, "window", length, true), 0, length / 2);
  const Term gains = arguments.tensor("window");
  if (gains && checkReal(gains).shape() != Shape{length}) {
    refuse(arguments.emitter, ErrorCode::shape, "a window of samples must have one for each of the ", length,
           " bins, but is ", gains.type());
  }
  return gains;
}

/// A whole spectrum of `count` bins, with the lowest frequencies of the given one. Where the shorter of the
/// two has a Nyquist bin, that stands for two bins of the longer.
Term spectrumOfLength(Term spectrum, int axis, Size count) {
  const Size length = spectrum.shape()[axis], shorter = min(length, count), half = shorter / 2;
  if (count == length) return spectrum;
  Terms parts{slice(spectrum, axis, 0, (shorter + 1) / 2)};
  const auto addZeros = [&](Size width) {
    parts.push_back(
        zeros(*spectrum.emitter, {spectrum.dtype(), spectrum.shape().with(axis, width), spectrum.weakness}));
  };
  if (shorter % 2 == 1) {
    addZeros(count - shorter);
  } else if (count < length) {
    parts.push_back(slice(spectrum, axis, half, 1) + slice(spectrum, axis, length - half, 1));
  } else {
    const Term shared = slice(spectrum, axis, half, 1) * 0.5;
    parts.push_back(shared);
    addZeros(count - length - 1);
    parts.push_back(shared);
  }
  parts.push_back(slice(spectrum, axis, length - (shorter - 1) / 2, (shorter - 1) / 2));
  return concat(parts, axis);
}

Term expandResample(const Arguments& arguments) {
  using fft::Kind;
  Emitter& emitter = arguments.emitter;
  const bool isSpectrum = checkChoice(arguments, "domain") == 1;
  Term x = toInexact(checkRank(arguments.operands[0], 1));
  if (isSpectrum) x = toComplex(x);
  const int axis = checkAxis(x, arguments.attrs.integer("axis"));
  const Size count = checkAtLeast(emitter, "num", arguments.attrs.size("num"), 1), length = x.shape()[axis];
  if (length == 0) refuse(emitter, ErrorCode::shape, "axis ", axis, " of ", x.type(), " has no samples");
  Term gains = spectralGains(arguments, length);
  if ((length + count).isOpen())
    return emitter.placeholder({x.dtype(), x.shape().with(axis, count)}).withWeakness(x.weakness);
  if (gains) gains = cast(gains, realOf(x.dtype())).withWeakness(x.weakness);
  const auto alongAxis = [&](Term vector) { return raiseRank(vector, x.rank() - axis, 1); };

  if (isComplex(x.dtype())) {
    Term spectrum =
        isSpectrum ? x / toDouble(length) : fourier(Kind::forward, x, {axis}, {length}, FftNorm::forward);
    if (gains) spectrum = spectrum * alongAxis(gains);
    return fourier(Kind::inverse, spectrumOfLength(spectrum, axis, count), {axis}, {count}, FftNorm::forward);
  }
  const Size shorter = min(length, count), bins = shorter / 2 + 1;
  Term half = slice(fourier(Kind::realForward, x, {axis}, {length}, FftNorm::forward), axis, 0, bins);
  if (gains) half = half * alongAxis(slice((gains + roll(flip(gains, 0), 0, 1)) * 0.5, 0, 0, bins));
  if (shorter % 2 == 0 && count != length) {
    half = concat(
        {slice(half, axis, 0, bins - 1), slice(half, axis, bins - 1, 1) * (count < length ? 2 : 0.5)}, axis);
  }
  return fourier(Kind::realInverse, half, {axis}, {count}, FftNorm::forward);
}

}  // namespace

void addRateOps(OpTable& table) {
  addFirDesignOps(table);
  table.topic = Topic::signals;
  static constexpr std::array kDomains{"time", "freq"};
  constexpr Parameter kExtension =
      option("padtype", ParameterKind::text, "How the signal goes on past its ends.")
          .byDefaultText("constant");
  constexpr Parameter kFill =
      option("cval", ParameterKind::tensor, "The constant past the ends; by default 0.");
  table.add(
      "upfirdn",
      "Raises the rate of `x` by `up`, applies the FIR filter `h`, and lowers the rate by `down`. Only the "
      "samples that are kept are computed.",
      {coefficientsParameter("h"), kOperandX, optionalParameter("up", ParameterKind::size).byDefault(1),
       optionalParameter("down", ParameterKind::size).byDefault(1), kLastAxisOption,
       kExtension.with(&Parameter::name, "mode").oneOf(std::span(kExtensions).first(kLineExtension + 1)),
       kFill},
      expandUpfirdn);
  table.add(
      "resamplePoly", "`x` at `up / down` times its rate, by a polyphase filter with no delay.",
      {kOperandX,
       {"up", ParameterKind::size},
       {"down", ParameterKind::size},
       kFirstAxisOption,
       namingWindow(option("window", ParameterKind::textOrTensor,
                           "The low-pass filter's window, by default `['kaiser', 5]`, or all of its taps.")),
       kExtension.oneOf(kExtensions),
       kFill,
       kWindowNumberOption},
      expandResamplePoly);
  table.add("resample", "A periodic `x` as `num` samples, by FFT.",
            {kOperandX,
             {"num", ParameterKind::size},
             kFirstAxisOption,
             namingWindow(option("window", ParameterKind::textOrTensor,
                                 "A window over the spectrum, by name or with a gain for each bin.")),
             option("domain", ParameterKind::text, "Whether `x` is the signal or its `fft`.")
                 .oneOf(kDomains)
                 .byDefaultText("time"),
             kWindowNumberOption},
            expandResample);
}

}  // namespace gyre::core
