// The sides of `./dev gpu-check` that are C++: `bench_gpu cuda|cpu|cufft` serves the requests of
// gpu_sides.py.
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "base/error.hpp"
#include "cpu/cpu_device.hpp"
#include "gpu_timing.hpp"
#include "io/graph_file.hpp"
#include "io/npy.hpp"

#ifdef GYRE_WITH_CUDA
#include "cuda/cuda_device.hpp"
#include "gpu_cufft.hpp"
#endif

namespace {

using namespace gyre::core;
using namespace gyre::bench;
using std::filesystem::path;

Buffer readFile(const path& file) {
  Buffer bytes(std::filesystem::file_size(file));
  std::ifstream stream(file, std::ios::binary);
  if (!stream.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(bytes.size())))
    fail(ErrorCode::file, "cannot read ", file.string());
  return bytes;
}

void writeFile(const path& file, const Buffer& bytes) {
  std::ofstream stream(file, std::ios::binary);
  stream.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
  if (!stream.flush()) fail(ErrorCode::file, "cannot write ", file.string());
}

/// From a folder that gpu_pack.mjs wrote.
GpuWorkload savedWorkload(const path& folder) {
  const Buffer graph = readFile(folder / "graph.gyre");
  GpuWorkload workload{loadGraph({graph.data(), graph.size()}), {}};
  for (const std::string& name : workload.graph->inputNames) {
    const Buffer input = readFile(folder / (name + ".npy"));
    workload.inputs.push_back(readNpy({input.data(), input.size()}));
  }
  return workload;
}

GpuWorkload recordedWorkload(std::string_view name, int64_t size, int count) {
  if (name == "fft") return batchedFft(count, size);
  if (name == "split-step") return splitStep(size, count);
  if (name == "mandelbrot") return mandelbrot(size, count);
  fail(ErrorCode::value, "there is no workload ", name);
}

/// Lets gpu.py see that all sides computed the same thing.
double meanMagnitude(const TensorView& tensor) {
  double sum = 0;
  const int64_t count = tensor.type.elements();
  for (int64_t index = 0; index < count; ++index) sum += std::sqrt(std::norm(tensor.at(index)));
  return sum / static_cast<double>(count);
}

void reply(const GpuMeasurement& measured) {
  const auto& [steps, device, whole] = measured.times;
  std::printf("steps=%.9g device=%.9g whole=%.9g magnitude=%.9g\n", steps, device, whole,
              meanMagnitude(measured.result.view()));
  std::fflush(stdout);
}

/// Answers each line of standard input. `measure` is told whether the workload is the FFT.
void serve(FunctionRef<GpuMeasurement(const GpuWorkload&, bool)> measure) {
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream fields(line);
    std::string name, first, second;
    for (std::string* field : {&name, &first, &second}) {
      if (!std::getline(fields, *field, '\t')) fail(ErrorCode::value, "a request has three fields: ", line);
    }
    if (name == "saved") {
      const GpuMeasurement measured = measure(savedWorkload(first), false);
      writeFile(second, writeNpy(measured.result.view()));
      reply(measured);
    } else {
      reply(measure(recordedWorkload(name, std::stoll(first), std::stoi(second)), name == "fft"));
    }
  }
}

void serveGyre(const std::shared_ptr<const Device>& device) {
  serve([&](const GpuWorkload& workload, bool isFft) { return timeGyre(workload, device, isFft); });
}

#ifdef GYRE_WITH_CUDA
void serveOnGpu(std::string_view side) {
  if (side == "cuda") return serveGyre(makeCudaDevice());
  serve([](const GpuWorkload& workload, bool isFft) {
    if (!isFft) fail(ErrorCode::value, "cuFFT has only the workload fft");
    return timeBareCufft(workload.inputs[0], cuda::installedApi());
  });
}
#else
void serveOnGpu(std::string_view /*side*/) {
  fail(ErrorCode::device, "this was built without the CUDA back end");
}
#endif

}  // namespace

int main(int count, char** arguments) try {
  const std::string_view side = count == 2 ? arguments[1] : "";
  if (side == "cpu") {
    serveGyre(makeCpuDevice());
  } else if (side == "cuda" || side == "cufft") {
    serveOnGpu(side);
  } else {
    std::fputs("usage: bench_gpu cuda|cpu|cufft, with the requests of gpu_sides.py as input\n", stderr);
    return 2;
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_gpu: %s\n", error.what());
  return 1;
}
