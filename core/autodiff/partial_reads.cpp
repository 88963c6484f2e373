#include "autodiff/partial_reads.hpp"

#include "ops/index.hpp"

namespace gyre::core {

std::vector<const Node*> PartialReads::viewsTo(Value value) const {
  // Keeps a long chain from taking quadratic time.
  constexpr size_t kMostViews = 16;
  std::vector<const Node*> views;
  for (const Node* node = graph_.producer(value); views.size() < kMostViews;
       node = graph_.producer(node->operands[0])) {
    if (node == nullptr || !isPureView(*node) || node->parent != graph_.info(value).region) break;
    views.push_back(node);
  }
  return views;
}

bool PartialReads::isReadInBulk(Value buffer) {
  constexpr int64_t kMostLargeParts = 64;
  if (!bulk_) {
    bulk_.emplace();
    for (const NodeId id : nodes_) {
      const Node& node = graph_.nodes[id];
      if (node.kind() != OpKind::primitive || !active_.needs(id) || isPureView(node) ||
          primitiveOf(node).marker)
        continue;
      for (size_t place = isGather(node) || isScatter(node) ? 1 : 0; place < node.operands.size(); ++place) {
        const std::vector<const Node*> views = viewsTo(node.operands[place]);
        const Value whole = views.empty() ? node.operands[place] : views.back()->operands[0];
        const int64_t read = graph_.type(node.operands[place]).elements();
        if (read * kMostLargeParts >= graph_.type(whole).elements()) (*bulk_)[whole] += read;
      }
    }
  }
  return !isSmallPartOf({DType::boolean, {(*bulk_)[buffer]}}, graph_.type(buffer));
}

std::optional<PartialRead> PartialReads::of(const Node& node) {
  if (!isGather(node) && !isPureView(node)) return {};
  const Type& part = graph_.type(node.outputs[0]);
  if (isGather(node)) {
    if (!isSmallPartOf(part, graph_.type(node.operands[0]))) return {};
    return PartialRead{node.operands[0], {}};
  }
  const std::vector<const Node*> views = viewsTo(node.outputs[0]);
  const Value buffer = views.back()->operands[0];
  if (!isSmallPartOf(part, graph_.type(buffer)) || isReadInBulk(buffer)) return {};
  Selection entries(graph_.type(buffer).shape);
  for (auto view = views.rbegin(); view != views.rend(); ++view) {
    if (!entries.view(graph_, **view)) return {};
  }
  return PartialRead{buffer, entries};
}

}  // namespace gyre::core
