// The CUDA back end, as the command line sees it. It exists in builds that define GYRE_WITH_CUDA.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/device.hpp"

namespace gyre::core {

struct CudaSurvey {
  /// One line for each GPU: its name, compute capability and memory. Runs use the first.
  std::vector<std::string> devices;
  /// Why nothing can run on CUDA here, if nothing can.
  std::optional<std::string> whyUnavailable;
};

/// Never throws, with or without a driver or a toolkit.
CudaSurvey surveyCuda();

/// A `device` error that gives the reason, if CUDA cannot be used: a NoGpuError if that is the lack of a GPU
/// or a driver.
std::shared_ptr<const Device> makeCudaDevice();

/// Plans and explains as that device would, with no need of a GPU. It runs nothing.
std::shared_ptr<const Device> makeCudaPlanner();

}  // namespace gyre::core
