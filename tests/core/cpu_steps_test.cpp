#include <algorithm>
#include <limits>
#include <numeric>

#include "cpu_harness.hpp"

namespace gyre::core::testing {
namespace {

using Floats = std::vector<float>;
using Integers = std::vector<int32_t>;
using Flags = std::vector<uint8_t>;

constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfinity = std::numeric_limits<float>::infinity();

Floats counting(size_t count) {
  Floats numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  return numbers;
}

template <class Result, class T>
std::vector<Result> apply(const Work& work, const std::vector<T>& input, size_t results) {
  Workbench bench;
  const Address output = bench.buffer(std::vector<Result>(results, Result(-9)));
  bench.add(work, {bench.buffer(input)}, {output});
  bench.run();
  return bench.read<Result>(output);
}

TEST(Steps, CopyOnlyLiveLanes) {
  for (const auto& [lanes, expected] :
       {std::pair{0, Floats{9, 9, 9, 9}}, {1, {0, 1, 9, 9}}, {2, {0, 1, 2, 3}}}) {
    Workbench bench;
    const Address output = bench.buffer(Floats(4, 9));
    bench.add(CopyWork{2, 16}, {bench.buffer(counting(4))}, {output}, bench.integer(lanes));
    bench.run();
    EXPECT_EQ(bench.read<float>(output), expected);
  }
}

TEST(Steps, IotaCounts) { EXPECT_EQ(apply<int32_t>(IotaWork{4}, Flags{}, 4), (Integers{0, 1, 2, 3})); }

TEST(Steps, PartitionListsLanesInOrder) {
  for (const auto& [size, live] : {std::pair<int32_t, int32_t>{7, 0}, {7, 5}, {7, 7}, {70000, 69001}}) {
    Flags flags;
    for (const double number : randomNumbers(static_cast<size_t>(size), 1)) flags.push_back(number > 0);
    std::array<Integers, 3> lists;
    for (int32_t lane = 0; lane < live; ++lane)
      lists[flags[static_cast<size_t>(lane)] ? 0 : 1].push_back(lane);
    for (const int32_t lane : lists[0]) {
      if (static_cast<size_t>(lane) >= lists[0].size()) lists[2].push_back(lane);
    }
    Workbench bench;
    const Address output = bench.buffer(Integers(3 * flags.size() + 3, -1));
    bench.add(PartitionWork{size}, {bench.buffer(flags)}, {output}, bench.integer(live));
    bench.run();
    const Integers result = bench.read<int32_t>(output);
    for (size_t list = 0; list < 3; ++list) {
      const int32_t* first = result.data() + list * flags.size();
      EXPECT_EQ(Integers(first, first + result[3 * flags.size() + list]), lists[list]);
    }
  }
}

TEST(Steps, CheckShowsTheFirstFalseEntryOfLiveLanes) {
  for (const int32_t lanes : {1, 3}) {
    Workbench bench;
    bench.add(CheckWork{ErrorCode::limit, "too many:", 3, 6, DType::int32},
              {bench.buffer(Flags{1, 1, 1, 0, 0, 1}), bench.buffer(Integers{10, 11, 12, 13, 14, 15})}, {},
              bench.integer(lanes));
    EXPECT_EQ(bench.failure(), lanes == 1 ? "no error" : "limit | op: too many: 13");
  }
}

TEST(Steps, PrintOneLineForEachLiveLane) {
  Workbench bench;
  const Address numbers = bench.buffer(Integers{1, 2, 3, 4, 5, 6});
  bench.add(PrintWork{"at", {{DType::int32, {}}, {DType::int32, {2}}}, 3, 3}, {numbers, numbers, numbers}, {},
            bench.integer(2));
  bench.run();
  EXPECT_EQ(bench.printed, (std::vector<std::string>{"at 1 [1, 2]", "at 2 [3, 4]"}));
}

TEST(Gather, TakesWindowsOfEveryLine) {
  Workbench bench;
  const Address output = bench.buffer(Floats(16));
  bench.add(GatherWork{{DType::float32, {{2}, {{1}, {2}}}, 2, 4, 1, 2, 2}},
            {bench.buffer(counting(8)), bench.buffer(Integers{2, 0, -3, -2})}, {output});
  bench.run();
  EXPECT_EQ(bench.read<float>(output), (Floats{2, 3, 0, 1, 6, 7, 4, 5, 1, 2, 2, 3, 5, 6, 6, 7}));
}

TEST(Gather, IgnoresTheIndicesOfDeadLanes) {
  Workbench bench;
  const Address output = bench.buffer(Floats(9, -1));
  bench.add(GatherWork{{DType::float32, {}, 1, 2, 3, 3, 1, 3}},
            {bench.buffer(counting(6)), bench.buffer(Integers{1, 0, 99})}, {output}, bench.integer(2));
  bench.run();
  EXPECT_EQ(bench.read<float>(output), (Floats{3, 4, 5, 0, 1, 2, -1, -1, -1}));
}

TEST(Gather, NamesTheFirstBadIndexAndTheLength) {
  const auto failure = [](int32_t index, int64_t window) {
    Workbench bench;
    bench.add(GatherWork{{DType::float32, {}, 1, 4, 1, 3, window}},
              {bench.buffer(counting(4)), bench.buffer(Integers{0, index, 50})}, {bench.buffer(Floats(6))});
    return bench.failure();
  };
  EXPECT_EQ(failure(4, 1), "value | op: index 4 is out of range for an axis of length 4");
  EXPECT_EQ(failure(-5, 1), "value | op: index -5 is out of range for an axis of length 4");
  EXPECT_EQ(failure(-1, 2), "value | op: a window of 2 at index -1 is out of range for an axis of length 4");
}

TEST(Scatter, AppliesOverlappingWindowsInOrder) {
  for (const bool add : {false, true}) {
    Workbench bench;
    const Address x = bench.buffer(Floats(8, 100));
    bench.add(ScatterWork{{DType::float32, {{2}, {{2}, {2}, {1}}}, 1, 4, 1, 2, 2},
                          add ? Reduction::sum : Reduction::none},
              {x, bench.buffer(Integers{1, 0, -2, 2}), bench.buffer(Floats{1, 2, 3, 4})}, {x});
    bench.run();
    EXPECT_EQ(bench.read<float>(x),
              (add ? Floats{103, 105, 102, 100, 100, 100, 104, 106} : Floats{3, 4, 2, 100, 100, 100, 3, 4}));
  }
}

TEST(Scatter, KeepsTheOrderOfManyRepeatedIndices) {
  constexpr int64_t kPositions = 5000;
  const std::vector<double> numbers = randomNumbers(2 * kPositions, 2);
  const Floats terms(numbers.begin(), numbers.end());
  Integers indices;
  for (const double number : randomNumbers(kPositions, 3))
    indices.push_back(static_cast<int32_t>(number * 300));
  for (const bool add : {false, true}) {
    Floats expected(2 * 301, 0.1F);
    Workbench bench;
    const Address x = bench.buffer(expected);
    bench.add(
        ScatterWork{{DType::float32, {}, 1, 301, 2, kPositions}, add ? Reduction::sum : Reduction::none},
        {x, bench.buffer(indices), bench.buffer(terms)}, {x});
    bench.run();
    for (size_t term = 0; term < terms.size(); ++term) {
      float& target = expected[static_cast<size_t>((indices[term / 2] + 301) % 301) * 2 + term % 2];
      target = add ? target + terms[term] : terms[term];
    }
    EXPECT_EQ(bench.read<float>(x), expected);
  }
}

TEST(Scatter, MarksOnlyThePagesThatItWritesInAVariable) {
  Workbench bench(makeCpuDevice());
  const std::vector<Address> operands{bench.integer(2), bench.buffer(Floats(256, 5))};
  const Address x{static_cast<uint32_t>(bench.plan.slots.size())};
  bench.plan.slots.push_back({Slot::Kind::variable, 4096});
  bench.plan.variables.push_back({VariableUse::Kind::rows, x.slot});
  bench.add(ScatterWork{{DType::float32, {}, 1, 4, 256}}, {x, operands[0], operands[1]}, {x});
  Floats working(1024, 1);
  Floats committed(1024, 0);
  DirtyPages dirty;
  dirty.resize(4096);
  bench.run({{reinterpret_cast<std::byte*>(working.data()), &dirty}});
  dirty.flush(reinterpret_cast<std::byte*>(working.data()), reinterpret_cast<std::byte*>(committed.data()));
  Floats expected(1024, 0);
  std::fill_n(expected.begin() + 512, 256, 5);
  EXPECT_EQ(committed, expected);
}

TEST(Cumsum, RunsAlongTheMiddleAxisInEitherDirection) {
  for (const DType dtype : {DType::uint32, DType::float32, DType::complex128}) {
    for (const bool reverse : {false, true}) {
      for (const auto& [length, inner] : {std::pair<size_t, size_t>{5, 1}, {5, 35}, {3000, 1}}) {
        const Numbers terms = randomElements(dtype, static_cast<int64_t>(2 * length * inner), 4);
        Numbers sums = terms;
        for (size_t step = 0; step < sums.size(); ++step) {
          const size_t index = reverse ? sums.size() - 1 - step : step;
          if (step / inner % length != 0) sums[index] += sums[reverse ? index + inner : index - inner];
        }
        const CumsumWork work{{dtype, 2, 2, static_cast<int64_t>(length), static_cast<int64_t>(inner)},
                              reverse};
        // These sums are exact in double precision, so only the last rounding remains.
        EXPECT_TRUE(apply<std::byte>(work, pack(dtype, terms), pack(dtype, sums).size()) ==
                    pack(dtype, sums));
      }
    }
  }
}

TEST(Cumsum, CompensatesInDoublePrecisionAndPassesInfinityOn) {
  const CumsumWork work{{DType::float64, 1, 1, 5, 1}};
  EXPECT_EQ(apply<double>(work, std::vector<double>{1e100, 1, -1e100, kInfinity, 1}, 5),
            (std::vector<double>{1e100, 1e100, 1, kInfinity, kInfinity}));
}

TEST(ArgExtreme, FindsTheFirstAndLetsNaNWin) {
  const Floats columns{1, 5, kNaN, 3, kNaN, 7, 3, kNaN, kNaN, 1, 9, 0};
  EXPECT_EQ(apply<int32_t>(ArgExtremeWork{{DType::float32, 1, 1, 4, 3}, true}, columns, 3),
            (Integers{1, 1, 0}));
  EXPECT_EQ(apply<int32_t>(ArgExtremeWork{{DType::float32, 1, 1, 4, 3}, false}, columns, 3),
            (Integers{0, 1, 0}));
  Integers line(9000, 1);
  line[7001] = line[8500] = -1;
  EXPECT_EQ(apply<int32_t>(ArgExtremeWork{{DType::int32, 1, 1, 9000, 1}, false}, line, 1), Integers{7001});
  EXPECT_EQ(apply<int32_t>(ArgExtremeWork{{DType::uint32, 1, 1, 9000, 1}, true}, line, 1), Integers{7001});
}

TEST(ArgExtreme, MatchesAPlainSearchAtEveryLength) {
  for (int type = 0; type < 5; ++type) {
    const auto dtype = static_cast<DType>(type);
    for (int64_t length = 1; length < 70; ++length) {
      for (const int64_t inner : {1, 35}) {
        Numbers numbers = randomElements(dtype, length * inner, static_cast<uint32_t>(length));
        for (auto& number : numbers) number = std::round(number.real() * 4);
        if (isFloat(dtype) && length % 3 == 0) numbers.back() = numbers[numbers.size() * 2 / 3] = kNaN;
        const std::vector<std::byte> bytes = pack(dtype, numbers);
        numbers = unpack(dtype, bytes);
        for (const bool largest : {false, true}) {
          const auto rank = [&](int64_t row, int64_t column) {
            const double value = numbers[static_cast<size_t>(row * inner + column)].real();
            return std::isnan(value) ? HUGE_VAL : (largest ? value : -value);
          };
          Integers expected(static_cast<size_t>(inner));
          for (int32_t index = 0; index < length * inner; ++index) {
            int32_t& best = expected[static_cast<size_t>(index % inner)];
            const auto row = static_cast<int32_t>(index / inner);
            if (rank(row, index % inner) > rank(best, index % inner)) best = row;
          }
          const ArgExtremeWork work{{dtype, 1, 1, length, inner}, largest};
          ASSERT_EQ(apply<int32_t>(work, bytes, expected.size()), expected) << nameOf(dtype) << " " << length;
        }
      }
    }
  }
}

TEST(Argsort, MatchesAStableSort) {
  for (int type = 0; type < 7; ++type) {
    const auto dtype = static_cast<DType>(type);
    for (const size_t length : {1U, 9U, 700U}) {
      Numbers numbers = randomElements(dtype, static_cast<int64_t>(4 * length), 5);
      for (auto& number : numbers) number.real(std::round(number.real() * 8) - 3);
      const std::vector<std::byte> bytes = pack(dtype, numbers);
      numbers = unpack(dtype, bytes);
      Integers expected(numbers.size());
      for (const size_t start : {size_t{0}, size_t{1}, 2 * length, 2 * length + 1}) {
        std::vector<std::tuple<double, double, size_t>> line;
        for (size_t index = 0; index < length; ++index) {
          line.emplace_back(numbers[start + 2 * index].real(), numbers[start + 2 * index].imag(), index);
        }
        std::sort(line.begin(), line.end());
        for (size_t place = 0; place < length; ++place) {
          expected[start + 2 * place] = static_cast<int32_t>(std::get<2>(line[place]));
        }
      }
      const ArgsortWork work{{dtype, 2, 2, static_cast<int64_t>(length), 2}};
      EXPECT_EQ(apply<int32_t>(work, bytes, expected.size()), expected) << nameOf(dtype) << " " << length;
    }
  }
}

TEST(Argsort, PutsNaNLastAndKeepsZerosInOrder) {
  EXPECT_EQ(apply<int32_t>(ArgsortWork{{DType::float32, 1, 1, 6, 1}},
                           Floats{-kNaN, 0, kInfinity, -0.0F, kNaN, -1}, 6),
            (Integers{5, 1, 3, 2, 0, 4}));
  EXPECT_EQ(apply<int32_t>(ArgsortWork{{DType::complex64, 1, 1, 4, 1}},
                           Floats{kNaN, kNaN, kNaN, 1, 1, kNaN, 2, 0}, 4),
            (Integers{3, 2, 1, 0}));
}

TEST(OverlapAdd, MatchesAPlainLoopOnLongSignals) {
  constexpr int64_t kFrames = 9;
  for (const int64_t size : {700, 4096, 9000}) {
    for (const int64_t hop : {1, 1024, 1501, 10000}) {
      const int64_t samples = (kFrames - 1) * hop + size;
      Integers frames(static_cast<size_t>(2 * kFrames * size)), expected(static_cast<size_t>(2 * samples));
      for (int64_t index = 0; index < 2 * kFrames * size; ++index) {
        const int64_t place = index / size / kFrames * samples + index / size % kFrames * hop + index % size;
        expected[static_cast<size_t>(place)] += frames[static_cast<size_t>(index)] =
            static_cast<int32_t>(index);
      }
      const OverlapAddWork work{{DType::int32, 2, 2, kFrames, size}, hop, samples};
      ASSERT_EQ(apply<int32_t>(work, frames, expected.size()), expected) << size << " " << hop;
    }
  }
}

TEST(OverlapAdd, SumsFramesAndZeroesTheRest) {
  EXPECT_EQ(apply<float>(OverlapAddWork{{DType::float32, 2, 2, 2, 3}, 2, 6}, counting(12), 12),
            (Floats{0, 1, 5, 4, 5, 0, 6, 7, 17, 10, 11, 0}));
  EXPECT_EQ(apply<float>(OverlapAddWork{{DType::float32, 1, 1, 2, 2}, 3, 4}, Floats{1, 2, 3, 4}, 4),
            (Floats{1, 2, 0, 3}));
}

}  // namespace
}  // namespace gyre::core::testing
