#include "record/sizes.hpp"

#include <algorithm>

#include "ops/composite.hpp"
#include "record/call_form.hpp"

namespace gyre::core {

std::unordered_set<Value> valuesUnderSizes(const Graph& graph) {
  const auto restsOnSizes = [&](Value value) { return graph.info(value).basis == Basis::sizes; };
  std::unordered_set<Value> values;
  for (size_t id = graph.nodes.size(); id-- > 0;) {
    const Node& node = graph.nodes[id];
    const bool passesOn = node.kind() == OpKind::composite && !compositeOf(node).readsShapesOnly &&
                          std::any_of(node.outputs.begin(), node.outputs.end(),
                                      [&](Value output) { return values.contains(output); });
    if (passesOn) values.insert(node.operands.begin(), node.operands.end());
    if (node.kind() == OpKind::forLoop && restsOnSizes(node.operands[0])) values.insert(node.operands[0]);
    for (const Attr& attr : node.attrs.all()) {
      for (const Attr::Entry& entry : attr.entries) {
        if (!entry.value) continue;
        const bool bounds = node.kind() == OpKind::whileLoop && restsOnSizes(entry.value);
        if (passesOn || bounds || isSizeSetting(*node.op, attr.name)) values.insert(entry.value);
      }
    }
  }
  return values;
}

}  // namespace gyre::core
