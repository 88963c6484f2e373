// Opcodes on Highway vectors, and a vector of floats in the notation that functions-inl.hpp is written in.

// Highway includes this once for each target.
#if defined(GYRE_KERNELS_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_KERNELS_LANES_INL
#undef GYRE_KERNELS_LANES_INL
#else
#define GYRE_KERNELS_LANES_INL
#endif

#include <hwy/highway.h>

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
struct LaneMask {
  hn::Mask<hn::ScalableTag<T>> raw;

  HWY_INLINE LaneMask operator&(LaneMask other) const { return {hn::And(raw, other.raw)}; }
  HWY_INLINE LaneMask operator|(LaneMask other) const { return {hn::Or(raw, other.raw)}; }
  HWY_INLINE LaneMask operator!() const { return {hn::Not(raw)}; }
};

template <class T>
struct Lanes {
  using Scalar = T;
  using Tag = hn::ScalableTag<T>;
  using BitsTag = hn::RebindToUnsigned<Tag>;
  using Mask = LaneMask<T>;

  hn::Vec<Tag> raw;

  // NOLINTBEGIN(google-explicit-constructor): formulas mix vectors and plain numbers
  HWY_INLINE Lanes(hn::Vec<Tag> vector) : raw(vector) {}
  HWY_INLINE Lanes(double value) : raw(hn::Set(Tag(), static_cast<T>(value))) {}
  // NOLINTEND(google-explicit-constructor)

  HWY_INLINE Lanes operator+(Lanes other) const { return hn::Add(raw, other.raw); }
  HWY_INLINE Lanes operator-(Lanes other) const { return hn::Sub(raw, other.raw); }
  HWY_INLINE Lanes operator*(Lanes other) const { return hn::Mul(raw, other.raw); }
  HWY_INLINE Lanes operator/(Lanes other) const { return hn::Div(raw, other.raw); }
  HWY_INLINE Lanes operator&(Lanes other) const { return hn::And(raw, other.raw); }
  HWY_INLINE Lanes operator|(Lanes other) const { return hn::Or(raw, other.raw); }
  HWY_INLINE Lanes operator^(Lanes other) const { return hn::Xor(raw, other.raw); }
  HWY_INLINE Lanes operator-() const { return hn::Neg(raw); }
  HWY_INLINE Mask operator==(Lanes other) const { return {hn::Eq(raw, other.raw)}; }
  HWY_INLINE Mask operator!=(Lanes other) const { return !(*this == other); }
  HWY_INLINE Mask operator<(Lanes other) const { return {hn::Lt(raw, other.raw)}; }
  HWY_INLINE Mask operator>(Lanes other) const { return {hn::Gt(raw, other.raw)}; }
  HWY_INLINE Mask operator>=(Lanes other) const { return {hn::Ge(raw, other.raw)}; }

  template <int kCount>
  HWY_INLINE Lanes shiftLeft() const {
    return hn::BitCast(Tag(), hn::ShiftLeft<kCount>(hn::BitCast(BitsTag(), raw)));
  }
  template <int kCount>
  HWY_INLINE Lanes shiftRight() const {
    return hn::BitCast(Tag(), hn::ShiftRight<kCount>(hn::BitCast(BitsTag(), raw)));
  }
};

template <class T>
HWY_INLINE Lanes<T> select(LaneMask<T> mask, Lanes<T> yes, Lanes<T> no) {
  return hn::IfThenElse(mask.raw, yes.raw, no.raw);
}
template <class T>
HWY_INLINE Lanes<T> abs(Lanes<T> x) {
  return hn::Abs(x.raw);
}
template <class T>
HWY_INLINE Lanes<T> sqrt(Lanes<T> x) {
  return hn::Sqrt(x.raw);
}
template <class T>
HWY_INLINE Lanes<T> floor(Lanes<T> x) {
  return withSignOf(hn::Floor(x.raw), x.raw);
}
template <class T>
HWY_INLINE Lanes<T> copySign(Lanes<T> size, Lanes<T> sign) {
  return hn::CopySign(size.raw, sign.raw);
}

template <class T>
[[gnu::cold]] HWY_NOINLINE Lanes<T> mendLanes(Lanes<T> fast, Opcode opcode, Lanes<T> a, Lanes<T> b) {
  constexpr hn::ScalableTag<T> d;
  constexpr size_t kLanes = hn::MaxLanes(d);
  T results[kLanes], first[kLanes], second[kLanes];
  hn::StoreU(fast.raw, d, results);
  hn::StoreU(a.raw, d, first);
  hn::StoreU(b.raw, d, second);
  mendNaNs(opcode, first, second, results, kLanes);
  return hn::LoadU(d, results);
}

template <class T>
HWY_INLINE Lanes<T> exactWhereNaN(Lanes<T> fast, Opcode opcode, Lanes<T> a, Lanes<T> b) {
  if (HWY_LIKELY(hn::AllFalse(hn::ScalableTag<T>(), hn::IsNaN(fast.raw)))) return fast;
  return mendLanes(fast, opcode, a, b);
}

}  // namespace gyre::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
