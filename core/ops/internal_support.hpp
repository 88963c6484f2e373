// What the internal primitives' records share.
#pragma once

#include "ops/internal.hpp"

namespace gyre::core {

/// A record whose result has the type of operand 0.
constexpr Primitive internalPrimitive(const char* name) {
  Primitive op{{name, OpKind::primitive}};
  op.infer = [](const std::vector<Type>& operands, const Attrs&) { return operands[0]; };
  return op;
}

/// A record whose result is operand 0, and whose tangent is that operand's.
constexpr Primitive passThrough(const char* name) {
  Primitive op = internalPrimitive(name);
  op.jvp = [](const Application&, Term, const Terms& tangents) { return tangents[0]; };
  return op;
}

/// Widens a leading axis of size 1.
Term broadcastOverLanes(Term x, Size lanes);

extern const Primitive kRequire, kReadTape, kPartition;
extern const Primitive kScaleDown, kScaleInner, kTanhSlope, kAsinSlope, kAtanSlope;

}  // namespace gyre::core
