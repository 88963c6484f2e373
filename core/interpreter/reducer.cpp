#include "interpreter/reducer.hpp"

#include "kernels/scalar_ops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "interpreter/reducer.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include "interpreter/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::HWY_NAMESPACE {
namespace {

template <Opcode kOpcode, class T>
void combine(const Combination& job) {
  constexpr hn::ScalableTag<T> d;
  auto* result = reinterpret_cast<T*>(job.result);
  const auto* first = reinterpret_cast<const T*>(job.first);
  const auto* second = reinterpret_cast<const T*>(job.second);
  const size_t length = job.length, groups = job.groups;
  const size_t resultSpacing = job.resultSpacing, termSpacing = job.termSpacing;
  const size_t vectorised = length - length % hn::Lanes(d);

  for (size_t group = 0; vectorised != 0 && group < groups; ++group) {
    const size_t from = group * termSpacing, to = group * resultSpacing;
    HWY_UNROLL(2)
    for (size_t index = 0; index < vectorised; index += hn::Lanes(d)) {
      const auto a = hn::LoadU(d, first + from + index), b = hn::LoadU(d, second + from + index);
      hn::StoreU(vectorArithmetic<kOpcode>(a, b), d, result + to + index);
    }
  }
  for (size_t index = vectorised; index < length; ++index) {
    constexpr hn::CappedTag<T, 1> one;
    for (size_t group = 0; group < groups; ++group) {
      const size_t from = group * termSpacing + index;
      const auto a = hn::LoadU(one, first + from), b = hn::LoadU(one, second + from);
      hn::StoreU(vectorArithmetic<kOpcode>(a, b), one, result + group * resultSpacing + index);
    }
  }
}

using Combine = void (*)(const Combination&);

template <class T>
Combine combineFor(Reduction reduction) {
  constexpr bool kBool = sizeof(T) == 1;
  using Arithmetic = std::conditional_t<std::is_integral_v<T> && !kBool, int32_t, T>;
  switch (reduction) {
    case Reduction::minimum:
      return combine<Opcode::minimum, T>;
    case Reduction::maximum:
      return combine<Opcode::maximum, T>;
    case Reduction::sum:
      return combine<(kBool ? Opcode::maximum : Opcode::add), Arithmetic>;
    case Reduction::product:
      return combine<(kBool ? Opcode::minimum : Opcode::mul), Arithmetic>;
    case Reduction::none:
      break;
  }
  return nullptr;
}

Combine findCombine(Reduction reduction, DType type) {
  if (type == DType::boolean) return combineFor<uint8_t>(reduction);
  if (type == DType::float32) return combineFor<float>(reduction);
  if (type == DType::float64) return combineFor<double>(reduction);
  return type == DType::uint32 ? combineFor<uint32_t>(reduction) : combineFor<int32_t>(reduction);
}

}  // namespace
}  // namespace gyre::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gyre::core {
namespace {

template <class T>
void multiplyComplex(const Combination& job) {
  for (size_t group = 0; group < job.groups; ++group) {
    auto* result = reinterpret_cast<T*>(job.result) + group * job.resultSpacing;
    const auto* a = reinterpret_cast<const T*>(job.first) + group * job.termSpacing;
    const auto* b = reinterpret_cast<const T*>(job.second) + group * job.termSpacing;
    for (size_t index = 0; index < job.length; index += 2) {
      const T re = a[index] * b[index] - a[index + 1] * b[index + 1];
      const T im = a[index] * b[index + 1] + a[index + 1] * b[index];
      result[index] = re;
      result[index + 1] = im;
    }
  }
}

}  // namespace

HWY_EXPORT(findCombine);

Reducer::Reducer(Reduction reduction, DType dtype)
    : combine_(HWY_DYNAMIC_DISPATCH(findCombine)(reduction, realOf(dtype))),
      bytes_(byteSize(dtype)),
      parts_(isComplex(dtype) ? 2 : 1) {
  if (isComplex(dtype) && reduction == Reduction::product) {
    combine_ = isDouble(dtype) ? multiplyComplex<double> : multiplyComplex<float>;
  }
}

void Reducer::fold(std::byte* terms, size_t groups, size_t rows, size_t width, std::byte* result) const {
  const size_t row = width * parts_, spacing = rows * row;
  while (rows > 2) {
    const size_t folded = rows / 2;
    rows -= folded;
    combine_({terms, terms, terms + rows * width * bytes_, folded * row, groups, spacing, spacing});
  }
  combine_({result, terms, terms + width * bytes_, row, groups, row, spacing});
}

}  // namespace gyre::core
#endif
