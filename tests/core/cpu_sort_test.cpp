// The sorting step, on every width of vector, against std::stable_sort.
#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "cpu_harness.hpp"
#include "kernel_support.hpp"

namespace gyre::core::testing {
namespace {

/// Any bits at all, so among floats also NaNs of both signs. With `edges`, half are values that tie or that
/// equal the padding.
template <class T>
std::vector<T> anyValues(size_t count, bool edges) {
  using Limits = std::numeric_limits<T>;
  const std::vector<T> special{T{0},
                               static_cast<T>(-0.0),
                               T{1},
                               Limits::max(),
                               Limits::lowest(),
                               Limits::infinity(),
                               Limits::quiet_NaN()};
  std::mt19937_64 random(count);
  std::vector<T> values(count);
  for (T& value : values) {
    const uint64_t bits = random();
    std::memcpy(&value, &bits, sizeof value);
    if (edges && random() % 2 == 0) value = special[random() % special.size()];
  }
  return values;
}

template <class T>
void expectSorted(DType dtype, int64_t lines, int64_t length, bool edges) {
  const std::vector<T> values = anyValues<T>(static_cast<size_t>(lines * length), edges);
  std::vector<T> expected = values;
  for (auto line = expected.begin(); line != expected.end(); line += length)
    std::stable_sort(line, line + length,
                     [](T a, T b) { return a < b || (std::isnan(b) && !std::isnan(a)); });
  forEachTarget([&] {
    Workbench bench(makeCpuDevice({.workers = std::make_shared<ShuffledWorkers>()}));
    const Address sorted = bench.buffer(std::vector<T>(values.size()));
    bench.add(SortWork{{dtype, lines, lines, length, 1}}, {bench.buffer(values)}, {sorted});
    bench.run();
    EXPECT_EQ(std::memcmp(bench.read<T>(sorted).data(), expected.data(), expected.size() * sizeof(T)), 0)
        << nameOf(dtype) << ", " << lines << " lines of " << length;
  });
}

TEST(Sort, GivesTheBitsOfAStableSort) {
  std::vector<int64_t> lengths{3, 5, 6, 12, 100, 700, 3000, 20'001};
  for (int64_t power = 2; power <= 8192; power *= 2)
    lengths.insert(lengths.end(), {power - 1, power, power + 1});
  for (const int64_t length : lengths) {
    for (const auto& [lines, edges] :
         {std::pair(1, true), {2, false}, {length < 600 ? 19 : 3, true}, {9, false}}) {
      expectSorted<float>(DType::float32, lines, length, edges);
      expectSorted<double>(DType::float64, lines, length, edges);
      expectSorted<int32_t>(DType::int32, lines, length, edges);
      expectSorted<uint32_t>(DType::uint32, lines, length, edges);
    }
  }
}

TEST(Sort, TouchesOnlyLiveLanes) {
  Workbench bench;
  const Address sorted = bench.buffer(std::vector<int32_t>(8, -1));
  bench.add(SortWork{{DType::int32, 2, 4, 2, 1}},
            {bench.buffer(std::vector<int32_t>{2, 1, 3, 4, 6, 5, 8, 7})}, {sorted}, bench.integer(1));
  bench.run();
  EXPECT_EQ(bench.read<int32_t>(sorted), (std::vector<int32_t>{1, 2, 3, 4, -1, -1, -1, -1}));
}

}  // namespace
}  // namespace gyre::core::testing
