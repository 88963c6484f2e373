#include "emit/primitive.hpp"

#include "base/error.hpp"

namespace gyre::core {

constinit const Primitive kPlaceholder = [] {
  Primitive op{{"placeholder", OpKind::primitive}};
  op.infer = [](const std::vector<Type>& operands, const Attrs&) { return operands[0]; };
  op.stopsGradient = op.pinned = true;
  return op;
}();

Form Primitive::form() const {
  if (element != nullptr) return Form::element;
  if (view != nullptr) return Form::view;
  if (assemble != nullptr) return Form::assembly;
  if (reduce != nullptr) return Form::reduction;
  if (step != nullptr) return Form::step;
  if (marker) return Form::marker;
  failInternally("'", name, "' has no lowering");
}

std::vector<Type> Primitive::inferAll(const std::vector<Type>& operands, const Attrs& attrs) const {
  if (givesSeveral()) return several.infer(operands, attrs);
  if (effect) return {};
  return {infer(operands, attrs)};
}

Terms Primitive::jvpAll(const Application& use, const Terms& results, const Terms& tangents) const {
  return givesSeveral() ? several.jvp(use, results, tangents) : Terms{jvp(use, results[0], tangents)};
}

void Primitive::transposeAll(const Application& use, const Terms& ofResults, Cotangents& cotangents) const {
  if (givesSeveral()) return several.transpose(use, ofResults, cotangents);
  transpose(use, ofResults[0], cotangents);
}

Terms Primitive::batchAll(const Application& use, Size lanes) const {
  return givesSeveral() ? several.batch(use, lanes) : Terms{batch(use, lanes)};
}

const Primitive& primitiveOf(const Node& node) {
  if (node.kind() != OpKind::primitive) failInternally("'", node.op->name, "' was taken for a primitive");
  return *static_cast<const Primitive*>(node.op);
}

Signature signatureOf(const Graph& graph, const Node& node) {
  Signature signature{{}, node.outputs.empty() ? Type{} : graph.type(node.outputs[0]), node.attrs};
  for (const Value operand : node.operands) signature.operands.push_back(graph.type(operand));
  return signature;
}

}  // namespace gyre::core
