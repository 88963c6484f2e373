// Rank filters, on every width of vector and across the edges of tiles, against a sort of each window.
#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "cpu_harness.hpp"
#include "kernel_support.hpp"

namespace gyre::core::testing {
namespace {

/// Half of them tie, among them both zeros and the ends of the type. A few are NaN if `withNaNs`.
template <class T>
std::vector<T> valuesToRank(size_t count, bool withNaNs) {
  using Limits = std::numeric_limits<T>;
  const std::vector<T> common{T{0},          static_cast<T>(-0.0), T{3},
                              Limits::max(), Limits::lowest(),     Limits::infinity()};
  std::mt19937 random(static_cast<uint32_t>(count));
  std::vector<T> values(count);
  for (T& value : values)
    value =
        random() % 2 == 0 ? common[random() % common.size()] : static_cast<T>(static_cast<int32_t>(random()));
  for (size_t index = 0; withNaNs && index < 3; ++index) values[random() % count] = Limits::quiet_NaN();
  return values;
}

template <class T>
struct RankedEntry {
  T value;
  int32_t place;
};

template <class T>
RankedEntry<T> chosenAround(const RankFilterWork& work, const T* block, int64_t centre) {
  std::vector<int64_t> places{0};
  int64_t stride = 1;
  for (const WindowAxis& axis : work.axes) stride *= axis.length;
  for (const WindowAxis& axis : work.axes) {
    stride /= axis.length;
    std::vector<int64_t> longer;
    for (const int64_t place : places) {
      for (int64_t step = 0; step < axis.size; ++step) {
        const int64_t index =
            sourceIndex(work.boundary, centre / stride % axis.length - axis.before + step, axis.length);
        longer.push_back(place < 0 || index < 0 ? -1 : place + index * stride);
      }
    }
    places = std::move(longer);
  }
  std::vector<RankedEntry<T>> window;
  for (const int64_t place : places) {
    window.push_back({place < 0 ? static_cast<T>(work.fill) : block[place], static_cast<int32_t>(place)});
    if (std::isnan(window.back().value)) return window.back();
  }
  const auto isBelow = [](RankedEntry<T> a, RankedEntry<T> b) {
    return a.value < b.value || (a.value == b.value && std::signbit(a.value) && !std::signbit(b.value));
  };
  if (work.rank == WindowRank::minimum) return *std::min_element(window.begin(), window.end(), isBelow);
  if (work.rank == WindowRank::maximum) return *std::max_element(window.begin(), window.end(), isBelow);
  std::stable_sort(window.begin(), window.end(), isBelow);
  return window[window.size() / 2];
}

/// Checks every entry of a small array, and an even spread of a large one's.
template <class T>
void expectRanked(RankFilterWork work, bool withNaNs) {
  int64_t block = 1, window = 1;
  for (const WindowAxis& axis : work.axes) {
    block *= axis.length;
    window *= axis.size;
  }
  const auto count = static_cast<size_t>(work.outer * block);
  const std::vector<T> values = valuesToRank<T>(count, withNaNs);
  const size_t step = (count * static_cast<size_t>(window) / 30'000) | 1;
  std::vector<RankedEntry<T>> expected;
  for (size_t index = 0; index < count; index += step) {
    const int64_t centre = static_cast<int64_t>(index) % block;
    expected.push_back(chosenAround(work, values.data() + index - centre, centre));
  }
  forEachTarget([&] {
    Workbench bench(makeCpuDevice({.workers = std::make_shared<ShuffledWorkers>()}));
    const Address input = bench.buffer(values), filtered = bench.buffer(std::vector<T>(count)),
                  located = bench.buffer(std::vector<int32_t>(count));
    for (const bool givesPlaces : {false, true}) {
      work.givesPlaces = givesPlaces;
      bench.add(work, {input}, {givesPlaces ? located : filtered});
    }
    bench.run();
    const std::vector<T> results = bench.read<T>(filtered);
    const std::vector<int32_t> places = bench.read<int32_t>(located);
    for (size_t index = 0; index < count; index += step) {
      const RankedEntry<T>& entry = expected[index / step];
      ASSERT_EQ(std::memcmp(&results[index], &entry.value, sizeof(T)), 0) << "entry " << index;
      ASSERT_EQ(places[index], entry.place) << "entry " << index;
    }
  });
}

struct RankedLayout {
  int64_t outer;
  std::vector<WindowAxis> axes;
};

TEST(RankFilter, ChoosesWhatASortOfEachWindowWould) {
  std::vector<RankedLayout> layouts{
      {1, {{40'001, 3, 1}}},
      {1, {{9'000, 700, 20}}},
      {700, {{9, 4, 2}}},
      {2, {{1, 3, 1}}},
      {2, {{2, 11, 7}, {3, 8, 0}}},
      {1, {{130, 5, 2}, {301, 5, 2}}},
      {2, {{110, 31, 15}, {90, 24, 3}}},
      {1, {{70, 3, 1}, {150, 4, 1}, {3, 1, 0}}},
      {1, {{60, 23, 11}, {50, 25, 12}, {2, 1, 0}}},
      {1, {{40, 7, 3}, {30, 1, 0}, {41, 1, 0}}},
      {1, {{900, 601, 300}, {37, 1, 0}}},
      {1, {{20, 3, 2}, {9, 1, 0}, {100, 2, 1}}},
      {1, {{25, 3, 1}, {26, 3, 1}, {40, 3, 1}}},
      {1, {{19, 8, 1}, {20, 9, 4}, {21, 10, 9}}},
  };
  for (int64_t size = 2; size <= 13; ++size)
    layouts.push_back({1, {{12, 15 - size, 1}, {35, size, size / 2}}});
  for (int64_t size = 5; size <= 70; size += 5) layouts.push_back({1, {{300, size, size / 3}}});
  size_t turn = 0;
  for (const RankedLayout& layout : layouts) {
    for (const WindowRank rank : {WindowRank::minimum, WindowRank::median, WindowRank::maximum}) {
      SCOPED_TRACE(turn);
      const auto workOn = [&](DType dtype, size_t variant) {
        return RankFilterWork{
            dtype, layout.outer, layout.outer, layout.axes, rank, static_cast<Boundary>((turn + variant) % 5),
            3};
      };
      expectRanked<float>(workOn(DType::float32, 0), turn % 2 == 0);
      expectRanked<double>(workOn(DType::float64, 1), turn % 2 == 1);
      if (turn % 2 == 0) expectRanked<int32_t>(workOn(DType::int32, 2), false);
      if (turn % 2 == 1) expectRanked<uint32_t>(workOn(DType::uint32, 2), false);
      ++turn;
    }
  }
}

TEST(RankFilter, TouchesOnlyLiveLanes) {
  Workbench bench;
  const Address filtered = bench.buffer(std::vector<int32_t>(6, -1));
  bench.add(RankFilterWork{DType::int32, 2, 2, {{3, 2, 1}}, WindowRank::maximum},
            {bench.buffer(std::vector<int32_t>{2, 1, 3, 6, 5, 4})}, {filtered}, bench.integer(1));
  bench.run();
  EXPECT_EQ(bench.read<int32_t>(filtered), (std::vector<int32_t>{2, 2, 3, -1, -1, -1}));
}

}  // namespace
}  // namespace gyre::core::testing
