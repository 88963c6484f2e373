// FIR filters by the window method, as SciPy's `firwin`.
#include "ops/fir_design.hpp"

#include <numbers>

#include "ops/expand.hpp"
#include "ops/filters.hpp"
#include "ops/windows.hpp"

namespace gyre::core {
namespace {

/// In the order of kFirBands.
enum class FirBand : uint8_t { lowpass, highpass, bandpass, bandstop };
constexpr std::array kFirBands{"lowpass", "highpass", "bandpass", "bandstop"};

bool passesZero(const Arguments& arguments, Size cutoffs) {
  if (!arguments.isText("passZero")) return arguments.attrs.flag("passZero");
  const auto band = static_cast<FirBand>(checkChoice(arguments, "passZero"));
  const bool takesOne = band == FirBand::lowpass || band == FirBand::highpass;
  if (takesOne ? cutoffs != 1 : cutoffs < 2) {
    refuse(arguments.emitter, ErrorCode::shape, "a ", arguments.attrs.text("passZero"), " filter needs ",
           takesOne ? "one cutoff" : "at least two cutoffs", ", but got ", cutoffs);
  }
  return band == FirBand::lowpass || band == FirBand::bandstop;
}

/// Kaiser's formulas, for a transition of this width as a fraction of the Nyquist frequency.
Term kaiserBeta(Term width, Size taps) {
  Emitter& emitter = *width.emitter;
  const Term decibels = width * (2.285 * (toDouble(taps) - 1) * std::numbers::pi) + 7.95;
  const Term excess = maximum(decibels - 21, bareNumber(emitter, 0));
  return where(less(bareNumber(emitter, 50), decibels), (decibels - 8.7) * 0.1102,
               applyOp("pow", {excess, bareNumber(emitter, 0.4)}) * 0.5842 + excess * 0.07886);
}

Term expandFirwin(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Size taps = checkAtLeast(emitter, "numtaps", arguments.attrs.size("numtaps"), 1);
  const Term given = checkNumeric(checkReal(arguments.operands[0]));
  const Size count = given.shape().elements();
  if (given.rank() > 1 || count == 0)
    refuse(emitter, ErrorCode::shape, "cutoff must be a number or a list of some, but is ", given.type());
  const bool passes = passesZero(arguments, count);
  if (taps % 2 == 0 && count % 2 == (passes ? 0 : 1)) {
    refuse(emitter, ErrorCode::value,
           "a filter that passes the Nyquist frequency needs an odd numtaps, but that is ", taps);
  }

  const Term nyquist = checkRealScalar(arguments, "fs") / 2;
  const Term cutoffs = cast(reshape(given, {count}), DType::float64);
  const Term zero = broadcastTo(bareNumber(emitter, 0), {1});
  const Term rises = less(slice(concat({zero, cutoffs}, 0), 0, 0, count), cutoffs);
  const Term checked = checkValues(cutoffs, logicalAnd(rises, less(cutoffs, nyquist)),
                                   "the cutoffs must rise, and lie between 0 and fs / 2, but one is");
  const Term width = checkRealScalar(arguments, "width");
  const Term window =
      width ? windowOf(emitter, WindowKind::kaiser, kaiserBeta(width / nyquist, taps), taps, false)
            : namedWindow(arguments, "window", taps, false);
  const Term filter = windowedSinc(checked / nyquist, window, passes, arguments.attrs.flag("scale"));
  return given.dtype() == DType::float32 ? cast(filter, DType::float32) : filter;
}

}  // namespace

Term windowedSinc(Term edges, Term window, bool passesZero, bool scales) {
  Emitter& emitter = *edges.emitter;
  const Size taps = window.shape()[0], count = edges.shape()[0];
  if (taps.isOpen() || count.isOpen())
    return emitter.placeholder({DType::float64, {taps}}).withWeakness(Weakness::weak);
  const Term time = ramp(emitter, taps) - (toDouble(taps) - 1) / 2;
  // An ideal low-pass filter is added at the top of each passband, and taken away at its bottom.
  const Term signs = (0.5 - mod(ramp(emitter, count), bareNumber(emitter, 2))) * (passesZero ? 2 : -2);
  const Term lowPasses =
      reshape(signs * edges, {count, 1}) * applyOp("sinc", {reshape(edges, {count, 1}) * time});
  Term filter = sumAlong(lowPasses, 0);
  if (count % 2 == (passesZero ? 0 : 1)) filter = filter + applyOp("sinc", {time});
  filter = filter * window;
  if (!scales) return filter.withWeakness(Weakness::weak);
  if (passesZero) return (filter / sumAlong(filter, 0)).withWeakness(Weakness::weak);
  const Term centre = count == 1 ? bareNumber(emitter, 1) : sumAlong(slice(edges, 0, 0, 2), 0) / 2;
  return (filter / sumAlong(filter * cos(time * centre * std::numbers::pi), 0)).withWeakness(Weakness::weak);
}

void addFirDesignOps(OpTable& table) {
  table.topic = Topic::design;
  table.add(
      "firwin", "The `numtaps` taps of an FIR filter by the window method, as SciPy's.",
      {{"numtaps", ParameterKind::size},
       coefficientsParameter("cutoff"),
       option("width", ParameterKind::tensor, "The width of a transition, which chooses a Kaiser window."),
       namingWindow(option("window", ParameterKind::text, "A symmetric window.")).byDefaultText("hamming"),
       option("passZero", ParameterKind::flag, "Whether the gain at frequency 0 is 1, or the kind of filter.")
           .orOneOf(kFirBands)
           .byDefault(true),
       option("scale", ParameterKind::flag, "Whether the first passband has a gain of exactly 1.")
           .byDefault(true),
       kDesignRateOption,
       kWindowNumberOption},
      expandFirwin);
}

}  // namespace gyre::core
