// These need NVRTC, but no GPU.
#include <dlfcn.h>

#include "stand_in/host_compiler.hpp"
#include "support.hpp"

namespace gyre::core::cuda::testing {
namespace {

std::string sourceWith(const char* body) {
  ModuleSource source;
  source.add("CopyArguments", body);
  return source.text();
}

TEST(Nvrtc, CompilesEveryGeneratedKernelForSm90) {
  const stand_in::Definitions kernels =
      stand_in::definitionsIn(stand_in::readFile(stand_in::workFolder() / "kernels.cu"));
  ASSERT_FALSE(kernels.empty());
  // Grouped by a digit of their names, so that a new kernel leaves the other groups in the cache.
  std::map<char, std::string> groups;
  for (const auto& [name, definition] : kernels) groups[name.back()] += definition;
  const Compiler compiler(installedApi().nvrtc(), 90, DiskCache(stand_in::workFolder() / "sm_90", 32 << 20));
  for (const auto& [digit, definitions] : groups) {
    const std::string cubin = compiler.compile(std::string(prelude()) + definitions);
    EXPECT_TRUE(cubin.starts_with("\177ELF"));
    for (const auto& [name, definition] : stand_in::definitionsIn(definitions))
      EXPECT_NE(cubin.find(name), std::string::npos);
  }
  std::printf("%zu kernels were compiled, and none was run\n", kernels.size());
}

TEST(Nvrtc, GivesUncontractedPtxForAGpuThatItDoesNotKnow) {
  const std::string ptx =
      Compiler(installedApi().nvrtc(), 990, DiskCache(""))
          .compile(sourceWith(
              "*as<float>(a.to) = as<float>(a.from)[0] * as<float>(a.from)[1] + as<float>(a.from)[2];"));
  EXPECT_NE(ptx.find("mul.rn.f32"), std::string::npos);
  EXPECT_EQ(ptx.find("fma."), std::string::npos);
}

TEST(Nvrtc, TellsOfSpills) {
  const char* body =
      "float held[400];\n"
      "#pragma unroll\n for (int k = 0; k < 400; ++k) held[k] = as<volatile float>(a.from)[k];\n"
      "#pragma unroll\n for (int k = 0; k < 400; ++k) as<volatile float>(a.to)[k] = held[399 - k];\n";
  const std::string failure = failureOf([&] { compilerThatRefusesSpills().compile(sourceWith(body)); });
  EXPECT_NE(failure.find("Registers are spilled"), std::string::npos) << failure;
}

TEST(Nvrtc, RefusesAGpuThatIsTooOldAndShowsItsLog) {
  EXPECT_THROW(Compiler(installedApi().nvrtc(), 30, DiskCache("")), Error);
  try {
    Compiler(installedApi().nvrtc(), 90, DiskCache("")).compile(sourceWith("unheardOf();"));
    ADD_FAILURE();
  } catch (const Error& error) {
    EXPECT_NE(std::string(error.what()).find("unheardOf"), std::string::npos);
  }
}

TEST(Nvrtc, FindsEveryEntryPointInTheToolkitsLibraries) {
  try {
    installedApi().cufft();
    installedApi().cublas();
    installedApi().cusolver();
  } catch (const Error& error) {
    if (std::string(error.what()).find("was not found") != std::string::npos) GTEST_SKIP() << error.what();
    throw;
  }
}

TEST(Nvrtc, FindsEveryEntryPointInTheToolkitsStubOfTheDriver) {
  void* stub = dlopen(text(toolkitFolder(), "/lib/stubs/libcuda.so").c_str(), RTLD_NOW);
  if (stub == nullptr) GTEST_SKIP() << dlerror();
  // It goes by the driver's name, so it is what the back end now finds.
  installedApi().graphs();
  EXPECT_EQ(surveyCuda().whyUnavailable, "libcuda is the toolkit's stub, not a driver");
}

}  // namespace
}  // namespace gyre::core::cuda::testing
