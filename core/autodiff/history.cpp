#include "autodiff/history.hpp"

#include <algorithm>

#include "graph/liveness.hpp"
#include "ops/internal.hpp"

namespace gyre::core {
namespace {

std::vector<NodeId> nodesBetween(const Graph& graph, const Values& ys, const Values& xs) {
  // Values are numbered as they are made, so none before the earliest of `xs` can follow from them.
  auto earliest = static_cast<uint32_t>(graph.values.size());
  for (const Value x : xs) earliest = std::min(earliest, x.id);
  Liveness history(graph, [&](Value value) { return value.id < earliest; });
  history.need(ys);
  return history.nodes();
}

std::vector<NodeId> inOpenRegions(const Graph& graph, std::vector<NodeId> nodes) {
  std::erase_if(nodes, [&](NodeId id) { return graph.owner(graph.nodes[id].parent) != nullptr; });
  // A new tape is made after the loop that writes it, and goes before that.
  std::stable_partition(nodes.begin(), nodes.end(),
                        [&](NodeId id) { return graph.nodes[id].op == &kNewTapes; });
  return nodes;
}

}  // namespace

History::History(const Graph& graph, const Values& ys, const Values& xs)
    : allNodes(nodesBetween(graph, ys, xs)),
      nodes(inOpenRegions(graph, allNodes)),
      withTangents(graph, Dependence::Kind::tangents, xs, nodes) {}

std::vector<size_t> placesOfPresent(const Terms& terms) {
  std::vector<size_t> places;
  for (size_t place = 0; place < terms.size(); ++place) {
    if (terms[place]) places.push_back(place);
  }
  return places;
}

}  // namespace gyre::core
