// The formulas of functions-inl.hpp, as block operations.
#include "interpreter/block_functions.hpp"

#include <bit>
#include <cmath>

#include "kernels/huge_angles.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "interpreter/block_functions.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include "interpreter/block_access-inl.hpp"
#include "interpreter/vectors-inl.hpp"
#include "kernels/functions-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::HWY_NAMESPACE {
namespace {

template <Opcode kOpcode, class T>
void function(const BlockInstruction& instruction, std::byte* const* slots, size_t elements) {
  constexpr hn::ScalableTag<T> d;
  const Reader<T> a(instruction, slots, 0), b(instruction, slots, 1);
  T* result = resultOf<T>(instruction, slots);
  for (size_t element = 0; element < elements; element += hn::Lanes(d)) {
    hn::StoreU(formulas::evaluate<kOpcode, FloatVector<T>>(a.at(d, element), b.at(d, element)).raw, d,
               result + element);
  }
}

template <class T>
void sinCos(const BlockInstruction& instruction, std::byte* const* slots, size_t elements) {
  constexpr hn::ScalableTag<T> d;
  const Reader<T> angle(instruction, slots, 0);
  T* sin = resultOf<T>(instruction, slots, 0);
  T* cos = resultOf<T>(instruction, slots, 1);
  size_t element = 0;
  // Small turns of phase are common, and give the same bits in a third of the time. Moderate angles of floats
  // save a fifth. Neither is tried again after a larger angle, so mixed ones cost no wrongly predicted
  // branches.
  for (; element < elements; element += hn::Lanes(d)) {
    const FloatVector<T> x = angle.at(d, element);
    if (!hn::AllTrue(d, (abs(x) < formulas::kSmallAngle).raw)) break;
    const auto both = formulas::sinCosOfSmall(x);
    hn::StoreU(both.sin.raw, d, sin + element);
    hn::StoreU(both.cos.raw, d, cos + element);
  }
  for (; std::is_same_v<T, float> && element < elements; element += hn::Lanes(d)) {
    const FloatVector<T> x = angle.at(d, element);
    if (!hn::AllTrue(d, (abs(x) < Coefficients<T>::kLargestAngle).raw)) break;
    const auto both = formulas::sinCosOfModerate(x);
    hn::StoreU(both.sin.raw, d, sin + element);
    hn::StoreU(both.cos.raw, d, cos + element);
  }
  for (; element < elements; element += hn::Lanes(d)) {
    const auto both = formulas::sinCos<FloatVector<T>>(angle.at(d, element));
    hn::StoreU(both.sin.raw, d, sin + element);
    hn::StoreU(both.cos.raw, d, cos + element);
  }
}

/// Doubles can reduce larger angles than floats can, and still in vectors.
void recomputeAngles(Opcode opcode, const float* angles, float* results, size_t count) {
  constexpr hn::ScalableTag<double> wide;
  constexpr hn::Rebind<float, decltype(wide)> d;
  for (size_t element = 0; element < count; element += hn::Lanes(d)) {
    const auto both = formulas::sinCos<FloatVector<double>>(
        hn::PromoteTo(wide, hn::LoadN(d, angles + element, count - element)));
    const auto exact = hn::DemoteTo(d, opcode == Opcode::sin ? both.sin.raw : both.cos.raw);
    const auto fast = hn::LoadN(d, results + element, count - element);
    hn::StoreN(hn::IfThenElse(hn::IsNaN(fast), exact, fast), d, results + element, count - element);
  }
}

void singlePower(const BlockInstruction& instruction, std::byte* const* slots, size_t elements) {
  constexpr hn::ScalableTag<double> wide;
  constexpr hn::Rebind<float, decltype(wide)> d;
  const Reader<float> a(instruction, slots, 0), b(instruction, slots, 1);
  auto* result = resultOf<float>(instruction, slots);
  for (size_t element = 0; element < elements; element += hn::Lanes(d)) {
    const auto power = formulas::pow<true, FloatVector<double>>(hn::PromoteTo(wide, a.at(d, element)),
                                                                hn::PromoteTo(wide, b.at(d, element)));
    hn::StoreU(hn::DemoteTo(d, power.raw), d, result + element);
  }
}

template <class T>
struct FunctionOps {
  template <Opcode kOpcode>
  static constexpr BlockOp entry() {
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
};

BlockOp findFunction(Opcode opcode, DType type) {
  return type == DType::float32 ? lookUp<FunctionOps<float>>(opcode) : lookUp<FunctionOps<double>>(opcode);
}

}  // namespace
}  // namespace gyre::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gyre::core {

HWY_EXPORT(findFunction);
HWY_EXPORT(recomputeAngles);

BlockOp blockFunction(Opcode opcode, DType type) { return HWY_DYNAMIC_DISPATCH(findFunction)(opcode, type); }

void recomputeNaNs(Opcode opcode, const float* a, const float* b, float* results, size_t count) {
  if (opcode != Opcode::mod) return HWY_DYNAMIC_DISPATCH(recomputeAngles)(opcode, a, results, count);
  for (size_t element = 0; element < count; ++element) {
    if (std::isnan(results[element])) results[element] = std::fmod(a[element], b[element]);
  }
}

void recomputeNaNs(Opcode opcode, const double* a, const double* b, double* results, size_t count) {
  for (size_t element = 0; element < count; ++element) {
    if (!std::isnan(results[element])) continue;
    const double x = a[element];
    if (opcode == Opcode::mod) {
      results[element] = std::fmod(x, b[element]);
    } else if (std::isfinite(x)) {
      results[element] = sineOfHugeAngle(std::bit_cast<uint64_t>(x), opcode == Opcode::cos);
    }
  }
}

}  // namespace gyre::core
#endif
