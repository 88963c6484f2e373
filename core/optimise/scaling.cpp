#include "optimise/scaling.hpp"

#include "emit/fold.hpp"
#include "emit/primitive.hpp"
#include "ops/fft.hpp"
#include "ops/terms.hpp"

namespace gyre::core {

ScalingFolder::ScalingFolder(const Graph& source, const Liveness& live) {
  for (const NodeId id : live.nodes()) {
    const Node& node = source.nodes[id];
    if (node.kind() != OpKind::primitive) continue;
    for (const Value operand : node.operands) {
      const Node* producer = source.producer(operand);
      if (producer == nullptr || producer->kind() != OpKind::primitive || producer->parent != node.parent)
        continue;
      if (isScaledTransform(node) && primitiveOf(*producer).element != nullptr) sides_[&node] = Side::before;
      const bool fuses = primitiveOf(node).element != nullptr || primitiveOf(node).reduce != nullptr;
      if (isScaledTransform(*producer) && fuses) sides_.emplace(producer, Side::after);
    }
  }
}

Term ScalingFolder::fold(const Node& node, Rewriter& pass) const {
  const auto found = sides_.find(&node);
  if (found == sides_.end() || node.lanes) return {};
  const Term x = pass.get(node.operands[0]);
  const double scale = node.attrs.number("scale");
  const auto transformed = [&](Term operand) {
    return x.emitter->emit(primitiveOf(node), {operand}, Attrs(node.attrs).setNumber("scale", 1));
  };
  return found->second == Side::before ? transformed(x * scale) : transformed(x) * scale;
}

}  // namespace gyre::core
