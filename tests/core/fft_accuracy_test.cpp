// Lone transforms against the definition, on both engines and every instruction set.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "fft_support.hpp"

namespace gyre::core::fft::test {
namespace {

/// Keeps the largest error of each precision, for the test's report (`--gtest_output=json`).
class FftAccuracy : public testing::Test {
 protected:
  void expectAccurate(const Problem& problem, const std::string& engine, double error) {
    EXPECT_LE(error, errorBound(problem)) << describe(problem) << " on " << engine;
    double& worst = problem.doublePrecision ? worstDouble_ : worstSingle_;
    worst = std::max(worst, error);
  }

  /// Compares some elements with the definition. A fault in any other would show in the round trip.
  void checkSampled(const Problem& problem) {
    const size_t pickCount = problem.shape[0] > 200000 ? 16 : 64;
    const size_t width = problem.kind == Kind::realInverse ? 1 : 2;
    const size_t elements = outputReals(problem) / width;
    std::mt19937 generator(static_cast<uint32_t>(elements));
    std::vector<size_t> picks{0, 1, elements / 2, elements - 1};
    while (picks.size() < pickCount) picks.push_back(generator() % elements);

    const Numbers input = randomInput(problem);
    const ExactNumbers expected = referenceElements(problem, input, picks);
    forEachEngine([&](Engine engine, const std::string& name) {
      const Numbers output = runTransform(problem, engine, input);
      Numbers picked;
      for (const size_t pick : picks)
        picked.insert(picked.end(), &output[pick * width], &output[pick * width] + width);
      expectAccurate(problem, name, relativeError(picked, expected));

      Problem back = problem;
      back.kind = problem.kind == Kind::forward ? Kind::inverse : Kind::realInverse;
      back.scale = 1 / static_cast<double>(problem.shape[0]);
      EXPECT_LE(relativeError(runTransform(back, engine, output), input), 2 * errorBound(problem))
          << describe(back) << " on " << name;
    });
  }

  void TearDown() override {
    RecordProperty("worstSingle", testing::PrintToString(worstSingle_));
    RecordProperty("worstDouble", testing::PrintToString(worstDouble_));
  }

 private:
  double worstSingle_ = 0;
  double worstDouble_ = 0;
};

TEST(FftReference, AgreesWithAWorkedExample) {
  const Problem problem{Kind::forward, true, {4}, {0}};
  const Numbers expected{10, 1, -1, 2, -2, -1, -3, -2};
  EXPECT_LE(relativeError(expected, referenceTransform(problem, {1, 0, 2, 1, 3, 0, 4, 0})), 1e-18);
}

TEST_F(FftAccuracy, EveryLengthTo512) {
  for (int64_t length = 1; length <= 512; ++length) {
    for (const Kind kind : kKinds) {
      for (const bool doublePrecision : {false, true}) {
        const Problem problem{kind, doublePrecision, {length}, {0}};
        const Numbers input = randomInput(problem);
        const ExactNumbers expected = referenceTransform(problem, input);
        forEachEngine([&](Engine engine, const std::string& name) {
          expectAccurate(problem, name, relativeError(runTransform(problem, engine, input), expected));
        });
      }
    }
  }
}

TEST_F(FftAccuracy, SampledLengthsOfEveryKind) {
  const std::vector<int64_t> powersOfTwo{1024, 2048, 4096, 8192, 16384, 32768, 65536, 131072};
  const std::vector<int64_t> mixed{960, 1000, 1920, 2187, 15625, 16807, 44100, 48000};
  const std::vector<int64_t> middlingFactors{1331, 1849, 2431, 2752, 4092, 30030};
  const std::vector<int64_t> largeFactors{1009, 2018, 2209, 4093, 10007, 65537};
  for (const auto& lengths : {powersOfTwo, mixed, middlingFactors, largeFactors}) {
    for (const int64_t length : lengths) {
      for (const Kind kind : {Kind::forward, Kind::realForward}) {
        for (const bool doublePrecision : {false, true}) checkSampled({kind, doublePrecision, {length}, {0}});
      }
    }
  }
}

TEST_F(FftAccuracy, AMillionPoints) {
  for (const bool doublePrecision : {false, true})
    checkSampled({Kind::forward, doublePrecision, {1 << 20}, {0}});
}

TEST_F(FftAccuracy, TheLargestPrimeBelowTwoToTheTwentieth) {
  for (const bool doublePrecision : {false, true})
    checkSampled({Kind::forward, doublePrecision, {1048573}, {0}});
}

}  // namespace
}  // namespace gyre::core::fft::test
