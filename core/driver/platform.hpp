// What the choice of a device needs from the target. native/ and wasm/ each define these.
#pragma once

#include <optional>

#include "cpu/cpu_device.hpp"

namespace gyre::core {

/// The target's threads and compiler. By default there is one thread for each core.
CpuOptions platformCpuOptions(std::optional<size_t> threads);

/// Fails with a `device` error that gives the reason if no GPU can be used: a NoGpuError if the target has no
/// GPU, driver or CUDA back end.
std::shared_ptr<const Device> platformCudaDevice();

}  // namespace gyre::core
