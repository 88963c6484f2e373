#pragma once

#include <memory>

#include "emit/primitive.hpp"
#include "graph/graph.hpp"

namespace gyre::core {

Element constantElement(KernelBuilder& kernel, DType dtype, std::complex<double> value);

/// The result of an elementwise primitive on single known numbers, or null. The interpreter computes it, so
/// it has the bits that a run would give.
std::shared_ptr<const Tensor> foldScalar(const Emitter& emitter, const Primitive& primitive,
                                         const Terms& operands, const Signature& signature);

}  // namespace gyre::core
