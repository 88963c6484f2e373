// All that can be worked out about a plan without a GPU.
#pragma once

#include <map>

#include "cuda/tapes.hpp"

namespace gyre::core::cuda {

/// A part of a loop's body: a task, a branch between two lists of parts, or a list that may be skipped.
struct BodyPart {
  size_t step = 0;  ///< of the Task, the Jump that tests the branch's flag, or the SkipIfSame
  std::vector<BodyPart> whenTrue, whenFalse;
};

struct LoopBody {
  std::vector<BodyPart> parts;
  std::vector<size_t> tasks;
  TapeNeed tapeNeed;  ///< of one trip
  /// Why it cannot be a graph, if it cannot.
  std::optional<std::string> whyNoGraph;
};

struct Translation {
  /// The plan outlives it.
  explicit Translation(const Plan& plan);
  /// Where each step runs.
  std::vector<std::string> notes(bool graphs) const;

  const Plan& plan;
  ModuleSource source;
  std::vector<StepPtr> steps;        ///< null where a step is not a Task, or is a routine
  std::map<size_t, LoopBody> loops;  ///< by their LoopBegin, but for nests
  std::vector<KernelId> routines;    ///< in the order of Plan::routines
  std::map<size_t, size_t> memos;    ///< a number for each SkipIfSame
  uint64_t scratchBytes = 0;
  int64_t tapeCount = 1;
  std::optional<TapeKernels> tapeKernels;  ///< if the plan has tapes
};

}  // namespace gyre::core::cuda
