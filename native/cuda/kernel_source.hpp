// A fused kernel as CUDA C. Sizes and strides are arguments, so one text serves every length of its data.
#pragma once

#include <string>
#include <vector>

#include "plan/plan.hpp"

namespace gyre::core::cuda {

struct KernelSource {
  std::string parameterType;
  std::string body;
  /// The arguments are a KernelHeader, then `pointers` addresses, then these. The addresses are those of the
  /// inputs, of the outputs, and of the partial results of each reducing output.
  std::vector<uint32_t> numbers;
  size_t pointers = 0;

  size_t reducingOutputs = 0;
  /// The sizes of the axes before, in and after the reduced run. With no reduction, all are in `outer`.
  int64_t outer = 1, reduced = 1, inner = 1;
  /// How many neighbours along the last axis a thread takes at once. It divides `reduced`.
  int64_t run = 1;
};

KernelSource writeKernel(const Kernel& kernel, const Task& task);

}  // namespace gyre::core::cuda
