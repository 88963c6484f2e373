// The arithmetic that the steps of filters share: complex samples, and sums of products.

// Highway includes this once for each target.
#if defined(GYRE_CPU_FILTER_NUMBERS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_CPU_FILTER_NUMBERS_INL
#undef GYRE_CPU_FILTER_NUMBERS_INL
#else
#define GYRE_CPU_FILTER_NUMBERS_INL
#endif

#include <hwy/highway.h>

#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace gyre::core::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// GCC's vectoriser fuses the products of complex numbers with their sums, even with contraction off.
template <class T>
HWY_INLINE T unfused(T product) {
#if HWY_COMPILER_GCC_ACTUAL && HWY_ARCH_X86_64
  asm("" : "+x"(product));
#endif
  return product;
}

/// Unlike std::complex, it multiplies by the plain formula on every target.
template <class T>
struct ComplexSample {
  T re, im;

  HWY_INLINE ComplexSample operator+(ComplexSample other) const { return {re + other.re, im + other.im}; }
  HWY_INLINE ComplexSample operator-(ComplexSample other) const { return {re - other.re, im - other.im}; }
  HWY_INLINE ComplexSample operator*(ComplexSample other) const {
    return {unfused(re * other.re) - unfused(im * other.im), unfused(re * other.im) + unfused(im * other.re)};
  }
  template <class Other>
  HWY_INLINE explicit operator ComplexSample<Other>() const {
    return {static_cast<Other>(re), static_cast<Other>(im)};
  }
};

/// What long sums of `T` are kept in.
template <class T>
using TotalOf = std::conditional_t<std::is_floating_point_v<T>, double, ComplexSample<double>>;

/// Lane `i` has the sum of `u[t] v[t]` over every `t` that is `i` past a multiple of the vector's size.
/// `count` is such a multiple.
template <class D, class T>
HWY_INLINE hn::Vec<D> productsByLane(D d, const T* u, const T* v, size_t count) {
  constexpr size_t kLanes = hn::MaxLanes(D());
  auto first = hn::Zero(d), second = first, third = first, fourth = first;
  size_t t = 0;
  for (; t + 4 * kLanes <= count; t += 4 * kLanes) {
    first += hn::LoadU(d, u + t) * hn::LoadU(d, v + t);
    second += hn::LoadU(d, u + t + kLanes) * hn::LoadU(d, v + t + kLanes);
    third += hn::LoadU(d, u + t + 2 * kLanes) * hn::LoadU(d, v + t + 2 * kLanes);
    fourth += hn::LoadU(d, u + t + 3 * kLanes) * hn::LoadU(d, v + t + 3 * kLanes);
  }
  HWY_UNROLL(1)
  for (; t < count; t += kLanes) first += hn::LoadU(d, u + t) * hn::LoadU(d, v + t);
  return (first + second) + (third + fourth);
}

/// The sum of `u[t] v[t]`. Real ones are mostly added in their own precision, so `count` should be modest.
template <class T>
HWY_INLINE TotalOf<T> productsInAll(const T* u, const T* v, size_t count) {
  TotalOf<T> total{};
  size_t t = 0;
  if constexpr (std::is_floating_point_v<T>) {
    const hn::ScalableTag<T> d;
    t = count - count % hn::Lanes(d);
    total = hn::ReduceSum(d, productsByLane(d, u, v, t));
  }
  HWY_UNROLL(1)
  for (; t < count; ++t) total = total + static_cast<TotalOf<T>>(u[t] * v[t]);
  return total;
}

}  // namespace gyre::core::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
