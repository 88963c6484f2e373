// The choice that `auto` makes. The "GPU" here is a second CPU device: only the policy is tested.
#include "driver/auto_device.hpp"

#include <gtest/gtest.h>

#include "cpu/cpu_device.hpp"
#include "sketch.hpp"

namespace gyre::sketch {
namespace {

constexpr int64_t kSmall = 8, kLarge = 1 << 20;

/// `trips` round trips through the FFT, on a vector of any length.
GraphPtr transforms(double trips) {
  return record({Shape{core::Size::open()}}, [&](const Xs& x) {
    return forLoop(trips, x, [](X, const Xs& s) { return Xs{op("sin", {op("real", {op("fft", s)})})}; });
  });
}

class AutoDevice : public testing::Test {
 protected:
  core::Placement placement(bool cudaIsProven) {
    const auto open = [this] {
      ++openings;
      onOpen();
      return gpu;
    };
    return core::automaticPlacement(cpu, open, cudaIsProven);
  }

  DevicePtr deviceFor(const GraphPtr& graph, const Shape& shape, bool cudaIsProven = true) {
    return core::PlacedFunction(graph, placement(cudaIsProven)).program({shape})->device;
  }

  DevicePtr cpu = core::makeCpuDevice(), gpu = core::makeCpuDevice();
  std::function<void()> onOpen = [] {};
  int openings = 0;
};

TEST_F(AutoDevice, NeverOpensAnUnprovenGpu) {
  EXPECT_EQ(deviceFor(transforms(10'000), {kLarge}, false), cpu);
  EXPECT_EQ(openings, 0);
}

TEST_F(AutoDevice, LeavesShortOrNarrowWorkOnTheCpuWithoutOpeningTheGpu) {
  EXPECT_EQ(deviceFor(transforms(5), {kLarge}), cpu);
  EXPECT_EQ(deviceFor(transforms(2e9), {64}), cpu);
  const GraphPtr scalarLoop = record({Shape{}}, [](const Xs& x) {
    return forLoop(2e9, x, [](X, const Xs& s) { return Xs{op("cos", s)}; });
  });
  EXPECT_EQ(deviceFor(scalarLoop, {}), cpu);
  EXPECT_EQ(openings, 0);
}

TEST_F(AutoDevice, GivesLongWideWorkToTheGpu) {
  EXPECT_EQ(deviceFor(transforms(10'000), {kLarge}), gpu);
  const GraphPtr product = record({Shape{4096, 4096}}, [](const Xs& x) {
    return Xs{op("matmul", {x[0], x[0]})};
  });
  EXPECT_EQ(deviceFor(product, {4096, 4096}), gpu);
}

TEST_F(AutoDevice, ChoosesForEachShapeAndOpensTheGpuOnce) {
  const core::Placement shared = placement(true);
  for (int copy = 0; copy < 2; ++copy) {
    core::PlacedFunction function(transforms(10'000), shared);
    for (const int64_t size : {kLarge, kSmall}) {
      std::unique_ptr<core::Run> run = function.acquire({Shape{size}});
      EXPECT_EQ(run->program().device, size == kLarge ? gpu : cpu);
      const uint64_t bytes = core::bytesInUse();
      function.release(std::move(run));
      EXPECT_EQ(core::bytesInUse(), bytes) << "the run is kept for the next call";
    }
  }
  EXPECT_EQ(openings, 1);
}

TEST_F(AutoDevice, TakesTheCpuWhereThereIsNoGpu) {
  onOpen = [] { throw core::NoGpuError("no driver"); };
  core::PlacedFunction function(transforms(10'000), placement(true));
  for (int call = 0; call < 2; ++call) EXPECT_EQ(function.program({Shape{kLarge}})->device, cpu);
  EXPECT_EQ(openings, 1);
}

TEST_F(AutoDevice, HidesNoOtherFailure) {
  onOpen = [] { core::fail(ErrorCode::device, "cuInit failed"); };
  EXPECT_EQ(errorOf([&] { deviceFor(transforms(10'000), {kLarge}); }),
            "device: the device auto chose the GPU, but cuInit failed; the device cpu avoids it");
}

}  // namespace
}  // namespace gyre::sketch
