#include "ops/elementwise.hpp"

#include <algorithm>

#include "ops/views.hpp"

namespace gyre::core {
namespace {

/// The least tensor that `x` is known to be a broadcast of: a scalar, or one of the same rank.
Term beforeBroadcast(Term x) {
  if (x.rank() == 0) return x;
  if (const auto value = x.emitter->uniformValue(x)) return x.emitter->scalar(x.dtype(), *value);
  const Term source = operandOf(x, kBroadcast);
  return source ? source : x;
}

}  // namespace

Shape broadcastShapes(const std::vector<Type>& operands) {
  Shape shape;
  for (const Type& operand : operands) broadcastInto(shape, operand.shape);
  return shape;
}

Type inferElementwise(const std::vector<Type>& operands, const Attrs&) {
  const DType first = operands.front().dtype;
  return {isComplex(first) ? first : operands.back().dtype, broadcastShapes(operands)};
}

Type inferPredicate(const std::vector<Type>& operands, const Attrs&) {
  return {DType::boolean, broadcastShapes(operands)};
}

Type inferRealPart(const std::vector<Type>& operands, const Attrs&) {
  return {realOf(operands[0].dtype), broadcastShapes(operands)};
}

Type inferComplex(const std::vector<Type>& operands, const Attrs&) {
  return {complexOf(operands[0].dtype), broadcastShapes(operands)};
}

Term simplifyBroadcasts(const Application& use) {
  Terms sources;
  bool changed = false;
  int rank = 0;
  for (const Term& operand : use.operands) {
    sources.push_back(beforeBroadcast(operand));
    changed = changed || sources.back().value != operand.value;
    rank = std::max(rank, sources.back().rank());
  }
  if (!changed) return {};
  const Shape shape = checkBroadcast(use.operands);
  // With fewer axes, another axis would come first and might be taken for the lanes.
  if (shape.isOpen() || (rank != 0 && rank != shape.rank())) return {};
  return broadcastTo(use.emitter.emit(use.primitive, sources, use.attrs), shape);
}

Term batchElementwise(const Application& use, Size) {
  int rank = 0;
  for (const Term& operand : use.operands) rank = std::max(rank, operand.rank());
  Terms aligned;
  for (const Term& operand : use.operands) aligned.push_back(raiseRank(operand, rank, 1));
  return use.emitter.emit(use.primitive, aligned, use.attrs);
}

bool isConstant(Term x, double value) {
  return x.rank() == 0 && !isComplex(x.dtype()) && x.emitter->uniformValue(x) == std::complex<double>(value);
}

void addBroadcastCotangent(const Application& use, size_t operand, Term cotangent, Cotangents& cotangents) {
  cotangents.add(operand, sumToShape(cotangent, use.operands[operand].shape()));
}

Term applyPromoted(const Primitive& primitive, const Terms& operands) {
  checkBroadcast(operands);
  return operands[0].emitter->emit(primitive, promote(operands));
}

Term applyToRealFloats(const Primitive& primitive, Term a, Term b) {
  checkAllReal({a, b});
  checkBroadcast({a, b});
  return applyPromoted(primitive, {toInexact(a), toInexact(b)});
}

Element lowerByParts(Opcode opcode, KernelBuilder& kernel, const Elements& operands) {
  const Element a = operands[0];
  const Element b = operands.size() > 1 ? operands[1] : Element{};
  const Register re = kernel.op(opcode, a.re, b.re);
  return {re, a.isComplex() ? kernel.op(opcode, a.im, b.im) : kNoRegister};
}

}  // namespace gyre::core
