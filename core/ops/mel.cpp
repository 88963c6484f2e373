// Mel filters and decibels, as librosa defines them.
#include <cmath>
#include <numbers>

#include "ops/spectra.hpp"

namespace gyre::core {
namespace {

// Slaney's scale is linear up to 1 kHz, and rises by 27 mels for each factor of 6.4 from there.
constexpr double kKneeHertz = 1000, kKneeMel = 15, kLogPerMel = 1.8562979903656263 / 27;
// HTK's is 2595 log10(1 + f / 700).
constexpr double kHtkHertz = 700, kHtkMelPerLog = 2595 / std::numbers::ln10;

Term melOf(Term hertz, bool htk) {
  if (htk) return log1p(hertz / kHtkHertz) * kHtkMelPerLog;
  return where(less(hertz, bareNumber(*hertz.emitter, kKneeHertz)), hertz * (kKneeMel / kKneeHertz),
               log(hertz / kKneeHertz) / kLogPerMel + kKneeMel);
}

Term hertzOf(Term mel, bool htk) {
  if (htk) return (exp(mel / kHtkMelPerLog) - 1) * kHtkHertz;
  return where(less(mel, bareNumber(*mel.emitter, kKneeMel)), mel * (kKneeHertz / kKneeMel),
               exp((mel - kKneeMel) * kLogPerMel) * kKneeHertz);
}

Term expandMelFilterbank(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Attrs& attrs = arguments.attrs;
  for (const char* name : {"rate", "nFft"}) {
    if (!attrs.has(name)) refuse(emitter, ErrorCode::value, "the option ", name, " is needed");
  }
  const Size points = checkAtLeast(emitter, "nFft", attrs.size("nFft"), 1);
  const Size count = checkAtLeast(emitter, "nMels", attrs.size("nMels"), 1);
  const Term rate = checkRealScalar(arguments, "rate"), zero = bareNumber(emitter, 0);
  const Term lowest = checkRealScalar(arguments, "fMin");
  const Term highest = attrs.has("fMax") ? checkRealScalar(arguments, "fMax") : rate / 2;
  const bool htk = attrs.flag("htk");
  const Term spacing =
      checkValues(rate, less(zero, rate), "rate must be positive, but is") / toDouble(points);
  const Term bottom = melOf(checkValues(lowest, logicalAnd(lessEqual(zero, lowest), less(lowest, highest)),
                                        "fMin must be at least 0 and below fMax, but is"),
                            htk);

  // Filter `i` is a triangle on the corners `i` to `i + 2`.
  const Term corners = hertzOf(
      bottom + ramp(emitter, count + 2) * ((melOf(highest, htk) - bottom) / toDouble(count + 1)), htk);
  const auto corner = [&](int64_t which) { return reshape(slice(corners, 0, which, count), {count, 1}); };
  const Term frequency = ramp(emitter, points / 2 + 1) * spacing;
  const Term rising = (frequency - corner(0)) / (corner(1) - corner(0));
  const Term falling = (corner(2) - frequency) / (corner(2) - corner(1));
  Term filters = maximum(minimum(rising, falling), zero);
  if (checkChoice(arguments, "norm") == 0) filters = filters * 2 / (corner(2) - corner(0));
  return attrs.has("dtype") ? cast(filters, checkFloatDType(emitter, attrs)) : filters;
}

Term expandPowerToDb(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Term given = toInexact(firstOperand(arguments)), zero = bareNumber(emitter, 0);
  const Term power = isComplex(given.dtype()) ? abs(given) : given;
  Term least = checkRealScalar(arguments, "amin");
  least = checkValues(least, less(zero, least), "amin must be positive, but is");
  const Term reference =
      cast(abs(toInexact(arguments.tensor("ref"))), power.dtype()).withWeakness(power.weakness);
  const auto decibels = [&](Term x) { return log(maximum(x, least)) * (10 / std::numbers::ln10); };
  const Term level = decibels(power) - decibels(reference);
  if (arguments.isText("topDb")) {
    checkChoice(arguments, "topDb");
    return level;
  }
  Term range = checkRealScalar(arguments, "topDb");
  range = checkValues(range, lessEqual(zero, range), "topDb must not be negative, but is");
  if (level.shape().elements() == 0) return level;
  return maximum(level, maxOver(level, axisRange(0, level.rank())) - range);
}

}  // namespace

void addMelOps(OpTable& table) {
  static constexpr std::array kMelNorms{"slaney", "none"};
  static constexpr std::array kNoRange{"none"};
  constexpr auto kNeeded = Parameter::Typing::needed;
  table.add(
      "powerToDb", "Power in decibels: `10 * log10(power / ref)`.",
      {operandParameter("power"), option("ref", ParameterKind::tensor, "The power of 0 dB.").byDefault(1),
       option("amin", ParameterKind::tensor, "Smaller powers count as this.").byDefault(1e-10),
       option("topDb", ParameterKind::tensor, "Nothing is more than this below the peak.")
           .orOneOf(kNoRange)
           .byDefault(80)},
      expandPowerToDb);
  table.topic = Topic::design;
  table.add(
      "melFilterbank", "Triangular filters that are evenly spaced in mels: `[nMels, nFft / 2 + 1]`.",
      {option("rate", ParameterKind::tensor, "The sample rate, in hertz.").typedAs(kNeeded),
       option("nFft", ParameterKind::size, "The length of a frame.").typedAs(kNeeded),
       option("nMels", ParameterKind::size, "How many filters there are.").byDefault(128),
       option("fMin", ParameterKind::tensor, "Where the first filter begins.").byDefault(0),
       option("fMax", ParameterKind::tensor, "Where the last ends; by default at `rate / 2`."),
       option("htk", ParameterKind::flag, "Whether the scale is HTK's, and not Slaney's.").byDefault(false),
       option("norm", ParameterKind::text, "Whether each filter has an area of 1, or a peak of 1.")
           .oneOf(kMelNorms)
           .byDefaultText("slaney"),
       option("dtype", ParameterKind::dtype, "The type of the result; by default that of what it meets.")},
      expandMelFilterbank);
}

}  // namespace gyre::core
