#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "kernel_support.hpp"

namespace gyre::core::testing {
namespace {

constexpr DType kFloats[] = {DType::float32, DType::float64};

double applyToScalars(Opcode opcode, DType type, double a, double b = std::nan("")) {
  Kernel kernel;
  KernelBuilder builder(kernel);
  const Register second = std::isnan(b) ? kNoRegister : builder.input(type, {}).re;
  kernel.outputs.push_back({type, {}, {builder.op(opcode, builder.constant(type, a), second)}});
  builder.finish();
  KernelCase subject = caseOf(kernel);
  if (second != kNoRegister) subject.arrays[0].set(0, 0, b);
  runCase(*interpret(kernel), subject);
  return subject.output(0).get(0);
}

TEST(KernelFunctions, AreAccurateOverTheirWholeRangeAndTheSameOnEveryTarget) {
  for (const FunctionRow& row : functionRows()) {
    for (const DType type : kFloats) {
      const KernelCase before = functionCase(row.opcode, type, 10000);
      KernelCase first = before;
      runCase(*interpret(first.kernel), first);
      const FunctionError worst = worstError(row.opcode, first);
      EXPECT_LE(worst.ulps, row.ulps)
          << row.name << " " << nameOf(type) << " at " << std::hexfloat << worst.a << ", " << worst.b;
      forEachTarget([&] {
        KernelCase again = before;
        runCase(*interpret(again.kernel), again);
        EXPECT_EQ(difference(first, again), "") << row.name;
      });
    }
  }
}

TEST(KernelFunctions, SmallAnglesGiveTheSameBitsAloneAndAmongLargeOnes) {
  for (const Opcode opcode : {Opcode::sin, Opcode::cos}) {
    for (const DType type : kFloats) {
      KernelCase alone = growingAngles(opcode, type), mixed = alone;
      for (int64_t index = 2; index < mixed.leading; index += 4) mixed.arrays[0].set(index, 0, 3);
      runCase(*interpret(alone.kernel), alone);
      runCase(*interpret(mixed.kernel), mixed);
      EXPECT_LE(worstError(opcode, alone).ulps, 2);
      for (int64_t index = 1; index < mixed.leading; index += 2) {
        ASSERT_EQ(alone.output(0).get(index), mixed.output(0).get(index));
      }
    }
  }
}

TEST(KernelFunctions, FloatAnglesAreAccurateNearEveryQuarterTurnUpToAMillion) {
  constexpr int64_t kQuarterTurns = 700'000;
  for (const Opcode opcode : {Opcode::sin, Opcode::cos}) {
    // Each has its zeros at every other one.
    KernelCase subject = functionCase(opcode, DType::float32, kQuarterTurns / 2);
    for (int64_t index = 0; index < subject.leading; ++index) {
      const int64_t turns = 2 * index + (opcode == Opcode::cos ? 1 : 0);
      subject.arrays[0].set(index, 0, static_cast<double>(turns) * (std::numbers::pi / 2));
    }
    runCase(*interpret(subject.kernel), subject);
    const FunctionError worst = worstError(opcode, subject);
    EXPECT_LE(worst.ulps, 2) << std::hexfloat << worst.a;
  }
}

TEST(KernelFunctions, HugeAnglesAreWithinOneUnit) {
  for (const Opcode opcode : {Opcode::sin, Opcode::cos}) {
    KernelCase subject = functionCase(opcode, DType::float64, 20'000);
    for (int64_t index = 0; index < subject.leading; ++index) {
      const double size =
          std::ldexp(1.5 + std::sin(static_cast<double>(index)) / 2.01, 24 + static_cast<int>(index % 1000));
      subject.arrays[0].set(index, 0, index % 3 == 0 ? -size : size);
    }
    // Of all doubles, this lies nearest to a multiple of pi/2.
    subject.arrays[0].set(0, 0, std::ldexp(6381956970095103.0, 797));
    runCase(*interpret(subject.kernel), subject);
    const FunctionError worst = worstError(opcode, subject);
    EXPECT_LE(worst.ulps, 1) << std::hexfloat << worst.a;
  }
}

TEST(KernelFunctions, ModerateAnglesGiveTheSameBitsAloneAndAmongLargeOnes) {
  for (const Opcode opcode : {Opcode::sin, Opcode::cos}) {
    KernelCase alone = functionCase(opcode, DType::float32, 20'000);
    for (int64_t index = 0; index < alone.leading; ++index)
      alone.arrays[0].set(index, 0, 6399 * std::sin(static_cast<double>(index)));
    KernelCase mixed = alone;
    for (int64_t index = 0; index < mixed.leading; index += 2) mixed.arrays[0].set(index, 0, 1e5);
    runCase(*interpret(alone.kernel), alone);
    runCase(*interpret(mixed.kernel), mixed);
    for (int64_t index = 1; index < mixed.leading; index += 2) {
      ASSERT_EQ(alone.output(0).get(index), mixed.output(0).get(index));
    }
  }
}

TEST(KernelFunctions, RemaindersAndQuotientsAreExact) {
  for (const Opcode opcode : {Opcode::mod, Opcode::floorDiv}) {
    for (const DType type : kFloats) {
      const KernelCase before = functionCase(opcode, type, 20000);
      forEachTarget([&] {
        KernelCase after = before;
        runCase(*interpret(after.kernel), after);
        EXPECT_EQ(differenceFromHost(before, after), "");
      });
    }
  }
}

TEST(KernelFunctions, OneElementGivesTheBitsOfMany) {
  for (const FunctionRow& row : functionRows()) {
    for (const DType type : kFloats) {
      KernelCase many = functionCase(row.opcode, type, 100);
      runCase(*interpret(many.kernel), many);
      for (int64_t index = many.leading - 100; index < many.leading; ++index) {
        const double b = row.arguments == 2 ? many.arrays[1].get(index) : std::nan("");
        const double wanted = many.output(0).get(index);
        if (std::isnan(wanted) || (row.arguments == 2 && std::isnan(b))) continue;
        ASSERT_EQ(applyToScalars(row.opcode, type, many.arrays[0].get(index), b), wanted) << row.name;
      }
    }
  }
}

/// Every ordering of a `hypot` and `bound`, on special arguments and on many within a few ulps of that
/// circle.
KernelCase orderingsOf(DType type, double bound, bool simplified) {
  KernelCase subject = functionCase(Opcode::hypot, type, 3000);
  Kernel kernel{subject.kernel.shape};
  KernelBuilder builder(kernel);
  const Register x = builder.input(type, {1}).re;
  const Register size = builder.op(Opcode::hypot, x, builder.input(type, {1}).re);
  const Register limit = builder.constant(type, bound);
  for (const Opcode opcode : {Opcode::less, Opcode::lessEqual}) {
    for (const auto& [a, b] : {std::pair(size, limit), std::pair(limit, size)}) {
      const Register answer = simplified ? builder.op(opcode, a, b)
                                         : builder.append({opcode, DType::boolean, {a, b, kNoRegister}});
      kernel.outputs.push_back({DType::boolean, {1}, {answer}});
    }
  }
  builder.finish();
  KernelCase made = caseOf(kernel);
  for (int64_t index = 0; index < made.leading; ++index) {
    const auto angle = static_cast<double>(index);
    const bool onCircle = index >= made.leading - 2000;
    made.arrays[0].set(index, 0, onCircle ? bound * std::cos(angle) : subject.arrays[0].get(index));
    made.arrays[1].set(index, 0, onCircle ? bound * std::sin(angle) : subject.arrays[1].get(index));
  }
  runCase(*interpret(kernel), made);
  return made;
}

TEST(KernelFunctions, AMagnitudeIsComparedWithANumberWithoutItsRoot) {
  for (const DType type : kFloats) {
    for (const double bound : {2.0, 1.0, 1.4142, 3e-7, 7e9, 1e-30, 1e30, 0.0, -1.0}) {
      const KernelCase simplified = orderingsOf(type, bound, true);
      EXPECT_EQ(difference(orderingsOf(type, bound, false), simplified), "") << bound;
      if (bound < 1e-9 || bound > 1e10) continue;
      for (const Instruction& instruction : simplified.kernel.code)
        EXPECT_NE(instruction.opcode, Opcode::hypot);
    }
  }
}

TEST(KernelFunctions, ResultsThatCanBeExactAre) {
  for (const DType type : kFloats) {
    const double largest = type == DType::float32 ? 0x1p24 : 0x1p53;
    for (double base = 2; base < 60; ++base) {
      double power = 1;
      for (double exponent = 0; power < largest; ++exponent, power *= base) {
        ASSERT_EQ(applyToScalars(Opcode::pow, type, base, exponent), power);
        if (base == 2 || base == 10) {
          ASSERT_EQ(applyToScalars(base == 2 ? Opcode::log2 : Opcode::log10, type, power), exponent);
        }
      }
      ASSERT_EQ(applyToScalars(Opcode::pow, type, base * base, 0.5), base);
      ASSERT_EQ(applyToScalars(Opcode::hypot, type, 3 * base, 4 * base), 5 * base);
    }
    EXPECT_EQ(applyToScalars(Opcode::exp, type, 0), 1);
    EXPECT_EQ(applyToScalars(Opcode::cos, type, 0), 1);
    EXPECT_EQ(applyToScalars(Opcode::cosh, type, 0), 1);
    EXPECT_EQ(applyToScalars(Opcode::tanh, type, 100), 1);
  }
  EXPECT_EQ(applyToScalars(Opcode::atan, DType::float64, 1), std::numbers::pi / 4);
  EXPECT_EQ(applyToScalars(Opcode::acos, DType::float64, -1), std::numbers::pi);
}

}  // namespace
}  // namespace gyre::core::testing
