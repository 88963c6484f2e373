// What generated WebAssembly needs of the engine.
#ifdef __EMSCRIPTEN__

#include <emscripten/em_asm.h>
#include <emscripten/em_macros.h>

#include "compilers.hpp"
#include "driver/compile.hpp"
#include "jit/compiler.hpp"
#include "sketch_checks.hpp"

EM_JS_DEPS(gyreJitTest, "$convertJsFunctionToWasm");

namespace gyre::sketch {
namespace {

std::shared_ptr<const core::Program> counting(double trips, double step, const Shape& shape = {}) {
  const GraphPtr graph = record({}, [&](const Xs&) {
    return forLoop(trips, {zeros(shape)}, [&](X, const Xs& s) { return Xs{s[0] + step}; });
  });
  return core::compileProgram(*graph, std::vector<Shape>{},
                              core::makeCpuDevice({.compiler = core::testing::eagerCompiler()}));
}

double lastOf(const std::shared_ptr<const core::Program>& program) {
  core::Run run(program);
  run.complete();
  return numbersOf(run.output(0)).back();
}

TEST(WasmModules, EqualCodeIsSharedAndSlotsAreReused) {
  const size_t before = core::jit::moduleCount();
  {
    const auto first = counting(100, 1), same = counting(100, 1), other = counting(100, 2);
    EXPECT_EQ(core::jit::moduleCount(), before + 2);
  }
  EXPECT_EQ(core::jit::moduleCount(), before);
  const int slots = EM_ASM_INT(return wasmTable.length);
  for (int step = 3; step < 20; ++step) EXPECT_EQ(lastOf(counting(100, step)), 100 * step);
  EXPECT_EQ(EM_ASM_INT(return wasmTable.length), slots);
}

TEST(WasmModules, ARefusalLeavesThePlanToTheInterpreter) {
  EM_ASM(globalThis.allowedModule = WebAssembly.Module; WebAssembly.Module = null);
  const auto refused = counting(100, 1);
  EM_ASM(WebAssembly.Module = globalThis.allowedModule);
  EXPECT_NE(refused->explain().find("the engine refused"), std::string::npos);
  EXPECT_EQ(lastOf(refused), 100);
  EXPECT_NE(counting(100, 1)->explain().find("compiled as one routine"), std::string::npos);
}

// V8 puts optimised code in place only between calls, so one long call would stay slow.
TEST(WasmModules, ALongLoopReturnsOften) {
  // clang-format off
  EM_ASM({
    const Instance = WebAssembly.Instance;
    globalThis.generatedCalls = 0;
    WebAssembly.Instance = function(module, imports) {
      WebAssembly.Instance = Instance;
      const counted = (run) => convertJsFunctionToWasm((...args) => (++globalThis.generatedCalls, run(...args)), 'iiii');
      return {exports: Object.values(new Instance(module, imports).exports).map(counted)};
    };
  });
  // clang-format on
  EXPECT_EQ(lastOf(counting(5'000'000, 1)), 5'000'000);
  EXPECT_GE(EM_ASM_INT(return globalThis.generatedCalls), 100);
}

TEST(WasmModules, ReachMemoryAboveTwoGibibytes) {
  // Nothing touches these pages, so they cost no real memory.
  const core::Buffer first(uint64_t{1} << 30), second(uint64_t{1} << 30);
  core::Run run(counting(3, 2, {1 << 25}));
  run.complete();
  const auto* last = reinterpret_cast<const double*>(run.output(0).data) + (1 << 25) - 1;
  ASSERT_GT(reinterpret_cast<uintptr_t>(last), uintptr_t{1} << 31);
  EXPECT_EQ(*last, 6);
}

}  // namespace
}  // namespace gyre::sketch

#endif
