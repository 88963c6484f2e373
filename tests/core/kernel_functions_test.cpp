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
