#pragma once

#include "base/function_ref.hpp"
#include "cuda/gpu.hpp"

namespace gyre::core::cuda {

/// Appends nodes to a graph, each after the last.
class GraphChain {
 public:
  GraphChain(Gpu& gpu, CUgraph graph) : gpu_(gpu), api_(gpu.api().graphs()), graph_(graph) {}

  /// For one node of this chain. A kernel must set it each time before that is reached.
  CUgraphConditionalHandle newCondition();
  /// Gives the node's body, which CUDA owns.
  GraphChain addConditional(CUgraphConditionalNodeType type, CUgraphConditionalHandle condition);
  /// A launch of one block.
  void addKernel(CUfunction function, const void* arguments);
  /// Adds what `work` puts on the stream, and runs none of it.
  void addCaptured(FunctionRef<void()> work);

 private:
  size_t dependencies() const { return last_ == nullptr ? 0 : 1; }
  const CUgraphNode* dependency() const { return last_ == nullptr ? nullptr : &last_; }

  Gpu& gpu_;
  const Graphs& api_;
  CUgraph graph_;
  CUgraphNode last_ = nullptr;
};

}  // namespace gyre::core::cuda
