#include "emit/common_subexpressions.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/hash.hpp"

namespace gyre::core {
namespace {

class Comparison {
 public:
  explicit Comparison(const Graph& graph) : graph_(graph) {}

  bool sameNode(const Node& a, const Node& b) {
    if (a.op != b.op || !sameValue(a.lanes, b.lanes) || !sameValues(a.operands, b.operands) ||
        !(a.attrs == b.attrs)) {
      return false;
    }
    for (size_t index = 0; index < a.regions.size(); ++index) {
      if (!sameRegion(graph_.regions[a.regions[index]], graph_.regions[b.regions[index]])) return false;
    }
    return true;
  }

 private:
  bool sameValue(Value a, Value b) const {
    const auto found = counterparts_.find(a);
    return (found == counterparts_.end() ? a : found->second) == b;
  }

  bool sameValues(const Values& a, const Values& b) const {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [&](Value x, Value y) { return sameValue(x, y); });
  }

  bool pair(const Values& a, const Values& b) {
    if (a.size() != b.size()) return false;
    for (size_t index = 0; index < a.size(); ++index) counterparts_.emplace(a[index], b[index]);
    return true;
  }

  bool sameRegion(const Region& a, const Region& b) {
    if (a.nodes.size() != b.nodes.size() || !pair(a.params, b.params)) return false;
    for (size_t index = 0; index < a.nodes.size(); ++index) {
      const Node& first = graph_.nodes[a.nodes[index]];
      const Node& second = graph_.nodes[b.nodes[index]];
      if (!sameNode(first, second) || !pair(first.outputs, second.outputs)) return false;
    }
    return sameValues(a.results, b.results);
  }

  const Graph& graph_;
  std::unordered_map<Value, Value> counterparts_;
};

}  // namespace

size_t hashOf(const Graph& graph, const Node& node, const Values& uses) {
  Hash hash;
  hash.add(reinterpret_cast<uintptr_t>(node.op));
  hash.add(node.attrs.hash());
  for (const Value use : uses) hash.add(use.id);
  for (const RegionId region : node.regions) hash.add(graph.regions[region].nodes.size());
  return hash.value();
}

bool computeTheSame(const Graph& graph, const Node& a, const Node& b) {
  return Comparison(graph).sameNode(a, b);
}

}  // namespace gyre::core
