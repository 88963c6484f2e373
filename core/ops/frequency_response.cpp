// What a filter does to each frequency. Its coefficients set the precision.
#include <numbers>

#include "ops/expand.hpp"
#include "ops/fft.hpp"
#include "ops/filters.hpp"

namespace gyre::core {
namespace {

/// Longer polynomials are evaluated by FFT, if the frequencies are evenly spaced.
constexpr int64_t kLongestDirectPolynomial = 32;

struct ResponseGrid {
  Term frequencies;  ///< as they are given back
  Term angles;       ///< a vector of them, in radians for each sample
  /// If they are the first of some points that divide a turn evenly: how many of those there are.
  std::optional<Size> pointsInTurn;
};

ResponseGrid responseGridOf(const Arguments& arguments, DType precision) {
  constexpr double kTurn = 2 * std::numbers::pi;
  Emitter& emitter = arguments.emitter;
  const Term given = checkReal(arguments.tensor("worN"));
  Term fs = arguments.tensor("fs");
  if (fs && checkReal(fs).rank() != 0)
    refuse(emitter, ErrorCode::shape, "fs must be a scalar, but is ", fs.type());
  fs = fs ? checkedPositive(fs, precision, "fs") : emitter.scalar(precision, kTurn);
  if (given.rank() > 0) {
    const Term frequencies = cast(given, precision);
    return {frequencies, flatten(frequencies) * (emitter.scalar(precision, kTurn) / fs), {}};
  }
  const Size count = checkAtLeast(emitter, "worN", sizeInScalar(given, "worN"), 0);
  const Size points = arguments.attrs.flag("whole") ? count : count * 2;
  const Term turns = cast(iota(emitter, count), precision) / toDouble(points);
  return {turns * fs, turns * kTurn, points};
}

/// [sections, frequencies], from polynomials [sections, length] in `exp(-i angle)`.
Term polynomialsOnCircle(Term polynomials, const ResponseGrid& grid) {
  const Size sections = polynomials.shape()[0], length = polynomials.shape()[1],
             count = grid.angles.shape()[0];
  if (grid.pointsInTurn && *grid.pointsInTurn > 0 && length > kLongestDirectPolynomial) {
    const Size points = *grid.pointsInTurn, turns = (length + points - 1) / points;
    const Term folded =
        sumAlong(reshape(resize(polynomials, 1, turns * points), {sections, turns, points}), 1);
    return slice(fourier(fft::Kind::forward, toComplex(folded), {1}, {points}), 1, 0, count);
  }
  // Near a low cutoff the terms nearly cancel. So this takes their sum at an angle of 0, by `cumsum` as that
  // loses no digits, and adds how far each has turned from there.
  const Term powers = cast(iota(*polynomials.emitter, length), grid.angles.dtype());
  const Term half = reshape(grid.angles, {count, 1}) * (powers * -0.5);
  const Term turned = timesI(cis(half)) * (applyOp("sin", {half}) * 2);
  const Term atZero =
      slice(applyOp("cumsum", {polynomials}, Attrs().setInteger("axis", 1)), 1, length - 1, 1);
  return sumAlong(reshape(polynomials, {sections, 1, length}) * turned, 2) + atZero;
}

Terms frequencyResponse(const Arguments& arguments, const FilterPolynomials& filter) {
  const ResponseGrid grid = responseGridOf(arguments, realOf(filter.b.dtype()));
  const Term ofSections =
      polynomialsOnCircle(filter.b.strong(), grid) / polynomialsOnCircle(filter.a.strong(), grid);
  return {grid.frequencies, reshape(productOver(ofSections, {0}), grid.frequencies.shape())};
}

Terms expandFreqz(const Arguments& arguments) {
  return frequencyResponse(arguments, checkTransferFunction(arguments.operands[0], arguments.tensor("a")));
}

Terms expandSosfreqz(const Arguments& arguments) {
  return frequencyResponse(arguments, checkSecondOrderSections(arguments.operands[0]));
}

}  // namespace

void addFrequencyResponseOps(OpTable& table) {
  constexpr Parameter kFrequencies =
      option("worN", ParameterKind::tensor,
             "A count of evenly spaced frequencies from 0, or the frequencies.")
          .byDefault(512)
          .typedAs(Parameter::Typing::count);
  constexpr Parameter kWhole =
      option("whole", ParameterKind::flag, "Whether a count of frequencies spans `fs`, and not half of it.")
          .byDefault(false);
  constexpr Parameter kRate = option("fs", ParameterKind::tensor,
                                     "The sampling rate, in the unit of the frequencies; by default, 2π.");
  table
      .add("freqz", "Some frequencies, and the complex gain at each of the filter that `lfilter` runs.",
           {coefficientsParameter("b"), optionalParameter("a", ParameterKind::tensor).byDefault(1),
            kFrequencies, kWhole, kRate},
           {"w", "h"}, expandFreqz)
      .declaration.takesOptionsEarly = true;
  table.add("sosfreqz", "As `freqz`, for second-order sections.",
            {coefficientsParameter("sos"), kFrequencies, kWhole, kRate}, {"w", "h"}, expandSosfreqz);
}

}  // namespace gyre::core
