#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "interpreter/complex_product.hpp"
#include "interpreter/short_moves.hpp"
#include "kernel_support.hpp"

namespace gyre::core::testing {
namespace {

void expectRandomKernelsMatchTheHost(KernelKind kind) {
  for (uint32_t seed = 0; seed < 300; ++seed) {
    const KernelCase before = randomCase(seed, kind, false);
    KernelCase first = before;
    runCase(*interpret(before.kernel), first);
    ASSERT_EQ(differenceFromHost(before, first), "") << "seed " << seed;
    forEachTarget([&] {
      KernelCase again = before;
      runCase(*interpret(before.kernel), again, 3, 1 + seed % 5 * 300);
      ASSERT_EQ(difference(first, again), "") << "seed " << seed;
    });
  }
}

TEST(KernelInterpreter, RandomMapsMatchAPlainLoop) { expectRandomKernelsMatchTheHost(KernelKind::map); }

TEST(KernelInterpreter, RandomReductionsMatchAPlainLoop) {
  expectRandomKernelsMatchTheHost(KernelKind::reduction);
}

TEST(KernelInterpreter, RandomLoopsMatchAPlainLoop) { expectRandomKernelsMatchTheHost(KernelKind::loop); }

TEST(KernelInterpreter, ScalarLoopsOfNestedArithmeticMatchAPlainLoop) {
  constexpr Opcode kOpcodes[] = {Opcode::add, Opcode::sub, Opcode::mul, Opcode::minimum};
  for (const DType type : {DType::float32, DType::float64}) {
    for (size_t choice = 0; choice < 64; ++choice) {
      Kernel kernel;
      kernel.isLoop = true;
      KernelBuilder builder(kernel);
      builder.input(DType::boolean, {});
      const Register done = builder.input(DType::int32, {}).re;
      const Register x = builder.input(type, {}).re, y = builder.input(type, {}).re;
      const Register left = builder.op(kOpcodes[choice % 4], x, y);
      // This is made after `left` reads x and before the outer step does, so it must not overwrite x.
      const Register nextX = builder.op(Opcode::div, y, builder.constant(type, 3));
      const Register right = builder.op(kOpcodes[choice / 4 % 4], builder.constant(type, 0.7), y);
      const Register nextY = builder.op(kOpcodes[choice / 16], left, right);
      const Register count = builder.op(Opcode::add, done, builder.constant(DType::int32, 1));
      const Register due = builder.op(Opcode::less, count, builder.constant(DType::int32, 4));
      for (const Register value : {due, count, nextX, nextY})
        kernel.outputs.push_back({builder.typeOf(value), {}, {value}});
      KernelCase before = caseOf(kernel);
      const double start[] = {1, 0, 0.3, 1.1};
      for (size_t state = 0; state < 4; ++state) before.arrays[state].set(0, 0, start[state]);
      KernelCase after = before;
      runCase(*interpret(kernel), after);
      ASSERT_EQ(differenceFromHost(before, after), "") << choice;
    }
  }
}

TEST(KernelInterpreter, RandomMapsIncludeAPlainComplexProduct) {
  int products = 0;
  for (uint32_t seed = 0; seed < 300; ++seed)
    products += factorsOfComplexProduct(randomCase(seed, KernelKind::map, false).kernel).has_value();
  EXPECT_GT(products, 0);
}

/// Reduces axis 1 of a packed [outer, reduced, inner] array.
KernelCase reductionOf(DType dtype, Reduction reduction, const std::vector<int64_t>& shape) {
  Kernel kernel{shape};
  KernelBuilder builder(kernel);
  kernel.outputs.push_back({dtype, {shape[2], 0, 1}, builder.input(dtype, packedStrides(shape)), reduction});
  kernel.reducedBegin = 1;
  kernel.reducedEnd = 2;
  return caseOf(kernel);
}

TEST(KernelInterpreter, LongSumsArePairwiseAndTheSameAtAnyWorkerCount) {
  for (const std::vector<int64_t>& shape :
       {std::vector<int64_t>{1, 2000003, 1}, {2, 200001, 3}, {1, 2500, 600}}) {
    KernelCase before = reductionOf(DType::float32, Reduction::sum, shape);
    for (int64_t index = 0; index < shape[0] * shape[1] * shape[2]; ++index) {
      before.arrays[0].set(index, 0, 0.1 + static_cast<double>(index % 7) * 1e-3);
    }
    const auto runner = interpret(before.kernel);
    KernelCase alone = before;
    runCase(*runner, alone);
    ASSERT_EQ(differenceFromHost(before, alone), "");
    for (const size_t workers : {2, 5, 16}) {
      KernelCase shared = before;
      runCase(*runner, shared, workers);
      ASSERT_EQ(difference(alone, shared), "") << workers << " workers";
    }
  }
}

TEST(KernelInterpreter, EmptyReductionsGiveTheIdentity) {
  const auto resultOf = [](DType dtype, Reduction reduction, int part = 0) {
    KernelCase subject = reductionOf(dtype, reduction, {2, 0, 3});
    runCase(*interpret(subject.kernel), subject);
    EXPECT_EQ(subject.output(0).get(0, part), subject.output(0).get(5, part));
    return subject.output(0).get(5, part);
  };
  EXPECT_EQ(resultOf(DType::float32, Reduction::sum), 0);
  EXPECT_EQ(resultOf(DType::complex64, Reduction::product), 1);
  EXPECT_EQ(resultOf(DType::complex64, Reduction::product, 1), 0);
  EXPECT_EQ(resultOf(DType::boolean, Reduction::minimum), 1);
  EXPECT_EQ(resultOf(DType::boolean, Reduction::maximum), 0);
  EXPECT_EQ(resultOf(DType::float64, Reduction::maximum), -std::numeric_limits<double>::infinity());
  EXPECT_EQ(resultOf(DType::int32, Reduction::minimum), std::numeric_limits<int32_t>::max());
}

TEST(KernelInterpreter, CopiesTransposeEveryElementSize) {
  for (const DType dtype : {DType::boolean, DType::tape, DType::complex64, DType::complex128}) {
    Kernel kernel{{70, 3, 45}};
    KernelBuilder builder(kernel);
    kernel.outputs.push_back({dtype, packedStrides(kernel.shape), builder.input(dtype, {1, -70, 210})});
    KernelCase before = caseOf(kernel);
    for (int64_t index = -140; index < 70 * 3 * 45 - 140; ++index) {
      before.arrays[0].set(index, 0,
                           static_cast<double>(dtype == DType::boolean ? index * index % 11 % 2 : index));
    }
    for (const int64_t leading : {70, 33, 3}) {
      before.leading = leading;
      KernelCase after = before;
      runCase(*interpret(kernel), after);
      ASSERT_EQ(differenceFromHost(before, after), "");
    }
  }
}

TEST(KernelInterpreter, LoopsPauseOnTheBudget) {
  for (const int64_t elements : {1, 1000}) {
    KernelCase subject = countingLoop(elements, 5000);
    const int64_t calls = runCase(*interpret(subject.kernel), subject, 1, 100 * elements);
    EXPECT_GE(calls, 48);
    EXPECT_LE(calls, 52);
    EXPECT_EQ(subject.output(1).get(elements - 1), 5000);
  }
}

TEST(KernelInterpreter, OnlyLargeWorkIsSharedAmongThreads) {
  const auto transposition = [](int64_t side) {
    Kernel kernel{{side, side}};
    KernelBuilder builder(kernel);
    kernel.outputs.push_back({DType::float32, {side, 1}, builder.input(DType::float32, {1, side})});
    return caseOf(kernel);
  };
  for (const int64_t side : {32, 600}) {
    for (const KernelCase& before :
         {functionCase(Opcode::exp, DType::float32, side * side), transposition(side),
          reductionOf(DType::float32, Reduction::sum, {1, side * side, 1}),
          reductionOf(DType::float32, Reduction::maximum, {side, side, 1}),
          countingLoop(side, static_cast<int32_t>(side))}) {
      KernelCase alone = before, shared = before;
      runCase(*interpret(before.kernel), alone);
      runCase(*interpret(before.kernel), shared, 4);
      EXPECT_EQ(shared.parallelRuns > 0, side > 32);
      EXPECT_EQ(difference(alone, shared), "");
    }
  }
}

TEST(KernelInterpreter, ThousandsOfInstructionsNeedLittleScratch) {
  Kernel kernel{{1000}};
  KernelBuilder builder(kernel);
  Register value = builder.input(DType::float64, {1}).re;
  for (int step = 0; step < 5000; ++step)
    value = builder.op(Opcode::add, value, builder.constant(DType::float64, 1));
  kernel.outputs.push_back({DType::float64, {1}, {value}});
  KernelCase subject = caseOf(kernel);
  subject.arrays[0].set(999, 0, 0.5);
  const auto runner = interpret(kernel);
  runCase(*runner, subject);
  EXPECT_EQ(subject.output(0).get(999), 5000.5);
  EXPECT_LT(runner->scratchBytes(1), 20000U);
}

TEST(ShortMoves, MatchMemmoveAtEveryLengthAndOverlap) {
  for (size_t bytes = 0; bytes < 140; ++bytes) {
    for (const size_t target : {0, 147, 150, 153, 300}) {
      std::vector<std::byte> expected(450);
      for (size_t index = 0; index < expected.size(); ++index)
        expected[index] = static_cast<std::byte>(index % 251);
      std::vector<std::byte> moved = expected;
      std::memmove(&expected[target], &expected[150], bytes);
      moveBytes(&moved[target], &moved[150], bytes);
      ASSERT_EQ(moved, expected) << bytes << " bytes to " << target;
    }
  }
}

TEST(KernelBuilder, SharesEqualInstructionsAndDropsUnusedOnes) {
  Kernel kernel;
  KernelBuilder builder(kernel);
  const Element z = builder.input(DType::complex64, {});
  builder.op(Opcode::exp, z.re);
  EXPECT_NE(builder.constant(DType::float32, 0.0), builder.constant(DType::float32, -0.0));
  const Register square = builder.op(Opcode::mul, z.im, z.im);
  EXPECT_EQ(builder.op(Opcode::mul, z.im, z.im), square);
  kernel.outputs.push_back({DType::float32, {}, {square}});
  builder.finish();
  ASSERT_EQ(kernel.code.size(), 2U);
  EXPECT_EQ(kernel.code[0].args[1], 1);
  EXPECT_EQ(kernel.outputs[0].value.re, 1);
}

}  // namespace
}  // namespace gyre::core::testing
