// Transforms in every layout against the definition, and the cache of plans.
#include <algorithm>

#include "fft_support.hpp"
#include "programs.hpp"
#include "support.hpp"

namespace gyre::core::cuda::testing {
namespace {

using fft::Kind;
using fft::Problem;

struct Placement {
  int64_t lanes = -1;  ///< no lane count if negative
  size_t shift = 0;    ///< of both operands, in real numbers
};

/// The live lanes of the result. Dead ones are given NaN; they, the input and the margins must stay as they
/// are.
template <class Real>
fft::test::Numbers transformOn(const DevicePtr& device, const Problem& problem,
                               const fft::test::Numbers& input, Placement place) {
  const auto live = [&](size_t reals) {
    return place.lanes < 0 ? reals : reals / problem.shape[0] * place.lanes;
  };
  const auto untouched = static_cast<Real>(fft::test::kUntouched);
  const size_t outputs = fft::test::outputReals(problem);
  std::vector<Real> before(place.shift + input.size(), NAN);
  std::copy_n(input.begin(), live(input.size()), before.begin() + place.shift);
  Workbench bench(device);
  const uint64_t offset = place.shift * sizeof(Real);
  const Address from{bench.buffer(before).slot, offset};
  const Address to{bench.buffer(std::vector<Real>(place.shift + outputs + 2, untouched)).slot, offset};
  bench.add(problem, {from}, {to},
            place.lanes < 0 ? std::nullopt : std::optional(bench.integer(static_cast<int32_t>(place.lanes))));
  bench.run();
  EXPECT_EQ(std::memcmp(bench.read<Real>(from).data(), before.data(), before.size() * sizeof(Real)), 0)
      << "the input changed";
  const std::vector<Real> after = bench.read<Real>(to);
  EXPECT_EQ(std::ranges::count(after, untouched), after.size() - live(outputs));
  return {after.begin() + place.shift, after.begin() + place.shift + live(outputs)};
}

fft::test::Numbers transformOn(const DevicePtr& device, const Problem& problem,
                               const fft::test::Numbers& input, Placement place = {}) {
  return problem.doublePrecision ? transformOn<double>(device, problem, input, place)
                                 : transformOn<float>(device, problem, input, place);
}

void expectTheDefinition(const DevicePtr& device, const Problem& problem, Placement place = {}) {
  SCOPED_TRACE(text(fft::test::describe(problem), ", lanes ", place.lanes, ", shift ", place.shift));
  const fft::test::Numbers input = fft::test::randomInput(problem);
  const fft::test::Numbers actual = transformOn(device, problem, input, place);
  fft::test::ExactNumbers expected = fft::test::referenceTransform(problem, input);
  expected.resize(actual.size());
  if (!actual.empty()) {
    EXPECT_LE(fft::test::relativeError(actual, expected), 2 * fft::test::errorBound(problem));
  }
}

class CudaFftKind : public ::testing::TestWithParam<Kind> {};

TEST_P(CudaFftKind, TakesAnyAxesAtAnyAlignment) {
  const std::vector<std::pair<std::vector<int64_t>, std::vector<int>>> layouts{
      {{1}, {0}},
      {{2}, {0}},
      {{131}, {0}},
      {{3, 7}, {1}},
      {{7, 3}, {0}},
      {{3, 5, 2}, {1}},
      {{9, 6, 3}, {1}},
      {{5, 6}, {0, 1}},
      {{5, 6}, {1, 0}},
      {{4, 1}, {0, 1}},
      {{1, 5}, {0, 1}},
      {{4, 3, 5}, {0, 2}},
      {{4, 5, 3}, {0, 1}},
      {{9, 3, 4, 2}, {1, 2}},
      {{3, 1, 4, 2}, {0, 2}},
      {{2, 3, 4, 5}, {0, 1, 2, 3}},
      {{3, 2, 5, 2, 3}, {4, 0, 3, 1, 2}},
      {{10, 3, 2, 5, 2}, {3, 1}}};
  withDevice([&](const DevicePtr& device) {
    for (const auto& [shape, axes] : layouts) {
      for (const bool doublePrecision : {false, true}) {
        expectTheDefinition(device, {GetParam(), doublePrecision, shape, axes});
        expectTheDefinition(device, {GetParam(), doublePrecision, shape, axes, 0.375}, {.shift = 1});
      }
    }
  });
}

TEST_P(CudaFftKind, LeavesDeadLanesAlone) {
  withDevice([&](const DevicePtr& device) {
    for (const int64_t lanes : {0, 1, 10, 11}) {
      expectTheDefinition(device, {GetParam(), false, {11, 7}, {1}, 0.5}, {lanes});
      expectTheDefinition(device, {GetParam(), true, {11, 5, 3}, {1}}, {lanes});
      expectTheDefinition(device, {GetParam(), false, {11, 3, 4}, {1, 2}}, {lanes});
    }
    for (const int64_t lanes : {0, 8192, 8193})
      expectTheDefinition(device, {GetParam(), false, {8200, 5}, {1}}, {lanes});
  });
}

INSTANTIATE_TEST_SUITE_P(Each, CudaFftKind, ::testing::ValuesIn(fft::test::kKinds));

// cuFFT is reported to misread these parts at such lengths, and not at small ones.
TEST(CudaFft, IgnoresTheImaginaryPartsThatNumPyIgnores) {
  withDevice([](const DevicePtr& device) {
    for (const int64_t length : {8192, 16384}) {
      const Problem problem{Kind::realInverse, false, {length}, {0}};
      fft::test::Numbers input = fft::test::randomInput(problem);
      input[1] = input.back() = 0;
      const fft::test::Numbers clean = transformOn(device, problem, input);
      input[1] = input.back() = 1000;
      EXPECT_EQ(transformOn(device, problem, input), clean);
    }
  });
}

using CudaFftPasses = OnStandIn;

/// The kernels that a recipe runs beside cuFFT, and their threads.
stand_in::Counts countsOf(const conformance::Recipe& recipe) {
  const conformance::Arrays inputs{randomArray(DType::complex64, {4, 1025})};
  const conformance::Arrays expected = conformance::run(makeCpuDevice(), recipe, inputs);
  stand_in::machine().counts = {};
  EXPECT_EQ(conformance::difference(conformance::run(makeDevice(testOptions()), recipe, inputs), expected,
                                    {8, true}),
            "");
  return stand_in::machine().counts;
}

TEST_F(CudaFftPasses, LeaveTheirScalingToANeighbour) {
  const auto before = [](Builder& b, const Values& in) {
    return Values{b.apply("ifft", {b.apply("square", in)})};
  };
  const auto after = [](Builder& b, const Values& in) {
    return Values{b.apply("abs", {b.apply("ifft", in)})};
  };
  EXPECT_EQ(countsOf(before).kernelsRun, 1);
  EXPECT_EQ(countsOf(after).kernelsRun, 1);
}

TEST_F(CudaFftPasses, CopyTheInputOfAnInverseRealTransformOnlyIfItLivesOn) {
  const auto threadsOf = [](bool livesOn) {
    return countsOf([&](Builder& b, const Values& in) {
             const Value spectrum = b.apply("square", in);
             Values outputs{b.apply("abs", {b.apply("irfft", {spectrum})})};
             if (livesOn) outputs.push_back(spectrum);
             return outputs;
           })
        .threadsRun;
  };
  // The product and the magnitudes take 17 and 32 blocks, and two bins of each row take one.
  EXPECT_EQ(threadsOf(false), (17 + 1 + 32) * kBlockThreads);
  // The scaled spectrum is a second output of the product, and so is dead too.
  EXPECT_EQ(threadsOf(true), threadsOf(false));
  const auto keepsInput = [](Builder& b, const Values& in) { return Values{b.apply("irfft", in), in[0]}; };
  EXPECT_EQ(countsOf(keepsInput).threadsRun, 17 * kBlockThreads);
}

using CudaFftPlans = OnStandIn;

void transformAtLength(const DevicePtr& device, int64_t length) {
  expectTheDefinition(device, {Kind::forward, false, {length}, {0}});
}

TEST_F(CudaFftPlans, AreReusedCappedAndShareOneWorkArea) {
  Options options = testOptions();
  options.fftPlanBytes = 5 << 20;
  const DevicePtr device = makeDevice(options);
  for (int64_t length = 2; length < 40; ++length) {
    transformAtLength(device, length);
    transformAtLength(device, 64);
    EXPECT_LE(machine.live["FFT plan"], 5);
    EXPECT_EQ(machine.live["allocation"], 1);
  }
  EXPECT_EQ(machine.counts.fftPlansMade, 39);
}

TEST_F(CudaFftPlans, GiveWayWhenMemoryIsShort) {
  const DevicePtr device = makeDevice(testOptions());
  transformOn(device, {Kind::forward, false, {1000, 8}, {1}}, fft::test::Numbers(16'000));
  machine.memoryBytes = 100'000;
  Workbench bench(device);
  bench.buffer(std::vector<char>(90'000));
  EXPECT_EQ(bench.failure(), "no error");
  EXPECT_EQ(machine.live["FFT plan"], 0);
}

TEST_F(CudaFftPlans, TakeTheLeastBucketThatHoldsTheLiveLanes) {
  const Problem problem{Kind::forward, false, {600, 256}, {1}};
  transformOn(makeDevice(testOptions()), problem, fft::test::randomInput(problem), {129});
  EXPECT_EQ(machine.counts.fftPoints, 256 * 256);
}

}  // namespace
}  // namespace gyre::core::cuda::testing
