// Expectations that the tests of whole programs share.
#pragma once

#include <gtest/gtest.h>

#include <cmath>

#include "sketch.hpp"

namespace gyre::sketch {

using Outputs = std::vector<Numbers>;

/// Whether an answer of `errorOf` has this code and mentions all of `words`.
inline testing::AssertionResult isError(const std::string& error, const std::string& code,
                                        const std::vector<std::string>& words = {}) {
  bool fits = error.starts_with(code + ": ");
  for (const std::string& word : words) fits = fits && error.find(word) != std::string::npos;
  return fits ? testing::AssertionSuccess()
              : testing::AssertionFailure() << "the error was '" << error << "'";
}

inline testing::AssertionResult isNear(const Numbers& actual, const Numbers& expected,
                                       double relative = 1e-12) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << actual.size() << " numbers";
  for (size_t index = 0; index < actual.size(); ++index) {
    if (!(std::abs(actual[index] - expected[index]) <= relative * std::max(1.0, std::abs(expected[index])))) {
      return testing::AssertionFailure()
             << "entry " << index << " is " << actual[index] << ", not " << expected[index];
    }
  }
  return testing::AssertionSuccess();
}

/// Whether the plan has a nest, and no step of a loop is left outside one.
inline testing::AssertionResult loopsAreRoutines(const Result& result) {
  const auto says = [&](const char* remark) { return result.plan.find(remark) != std::string::npos; };
  const bool fused = says("[compiled as one routine]") && !says("[called") && !says("[not compiled") &&
                     !says("by itself") && !says("one by one");
  return fused ? testing::AssertionSuccess() : testing::AssertionFailure() << result.plan;
}

inline Numbers ramp(size_t count, double first, double step) {
  Numbers numbers;
  for (size_t index = 0; index < count; ++index) numbers.push_back(first + step * static_cast<double>(index));
  return numbers;
}

}  // namespace gyre::sketch
