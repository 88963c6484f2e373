// A reference DFT, and ways to run the real thing against it.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "fft/fft.hpp"

namespace gyre::core::fft::test {

/// Reals, or interleaved complex numbers, as the problem has them.
using Numbers = std::vector<double>;
using ExactNumbers = std::vector<long double>;

inline constexpr Kind kKinds[] = {Kind::forward, Kind::inverse, Kind::realForward, Kind::realInverse};

/// The promised relative RMS error.
double errorBound(const Problem& problem);
std::string describe(const Problem& problem);
size_t inputReals(const Problem& problem);
size_t outputReals(const Problem& problem);

/// Uniform in [-1, 1), seeded by the size and rounded to the problem's precision.
Numbers randomInput(const Problem& problem);

/// The definition, in quadratic time and at least the precision of an 80-bit long double.
ExactNumbers referenceTransform(const Problem& problem, const Numbers& input);
/// Those elements of it that `picks` names, for a problem with a single axis and no batch.
ExactNumbers referenceElements(const Problem& problem, const Numbers& input,
                               const std::vector<size_t>& picks);

double relativeError(const Numbers& actual, const ExactNumbers& expected);
double relativeError(const Numbers& actual, const Numbers& expected);

struct RunOptions {
  bool inPlace = false;
  /// All of axis 0 when negative.
  int64_t leading = -1;
  Workers* workers = nullptr;
};

/// What the output holds wherever the transform has not written.
inline constexpr double kUntouched = 12345;

/// Runs on misaligned arrays with scratch memory full of NaNs. It fails the current test if the input
/// changes, or if anything is written beside the output or the scratch memory.
Numbers runTransform(const Problem& problem, Engine engine, const Numbers& input,
                     const RunOptions& options = {});

/// Calls `check` with KissFFT, and with the SIMD engine on every compiled instruction set that this processor
/// has.
void forEachEngine(const std::function<void(Engine engine, const std::string& name)>& check);

}  // namespace gyre::core::fft::test
