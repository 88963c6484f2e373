// Batches, axes, workers and the other promises of `Transform::run`.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "fft_support.hpp"

namespace gyre::core::fft::test {
namespace {

struct Layout {
  std::vector<int64_t> shape;
  std::vector<int> axes;
};

void forEachProblem(const std::vector<Layout>& layouts, const std::function<void(const Problem&)>& check) {
  for (const Layout& layout : layouts) {
    for (const Kind kind : kKinds) {
      for (const bool doublePrecision : {false, true}) {
        const Problem problem{kind, doublePrecision, layout.shape, layout.axes, 0.3};
        SCOPED_TRACE(describe(problem));
        check(problem);
      }
    }
  }
}

void expectMatchesDefinition(const Problem& problem) {
  const Numbers input = randomInput(problem);
  const ExactNumbers expected = referenceTransform(problem, input);
  forEachEngine([&](Engine engine, const std::string& name) {
    const Numbers output = runTransform(problem, engine, input);
    EXPECT_LE(relativeError(output, expected), errorBound(problem)) << name;
    if (problem.kind == Kind::forward || problem.kind == Kind::inverse) {
      EXPECT_TRUE(runTransform(problem, engine, input, {.inPlace = true}) == output)
          << "in place on " << name;
    }
  });
}

/// Runs tasks backwards and as every worker in turn, which must change nothing.
class BackwardWorkers final : public Workers {
 public:
  size_t count() const override { return 3; }
  void run(size_t tasks, FunctionRef<void(size_t, size_t)> task) override {
    tasksRun_ += tasks;
    for (size_t index = tasks; index-- > 0;) task(index, index % count());
  }
  size_t tasksRun() const { return tasksRun_; }

 private:
  size_t tasksRun_ = 0;
};

TEST(FftLayout, ShortRowsAndColumnsOfEveryLength) {
  std::vector<Layout> layouts;
  for (int64_t length = 1; length <= 50; ++length) {
    layouts.push_back({{11, length}, {1}});
    layouts.push_back({{length, 11}, {0}});
  }
  forEachProblem(layouts, expectMatchesDefinition);
}

TEST(FftLayout, LongAndAwkwardColumns) {
  forEachProblem({{{512, 9}, {0}},
                  {{360, 2}, {0}},
                  {{2, 101, 19}, {1}},
                  {{7, 94, 3}, {1}},
                  {{2, 16, 75}, {1}},
                  {{9, 256}, {1}},
                  {{1, 1, 1}, {2, 0}}},
                 expectMatchesDefinition);
}

TEST(FftLayout, RandomShapesAndAxesInAnyOrder) {
  constexpr int64_t kSizes[] = {1, 2, 3, 4, 5, 6, 8, 9, 12, 13, 16, 20, 32, 47};
  std::mt19937 generator(1);
  std::vector<Layout> layouts;
  while (layouts.size() < 60) {
    Layout layout;
    int64_t points = 1;
    for (int axis = 0, rank = 2 + static_cast<int>(generator() % 3); axis < rank; ++axis) {
      layout.shape.push_back(kSizes[generator() % std::size(kSizes)]);
      layout.axes.push_back(axis);
      points *= layout.shape.back();
    }
    std::shuffle(layout.axes.begin(), layout.axes.end(), generator);
    layout.axes.resize(1 + generator() % layout.axes.size());
    if (points <= 2000) layouts.push_back(layout);
  }
  forEachProblem(layouts, expectMatchesDefinition);
}

TEST(FftLayout, TallColumnsAgreeWithLoneRows) {
  constexpr int64_t kWidth = 9;
  for (const int64_t length : {3000, 4096, 20000}) {
    const Problem tall{Kind::forward, false, {length, kWidth}, {0}};
    const Numbers input = randomInput(tall);
    const auto column = [](const Numbers& matrix, size_t index) {
      Numbers line;
      for (size_t k = 2 * index; k < matrix.size(); k += 2 * kWidth)
        line.insert(line.end(), {matrix[k], matrix[k + 1]});
      return line;
    };
    forEachEngine([&](Engine engine, const std::string& name) {
      const Numbers output = runTransform(tall, engine, input);
      for (const size_t index : {0, 5, 8}) {
        const Numbers expected =
            runTransform({Kind::forward, true, {length}, {0}}, Engine::kiss, column(input, index));
        EXPECT_LE(relativeError(column(output, index), expected), errorBound(tall))
            << length << " on " << name;
      }
    });
  }
}

TEST(FftLayout, LeadingEntriesGetTheSameBitsAndTheRestAreLeftAlone) {
  forEachProblem(
      {{{19, 15}, {1}}, {{19, 64}, {1}}, {{19, 53}, {1}}, {{19, 6, 3}, {1}}, {{19, 5, 12}, {2, 1}}},
      [](const Problem& problem) {
        const Numbers input = randomInput(problem);
        forEachEngine([&](Engine engine, const std::string& name) {
          const Numbers whole = runTransform(problem, engine, input);
          for (const int64_t leading : {0, 1, 10}) {
            Numbers expected = whole;
            std::fill(expected.begin() + std::ssize(whole) / 19 * leading, expected.end(), kUntouched);
            EXPECT_TRUE(runTransform(problem, engine, input, {.leading = leading}) == expected)
                << leading << " on " << name;
          }
        });
      });
}

TEST(FftLayout, WorkersShareLargeBatchesAndGetTheSameBits) {
  forEachProblem({{{3001, 15}, {1}}, {{64, 701}, {0}}, {{53, 701}, {0}}, {{200, 256}, {0, 1}}},
                 [](const Problem& problem) {
                   const Numbers input = randomInput(problem);
                   for (const Engine engine : {Engine::simd, Engine::kiss}) {
                     BackwardWorkers workers;
                     EXPECT_TRUE(runTransform(problem, engine, input, {.workers = &workers}) ==
                                 runTransform(problem, engine, input));
                     EXPECT_GT(workers.tasksRun(), 1U);
                   }
                 });
}

TEST(FftLayout, SmallWorkStaysOnTheCallingThread) {
  const Problem problem{Kind::forward, false, {8, 1024}, {0, 1}};
  BackwardWorkers workers;
  runTransform(problem, Engine::simd, randomInput(problem), {.workers = &workers});
  EXPECT_EQ(workers.tasksRun(), 0U);
}

TEST(FftLayout, ANanStaysInItsOwnRow) {
  forEachProblem(
      {{{16, 15}, {1}}, {{16, 20}, {1}}, {{16, 64}, {1}}, {{16, 53}, {1}}}, [](const Problem& problem) {
        Numbers input = randomInput(problem);
        input[0] = NAN;
        forEachEngine([&](Engine engine, const std::string& name) {
          const Numbers output = runTransform(problem, engine, input);
          const auto isNan = [](double number) { return std::isnan(number); };
          EXPECT_TRUE(std::isnan(output[0])) << name;
          EXPECT_TRUE(std::none_of(output.begin() + std::ssize(output) / 16, output.end(), isNan)) << name;
        });
      });
}

TEST(FftLayout, ImaginaryPartsAtZeroAndNyquistAreIgnoredOnTheWayInAndZeroOnTheWayOut) {
  for (const int64_t length : {1, 2, 15, 16, 53, 106, 8192}) {
    const Problem inverse{Kind::realInverse, false, {length}, {0}};
    const Problem forward{Kind::realForward, false, {length}, {0}};
    const Numbers spectrum = randomInput(inverse);
    const size_t last = length % 2 == 0 ? spectrum.size() - 1 : 1;
    Numbers spoilt = spectrum;
    spoilt[1] = spoilt[last] = NAN;
    forEachEngine([&](Engine engine, const std::string& name) {
      const Numbers signal = runTransform(inverse, engine, spectrum);
      EXPECT_TRUE(runTransform(inverse, engine, spoilt) == signal) << length << " on " << name;
      const Numbers again = runTransform(forward, engine, signal);
      EXPECT_EQ(again[1], 0) << length << " on " << name;
      EXPECT_EQ(again[last], 0) << length << " on " << name;
    });
  }
}

}  // namespace
}  // namespace gyre::core::fft::test
