// The steps of filters, on every width of vector and on threads, against plain loops.
#include <cmath>
#include <limits>

#include "cpu_harness.hpp"
#include "kernel_support.hpp"

namespace gyre::core::testing {
namespace {

template <class T>
constexpr DType kRealDType = sizeof(T) == 4 ? DType::float32 : DType::float64;

template <class T>
std::vector<T> noiseOf(int64_t count, uint32_t seed, double scale = 1) {
  std::vector<T> values;
  for (const double value : randomNumbers(static_cast<size_t>(count), seed))
    values.push_back(static_cast<T>(value * scale));
  return values;
}

Workbench threadedBench() {
  return Workbench(makeCpuDevice({.workers = std::make_shared<ShuffledWorkers>()}));
}

/// Each channel has a stable filter of its own.
template <class T>
struct FilterProblem {
  FilterProblem(int64_t channels, int64_t length, int64_t sections, int64_t order, bool recursive = true)
      : cascade{kRealDType<T>,
                {{channels}, {{channels}, {channels}, {channels}}},
                length,
                sections,
                order,
                recursive,
                50},
        coefficients(noiseOf<T>(channels * sections * cascade.width(), 1, 0.9 / static_cast<double>(order))),
        state(noiseOf<T>(channels * sections * order, 2)),
        signal(noiseOf<T>(channels * length, 3)) {}

  int64_t channels() const { return cascade.batch.shape[0]; }

  /// The filtered signal and the last state, in the arithmetic of `U`.
  template <class U>
  std::pair<std::vector<U>, std::vector<U>> plainly(const std::vector<U>& given, std::vector<U> z,
                                                    std::vector<U> x) const {
    const int64_t order = cascade.order;
    for (int64_t row = 0; row < channels() * cascade.sections; ++row) {
      const U* const b = given.data() + row * cascade.width();
      U *const own = z.data() + row * order, *const samples =
                                                 x.data() + row / cascade.sections * cascade.length;
      for (int64_t t = 0; t < cascade.length; ++t) {
        const U y = b[0] * samples[t] + own[0];
        for (int64_t k = 1; k <= order; ++k) {
          own[k - 1] = b[k] * samples[t] + (k < order ? own[k] : 0);
          if (cascade.recursive) own[k - 1] -= b[order + k] * y;
        }
        samples[t] = y;
      }
    }
    return {x, z};
  }

  /// The addresses of the coefficients, the signal, and the three results.
  std::vector<Address> addTo(Workbench& bench) const {
    const Address given = bench.buffer(coefficients), input = bench.buffer(signal);
    std::vector<Address> outputs{bench.buffer(std::vector<T>(signal.size())),
                                 bench.buffer(std::vector<T>(state.size()))};
    if (cascade.recursive)
      outputs.push_back(bench.buffer(std::vector<T>(state.size() * static_cast<size_t>(cascade.blocks()))));
    bench.add(FilterWork{cascade, cascade.recursive}, {given, bench.buffer(state), input}, outputs);
    outputs.insert(outputs.begin(), {given, input});
    return outputs;
  }

  Cascade cascade;
  std::vector<T> coefficients, state, signal;
};

template <class T>
void expectPlainBits(const FilterProblem<T>& problem) {
  const auto expected = problem.plainly(problem.coefficients, problem.state, problem.signal);
  forEachTarget([&] {
    Workbench bench = threadedBench();
    const std::vector<Address> at = problem.addTo(bench);
    bench.run();
    EXPECT_TRUE(bench.read<T>(at[2]) == expected.first && bench.read<T>(at[3]) == expected.second)
        << nameOf(kRealDType<T>) << ", " << problem.channels() << " by " << problem.cascade.length << ", "
        << problem.cascade.sections << " of order " << problem.cascade.order;
  });
}

/// Sections and their order.
const std::vector<std::pair<int, int>> kCascadeForms{{1, 1}, {1, 2}, {2, 2}, {3, 2}, {4, 2}, {9, 2}, {1, 3},
                                                     {1, 4}, {1, 5}, {1, 6}, {1, 7}, {1, 8}, {1, 9}, {1, 70}};

TEST(Filters, RecursionsGiveTheBitsOfAPlainLoop) {
  for (const auto& [sections, order] : kCascadeForms) {
    for (const auto& [channels, length] : {std::pair(1, 1), {1, 151}, {2, 3}, {5, 100}, {19, 53}}) {
      expectPlainBits(FilterProblem<float>(channels, length, sections, order));
      expectPlainBits(FilterProblem<double>(channels, length, sections, order));
    }
  }
  expectPlainBits(FilterProblem<float>(19, 10'000, 4, 2));
}

TEST(Filters, FirsGiveTheBitsOfAPlainLoop) {
  for (const auto& [length, order] : {std::pair(1, 1),
                                      {1, 1500},
                                      {63, 1},
                                      {64, 64},
                                      {65, 31},
                                      {128, 2100},
                                      {1023, 1},
                                      {1024, 3},
                                      {2500, 1030}}) {
    expectPlainBits(FilterProblem<float>(2, length, 1, order, false));
    expectPlainBits(FilterProblem<double>(1, length, 1, order, false));
  }
}

template <class T>
double innerProduct(const std::vector<T>& a, const std::vector<double>& b) {
  double sum = 0;
  for (size_t index = 0; index < a.size(); ++index) sum += a[index] * b[index];
  return sum;
}

/// Along a random direction for each operand, against central differences.
template <class T>
void expectAdjoint(const FilterProblem<T>& problem, double tolerance) {
  const std::vector<T> ofSignal = noiseOf<T>(std::ssize(problem.signal), 4),
                       ofState = noiseOf<T>(std::ssize(problem.state), 5);
  const std::array operands{&problem.state, &problem.signal, &problem.coefficients};
  const auto direction = [&](size_t operand) { return randomNumbers(operands[operand]->size(), 6); };
  const auto loss = [&](size_t operand, double step) {
    std::array<std::vector<double>, 3> at;
    for (size_t index = 0; index < at.size(); ++index)
      at[index].assign(operands[index]->begin(), operands[index]->end());
    const std::vector<double> along = direction(operand);
    for (size_t index = 0; index < along.size(); ++index) at[operand][index] += step * along[index];
    const auto [y, z] = problem.plainly(at[2], at[0], at[1]);
    return innerProduct(ofSignal, y) + innerProduct(ofState, z);
  };
  std::array<double, 3> slopes{};
  for (size_t operand = 0; operand < 3; ++operand)
    slopes[operand] = (loss(operand, 1e-6) - loss(operand, -1e-6)) / 2e-6;

  FilterAdjointWork work{problem.cascade};
  work.batch.operands.resize(5, work.batch.shape);
  forEachTarget([&] {
    Workbench bench = threadedBench();
    const std::vector<Address> at = problem.addTo(bench);
    std::vector<Address> found;
    for (const std::vector<T>* operand : operands)
      found.push_back(bench.buffer(std::vector<T>(operand->size())));
    bench.add(work, {at[0], bench.buffer(ofState), bench.buffer(ofSignal), at[1], at[4]}, found);
    bench.run();
    for (size_t operand = 0; operand < 3; ++operand) {
      EXPECT_NEAR(innerProduct(bench.read<T>(found[operand]), direction(operand)), slopes[operand],
                  tolerance * (1 + std::abs(slopes[operand])))
          << "operand " << operand << ", " << problem.channels() << " by " << work.length << ", "
          << work.sections << " of order " << work.order;
    }
  });
}

TEST(Filters, AdjointsAgreeWithDifferences) {
  for (const auto& [sections, order] : kCascadeForms) {
    for (const auto& [channels, length] : {std::pair(1, 1), {1, 151}, {11, 101}}) {
      expectAdjoint(FilterProblem<float>(channels, length, sections, order), 1e-4);
      expectAdjoint(FilterProblem<double>(channels, length, sections, order), 1e-6);
    }
  }
  // These are shared among threads, and long enough for a lone channel's blocks to go side by side.
  expectAdjoint(FilterProblem<double>(9, 10'000, 2, 2), 1e-6);
  expectAdjoint(FilterProblem<float>(1, 10'123, 2, 2), 1e-4);
}

TEST(Filters, ComeToRestInSilence) {
  for (const int channels : {1, 3}) {
    for (const int order : {2, 3}) {
      FilterProblem<float> problem(channels, 20'000, 1, order);
      // Left alone, this resonance would circle among the subnormals.
      for (int channel = 0; channel < channels; ++channel) {
        float* const a = problem.coefficients.data() + channel * problem.cascade.width() + order;
        a[order] = 0, a[1] = -1.9F, a[2] = 0.98F;
      }
      problem.signal.assign(problem.signal.size(), 0);
      const auto [expected, circling] = problem.plainly(problem.coefficients, problem.state, problem.signal);
      ASSERT_NE(circling[0], 0);
      Workbench bench = threadedBench();
      const std::vector<Address> at = problem.addTo(bench);
      bench.run();
      EXPECT_EQ(bench.read<float>(at[3]), std::vector<float>(problem.state.size()));
      const std::vector<float> found = bench.read<float>(at[2]);
      float largest = 0;
      for (size_t t = 0; t < found.size(); ++t) largest = std::max(largest, std::abs(found[t] - expected[t]));
      EXPECT_LT(largest, 10 * std::numeric_limits<float>::min());
    }
  }
}

}  // namespace
}  // namespace gyre::core::testing
