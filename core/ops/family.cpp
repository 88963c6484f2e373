#include "ops/family.hpp"

namespace gyre::core {

Term firstOperand(const Arguments& arguments) {
  const Term x = arguments.operands[0];
  return x.weakness == Weakness::whole ? x.withWeakness(Weakness::weak) : x;
}

Type inferSame(const std::vector<Type>& operands, const Attrs&) {
  return {operands[0].dtype, operands[0].shape};
}

Term jvpOfLinear(const Application& use, Term, const Terms& tangents) {
  Terms filled = tangents;
  for (size_t index = 0; index < filled.size(); ++index) {
    if (!filled[index]) filled[index] = zerosLike(use.operands[index]);
  }
  return use.emitter.emit(use.primitive, filled, use.attrs);
}

Term jvpOfBilinear(const Application& use, Term result, const Terms& tangents) {
  Term byFirst;
  Term bySecond;
  if (tangents[0]) byFirst = use.emitter.emit(use.primitive, {tangents[0], use.operands[1]}, use.attrs);
  if (tangents[1]) bySecond = use.emitter.emit(use.primitive, {use.operands[0], tangents[1]}, use.attrs);
  return addTangents(byFirst, bySecond, result);
}

Term batchUnchanged(const Application& use, Size) {
  return use.emitter.emit(use.primitive, use.operands, use.attrs);
}

Term batchAlongAxis(const Application& use, Size lanes) {
  Terms operands;
  for (const Term& x : use.operands) operands.push_back(broadcastTo(x, x.shape().with(0, lanes)));
  return use.emitter.emit(use.primitive, operands,
                          Attrs(use.attrs).setInteger("axis", use.attrs.integer("axis") + 1));
}

Lines linesAlong(const Type& type, int axis) {
  const Shape& shape = type.shape;
  return {type.dtype, axis > 0 ? shape[0].value() : 1, shape.elements(0, axis).value(), shape[axis].value(),
          shape.elements(axis + 1, shape.rank()).value()};
}

Batch leadingAxes(const Signature& use, int axes) {
  Batch batch{use.result.shape.axes(0, axes).sizes(), {}};
  for (const Type& operand : use.operands) batch.operands.push_back(operand.shape.axes(0, axes).sizes());
  return batch;
}

Term addTangents(Term first, Term second, Term result) {
  if (first && second) return broadcastTo(first + second, result.shape());
  return broadcastTo(first ? first : second, result.shape());
}

Term operandOf(Term x, const Primitive& primitive, size_t index) {
  const Node* node = x.emitter->match(x, primitive);
  return node != nullptr ? x.emitter->term(node->operands[index]) : Term{};
}

}  // namespace gyre::core
