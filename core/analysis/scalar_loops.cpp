#include "analysis/scalar_loops.hpp"

#include <algorithm>

#include "base/function_ref.hpp"
#include "emit/primitive.hpp"

namespace gyre::core {
namespace {

/// A variable that a kernel writes is copied whole when the run ends, so most of it should have been written.
constexpr int64_t kMostEntriesPerWrite = 4;
constexpr int kMostIndexTerms = 4;

bool isScalar(const Graph& graph, Value value) {
  return graph.type(value).rank() == 0 && graph.type(value).dtype != DType::tape;
}

bool isScalarWork(const Graph& graph, const Node& node) {
  return node.kind() == OpKind::primitive && primitiveOf(node).element != nullptr &&
         isScalar(graph, node.outputs[0]);
}

bool allNeeded(const Graph& graph, const Liveness& live, const Node& loop,
               FunctionRef<bool(size_t)> entryFits, FunctionRef<bool(const Node&)> nodeFits) {
  const std::vector<size_t> entries = live.neededEntries(loop);
  const std::vector<NodeId>& nodes = graph.regions[loop.regions[0]].nodes;
  return std::all_of(entries.begin(), entries.end(), entryFits) &&
         std::all_of(nodes.begin(), nodes.end(),
                     [&](NodeId id) { return !live.needs(id) || nodeFits(graph.nodes[id]); });
}

/// An int32 that is made of the trip's index and constants by adding and subtracting.
std::optional<Walk> asWalk(const Graph& graph, Value trip, Value index, int terms) {
  if (index == trip) return Walk{0, 1};
  if (const Tensor* constant = graph.constant(index))
    return Walk{static_cast<int64_t>(constant->view().at(0).real()), 0};
  const Node* node = graph.producer(index);
  const std::string_view name = node != nullptr ? node->op->name : "";
  if (terms == 0 || (name != "add" && name != "sub")) return {};
  const auto a = asWalk(graph, trip, node->operands[0], terms - 1);
  const auto b = asWalk(graph, trip, node->operands[1], terms - 1);
  const int64_t sign = name == "add" ? 1 : -1;
  if (!a || !b) return {};
  return Walk{a->first + sign * b->first, a->step + sign * b->step};
}

}  // namespace

bool isScalarLoop(const Graph& graph, const Liveness& live, const Node& loop) {
  return allNeeded(
      graph, live, loop,
      [&](size_t entry) { return isScalar(graph, graph.regions[loop.regions[0]].params[entry]); },
      [&](const Node& node) { return isScalarWork(graph, node); });
}

std::optional<Walk> walkOf(const Graph& graph, const Node& loop, const Node& node) {
  const Tensor* limit = graph.constant(loop.operands[0]);
  if (limit == nullptr || !loop.attrs.flag("bounded") || node.kind() != OpKind::primitive || node.lanes ||
      primitiveOf(node).step == nullptr || node.operands.size() < 2 || node.attrs.has("window")) {
    return {};
  }
  const Type& vector = graph.type(node.operands[0]);
  if (vector.rank() != 1 || vector.dtype == DType::tape || graph.type(node.operands[1]).rank() != 0)
    return {};
  const Work work = primitiveOf(node).step(signatureOf(graph, node));
  const auto* scatter = std::get_if<ScatterWork>(&work);
  if (scatter != nullptr ? scatter->add && vector.dtype == DType::boolean
                         : !std::holds_alternative<GatherWork>(work))
    return {};

  std::optional<Walk> walk =
      asWalk(graph, graph.regions[loop.regions[0]].params[0], node.operands[1], kMostIndexTerms);
  if (!walk) return {};
  walk->writes = scatter != nullptr;
  walk->adds = walk->writes && scatter->add;
  const auto trips = static_cast<int64_t>(limit->view().at(0).real());
  const int64_t last = walk->first + walk->step * (trips - 1);
  const int64_t length = vector.elements();
  const bool inRange = trips > 0 && std::min(walk->first, last) >= 0 && std::max(walk->first, last) < length;
  return inRange && (!walk->writes || length <= kMostEntriesPerWrite * trips) ? walk : std::nullopt;
}

bool isScalarLoopWithWalks(const Graph& graph, const Liveness& live, const Node& loop) {
  const RegionId id = loop.regions[0];
  const Region& body = graph.regions[id];
  const auto isFilled = [&](size_t entry) {
    const Node* writer = graph.producer(body.results[entry]);
    return writer != nullptr && writer->parent == id && !writer->operands.empty() &&
           writer->operands[0] == body.params[entry];
  };
  const auto walks = [&](const Node& node) {
    const std::optional<Walk> walk = walkOf(graph, loop, node);
    if (!walk) return false;
    const ValueInfo& vector = graph.info(node.operands[0]);
    const bool isState = vector.region == id && vector.producer == kNoNode;
    return walk->writes ? isState && body.results[vector.index] == node.outputs[0]
                        : isState || vector.region != id;
  };
  return allNeeded(
      graph, live, loop, [&](size_t entry) { return isScalar(graph, body.params[entry]) || isFilled(entry); },
      [&](const Node& node) { return isScalarWork(graph, node) || walks(node); });
}

}  // namespace gyre::core
