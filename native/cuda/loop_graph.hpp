// A loop as a CUDA graph: one conditional WHILE node, with IF nodes in its body for branches, for work that
// is skipped while its keys stay the same, and for the buckets of a library's batch.
#pragma once

#include "base/function_ref.hpp"
#include "cuda/translation.hpp"

namespace gyre::core::cuda {

/// What a graph needs from the run that it is made for, whose addresses it keeps.
struct LoopSite {
  const Translation& translation;
  size_t begin;
  Pointer status;
  Pointer memos;  ///< a Memo for each of Translation::memos, zeroed at the start of each run
  FunctionRef<Pointer(Address)> locate;
  FunctionRef<void(size_t step, int64_t bucket)> enqueue;
};

class LoopGraph {
 public:
  /// An Error if CUDA refuses any part of it. Nothing has been run then, and the stream is as it was.
  LoopGraph(Backend& backend, const LoopSite& site);

  /// Queues trips, from `done` until the loop's flag is false, a step fails, or `last` have been made. The
  /// run's Status then says how many have.
  void launch(int64_t done, int64_t last) const;

 private:
  Backend& backend_;
  Pointer status_;
  CaptureNeeds needs_;
  Resource graph_;
  CUgraphExec instance_ = nullptr;
  Resource instanceOwner_;
};

}  // namespace gyre::core::cuda
