// Fusion. In: the needed nodes of a region, in program order. Out: items, in the order in which they run.
//
//     a = x * 2;  f = fft(y);  b = a + 1;  s = sum(b);  c = b / s
//     items:  [f]  [a, b, s]  [c]
//
// Elementwise work on one shape shares a kernel, and reductions of that shape may close it. Every item comes
// after those that make what it uses. Effects, loops and branches keep their places among all the other
// nodes.
#pragma once

#include <vector>

#include "graph/liveness.hpp"
#include "plan/plan.hpp"

namespace gyre::core {

/// One node, or elementwise nodes and reductions over one shape that make one kernel.
struct Item {
  std::vector<const Node*> nodes;
  bool isKernel = false;
  Shape domain;
  /// What it reads from outside itself, once for each use.
  Values uses;
  /// What the rest of the graph reads from it, if it is a kernel.
  Values outputs;
};

class Scheduler {
 public:
  Scheduler(const Graph& graph, const Liveness& live, const PlanOptions& options);
  std::vector<Item> schedule(RegionId region) const;

 private:
  void countUses(RegionId region);

  const Graph& graph_;
  const Liveness& live_;
  size_t mostNodes_;
  std::vector<uint32_t> useCounts_;
};

}  // namespace gyre::core
