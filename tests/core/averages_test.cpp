// Norms and averages over the whole range of each type. Scaling by a power of two is exact, so the answer at
// any scale follows from that of small whole numbers.
#include <limits>

#include "sketch_checks.hpp"

namespace gyre::sketch {
namespace {

struct Format {
  DType dtype;
  int leastExponent, mostExponent;  ///< of the smallest number, and just past the largest
  double epsilon, largest;
};

template <class T>
constexpr Format formatOf(DType dtype) {
  using Limits = std::numeric_limits<T>;
  return {dtype, Limits::min_exponent - Limits::digits, Limits::max_exponent, Limits::epsilon(),
          Limits::max()};
}

constexpr std::array kFormats{formatOf<float>(DType::float32), formatOf<double>(DType::float64)};
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// `formula` of a matrix that has `row`, whose entries are below 16, at every scale. Gives the results with
/// each row's scale, to the power `degree`, taken out.
Outputs atEveryScale(const Format& format, const Numbers& row, const std::vector<int>& degrees,
                     const std::function<Xs(X)>& formula) {
  Numbers entries;
  const int rows = format.mostExponent - 3 - format.leastExponent;
  for (int place = 0; place < rows; ++place) {
    for (const double entry : row) entries.push_back(std::ldexp(entry, format.leastExponent + place));
  }
  const Shape shape{rows, std::ssize(row)};
  std::vector<core::Tensor> inputs;
  inputs.push_back(tensor(entries, shape));
  Outputs outputs =
      run(record({shape}, [&](const Xs& in) { return formula(as(in[0], format.dtype)); }), inputs).outputs;
  for (size_t output = 0; output < outputs.size(); ++output) {
    const size_t width = outputs[output].size() / static_cast<size_t>(rows);
    for (size_t index = 0; index < outputs[output].size(); ++index) {
      const int exponent = format.leastExponent + static_cast<int>(index / width);
      outputs[output][index] = std::ldexp(outputs[output][index], -exponent * degrees[output]);
    }
  }
  return outputs;
}

void expectEachRow(const Numbers& rows, const Numbers& expected, const Format& format) {
  ASSERT_GT(rows.size(), 250 * expected.size());
  for (size_t index = 0; index < rows.size(); ++index) {
    const double wanted = expected[index % expected.size()];
    ASSERT_NEAR(rows[index], wanted, 4 * format.epsilon * std::abs(wanted))
        << "row " << index / expected.size();
  }
}

X alongRows(const char* name, X x) { return op(name, {x}, Attrs().setInteger("axis", 1)); }

TEST(Averages, NormsAndTheirGradientsHoldAtEveryScale) {
  for (const Format& format : kFormats) {
    const Outputs outputs = atEveryScale(format, {3, -4, 0, 12}, {1, 1, 1, 0, 0}, [](X x) -> Xs {
      const X z = op("complex", {op("slice", {x}, Attrs().setSize("stop", 2).setInteger("axis", 1)),
                                 op("slice", {x}, Attrs().setSize("start", 2).setInteger("axis", 1))});
      const auto norm = [](X row) { return op("norm", {row}); };
      const Xs lanes = vmap({x}, [&](const Xs& row) { return Xs{norm(row[0]), grad(row[0], norm)}; });
      return {alongRows("norm", x), alongRows("norm", z), lanes[0], lanes[1],
              grad(x, [](X y) { return op("sum", {alongRows("norm", y) * 1e6}); })};
    });
    for (size_t output = 0; output < 3; ++output) expectEachRow(outputs[output], {13}, format);
    expectEachRow(outputs[3], {3.0 / 13, -4.0 / 13, 0, 12.0 / 13}, format);
    expectEachRow(outputs[4], {3e6 / 13, -4e6 / 13, 0, 12e6 / 13}, format);
  }
}

TEST(Averages, MeansAndMediansHoldAtEveryScale) {
  for (const Format& format : kFormats) {
    const Outputs outputs = atEveryScale(format, {15, 15, 11, -5, 15, 9}, {1, 1, 1, 0}, [](X x) -> Xs {
      return {alongRows("mean", x), op("imag", {alongRows("mean", op("complex", {1, x}))}),
              alongRows("median", x), grad(x, [](X y) { return op("sum", {alongRows("mean", y)}); })};
    });
    expectEachRow(outputs[0], {10}, format);
    expectEachRow(outputs[1], {10}, format);
    expectEachRow(outputs[2], {13}, format);
    expectEachRow(outputs[3], Numbers(6, 1.0 / 6), format);
  }
}

double reduced(const char* name, const Format& format, const Numbers& entries) {
  return run({entries}, [&](const Xs& in) { return Xs{op(name, {as(in[0], format.dtype)})}; }).outputs[0][0];
}

TEST(Averages, TheLargestNumberIsItsOwnAverage) {
  for (const Format& format : kFormats) {
    for (const size_t count : {2, 3, 7, 10, 1000, 4099}) {
      for (const char* name : {"mean", "median", "logsumexp"})
        EXPECT_NEAR(reduced(name, format, Numbers(count, -format.largest)) / format.largest, -1,
                    8 * format.epsilon)
            << name << count;
    }
    EXPECT_EQ(reduced("mean", format, {format.largest, format.largest, -format.largest, -format.largest}), 0);
    EXPECT_EQ(reduced("norm", format, {format.largest, 1}), format.largest);
    EXPECT_EQ(reduced("norm", format, {format.largest, format.largest}), kInfinity);
  }
}

TEST(Averages, ANormsGradientHoldsWhereTheNormIsOutOfRange) {
  for (const Format& format : kFormats) {
    for (const double entry : {format.largest, std::ldexp(1, format.leastExponent)}) {
      const Result result = run({{entry, entry}}, [&](const Xs& in) {
        return Xs{grad(as(in[0], format.dtype), [](X x) { return op("norm", {x}); })};
      });
      EXPECT_TRUE(isNear(result.outputs[0], Numbers(2, std::sqrt(0.5)), 4 * format.epsilon));
    }
  }
}

TEST(Averages, LinspaceSpansTheWholeRange) {
  const auto between = [](const Xs& in) { return Xs{op("linspace", in, Attrs().setSize("n", 5))}; };
  EXPECT_EQ(run({{-0x1p1023}, {0x1p1023}}, between).outputs[0],
            (Numbers{-0x1p1023, -0x1p1022, 0, 0x1p1022, 0x1p1023}));
}

TEST(Averages, InfinityAndNaNStillShow) {
  for (const Format& format : kFormats) {
    for (const char* name : {"mean", "median", "norm", "logsumexp"}) {
      EXPECT_EQ(reduced(name, format, {1, kInfinity}), kInfinity) << name;
      EXPECT_TRUE(std::isnan(reduced(name, format, {NAN, kInfinity}))) << name;
    }
    EXPECT_EQ(reduced("mean", format, {format.largest, format.largest, -kInfinity}), -kInfinity);
  }
}

TEST(Averages, LogSumExpKeepsTermsFarBelowTheLargest) {
  for (const Format& format : kFormats) {
    EXPECT_NEAR(reduced("logsumexp", format, {-60, 0, -60}) / (2 * std::exp(-60)), 1, 8 * format.epsilon);
    EXPECT_EQ(reduced("logsumexp", format, {-format.largest, format.largest}), format.largest);
    const auto slopes = [&](const Xs& in) {
      return Xs{grad(as(in[0], format.dtype), [](X x) { return op("logsumexp", {x}); })};
    };
    EXPECT_EQ(run({{1e30, 1e30, -kInfinity}}, slopes).outputs[0], (Numbers{0.5, 0.5, 0}));
  }
}

TEST(Averages, ALoopThatTakesThemIsStillOneRoutine) {
  const Result result = run({{3e200, 4e200}}, [](const Xs& in) {
    return forLoop(3, in, [](X, const Xs& x) { return Xs{x[0] / op("norm", x) * op("mean", x)}; });
  });
  EXPECT_TRUE(isNear(result.outputs[0], {0.6 * 3.5e200 * 0.49, 0.8 * 3.5e200 * 0.49}));
  EXPECT_TRUE(loopsAreRoutines(result));
}

}  // namespace
}  // namespace gyre::sketch
