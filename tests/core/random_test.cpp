// GYRE_RANDOM_SCALE multiplies the number of programs, GYRE_RANDOM_SEED sets the first seed, and
// GYRE_RANDOM_SIZE the most statements in a block: smaller programs make a failure easier to read.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>

#include "base/lists.hpp"
#include "compilers.hpp"
#include "random/program.hpp"

#ifndef __EMSCRIPTEN__
#include "threads/pool.hpp"
#endif

namespace gyre::random {
namespace {

#ifdef __EMSCRIPTEN__
constexpr int32_t kOtherVectorBytes = 16;
#else
constexpr int32_t kOtherVectorBytes = 64;
#endif

uint32_t setting(const char* name, uint32_t fallback) {
  const char* text = std::getenv(name);
  return text == nullptr ? fallback : static_cast<uint32_t>(std::stoul(text));
}

uint32_t scaled(uint32_t count) {
  const char* scale = std::getenv("GYRE_RANDOM_SCALE");
  return scale == nullptr ? count : static_cast<uint32_t>(std::ceil(count * std::stod(scale)));
}

std::vector<DevicePtr> devices() {
  return {
      core::makeCpuDevice(),
      core::makeCpuDevice({.fftEngine = core::fft::Engine::kiss, .plan = {.fuse = false, .tileBytes = 0}}),
      core::makeCpuDevice({.plan = {.swapBuffers = false, .tileBytes = 300}}),
      core::testing::interpretingDevice(16),
      core::testing::interpretingDevice(64),
  };
}

void expectAgreement(Features features, uint32_t count) {
  features.statements =
      static_cast<int>(setting("GYRE_RANDOM_SIZE", static_cast<uint32_t>(features.statements)));
  const std::string failure =
      firstFailure(devices(), features, setting("GYRE_RANDOM_SEED", 1), scaled(count));
  EXPECT_TRUE(failure.empty()) << failure;
  // Compiling takes long, so fewer programs get that. Natively, the widest vectors are printed in another
  // way.
  const std::string compiled =
      firstFailure({core::testing::compilingDevice(kOtherVectorBytes), core::testing::compilingDevice(32)},
                   features, setting("GYRE_RANDOM_SEED", 1), scaled(count) / 10);
  EXPECT_TRUE(compiled.empty()) << compiled;
}

// A loop with a short body is the likeliest to keep its state in registers, or to become one kernel.
TEST(RandomPrograms, ShortLoops) {
  expectAgreement({.around = {Kind::forLoop}, .statements = 1}, 1100);
  expectAgreement({.around = {Kind::scan}, .statements = 1}, 100);
  expectAgreement({.around = {Kind::whileLoop}, .statements = 1}, 100);
}
TEST(RandomPrograms, LoopsAndBranches) { expectAgreement({}, 150); }
TEST(RandomPrograms, LoopsInConditions) {
  for (const Kind around : {Kind::forLoop, Kind::grad, Kind::jvp, Kind::vmap}) {
    expectAgreement(
        {.variables = true, .around = {around, Kind::whileLoop}, .statements = 2, .nestsConditions = true},
        25);
  }
}
TEST(RandomPrograms, VariablesAndRecompute) { expectAgreement({.variables = true}, 150); }
TEST(RandomPrograms, Gradients) { expectAgreement({.derivatives = true, .around = {Kind::grad}}, 100); }
TEST(RandomPrograms, Tangents) { expectAgreement({.variables = true, .around = {Kind::jvp}}, 50); }
TEST(RandomPrograms, SecondOrder) {
  expectAgreement({.derivatives = true, .around = {Kind::grad, Kind::grad}, .statements = 4}, 50);
  expectAgreement({.around = {Kind::jvp, Kind::grad}, .statements = 4}, 30);
}
TEST(RandomPrograms, Lanes) {
  expectAgreement({.variables = true, .lanes = true, .around = {Kind::vmap}, .statements = 4}, 100);
}
TEST(RandomPrograms, GradientsOfLanes) {
  expectAgreement({.lanes = true, .around = {Kind::grad, Kind::vmap}, .statements = 5}, 50);
}
TEST(RandomPrograms, LanesOfGradients) {
  expectAgreement({.derivatives = true, .around = {Kind::vmap, Kind::grad}, .statements = 5}, 50);
}
TEST(RandomPrograms, Rules) {
  for (const Kind rule : {Kind::customJvp, Kind::customVjp, Kind::root, Kind::linearSolve}) {
    for (const std::vector<Kind>& around : std::vector<std::vector<Kind>>{
             {Kind::grad, Kind::scan}, {Kind::jvp, Kind::grad}, {Kind::grad, Kind::grad, Kind::vmap}})
      expectAgreement({.around = core::joined(around, {rule}), .statements = 2}, 10);
  }
  expectAgreement({.variables = true,
                   .derivatives = true,
                   .lanes = true,
                   .rules = true,
                   .around = {Kind::grad},
                   .statements = 4},
                  60);
}

// Buffers that are large enough to be pooled, and to have tapes span the loops that carry them.
TEST(RandomPrograms, PartsOfBuffers) {
  for (const std::vector<Kind>& around :
       std::vector<std::vector<Kind>>{{Kind::grad, Kind::forLoop},
                                      {Kind::vmap, Kind::forLoop},
                                      {Kind::grad, Kind::vmap, Kind::whileLoop},
                                      {Kind::grad, Kind::vmap}}) {
    expectAgreement({.variables = true,
                     .derivatives = true,
                     .lanes = true,
                     .indexes = true,
                     .around = around,
                     .statements = 4,
                     .width = 70},
                    30);
  }
}

TEST(RandomPrograms, EverythingAtOnce) {
  expectAgreement({.variables = true, .derivatives = true, .lanes = true, .rules = true}, 100);
}

#ifndef __EMSCRIPTEN__
/// Or the error, as a sum of so many whole numbers may not fit.
std::string bitsOn(const DevicePtr& device, const Program& program) {
  std::string bits;
  try {
    for (const core::Tensor& value : runOn(device, program).values)
      bits.append(reinterpret_cast<const char*>(value.data()), value.type().bytes());
  } catch (const core::Error& error) {
    if (error.code() != core::ErrorCode::value) throw;
    return error.what();
  }
  return bits;
}

// Only wide work is spread over threads, and the plain evaluation is too slow for it.
TEST(RandomPrograms, ThreadsChangeNoBit) {
  const std::shared_ptr<core::Workers> pool = core::makeThreadPool(3);
  const std::pair<DevicePtr, DevicePtr> pairs[]{
      {core::makeCpuDevice({.workers = pool}), core::makeCpuDevice()},
      {core::testing::compilingDevice(0, pool), core::testing::compilingDevice()}};
  for (uint32_t seed = 1; seed <= scaled(12); ++seed) {
    const Program program = generate(
        seed, {.variables = true, .derivatives = true, .lanes = true, .statements = 3, .width = 150'000});
    for (const auto& [threaded, alone] : pairs)
      EXPECT_TRUE(bitsOn(threaded, program) == bitsOn(alone, program)) << "seed " << seed;
  }
}
#endif

}  // namespace
}  // namespace gyre::random
