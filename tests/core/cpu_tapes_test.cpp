#include <numeric>

#include "cpu_harness.hpp"

namespace gyre::core::testing {
namespace {

using Floats = std::vector<float>;
using Integers = std::vector<int32_t>;

Address newTapes(Workbench& bench, int64_t count) {
  const Address tapes = bench.buffer(Integers(static_cast<size_t>(count)));
  bench.add(NewTapesWork{count}, {}, {tapes});
  return tapes;
}

size_t collect(Workbench& bench, Address tapes, const Shape& shape, const Shape& row) {
  bench.plan.outputs.push_back({{DType::float32, row}, tapes, shape});
  return bench.plan.outputs.size() - 1;
}

TEST(Tapes, CopyNewRowsAddToOldOnesAndReadZeroElsewhere) {
  Workbench bench;
  const TapeAccess one{DType::float32, {{}, {{}, {}, {}}}, 2};
  const Address tape = newTapes(bench, 1);
  bench.add(AddToTapeWork{one}, {tape, bench.integer(2), bench.buffer(Floats{-0.0F, 1})}, {tape});
  for (int repeat = 0; repeat < 2; ++repeat) {
    bench.add(AddToTapeWork{one}, {tape, bench.integer(0), bench.buffer(Floats{3, 4})}, {tape});
  }
  const Address rows = bench.buffer(Floats(8, 9));
  bench.add(ReadTapeWork{{DType::float32, {{4}, {{1}, {4}}}, 2}},
            {tape, bench.buffer(Integers{0, 1, 2, 500})}, {rows});
  for (int run = 0; run < 2; ++run) {
    bench.run();
    EXPECT_EQ(bench.read<float>(rows), (Floats{6, 8, 0, 0, 0, 1, 0, 0}));
    EXPECT_TRUE(std::signbit(bench.read<float>(rows)[4]));
  }
}

TEST(Tapes, KeepRowsOfAnySizeAcrossChunks) {
  for (const auto& [length, width] : {std::pair<int64_t, int64_t>{700, 1}, {700, 33}, {9, 10000}, {5, 0}}) {
    Workbench bench;
    const Address tapes = newTapes(bench, 2);
    Floats expected(static_cast<size_t>(2 * length * width));
    std::iota(expected.begin(), expected.end(), 0.0F);
    for (int64_t index = 0; index < length; ++index) {
      Floats rows;
      for (const int64_t row : {index, length + index}) {
        rows.insert(rows.end(), expected.data() + row * width, expected.data() + (row + 1) * width);
      }
      bench.add(AddToTapeWork{{DType::float32, {{2}, {{2}, {1}, {2}}}, width, true}},
                {tapes, bench.integer(static_cast<int32_t>(index)), bench.buffer(rows)}, {tapes});
    }
    const size_t port = collect(bench, tapes, {2}, {width});
    bench.run();
    const TensorView& output = bench.session->output(port);
    ASSERT_EQ(output.type.shape.sizes(), (std::vector<int64_t>{2, length, width}));
    EXPECT_TRUE(std::equal(expected.begin(), expected.end(), reinterpret_cast<const float*>(output.data)));
    const uint64_t warm = bytesInUse();
    bench.run();
    EXPECT_EQ(bytesInUse(), warm);
  }
}

TEST(Tapes, OfDifferentLengthsCannotBeCollected) {
  Workbench bench;
  const Address tapes = newTapes(bench, 2);
  bench.add(AddToTapeWork{{DType::float32, {{2}, {{2}, {2}, {2}}}, 1, true}},
            {tapes, bench.buffer(Integers{0, 4}), bench.buffer(Floats{1, 2})}, {tapes});
  collect(bench, tapes, {2}, {});
  EXPECT_EQ(bench.failure(),
            "shape | whileLoop: the rows that `collect` gave cannot be stacked: one loop made 1 trips and "
            "another 5");
}

TEST(CpuTapes, StaySmallWhenThereAreMany) {
  constexpr int64_t kCount = 100000;
  Workbench bench(makeCpuDevice());
  const Address tapes = newTapes(bench, kCount);
  bench.add(AddToTapeWork{{DType::float32, {{kCount}, {{kCount}, {1}, {1}}}, 1}},
            {tapes, bench.integer(3), bench.buffer(Floats{1})}, {tapes});
  bench.run();
  EXPECT_GT(bench.session->peakBytes(), 20U * kCount);
  EXPECT_LT(bench.session->peakBytes(), 200U * kCount);
}

TEST(CpuTapes, PointToCheckpointsAndLetGoWhenMemoryRunsOut) {
  Workbench bench(makeCpuDevice());
  const Address tape = newTapes(bench, 1);
  bench.add(AddToTapeWork{{DType::float32, {}, 1000}},
            {tape, bench.integer(1000000), bench.buffer(Floats(1000))}, {tape});
  const uint64_t before = bytesInUse();
  setMemoryLimit(before + (8 << 20));
  const std::string failure = bench.failure();
  setMemoryLimit(0);
  EXPECT_TRUE(failure.starts_with("memory | op: ")) << failure;
  EXPECT_NE(failure.find("`checkpoints`"), std::string::npos);
  EXPECT_LT(bytesInUse(), before + 10000);
}

}  // namespace
}  // namespace gyre::core::testing
