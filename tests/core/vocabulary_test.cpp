// What conformance rows cannot show of NumPy's everyday functions: their costs, and their derivatives where
// finite differences see nothing.
#include <algorithm>
#include <numeric>
#include <random>

#include "ops/contraction_order.hpp"
#include "sketch_checks.hpp"

namespace gyre::sketch {
namespace {

using Body = std::function<Xs(const Xs&)>;

/// On inputs that ascend from 0 to just under 1.
Result runOnShapes(const std::vector<Shape>& shapes, const Body& body) {
  std::vector<core::Tensor> inputs;
  for (const Shape& shape : shapes) {
    const auto count = static_cast<size_t>(shape.elements().value());
    inputs.push_back(tensor(ramp(count, 0, 1.0 / static_cast<double>(count)), shape));
  }
  return run(record(shapes, body), inputs);
}

X einsum(const std::string& subscripts, const Xs& operands) {
  return op("einsum", operands, Attrs().setText("subscripts", subscripts));
}

Result runEinsum(const std::string& subscripts, const std::vector<Shape>& shapes) {
  return runOnShapes(shapes, [&](const Xs& in) { return Xs{einsum(subscripts, in)}; });
}

Numbers gradientAt(const Numbers& x, const std::function<X(X)>& loss) {
  return run({x}, [&](const Xs& in) { return Xs{grad(in[0], loss)}; }).outputs[0];
}

/// The multiplications that an order takes, with a penalty for each entry stored, counted label by label.
double costOfOrder(std::vector<core::LabelSet> factors, const std::vector<core::Pairing>& order,
                   core::LabelSet result, const core::LabelSizes& sizes) {
  double cost = 0;
  for (const core::Pairing& pair : order) {
    const core::LabelSet involved =
        std::exchange(factors[pair.place], 0) | std::exchange(factors[pair.other], 0);
    factors[pair.place] = involved & std::accumulate(factors.begin(), factors.end(), result, std::bit_or());
    double products = 1, entries = 4;
    for (int label = 0; label < core::kLabelCount; ++label) {
      if ((involved >> label & 1) != 0) products *= sizes[label];
      if ((factors[pair.place] >> label & 1) != 0) entries *= sizes[label];
    }
    cost += products + entries;
  }
  return cost;
}

TEST(ContractionOrder, NoOrderOfFiveFactorsIsCheaper) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    core::LabelSizes sizes{};
    for (double& size : sizes) size = static_cast<double>(2 + random() % 30);
    std::vector<core::LabelSet> factors;
    while (factors.size() < 5) factors.push_back(random() & random() & 0xFF);
    // A label that only one factor has must be the result's, or it would have been summed over already.
    core::LabelSet once = 0, twice = 0;
    for (const core::LabelSet labels : factors) twice |= std::exchange(once, once | labels) & labels;
    const core::LabelSet result = once & (~twice | 1);

    double least = INFINITY;
    std::vector<core::Pairing> order;
    const auto tryAll = [&](const auto& self, unsigned gone) -> void {
      if (order.size() == 4) least = std::min(least, costOfOrder(factors, order, result, sizes));
      for (size_t other = 1; other < 5; ++other) {
        for (size_t place = 0; place < other; ++place) {
          if (((gone >> place | gone >> other) & 1) != 0) continue;
          order.push_back({place, other});
          self(self, gone | 1U << other);
          order.pop_back();
        }
      }
    };
    tryAll(tryAll, 0);
    EXPECT_EQ(costOfOrder(factors, core::contractionOrder(factors, result, sizes), result, sizes), least);
  }
}

TEST(ContractionOrder, ALongChainIsAppliedToItsVector) {
  constexpr int kMatrices = 40;
  core::LabelSizes sizes{};
  std::vector<core::LabelSet> factors;
  for (int label = 0; label <= kMatrices; ++label) {
    sizes[label] = 100 + label * 37 % 50;
    factors.push_back(core::LabelSet{label < kMatrices ? 3U : 1U} << label);
  }
  EXPECT_LT(costOfOrder(factors, core::contractionOrder(factors, 1, sizes), 1, sizes), kMatrices * 160 * 160);
}

TEST(Einsum, StoresNoMoreThanTheBestOrderOfProducts) {
  const std::vector<Shape> shapes{{300, 5}, {5, 300}, {300, 300}, {300, 5}};
  const Result byHand = runOnShapes(shapes, [](const Xs& in) {
    return Xs{op("matmul", {in[0], op("matmul", {op("matmul", {in[1], in[2]}), in[3]})})};
  });
  const Result result = runEinsum("ij,jk,kl,lm->im", shapes);
  EXPECT_TRUE(isNear(result.outputs[0], byHand.outputs[0]));
  EXPECT_LE(result.peakBytes, byHand.peakBytes + 20'000);
}

TEST(Einsum, ReadsALargeOperandWhereItLies) {
  const Shape large{40, 50, 60};
  const uint64_t baseline = runEinsum("abc->", {large}).peakBytes;
  for (const auto& [subscripts, other] :
       std::vector<std::pair<std::string, Shape>>{{"abc,cd->abd", {60, 2}},
                                                  {"abc,ad->dbc", {40, 2}},
                                                  {"abc,db->adc", {2, 50}},
                                                  {"abc,dbc->da", {2, 50, 60}},
                                                  {"abc,abd->adc", {40, 50, 2}},
                                                  {"abc,b->ac", {50}}}) {
    EXPECT_LT(runEinsum(subscripts, {large, other}).peakBytes, baseline + 40 * 50 * 60 * 8 / 2) << subscripts;
  }
}

TEST(Diagonals, CostTheirOwnEntries) {
  const Result result = runOnShapes({{200, 3, 200}}, [](const Xs& in) {
    return Xs{op("trace", in, Attrs().setInteger("axis2", 2)), einsum("iji->ij", in)};
  });
  EXPECT_LE(result.elements(), 3 * 600);
}

TEST(Histogram, TakesMemoryForTheEntriesAndTheBinsButNotForBoth) {
  for (const bool hasEdges : {false, true}) {
    const Result result = runOnShapes({{20'000}, {1001}}, [&](const Xs& in) {
      const Attrs attrs = hasEdges ? Attrs().setValue("bins", in[1]) : Attrs().setInteger("bins", 1000);
      return xsOf(builder().applyAll("histogram", {in[0]}, attrs));
    });
    EXPECT_NEAR(std::accumulate(result.outputs[0].begin(), result.outputs[0].end(), 0.0), 20'000, 20);
    EXPECT_LT(result.peakBytes, 20'000 * 8 * 8);
  }
}

TEST(Histogram, TakesItsCountOfBinsFromAnOpenSize) {
  const GraphPtr graph = record({{core::Size::open()}}, [](const Xs& in) {
    const X count = op("dim", in, Attrs().setInteger("axis", 0));
    return xsOf(builder().applyAll("histogram", {in[0]}, Attrs().setValue("bins", count)));
  });
  std::vector<core::Tensor> inputs;
  inputs.push_back(tensor({0, 3, 0.5}));
  EXPECT_EQ(run(graph, inputs).outputs, (Outputs{{2, 0, 1}, {0, 1, 2, 3}}));
}

TEST(Interp, ALookUpInALoopCostsItsReadsForwardAndBackward) {
  constexpr int kTrips = 100;
  const auto workFor = [](int64_t points, int trips) {
    const auto body = [&](const Xs& in) {
      return Xs{grad(in[1], [&](X values) {
        return forLoop(trips, {0.3}, [&](X, const Xs& state) {
          return Xs{op("interp", {state[0] * 0.9 + 0.05, in[0], values})};
        })[0];
      })};
    };
    return runOnShapes({{points}, {points}}, body).elements();
  };
  const auto ofTrips = [&](int64_t points) { return workFor(points, 2 * kTrips) - workFor(points, kTrips); };
  EXPECT_LE(ofTrips(1 << 16), 2 * ofTrips(1 << 8));
}

TEST(Interp, HasTheSlopeOfTheNextIntervalAtAPointAndNoneOutside) {
  const auto slopes = [](const Xs& in) {
    return Xs{grad(in[0], [&](X x) { return op("sum", {op("interp", {x, in[1], in[2]})}); })};
  };
  EXPECT_EQ(run({{-INFINITY, -1, 0, 1, 3, 4, INFINITY}, {0, 1, 3}, {0, 2, 1}}, slopes).outputs[0],
            (Numbers{0, 0, 2, -0.5, -0.5, 0, 0}));
}

TEST(Cumprod, HasExactSlopesBesideAZeroThoughLaterRunsOverflow) {
  Numbers x(12, 1e100);
  x[0] = 0;
  const Numbers slopes = gradientAt(x, [](X y) { return op("sum", {op("cumprod", {y})}); });
  EXPECT_EQ(slopes[0], INFINITY);
  EXPECT_EQ(Numbers(slopes.begin() + 1, slopes.end()), Numbers(11, 0));
}

TEST(Spreads, HaveSlopesAtEveryScaleAndNoneWhereAllEntriesAreEqual) {
  const auto deviation = [](X x) { return op("std", {x}); };
  EXPECT_EQ(gradientAt(Numbers(7, 0.1), deviation), Numbers(7, 0));
  for (const double scale : {1e-300, 1.0, 1e300})
    EXPECT_TRUE(isNear(gradientAt({scale, 3 * scale}, deviation), {-0.5, 0.5}, 1e-15)) << scale;
  // The mean, 2^53 + 2/3, is rounded by a third of the spread.
  EXPECT_TRUE(isNear(gradientAt({0x1p53, 0x1p53, 0x1p53 + 2}, [](X x) { return op("var", {x}); }),
                     {-4.0 / 9, -4.0 / 9, 8.0 / 9}, 1e-15));
}

TEST(Softmax, SlopesDoNotCancelBesideADominantTerm) {
  const double share = std::exp(-60.0);
  for (const char* name : {"softmax", "logSoftmax"}) {
    const Numbers slopes = gradientAt({5, -55, -INFINITY}, [&](X x) {
      return op("take", {op(name, {x}), 0}) / share;
    });
    EXPECT_TRUE(isNear(slopes, {1, -1, 0}, 1e-14)) << name;
  }
}

}  // namespace
}  // namespace gyre::sketch
