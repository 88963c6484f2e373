#include "emit/primitive.hpp"

namespace gyre::core {

constinit const Primitive kPlaceholder = [] {
  Primitive op{{"placeholder", OpKind::primitive}};
  op.infer = [](const std::vector<Type>& operands, const Attrs&) { return operands[0]; };
  op.stopsGradient = op.pinned = true;
  return op;
}();

Signature signatureOf(const Graph& graph, const Node& node) {
  Signature signature{{}, node.outputs.empty() ? Type{} : graph.type(node.outputs[0]), node.attrs};
  for (const Value operand : node.operands) signature.operands.push_back(graph.type(operand));
  return signature;
}

}  // namespace gyre::core
