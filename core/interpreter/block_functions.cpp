// The formulas of functions-inl.hpp, as block operations.
#include "interpreter/block_functions.hpp"

#include <cmath>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "interpreter/block_functions.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include "interpreter/block_access-inl.hpp"
#include "interpreter/lanes-inl.hpp"
#include "kernels/functions-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::HWY_NAMESPACE {
namespace {

template <Opcode kOpcode, class T>
void function(const BlockStep& step, std::byte* const* slots, size_t lanes) {
  constexpr hn::ScalableTag<T> d;
  const Reader<T> a(step, slots, 0), b(step, slots, 1);
  T* result = resultOf<T>(step, slots);
  for (size_t lane = 0; lane < lanes; lane += hn::Lanes(d)) {
    hn::StoreU(formulas::evaluate<kOpcode, Lanes<T>>(a.at(d, lane), b.at(d, lane)).raw, d, result + lane);
  }
}

template <class T>
void sinCos(const BlockStep& step, std::byte* const* slots, size_t lanes) {
  constexpr hn::ScalableTag<T> d;
  const Reader<T> angle(step, slots, 0);
  T* sin = resultOf<T>(step, slots, 0);
  T* cos = resultOf<T>(step, slots, 1);
  size_t lane = 0;
  // Small turns of phase are common, and give the same bits in a third of the time. This is not tried again
  // after a larger angle, so mixed angles cost no wrongly predicted branches.
  for (; lane < lanes; lane += hn::Lanes(d)) {
    const Lanes<T> x = angle.at(d, lane);
    if (!hn::AllTrue(d, (abs(x) < formulas::kSmallAngle).raw)) break;
    const auto both = formulas::sinCosOfSmall(x);
    hn::StoreU(both.sin.raw, d, sin + lane);
    hn::StoreU(both.cos.raw, d, cos + lane);
  }
  for (; lane < lanes; lane += hn::Lanes(d)) {
    const auto both = formulas::sinCos<Lanes<T>>(angle.at(d, lane));
    hn::StoreU(both.sin.raw, d, sin + lane);
    hn::StoreU(both.cos.raw, d, cos + lane);
  }
}

/// A few seconds of a tone reach angles that floats cannot reduce. Doubles can, and still in vectors.
void mendAngles(Opcode opcode, const float* angles, float* results, size_t count) {
  constexpr hn::ScalableTag<double> wide;
  constexpr hn::Rebind<float, decltype(wide)> d;
  for (size_t lane = 0; lane < count; lane += hn::Lanes(d)) {
    const auto both =
        formulas::sinCos<Lanes<double>>(hn::PromoteTo(wide, hn::LoadN(d, angles + lane, count - lane)));
    const auto exact = hn::DemoteTo(d, opcode == Opcode::sin ? both.sin.raw : both.cos.raw);
    const auto fast = hn::LoadN(d, results + lane, count - lane);
    hn::StoreN(hn::IfThenElse(hn::IsNaN(fast), exact, fast), d, results + lane, count - lane);
  }
}

void singlePower(const BlockStep& step, std::byte* const* slots, size_t lanes) {
  constexpr hn::ScalableTag<double> wide;
  constexpr hn::Rebind<float, decltype(wide)> d;
  const Reader<float> a(step, slots, 0), b(step, slots, 1);
  auto* result = resultOf<float>(step, slots);
  for (size_t lane = 0; lane < lanes; lane += hn::Lanes(d)) {
    const auto power = formulas::pow<true, Lanes<double>>(hn::PromoteTo(wide, a.at(d, lane)),
                                                          hn::PromoteTo(wide, b.at(d, lane)));
    hn::StoreU(hn::DemoteTo(d, power.raw), d, result + lane);
  }
}

template <Opcode kOpcode, class T>
constexpr BlockOp entry() {
  if constexpr (!isFunction(kOpcode)) {
    return nullptr;
  } else if constexpr (kOpcode == Opcode::sin || kOpcode == Opcode::cos) {
    return sinCos<T>;
  } else if constexpr (kOpcode == Opcode::pow && std::is_same_v<T, float>) {
    return singlePower;
  } else {
    return function<kOpcode, T>;
  }
}

template <class T, size_t... kOpcodes>
BlockOp lookUp(Opcode opcode, std::index_sequence<kOpcodes...> /*all*/) {
  static constexpr BlockOp kTable[] = {entry<static_cast<Opcode>(kOpcodes), T>()...};
  return kTable[static_cast<size_t>(opcode)];
}

BlockOp findFunction(Opcode opcode, DType type) {
  constexpr std::make_index_sequence<kOpcodeCount> all;
  return type == DType::float32 ? lookUp<float>(opcode, all) : lookUp<double>(opcode, all);
}

}  // namespace
}  // namespace gyre::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gyre::core {

HWY_EXPORT(findFunction);
HWY_EXPORT(mendAngles);

BlockOp blockFunction(Opcode opcode, DType type) { return HWY_DYNAMIC_DISPATCH(findFunction)(opcode, type); }

void mendNaNs(Opcode opcode, const float* a, const float* b, float* results, size_t count) {
  if (opcode != Opcode::mod) return HWY_DYNAMIC_DISPATCH(mendAngles)(opcode, a, results, count);
  for (size_t lane = 0; lane < count; ++lane) {
    if (std::isnan(results[lane])) results[lane] = std::fmod(a[lane], b[lane]);
  }
}

void mendNaNs(Opcode opcode, const double* a, const double* b, double* results, size_t count) {
  for (size_t lane = 0; lane < count; ++lane) {
    if (!std::isnan(results[lane])) continue;
    const double x = a[lane];
    results[lane] =
        opcode == Opcode::mod ? std::fmod(x, b[lane]) : (opcode == Opcode::sin ? std::sin(x) : std::cos(x));
  }
}

}  // namespace gyre::core
#endif
