#include "cpu/decompose/vectors.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/decompose/vectors.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gyre::core::cpu::decompose::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> kTag;
constexpr auto kLanes = static_cast<ptrdiff_t>(hn::MaxLanes(kTag));
using Vector = hn::Vec<decltype(kTag)>;

HWY_INLINE Vector load(const double* from) { return hn::LoadU(kTag, from); }
HWY_INLINE Vector loadFirst(const double* from, ptrdiff_t count) {
  return hn::LoadN(kTag, from, static_cast<size_t>(count));
}
HWY_INLINE Vector alternating(double even, double odd) {
  return hn::OddEven(hn::Set(kTag, odd), hn::Set(kTag, even));
}
HWY_INLINE Vector swapParts(Vector z) { return hn::Reverse2(kTag, z); }

double dotReal(const double* x, const double* y, ptrdiff_t length) {
  Vector a = hn::Zero(kTag), b = a, c = a, d = a;
  for (; length >= 4 * kLanes; length -= 4 * kLanes, x += 4 * kLanes, y += 4 * kLanes) {
    a = hn::MulAdd(load(x), load(y), a);
    b = hn::MulAdd(load(x + kLanes), load(y + kLanes), b);
    c = hn::MulAdd(load(x + 2 * kLanes), load(y + 2 * kLanes), c);
    d = hn::MulAdd(load(x + 3 * kLanes), load(y + 3 * kLanes), d);
  }
  for (; length >= kLanes; length -= kLanes, x += kLanes, y += kLanes) a = hn::MulAdd(load(x), load(y), a);
  if (length > 0) b = hn::MulAdd(loadFirst(x, length), loadFirst(y, length), b);
  return hn::ReduceSum(kTag, hn::Add(hn::Add(a, b), hn::Add(c, d)));
}

Complex dotComplex(const Complex* first, const Complex* second, ptrdiff_t count) {
  const auto* x = reinterpret_cast<const double*>(first);
  const auto* y = reinterpret_cast<const double*>(second);
  ptrdiff_t length = 2 * count;
  Vector alike = hn::Zero(kTag), crossed = alike;
  for (; length >= kLanes; length -= kLanes, x += kLanes, y += kLanes) {
    alike = hn::MulAdd(load(x), load(y), alike);
    crossed = hn::MulAdd(load(x), swapParts(load(y)), crossed);
  }
  if (kLanes > 2 && length > 0) {
    alike = hn::MulAdd(loadFirst(x, length), loadFirst(y, length), alike);
    crossed = hn::MulAdd(loadFirst(x, length), swapParts(loadFirst(y, length)), crossed);
  }
  return {hn::ReduceSum(kTag, alike), hn::ReduceSum(kTag, hn::Mul(crossed, alternating(1, -1)))};
}

/// Sets `y` to `formula(x, y)`.
template <class Formula>
HWY_INLINE void update(double* y, const double* x, ptrdiff_t length, const Formula& formula) {
  for (; length >= 2 * kLanes; length -= 2 * kLanes, x += 2 * kLanes, y += 2 * kLanes) {
    hn::StoreU(formula(load(x), load(y)), kTag, y);
    hn::StoreU(formula(load(x + kLanes), load(y + kLanes)), kTag, y + kLanes);
  }
  if (length >= kLanes) {
    hn::StoreU(formula(load(x), load(y)), kTag, y);
    length -= kLanes, x += kLanes, y += kLanes;
  }
  if (length > 0)
    hn::StoreN(formula(loadFirst(x, length), loadFirst(y, length)), kTag, y, static_cast<size_t>(length));
}

void addReal(double* y, double factor, const double* x, ptrdiff_t length) {
  const Vector weight = hn::Set(kTag, factor);
  update(y, x, length, [&](Vector term, Vector sum) HWY_ATTR { return hn::MulAdd(weight, term, sum); });
}

void addComplex(Complex* y, Complex factor, const Complex* x, ptrdiff_t count) {
  const Vector re = hn::Set(kTag, factor.real()), im = alternating(-factor.imag(), factor.imag());
  update(reinterpret_cast<double*>(y), reinterpret_cast<const double*>(x), 2 * count,
         [&](Vector term, Vector sum)
             HWY_ATTR { return hn::MulAdd(im, swapParts(term), hn::MulAdd(re, term, sum)); });
}

void rotate(double* x, ptrdiff_t stepX, double* y, ptrdiff_t stepY, ptrdiff_t length, double c, double s) {
  if (stepX == 1 && stepY == 1) {
    const Vector cosine = hn::Set(kTag, c), sine = hn::Set(kTag, s);
    for (; length >= kLanes; length -= kLanes, x += kLanes, y += kLanes) {
      const Vector first = load(x), second = load(y);
      hn::StoreU(hn::MulAdd(cosine, first, hn::Mul(sine, second)), kTag, x);
      hn::StoreU(hn::NegMulAdd(sine, first, hn::Mul(cosine, second)), kTag, y);
    }
  }
  for (ptrdiff_t k = 0; k < length; ++k) {
    const double first = x[k * stepX], second = y[k * stepY];
    x[k * stepX] = c * first + s * second;
    y[k * stepY] = c * second - s * first;
  }
}

VectorKernels kernelsOfTarget() { return {dotReal, dotComplex, addReal, addComplex, rotate}; }

}  // namespace
}  // namespace gyre::core::cpu::decompose::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gyre::core::cpu::decompose {

HWY_EXPORT(kernelsOfTarget);

VectorKernels vectorKernels() { return HWY_DYNAMIC_DISPATCH(kernelsOfTarget)(); }

}  // namespace gyre::core::cpu::decompose
#endif
