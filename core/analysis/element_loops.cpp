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

}  // namespace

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
