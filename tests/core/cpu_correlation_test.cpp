// The steps of a correlation, on every width of vector and in tiles of every kind, against its definition.
#include <numeric>
#include <random>

#include "cpu_harness.hpp"
#include "kernel_support.hpp"

namespace gyre::core::testing {
namespace {

using Parts = std::array<std::vector<double>, 3>;

int64_t entriesOf(const CorrelationWork& work, size_t part) {
  const std::vector<int64_t>& batch = work.batch.operands[part];
  int64_t count = std::accumulate(batch.begin(), batch.end(), int64_t{1}, std::multiplies());
  count *= (part == 2 ? 1 : work.inputChannels) * (part == 0 ? 1 : work.outputChannels);
  for (const Sliding& axis : work.axes) count *= std::array{axis.inputs, axis.weights, axis.outputs}[part];
  return count;
}

/// Calls `meet` with the places in the three parts of each product.
void forEachProduct(const CorrelationWork& work, size_t axis, std::array<int64_t, 3> at,
                    FunctionRef<void(const std::array<int64_t, 3>&)> meet) {
  const size_t channels = work.batch.shape.size();
  if (axis < channels) {
    for (int64_t entry = 0; entry < work.batch.shape[axis]; ++entry) {
      std::array<int64_t, 3> next = at;
      for (size_t part = 0; part < 3; ++part) {
        const int64_t size = work.batch.operands[part][axis];
        next[part] = at[part] * size + entry % size;
      }
      forEachProduct(work, axis + 1, next, meet);
    }
  } else if (axis == channels) {
    const int64_t inputs = work.inputChannels, outputs = work.outputChannels;
    for (int64_t pair = 0; pair < inputs * outputs; ++pair) {
      forEachProduct(
          work, axis + 1,
          {at[0] * inputs + pair % inputs, at[1] * inputs * outputs + pair, at[2] * outputs + pair / inputs},
          meet);
    }
  } else if (axis <= channels + work.axes.size()) {
    const Sliding& each = work.axes[axis - channels - 1];
    for (int64_t output = 0; output < each.outputs; ++output) {
      for (int64_t weight = 0; weight < each.weights; ++weight) {
        const int64_t place = output * each.stride + weight * each.dilation - each.before;
        const int64_t input =
            place % each.up == 0 ? sourceIndex(work.boundary, place / each.up, each.inputs) : -1;
        if (input < 0) continue;
        forEachProduct(
            work, axis + 1,
            {at[0] * each.inputs + input, at[1] * each.weights + weight, at[2] * each.outputs + output},
            meet);
      }
    }
  } else {
    meet(at);
  }
}

/// The numbers are small and whole, so every sum is exact in any order.
template <class T>
void expectEachPart(CorrelationWork work, const std::string& name, std::optional<int32_t> lanes = {}) {
  work.dtype = std::is_same_v<T, float> ? DType::float32 : DType::float64;
  std::mt19937 random(1);
  Parts given, expected;
  for (size_t part = 0; part < 3; ++part) {
    expected[part].resize(static_cast<size_t>(entriesOf(work, part)));
    for (size_t index = 0; index < expected[part].size(); ++index)
      given[part].push_back(static_cast<double>(random() % 7) - 3);
  }
  forEachProduct(work, 0, {}, [&](const std::array<int64_t, 3>& at) {
    const auto of = [&](Parts& parts, size_t part) -> double& {
      return parts[part][static_cast<size_t>(at[part])];
    };
    for (size_t part = 0; part < 3; ++part)
      of(expected, part) += of(given, (part + 1) % 3) * of(given, (part + 2) % 3);
  });

  constexpr T kUntouched = 12345;
  for (size_t part = 0; part < 3; ++part) {
    const bool hasWholeBatch = work.batch.operands[part] == work.batch.shape;
    if ((part == 0 && (work.boundary != Boundary::constant || !hasWholeBatch)) || (lanes && !hasWholeBatch))
      continue;
    work.gives = static_cast<CorrelationPart>(part);
    std::vector<T> wanted(expected[part].begin(), expected[part].end());
    if (lanes)
      std::fill(wanted.begin() + std::ssize(wanted) / work.batch.shape[0] * *lanes, wanted.end(), kUntouched);
    forEachTarget([&] {
      Workbench bench(makeCpuDevice({.workers = std::make_shared<ShuffledWorkers>()}));
      std::vector<Address> inputs;
      for (size_t other = 0; other < 3; ++other) {
        if (other != part)
          inputs.push_back(bench.buffer(std::vector<T>(given[other].begin(), given[other].end())));
      }
      const Address result = bench.buffer(std::vector<T>(wanted.size(), kUntouched));
      bench.add(work, inputs, {result}, lanes ? std::optional(bench.integer(*lanes)) : std::nullopt);
      bench.run();
      EXPECT_TRUE(bench.read<T>(result) == wanted)
          << name << ": " << work.description() << " in " << nameOf(work.dtype);
    });
  }
}

CorrelationWork batchOf(int64_t size, int64_t inputChannels, int64_t outputChannels,
                        std::vector<Sliding> axes, Boundary boundary = Boundary::constant) {
  return {.batch = {{size}, {{size}, {1}, {size}}},
          .inputChannels = inputChannels,
          .outputChannels = outputChannels,
          .axes = std::move(axes),
          .boundary = boundary};
}

TEST(Correlation, HoldsInEachKindOfTile) {
  const Sliding threeTaps{190, 3, 190, 1, 1, 1, 1};
  const std::pair<const char*, CorrelationWork> cases[] = {
      {"a long line", batchOf(1, 1, 1, {{70'001, 5, 70'005, 1, 1, -1, 0}})},
      {"more taps than one sum takes", batchOf(1, 1, 2, {{900, 700, 201}})},
      {"a change of rate", batchOf(1, 1, 1, {{60'000, 101, 21'769, 441, 160, -1, -50}}, Boundary::wrap)},
      {"an image", batchOf(1, 1, 1, {{200, 3, 200, 1, 1, 1, 1}, threeTaps}, Boundary::mirror)},
      {"rows that are cut", batchOf(1, 1, 1, {{40, 17, 40, 1, 1, 1, 8}, {1500, 1, 1500}}, Boundary::reflect)},
      {"a short last axis",
       batchOf(2, 1, 1, {{20'000, 4, 10'000, 2, 1, 1, 2}, {3, 1, 3}}, Boundary::nearest)},
      {"channels", batchOf(1, 9, 5, {{22, 3, 22, 1, 1, 1, 1}, threeTaps})},
      {"many small images", batchOf(200, 6, 4, {{7, 2, 3, 2}, {7, 2, 6}})},
  };
  for (const auto& [name, work] : cases) expectEachPart<float>(work, name);
  expectEachPart<float>(batchOf(300, 1, 1, {threeTaps}), "live lanes", 170);
}

TEST(Correlation, HoldsForRandomShapes) {
  std::mt19937 random(7);
  const auto upTo = [&](int64_t most) {
    return 1 + static_cast<int64_t>(random() % static_cast<uint32_t>(most));
  };
  const auto seldom = [&](int64_t most) { return upTo(3) == 1 ? upTo(most) : 1; };
  for (int index = 0; index < 400; ++index) {
    CorrelationWork work{
        .batch = {{}, {{}, {}, {}}}, .inputChannels = seldom(3), .outputChannels = seldom(9)};
    for (int64_t axis = upTo(3); axis > 1; --axis) {
      const int64_t size = upTo(3), lacking = upTo(3) - 1;
      work.batch.shape.push_back(size);
      for (int64_t part = 0; part < 3; ++part)
        work.batch.operands[static_cast<size_t>(part)].push_back(part == lacking && part < 2 ? 1 : size);
    }
    const int64_t axes = upTo(4) - 1, longest = axes == 1 ? 150 : (axes == 2 ? 20 : 6);
    for (int64_t axis = 0; axis < axes; ++axis) {
      const int64_t inputs = upTo(longest), dilation = seldom(3) * (upTo(2) == 1 ? 1 : -1);
      work.axes.push_back(upTo(3) == 1 ? Sliding{inputs, 1, inputs}
                                       : Sliding{inputs, upTo(5), upTo(longest), seldom(4), seldom(4),
                                                 dilation, upTo(9) - 4});
    }
    work.boundary = static_cast<Boundary>(upTo(2) == 1 ? 0 : upTo(4));
    const bool hasLanes = !work.batch.shape.empty() && work.batch.shape[0] > 1 && upTo(3) == 1;
    (index % 2 == 0
         ? expectEachPart<float>
         : expectEachPart<double>)(work, text("case ", index), hasLanes ? std::optional(1) : std::nullopt);
  }
}

TEST(Correlation, LongSumsAreAccurateInSinglePrecision) {
  constexpr int64_t kTerms = 200'000, kSums = 3;
  const std::vector<float> terms(kTerms + kSums, 0.1F), ones(kTerms, 1);
  for (const CorrelationPart part : {CorrelationPart::output, CorrelationPart::weights}) {
    const bool slides = part == CorrelationPart::output;
    CorrelationWork work =
        batchOf(1, 1, 1, {{kTerms + kSums, slides ? kTerms : kSums, slides ? kSums : kTerms}});
    work.gives = part;
    forEachTarget([&] {
      Workbench bench;
      const Address sums = bench.buffer(std::vector<float>(kSums));
      bench.add(work, {bench.buffer(terms), bench.buffer(ones)}, {sums});
      bench.run();
      // Added in turn, they would be off by 2e-3.
      for (const float sum : bench.read<float>(sums))
        EXPECT_NEAR(sum / (0.1 * kTerms), 1, slides ? 2e-5 : 2e-6);
    });
  }
}

TEST(Correlation, ThreadsChangeNoBit) {
  CorrelationWork work = batchOf(3, 2, 5, {{150, 3, 150, 1, 1, 1, 1}, {300, 3, 300, 1, 1, 1, 1}});
  work.dtype = DType::float64;
  for (size_t part = 0; part < 3; ++part) {
    work.gives = static_cast<CorrelationPart>(part);
    const auto resultOn = [&](std::shared_ptr<Workers> workers) {
      Workbench bench(makeCpuDevice({.workers = std::move(workers)}));
      std::vector<Address> inputs;
      for (size_t other = 0; other < 3; ++other) {
        if (other != part)
          inputs.push_back(bench.buffer(randomNumbers(static_cast<size_t>(entriesOf(work, other)), 1)));
      }
      const Address result = bench.buffer(std::vector<double>(static_cast<size_t>(entriesOf(work, part))));
      bench.add(work, inputs, {result});
      bench.run();
      return bench.read<double>(result);
    };
    const auto shuffled = std::make_shared<ShuffledWorkers>();
    EXPECT_TRUE(resultOn(shuffled) == resultOn(std::make_shared<Workers>())) << work.description();
    EXPECT_GT(shuffled->parallelRuns, 0);
  }
}

}  // namespace
}  // namespace gyre::core::testing
