// Steps at sizes that take several blocks or launches, and in random layouts, against the CPU's steps, which
// have tests of their own.
#include <random>

#include "cuda/translation.hpp"
#include "support.hpp"

namespace gyre::core::cuda::testing {
namespace {

struct Operand {
  DType dtype;
  int64_t elements;
  Numbers numbers;  ///< random if there are none
};

/// Outputs begin with random numbers, so that a write to a dead lane shows.
void expectTheCpusStep(const DevicePtr& device, const Work& work, const std::vector<Operand>& inputs,
                       const std::vector<Operand>& outputs, double allowed = 0,
                       std::optional<int32_t> lanes = {}) {
  SCOPED_TRACE(descriptionOf(work));
  const auto resultsOn = [&](const DevicePtr& each) {
    Workbench bench(each);
    uint32_t seed = 0;
    const auto place = [&](const std::vector<Operand>& operands) {
      std::vector<Address> addresses;
      for (const auto& [dtype, elements, numbers] : operands)
        addresses.push_back(
            bench.buffer(pack(dtype, numbers.empty() ? randomElements(dtype, elements, ++seed) : numbers)));
      return addresses;
    };
    const std::vector<Address> from = place(inputs);
    const std::vector<Address> to = outputs.empty() ? std::vector{from[0]} : place(outputs);
    bench.add(work, from, to, lanes ? std::optional(bench.integer(*lanes)) : std::nullopt);
    bench.run();
    std::vector<std::vector<std::byte>> results;
    for (const Address& address : to) results.push_back(bench.read<std::byte>(address));
    return results;
  };
  const auto actual = resultsOn(device), expected = resultsOn(makeCpuDevice());
  for (size_t index = 0; index < actual.size(); ++index) {
    const DType dtype = (outputs.empty() ? inputs : outputs)[index].dtype;
    if (allowed == 0) {
      EXPECT_TRUE(actual[index] == expected[index]) << "output " << index;
    } else {
      EXPECT_LE(largestDifference(unpack(dtype, actual[index]), unpack(dtype, expected[index])), allowed)
          << "output " << index;
    }
  }
}

/// With many ties, both zeros, and for floats NaN and infinities.
Operand awkward(DType dtype, int64_t elements) {
  Numbers numbers = randomElements(dtype, elements, 5);
  const double edges[]{0, -0.0, NAN, INFINITY, -INFINITY};
  for (size_t index = 0; index < numbers.size() && isInexact(dtype); ++index) {
    numbers[index].real(index % 211 < 5 && index > 100 ? edges[index % 211]
                                                       : std::round(40 * numbers[index].real()));
  }
  return {dtype, elements, numbers};
}

const std::vector<std::array<int64_t, 3>> kLineShapes{
    {1, 70'001, 1}, {3, 4100, 1}, {2, 1100, 3}, {1, 600, 40}, {70, 9, 1}};

TEST(CudaSteps, RunningSumsAndExtremesSpanBlocks) {
  withDevice([](const DevicePtr& device) {
    bool flag = false;
    for (const auto& [outer, length, inner] : kLineShapes) {
      const int64_t elements = outer * length * inner;
      const std::optional<int32_t> lanes = outer > 1 ? std::optional<int32_t>(outer - 1) : std::nullopt;
      for (const DType dtype : {DType::int32, DType::float64}) {
        const Lines lines{dtype, outer, outer, length, inner};
        expectTheCpusStep(device, CumsumWork{lines, flag = !flag}, {{dtype, elements}}, {{dtype, elements}},
                          isFloat(dtype) ? 1e-13 : 0, lanes);
        expectTheCpusStep(device, ArgExtremeWork{lines, flag}, {awkward(dtype, elements)},
                          {{DType::int32, outer * inner}}, 0, lanes);
      }
      flag = !flag;
    }
  });
}

TEST(CudaSteps, SortsSpanBlocks) {
  withDevice([](const DevicePtr& device) {
    const std::vector<std::pair<DType, std::array<int64_t, 3>>> cases{
        {DType::float32, {1, 4100, 1}}, {DType::float64, {3, 257, 1}},   {DType::int32, {70, 9, 1}},
        {DType::uint32, {2, 256, 1}},   {DType::complex64, {2, 300, 2}}, {DType::complex128, {1, 1025, 1}},
        {DType::boolean, {3, 100, 3}}};
    for (const auto& [dtype, shape] : cases) {
      const auto [outer, length, inner] = shape;
      const Lines lines{dtype, outer, outer, length, inner};
      const Operand input = awkward(dtype, outer * length * inner);
      const std::optional<int32_t> lanes = outer > 1 ? std::optional<int32_t>(outer - 1) : std::nullopt;
      expectTheCpusStep(device, ArgsortWork{lines}, {input}, {{DType::int32, input.elements}}, 0, lanes);
      if (inner == 1 && !isComplex(dtype))
        expectTheCpusStep(device, SortWork{lines}, {input}, {{dtype, input.elements}}, 0, lanes);
    }
  });
}

TEST(CudaSteps, ScattersCombineWindowsInBatchesAndLanes) {
  withDevice([](const DevicePtr& device) {
    for (const auto& [dtype, combination] : {std::pair(DType::float64, Reduction::sum),
                                             {DType::int32, Reduction::sum},
                                             {DType::int32, Reduction::minimum},
                                             {DType::float32, Reduction::maximum}}) {
      const double allowed = dtype == DType::float64 ? 1e-12 : 0;
      // The indices are below 10, so each row has many.
      expectTheCpusStep(device, ScatterWork{{dtype, {{3}, {{3}, {3}, {1}}}, 2, 12, 2, 300, 3}, combination},
                        {{dtype, 3 * 2 * 12 * 2}, {DType::int32, 3 * 300}, {dtype, 2 * 300 * 3 * 2}}, {},
                        allowed, 2);
      expectTheCpusStep(device, ScatterWork{{dtype, {}, 2, 10, 1, 900, 1, 300}, combination},
                        {{dtype, 2 * 10}, {DType::int32, 900}, {dtype, 2 * 900}}, {}, allowed, 250);
    }
  });
}

using CudaParallelism = OnStandIn;

/// Each launch that goes over all the data has a thread for every few elements, even if they all go to one
/// row.
TEST_F(CudaParallelism, GrowWithTheData) {
  constexpr int64_t kLength = 1 << 22;
  const Lines line{.length = kLength};
  for (const Work& work : {Work(CumsumWork{line}), Work(ArgExtremeWork{line}), Work(SortWork{line}),
                           Work(ScatterWork{{.positions = kLength}, Reduction::sum})}) {
    Workbench bench;
    bench.add(work, {bench.integer(0), bench.integer(0), bench.integer(0)}, {bench.integer(0)});
    std::vector<int64_t> blocks;
    Translation(bench.plan).rehearse(0, [&](const Launch& launch) { blocks.push_back(launch.blocks); });
    EXPECT_GE(blocks[0] * kBlockThreads, kBusyThreads) << descriptionOf(work);
    EXPECT_LE(blocks.size(), 14) << descriptionOf(work);
  }
}

TEST(CudaSteps, FiltersGiveTheCpusBits) {
  withDevice([](const DevicePtr& device) {
    const std::vector<std::tuple<DType, int64_t, int64_t, bool>> cases{
        {DType::float32, 6, 2, true},    {DType::float64, 1, 5, true},   {DType::float64, 2, 11, true},
        {DType::complex64, 2, 2, true},  {DType::float32, 1, 40, false}, {DType::complex128, 1, 300, false},
        {DType::complex128, 3, 1, true}, {DType::complex64, 1, 7, true}, {DType::complex128, 1, 12, true}};
    for (const auto& [dtype, sections, order, recursive] : cases) {
      constexpr int64_t kLength = 250;
      Cascade cascade{dtype, {{3}, {{1}, {3}, {3}}}, kLength, sections, order, recursive, 64};
      const int64_t states = 3 * sections * order;
      Operand coefficients{dtype, sections * cascade.width(),
                           randomElements(dtype, sections * cascade.width(), 9)};
      for (auto& number : coefficients.numbers) number /= static_cast<double>(2 * order);
      // It dies away in silence.
      Operand signal{dtype, 3 * kLength, randomElements(dtype, 3 * kLength, 8)};
      std::fill_n(signal.numbers.begin() + 10, kLength - 10, 0);
      const Operand saved{dtype, states * cascade.blocks()};
      std::vector<Operand> outputs{{dtype, 3 * kLength}, {dtype, states}};
      if (recursive) outputs.push_back(saved);
      expectTheCpusStep(device, FilterWork{cascade, recursive}, {coefficients, {dtype, states}, signal},
                        outputs, 0, 2);
      if (!recursive) continue;
      cascade.batch.operands = {{1}, {3}, {3}, {3}, {3}};
      expectTheCpusStep(device, FilterAdjointWork{cascade},
                        {coefficients, {dtype, states}, {dtype, 3 * kLength}, signal, saved},
                        {{dtype, states}, {dtype, 3 * kLength}, {dtype, 3 * coefficients.elements}},
                        isDouble(dtype) ? 1e-13 : 1e-5, 2);
    }
  });
}

class Dice {
 public:
  int64_t upTo(int64_t most) { return 1 + static_cast<int64_t>(random_() % static_cast<uint32_t>(most)); }
  int64_t seldom(int64_t most) { return upTo(3) == 1 ? upTo(most) : 1; }
  Boundary boundary() { return static_cast<Boundary>(upTo(5) - 1); }

 private:
  std::mt19937 random_{3};
};

void expectEachPartOf(const DevicePtr& device, CorrelationWork work) {
  std::vector<Operand> parts{{work.dtype, work.inputChannels},
                             {work.dtype, work.inputChannels * work.outputChannels},
                             {work.dtype, work.outputChannels}};
  for (size_t part = 0; part < 3; ++part) {
    for (const int64_t size : work.batch.operands[part]) parts[part].elements *= size;
    for (const Sliding& axis : work.axes)
      parts[part].elements *= std::array{axis.inputs, axis.weights, axis.outputs}[part];
  }
  for (const CorrelationPart gives :
       {CorrelationPart::output, CorrelationPart::weights, CorrelationPart::input}) {
    work.gives = gives;
    if (gives == CorrelationPart::input) work.boundary = Boundary::constant;
    std::vector<Operand> inputs = parts;
    inputs.erase(inputs.begin() + static_cast<int>(gives));
    expectTheCpusStep(device, work, inputs, {parts[static_cast<size_t>(gives)]}, 1e-11);
  }
}

TEST(CudaSteps, CorrelationsAndTheirAdjointsHoldForRandomShapes) {
  withDevice([](const DevicePtr& device) {
    expectEachPartOf(device,
                     {.dtype = DType::float64, .batch = {{}, {{}, {}, {}}}, .axes = {{40'002, 3, 40'000}}});
    Dice dice;
    for (int index = 0; index < 40; ++index) {
      SCOPED_TRACE(index);
      CorrelationWork work{.dtype = DType::float64,
                           .batch = {{}, {{}, {}, {}}},
                           .inputChannels = dice.seldom(3),
                           .outputChannels = dice.seldom(3),
                           .boundary = dice.boundary()};
      for (int64_t axis = dice.upTo(3); axis > 1; --axis) {
        const int64_t size = work.batch.shape.emplace_back(dice.upTo(3));
        for (size_t part = 0; part < 3; ++part)
          work.batch.operands[part].push_back(part == 1 && dice.upTo(2) == 1 ? 1 : size);
      }
      const int64_t axes = dice.upTo(4) - 1, longest = axes == 1 ? 60 : 6;
      for (int64_t axis = 0; axis < axes; ++axis) {
        work.axes.push_back({dice.upTo(longest), dice.upTo(longest / 2), dice.upTo(longest), dice.seldom(6),
                             dice.seldom(6), dice.seldom(4) * (dice.upTo(2) == 1 ? 1 : -1),
                             dice.upTo(9) - 4});
      }
      expectEachPartOf(device, work);
    }
  });
}

TEST(CudaSteps, RankFiltersChooseTheCpusEntries) {
  withDevice([](const DevicePtr& device) {
    Dice dice;
    for (int index = 0; index < 36; ++index) {
      SCOPED_TRACE(index);
      const DType dtype = std::array{DType::float32, DType::float64, DType::int32, DType::uint32}[index % 4];
      RankFilterWork work{dtype,        3, 3, {}, static_cast<WindowRank>(index % 3), dice.boundary(), 3,
                          index % 5 < 2};
      int64_t elements = 3;
      for (int64_t axis = dice.upTo(2); axis > 0; --axis) {
        const int64_t size = dice.upTo(5) + 1;
        elements *= work.axes.emplace_back(WindowAxis{dice.upTo(14), size, dice.upTo(size) - 1}).length;
      }
      expectTheCpusStep(device, work, {awkward(dtype, elements)},
                        {{work.givesPlaces ? DType::int32 : dtype, elements}}, 0, 2);
    }
  });
}

TEST(CudaSteps, ResizingGivesTheCpusBits) {
  withDevice([](const DevicePtr& device) {
    Dice dice;
    for (int index = 0; index < 16; ++index) {
      const DType dtype = index < 8 ? DType::float32 : DType::float64;
      const ResizeWork work{{dtype, 3, 3, dice.upTo(40), dice.upTo(9)},
                            dice.upTo(40),
                            (index & 1) != 0,
                            (index & 2) != 0,
                            (index & 4) != 0};
      expectTheCpusStep(device, work, {{dtype, 3 * work.length * work.inner}},
                        {{dtype, 3 * work.newLength * work.inner}}, 0, 2);
    }
  });
}

}  // namespace
}  // namespace gyre::core::cuda::testing
