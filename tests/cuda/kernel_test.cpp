// Generated kernels against a plain loop on the host, and work at sizes that take several blocks or launches.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "cuda/kernel_source.hpp"
#include "cuda/translation.hpp"
#include "kernel_support.hpp"
#include "programs.hpp"
#include "support.hpp"

namespace gyre::core::cuda::testing {
namespace {

KernelCase runOn(const DevicePtr& device, KernelCase subject) {
  Workbench bench(device);
  std::vector<Address> arrays, outputs;
  for (const Array& array : subject.arrays) arrays.push_back({bench.buffer(array.bytes).slot, array.origin});
  for (const size_t array : subject.arrayOfOutput) outputs.push_back(arrays[array]);
  std::optional<Address> lanes;
  if (!subject.kernel.shape.empty() && subject.leading != subject.kernel.shape[0]) {
    lanes = bench.integer(static_cast<int32_t>(subject.leading));
  }
  bench.add(subject.kernel, {arrays.begin(), arrays.begin() + std::ssize(subject.kernel.inputs)}, outputs,
            lanes);
  bench.run();
  for (size_t index = 0; index < arrays.size(); ++index)
    subject.arrays[index].bytes = bench.read<std::byte>(arrays[index]);
  return subject;
}

void expectRandomKernelsToMatch(KernelKind kind) {
  withDevice([&](const DevicePtr& device) {
    for (uint32_t seed = 0; seed < 40; ++seed) {
      SCOPED_TRACE(seed);
      const KernelCase before = randomCase(seed, kind, false);
      EXPECT_EQ(differenceFromHost(before, runOn(device, before)), "");
    }
  });
}

TEST(CudaKernels, RandomMapsMatchAPlainLoop) { expectRandomKernelsToMatch(KernelKind::map); }
TEST(CudaKernels, RandomReductionsMatchAPlainLoop) { expectRandomKernelsToMatch(KernelKind::reduction); }
TEST(CudaKernels, RandomLoopsMatchAPlainLoop) { expectRandomKernelsToMatch(KernelKind::loop); }

std::vector<int32_t> randomIntegers(int64_t count, int32_t limit) {
  std::mt19937 random(static_cast<uint32_t>(count));
  std::vector<int32_t> numbers(static_cast<size_t>(count));
  for (int32_t& number : numbers) number = static_cast<int32_t>(random() % static_cast<uint32_t>(limit));
  return numbers;
}

TEST(CudaKernels, LongReductionsAreSplitOverBlocks) {
  withDevice([](const DevicePtr& device) {
    for (const auto& [outer, length, inner] :
         {std::array<int64_t, 3>{1, 100'003, 1}, {3, 20'000, 1}, {2, 9001, 5}, {1, 700, 70}}) {
      Kernel kernel{{outer, length, inner}};
      KernelBuilder builder(kernel);
      kernel.outputs.push_back({DType::int32,
                                {inner, 0, 1},
                                builder.input(DType::int32, {length * inner, inner, 1}),
                                Reduction::sum});
      kernel.reducedBegin = 1;
      kernel.reducedEnd = 2;
      const std::vector<int32_t> terms = randomIntegers(outer * length * inner, 1000);
      std::vector<int32_t> sums(outer * inner);
      Workbench bench(device);
      const Address result = bench.buffer(sums);
      bench.add(kernel, {bench.buffer(terms)}, {result});
      bench.run();
      for (int64_t index = 0; index < std::ssize(terms); ++index)
        sums[index / inner / length * inner + index % inner] += terms[index];
      EXPECT_EQ(bench.read<int32_t>(result), sums) << length;
    }
  });
}

TEST(CudaKernels, PartitionsSpanBlocks) {
  constexpr int32_t kLanes = 20'011;
  withDevice([](const DevicePtr& device) {
    for (const int32_t live : {kLanes, 9000}) {
      const std::vector<int32_t> bits = randomIntegers(kLanes, 2);
      std::vector<int32_t> lists[3];
      for (int32_t lane = 0; lane < live; ++lane) lists[1 - bits[lane]].push_back(lane);
      std::ranges::copy_if(lists[0], std::back_inserter(lists[2]),
                           [&](int32_t lane) { return lane >= std::ssize(lists[0]); });
      Workbench bench(device);
      const Address result = bench.buffer(std::vector<int32_t>(3 * kLanes + 3));
      bench.add(PartitionWork{kLanes}, {bench.buffer(std::vector<uint8_t>(bits.begin(), bits.end()))},
                {result}, bench.integer(live));
      bench.run();
      const std::vector<int32_t> actual = bench.read<int32_t>(result);
      for (int list = 0; list < 3; ++list) {
        EXPECT_EQ(actual[3 * kLanes + list], std::ssize(lists[list]));
        EXPECT_TRUE(std::equal(lists[list].begin(), lists[list].end(), actual.begin() + list * kLanes));
      }
    }
  });
}

TEST(CudaKernels, ScatteredSumsKeepTheirOrderInShortListsAndAreTreesInLongOnes) {
  constexpr int64_t kPositions = 9000, kRows = 400, kBusyRow = 7;
  std::vector<int32_t> indices = randomIntegers(kPositions, kRows);
  for (int64_t position = 0; position < kPositions; position += 2) indices[position] = kBusyRow;
  std::vector<float> terms, sums(kRows, 1);
  for (const double number : randomNumbers(kPositions, 1))
    terms.push_back(static_cast<float>(std::exp(3 * number)));
  double busySum = 1;
  for (int64_t position = 0; position < kPositions; ++position) {
    sums[indices[position]] += terms[position];
    if (indices[position] == kBusyRow) busySum += terms[position];
  }
  const DevicePtr device = makeDevice(testOptions());
  Workbench bench(device);
  const Address x = bench.buffer(std::vector<float>(kRows, 1));
  bench.add(ScatterWork{{.length = kRows, .positions = kPositions}, Reduction::sum},
            {x, bench.buffer(indices), bench.buffer(terms)}, {x});
  bench.run();
  const std::vector<float> first = bench.read<float>(x);
  EXPECT_NEAR(first[kBusyRow] / busySum, 1, 4e-7);
  sums[kBusyRow] = first[kBusyRow];
  EXPECT_EQ(first, sums);
  bench.run();
  EXPECT_EQ(bench.read<float>(x), first);
}

TEST(CudaKernels, GiveTheCpusBitsForEveryFunction) {
  using enum Opcode;
  withDevice([](const DevicePtr& device) {
    for (const DType type : {DType::float32, DType::float64}) {
      for (const Opcode opcode : {floorDiv, mod, pow, hypot, exp,  expm1, log,   log1p, log2, log10,
                                  sin,      cos, tan, asin,  acos, atan,  atan2, sinh,  cosh, tanh}) {
        const KernelCase before = functionCase(opcode, type, 1000);
        EXPECT_EQ(difference(runOn(makeCpuDevice(), before), runOn(device, before)), "")
            << nameOf(type) << ", opcode " << static_cast<int>(opcode);
      }
    }
  });
}

/// `x * y + z` over [rows, columns], with `x` from `shift` on, a row `y` and a column `z`; or else its sums
/// by rows.
KernelCase wideCase(int64_t rows, int64_t columns, size_t shift, bool sums) {
  Kernel kernel{{rows, columns}};
  KernelBuilder builder(kernel);
  const Register x = builder.input(DType::int32, {columns, 1}).re, y = builder.input(DType::int32, {0, 1}).re;
  const Register value =
      builder.op(Opcode::add, builder.op(Opcode::mul, x, y), builder.input(DType::int32, {1, 0}).re);
  kernel.outputs.push_back({DType::int32, {columns, 1}, {value}});
  if (sums) {
    kernel.outputs.push_back({DType::int32, {1, 0}, {value}, Reduction::sum});
    kernel.reducedBegin = 1;
    kernel.reducedEnd = 2;
  }
  KernelCase subject = caseOf(kernel);
  for (Array& array : subject.arrays) {
    for (size_t byte = 0; byte < array.bytes.size(); ++byte) array.bytes[byte] = std::byte(byte * 37 % 251);
  }
  Array& first = subject.arrays[0];
  first.bytes.insert(first.bytes.begin(), 4 * shift, std::byte{});
  first.origin += 4 * shift;
  return subject;
}

TEST(CudaKernels, MoveSixteenBytesAtOnceWhereTheyCan) {
  struct Layout {
    int64_t rows, columns;
    size_t shift;
    bool sums;
    int wideLoads;
  };
  withDevice([](const DevicePtr& device) {
    for (const auto& [rows, columns, shift, sums, wideLoads] : {Layout{1, 65'539, 0, false, 2},
                                                                {1, 65'537, 1, false, 1},
                                                                {130, 508, 0, false, 2},
                                                                {130, 508, 0, true, 2},
                                                                {130, 509, 0, false, 0}}) {
      SCOPED_TRACE(text(rows, " by ", columns));
      const KernelCase before = wideCase(rows, columns, shift, sums);
      EXPECT_EQ(differenceFromHost(before, runOn(device, before)), "");
      const std::string body =
          writeKernel(before.kernel, {before.kernel, {{0, 4 * shift}, {}, {}}, {{}, {}}}).body;
      int found = 0;
      for (size_t at = 0; (at = body.find("loadRun<4>", at + 1)) != std::string::npos;) ++found;
      EXPECT_EQ(found, wideLoads);
    }
  });
}

TEST(CudaKernels, OfLargeStencilsMoveSixteenBytesAtOnceToo) {
  LoopProgram program = loopProgram("swappedState");
  program.inputs = {randomArray(DType::float32, {1 << 17}), randomArray(DType::float32, {1 << 17}, 2)};
  const auto compiled = program.compile(makeCudaPlanner());
  const std::string source = Translation(compiled->plan).source.text();
  EXPECT_NE(source.find("memoryAt<Run<float, 4>>"), std::string::npos);
  withDevice([&](const DevicePtr& device) {
    EXPECT_EQ(conformance::difference(program.run(device, 2), program.run(makeCpuDevice(), 2), {}), "");
  });
}

TEST(CudaKernels, NaNInALargeMatrixSpoilsAllOfItsFactorAndNoOther) {
  constexpr int64_t kSize = 70, kElements = kSize * kSize;
  std::vector<float> matrices(2 * kElements);
  for (int64_t row = 0; row < 2 * kSize; ++row) matrices[row * kSize + row % kSize] = 4;
  matrices[kElements + 60 * kSize + 50] = NAN;
  withDevice([&](const DevicePtr& device) {
    Workbench bench(device);
    const Address result = bench.buffer(matrices);
    bench.add(CholeskyWork{DType::float32, {{2}, {{2}}}, kSize}, {bench.buffer(matrices)}, {result});
    bench.run();
    const std::vector<float> factors = bench.read<float>(result);
    for (int64_t index = 0; index < kElements; ++index) {
      ASSERT_EQ(factors[index], matrices[index] / 2) << index;
      ASSERT_EQ(std::isnan(factors[kElements + index]), index % kSize <= index / kSize) << index;
    }
  });
}

}  // namespace
}  // namespace gyre::core::cuda::testing
