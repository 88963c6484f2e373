#pragma once

#include <memory>

#include "graph/graph.hpp"
#include "ops/primitive.hpp"

namespace gyre::core {

/// For nodes of kind `primitive`.
inline const Primitive& primitiveOf(const Node& node) { return *static_cast<const Primitive*>(node.op); }

/// A primitive that only rearranges operand 0, and so costs nothing.
inline bool isPureView(const Node& node) {
  return node.kind() == OpKind::primitive && primitiveOf(node).view != nullptr && !node.mayFail;
}

Signature signatureOf(const Graph& graph, const Node& node);
Element constantElement(KernelBuilder& kernel, DType dtype, std::complex<double> value);

/// The result of an elementwise primitive on single known numbers, or null. The interpreter computes it, so
/// it has the bits that a run would give.
std::shared_ptr<const Tensor> foldScalar(const Emitter& emitter, const Primitive& primitive,
                                         const Terms& operands, const Signature& signature);

}  // namespace gyre::core
