// Graphs whose nodes form one chain: anything else would be a race in the back end.
#include <algorithm>
#include <list>
#include <optional>

#include "stand_in/machine.hpp"

namespace gyre::core::cuda::stand_in {
namespace {

struct Graph;

struct Node {
  Operation operation;  ///< unless it is conditional
  CUgraphConditionalNodeType type{};
  CUgraphConditionalHandle handle = 0;
  std::unique_ptr<Graph> body;
  CUgraph bodyHandle = nullptr;
};

struct Condition {
  std::optional<unsigned> initial, value;
  int uses = 0;
};

struct Graph {
  std::list<Node> nodes;
  bool allocates = false;
  std::list<Condition> conditions;
  bool instantiated = false;

  bool isPlain() const {
    return std::ranges::none_of(nodes, [](const Node& node) { return node.body != nullptr; });
  }
  CUgraphNode last() { return nodes.empty() ? nullptr : reinterpret_cast<CUgraphNode>(&nodes.back()); }

  bool acceptsAfter(const CUgraphNode* dependencies, size_t count) {
    return Machine::require(count == (nodes.empty() ? 0U : 1U) && (count == 0 || dependencies[0] == last()),
                            "a node does not depend on the one before it");
  }
};

Graph* captured = nullptr;
bool running = false;

Graph& graphOf(CUgraph graph) { return *reinterpret_cast<Graph*>(graph); }
Condition& conditionOf(CUgraphConditionalHandle handle) { return *reinterpret_cast<Condition*>(handle); }

bool allConditionsAreUsed(const Graph& graph) {
  return std::ranges::all_of(graph.conditions, [](const Condition& each) { return each.uses == 1; }) &&
         std::ranges::all_of(graph.nodes,
                             [](const Node& node) { return !node.body || allConditionsAreUsed(*node.body); });
}

void assignDefaults(Graph& graph) {
  for (Condition& condition : graph.conditions) condition.value = condition.initial;
  for (const Node& node : graph.nodes) {
    if (node.body) assignDefaults(*node.body);
  }
}

void run(const Graph& graph) {
  for (const Node& node : graph.nodes) {
    if (!node.body) {
      node.operation();
      continue;
    }
    // Each test uses the value up, so that a stale one shows.
    do {
      const std::optional<unsigned> value = std::exchange(conditionOf(node.handle).value, std::nullopt);
      if (!Machine::require(value.has_value(), "a condition is tested without having been set") ||
          *value == 0)
        break;
      run(*node.body);
    } while (node.type == CU_GRAPH_COND_TYPE_WHILE);
  }
}

CUresult createGraph(CUgraph* graph, unsigned /*flags*/) {
  if (!machine().enter()) return CUDA_ERROR_UNKNOWN;
  *graph = reinterpret_cast<CUgraph>(new Graph);
  ++machine().live["graph"];
  return CUDA_SUCCESS;
}

CUresult destroyGraph(CUgraph graph) {
  Machine::require(!machine().capture, "a graph is destroyed during a capture");
  delete &graphOf(graph);
  --machine().live["graph"];
  return CUDA_SUCCESS;
}

CUresult createCondition(CUgraphConditionalHandle* handle, CUgraph graph, CUcontext /*context*/,
                         unsigned initial, unsigned flags) {
  if (!machine().enter() || machine().refusal == Refusal::conditions) return CUDA_ERROR_NOT_SUPPORTED;
  Condition& condition = graphOf(graph).conditions.emplace_back();
  if (flags == CU_GRAPH_COND_ASSIGN_DEFAULT) condition.initial = initial;
  *handle = reinterpret_cast<CUgraphConditionalHandle>(&condition);
  return CUDA_SUCCESS;
}

CUresult addNode(CUgraphNode* made, CUgraph graph, const CUgraphNode* dependencies,
                 const CUgraphEdgeData* /*edges*/, size_t count, CUgraphNodeParams* params) {
  CUDA_CONDITIONAL_NODE_PARAMS& conditional = params->conditional;
  const bool known =
      params->type == CU_GRAPH_NODE_TYPE_CONDITIONAL && conditional.size == 1 && conditional.ctx != nullptr;
  if (!machine().enter() || !Machine::require(known, "a node of an unknown form") ||
      !graphOf(graph).acceptsAfter(dependencies, count)) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  ++conditionOf(conditional.handle).uses;
  Node& node = graphOf(graph).nodes.emplace_back(
      Node{{}, conditional.type, conditional.handle, std::make_unique<Graph>()});
  node.bodyHandle = reinterpret_cast<CUgraph>(node.body.get());
  conditional.phGraph_out = &node.bodyHandle;
  *made = graphOf(graph).last();
  return CUDA_SUCCESS;
}

CUresult append(CUgraphNode* made, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                Operation operation) {
  if (!operation || !graphOf(graph).acceptsAfter(dependencies, count)) return CUDA_ERROR_INVALID_VALUE;
  graphOf(graph).nodes.push_back({std::move(operation)});
  *made = graphOf(graph).last();
  return CUDA_SUCCESS;
}

CUresult addKernel(CUgraphNode* made, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                   const CUDA_KERNEL_NODE_PARAMS* params) {
  return append(made, graph, dependencies, count, launchOf(*params));
}

CUresult listNodes(CUgraph graph, CUgraphNode* /*nodes*/, size_t* count) {
  *count = graphOf(graph).nodes.size();
  return machine().enter() ? CUDA_SUCCESS : CUDA_ERROR_UNKNOWN;
}

CUresult addEmpty(CUgraphNode* made, CUgraph graph, const CUgraphNode* dependencies, size_t count) {
  return machine().enter() ? append(made, graph, dependencies, count, [] {}) : CUDA_ERROR_UNKNOWN;
}

/// Children are only ever added to bodies, and are copied.
CUresult addChild(CUgraphNode* made, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                  CUgraph child) {
  if (!machine().enter() || graphOf(child).allocates ||
      !Machine::require(!graphOf(child).nodes.empty(), "a child graph is empty") ||
      !Machine::require(graphOf(child).isPlain(), "a child graph has conditional nodes")) {
    return CUDA_ERROR_NOT_SUPPORTED;
  }
  std::vector<Operation> operations;
  for (const Node& node : graphOf(child).nodes) operations.push_back(node.operation);
  return append(made, graph, dependencies, count, [operations] {
    for (const Operation& operation : operations) operation();
  });
}

CUresult beginCapture(CUstream /*stream*/, CUstreamCaptureMode /*mode*/) {
  if (!machine().enterOutsideCapture("cuStreamBeginCapture") || machine().refusal == Refusal::capture)
    return CUDA_ERROR_ILLEGAL_STATE;
  captured = new Graph;
  machine().captureIsBroken = machine().captureAllocates = false;
  machine().capture = [](Operation operation) { captured->nodes.push_back({std::move(operation)}); };
  return CUDA_SUCCESS;
}

CUresult endCapture(CUstream /*stream*/, CUgraph* graph) {
  if (!Machine::require(captured != nullptr, "there is no capture to end")) return CUDA_ERROR_ILLEGAL_STATE;
  std::unique_ptr<Graph> ended(std::exchange(captured, nullptr));
  machine().capture = nullptr;
  *graph = nullptr;
  if (!machine().enter() || machine().captureIsBroken) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  ended->allocates = machine().captureAllocates;
  *graph = reinterpret_cast<CUgraph>(ended.release());
  ++machine().live["graph"];
  return CUDA_SUCCESS;
}

CUresult instantiate(CUgraphExec* instance, CUgraph graph, unsigned long long /*flags*/) {
  if (machine().refusal == Refusal::memory) return CUDA_ERROR_OUT_OF_MEMORY;
  if (!machine().enterOutsideCapture("cuGraphInstantiate") || machine().refusal == Refusal::instantiation ||
      !Machine::require(allConditionsAreUsed(graphOf(graph)), "a condition does not have exactly one node") ||
      !Machine::require(!std::exchange(graphOf(graph).instantiated, true),
                        "a graph with conditions is instantiated twice")) {
    return CUDA_ERROR_NOT_SUPPORTED;
  }
  *instance = reinterpret_cast<CUgraphExec>(graph);
  ++machine().live["graph instance"];
  return CUDA_SUCCESS;
}

CUresult destroyInstance(CUgraphExec /*instance*/) {
  Machine::require(machine().isIdle(), "a graph is destroyed while work is queued");
  --machine().live["graph instance"];
  return CUDA_SUCCESS;
}

CUresult launchGraph(CUgraphExec instance, CUstream stream) {
  if (!machine().enterOutsideCapture("cuGraphLaunch")) return CUDA_ERROR_UNKNOWN;
  ++machine().counts.graphLaunches;
  machine().submit(stream, [graph = reinterpret_cast<Graph*>(instance)] {
    assignDefaults(*graph);
    running = true;
    run(*graph);
    running = false;
  });
  return CUDA_SUCCESS;
}

}  // namespace

void setCondition(CUgraphConditionalHandle handle, unsigned value) {
  if (!Machine::require(running, "a condition is set outside a graph")) return;
  Machine::require(!conditionOf(handle).value, "a condition is set by more than one thread");
  conditionOf(handle).value = value;
}

const Graphs& graphs() {
  static const Graphs table{createGraph, destroyGraph,    createCondition, addNode,      addKernel,
                            listNodes,   addEmpty,        addChild,        beginCapture, endCapture,
                            instantiate, destroyInstance, launchGraph};
  return table;
}

}  // namespace gyre::core::cuda::stand_in
