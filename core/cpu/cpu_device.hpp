#pragma once

#include <memory>

#include "base/workers.hpp"
#include "fft/fft.hpp"
#include "interpreter/runner.hpp"
#include "runtime/device.hpp"

namespace gyre::core {

struct CpuOptions {
  fft::Engine fftEngine = fft::Engine::simd;
  /// Null runs everything on the calling thread.
  std::shared_ptr<Workers> workers;
  /// Null leaves every kernel to the interpreter.
  KernelCompiler compileKernel = nullptr;
  PlanOptions plan;
};

std::shared_ptr<const Device> makeCpuDevice(CpuOptions options = {});

}  // namespace gyre::core
