#include <algorithm>
#include <numeric>

#include "cpu_harness.hpp"

namespace gyre::core::testing {
namespace {

const std::vector kInexact{DType::float32, DType::float64, DType::complex64, DType::complex128};

double epsilonOf(DType dtype) { return isDouble(dtype) ? 0x1p-52 : 0x1p-23; }

int64_t product(const std::vector<int64_t>& sizes) { return Shape::of(sizes).elements().value(); }

/// By counting through the axes, as NumPy's broadcasting is defined.
int64_t entryOf(const Batch& batch, size_t operand, int64_t entry) {
  int64_t found = 0;
  int64_t stride = 1;
  for (size_t axis = batch.shape.size(); axis-- > 0; entry /= batch.shape[axis]) {
    if (batch.operands[operand][axis] != 1) found += entry % batch.shape[axis] * stride;
    stride *= batch.operands[operand][axis];
  }
  return found;
}

const Batch kAlone{{}, {{}, {}}};
const std::vector<Batch> kBatches{{{3}, {{3}, {3}}},
                                  {{3}, {{3}, {1}}},
                                  {{3}, {{1}, {3}}},
                                  {{3, 2}, {{3, 1}, {1, 2}}},
                                  {{3, 2, 2}, {{3, 1, 2}, {1, 2, 2}}}};

/// The result, with a lane count only for the entries that it covers.
Numbers compute(const Work& work, DType dtype, const std::vector<Numbers>& operands, int64_t elements,
                std::optional<int32_t> lanes = {}, std::shared_ptr<const Device> device = deviceUnderTest()) {
  Workbench bench(std::move(device));
  std::vector<Address> inputs;
  for (const Numbers& operand : operands) inputs.push_back(bench.buffer(pack(dtype, operand)));
  const Address result = bench.buffer(pack(dtype, Numbers(static_cast<size_t>(elements), 77)));
  bench.add(work, inputs, {result}, lanes ? std::optional(bench.integer(*lanes)) : std::nullopt);
  bench.run();
  for (size_t index = 0; index < inputs.size(); ++index) {
    EXPECT_TRUE(bench.read<std::byte>(inputs[index]) == pack(dtype, operands[index])) << "an input changed";
  }
  return unpack(dtype, bench.read<std::byte>(result));
}

void checkMatmul(const MatmulWork& work, std::optional<int32_t> lanes = {}) {
  SCOPED_TRACE(text(work.dtype, " ", Shape::of(work.batch.shape), " ", work.rows, "x", work.depth, "x",
                    work.columns, " transposed ", work.transposeA, work.transposeB));
  const int64_t entries = product(work.batch.shape);
  const Numbers a = randomElements(work.dtype, product(work.batch.operands[0]) * work.rows * work.depth, 1);
  const Numbers b =
      randomElements(work.dtype, product(work.batch.operands[1]) * work.depth * work.columns, 2);
  const Numbers actual = compute(work, work.dtype, {a, b}, entries * work.rows * work.columns, lanes);
  Numbers expected;
  for (int64_t entry = 0; entry < (lanes ? entries / work.batch.shape[0] * *lanes : entries); ++entry) {
    const Numbers one =
        referenceProduct(work, a.data() + entryOf(work.batch, 0, entry) * work.rows * work.depth,
                         b.data() + entryOf(work.batch, 1, entry) * work.depth * work.columns);
    expected.insert(expected.end(), one.begin(), one.end());
  }
  expected.resize(actual.size(), 77);
  const double tolerance =
      isInexact(work.dtype) ? 2 * epsilonOf(work.dtype) * static_cast<double>(work.depth + 1) : 0;
  EXPECT_LE(largestDifference(actual, expected), tolerance);
}

TEST(Matmul, MatchesPlainLoopsInEveryShapeAndLayout) {
  const std::vector<std::array<int64_t, 3>> shapes{{1, 1, 1},   {2, 3, 4},   {3, 0, 2},   {1, 200, 1},
                                                   {37, 29, 1}, {1, 29, 37}, {19, 1, 23}, {200, 1, 1},
                                                   {1, 1, 200}, {17, 31, 29}};
  for (const DType dtype :
       {DType::int32, DType::float32, DType::float64, DType::complex64, DType::complex128}) {
    for (const auto& [rows, depth, columns] : shapes) {
      for (int layout = 0; layout < 4; ++layout) {
        checkMatmul({dtype, kAlone, rows, depth, columns, (layout & 1) != 0, (layout & 2) != 0});
      }
    }
  }
}

TEST(Matmul, CrossesTileEdges) {
  for (const DType dtype : kInexact) {
    checkMatmul({dtype, kAlone, 259, 5, 389, true, false});
    checkMatmul({dtype, kAlone, 9, 530, 11, false, true});
    checkMatmul({dtype, kAlone, 1, 17000, 2, false, dtype == DType::float32});
  }
}

TEST(Matmul, BroadcastsBatchesAndStopsAtTheLaneCount) {
  for (const Batch& batch : kBatches) {
    for (int layout = 0; layout < 4; ++layout) {
      for (const auto& [rows, columns] : {std::pair{9, 7}, {9, 1}, {1, 7}}) {
        const MatmulWork work{DType::complex64, batch, rows, 11, columns, (layout & 1) != 0,
                              (layout & 2) != 0};
        checkMatmul(work);
        checkMatmul(work, layout % 3);
      }
    }
  }
}

TEST(Solve, LeavesASmallResidual) {
  const auto check = [](const SolveWork& work) {
    SCOPED_TRACE(text(work.dtype, " ", work.size, "x", work.columns));
    const int64_t square = work.size * work.size;
    const int64_t side = work.size * work.columns;
    Numbers a = randomElements(work.dtype, product(work.batch.operands[0]) * square, 3);
    if (work.size > 1) a[0] = 0;  // only pivoting gets past this
    const Numbers b = randomElements(work.dtype, product(work.batch.operands[1]) * side, 4);
    const Numbers x = compute(work, work.dtype, {a, b}, product(work.batch.shape) * side);
    const double scale = 1 + largestDifference(x, Numbers(x.size()));
    for (int64_t entry = 0; entry < product(work.batch.shape); ++entry) {
      const Numbers back =
          referenceProduct({work.dtype, {}, work.size, work.size, work.columns},
                           a.data() + entryOf(work.batch, 0, entry) * square, x.data() + entry * side);
      const auto first = b.begin() + entryOf(work.batch, 1, entry) * side;
      EXPECT_LE(largestDifference(back, {first, first + side}),
                4 * epsilonOf(work.dtype) * static_cast<double>(work.size) * scale);
    }
  };
  for (const DType dtype : kInexact) {
    for (const int64_t size : {1, 2, 8, 16, 17, 70}) {
      for (const int64_t columns : {1, 5}) check({dtype, kAlone, size, columns});
    }
  }
  for (const Batch& batch : kBatches) {
    check({DType::complex128, batch, 19, 2});
    check({DType::float64, batch, 5, 2});
  }
}

TEST(Solve, GivesNoFiniteAnswerForASingularMatrix) {
  const Numbers x =
      compute(SolveWork{DType::float64, kAlone, 2, 1}, DType::float64, {{1, 2, 2, 4}, {1, 1}}, 2);
  EXPECT_FALSE(std::isfinite(x[0].real()));
  EXPECT_FALSE(std::isfinite(x[1].real()));
}

/// The matrix that a triangle or factors stand for.
Numbers matrixOf(const SolveWork& work, const std::complex<double>* stored, const int32_t* pivots) {
  const auto size = static_cast<size_t>(work.size);
  const auto triangle = [&](bool lower, bool unit) {
    Numbers kept(stored, stored + size * size);
    for (size_t index = 0; index < kept.size(); ++index) {
      const size_t row = index / size, column = index % size;
      if (row == column ? unit : (column < row) != lower) kept[index] = row == column ? 1 : 0;
    }
    return kept;
  };
  if (work.given == SolveWork::Given::triangle) return triangle(work.form.lower, work.form.unitDiagonal);
  Numbers matrix = referenceProduct({work.dtype, {}, work.size, work.size, work.size},
                                    triangle(true, true).data(), triangle(false, false).data());
  for (int64_t row = work.size; row-- > 0;) {
    if (pivots[row] == row || pivots[row] < 0 || pivots[row] >= work.size) continue;
    std::swap_ranges(matrix.begin() + row * work.size, matrix.begin() + (row + 1) * work.size,
                     matrix.begin() + pivots[row] * work.size);
  }
  return matrix;
}

void checkSubstitution(SolveWork work) {
  SCOPED_TRACE(text(work.dtype, " ", work.size, "x", work.columns, " ", work.description(), " ",
                    work.form.lower, work.form.transposed, work.form.unitDiagonal));
  const int64_t square = work.size * work.size, side = work.size * work.columns;
  const int64_t matrices = product(work.batch.operands[0]), entries = product(work.batch.shape);
  Numbers a = randomElements(work.dtype, matrices * square, 3);
  for (size_t index = 0; index < a.size(); ++index)
    a[index] = static_cast<int64_t>(index) % square % (work.size + 1) == 0 ? 2.0 : a[index] / 8.0;
  std::vector<int32_t> pivots(static_cast<size_t>(matrices * work.size));
  // Some name no row.
  for (size_t index = 0; index < pivots.size(); ++index)
    pivots[index] =
        index % 5 == 4 ? INT32_MIN : static_cast<int32_t>(index * 7 % static_cast<size_t>(work.size + 2));
  const Numbers b = randomElements(work.dtype, product(work.batch.operands[1]) * side, 4);

  Workbench bench;
  std::vector inputs{bench.buffer(pack(work.dtype, a)), bench.buffer(pack(work.dtype, b))};
  if (work.given == SolveWork::Given::factors) {
    inputs.push_back(bench.buffer(pivots));
    work.batch.operands.push_back(work.batch.operands[0]);
  }
  const Address result = bench.buffer(pack(work.dtype, Numbers(static_cast<size_t>(entries * side))));
  bench.add(work, inputs, {result});
  bench.run();
  const Numbers x = unpack(work.dtype, bench.read<std::byte>(result));
  for (int64_t entry = 0; entry < entries; ++entry) {
    const int64_t own = entryOf(work.batch, 0, entry);
    const Numbers matrix = matrixOf(work, a.data() + own * square, pivots.data() + own * work.size);
    const Numbers back =
        referenceProduct({work.dtype, {}, work.size, work.size, work.columns, work.form.transposed},
                         matrix.data(), x.data() + entry * side);
    const auto first = b.begin() + entryOf(work.batch, 1, entry) * side;
    EXPECT_LE(largestDifference(back, {first, first + side}), 16 * epsilonOf(work.dtype));
  }
}

TEST(Solve, TakesEveryFormOfTriangleAndOfFactors) {
  using enum SolveWork::Given;
  for (const DType dtype : kInexact) {
    for (const auto& [size, columns] : {std::pair{3, 2}, {17, 87}, {50, 1}}) {
      for (int form = 0; form < 8; ++form)
        checkSubstitution(
            {dtype, kAlone, size, columns, triangle, {(form & 1) != 0, (form & 2) != 0, form >= 4}});
      for (const bool transposed : {false, true})
        checkSubstitution({dtype, kAlone, size, columns, factors, {.transposed = transposed}});
    }
  }
  for (const Batch& batch : kBatches) {
    for (const int64_t size : {4, 70}) checkSubstitution({DType::float64, batch, size, 30, factors});
  }
}

TEST(Lu, GivesBackTheRowsInTheOrderThatItNames) {
  for (const DType dtype : kInexact) {
    for (const auto& [rows, columns] :
         {std::pair{1, 1}, {5, 3}, {3, 20}, {16, 16}, {70, 70}, {67, 33}, {33, 67}}) {
      SCOPED_TRACE(text(dtype, " ", rows, "x", columns));
      const LuWork work{dtype, {{}, {{}}}, rows, columns};
      const int64_t depth = work.pivots();
      Numbers a = randomElements(dtype, int64_t{rows} * columns, 8);
      for (size_t index = 1; index < a.size(); index += static_cast<size_t>(columns)) a[index] = 0;
      Workbench bench;
      const std::vector outputs{bench.buffer(pack(dtype, Numbers(a.size()))),
                                bench.buffer(std::vector<int32_t>(static_cast<size_t>(depth))),
                                bench.buffer(std::vector<int32_t>(static_cast<size_t>(rows)))};
      bench.add(work, {bench.buffer(pack(dtype, a))}, outputs);
      bench.run();

      const Numbers lu = unpack(dtype, bench.read<std::byte>(outputs[0]));
      Numbers lower, upper, permuted;
      for (int64_t index = 0; index < int64_t{rows} * columns; ++index) {
        const int64_t row = index / columns, column = index % columns;
        const std::complex<double> entry = lu[static_cast<size_t>(index)];
        if (column < depth) lower.push_back(column < row ? entry : column == row ? 1.0 : 0.0);
        if (row < depth) upper.push_back(column < row ? 0.0 : entry);
      }
      EXPECT_LE(largestDifference(lower, Numbers(lower.size())), isComplex(dtype) ? 1.5 : 1);
      std::vector<int32_t> order(static_cast<size_t>(rows));
      std::iota(order.begin(), order.end(), 0);
      size_t turn = 0;
      for (const int32_t pivot : bench.read<int32_t>(outputs[1]))
        std::swap(order[turn++], order.at(static_cast<size_t>(pivot)));
      EXPECT_EQ(bench.read<int32_t>(outputs[2]), order);
      for (const ptrdiff_t row : order)
        permuted.insert(permuted.end(), a.begin() + row * columns, a.begin() + (row + 1) * columns);
      EXPECT_LE(
          largestDifference(referenceProduct({dtype, {}, rows, depth, columns}, lower.data(), upper.data()),
                            permuted),
          2 * epsilonOf(dtype) * static_cast<double>(depth));
    }
  }
}

TEST(Determinant, OfThreeByThreeIsTheSameAloneAndInABatch) {
  constexpr int64_t kCount = 150;
  for (const DType dtype : {DType::float32, DType::float64}) {
    Numbers a = randomElements(dtype, 9 * kCount, 9);
    std::fill_n(a.begin() + 9 * 20, 9, 0);
    const Numbers all = compute(DeterminantWork{dtype, {{kCount}, {{kCount}}}, 3}, dtype, {a}, kCount);
    for (size_t entry = 0; entry < kCount; ++entry) {
      const std::complex<double>* m = &a[9 * entry];
      const auto sarrus = m[0] * (m[4] * m[8] - m[5] * m[7]) - m[1] * (m[3] * m[8] - m[5] * m[6]) +
                          m[2] * (m[3] * m[7] - m[4] * m[6]);
      EXPECT_LE(std::abs(all[entry] - sarrus), 8 * epsilonOf(dtype));
      EXPECT_EQ(all[entry], compute(DeterminantWork{dtype, {{}, {{}}}, 3}, dtype, {{m, m + 9}}, 1)[0]);
    }
  }
}

TEST(Cholesky, RecoversAKnownFactorFromTheLowerTriangle) {
  for (const DType dtype : kInexact) {
    for (const size_t size : {1U, 3U, 16U, 17U, 70U, 150U}) {
      const auto length = static_cast<int64_t>(size);
      Numbers factor = randomElements(dtype, length * length, 5);
      Numbers conjugated(factor.size());
      for (size_t index = 0; index < factor.size(); ++index) {
        if (index % size >= index / size) factor[index] = index % size == index / size ? 8 : 0;
        conjugated[index] = std::conj(factor[index]);
      }
      Numbers a = referenceProduct({dtype, {}, length, length, length, false, true}, factor.data(),
                                   conjugated.data());
      for (size_t index = 0; index < a.size(); ++index) {
        if (index % size > index / size) a[index] = -1000;
      }
      const Numbers actual = compute(CholeskyWork{dtype, {{}, {{}}}, length}, dtype, {a}, length * length);
      // The diagonal of `a` grows with the size, and its rounding with it.
      const double epsilons = size <= 70 ? 64 : 2 * static_cast<double>(size);
      EXPECT_LE(largestDifference(actual, factor), epsilons * epsilonOf(dtype))
          << nameOf(dtype) << " " << size;
    }
  }
}

TEST(Cholesky, GivesNaNOnlyForTheMatrixThatIsNotDefinite) {
  const Numbers l =
      compute(CholeskyWork{DType::float32, {{2}, {{2}}}, 2}, DType::float32, {{1, 2, 2, 1, 4, 2, 2, 10}}, 8);
  EXPECT_TRUE(std::isnan(l[0].real()) && std::isnan(l[2].real()) && std::isnan(l[3].real()));
  EXPECT_EQ(l[1], 0.0);
  EXPECT_EQ(Numbers(l.begin() + 4, l.end()), (Numbers{2, 0, 1, 3}));
}

TEST(LinearAlgebraThreads, GiveTheSameBits) {
  constexpr DType kType = DType::float32;
  const Batch many{{40}, {{40}, {40}}};
  const Numbers a = randomElements(kType, 300 * 300, 6);
  const Numbers b = randomElements(kType, 300 * 300, 7);
  const auto check = [&](const Work& work, const std::vector<Numbers>& operands) {
    const auto workers = std::make_shared<ShuffledWorkers>();
    EXPECT_TRUE(compute(work, kType, operands, 300 * 300, {}, makeCpuDevice()) ==
                compute(work, kType, operands, 300 * 300, {}, makeCpuDevice({.workers = workers})));
    EXPECT_GT(workers->parallelRuns, 0);
  };
  check(MatmulWork{kType, kAlone, 300, 300, 300}, {a, b});
  check(MatmulWork{kType, many, 40, 40, 40}, {a, b});
  check(SolveWork{kType, many, 40, 40}, {a, b});
  check(SolveWork{kType, {{1000}, {{1000}, {1000}}}, 7, 3}, {a, b});
  check(DeterminantWork{kType, {{200}, {{200}}}, 20, true}, {a});
  check(TridiagonalWork{kType, {{300}, {{300}, {300}, {300}, {300}}}, 300}, {a, b, a, b});
  check(SolveWork{kType, kAlone, 100, 900}, {a, b});
}

}  // namespace
}  // namespace gyre::core::testing
