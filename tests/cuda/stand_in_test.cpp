// The stand-in is of use only if it objects to what a GPU would.
#include <gtest/gtest-spi.h>

#include "cuda/graph_chain.hpp"
#include "support.hpp"

namespace gyre::core::cuda::testing {
namespace {

class StandIn : public ::testing::Test {
 protected:
  void SetUp() override {
    if (onGpu) GTEST_SKIP() << "this test is about the stand-in";
  }

  Backend backend{{.api = &stand_in::api(), .cacheFolder = {}}, 90};
  Gpu& gpu = backend.gpu;
  const Gpu::Turn turn{gpu};
  const DeviceBuffer memory{gpu, 64};
  char host[64]{};
};

TEST_F(StandIn, ChecksEveryAccessOfAKernel) {
  const std::pair<const char*, const char*> breaches[]{
      {"if (firstItem() == 0) a.to[64] = 1;", "outside device memory"},
      {"if (firstItem() == 0) *a.to = *a.from;", "outside device memory"},
      {"if (firstItem() == 0) *as<double>(a.to + 4) = 1;", "misaligned"},
      {"if (firstItem() == 0) *as<Quad>(a.to + 8) = *as<Quad>(a.to + 32);", "misaligned"},
      {"*a.to = 1;", "race"},
      {"if (threadIdx.x % 2) __syncthreads();", "barrier"}};
  ModuleSource source;
  for (const auto& [body, complaint] : breaches) source.add("CopyArguments", body);
  const Module module(gpu, backend.compiler, source);
  const CopyArguments arguments{{}, host, memory.data()};
  for (size_t kernel = 0; kernel < std::size(breaches); ++kernel) {
    gpu.launch(module[kernel], 1, &arguments);
    EXPECT_NONFATAL_FAILURE(gpu.synchronise(), breaches[kernel].second);
  }
}

TEST_F(StandIn, KeepsDeviceAndHostMemoryApart) {
  EXPECT_NONFATAL_FAILURE(failureOf([&] { gpu.upload(host, host, 4); }), "not within device memory");
  EXPECT_NONFATAL_FAILURE(failureOf([&] { gpu.download(host, memory.data() + 1, 64); }),
                          "not within device memory");
  EXPECT_DEATH(*static_cast<volatile char*>(memory.data()) = 1, "");
}

TEST_F(StandIn, DestroysTheInputOfAnInverseRealTransformAndWantsItAligned) {
  const FftLayout layout{CUFFT_C2R, 1, {4}};
  gpu.upload(memory.data(), host, sizeof host);
  backend.fftPlans.execute(layout, memory.data(), memory.data() + 32, CUFFT_INVERSE);
  float first = 0;
  gpu.download(&first, memory.data(), sizeof first);
  gpu.synchronise();
  EXPECT_TRUE(std::isnan(first));
  EXPECT_NONFATAL_FAILURE(
      failureOf([&] { backend.fftPlans.execute(layout, memory.data(), memory.data() + 36, CUFFT_INVERSE); }),
      "misaligned");
}

TEST_F(StandIn, RefusesWhatAConditionalBodyMayNotHold) {
  CUgraph graph = nullptr;
  gpu.check(stand_in::graphs().create(&graph, 0), "cuGraphCreate");
  GraphChain whole(gpu, graph);
  GraphChain body = whole.addConditional(CU_GRAPH_COND_TYPE_WHILE, whole.newCondition());
  const auto capture = [&](const std::function<void()>& work) { failureOf([&] { body.addCaptured(work); }); };
  EXPECT_NONFATAL_FAILURE(capture([&] { const DeviceBuffer more(gpu, 4); }), "cuMemAlloc during a capture");
  EXPECT_NONFATAL_FAILURE(capture([&] { gpu.download(host, memory.data(), 4); }),
                          "DtoHAsync during a capture");
  EXPECT_NONFATAL_FAILURE(capture([&] { gpu.synchronise(); }), "cuStreamSynchronize during a capture");
  stand_in::graphs().destroy(graph);
}

}  // namespace
}  // namespace gyre::core::cuda::testing
