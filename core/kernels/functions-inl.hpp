// The elementwise functions of floats, each defined once, as a formula on basic operations with no branches.
// V is a SIMD vector in the interpreter (vectors-inl.hpp) and a recorded value for code generators
// (inline_functions.cpp), so every back end that uses them gives the same bits.
//
// V has arithmetic, comparisons that give masks, `select`, `abs`, `sqrt`, `floor`, `copySign`, operations on
// its bits (`&`, `|`, `^`, `shiftLeft`, `shiftRight`) and `exactWhereNaN`, which hands the elements that a
// formula gave up on to the back end's slow path.

// Highway includes this once for each target.
#if defined(GYRE_KERNELS_FUNCTIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_KERNELS_FUNCTIONS_INL
#undef GYRE_KERNELS_FUNCTIONS_INL
#else
#define GYRE_KERNELS_FUNCTIONS_INL
#endif

#include <hwy/highway.h>

#include <limits>
#include <numbers>

#include "kernels/coefficients.hpp"
#include "kernels/opcodes.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::HWY_NAMESPACE::formulas {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kLog2Of2[] = {1, 0};

template <class V>
struct Format : Coefficients<typename V::Scalar> {
  using Limits = std::numeric_limits<typename V::Scalar>;
  static constexpr int kBits = 8 * sizeof(typename V::Scalar);
  static constexpr int kFractionBits = Limits::digits - 1;
  static constexpr double kBias = Limits::max_exponent - 1;
  /// From here on floats are one apart, so the low bits of their fraction are an integer.
  static constexpr double kWhole = static_cast<double>(uint64_t{1} << kFractionBits);
  /// Adding this rounds to an integer, of either sign.
  static constexpr double kRounder = 1.5 * kWhole;
};

/// An unevaluated sum, for twice the precision.
template <class V>
struct Sum {
  V high, low;
};

template <size_t kFirst = 0, class V, size_t kTerms>
HWY_INLINE V polynomial(V x, const double (&terms)[kTerms]) {
  // Two terms at a time, which halves the chain of dependent operations.
  if constexpr (kFirst + 1 == kTerms) {
    return V(terms[kFirst]);
  } else if constexpr (kFirst + 2 == kTerms) {
    return x * terms[kFirst + 1] + terms[kFirst];
  } else {
    return polynomial<kFirst + 2>(x, terms) * (x * x) + (x * terms[kFirst + 1] + terms[kFirst]);
  }
}

/// NaN passes through.
template <class V>
HWY_INLINE V clamp(V x, double lowest, double highest) {
  const V raised = select(x < lowest, V(lowest), x);
  return select(raised > highest, V(highest), raised);
}

template <class V>
HWY_INLINE auto hasSignBit(V x) {
  return copySign(V(1), x) < 0;
}

/// The leading half of the digits. The product of two such halves is exact.
template <class V>
HWY_INLINE V leadingHalf(V x) {
  constexpr int kDropped = Format<V>::kFractionBits / 2 + 1;
  return x.template shiftRight<kDropped>().template shiftLeft<kDropped>();
}

/// For `|a| >= |b|`, or `a` zero.
template <class V>
HWY_INLINE Sum<V> exactSum(V a, V b) {
  const V high = a + b;
  return {high, (a - high) + b};
}

/// Dekker's product.
template <class V>
HWY_INLINE Sum<V> exactProduct(V a, V b) {
  const V high = a * b;
  const V aHigh = leadingHalf(a), aLow = a - aHigh;
  const V bHigh = leadingHalf(b), bLow = b - bHigh;
  return {high, (((aHigh * bHigh - high) + aHigh * bLow) + aLow * bHigh) + aLow * bLow};
}

template <class V>
HWY_INLINE V nearestInteger(V x) {
  return (x + Format<V>::kRounder) - Format<V>::kRounder;
}

/// For a whole `k` whose power is a normal number.
template <class V>
HWY_INLINE V powerOfTwo(V k) {
  return (k + (Format<V>::kWhole + Format<V>::kBias)).template shiftLeft<Format<V>::kFractionBits>();
}

/// Adding this rounds an exponent, and leaves the sum of two biased halves of it in the low bits.
template <class V>
inline constexpr double kExponentRounder = Format<V>::kRounder + 2 * Format<V>::kBias;

/// In two factors, so that it overflows and underflows as it should. `marked` is the exponent plus that
/// rounder.
template <class V>
HWY_INLINE V timesPowerOfTwo(V x, V marked) {
  constexpr int kHalving = Format<V>::kFractionBits - 1;
  return x * (marked.template shiftLeft<kHalving>() & kInfinity) *
         ((marked + 1).template shiftLeft<kHalving>() & kInfinity);
}

/// e^x is (1 + rest) 2^exponent.
template <class V>
struct Exponential {
  V marked, exponent, rest;

  HWY_INLINE explicit Exponential(V x)
      : marked(x * std::numbers::log2e + kExponentRounder<V>),
        exponent(marked - kExponentRounder<V>),
        rest(x) {
    using F = Format<V>;
    const V r = (x - exponent * F::kLn2[0]) - exponent * F::kLn2[1];
    rest = r + (r * r) * polynomial(r, F::kExp);
  }
};

/// e^x 2^kShift.
template <int kShift = 0, class V>
HWY_INLINE V exp(V x) {
  const Exponential<V> e(clamp(x, -Format<V>::kExpLimit, Format<V>::kExpLimit));
  if constexpr (kShift == 0) return timesPowerOfTwo(e.rest + 1, e.marked);
  return timesPowerOfTwo(e.rest + 1, e.marked + kShift);
}

/// Beyond this, 1 and e^-x vanish beside each other in either precision.
inline constexpr double kSaturation = 40;

/// For `|x| <= kSaturation`; it drops the sign of zero.
template <class V>
HWY_INLINE V moderateExpm1(V x) {
  const Exponential<V> e(x);
  const V scale = powerOfTwo(e.exponent);
  return scale * e.rest + (scale - 1);
}

template <class V>
HWY_INLINE V expm1(V x) {
  return copySign(select(x > kSaturation, exp(x), moderateExpm1(clamp(x, -kSaturation, kSaturation))), x);
}

template <class V>
HWY_INLINE V sinh(V x) {
  const V size = abs(x);
  const V e = moderateExpm1(select(size > kSaturation, V(kSaturation), size));
  return copySign(select(size > kSaturation, exp<-1>(size), (e + e / (e + 1)) * 0.5), x);
}

template <class V>
HWY_INLINE V cosh(V x) {
  const V half = exp<-1>(abs(x));
  return half + V(0.25) / half;
}

template <class V>
HWY_INLINE V tanh(V x) {
  const V twice = abs(x + x);
  const V e = moderateExpm1(select(twice > kSaturation, V(kSaturation), twice));
  return copySign(e / (e + 2), x);
}

/// A positive, finite x is (1 + f) 2^exponent, with 1 + f within a factor of sqrt(2) of 1.
template <class V>
struct Logarithm {
  V exponent, f;

  HWY_INLINE explicit Logarithm(V x) : exponent(x), f(x) {
    using F = Format<V>;
    const auto subnormal = x < F::Limits::min();
    const V normal = x * select(subnormal, V(F::kWhole), V(1));
    const V biased = (normal.template shiftRight<F::kFractionBits>() | F::kWhole) - F::kWhole;
    const V mantissa = (normal & (F::Limits::min() - F::Limits::denorm_min())) | 1;
    const auto large = mantissa > std::numbers::sqrt2;
    exponent =
        biased - select(subnormal, V(F::kBias + F::kFractionBits), V(F::kBias)) + select(large, V(1), V(0));
    f = select(large, mantissa * 0.5, mantissa) - 1;
  }

  /// log(1 + f) is f - halfSquare() + tail().
  HWY_INLINE V halfSquare() const { return f * f * 0.5; }
  HWY_INLINE V tail() const {
    const V s = f / (f + 2);
    return s * (halfSquare() + (s * s) * polynomial(s * s, Format<V>::kLog));
  }
  HWY_INLINE V natural(V correction) const {
    const V small = tail() + (exponent * Format<V>::kLn2[1] + correction);
    return exponent * Format<V>::kLn2[0] + ((small - halfSquare()) + f);
  }
};

template <class V>
HWY_INLINE V withLogLimits(V x, V result) {
  return select(x > 0, select(x < kInfinity, result, x), select(x == 0, V(-kInfinity), V(kNaN)));
}

template <class V>
HWY_INLINE V log(V x) {
  return withLogLimits(x, Logarithm<V>(x).natural(V(0)));
}

template <class V>
HWY_INLINE V log1p(V x) {
  const V rounded = x + 1;
  const V lost = (x - (rounded - 1)) / rounded;
  return copySign(withLogLimits(rounded, Logarithm<V>(rounded).natural(lost)), x);
}

/// Carries extra digits, so that the powers of the base come out exact.
template <class V>
HWY_INLINE V logInBase(V x, const double (&logOfTwo)[2], const double (&logOfE)[2]) {
  const Logarithm<V> parts(x);
  const V high = leadingHalf(parts.f - parts.halfSquare());
  const V low = ((parts.f - high) - parts.halfSquare()) + parts.tail();
  const Sum<V> sum = exactSum(parts.exponent * logOfTwo[0], high * logOfE[0]);
  const V rest = parts.exponent * logOfTwo[1] + (low + high) * logOfE[1] + low * logOfE[0];
  return withLogLimits(x, sum.high + (rest + sum.low));
}

/// x^y in double precision for a positive, finite x. The logarithm has about 65 good bits, as y magnifies its
/// error, and a result that a double can hold comes out exact.
template <class V>
HWY_INLINE V precisePower(V x, V y) {
  using F = Format<V>;
  const Logarithm<V> parts(x);
  // log(1 + f) = 2s + 2s^3/3 + ..., where s = f / (2 + f).
  const Sum<V> divisor = exactSum(V(2), parts.f);
  const V s = parts.f / divisor.high;
  const Sum<V> back = exactProduct(s, divisor.high);
  const V sLow = (((parts.f - back.high) - back.low) - s * divisor.low) / divisor.high;
  const Sum<V> square = exactProduct(s, s);
  const Sum<V> cube = exactProduct(square.high, s);
  const V cubeLow = cube.low + square.low * s + square.high * sLow * 3;
  const Sum<V> factor = exactSum(V(F::kTwoThirds[0]), square.high * polynomial(square.high, F::kLogTail));
  const Sum<V> series = exactProduct(cube.high, factor.high);
  const V seriesLow = series.low + cubeLow * factor.high + cube.high * (factor.low + F::kTwoThirds[1]);
  const Sum<V> mantissa = exactSum(s + s, series.high);
  const Sum<V> whole = exactSum(parts.exponent * F::kLn2[0], mantissa.high);
  const V small = (sLow + sLow + seriesLow) + mantissa.low + parts.exponent * F::kLn2[1];
  const Sum<V> logarithm = exactSum(whole.high, whole.low + small);

  const Sum<V> product = exactProduct(y, logarithm.high);
  const V t = clamp(product.high, -F::kExpLimit, F::kExpLimit);
  const V tLow = select(t == product.high, product.low + y * logarithm.low, V(0));
  const V k = nearestInteger(t * std::numbers::log2e);
  const Sum<V> r = exactSum(t - k * F::kLn2[0], tLow - k * F::kLn2[1]);
  const Sum<V> linear = exactSum(V(1), r.high);
  const V rest = (r.high * r.high) * polynomial(r.high, F::kExp) + (linear.low + r.low * linear.high);
  return timesPowerOfTwo(linear.high + rest, k + kExponentRounder<V>);
}

/// V is double in both precisions. With `kSingle` the result is only good enough to be rounded to a float.
template <bool kSingle, class V>
HWY_INLINE V pow(V x, V y) {
  const V size = abs(x);
  // Every finite base but 1 has left the range by then.
  const V bounded = clamp(y, -0x1p70, 0x1p70);
  V result = x;
  if constexpr (kSingle) {
    result = exp(bounded * Logarithm<V>(size).natural(V(0)));
  } else {
    result = precisePower(size, bounded);
  }
  result = select(size == 0, select(y < 0, V(kInfinity), V(0)), result);
  result = select(size == kInfinity, select(y < 0, V(0), V(kInfinity)), result);
  const auto whole = floor(y) == y;
  result = select(whole & (floor(y * 0.5) * 2 != y), copySign(result, x), result);
  result = select(((x < 0) & (x > -kInfinity) & !whole) | (x != x) | (y != y), V(kNaN), result);
  return select((y == 0) | (x == 1), V(1), select(y == 2, x * x, result));
}

template <class V>
struct SinCos {
  V sin, cos;
};

/// For the angle `x`, reduced to `r`. It drops the sign of zero.
template <class V>
HWY_INLINE SinCos<V> sinCosNearZero(V x, V r) {
  using F = Format<V>;
  // Below this the results are r and 1 anyway, and subnormal powers of r would be very slow on some
  // processors. Testing `x` need not wait for the reduction.
  constexpr double kNegligible = F::kBits == 32 ? 0x1p-13 : 0x1p-28;
  const V counted = select(abs(x) < kNegligible, V(0), r);
  const V z = counted * counted;
  return {r + (r * z) * polynomial(z, F::kSin), ((z * z) * polynomial(z, F::kCos) - z * 0.5) + 1};
}

/// Below this, which is just short of pi/4, reducing an angle leaves it as it is.
inline constexpr double kSmallAngle = 0.785;

/// The bits of `sinCos`, for such an angle.
template <class V>
HWY_INLINE SinCos<V> sinCosOfSmall(V x) {
  const SinCos<V> both = sinCosNearZero(x, abs(x));
  return {both.sin ^ (x & -0.0), both.cos};
}

/// An angle's size is `rest` and some quarter turns, whose count is in the low bits of `quadrant`.
template <class V>
struct ReducedAngle {
  V quadrant, rest;
};

template <class V>
HWY_INLINE V nanPast(double limit, V size) {
  return select(size > limit, V(kNaN), size);
}

/// For a size up to kLargestAngle. `checked` is the size or NaN, and the count of turns does not wait for it.
template <class V>
HWY_INLINE ReducedAngle<V> reduceModerate(V size, V checked) {
  using F = Format<V>;
  const V quadrant = size * (2 / std::numbers::pi) + F::kRounder;
  const V k = quadrant - F::kRounder;
  const auto& pieces = F::kHalfPiPieces;
  return {quadrant, (((checked - k * pieces[0]) - k * pieces[1]) - k * pieces[2]) - k * pieces[3]};
}

/// For floats, which a few seconds of a tone take past kLargestAngle. It first takes off `m` times a large
/// number of turns. Up to kLargestAngle `m` is zero, and the bits are those of `reduceModerate`. The pieces
/// of both add up exactly, so nothing more is rounded.
template <class V>
HWY_INLINE ReducedAngle<V> reduceLarge(V size) {
  using F = Format<V>;
  const auto& turns = F::kTurnsPieces;
  const auto& pieces = F::kHalfPiPieces;
  const V m = floor(size * (1 / turns[0]));
  const V moderate = nanPast(F::kLargestWithTurns, size) - m * turns[0];
  const V quadrant = moderate * (2 / std::numbers::pi) + F::kRounder;
  const V k = quadrant - F::kRounder;
  V rest = moderate - k * pieces[0];
  for (size_t piece = 1; piece < 4; ++piece) rest = rest - (k * pieces[piece] + m * turns[piece]);
  return {quadrant, rest};
}

template <class V>
HWY_INLINE SinCos<V> sinCosOfReduced(V x, ReducedAngle<V> angle) {
  using F = Format<V>;
  const auto [sine, cosine] = sinCosNearZero(x, angle.rest);
  const auto isOdd = (angle.quadrant & (F::kWhole + 1)) > F::kWhole;
  const V sinSign = angle.quadrant.template shiftLeft<F::kBits - 2>() ^ x;
  const V cosSign = (angle.quadrant + 1).template shiftLeft<F::kBits - 2>();
  return {select(isOdd, cosine, sine) ^ (sinSign & -0.0), select(isOdd, sine, cosine) ^ (cosSign & -0.0)};
}

/// The bits of `sinCos`, for an angle up to kLargestAngle.
template <class V>
HWY_INLINE SinCos<V> sinCosOfModerate(V x) {
  return sinCosOfReduced(x, reduceModerate(abs(x), abs(x)));
}

template <class V>
HWY_INLINE SinCos<V> sinCos(V x) {
  SinCos<V> both{x, x};
  if constexpr (Format<V>::kBits == 32) {
    both = sinCosOfReduced(x, reduceLarge(abs(x)));
  } else {
    both = sinCosOfReduced(x, reduceModerate(abs(x), nanPast(Format<V>::kLargestAngle, abs(x))));
  }
  return {exactWhereNaN(both.sin, Opcode::sin, x, x), exactWhereNaN(both.cos, Opcode::cos, x, x)};
}

template <class V>
HWY_INLINE V atan2(V y, V x) {
  using F = Format<V>;
  const auto steep = abs(y) > abs(x);
  const V small = select(steep, abs(x), abs(y));
  const V large = select(steep, abs(y), abs(x));
  // Past pi/8 the angle is measured from the diagonal. Halving keeps the sum finite.
  const auto diagonal = (small > large * (std::numbers::sqrt2 - 1)) | (small == kInfinity);
  const V scale = select(large > 1, V(0.5), V(1));
  const V ratio = select(diagonal, (small - large) * scale, small) /
                  select(diagonal, small * scale + large * scale, large);
  const V t = select(small == large, V(0), ratio);
  const V rest = t + (t * (t * t)) * polynomial(t * t, F::kAtan);

  // The angle is a number of eighths of a turn, plus or minus the rest.
  const V first = select(diagonal, V(1), V(0));
  const V second = select(steep, V(2) - first, first);
  const V eighths = select(hasSignBit(x), V(4) - second, second);
  const V signedRest = select(steep, -rest, rest) ^ (x & -0.0);
  return copySign(eighths * F::kQuarterPi[0] + (signedRest + eighths * F::kQuarterPi[1]), y);
}

template <class V>
HWY_INLINE V hypot(V a, V b) {
  using F = Format<V>;
  // Powers of two keep the squares in range, and change no digits.
  const V size = abs(a) + abs(b);
  const auto huge = size > F::kHypotLimit;
  const auto tiny = size < 1 / F::kHypotLimit;
  const V scale = select(huge, V(1 / F::kHypotScale), select(tiny, V(F::kHypotScale), V(1)));
  const V unscale = select(huge, V(F::kHypotScale), select(tiny, V(1 / F::kHypotScale), V(1)));
  const V x = a * scale, y = b * scale;
  return select((abs(a) == kInfinity) | (abs(b) == kInfinity), V(kInfinity), sqrt(x * x + y * y) * unscale);
}

/// The exact remainder with the sign of `a`. Quotients of half the digits need no long division.
template <class V>
HWY_INLINE V fmod(V a, V b) {
  constexpr auto kLargestQuotient = static_cast<double>(1 << (Format<V>::kFractionBits + 1) / 2);
  const V x = abs(a), y = abs(b);
  const V quotient = floor(x / y);
  const V high = leadingHalf(y);
  const V rest = (x - quotient * high) - quotient * (y - high);
  // The quotient may have been rounded up.
  const V raised = select(rest < 0, rest + y, rest);
  const V fast = select((quotient < kLargestQuotient) & (raised >= 0), raised, V(kNaN));
  return copySign(exactWhereNaN(fast, Opcode::mod, x, y), a);
}

/// `mod` or `floorDiv`, with the signs and limits of Python's divmod.
template <Opcode kOpcode, class V>
HWY_INLINE V floorDivision(V a, V b) {
  const V rest = fmod(a, b);
  const auto opposed = ((rest < 0) & (b > 0)) | ((rest > 0) & (b < 0));
  if constexpr (kOpcode == Opcode::mod) return copySign(select(opposed, rest + b, rest), b);
  const V nearly = (a - rest) / b - select(opposed, V(1), V(0));
  const V whole = floor(nearly) + select(nearly - floor(nearly) > 0.5, V(1), V(0));
  return select(b == 0, a / b, copySign(whole, a ^ b));
}

/// Any opcode that `isFunction`, but for `pow` on floats, which needs doubles. Unary ones ignore `b`.
template <Opcode kOpcode, class V>
HWY_INLINE V evaluate(V a, V b) {
  using F = Format<V>;
  if constexpr (kOpcode == Opcode::floorDiv || kOpcode == Opcode::mod) return floorDivision<kOpcode>(a, b);
  if constexpr (kOpcode == Opcode::pow) return pow<false>(a, b);
  if constexpr (kOpcode == Opcode::hypot) return hypot(a, b);
  if constexpr (kOpcode == Opcode::exp) return exp(a);
  if constexpr (kOpcode == Opcode::expm1) return expm1(a);
  if constexpr (kOpcode == Opcode::log) return log(a);
  if constexpr (kOpcode == Opcode::log1p) return log1p(a);
  if constexpr (kOpcode == Opcode::log2) return logInBase(a, kLog2Of2, F::kLog2OfE);
  if constexpr (kOpcode == Opcode::log10) return logInBase(a, F::kLog10Of2, F::kLog10OfE);
  if constexpr (kOpcode == Opcode::sin) return sinCos(a).sin;
  if constexpr (kOpcode == Opcode::cos) return sinCos(a).cos;
  if constexpr (kOpcode == Opcode::tan) {
    const SinCos<V> both = sinCos(a);
    return both.sin / both.cos;
  }
  if constexpr (kOpcode == Opcode::asin) return atan2(a, sqrt((V(1) - a) * (a + 1)));
  if constexpr (kOpcode == Opcode::acos) return atan2(sqrt((V(1) - a) * (a + 1)), a);
  if constexpr (kOpcode == Opcode::atan) return atan2(a, V(1));
  if constexpr (kOpcode == Opcode::atan2) return atan2(a, b);
  if constexpr (kOpcode == Opcode::sinh) return sinh(a);
  if constexpr (kOpcode == Opcode::cosh) return cosh(a);
  if constexpr (kOpcode == Opcode::tanh) return tanh(a);
}

}  // namespace gyre::core::HWY_NAMESPACE::formulas
HWY_AFTER_NAMESPACE();

#endif
