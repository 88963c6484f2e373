// What all elementwise primitives have in common.
#pragma once

#include "ops/element.hpp"
#include "ops/family.hpp"

namespace gyre::core {

using Elements = std::vector<Element>;
using ElementRule = decltype(Primitive::element);

Shape broadcastShapes(const std::vector<Type>& operands);
/// The last operand's dtype, made complex if any operand is.
Type inferElementwise(const std::vector<Type>& operands, const Attrs& attrs);
Type inferPredicate(const std::vector<Type>& operands, const Attrs& attrs);
Type inferRealPart(const std::vector<Type>& operands, const Attrs& attrs);
Type inferComplex(const std::vector<Type>& operands, const Attrs& attrs);

/// Computes on what the operands were broadcast from, and broadcasts the result instead.
Term simplifyBroadcasts(const Application& use);
Term batchElementwise(const Application& use, Size lanes);
/// Whether `x` is a real scalar constant of this value.
bool isConstant(Term x, double value);
/// Gives a linear operand its cotangent, summed over the axes along which it was broadcast.
void addBroadcastCotangent(const Application& use, size_t operand, Term cotangent, Cotangents& cotangents);

/// Checks that the operands broadcast, promotes them and applies the primitive.
Term applyPromoted(const Primitive& primitive, const Terms& operands);
/// The same for a primitive that takes only real floats, which integers and bools become.
Term applyToRealFloats(const Primitive& primitive, Term a, Term b);

/// One without a `jvp` is piecewise constant.
constexpr Primitive elementwise(const char* name, ElementRule element, JvpRule jvp = nullptr,
                                TransposeRule transpose = nullptr) {
  Primitive primitive = namedPrimitive(name, inferElementwise);
  primitive.simplify = simplifyBroadcasts;
  primitive.jvp = jvp;
  primitive.transpose = transpose;
  primitive.batch = batchElementwise;
  primitive.element = element;
  primitive.stopsGradient = jvp == nullptr;
  return primitive;
}

constexpr Primitive inferring(InferRule infer, Primitive primitive) {
  primitive.infer = infer;
  return primitive;
}

/// The rule should end by trying `simplifyBroadcasts`.
template <class Record>
constexpr Record simplifying(decltype(Primitive::simplify) simplify, Record primitive) {
  primitive.simplify = simplify;
  return primitive;
}

constexpr Primitive linearIn(Factors factors, Primitive primitive) {
  primitive.linearIn = factors;
  return primitive;
}

constexpr Primitive expensive(Primitive primitive) {
  primitive.expensive = true;
  return primitive;
}

/// One instruction on one or two operands, and another on their imaginary parts if they have them.
Element lowerByParts(Opcode opcode, KernelBuilder& kernel, const Elements& operands);

template <Opcode opcode>
Element lowerTo(KernelBuilder& kernel, const Elements& operands, const Signature&) {
  return lowerByParts(opcode, kernel, operands);
}

/// The products that scaling.cpp builds on, and the first that it builds.
extern const Primitive kMul, kDiv, kRealInner, kScale;
/// What `where` makes.
extern const Primitive kSelect;

}  // namespace gyre::core
