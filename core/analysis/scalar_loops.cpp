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

bool allNeeded(const Graph& graph, const Liveness& live, const LoopView& loop,
               FunctionRef<bool(size_t)> entryFits, FunctionRef<bool(const Node&)> nodeFits) {
  const std::vector<size_t> entries = live.neededState(loop);
  const std::vector<NodeId>& nodes = loop.body.nodes;
  return std::all_of(entries.begin(), entries.end(), entryFits) &&
         std::all_of(nodes.begin(), nodes.end(),
                     [&](NodeId id) { return !live.needs(id) || nodeFits(graph.nodes[id]); });
}

/// An int32 that is made of the trip's index and constants by adding and subtracting.
std::optional<AffineAccess> asAffine(const Graph& graph, Value trip, Value index, int terms) {
  if (index == trip) return AffineAccess{0, 1};
  if (const Tensor* constant = graph.constant(index))
    return AffineAccess{static_cast<int64_t>(constant->view().at(0).real()), 0};
  const Node* node = graph.producer(index);
  const std::string_view name = node != nullptr ? node->op->name : "";
  if (terms == 0 || (name != "add" && name != "sub")) return {};
  const auto a = asAffine(graph, trip, node->operands[0], terms - 1);
  const auto b = asAffine(graph, trip, node->operands[1], terms - 1);
  const int64_t sign = name == "add" ? 1 : -1;
  if (!a || !b) return {};
  return AffineAccess{a->first + sign * b->first, a->stride + sign * b->stride};
}

}  // namespace

bool isScalarLoop(const Graph& graph, const Liveness& live, const LoopView& loop) {
  return allNeeded(
      graph, live, loop, [&](size_t entry) { return isScalar(graph, loop.current()[entry]); },
      [&](const Node& node) { return isScalarWork(graph, node); });
}

std::optional<AffineAccess> affineAccessOf(const Graph& graph, const LoopView& loop, const Node& node) {
  const Tensor* limit = graph.constant(loop.limit());
  if (limit == nullptr || !loop.isBounded() || node.kind() != OpKind::primitive || node.lanes ||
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

  std::optional<AffineAccess> access = asAffine(graph, loop.index(), node.operands[1], kMostIndexTerms);
  if (!access) return {};
  access->writes = scatter != nullptr;
  access->adds = access->writes && scatter->add;
  const auto trips = static_cast<int64_t>(limit->view().at(0).real());
  const int64_t last = access->first + access->stride * (trips - 1);
  const int64_t length = vector.elements();
  const bool inRange =
      trips > 0 && std::min(access->first, last) >= 0 && std::max(access->first, last) < length;
  return inRange && (!access->writes || length <= kMostEntriesPerWrite * trips) ? access : std::nullopt;
}

bool fitsOneKernel(const Graph& graph, const Liveness& live, const LoopView& loop) {
  const auto isScalarOrFilled = [&](size_t entry) {
    const Node* writer = graph.producer(loop.next()[entry]);
    return isScalar(graph, loop.current()[entry]) ||
           (writer != nullptr && writer->parent == loop.bodyId() && !writer->operands.empty() &&
            writer->operands[0] == loop.current()[entry]);
  };
  const auto isStream = [&](const Node& node) {
    const std::optional<AffineAccess> access = affineAccessOf(graph, loop, node);
    if (!access) return false;
    const Value vector = node.operands[0];
    const std::optional<size_t> entry = loop.entryOf(vector);
    return access->writes ? entry && loop.next()[*entry] == node.outputs[0]
                          : entry || graph.info(vector).region != loop.bodyId();
  };
  return allNeeded(graph, live, loop, isScalarOrFilled,
                   [&](const Node& node) { return isScalarWork(graph, node) || isStream(node); });
}

}  // namespace gyre::core
