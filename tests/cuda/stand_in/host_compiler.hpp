// Runs the generated CUDA C on the host: compiled as it is, with every memory access checked.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "stand_in/host_kernel.hpp"

namespace gyre::core::cuda::stand_in {

/// Kernels' texts, by name.
using Definitions = std::map<std::string, std::string>;

/// Beside the test program. It lasts from run to run.
std::filesystem::path workFolder();
std::string readFile(const std::filesystem::path& path);

/// Those of a module's source.
Definitions definitionsIn(const std::string& source);
/// Notes a module's kernels. Starting a compiler is slow, so the next compilation takes all that are noted.
void noteKernels(const std::string& source);
const Definitions& notedKernels();
std::map<std::string, const HostKernel*> compileForHost(const std::string& source);

/// Blocks and threads run last to first. An access outside device memory, a misaligned one, a race or a
/// barrier that only some threads reach fails the test and ends the launch.
void runGrid(const HostKernel& kernel, unsigned blocks, unsigned grids, const std::string& parameter);

}  // namespace gyre::core::cuda::stand_in
