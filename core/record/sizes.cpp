#include "record/sizes.hpp"

#include <algorithm>

#include "ops/composite.hpp"
#include "record/call_form.hpp"

namespace gyre::core {
namespace {

bool readsShapesOnly(const Node& node) {
  return node.kind() == OpKind::composite && static_cast<const Composite*>(node.op)->readsShapesOnly;
}

std::unordered_set<Value> valuesFromDim(const Graph& graph) {
  // A value's source is the last of its operands' in this order.
  enum class Source : uint8_t { constants, dim, data };
  std::vector<Source> sources(graph.values.size(), Source::data);
  std::unordered_set<Value> values;
  for (const Node& node : graph.nodes) {
    if (node.kind() != OpKind::constant && node.kind() != OpKind::composite) continue;
    Source source = Source::constants;
    for (const Value use : node.uses()) source = std::max(source, sources[use.id]);
    if (readsShapesOnly(node)) source = Source::dim;
    sources[node.outputs[0].id] = source;
    if (source == Source::dim) values.insert(node.outputs[0]);
  }
  return values;
}

}  // namespace

std::unordered_set<Value> valuesUnderSizes(const Graph& graph) {
  const std::unordered_set<Value> fromDim = valuesFromDim(graph);
  std::unordered_set<Value> values;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const bool passesOn =
        node->kind() == OpKind::composite && values.contains(node->outputs[0]) && !readsShapesOnly(*node);
    if (passesOn) values.insert(node->operands.begin(), node->operands.end());
    if (node->kind() == OpKind::forLoop && fromDim.contains(node->operands[0]))
      values.insert(node->operands[0]);
    for (const Attr& attr : node->attrs.all()) {
      for (const Attr::Entry& entry : attr.entries) {
        if (!entry.value) continue;
        const bool bounds = node->kind() == OpKind::whileLoop && fromDim.contains(entry.value);
        if (passesOn || bounds || isSizeSetting(*node->op, attr.name)) values.insert(entry.value);
      }
    }
  }
  return values;
}

}  // namespace gyre::core
