// Gyre's side of gpu.py: `bench_gpu DEVICE WORKLOAD SIZE COUNT` prints one line of JSON.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>

#include "base/error.hpp"
#include "cpu/cpu_device.hpp"
#include "driver/compile.hpp"
#include "driver/function.hpp"
#include "gpu_workloads.hpp"

#ifdef GYRE_WITH_CUDA
#include "cuda/cuda_device.hpp"
#include "cuda/gpu.hpp"
#endif

namespace {

using namespace gyre::core;
using gyre::bench::GpuWorkload;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// The median of what `sample` gives, once two calls have warmed it up.
double median(const std::function<double()>& sample) {
  constexpr size_t kSamples = 9;
  sample();
  sample();
  std::vector<double> samples(kSamples);
  std::generate(samples.begin(), samples.end(), sample);
  std::sort(samples.begin(), samples.end());
  return samples[kSamples / 2];
}

/// Lets gpu.py see that all sides computed the same thing.
double meanMagnitude(const TensorView& tensor) {
  double sum = 0;
  const int64_t count = tensor.type.elements();
  for (int64_t index = 0; index < count; ++index) sum += std::abs(tensor.at(index));
  return sum / static_cast<double>(count);
}

void report(double seconds, const TensorView& result) {
  std::printf("{\"seconds\": %.9g, \"meanMagnitude\": %.9g}\n", seconds, meanMagnitude(result));
}

/// A whole call goes from the host's memory to the host's memory. `stepsOnly` leaves those copies out.
void timeGyre(const GpuWorkload& workload, const std::shared_ptr<const Device>& device, bool stepsOnly) {
  std::vector<Shape> shapes;
  for (const Tensor& input : workload.inputs) shapes.push_back(input.type().shape);
  Run run(compileProgram(*workload.graph, shapes, device));
  if (stepsOnly) run.setProfileClock(now);
  const double seconds = median([&] {
    for (size_t index = 0; index < shapes.size(); ++index) {
      std::memcpy(run.input(index), workload.inputs[index].data(), workload.inputs[index].type().bytes());
    }
    const double start = now();
    run.complete();
    if (!stepsOnly) return now() - start;
    double total = 0;
    for (const StepProfile& step : run.profile()) total += step.seconds;
    return total;
  });
  report(seconds, run.output(0));
}

#ifdef GYRE_WITH_CUDA
/// cuFFT with its own plan and work area, out of place. Like a profiled step, it is timed by the host, from
/// the end of an upload to the end of a wait.
void timeBareCufft(Tensor data) {
  const cuda::Api& api = cuda::installedApi();
  cuda::describeGpus(api.driver());
  cuda::Gpu gpu(api);
  const cuda::Gpu::Turn turn(gpu);
  const cuda::Cufft& cufft = api.cufft();
  const cuda::DeviceBuffer from(gpu, data.type().bytes()), to(gpu, from.size());
  cufftHandle plan = 0;
  cuda::check(cufft.create(&plan), "cufftCreate");
  const cuda::Resource owner(gpu, [&] { cufft.destroy(plan); });
  long long points = data.type().shape[1].value();
  size_t workBytes = 0;
  cuda::check(cufft.makePlan(plan, 1, &points, nullptr, 1, 1, nullptr, 1, 1, CUFFT_C2C,
                             data.type().shape[0].value(), &workBytes),
              "cufftMakePlanMany64");
  cuda::check(cufft.setStream(plan, gpu.stream()), "cufftSetStream");
  const double seconds = median([&] {
    gpu.upload(from.data(), data.data(), from.size());
    gpu.synchronise();
    const double start = now();
    cuda::check(cufft.c2c(plan, reinterpret_cast<cufftComplex*>(from.data()),
                          reinterpret_cast<cufftComplex*>(to.data()), CUFFT_FORWARD),
                "cufftExecC2C");
    gpu.synchronise();
    return now() - start;
  });
  gpu.download(data.data(), to.data(), to.size());
  gpu.synchronise();
  report(seconds, data.view());
}
#else
std::shared_ptr<const Device> makeCudaDevice() {
  fail(ErrorCode::device, "this was built without the CUDA back end");
}
void timeBareCufft(const Tensor& /*data*/) { makeCudaDevice(); }
#endif

GpuWorkload workloadNamed(std::string_view name, int64_t size, int count) {
  if (name == "fft") return gyre::bench::batchedFft(count, size);
  if (name == "split-step") return gyre::bench::splitStep(size, count);
  if (name == "mandelbrot") return gyre::bench::mandelbrot(size, count);
  fail(ErrorCode::value, "there is no workload ", name);
}

}  // namespace

int main(int count, char** arguments) try {
  const std::string_view device = count == 5 ? arguments[1] : "";
  const std::string_view name = count == 5 ? arguments[2] : "";
  if (device != "cuda" && device != "cpu" && !(device == "cufft" && name == "fft")) {
    std::fputs("usage: bench_gpu cuda|cpu|cufft fft|split-step|mandelbrot SIZE COUNT\n", stderr);
    return 2;
  }
  GpuWorkload workload = workloadNamed(name, std::stoll(arguments[3]), std::stoi(arguments[4]));
  if (device == "cufft") {
    timeBareCufft(std::move(workload.inputs[0]));
  } else {
    timeGyre(workload, device == "cuda" ? makeCudaDevice() : makeCpuDevice(), name == "fft");
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_gpu: %s\n", error.what());
  return 1;
}
