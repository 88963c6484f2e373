#include "cuda/graph_chain.hpp"

namespace gyre::core::cuda {

CUgraphConditionalHandle GraphChain::newCondition() {
  CUgraphConditionalHandle handle = 0;
  gpu_.check(api_.createCondition(&handle, graph_, gpu_.context(), 0, 0), "cuGraphConditionalHandleCreate");
  return handle;
}

GraphChain GraphChain::addConditional(CUgraphConditionalNodeType type, CUgraphConditionalHandle condition) {
  CUgraphNodeParams params{};
  params.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
  params.conditional.handle = condition;
  params.conditional.type = type;
  params.conditional.size = 1;
  params.conditional.ctx = gpu_.context();
  CUgraphNode node = nullptr;
  gpu_.check(api_.addNode(&node, graph_, dependency(), nullptr, dependencies(), &params), "cuGraphAddNode");
  last_ = node;
  return {gpu_, params.conditional.phGraph_out[0]};
}

void GraphChain::addKernel(CUfunction function, const void* arguments) {
  void* parameter = const_cast<void*>(arguments);
  CUDA_KERNEL_NODE_PARAMS params{};
  params.func = function;
  params.gridDimX = params.gridDimY = params.gridDimZ = params.blockDimY = params.blockDimZ = 1;
  params.blockDimX = kBlockThreads;
  params.kernelParams = &parameter;
  CUgraphNode node = nullptr;
  gpu_.check(api_.addKernel(&node, graph_, dependency(), dependencies(), &params), "cuGraphAddKernelNode");
  last_ = node;
}

// The capture goes into a graph of its own, which is then copied in as a child. When a capture straight into
// a conditional node's body fails, the driver frees that body, and its parent can no longer be destroyed.
void GraphChain::addCaptured(FunctionRef<void()> work) {
  // Other threads of the program may go on using CUDA as they like.
  gpu_.check(api_.beginCapture(gpu_.stream(), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL), "cuStreamBeginCapture");
  // Whatever happens, the capture must be ended, or the stream stays unusable.
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  CUgraph child = nullptr;
  const CUresult ended = api_.endCapture(gpu_.stream(), &child);
  const std::unique_ptr<CUgraph_st, decltype(api_.destroy)> owner(ended == CUDA_SUCCESS ? child : nullptr,
                                                                  api_.destroy);
  if (failure) std::rethrow_exception(failure);
  gpu_.check(ended, "cuStreamEndCapture");

  size_t nodes = 0;
  gpu_.check(api_.listNodes(child, nullptr, &nodes), "cuGraphGetNodes");
  CUgraphNode node = nullptr;
  if (nodes != 0) {
    gpu_.check(api_.addChild(&node, graph_, dependency(), dependencies(), child), "cuGraphAddChildGraphNode");
  } else {
    // The driver crashes when it instantiates a graph with an empty child.
    gpu_.check(api_.addEmpty(&node, graph_, dependency(), dependencies()), "cuGraphAddEmptyNode");
  }
  last_ = node;
}

}  // namespace gyre::core::cuda
