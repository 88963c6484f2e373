// Bare cuFFT, as a peer of Gyre's FFT.
#pragma once

#include <optional>

#include "cuda/gpu.hpp"
#include "gpu_timing.hpp"

namespace gyre::bench {

/// Transforms each row out of place, with cuFFT's own plan and work area and the driver's own copies.
inline GpuMeasurement timeBareCufft(const core::Tensor& rows, const core::cuda::Api& api) {
  namespace cuda = core::cuda;
  cuda::describeGpus(api.driver());
  cuda::Gpu gpu(api);
  const cuda::Gpu::Turn turn(gpu);
  const cuda::Cufft& cufft = api.cufft();
  const size_t bytes = rows.type().bytes();
  const cuda::DeviceBuffer from(gpu, bytes), to(gpu, bytes);
  cufftHandle plan = 0;
  cuda::check(cufft.create(&plan), "cufftCreate");
  const cuda::Resource owner(gpu, [&] { cufft.destroy(plan); });
  long long points = rows.type().shape[1].value();
  size_t workBytes = 0;
  cuda::check(cufft.makePlan(plan, 1, &points, nullptr, 1, 1, nullptr, 1, 1, CUFFT_C2C,
                             rows.type().shape[0].value(), &workBytes),
              "cufftMakePlanMany64");
  cuda::check(cufft.setStream(plan, gpu.stream()), "cufftSetStream");
  const auto transform = [&] {
    cuda::check(cufft.c2c(plan, reinterpret_cast<cufftComplex*>(from.data()),
                          reinterpret_cast<cufftComplex*>(to.data()), CUFFT_FORWARD),
                "cufftExecC2C");
  };

  GpuTimes times;
  std::optional<core::Tensor> result;
  times.whole = medianOf([&] {
    result.reset();
    const double start = now();
    gpu.check(
        gpu.driver().upload(reinterpret_cast<CUdeviceptr>(from.data()), rows.data(), bytes, gpu.stream()),
        "cuMemcpyHtoDAsync");
    transform();
    result.emplace(rows.type());
    gpu.check(
        gpu.driver().download(result->data(), reinterpret_cast<CUdeviceptr>(to.data()), bytes, gpu.stream()),
        "cuMemcpyDtoHAsync");
    gpu.synchronise();
    return now() - start;
  });
  // The rows are still on the device, and its stream is idle.
  times.steps = times.device = medianOf([&] {
    const double start = now();
    transform();
    gpu.synchronise();
    return now() - start;
  });
  return {times, std::move(*result)};
}

}  // namespace gyre::bench
