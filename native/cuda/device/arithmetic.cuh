// The opcodes of the kernel language that are more than a C operator. The CPU's interpreter is their
// reference.
#pragma once

namespace gyre::core::cuda {

template <class T>
struct Complex {
  T re, im;
};

/// The same in memory, where the alignment is known to allow a single access.
template <class T>
struct alignas(2 * sizeof(T)) Pair {
  T re, im;
};

template <class T>
__device__ Complex<T> operator+(Complex<T> a, Complex<T> b) {
  return {a.re + b.re, a.im + b.im};
}
template <class T>
__device__ Complex<T> operator-(Complex<T> a, Complex<T> b) {
  return {a.re - b.re, a.im - b.im};
}
template <class T>
__device__ Complex<T> operator*(Complex<T> a, Complex<T> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
/// Smith's method, which squares nothing and so does not overflow early.
template <class T>
__device__ Complex<T> operator/(Complex<T> a, Complex<T> b) {
  if (fabs(b.re) < fabs(b.im)) {
    a = {a.im, -a.re};
    b = {b.im, -b.re};
  }
  const T ratio = b.im / b.re;
  const T divisor = b.re + b.im * ratio;
  return {(a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor};
}

template <class T>
__device__ bool isZero(T a) {
  return a == 0;
}

template <class T>
__device__ bool isZero(Complex<T> a) {
  return a.re == 0 && a.im == 0;
}

template <class T>
__device__ T plus(T a, T b) {
  return a + b;
}
template <class T>
__device__ T times(T a, T b) {
  return a * b;
}
inline __device__ int plus(int a, int b) { return int(unsigned(a) + unsigned(b)); }
inline __device__ int times(int a, int b) { return int(unsigned(a) * unsigned(b)); }

template <class T>
__device__ T minimum(T a, T b) {
  return a < b || a != a ? a : b;
}
template <class T>
__device__ T maximum(T a, T b) {
  return b < a || a != a ? a : b;
}

template <class T>
__device__ T magnitude(T a) {
  return fabs(a);
}
inline __device__ int magnitude(int a) { return a < 0 ? int(0U - unsigned(a)) : a; }
inline __device__ unsigned magnitude(unsigned a) { return a; }

inline __device__ unsigned modulo(unsigned a, unsigned b) { return b == 0 ? 0 : a % b; }
inline __device__ int modulo(int a, int b) {
  if (b == 0 || b == -1) return 0;
  return a % b != 0 && (a ^ b) < 0 ? a % b + b : a % b;
}

inline __device__ unsigned floorDivide(unsigned a, unsigned b) { return b == 0 ? 0 : a / b; }
inline __device__ int floorDivide(int a, int b) {
  if (b == 0 || b == -1) return times(a, b);
  return a % b != 0 && (a ^ b) < 0 ? a / b - 1 : a / b;
}

inline __device__ unsigned power(unsigned base, unsigned exponent) {
  unsigned result = 1;
  for (; exponent != 0; exponent >>= 1, base *= base) {
    if (exponent & 1) result *= base;
  }
  return result;
}
inline __device__ int power(int a, int b) {
  return b < 0 && a != 1 && a != -1 ? 0 : int(power(unsigned(a), unsigned(b)));
}

template <class T>
__device__ int saturateToInt(T a) {
  if (a != a) return 0;
  if (a <= T(-2147483648.0)) return -2147483647 - 1;
  return a >= T(2147483648.0) ? 2147483647 : int(a);
}
template <class T>
__device__ unsigned saturateToUnsigned(T a) {
  if (!(a > 0)) return 0;
  return a >= T(4294967296.0) ? 4294967295U : unsigned(a);
}

inline __device__ double infinity() { return __longlong_as_double(0x7FF0000000000000LL); }
inline __device__ double notANumber() { return __longlong_as_double(0x7FF8000000000000LL); }

template <class T>
struct Scalar {
  static __device__ T real(T a) { return a; }
  static __device__ T imaginary(T /*a*/) { return 0; }
  template <class Part>
  static __device__ T of(Part re, Part /*im*/) {
    return T(re);
  }
  static __device__ T conjugate(T a) { return a; }
  static __device__ T size(T a) { return fabs(a); }
  static __device__ T undefined() { return T(notANumber()); }
};

template <class T>
struct Scalar<Complex<T>> {
  static __device__ T real(Complex<T> a) { return a.re; }
  static __device__ T imaginary(Complex<T> a) { return a.im; }
  template <class Part>
  static __device__ Complex<T> of(Part re, Part im) {
    return {T(re), T(im)};
  }
  static __device__ Complex<T> conjugate(Complex<T> a) { return {a.re, -a.im}; }
  static __device__ T size(Complex<T> a) { return fabs(a.re) + fabs(a.im); }
  static __device__ Complex<T> undefined() { return {T(notANumber()), T(notANumber())}; }
};

template <class To, class From>
__device__ To numberAs(From a) {
  return Scalar<To>::of(Scalar<From>::real(a), Scalar<From>::imaginary(a));
}

inline __device__ unsigned bitsOf(bool a) { return a; }
inline __device__ unsigned bitsOf(int a) { return unsigned(a); }
inline __device__ unsigned bitsOf(unsigned a) { return a; }
inline __device__ unsigned bitsOf(float a) { return __float_as_uint(a); }
inline __device__ Word bitsOf(double a) { return Word(__double_as_longlong(a)); }
inline __device__ float floatOf(unsigned bits) { return __uint_as_float(bits); }
inline __device__ double floatOf(Word bits) { return __longlong_as_double(Long(bits)); }

// The slow paths of the formulas. They are long and rarely taken, so there is one copy of each.
inline __device__ __noinline__ double exactSine(double angle, bool givesCosine) {
  return fabs(angle) < infinity() ? sineOfHugeAngle(bitsOf(angle), givesCosine) : notANumber();
}
inline __device__ __noinline__ double exactMod(double a, double b) { return fmod(a, b); }

}  // namespace gyre::core::cuda
