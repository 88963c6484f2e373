#include "plan/compile_choice.hpp"

#include <algorithm>

#include "analysis/traversal.hpp"

namespace gyre::core {
namespace {

// Times are rough nanoseconds.
constexpr double kGainPerStep = 15, kGainPerElement = 0.25;
constexpr double kAssumedTrips = 1000;
/// A function is taken to be called many times, but to compile for longer than this it must pay almost at
/// once.
constexpr double kAssumedCalls = 1000, kFewestCalls = 4, kLongestCompiling = 3e8;

struct Estimate {
  double gain = 0;  ///< of one call
  double nodes = 0;

  Estimate& operator+=(const Estimate& other) { return *this = {gain + other.gain, nodes + other.nodes}; }
};

Estimate estimateOf(const Graph& graph, const Liveness& live, RegionId region);

/// How many nodes a primitive counts as. The interpreter passes over the data for each instruction of a long
/// formula, and the compiler has to write each out.
double weightOf(const Graph& graph, const Node& node) {
  constexpr double kInstructionsPerNode = 16;
  const Primitive& primitive = primitiveOf(node);
  if (!primitive.expensive || primitive.form() != Form::element) return 1;
  return std::max(1.0, static_cast<double>(formulaOf(graph, node).code.size()) / kInstructionsPerNode);
}

Estimate estimateOf(const Graph& graph, const Liveness& live, const Node& node) {
  if (node.kind() == OpKind::primitive) {
    if (isPureView(node)) return {};
    const std::optional<Traversal> traversal = traversalOf(graph, node);
    const double elements = traversal ? static_cast<double>(traversal->domain.elements().value()) : 0;
    const double weight = weightOf(graph, node);
    return {weight * (kGainPerStep + kGainPerElement * elements), weight};
  }
  Estimate all{kGainPerStep, 1};
  for (const RegionId region : node.regions) all += estimateOf(graph, live, region);
  if (node.kind() == OpKind::loop || node.kind() == OpKind::elementLoop) {
    const LoopView loop(graph, node);
    const Tensor* limit =
        loop.isBounded() && node.kind() == OpKind::loop ? graph.constant(loop.limit()) : nullptr;
    all.gain *= limit != nullptr ? std::max(limit->view().at(0).real(), 0.0) : kAssumedTrips;
  }
  return all;
}

Estimate estimateOf(const Graph& graph, const Liveness& live, RegionId region) {
  Estimate all;
  for (const NodeId id : graph.regions[region].nodes) {
    if (live.needs(id)) all += estimateOf(graph, live, graph.nodes[id]);
  }
  return all;
}

/// The interpreter is as quick at one op that only maps or moves elements.
bool isOneSimpleStep(const Graph& graph, const Liveness& live, const Estimate& root) {
  const std::vector<NodeId>& nodes = graph.root().nodes;
  return root.nodes <= 1 && std::none_of(nodes.begin(), nodes.end(), [&](NodeId id) {
           const std::optional<Traversal> traversal =
               live.needs(id) ? traversalOf(graph, graph.nodes[id]) : std::nullopt;
           return traversal && traversal->kind >= Traversal::Kind::gather;
         });
}

}  // namespace

std::unordered_set<RegionId> chooseCompiledRegions(const Graph& graph, const Liveness& live,
                                                   const code::Target& target) {
  if (target.startCost == 0) return {kRoot};
  double spent = 0;
  const auto costOf = [&](const Estimate& estimate) {
    return target.startCost + target.nodeCost * estimate.nodes;
  };
  const auto pays = [&](const Estimate& estimate) {
    const double cost = costOf(estimate);
    const bool isWorthIt =
        estimate.gain * (spent + cost <= kLongestCompiling ? kAssumedCalls : kFewestCalls) >= cost;
    if (isWorthIt) spent += target.nodeCost * estimate.nodes;
    return isWorthIt;
  };

  std::vector<std::pair<Estimate, RegionId>> loops;
  Estimate whole, outside;
  for (const NodeId id : graph.root().nodes) {
    const Node& node = graph.nodes[id];
    if (!live.needs(id)) continue;
    const Estimate own = estimateOf(graph, live, node);
    whole += own;
    if (node.kind() == OpKind::loop) {
      loops.emplace_back(own, node.regions[0]);
    } else {
      outside += own;
    }
  }
  // Work outside the loops pays for itself, or is not compiled.
  if (!isOneSimpleStep(graph, live, outside) && outside.gain * kAssumedCalls >= costOf(outside) &&
      pays(whole)) {
    return {kRoot};
  }

  std::stable_sort(loops.begin(), loops.end(), [](const auto& a, const auto& b) {
    return a.first.gain * b.first.nodes > b.first.gain * a.first.nodes;
  });
  std::unordered_set<RegionId> chosen;
  for (const auto& [estimate, body] : loops) {
    if (pays(estimate)) chosen.insert(body);
  }
  return chosen;
}

}  // namespace gyre::core
