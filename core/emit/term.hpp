#pragma once

#include <vector>

#include "base/type.hpp"
#include "graph/value.hpp"

namespace gyre::core {

class Emitter;
struct Primitive;

/// A value of the lowered graph that is being written, so that rules can be written as formulas. The default
/// names nothing, and stands for a zero tangent. Lowered graphs have no weak types: weakness rides here.
struct Term {
  Emitter* emitter = nullptr;
  Value value;
  Weakness weakness = Weakness::strong;

  Term() = default;
  Term(Emitter* emitter, Value value, Weakness weakness = Weakness::strong)
      : emitter(emitter), value(value), weakness(weakness) {}
#ifdef __wasm__
  // WebAssembly passes a plain struct by copying it to the stack at every call, temporaries too. With this,
  // those are made in place and the other copies are calls, which makes formulas a quarter smaller.
  [[gnu::noinline]] Term(const Term& other) noexcept : Term(other.emitter, other.value, other.weakness) {}
  Term& operator=(const Term&) = default;
#endif

  explicit operator bool() const { return emitter != nullptr; }
  DType dtype() const;
  const Shape& shape() const;
  int rank() const { return shape().rank(); }
  /// With this term's weakness.
  Type type() const { return {dtype(), shape(), weakness}; }
  Term withWeakness(Weakness other) const { return {emitter, value, other}; }
  Term strong() const { return withWeakness(Weakness::strong); }
};

using Terms = std::vector<Term>;

}  // namespace gyre::core
