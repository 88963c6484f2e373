// Windows, as SciPy's `get_window` has them.
#include "ops/windows.hpp"

#include <numbers>

#include "ops/expand.hpp"
#include "ops/family.hpp"

namespace gyre::core {
namespace {

constexpr double kFullTurn = 2 * std::numbers::pi;
constexpr double kUsualTukeyAlpha = 0.5;

/// I0(beta * height) / I0(beta), by the scaled function, so that no beta overflows.
Term kaiserWindow(Term position, Term beta) {
  const Term height = sqrt(position * (1 - position)) * 2;
  return applyOp("i0e", {beta * height}) / applyOp("i0e", {beta}) * exp(abs(beta) * (height - 1));
}

Term tukeyWindow(Term position, Term alpha) {
  const Term fromEnd = minimum(position, 1 - position);
  const Term tapered = minimum(alpha, bareNumber(*alpha.emitter, 1));
  return where(lessEqual(tapered, fromEnd * 2), 1, 0.5 - cos(fromEnd * kFullTurn / tapered) * 0.5);
}

Term expandWindow(const Arguments& arguments) {
  const Size length = checkAtLeast(arguments.emitter, "n", arguments.attrs.size("n"), 0);
  const DType dtype = checkFloatDType(arguments.emitter, arguments.attrs);
  return cast(namedWindow(arguments, "name", length, arguments.attrs.flag("periodic")), dtype);
}

}  // namespace

Term windowOf(Emitter& emitter, WindowKind kind, Term number, Size length, bool periodic) {
  if (length <= 1 || kind == WindowKind::rect || kind == WindowKind::boxcar)
    return broadcastTo(bareNumber(emitter, 1), {length}).withWeakness(Weakness::weak);
  const double span = toDouble(periodic ? length : length - 1);
  const Term index = ramp(emitter, length);
  const auto harmonic = [&](double weight, double order) {
    const Term angle = index * (kFullTurn / span);
    return cos(order == 1 ? angle : angle * order) * weight;
  };
  switch (kind) {
    case WindowKind::hann:
      return 0.5 - harmonic(0.5, 1);
    case WindowKind::hamming:
      return 0.54 - harmonic(0.46, 1);
    case WindowKind::blackman:
      // In this order the ends come to exactly 0.
      return (harmonic(0.08, 2) + 0.42) - harmonic(0.5, 1);
    case WindowKind::blackmanharris:
      return (harmonic(0.14128, 2) + 0.35875) - (harmonic(0.48829, 1) + harmonic(0.01168, 3));
    case WindowKind::bartlett:
      return minimum(index, span - index) * 2 / span;
    case WindowKind::kaiser:
      return kaiserWindow(index / span, number);
    case WindowKind::tukey:
      return tukeyWindow(index / span, number);
    default:
      return exp(square((index - span / 2) / number) * -0.5);
  }
}

Term namedWindow(const Arguments& arguments, const char* setting, Size length, bool periodic) {
  Emitter& emitter = arguments.emitter;
  const auto kind = static_cast<WindowKind>(checkChoice(arguments, setting));
  const std::string_view name = arguments.attrs.text(setting);
  Term number = checkRealScalar(arguments, kWindowNumberOption.name);
  if (!number && kind == WindowKind::tukey) number = bareNumber(emitter, kUsualTukeyAlpha);
  if (kind < WindowKind::kaiser) {
    if (number) refuse(emitter, ErrorCode::value, "the window '", name, "' takes no number");
  } else if (!number) {
    refuse(emitter, ErrorCode::value, "the window '", name, "' needs a number, as in ['", name, "', 5]");
  }
  return windowOf(emitter, kind, number, length, periodic);
}

void addWindowOps(OpTable& table) {
  table.topic = Topic::creation;
  table.add("window", "A window of `n` samples.",
            {namingWindow({"name", ParameterKind::text}),
             {"n", ParameterKind::size},
             option("periodic", ParameterKind::flag, "Whether it is periodic, as for spectra, or symmetric.")
                 .byDefault(true),
             kFloat64Option,
             kWindowNumberOption},
            expandWindow);
}

}  // namespace gyre::core
