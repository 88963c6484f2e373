// Products whose factors are first copied into another order. Small whole numbers keep every sum exact.
#include "compilers.hpp"
#include "sketch_checks.hpp"

namespace gyre::sketch {
namespace {

Numbers entries(int count, int salt) {
  Numbers numbers;
  for (int place = 0; place < count; ++place) numbers.push_back((place * salt + place / 7) % 11 - 5);
  return numbers;
}

struct Product {
  int rows, depth, columns;
  bool transposesA = false, transposesB = false;
  /// The factor that is scaled anew on each trip. The other stays the same.
  size_t changing = 1;
};

/// Checks the sum of the product times each trip's index, and that a factor is copied before the loop or not
/// at all.
void expectRight(const Product& product, int trips, bool isCopied) {
  const auto& [rows, depth, columns, transposesA, transposesB, changing] = product;
  SCOPED_TRACE(core::text(rows, " x ", depth, " x ", columns, ", ", transposesA, transposesB));
  const Numbers a = entries(rows * depth, 3), b = entries(depth * columns, 5);
  Numbers expected(static_cast<size_t>(rows) * columns);
  for (int row = 0; row < rows; ++row) {
    for (int k = 0; k < depth; ++k) {
      const double scaled = a[transposesA ? k * rows + row : row * depth + k] * trips * (trips - 1) / 2;
      for (int column = 0; column < columns; ++column)
        expected[row * columns + column] +=
            scaled * b[transposesB ? column * depth + k : k * columns + column];
    }
  }

  const std::vector<Shape> shapes{transposesA ? Shape{depth, rows} : Shape{rows, depth},
                                  transposesB ? Shape{columns, depth} : Shape{depth, columns}};
  const GraphPtr graph = record(shapes, [&](const Xs& in) {
    return forLoop(trips, {zeros({product.rows, product.columns})}, [&](X trip, const Xs& total) {
      Xs factors = in;
      factors[product.changing] = factors[product.changing] * trip;
      if (product.transposesA) factors[0] = op("transpose", {factors[0]});
      if (product.transposesB) factors[1] = op("transpose", {factors[1]});
      return Xs{total[0] + op("matmul", factors)};
    });
  });
  std::vector<core::Tensor> inputs;
  inputs.push_back(tensor(a, shapes[0]));
  inputs.push_back(tensor(b, shapes[1]));
  const Result result = run(graph, inputs, core::testing::compilingDevice(32));
  EXPECT_EQ(result.outputs[0], expected);
  const size_t copy = std::min(result.plan.find("(%0)  # copy"), result.plan.find("(%1)  # copy"));
  EXPECT_EQ(copy != std::string::npos, isCopied) << result.plan;
  EXPECT_EQ(copy < result.plan.find("forLoop: up to"), isCopied) << result.plan;
}

TEST(Factors, AMatrixThatStaysTheSameIsTransposedOnce) {
  expectRight({.rows = 203, .depth = 13, .columns = 1}, 9, true);
  expectRight({.rows = 13, .depth = 203, .columns = 1, .transposesA = true}, 9, true);
  expectRight({.rows = 1, .depth = 203, .columns = 13, .changing = 0}, 9, true);
  expectRight({.rows = 7, .depth = 21, .columns = 30, .transposesB = true, .changing = 0}, 9, true);
}

TEST(Factors, NothingIsCopiedThatWouldNotRepayIt) {
  expectRight({.rows = 203, .depth = 13, .columns = 1, .changing = 0}, 9, false);
  expectRight({.rows = 203, .depth = 13, .columns = 1}, 3, false);
  expectRight({.rows = 40, .depth = 21, .columns = 30}, 9, false);
}

TEST(Factors, ALargeOneIsCutIntoPanels) {
  for (const bool transposesA : {false, true})
    expectRight({.rows = 129, .depth = 131, .columns = 272, .transposesA = transposesA, .changing = 0}, 2,
                true);
}

}  // namespace
}  // namespace gyre::sketch
