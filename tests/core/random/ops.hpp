// The ops of random programs. Each is written once: how its operands and settings are chosen, the type of its
// result, and its plain evaluation, which shares no code with Gyre.
#pragma once

#include "random/writer.hpp"

namespace gyre::random {

/// Appends an op on the operand, along with whatever its other operands take.
using Step = Name (*)(Writer& writer, Name operand);

std::vector<Step> elementwiseSteps();
std::vector<Step> movingSteps();
/// Those of the moving steps that reach a part of a tensor.
std::vector<Step> indexingSteps();
std::vector<Step> reducingSteps();

// elementwise_ops.cpp

Name cast(Writer& writer, Name x, DType dtype);
/// `x` if its type `fits`, and else cast to one that does.
Name castUnless(Writer& writer, Name x, bool (*fits)(DType), DType otherwise = DType::float64);
Name add(Writer& writer, Name a, Name b);
Name subtract(Writer& writer, Name a, Name b);
Name multiply(Writer& writer, Name a, Name b);
Name modulo(Writer& writer, Name x, int64_t divisor);
Name realPart(Writer& writer, Name x);
Name conjugate(Writer& writer, Name x);
Name choose(Writer& writer, Name pred, Name a, Name b);
/// Of the same type as both, and rests on both.
Name blend(Writer& writer, Name a, Name b);
/// Of the same type, and small enough to be fed back for many trips.
Name tame(Writer& writer, Name x);
bool isNumeric(DType dtype);
inline bool isReal(DType dtype) { return !isComplex(dtype); }

// moving_ops.cpp

/// A value of exactly this type that rests on `x`, if that has any entries.
Name fit(Writer& writer, Name x, const Type& type);
/// Most often one that is in scope already.
Name valueOf(Writer& writer, const Type& type);
/// A scalar from 0 up to `bound`, which is positive, and not including it.
Name indexBelow(Writer& writer, int64_t bound);
/// `x` with some of its entries replaced or added to, or a choice between two such.
Name writeInto(Writer& writer, Name x);
/// `x` taken apart along its first axis, and stacked again with some rows changed or moved.
Name restack(Writer& writer, Name x);

// subscript_ops.cpp

Name readBySubscripts(Writer& writer, Name x);
Name writeBySubscripts(Writer& writer, Name x);

// reducing_ops.cpp

Name total(Writer& writer, Name x);

}  // namespace gyre::random
