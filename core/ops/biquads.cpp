// Designs of one second-order section, whose parameters broadcast.
#include <numbers>

#include "ops/expand.hpp"
#include "ops/filters.hpp"

namespace gyre::core {
namespace {

enum class BiquadKind : uint8_t { lowpass, highpass, bandpass, lowshelf, highshelf, peaking, notch, allpass };
constexpr std::array kBiquadKinds{"lowpass",   "highpass", "bandpass", "lowshelf",
                                  "highshelf", "peaking",  "notch",    "allpass"};

/// The coefficients of s², s and 1.
struct AnalogueQuadratic {
  Term square, linear, constant;
};

/// The Audio EQ Cookbook's analogue filters, whose frequency is 1. `root` is the fourth root of the gain.
std::array<AnalogueQuadratic, 2> biquadPrototype(BiquadKind kind, Term q, Term root) {
  const Term zero = bareNumber(*q.emitter, 0), one = bareNumber(*q.emitter, 1), damping = one / q;
  const Term amplitude = square(root);
  const AnalogueQuadratic resonance{one, damping, one};
  switch (kind) {
    case BiquadKind::lowpass:
      return {{{zero, zero, one}, resonance}};
    case BiquadKind::highpass:
      return {{{one, zero, zero}, resonance}};
    case BiquadKind::bandpass:
      return {{{zero, damping, zero}, resonance}};
    case BiquadKind::notch:
      return {{{one, zero, one}, resonance}};
    case BiquadKind::allpass:
      return {{{one, -damping, one}, resonance}};
    case BiquadKind::peaking:
      return {{{one, damping * amplitude, one}, {one, damping / amplitude, one}}};
    case BiquadKind::lowshelf:
    case BiquadKind::highshelf:
      break;
  }
  std::array<AnalogueQuadratic, 2> shelf{
      {{amplitude, amplitude * root * damping, square(amplitude)}, {amplitude, root * damping, one}}};
  if (kind == BiquadKind::highshelf) {
    for (AnalogueQuadratic& each : shelf) std::swap(each.square, each.constant);
  }
  return shelf;
}

Term expandBiquad(const Arguments& arguments) {
  const auto kind = static_cast<BiquadKind>(checkChoice(arguments, "kind"));
  const Term frequency = arguments.tensor("frequency"), gainDb = arguments.tensor("gainDb"),
             fs = arguments.tensor("fs");
  if (!frequency) refuse(arguments.emitter, ErrorCode::value, "needs a frequency");
  Term q = arguments.tensor("q");
  if (!q) q = bareNumber(arguments.emitter, std::numbers::sqrt2 / 2);
  const Terms given{frequency, q, gainDb, fs};
  const DType dtype = designPrecision(given);
  const Shape shape = checkBroadcast(given);
  const Term half = checkedHalfAngle(frequency, fs, dtype, "frequency");
  const Term sine = applyOp("sin", {half}), cosine = cos(half);
  const Term root = exp(cast(gainDb, dtype) * (std::numbers::ln10 / 80));

  // The bilinear transform, with s = (cosine / sine) (z - 1) / (z + 1).
  Terms row;
  for (const AnalogueQuadratic& each : biquadPrototype(kind, checkedPositive(q, dtype, "q"), root)) {
    const Term high = each.square * square(cosine), middle = each.linear * (sine * cosine),
               low = each.constant * square(sine);
    row.insert(row.end(), {high + (low + middle), (low - high) * 2, high + (low - middle)});
  }
  const Term first = row[3];
  for (Term& entry : row) entry = entry / first;
  row[3] = bareNumber(arguments.emitter, 1);
  return broadcastTo(stackCoefficients(row), shape + Shape{6});
}

Terms expandIirnotch(const Arguments& arguments) {
  const Terms given{arguments.tensor("w0"), arguments.tensor("q"), arguments.tensor("fs")};
  const DType dtype = designPrecision(given);
  checkBroadcast(given);
  const Term half = checkedHalfAngle(given[0], given[2], dtype, "w0", true);
  const Term one = bareNumber(arguments.emitter, 1);
  const Term gain = one / (applyOp("tan", {half / checkedPositive(given[1], dtype, "q")}) + 1);
  const Term middle = cos(half * 2) * gain * -2;
  return {stackCoefficients({gain, middle, gain}), stackCoefficients({one, middle, gain * 2 - 1})};
}

}  // namespace

void addBiquadOps(OpTable& table) {
  table.add("iirnotch",
            "A second-order filter that removes the frequency `w0`, in a band of the width `w0 / q`.",
            {{"w0", ParameterKind::tensor}, {"q", ParameterKind::tensor}, kDesignRateOption}, {"b", "a"},
            expandIirnotch);
  table.add(
      "biquad",
      "One row of `sos`, by the Audio EQ Cookbook. Parameters that are tensors broadcast, and give a row for "
      "each entry.",
      {Parameter{"kind", ParameterKind::text}.oneOf(kBiquadKinds),
       option("frequency", ParameterKind::tensor,
              "The cutoff, the centre or the middle of the shelf's slope.")
           .typedAs(Parameter::Typing::needed),
       option("q", ParameterKind::tensor, "The quality factor, never in decibels; by default, 1 / √2."),
       option("gainDb", ParameterKind::tensor, "The gain of a peak or a shelf, in decibels.").byDefault(0),
       kDesignRateOption},
      expandBiquad);
}

}  // namespace gyre::core
