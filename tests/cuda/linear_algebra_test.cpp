// Solvers and decompositions on each of their ways through the GPU, against the CPU and by their residuals.
#include "cuda/translation.hpp"
#include "programs.hpp"
#include "stand_in/decompositions.hpp"
#include "support.hpp"
#include "work/gpu_work.hpp"

namespace gyre::core::cuda::testing {
namespace {

constexpr DType kMatrixTypes[]{DType::float32, DType::float64, DType::complex64, DType::complex128};
constexpr Decomposition kDecompositions[]{Decomposition::qr, Decomposition::eigh, Decomposition::svd,
                                          Decomposition::eig};
constexpr double kUnwritten = 77;

double roundingOf(DType dtype) { return isDouble(dtype) ? 0x1p-52 : 0x1p-23; }
int64_t countOf(const std::vector<int64_t>& sizes) { return Shape::of(sizes).elements().value(); }
Batch batchOfEach(int64_t count, size_t operands = 1) {
  return {{count}, std::vector<std::vector<int64_t>>(operands, {count})};
}
double largestEntry(const Numbers& numbers) { return largestDifference(numbers, Numbers(numbers.size())); }

Numbers partOf(const Numbers& numbers, int64_t entry, int64_t entries) {
  const int64_t length = std::ssize(numbers) / entries;
  return {numbers.begin() + entry * length, numbers.begin() + (entry + 1) * length};
}

/// One task, with its operands and the sizes of its results.
struct MatrixTask {
  Work work;
  std::vector<std::pair<DType, Numbers>> inputs;
  std::vector<std::pair<DType, int64_t>> outputs;
  std::optional<int32_t> lanes;

  std::vector<Address> addTo(Workbench& bench) const {
    std::vector<Address> in, out;
    for (const auto& [dtype, numbers] : inputs) in.push_back(bench.buffer(pack(dtype, numbers)));
    for (const auto& [dtype, count] : outputs)
      out.push_back(bench.buffer(pack(dtype, Numbers(static_cast<size_t>(count), kUnwritten))));
    bench.add(work, in, out, lanes ? std::optional(bench.integer(*lanes)) : std::nullopt);
    return out;
  }

  std::vector<Numbers> run(const DevicePtr& device) const {
    Workbench bench(device);
    const std::vector<Address> out = addTo(bench);
    bench.run();
    std::vector<Numbers> results;
    for (size_t index = 0; index < out.size(); ++index)
      results.push_back(unpack(outputs[index].first, bench.read<std::byte>(out[index])));
    return results;
  }

  StepPtr step() const {
    Workbench bench;
    addTo(bench);
    return std::move(Translation(bench.plan).steps[0]);
  }
  /// What `inspect --plan` says of it.
  std::string note() const { return step()->note; }

  /// Within so many roundings of the largest entry of each result. Dead lanes must be left as the CPU leaves
  /// them.
  void expectAsOnTheCpu(const DevicePtr& device, double roundings) const {
    std::vector<Numbers> actual = run(device), expected = run(makeCpuDevice());
    for (size_t index = 0; index < actual.size(); ++index) {
      for (size_t place = 0; place < actual[index].size(); ++place) {
        std::complex<double>&ours = actual[index][place], &theirs = expected[index][place];
        const bool bothUndefined = std::isnan(ours.real()) && std::isnan(theirs.real());
        if (bothUndefined || (ours == theirs && (ours == kUnwritten || std::isinf(ours.real()))))
          ours = theirs = 0;
      }
      const DType dtype = outputs[index].first;
      EXPECT_LE(largestDifference(actual[index], expected[index]),
                isInexact(dtype) ? roundings * roundingOf(dtype) * largestEntry(expected[index]) : 0)
          << "result " << index;
    }
  }
};

/// Well conditioned, in either triangle too. Unless `isDefinite`, the large entries are off the diagonal, so
/// that elimination must exchange rows.
Numbers dominantMatrices(DType dtype, int64_t count, int64_t size, bool isDefinite) {
  Numbers a = randomElements(dtype, count * size * size, 3);
  for (int64_t index = 0; index < std::ssize(a); ++index) {
    const int64_t shift = isDefinite ? 0 : 1 + index / size / size;
    a[index] = (index / size + shift) % size == index % size ? 1.0 : a[index] / static_cast<double>(2 * size);
  }
  return a;
}

MatrixTask solveTask(const SolveWork& work) {
  const int64_t side = work.size * work.columns;
  MatrixTask task{work,
                  {{work.dtype, dominantMatrices(work.dtype, countOf(work.batch.operands[0]), work.size,
                                                 work.given != SolveWork::Given::matrix)},
                   {work.dtype, randomElements(work.dtype, countOf(work.batch.operands[1]) * side, 4)}},
                  {{work.dtype, countOf(work.batch.shape) * side}}};
  if (work.given != SolveWork::Given::factors) return task;
  // Some name no row.
  Numbers pivots(static_cast<size_t>(countOf(work.batch.operands[2]) * work.size));
  for (int64_t index = 0; index < std::ssize(pivots); ++index)
    pivots[index] = static_cast<double>(index * 7 % (work.size + 2) - 1);
  task.inputs.emplace_back(DType::int32, pivots);
  return task;
}

MatrixTask luTask(DType dtype, int64_t count, int64_t size) {
  return {LuWork{dtype, batchOfEach(count), size, size},
          {{dtype, dominantMatrices(dtype, count, size, false)}},
          {{dtype, count * size * size}, {DType::int32, count * size}, {DType::int32, count * size}}};
}

MatrixTask choleskyTask(DType dtype, int64_t count, int64_t size) {
  return {CholeskyWork{dtype, batchOfEach(count), size},
          {{dtype, dominantMatrices(dtype, count, size, true)}},
          {{dtype, count * size * size}}};
}

MatrixTask determinantTask(DType dtype, int64_t count, int64_t size, bool cofactors = false) {
  return {DeterminantWork{dtype, batchOfEach(count), size, cofactors},
          {{dtype, dominantMatrices(dtype, count, size, false)}},
          {{dtype, cofactors ? count * size * size : count}}};
}

MatrixTask decompositionTask(Decomposition kind, VectorSet wanted, DType dtype, int64_t count, int64_t rows,
                             int64_t columns) {
  const int64_t size = std::min(rows, columns);
  const int64_t left = wanted == VectorSet::complete ? rows : size,
                right = wanted == VectorSet::complete ? columns : size;
  const DType ofVectors = kind == Decomposition::eig ? complexOf(dtype) : dtype;
  MatrixTask task{DecompositionWork{kind, wanted, dtype, batchOfEach(count), rows, columns},
                  {{dtype, randomElements(dtype, count * rows * columns, 5)}},
                  {{kind == Decomposition::eig ? ofVectors : realOf(dtype), count * size}}};
  if (kind == Decomposition::qr) {
    task.outputs = {{dtype, count * rows * left}, {dtype, count * left * columns}};
  } else if (wanted != VectorSet::none) {
    if (kind == Decomposition::svd) task.outputs.insert(task.outputs.begin(), {dtype, count * rows * left});
    task.outputs.emplace_back(ofVectors, count * right * columns);
  }
  return task;
}

/// Each is too large for a thread to a matrix.
std::vector<MatrixTask> batchedSolverTasks(DType dtype, int64_t count) {
  using enum SolveWork::Given;
  constexpr int64_t kSize = 28, kTriangleSize = 65;
  return {solveTask({dtype, batchOfEach(count, 2), kSize, 2}),
          solveTask({dtype, batchOfEach(count, 3), kTriangleSize, 2, factors}),
          solveTask({dtype, batchOfEach(count, 2), kTriangleSize, 2, triangle}),
          luTask(dtype, count, kSize),
          choleskyTask(dtype, count, kSize),
          determinantTask(dtype, count, kSize)};
}

TEST(CudaBatchedSolvers, MatchTheCpuInEveryType) {
  withDevice([](const DevicePtr& device) {
    for (const DType dtype : kMatrixTypes) {
      for (const MatrixTask& task : batchedSolverTasks(dtype, 3)) {
        SCOPED_TRACE(text(dtype, " ", descriptionOf(task.work)));
        EXPECT_TRUE(task.note().ends_with("batched"));
        task.expectAsOnTheCpu(device, 16);
      }
    }
  });
}

TEST(CudaBatchedSolvers, TakeEveryFormAndBroadcast) {
  using enum SolveWork::Given;
  constexpr DType kType = DType::complex128;
  withDevice([](const DevicePtr& device) {
    for (int form = 0; form < 8; ++form) {
      solveTask({kType, batchOfEach(2, 2), 65, 3, triangle, {(form & 1) != 0, (form & 2) != 0, form >= 4}})
          .expectAsOnTheCpu(device, 16);
    }
    for (const Batch& batch : {Batch{{3, 2}, {{3, 1}, {1, 2}, {3, 1}}},
                               Batch{{3, 2}, {{1, 2}, {3, 2}, {3, 1}}}, Batch{{3}, {{1}, {3}, {3}}}}) {
      for (MatrixTask task : {solveTask({kType, batch, 28, 2}), solveTask({kType, batch, 65, 1, triangle}),
                              solveTask({kType, batch, 65, 1, factors, {.transposed = true}})}) {
        task.lanes = 2;
        task.expectAsOnTheCpu(device, 16);
      }
    }
  });
}

TEST(CudaBatchedSolvers, LeaveDeadLanesAlone) {
  withDevice([](const DevicePtr& device) {
    for (MatrixTask task : batchedSolverTasks(DType::float32, 3)) {
      for (const int32_t lanes : {0, 2}) {
        SCOPED_TRACE(text(descriptionOf(task.work), ", ", lanes, " lanes"));
        task.lanes = lanes;
        task.expectAsOnTheCpu(device, 16);
      }
    }
    // These take a call each.
    MatrixTask oblong{LuWork{DType::float64, batchOfEach(3), 70, 4},
                      {{DType::float64, randomElements(DType::float64, 3 * 70 * 4, 1)}},
                      {{DType::float64, 3 * 70 * 4}, {DType::int32, 3 * 4}, {DType::int32, 3 * 70}},
                      2};
    oblong.expectAsOnTheCpu(device, 16);
  });
}

TEST(CudaBatchedSolvers, TakeABucketThatIsSmallerThanTheBatch) {
  constexpr DType kType = DType::float64;
  constexpr int64_t kCount = 9, kSize = 65;
  withDevice([](const DevicePtr& device) {
    for (MatrixTask task :
         {solveTask({kType, batchOfEach(kCount, 2), kSize, 1}), luTask(kType, kCount, kSize),
          choleskyTask(kType, kCount, kSize),
          decompositionTask(Decomposition::qr, VectorSet::reduced, kType, kCount, 512, 8)}) {
      SCOPED_TRACE(descriptionOf(task.work));
      task.lanes = 7;
      EXPECT_EQ(task.step()->buckets, (std::vector<int64_t>{8, kCount}));
      task.expectAsOnTheCpu(device, 64);
    }
  });
}

TEST(CudaBatchedSolvers, KeepABadMatrixFromTheRestOfItsBatch) {
  constexpr int64_t kSize = 28;
  withDevice([](const DevicePtr& device) {
    MatrixTask cholesky = choleskyTask(DType::float64, 3, kSize);
    cholesky.inputs[0].second.front() = -1;
    cholesky.inputs[0].second.back() = NAN;
    cholesky.expectAsOnTheCpu(device, 16);
    MatrixTask determinant = determinantTask(DType::float64, 3, kSize);
    std::fill_n(determinant.inputs[0].second.begin(), kSize, 0);
    determinant.inputs[0].second.back() = NAN;
    determinant.expectAsOnTheCpu(device, 16);
  });
}

TEST(CudaBatchedSolvers, TakeSingularMatricesAndNaNAloneOrInABatch) {
  constexpr int64_t kSize = 28;
  withDevice([](const DevicePtr& device) {
    for (const DType dtype : {DType::float32, DType::complex128}) {
      for (const int64_t count : {1, 3}) {
        const auto checkFilledWith = [&](MatrixTask task, double entry) {
          std::ranges::fill(task.inputs[0].second, entry);
          task.expectAsOnTheCpu(device, 0);
        };
        for (const double entry : {0, 1}) {
          checkFilledWith(luTask(dtype, count, kSize), entry);
          checkFilledWith(determinantTask(dtype, count, kSize), entry);
        }
        checkFilledWith(solveTask({dtype, batchOfEach(count, 2), kSize, 2}), NAN);
      }
    }
  });
}

class CudaSolverCalls : public OnStandIn {
 protected:
  void TearDown() override {
    stand_in::matricesBeforeDivergence = -1;
    OnStandIn::TearDown();
  }

  int64_t callsOf(const MatrixTask& task) {
    machine.counts = {};
    task.run(makeDevice(testOptions()));
    return machine.counts.libraryCalls;
  }
};

TEST_F(CudaSolverCalls, DoNotGrowWithTheBatch) {
  for (const int64_t count : {2, 9}) {
    std::vector<MatrixTask> tasks = batchedSolverTasks(DType::float32, count);
    for (const Decomposition kind : {Decomposition::qr, Decomposition::eigh, Decomposition::svd})
      tasks.push_back(decompositionTask(kind, VectorSet::reduced, DType::float32, count, 5, 5));
    for (size_t index = 0; index < tasks.size(); ++index)
      EXPECT_EQ(callsOf(tasks[index]), index == 0 ? 2 : 1) << descriptionOf(tasks[index].work);
  }
}

TEST_F(CudaSolverCalls, FactorAMatrixThatTheBatchSharesOnce) {
  const MatrixTask task = solveTask({DType::float32, {{5}, {{1}, {5}}}, 28, 1});
  EXPECT_EQ(task.note(), "cuSOLVER");
  EXPECT_EQ(callsOf(task), 2);
}

/// Each lane makes its own number of trips, in which it factors and solves with a matrix of its own.
Values lanesWithSolvers(const Script& op, const Values& in) {
  const Value eye =
      op("eye", {}, Attrs().setSize("n", op.b.type(in[0]).shape[1]).setDType("dtype", DType::float32));
  const Value lanes = op("arange", {}, Attrs().setSize("start", op.b.type(in[0]).shape[0]));
  const Values lane = op.b.beginMap({in[0], op("sub", {in[1], lanes})}, {0, 0});
  const Values s = op.b.beginFor(lane[1], {lane[0]});
  const Value factor = op("cholesky", {op("add", {op.scaled(s[1], 0.125), op.scaled(eye, 4)})});
  const Value q = op.b.applyAll("qr", {factor})[0];
  return op.b.endMap(op.b.end({op("solve", {factor, op("add", {q, lane[0]})})}), {0});
}

TEST_F(CudaSolverCalls, AreCapturedUnderALaneCount) {
  const LoopProgram program{"", lanesWithSolvers, {randomArray(DType::float32, {3, 24, 24})}};
  EXPECT_EQ(program.plan().find("driven by the host"), std::string::npos) << program.plan();
  Options options = testOptions();
  options.noteRefusal = [](size_t /*step*/, const char* reason) { ADD_FAILURE() << reason; };
  EXPECT_EQ(conformance::difference(program.run(makeDevice(options), 4), program.run(makeCpuDevice(), 4),
                                    {32, true}),
            "");
  EXPECT_GT(machine.counts.graphLaunches, 0);
}

Values repeatedEigenvectors(const Script& op, const Values& in) {
  const Values s = op.b.beginFor(in[1], {in[0]});
  return op.b.end({op("add", {in[0], op.scaled(op.b.applyAll("eigh", {s[1]})[1], 0.125)})});
}

TEST_F(CudaSolverCalls, ThatWaitLeaveTheirLoopToTheHost) {
  const LoopProgram program{"", repeatedEigenvectors, {randomArray(DType::float64, {3, 3})}};
  EXPECT_NE(program.plan().find("cuSOLVER may wait for the device"), std::string::npos) << program.plan();
  EXPECT_EQ(conformance::difference(program.run(makeDevice(testOptions()), 3),
                                    program.run(makeCpuDevice(), 3), {32, true}),
            "");
  EXPECT_EQ(machine.counts.graphLaunches, 0);
}

TEST_F(CudaSolverCalls, ThatDoNotConvergeGiveNaNForThatMatrixAlone) {
  for (const Decomposition kind : {Decomposition::eigh, Decomposition::svd, Decomposition::eig}) {
    for (const int64_t size : {3, 33}) {
      stand_in::matricesBeforeDivergence = 1;
      const MatrixTask task = decompositionTask(kind, VectorSet::reduced, DType::float64, 3, size, size);
      for (const Numbers& result : task.run(makeDevice(testOptions()))) {
        for (size_t index = 0; index < result.size(); ++index)
          ASSERT_EQ(std::isnan(result[index].real()), 3 * index / result.size() == 1);
      }
    }
  }
}

TEST_F(CudaSolverCalls, LeaveEigToTheHostIfTheLibraryLacksIt) {
  Api api = stand_in::api();
  api.cusolver = []() -> const Cusolver& {
    static Cusolver older = stand_in::cusolver();
    older.geevSize = nullptr;
    older.geev = nullptr;
    return older;
  };
  Options options = testOptions();
  options.api = &api;
  decompositionTask(Decomposition::eig, VectorSet::reduced, DType::float64, 2, 4, 4)
      .expectAsOnTheCpu(makeDevice(options), 0);
  EXPECT_EQ(machine.counts.libraryCalls, 0);
}

TEST(CudaSolverPlans, NameWhatRunsOnTheCpu) {
  const auto onCpu = [](const MatrixTask& task) { return task.note().starts_with("on the CPU"); };
  for (const Decomposition kind : kDecompositions) {
    EXPECT_FALSE(onCpu(decompositionTask(kind, VectorSet::reduced, DType::float32, 64, 3, 3)));
    EXPECT_EQ(onCpu(decompositionTask(kind, VectorSet::reduced, DType::float32, 65, 3, 3)),
              kind == Decomposition::eig);
  }
  EXPECT_FALSE(onCpu(determinantTask(DType::float32, 1, 16, true)));
  EXPECT_TRUE(onCpu(determinantTask(DType::float32, 1, 17, true)));
  EXPECT_TRUE(hasGpuStep(TridiagonalWork{DType::float32, batchOfEach(32, 4), 4097}));
  EXPECT_FALSE(hasGpuStep(TridiagonalWork{DType::float32, batchOfEach(31, 4), 4097}));
}

class CudaDecompositions : public ::testing::Test {
 protected:
  void SetUp() override { stand_in::reversesEigenvalues = true; }
  void TearDown() override { stand_in::reversesEigenvalues = false; }
};

// A vector moves by the rounding over the gap between values, which is about 1 / size².
TEST_F(CudaDecompositions, HaveTheCpusConventions) {
  using enum VectorSet;
  // Lone and batched routines, and each shape.
  const std::vector<std::array<int64_t, 3>> shapes{{1, 1, 1}, {1, 4, 4},  {3, 5, 5},  {2, 33, 33}, {3, 7, 3},
                                                   {3, 2, 6}, {1, 36, 5}, {1, 4, 35}, {2, 3, 0},   {2, 0, 3}};
  withDevice([&](const DevicePtr& device) {
    for (const DType dtype : kMatrixTypes) {
      for (const auto& shape : shapes) {
        const int64_t count = shape[0], rows = shape[1], columns = shape[2];
        SCOPED_TRACE(text(dtype, " ", count, " of ", rows, " by ", columns));
        const auto check = [&](Decomposition kind, VectorSet wanted) {
          const MatrixTask task = decompositionTask(kind, wanted, dtype, count, rows, columns);
          SCOPED_TRACE(descriptionOf(task.work));
          task.expectAsOnTheCpu(device, isDouble(dtype) ? 16 * static_cast<double>(1 + rows * columns) : 1);
        };
        for (const VectorSet wanted : {reduced, complete}) check(Decomposition::qr, wanted);
        for (const VectorSet wanted : {none, reduced, complete}) check(Decomposition::svd, wanted);
        if (rows != columns) continue;
        for (const VectorSet wanted : {none, reduced}) check(Decomposition::eigh, wanted);
      }
    }
  });
}

TEST_F(CudaDecompositions, TakeEntriesOfAnySizeAndSkipDeadLanes) {
  constexpr int64_t kCount = 7, kSize = 4;
  const double scales[kCount]{1e300, 1e-300, 1, 1, 1, 0x1p-1040, 1};
  withDevice([&](const DevicePtr& device) {
    for (const Decomposition kind : kDecompositions) {
      MatrixTask task = decompositionTask(kind, VectorSet::reduced, DType::complex128, kCount, kSize, kSize);
      SCOPED_TRACE(descriptionOf(task.work));
      Numbers& a = task.inputs[0].second;
      for (size_t index = 0; index < a.size(); ++index) a[index] *= scales[index / kSize / kSize];
      a[2 * kSize * kSize + kSize] = NAN;
      a[3 * kSize * kSize] = -INFINITY;
      // It is not read.
      if (kind == Decomposition::eigh) a[4 * kSize * kSize + 1] = NAN;
      task.lanes = kCount - 1;
      const std::vector<Numbers> actual = task.run(device), expected = task.run(makeCpuDevice());
      for (size_t result = 0; result < actual.size(); ++result) {
        EXPECT_EQ(partOf(actual[result], kCount - 1, kCount), partOf(expected[result], kCount - 1, kCount));
        for (const int64_t entry : {2, 3}) {
          for (const auto number : partOf(actual[result], entry, kCount))
            EXPECT_TRUE(std::isnan(number.real()));
        }
        for (const int64_t entry : {0, 1, 4, 5}) {
          Numbers ours = partOf(actual[result], entry, kCount),
                  theirs = partOf(expected[result], entry, kCount);
          if (kind == Decomposition::eig) {
            // Their order is the library's.
            for (Numbers* numbers : {&ours, &theirs})
              std::ranges::sort(*numbers, {}, [](auto number) { return number.real(); });
          }
          EXPECT_LE(largestDifference(ours, theirs), 256 * 0x1p-52 * largestEntry(theirs) + 0x1p-1073)
              << "entry " << entry;
        }
      }
    }
  });
}

TEST_F(CudaDecompositions, TakeABatchThatJacobisMethodNeedsInParts) {
  withDevice([](const DevicePtr& device) {
    for (const Decomposition kind : {Decomposition::eigh, Decomposition::svd})
      decompositionTask(kind, VectorSet::reduced, DType::float64, (1 << 14) + 2, 1, 1)
          .expectAsOnTheCpu(device, 1);
  });
}

void expectEigenpairs(DType dtype, int64_t size, const Numbers& a, const Numbers& values, const Numbers& v) {
  const double tolerance = 4 * roundingOf(dtype) * static_cast<double>(4 + size);
  const Numbers images = referenceProduct({DType::complex128, {}, size, size, size}, a.data(), v.data());
  std::complex<double> excessOfTrace = 0;
  for (int64_t k = 0; k < size; ++k) {
    const bool beginsPair = !isComplex(dtype) && values[k].imag() > 0;
    const auto score = [&](int64_t row) {
      return std::abs(v[row * size + k]) / (kPivotBias + static_cast<double>(row));
    };
    int64_t pivot = 0;
    double squares = 0;
    for (int64_t row = 0; row < size; ++row) {
      const std::complex<double> entry = v[row * size + k];
      ASSERT_LE(std::abs(images[row * size + k] - entry * values[k]), tolerance);
      ASSERT_TRUE(!beginsPair || v.at(row * size + k + 1) == std::conj(entry));
      ASSERT_TRUE(isComplex(dtype) || values[k].imag() != 0 || entry.imag() == 0);
      squares += std::norm(entry);
      if (score(row) > score(pivot)) pivot = row;
    }
    EXPECT_NEAR(squares, 1, tolerance);
    EXPECT_TRUE(v[pivot * size + k].real() > 0 && v[pivot * size + k].imag() == 0);
    EXPECT_TRUE(!beginsPair || values.at(k + 1) == std::conj(values[k]));
    excessOfTrace += a[k * size + k] - values[k];
  }
  EXPECT_LE(std::abs(excessOfTrace), tolerance * std::sqrt(size));
}

TEST_F(CudaDecompositions, GiveEigenpairsOfAGeneralMatrix) {
  withDevice([](const DevicePtr& device) {
    for (const DType dtype : kMatrixTypes) {
      for (const int64_t size : {1, 2, 9}) {
        SCOPED_TRACE(text(dtype, " ", size));
        const MatrixTask task =
            decompositionTask(Decomposition::eig, VectorSet::reduced, dtype, 3, size, size);
        const std::vector<Numbers> found = task.run(device);
        for (int64_t entry = 0; entry < 3; ++entry)
          expectEigenpairs(dtype, size, partOf(task.inputs[0].second, entry, 3), partOf(found[0], entry, 3),
                           partOf(found[1], entry, 3));
        const Numbers alone =
            decompositionTask(Decomposition::eig, VectorSet::none, dtype, 3, size, size).run(device)[0];
        EXPECT_LE(largestDifference(alone, found[0]), 64 * roundingOf(dtype));
      }
    }
  });
}

TEST(CudaDeterminants, OverflowOnlyIfTheResultDoes) {
  withDevice([](const DevicePtr& device) {
    for (const DType dtype : kMatrixTypes) {
      const double huge = isDouble(dtype) ? 0x1p1000 : 0x1p120;
      MatrixTask task = determinantTask(dtype, 1, 4);
      task.inputs[0].second = {0, huge, 0, 0, huge, 0, 0, 0, 0, 0, 3 / huge, 0, 0, 0, 0, 1 / huge};
      EXPECT_EQ(task.run(device)[0], Numbers{-3});
      determinantTask(dtype, 1, 28).expectAsOnTheCpu(device, 16);
    }
  });
}

TEST(CudaDeterminants, HaveCofactorsAtAnyRank) {
  withDevice([](const DevicePtr& device) {
    for (const DType dtype : kMatrixTypes) {
      MatrixTask task = determinantTask(dtype, 3, 3, true);
      task.inputs[0].second = {1, 2, 4, 2, 4,      8, 0, 1, 1, /**/ 1, 2, 4, 2, 4,
                               8, 1, 2, 4, /**/ 0, 0, 0, 0, 0, 0,      0, 0, 0};
      Numbers expected{-4, -2, 2, 2, 1, -1};
      expected.resize(27);
      EXPECT_EQ(task.run(device)[0], expected);
      for (const int64_t size : {1, 5, 16}) {
        task = determinantTask(dtype, 3, size, true);
        task.lanes = 2;
        task.expectAsOnTheCpu(device, 16);
      }
    }
  });
}

TEST(CudaTridiagonalSystems, GiveTheCpusBits) {
  const Batch batch{{3, 2}, {{3, 2}, {3, 1}, {1, 2}, {3, 2}}};
  withDevice([&](const DevicePtr& device) {
    for (const DType dtype : kMatrixTypes) {
      for (const int64_t size : {1, 2, 3, 40}) {
        MatrixTask task{TridiagonalWork{dtype, batch, size, 3}, {}, {{dtype, 6 * size * 3}}, 2};
        for (uint32_t operand = 0; operand < 4; ++operand) {
          task.inputs.emplace_back(
              dtype, randomElements(dtype, countOf(batch.operands[operand]) * size * (operand == 3 ? 3 : 1),
                                    operand + 1));
        }
        // Neither is read.
        task.inputs[0].second.front() = task.inputs[2].second.back() = NAN;
        task.expectAsOnTheCpu(device, 0);
      }
    }
  });
}

}  // namespace
}  // namespace gyre::core::cuda::testing
