// Opcodes on Highway vectors, and a vector of floats in the notation that functions-inl.hpp is written in.

// Highway includes this once for each target.
#if defined(GYRE_INTERPRETER_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_INTERPRETER_VECTORS_INL
#undef GYRE_INTERPRETER_VECTORS_INL
#else
#define GYRE_INTERPRETER_VECTORS_INL
#endif

#include <hwy/highway.h>

#include "interpreter/block_functions.hpp"
#include "kernels/scalar_ops.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Highway's stand-ins for the rounding instructions that SSE2 lacks do not all keep the sign of a zero.
template <class V>
HWY_INLINE V withSignOf(V rounded, [[maybe_unused]] V x) {
  if constexpr (HWY_TARGET == HWY_SSE2) return hn::CopySign(rounded, x);
  return rounded;
}

template <Opcode kOpcode, class V>
HWY_INLINE V vectorArithmetic(V a, V b) {
  if constexpr (kOpcode == Opcode::add) return hn::Add(a, b);
  if constexpr (kOpcode == Opcode::sub) return hn::Sub(a, b);
  if constexpr (kOpcode == Opcode::mul) return hn::Mul(a, b);
  if constexpr (kOpcode == Opcode::div) return hn::Div(a, b);
  if constexpr (kOpcode == Opcode::copySign) return hn::CopySign(a, b);
  if constexpr (kOpcode == Opcode::bitAnd) return hn::And(a, b);
  if constexpr (kOpcode == Opcode::bitOr) return hn::Or(a, b);
  if constexpr (kOpcode == Opcode::bitXor) return hn::Xor(a, b);
  if constexpr (kOpcode == Opcode::minimum || kOpcode == Opcode::maximum) {
    if constexpr (std::is_integral_v<hn::TFromV<V>>) {
      return kOpcode == Opcode::minimum ? hn::Min(a, b) : hn::Max(a, b);
    } else {
      const auto beyond = kOpcode == Opcode::minimum ? hn::Lt(a, b) : hn::Lt(b, a);
      return hn::IfThenElse(hn::Or(beyond, hn::IsNaN(a)), a, b);
    }
  }
}

template <class T>
struct VectorMask {
  hn::Mask<hn::ScalableTag<T>> raw;

  HWY_INLINE VectorMask operator&(VectorMask other) const { return {hn::And(raw, other.raw)}; }
  HWY_INLINE VectorMask operator|(VectorMask other) const { return {hn::Or(raw, other.raw)}; }
  HWY_INLINE VectorMask operator!() const { return {hn::Not(raw)}; }
};

template <class T>
struct FloatVector {
  using Scalar = T;
  using Tag = hn::ScalableTag<T>;
  using BitsTag = hn::RebindToUnsigned<Tag>;
  using Mask = VectorMask<T>;

  hn::Vec<Tag> raw;

  // NOLINTBEGIN(google-explicit-constructor): formulas mix vectors and plain numbers
  HWY_INLINE FloatVector(hn::Vec<Tag> vector) : raw(vector) {}
  HWY_INLINE FloatVector(double value) : raw(hn::Set(Tag(), static_cast<T>(value))) {}
  // NOLINTEND(google-explicit-constructor)

  HWY_INLINE FloatVector operator+(FloatVector other) const { return hn::Add(raw, other.raw); }
  HWY_INLINE FloatVector operator-(FloatVector other) const { return hn::Sub(raw, other.raw); }
  HWY_INLINE FloatVector operator*(FloatVector other) const { return hn::Mul(raw, other.raw); }
  HWY_INLINE FloatVector operator/(FloatVector other) const { return hn::Div(raw, other.raw); }
  HWY_INLINE FloatVector operator&(FloatVector other) const { return hn::And(raw, other.raw); }
  HWY_INLINE FloatVector operator|(FloatVector other) const { return hn::Or(raw, other.raw); }
  HWY_INLINE FloatVector operator^(FloatVector other) const { return hn::Xor(raw, other.raw); }
  HWY_INLINE FloatVector operator-() const { return hn::Neg(raw); }
  HWY_INLINE Mask operator==(FloatVector other) const { return {hn::Eq(raw, other.raw)}; }
  HWY_INLINE Mask operator!=(FloatVector other) const { return !(*this == other); }
  HWY_INLINE Mask operator<(FloatVector other) const { return {hn::Lt(raw, other.raw)}; }
  HWY_INLINE Mask operator>(FloatVector other) const { return {hn::Gt(raw, other.raw)}; }
  HWY_INLINE Mask operator>=(FloatVector other) const { return {hn::Ge(raw, other.raw)}; }

  template <int kCount>
  HWY_INLINE FloatVector shiftLeft() const {
    return hn::BitCast(Tag(), hn::ShiftLeft<kCount>(hn::BitCast(BitsTag(), raw)));
  }
  template <int kCount>
  HWY_INLINE FloatVector shiftRight() const {
    return hn::BitCast(Tag(), hn::ShiftRight<kCount>(hn::BitCast(BitsTag(), raw)));
  }
};

template <class T>
HWY_INLINE FloatVector<T> select(VectorMask<T> mask, FloatVector<T> yes, FloatVector<T> no) {
  return hn::IfThenElse(mask.raw, yes.raw, no.raw);
}
template <class T>
HWY_INLINE FloatVector<T> abs(FloatVector<T> x) {
  return hn::Abs(x.raw);
}
template <class T>
HWY_INLINE FloatVector<T> sqrt(FloatVector<T> x) {
  return hn::Sqrt(x.raw);
}
template <class T>
HWY_INLINE FloatVector<T> floor(FloatVector<T> x) {
  return withSignOf(hn::Floor(x.raw), x.raw);
}
template <class T>
HWY_INLINE FloatVector<T> copySign(FloatVector<T> size, FloatVector<T> sign) {
  return hn::CopySign(size.raw, sign.raw);
}

template <class T>
[[gnu::cold]] HWY_NOINLINE FloatVector<T> withNaNsRecomputed(FloatVector<T> fast, Opcode opcode,
                                                             FloatVector<T> a, FloatVector<T> b) {
  constexpr hn::ScalableTag<T> d;
  constexpr size_t kWidth = hn::MaxLanes(d);
  T results[kWidth], first[kWidth], second[kWidth];
  hn::StoreU(fast.raw, d, results);
  hn::StoreU(a.raw, d, first);
  hn::StoreU(b.raw, d, second);
  recomputeNaNs(opcode, first, second, results, kWidth);
  return hn::LoadU(d, results);
}

template <class T>
HWY_INLINE FloatVector<T> exactWhereNaN(FloatVector<T> fast, Opcode opcode, FloatVector<T> a,
                                        FloatVector<T> b) {
  if (HWY_LIKELY(hn::AllFalse(hn::ScalableTag<T>(), hn::IsNaN(fast.raw)))) return fast;
  return withNaNsRecomputed(fast, opcode, a, b);
}

}  // namespace gyre::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
