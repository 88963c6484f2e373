// What back ends ask about a kernel.
#pragma once

#include <vector>

#include "kernels/kernel.hpp"

namespace gyre::core {

/// Whether every index of the kernel reads the same element of this input.
bool isShared(const Kernel& kernel, const KernelInput& input);
/// For each register, whether it follows from constants and shared inputs alone.
std::vector<bool> sharedRegisters(const Kernel& kernel);
/// For each input, whether the code loads it.
std::vector<bool> loadedInputs(const Kernel& kernel);
bool hasOneElement(const Kernel& kernel);

}  // namespace gyre::core
