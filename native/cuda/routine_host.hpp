// Runs a plan's routines: a nest as one thread, and a loop over lanes as a thread for each.
#pragma once

#include <span>

#include "cuda/executable.hpp"

namespace gyre::core::cuda {

/// Everything needs a turn.
class RoutineHost {
 public:
  /// `slots` has the address of each, which no step of the plan changes.
  RoutineHost(const CudaExecutable& executable, StatusRecord& status, Pointer arena,
              const std::vector<Pointer>& slots);

  /// As Session::launch.
  bool runTask(size_t step, int64_t& budget);
  /// As Session::runNest.
  bool runNest(size_t step, bool resumes, int64_t& budget);
  /// Fetches those of the latest nest.
  std::span<const uint32_t> words();

 private:
  /// A thread is given at least the budget `least`. It waits, and gives false if any thread paused.
  bool launch(size_t step, int64_t shares, int64_t least, int64_t& budget);

  const CudaExecutable& executable_;
  const Plan& plan_;
  Gpu& gpu_;
  StatusRecord& status_;
  Pointer arena_;
  std::vector<uint32_t> fetchedWords_;
  DeviceBuffer slots_, words_;
};

}  // namespace gyre::core::cuda
