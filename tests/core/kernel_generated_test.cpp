// Generated WebAssembly against the interpreter, bit for bit.
#ifdef __EMSCRIPTEN__

#include <emscripten/em_asm.h>
#include <emscripten/em_macros.h>
#include <gtest/gtest.h>

#include "base/memory.hpp"
#include "interpreter/runners.hpp"
#include "jit/compiler.hpp"
#include "jit/installed.hpp"
#include "kernel_support.hpp"

EM_JS_DEPS(gyreJitTest, "$convertJsFunctionToWasm");

namespace gyre::core::testing {
namespace {

std::string differenceFromInterpreter(const KernelCase& before, int64_t budget = 1 << 30) {
  const auto runner = generateKernel(before.kernel);
  if (!runner) return copiedInput(before.kernel) >= 0 ? "" : "no code was generated";
  KernelCase interpreted = before, generated = before;
  runCase(*interpret(before.kernel), interpreted);
  runCase(*runner, generated, 1, budget);
  return difference(interpreted, generated);
}

/// sqrt(x) * x + offset, over and over.
Kernel chain(int64_t elements, double offset, int links = 1) {
  Kernel kernel{{elements}};
  KernelBuilder builder(kernel);
  Register x = builder.input(DType::float32, {1}).re;
  for (int link = 0; link < links; ++link) {
    const Register product = builder.op(Opcode::mul, builder.op(Opcode::sqrt, x), x);
    x = builder.op(Opcode::add, product, builder.constant(DType::float32, offset));
  }
  kernel.outputs.push_back({DType::float32, {1}, {x}});
  return kernel;
}

TEST(KernelGenerated, RandomKernelsMatchTheInterpreter) {
  for (const KernelKind kind : {KernelKind::map, KernelKind::reduction, KernelKind::loop}) {
    for (uint32_t seed = 0; seed < 500; ++seed) {
      ASSERT_EQ(differenceFromInterpreter(randomCase(seed, kind, true), 1 + seed % 5 * 300), "")
          << "kind " << static_cast<int>(kind) << ", seed " << seed;
    }
  }
}

TEST(KernelGenerated, FunctionsMatchTheInterpreter) {
  for (const DType type : {DType::float32, DType::float64}) {
    for (const FunctionRow& row : functionRows()) {
      EXPECT_EQ(differenceFromInterpreter(functionCase(row.opcode, type, 10000)), "") << row.name;
    }
    for (const Opcode opcode : {Opcode::mod, Opcode::floorDiv}) {
      EXPECT_EQ(differenceFromInterpreter(functionCase(opcode, type, 10000)), "");
    }
  }
}

TEST(KernelGenerated, ShortcutsHandOverInTheMiddleOfABlockThatIsWrittenInPlace) {
  for (const DType type : {DType::float32, DType::float64}) {
    for (const Opcode opcode : {Opcode::sin, Opcode::cos, Opcode::tan}) {
      KernelCase subject = growingAngles(opcode, type);
      subject.arrayOfOutput[0] = 0;
      EXPECT_EQ(differenceFromInterpreter(subject), "");
    }
  }
}

TEST(KernelGenerated, IsOnlyForWorkThatPays) {
  EXPECT_EQ(compileKernelToWasm(chain(16, 1), false), nullptr);
  EXPECT_NE(compileKernelToWasm(chain(16, 1), true), nullptr);
  EXPECT_NE(compileKernelToWasm(chain(100000, 1), false), nullptr);
  EXPECT_EQ(compileKernelToWasm(chain(100000, 1, 10000), false), nullptr);
  EXPECT_EQ(differenceFromInterpreter(caseOf(chain(100, 1, 1900))), "");
}

TEST(KernelGenerated, EqualCodeIsSharedAndSlotsAreReused) {
  const size_t before = jit::InstalledFunction::count();
  {
    const auto first = generateKernel(chain(100, 1)), longer = generateKernel(chain(5000, 1));
    const auto other = generateKernel(chain(100, 2));
    EXPECT_EQ(jit::InstalledFunction::count(), before + 2);
  }
  EXPECT_EQ(jit::InstalledFunction::count(), before);
  const int slots = EM_ASM_INT(return wasmTable.length);
  for (int offset = 0; offset < 20; ++offset) EXPECT_NE(generateKernel(chain(100, offset)), nullptr);
  EXPECT_EQ(EM_ASM_INT(return wasmTable.length), slots);
}

TEST(KernelGenerated, ARefusalLeavesTheKernelToTheInterpreter) {
  EM_ASM(globalThis.allowedModule = WebAssembly.Module; WebAssembly.Module = null);
  EXPECT_EQ(generateKernel(chain(100, 1)), nullptr);
  EXPECT_EQ(generateKernel(chain(1, 1)), nullptr);
  EM_ASM(WebAssembly.Module = globalThis.allowedModule);
  EXPECT_NE(generateKernel(chain(100, 1)), nullptr);
}

// V8 puts optimised code in place only between calls, so one long call would stay slow.
TEST(KernelGenerated, ALongLoopReturnsOftenAndPausesOnTheBudget) {
  // clang-format off
  EM_ASM({
    const Instance = WebAssembly.Instance;
    globalThis.generatedCalls = 0;
    WebAssembly.Instance = function(module, imports) {
      WebAssembly.Instance = Instance;
      const run = new Instance(module, imports).exports.run;
      const counted = (...args) => (++globalThis.generatedCalls, run(...args));
      return {exports: {run: convertJsFunctionToWasm(counted, 'iiiii')}};
    };
  });
  // clang-format on
  KernelCase subject = countingLoop(1, 1000000), paused = subject;
  const auto runner = generateKernel(subject.kernel);
  ASSERT_NE(runner, nullptr);
  EXPECT_EQ(runCase(*runner, subject), 1);
  EXPECT_EQ(subject.output(1).get(0), 1000000);
  EXPECT_GE(EM_ASM_INT(return globalThis.generatedCalls), 100);
  EXPECT_EQ(runCase(*runner, paused, 1, 10000), 100);
}

TEST(KernelGenerated, ReachesMemoryAboveTwoGibibytes) {
  const auto earlier = generateKernel(chain(64, 1));
  // Nothing touches these pages, so they cost no real memory.
  const Buffer first(uint64_t{1} << 30), second(uint64_t{1} << 30), high(1 << 28);
  auto* numbers = reinterpret_cast<float*>(high.data() + high.size()) - 64;
  ASSERT_GT(reinterpret_cast<uintptr_t>(numbers), uintptr_t{1} << 31);
  std::fill_n(numbers, 64, 4.0F);
  auto* operand = reinterpret_cast<std::byte*>(numbers);
  Workers workers;
  int64_t budget = 1;
  earlier->run({&operand, &operand, operand - 65536, 64, workers, budget});
  EXPECT_EQ(numbers[63], 9);
  generateKernel(chain(1, 2))->run({&operand, &operand, operand - 65536, 1, workers, budget});
  EXPECT_EQ(numbers[0], 29);
}

}  // namespace
}  // namespace gyre::core::testing

#endif
