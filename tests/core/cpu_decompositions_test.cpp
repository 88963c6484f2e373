// Residuals and orthogonality of the decompositions, on matrices that are too large or too hard for the
// conformance table.
#include <functional>
#include <numbers>

#include "cpu/decompose/decompose.hpp"
#include "cpu_harness.hpp"

namespace gyre::core::testing {
namespace {

using Number = std::complex<double>;

struct Matrix {
  int rows, columns;
  Numbers entries = Numbers(static_cast<size_t>(rows * columns));

  Number& operator()(int row, int column) { return entries[row * columns + column]; }
  Number operator()(int row, int column) const { return entries[row * columns + column]; }
};

Matrix tabulated(int rows, int columns, const std::function<Number(int, int)>& entry) {
  Matrix matrix{rows, columns};
  for (int index = 0; index < rows * columns; ++index)
    matrix.entries[index] = entry(index / columns, index % columns);
  return matrix;
}

/// On plain doubles, as tests are not optimised.
Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix product{a.rows, b.columns};
  for (int i = 0; i < a.rows; ++i) {
    auto* const sums = reinterpret_cast<double*>(&product(i, 0));
    const auto* terms = reinterpret_cast<const double*>(b.entries.data());
    for (int k = 0; k < a.columns; ++k) {
      const double re = a(i, k).real(), im = a(i, k).imag();
      for (int j = 0; j < 2 * b.columns; j += 2, terms += 2) {
        sums[j] += re * terms[0] - im * terms[1];
        sums[j + 1] += re * terms[1] + im * terms[0];
      }
    }
  }
  return product;
}

Matrix adjoint(const Matrix& a) {
  return tabulated(a.columns, a.rows, [&](int i, int j) { return std::conj(a(j, i)); });
}

Matrix diagonal(int rows, int columns, const Numbers& values) {
  return tabulated(rows, columns, [&](int i, int j) { return i == j ? values[i] : 0; });
}

double largest(const Matrix& a) { return largestDifference(a.entries, Numbers(a.entries.size())); }

/// The results of a batch of these matrices, each result's entries end to end.
std::vector<Numbers> decompose(Decomposition kind, VectorSet wanted, DType dtype,
                               const std::vector<Matrix>& batch,
                               std::shared_ptr<const Device> device = deviceUnderTest()) {
  const int rows = batch[0].rows, columns = batch[0].columns, size = std::min(rows, columns);
  const int left = wanted == VectorSet::complete ? rows : size,
            right = wanted == VectorSet::complete ? columns : size;
  const DType ofVectors = kind == Decomposition::eig ? complexOf(dtype) : dtype;
  std::vector<std::pair<DType, int>> results{{kind == Decomposition::eig ? ofVectors : realOf(dtype), size}};
  if (kind == Decomposition::qr) {
    results = {{dtype, rows * left}, {dtype, left * columns}};
  } else if (wanted != VectorSet::none) {
    if (kind == Decomposition::svd) results.insert(results.begin(), {dtype, rows * left});
    results.emplace_back(ofVectors, right * columns);
  }

  Numbers entries;
  for (const Matrix& matrix : batch)
    entries.insert(entries.end(), matrix.entries.begin(), matrix.entries.end());
  Workbench bench(std::move(device));
  const Address input = bench.buffer(pack(dtype, entries));
  std::vector<Address> outputs;
  for (const auto& [type, count] : results)
    outputs.push_back(bench.buffer(pack(type, Numbers(count * batch.size(), 77))));
  const auto count = static_cast<int64_t>(batch.size());
  bench.add(DecompositionWork{kind, wanted, dtype, {{count}, {{count}}}, rows, columns}, {input}, outputs);
  bench.run();
  std::vector<Numbers> found;
  for (size_t index = 0; index < results.size(); ++index)
    found.push_back(unpack(results[index].first, bench.read<std::byte>(outputs[index])));
  return found;
}

Matrix randomMatrix(DType dtype, int rows, int columns, uint32_t seed = 1) {
  return {rows, columns, randomElements(dtype, int64_t{rows} * columns, seed)};
}

Matrix hermitianFromLower(const Matrix& a) {
  return tabulated(a.rows, a.rows, [&](int i, int j) {
    return i == j ? a(i, i).real() : i > j ? a(i, j) : std::conj(a(j, i));
  });
}

std::vector<std::pair<const char*, Matrix>> hardMatrices(DType dtype, int rows, int columns) {
  const Matrix noise = randomMatrix(dtype, rows, columns);
  const double last = std::max(rows, columns), reach = isDouble(dtype) ? 1e300 : 1e30;
  const auto each = [&](const std::function<Number(int, int)>& entry) {
    return tabulated(rows, columns, entry);
  };
  const auto graded = [&](double span, bool rises) {
    return each([&](int i, int j) {
      return noise(i, j) * std::pow(span, (rises ? 2 * last - i - j : i + j) / 2 / last);
    });
  };
  return {
      {"random", noise},
      {"zero", Matrix{rows, columns}},
      {"ones", each([](int, int) { return 1; })},
      {"of rank 2", randomMatrix(dtype, rows, 2, 2) * randomMatrix(dtype, 2, columns, 3)},
      {"huge", each([&](int i, int j) { return noise(i, j) * reach; })},
      {"tiny", each([&](int i, int j) { return noise(i, j) / reach; })},
      {"graded", graded(1e-18, false)},
      {"graded upwards", graded(1 / reach, true)},
      {"clustered", each([&](int i, int j) { return noise(i, j) * 1e-15 + (i == j ? 1.0 : 0.0); })},
      {"Hilbert's", each([](int i, int j) { return 1.0 / (i + j + 1); })},
      {"Wilkinson's",
       each([&](int i, int j) { return i == j ? std::abs(i - rows / 2) : std::abs(i - j) == 1; })},
      {"hollow",
       each([](int i, int j) { return std::abs(i - j) == 1 ? std::pow(1e-9, std::min(i, j) % 5) : 0; })},
      {"a shift", each([](int i, int j) { return j == i + 1; })},
      {"a cycle", each([&](int i, int j) { return i == (j + 1) % rows; })},
      {"sparse", each([&](int i, int j) { return std::round(noise(i, j).real() * 0.6); })},
  };
}

class Decompositions : public ::testing::TestWithParam<DType> {
 protected:
  static constexpr int kLarge = 10000;
  using Check = std::function<void(const Matrix&)>;

  void forHardMatrices(const std::vector<std::pair<int, int>>& shapes, const Check& check) {
    for (const auto& [rows, columns] : shapes) {
      // Single precision only changes how entries are read and written.
      if (rows * columns > kLarge && !isDouble(dtype_)) continue;
      // A residual is measured against an entry of A, which may be smaller than its norm by the size.
      tolerance_ = (isDouble(dtype_) ? 0x1p-52 * 4 : 0x1p-23) * (4 + std::max(rows, columns));
      for (const auto& [name, matrix] : hardMatrices(dtype_, rows, columns)) {
        SCOPED_TRACE(text(name, ", ", rows, " by ", columns));
        check({rows, columns, unpack(dtype_, pack(dtype_, matrix.entries))});
        // The rest take the same paths through the blocks.
        if (rows * columns > kLarge) break;
      }
    }
  }

  void expectNear(const Matrix& actual, const Matrix& expected, double scale) const {
    EXPECT_LE(largestDifference(actual.entries, expected.entries), tolerance_ * scale);
  }
  void expectOrthonormal(const Matrix& q) const {
    expectNear(adjoint(q) * q, diagonal(q.columns, q.columns, Numbers(q.columns, 1)), 1);
  }

  const DType dtype_ = GetParam();
  double tolerance_ = 0;
};

const std::vector<std::pair<int, int>> kSquares{{1, 1}, {2, 2}, {3, 3},   {5, 5},
                                                {8, 8}, {9, 9}, {41, 41}, {165, 165}};
const std::vector<std::pair<int, int>> kRectangles{{1, 1},   {1, 5},   {2, 2},   {7, 3},     {6, 8},
                                                   {41, 41}, {50, 37}, {12, 70}, {170, 131}, {99, 260}};

bool byRealPart(Number a, Number b) { return a.real() < b.real(); }

TEST_P(Decompositions, Qr) {
  forHardMatrices(kRectangles, [&](const Matrix& a) {
    for (const VectorSet wanted : {VectorSet::reduced, VectorSet::complete}) {
      const std::vector<Numbers> found = decompose(Decomposition::qr, wanted, dtype_, {a});
      const int inner = static_cast<int>(found[0].size()) / a.rows;
      const Matrix q{a.rows, inner, found[0]}, r{inner, a.columns, found[1]};
      expectOrthonormal(q);
      expectNear(q * r, a, largest(a));
      expectNear(r, tabulated(inner, a.columns, [&](int i, int j) { return i > j ? 0 : r(i, j); }), 0);
    }
  });
}

TEST_P(Decompositions, Eigh) {
  forHardMatrices(kSquares, [&](const Matrix& a) {
    const std::vector<Numbers> found = decompose(Decomposition::eigh, VectorSet::reduced, dtype_, {a});
    const Matrix v{a.rows, a.rows, found[1]}, whole = hermitianFromLower(a);
    expectOrthonormal(v);
    expectNear(v * diagonal(a.rows, a.rows, found[0]) * adjoint(v), whole, largest(whole));
    EXPECT_TRUE(std::is_sorted(found[0].begin(), found[0].end(), byRealPart));
    EXPECT_TRUE(decompose(Decomposition::eigh, VectorSet::none, dtype_, {a})[0] == found[0]);
  });
}

TEST_P(Decompositions, Svd) {
  forHardMatrices(kRectangles, [&](const Matrix& a) {
    for (const VectorSet wanted : {VectorSet::reduced, VectorSet::complete}) {
      const std::vector<Numbers> found = decompose(Decomposition::svd, wanted, dtype_, {a});
      const Matrix u{a.rows, static_cast<int>(found[0].size()) / a.rows, found[0]};
      const Matrix vh{static_cast<int>(found[2].size()) / a.columns, a.columns, found[2]};
      expectOrthonormal(u);
      expectOrthonormal(adjoint(vh));
      expectNear(u * diagonal(u.columns, vh.rows, found[1]) * vh, a, largest(a));
      EXPECT_TRUE(std::is_sorted(found[1].rbegin(), found[1].rend(), byRealPart));
      EXPECT_GE(found[1].back().real(), 0);
      if (wanted == VectorSet::reduced) {
        EXPECT_TRUE(decompose(Decomposition::svd, VectorSet::none, dtype_, {a})[0] == found[1]);
      }
    }
  });
}

TEST_P(Decompositions, Eig) {
  forHardMatrices(kSquares, [&](const Matrix& a) {
    const std::vector<Numbers> found = decompose(Decomposition::eig, VectorSet::reduced, dtype_, {a});
    const Matrix v{a.rows, a.rows, found[1]}, overlaps = adjoint(v) * v;
    expectNear(a * v, v * diagonal(a.rows, a.rows, found[0]), largest(a));
    Number excessOfTrace = 0;
    for (int k = 0; k < a.rows; ++k) {
      EXPECT_NEAR(overlaps(k, k).real(), 1, tolerance_);
      excessOfTrace += a(k, k) - found[0][k];
      if (!isComplex(dtype_) && found[0][k].imag() > 0) {
        EXPECT_EQ(found[0].at(k + 1), std::conj(found[0][k]));
      }
    }
    EXPECT_LE(std::abs(excessOfTrace), tolerance_ * largest(a) * std::sqrt(a.rows));
    EXPECT_TRUE(decompose(Decomposition::eig, VectorSet::none, dtype_, {a})[0] == found[0]);
  });
}

constexpr Decomposition kKinds[] = {Decomposition::qr, Decomposition::eigh, Decomposition::svd,
                                    Decomposition::eig};

TEST_P(Decompositions, EachMatrixOfABatchGivesWhatItWouldAlone) {
  for (const int size : {1, 4, 10}) {
    std::vector<Matrix> batch;
    for (const auto& [name, matrix] : hardMatrices(dtype_, size, size)) batch.push_back(matrix);
    batch[3](size - 1, 0) = NAN;
    batch[9](0, 0) = -INFINITY;
    for (const Decomposition kind : kKinds) {
      const std::vector<Numbers> together = decompose(kind, VectorSet::reduced, dtype_, batch);
      for (size_t entry = 0; entry < batch.size(); ++entry) {
        SCOPED_TRACE(text("kind ", static_cast<int>(kind), ", size ", size, ", entry ", entry));
        const std::vector<Numbers> alone = decompose(kind, VectorSet::reduced, dtype_, {batch[entry]});
        for (size_t result = 0; result < alone.size(); ++result) {
          const Number* const part = together[result].data() + entry * alone[result].size();
          EXPECT_TRUE(std::equal(alone[result].begin(), alone[result].end(), part, [&](Number a, Number b) {
            return entry == 3 || entry == 9 ? std::isnan(a.real()) && std::isnan(b.real()) : a == b;
          }));
        }
      }
    }
  }
}

TEST_P(Decompositions, GiveTheSameBitsOnThreads) {
  for (const auto& [count, size] : {std::pair{1, 300}, {2, 50}, {40, 12}, {1001, 3}}) {
    std::vector<Matrix> batch;
    for (int entry = 0; entry < count; ++entry) batch.push_back(randomMatrix(dtype_, size, size, entry + 1));
    for (const Decomposition kind : kKinds) {
      if (count == 1 && (kind == Decomposition::eig || !isDouble(dtype_))) continue;
      const auto workers = std::make_shared<ShuffledWorkers>();
      EXPECT_TRUE(decompose(kind, VectorSet::reduced, dtype_, batch, makeCpuDevice()) ==
                  decompose(kind, VectorSet::reduced, dtype_, batch, makeCpuDevice({.workers = workers})));
      EXPECT_GT(workers->parallelRuns, 0) << count << " of size " << size;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Decompositions,
                         ::testing::Values(DType::float32, DType::float64, DType::complex64,
                                           DType::complex128),
                         [](const auto& type) { return std::string(nameOf(type.param)); });

// D A inv(D) has the eigenvalues of the second difference, however uneven D is.
TEST(Eigenvalues, SurviveABadScaling) {
  constexpr int kSize = 6;
  const Matrix a = tabulated(kSize, kSize, [](int i, int j) {
    return std::abs(i - j) > 1 ? 0 : i == j ? 2 : -std::pow(1e12, i - j);
  });
  Numbers values = decompose(Decomposition::eig, VectorSet::none, DType::float64, {a})[0];
  std::sort(values.begin(), values.end(), byRealPart);
  for (int k = 0; k < kSize; ++k)
    EXPECT_LT(std::abs(values[k] - (2 - 2 * std::cos((k + 1) * std::numbers::pi / (kSize + 1)))), 1e-13);
}

TEST(Eigenvalues, OfABlockWithEntriesFarApartAreFinite) {
  const Matrix a{3, 3, {1e-105, Number(0, 1e-95), 1e-237, 0, 1e284, 1e274, -1e284, 1e-41, Number(0, 1e-150)}};
  Numbers values = decompose(Decomposition::eig, VectorSet::none, DType::complex128, {a})[0];
  std::sort(values.begin(), values.end(), byRealPart);
  EXPECT_LE(largestDifference(values, {0, 0, 1e284}), 1e269);
}

// Eigen's iteration stalls on some of these.
TEST(Eigenvalues, OfWeaklyJoinedRotationsAreFound) {
  for (int pattern = 0; pattern < 128; ++pattern) {
    for (const double weak : {1e-4, 1e-7, 1e-10, 1e-13}) {
      const Matrix a = tabulated(8, 8, [&](int i, int j) {
        return std::abs(i - j) != 1 ? 0 : (j - i) * ((pattern >> std::min(i, j)) % 2 == 0 ? 1 : weak);
      });
      const std::vector<Numbers> found =
          decompose(Decomposition::eig, VectorSet::reduced, DType::float64, {a});
      const Matrix v{8, 8, found[1]};
      ASSERT_LE(largestDifference((a * v).entries, (v * diagonal(8, 8, found[0])).entries), 1e-13) << pattern;
    }
  }
}

// Eigen's divide and conquer goes wrong on a few in a hundred of these.
TEST(SingularVectors, OfRepeatedValuesAreRight) {
  for (int size = 16; size <= 76; ++size) {
    const Matrix noise = randomMatrix(DType::float64, size, size, size);
    const Matrix q{size, size, decompose(Decomposition::qr, VectorSet::reduced, DType::float64, {noise})[0]};
    const Matrix scaled = tabulated(size, size, [&](int i, int j) { return q(i, j) * (j % 3 - 1.0); });
    for (const Matrix& a :
         {tabulated(size, size, [&](int, int) { return noise(0, 0); }), scaled * adjoint(q)}) {
      const std::vector<Numbers> found =
          decompose(Decomposition::svd, VectorSet::reduced, DType::float64, {a});
      const Matrix u{size, size, found[0]}, vh{size, size, found[2]};
      const Matrix identity = diagonal(size, size, Numbers(size, 1));
      const double tolerance = 0x1p-52 * 4 * (4 + size);
      SCOPED_TRACE(size);
      EXPECT_LE(largestDifference((adjoint(u) * u).entries, identity.entries), tolerance);
      EXPECT_LE(largestDifference((vh * adjoint(vh)).entries, identity.entries), tolerance);
      EXPECT_LE(largestDifference((u * diagonal(size, size, found[1]) * vh).entries, a.entries),
                tolerance * found[1][0].real());
    }
  }
}

TEST(Scratch, ThatIsTooSmallGivesTheSameResultOrAMemoryError) {
  constexpr int kSize = 40;
  std::vector<double> a, u(kSize * kSize), vh = u, values(kSize);
  for (const Number entry : randomElements(DType::float64, kSize * kSize, 1)) a.push_back(entry.real());
  const auto stored = [](std::vector<double>& entries) {
    return cpu::decompose::Stored{reinterpret_cast<std::byte*>(entries.data()), false};
  };
  const cpu::decompose::VectorKernels kernels = cpu::decompose::vectorKernels();
  const Buffer products(cpu::productScratchBytes(sizeof(double), kSize + 1, kSize + 1, kSize + 1));
  Workers alone;
  const auto run = [&] {
    return cpu::decompose::svd<double>(
        {kSize, kSize, VectorSet::reduced, stored(a), {stored(u), stored(values), stored(vh)}},
        {kernels, alone, nullptr, nullptr, products.data(), products.size()});
  };
  const Numbers expected = decompose(Decomposition::svd, VectorSet::none, DType::float64,
                                     {{kSize, kSize, {a.begin(), a.end()}}})[0];
  // A refusal frees the idle runs of earlier tests, which would otherwise make room.
  setMemoryLimit(1);
  EXPECT_THROW(Buffer(4096), Error);
  const uint64_t before = bytesInUse();
  int refusals = 0;
  for (uint64_t room = 1;; room += 4096) {
    setMemoryLimit(before + room);
    try {
      EXPECT_TRUE(run());
      break;
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::memory);
      ++refusals;
    }
  }
  setMemoryLimit(0);
  EXPECT_GT(refusals, 0);
  EXPECT_LE(bytesInUse(), before);
  EXPECT_TRUE(Numbers(values.begin(), values.end()) == expected);
}

// Their product is that of the diagonal.
TEST(SingularValues, OfAGradedBidiagonalMatrixAreEachAccurate) {
  constexpr int kSize = 12;
  const Matrix a = tabulated(
      kSize, kSize, [](int i, int j) { return j == i || j == i + 1 ? std::pow(0x1p-20, i * 5 % kSize) : 0; });
  const Numbers values = decompose(Decomposition::svd, VectorSet::none, DType::float64, {a})[0];
  double ratio = 1;
  for (int k = 0; k < kSize; ++k) ratio *= values[k].real() / a(k, k).real();
  EXPECT_NEAR(ratio, 1, 1e-13);
}

}  // namespace
}  // namespace gyre::core::testing
