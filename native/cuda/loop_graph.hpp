// A loop as a CUDA graph: a conditional WHILE node, with another for each inner loop. IF nodes stand for
// branches, for work that is skipped while its keys stay the same, for the buckets of a library's batch, and
// for what follows a part that may pause.
#pragma once

#include "base/function_ref.hpp"
#include "cuda/translation.hpp"

namespace gyre::core::cuda {

/// What a graph needs from the run that it is made for, whose addresses it keeps.
struct LoopSite {
  const Translation& translation;
  size_t begin;
  const Places& places;
  /// For a step, or a loop that is one kernel.
  FunctionRef<void(size_t step, int64_t bucket)> enqueue;
};

class LoopGraph {
 public:
  /// An Error if CUDA refuses any part of it. Nothing has been run then, and the stream is as it was.
  LoopGraph(Backend& backend, const LoopSite& site);

  /// Queues the loop, until it ends, fails or pauses. The run's Status then says which.
  void launch() const;

 private:
  Gpu& gpu_;
  CaptureNeeds needs_;
  Resource graph_;
  CUgraphExec instance_ = nullptr;
  Resource instanceOwner_;
};

}  // namespace gyre::core::cuda
