// What the C interface needs from its target. native/ and wasm/ each define these, and the linker joins them.
#pragma once

#include "cpu/cpu_device.hpp"

namespace gyre::api {

/// The target's threads and kernel compiler. Zero asks for one thread for each core.
core::CpuOptions platformCpuOptions(size_t threads);

/// A `device` error that gives the obstacle, if there is one: a NoGpuError if the target has no GPU, driver
/// or CUDA back end.
std::shared_ptr<const core::Device> platformCudaDevice();

}  // namespace gyre::api
