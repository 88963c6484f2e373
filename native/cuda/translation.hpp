// All that can be worked out about a plan without a GPU.
#pragma once

#include <map>

#include "cuda/loop_forms.hpp"
#include "cuda/tapes.hpp"

namespace gyre::core::cuda {

struct Translation {
  /// The plan outlives it.
  explicit Translation(const Plan& plan, bool blockLoops = true);

  /// Where each step runs.
  std::vector<std::string> notes(bool graphs) const;

  /// Makes the launches of a step. `launch` is what a failure is recorded as.
  void enqueue(size_t step, int64_t bucket, const Places& places, Word launch, Launcher launcher,
               const Host* host) const;
  /// Gives the kernels of a step that uses no library, with arguments that point nowhere.
  void rehearse(size_t step, Launcher launcher) const;
  // For the kernels that steer. They have no conditions yet.
  LoopArguments loopArguments(size_t begin, const Places& places) const;
  MemoArguments memoArguments(size_t step, const Places& places) const;

  const Plan& plan;
  ModuleSource source;
  std::vector<StepPtr> steps;        ///< for tasks and nests, but not for what a nest holds
  std::map<size_t, LoopForm> loops;  ///< by their LoopBegin, but for nests
  std::map<size_t, size_t> memos;    ///< a number for each SkipIfSame
  std::vector<bool> isWritten;       ///< for each slot, by any task
  uint64_t scratchBytes = 0;
  int64_t tapeCount = 1;
  std::optional<TapeKernels> tapeKernels;  ///< if the plan has tapes
  Places nowhere;
};

}  // namespace gyre::core::cuda
