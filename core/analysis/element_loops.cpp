#include "analysis/element_loops.hpp"

#include <algorithm>

#include "analysis/traversal.hpp"

namespace gyre::core {
namespace {

constexpr int64_t kMostTinyElements = 64, kMostTinyOperations = 2000;
/// Both sides of a branch are computed for all lanes.
constexpr int64_t kMostBranchOperations = 200;

bool isScalar(const Graph& graph, Value value) {
  return graph.type(value).rank() == 0 && graph.type(value).dtype != DType::tape;
}

class TinyLoopTest {
 public:
  TinyLoopTest(const Graph& graph, const Liveness& live, const LoopView& loop)
      : graph_(graph), live_(live), loop_(loop) {}

  bool passes() {
    const std::vector<size_t> entries = live_.neededState(loop_);
    const auto entryFits = [&](size_t entry) {
      const Value current = loop_.current()[entry];
      return graph_.type(current).dtype != DType::tape && (isTiny(current) || isFixed(current));
    };
    return std::all_of(entries.begin(), entries.end(), entryFits) && fits(loop_.bodyId()) &&
           operations_ <= kMostTinyOperations;
  }

 private:
  bool isTiny(Value value) const {
    const Type& type = graph_.type(value);
    return type.dtype != DType::tape && type.elements() > 0 && type.elements() <= kMostTinyElements;
  }

  /// It lies in memory for all the trips.
  bool isFixed(Value value) const {
    if (!isMadeIn(graph_, value, loop_.bodyId())) return true;
    if (const Node* node = graph_.producer(value)) return isPureView(*node) && isFixed(node->operands[0]);
    const std::optional<size_t> entry = loop_.entryOf(value);
    return entry && loop_.next()[*entry] == value;
  }

  bool fits(RegionId region) {
    const std::vector<NodeId>& nodes = graph_.regions[region].nodes;
    return std::all_of(nodes.begin(), nodes.end(),
                       [&](NodeId id) { return !live_.needs(id) || fits(graph_.nodes[id]); });
  }

  bool fits(const Node& node) {
    const auto areTiny = [&](const Values& values) {
      return std::all_of(values.begin(), values.end(), [&](Value value) { return isTiny(value); });
    };
    if (node.kind() == OpKind::cond) {
      const int64_t before = operations_;
      return areTiny(node.outputs) && fits(node.regions[0]) && fits(node.regions[1]) &&
             operations_ - before <= kMostBranchOperations;
    }
    if (node.kind() != OpKind::primitive || node.lanes) return false;
    if (const std::optional<Traversal> traversal = traversalOf(graph_, node)) {
      if (traversal->kind == Traversal::Kind::view) return isFixed(node.outputs[0]) || areTiny(node.outputs);
      operations_ += traversal->domain.elements().value();
      return areTiny(node.outputs) &&
             (traversal->kind != Traversal::Kind::gather || isFixed(node.operands[0]));
    }
    if (primitiveOf(node).step == nullptr || !areTiny(node.operands)) return false;
    const Work work = primitiveOf(node).step(signatureOf(graph_, node));
    const auto* check = std::get_if<CheckWork>(&work);
    return check != nullptr && !isComplex(check->shown.value_or(DType::boolean));
  }

  const Graph& graph_;
  const Liveness& live_;
  const LoopView& loop_;
  int64_t operations_ = 0;
};

std::optional<int64_t> widestStepOf(const Graph& graph, const Liveness& live, RegionId region);

std::optional<int64_t> widthOfStep(const Graph& graph, const Node& node) {
  // A term costs far less than an element that is made.
  constexpr int64_t kTermsPerElement = 16;
  if (const std::optional<Traversal> traversal = traversalOf(graph, node)) {
    if (isPureView(node)) return 0;
    return std::max(graph.type(node.outputs[0]).elements(),
                    traversal->domain.elements().value() / kTermsPerElement);
  }
  const Primitive& primitive = primitiveOf(node);
  if (primitive.step == nullptr) return 0;
  const Work work = primitive.step(signatureOf(graph, node));
  const auto* check = std::get_if<CheckWork>(&work);
  const bool needsNoHelp =
      (check != nullptr && !check->showsTensors) || std::holds_alternative<ScatterWork>(work) ||
      std::holds_alternative<CumsumWork>(work) || std::holds_alternative<SortWork>(work) ||
      std::holds_alternative<ArgsortWork>(work);
  return needsNoHelp ? std::optional(graph.type(node.operands.back()).elements()) : std::nullopt;
}

std::optional<int64_t> widestStepOf(const Graph& graph, const Liveness& live, RegionId region) {
  int64_t widest = 0;
  const auto fits = [&](std::optional<int64_t> width) {
    widest = std::max(widest, width.value_or(0));
    return width.has_value();
  };
  for (const NodeId id : graph.regions[region].nodes) {
    const Node& node = graph.nodes[id];
    if (!live.needs(id)) continue;
    if (node.kind() == OpKind::primitive) {
      if (!fits(widthOfStep(graph, node))) return {};
      continue;
    }
    if (node.kind() != OpKind::loop && node.kind() != OpKind::cond) return {};
    for (const RegionId inner : node.regions) {
      if (!fits(widestStepOf(graph, live, inner))) return {};
    }
  }
  return widest;
}

}  // namespace

std::optional<int64_t> widestStepOf(const Graph& graph, const Liveness& live, const LoopView& loop) {
  const auto isTape = [&](Value value) { return graph.type(value).dtype == DType::tape; };
  const Values uses = loop.node.uses();
  if (std::any_of(uses.begin(), uses.end(), isTape)) return {};
  return widestStepOf(graph, live, loop.bodyId());
}

bool isScalarLoop(const Graph& graph, const Liveness& live, const LoopView& loop) {
  const auto isScalarWork = [&](NodeId id) {
    const Node& node = graph.nodes[id];
    return !live.needs(id) || (node.kind() == OpKind::primitive && primitiveOf(node).element != nullptr &&
                               isScalar(graph, node.outputs[0]));
  };
  const std::vector<size_t> entries = live.neededState(loop);
  return std::all_of(entries.begin(), entries.end(),
                     [&](size_t entry) { return isScalar(graph, loop.current()[entry]); }) &&
         std::all_of(loop.body.nodes.begin(), loop.body.nodes.end(), isScalarWork);
}

bool isTinyLoop(const Graph& graph, const Liveness& live, const LoopView& loop) {
  return TinyLoopTest(graph, live, loop).passes();
}

}  // namespace gyre::core
