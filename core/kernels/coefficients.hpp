// The constants of the elementwise functions, for each precision.
#pragma once

namespace gyre::core {

/// Polynomials, lowest power first, interpolate at the Chebyshev nodes of their range:
///   kExp      (e^r - 1 - r) / r^2               in r,   |r| <= 0.347
///   kLog      (2 atanh(s) - 2s) / s^3           in s^2, s^2 <= 0.0295
///   kLogTail  (2 atanh(s) - 2s - 2s^3/3) / s^5  likewise
///   kSin      (sin(r) - r) / r^3                in r^2, r^2 <= 0.618
///   kCos      (cos(r) - 1 + r^2/2) / r^4        likewise
///   kAtan     (atan(t) - t) / t^3               in t^2, t^2 <= 0.1717
/// The other arrays are sums. Their leading terms are short enough for their products to be exact, which for
/// kHalfPiPieces holds up to kLargestAngle, and for kTurnsPieces up to kLargestWithTurns. Past kExpLimit, e^x
/// is zero or infinite.
template <class T>
struct Coefficients;

template <>
struct Coefficients<float> {
  static constexpr double kExp[] = {0x1p-1, 0x1.5554dcp-3, 0x1.555518p-5, 0x1.120cp-7, 0x1.6d119ap-10};
  static constexpr double kLog[] = {0x1.55555cp-1, 0x1.997c1p-2, 0x1.2eebdap-2};
  static constexpr double kSin[] = {-0x1.555552p-3, 0x1.110c24p-7, -0x1.9ac72cp-13};
  static constexpr double kCos[] = {0x1.555554p-5, -0x1.6c12dp-10, 0x1.9bd696p-16};
  static constexpr double kAtan[] = {-0x1.555554p-2, 0x1.99973p-3, -0x1.241ffap-3, 0x1.b80b48p-4,
                                     -0x1.08351cp-4};
  static constexpr double kHalfPiPieces[] = {0x1.922p+0, -0x1.2aep-18, -0x1.deap-31, 0x1.184698p-44};
  static constexpr double kQuarterPi[] = {0x1.921fbp-1, 0x1.5110b4p-23};
  static constexpr double kLn2[] = {0x1.62e4p-1, 0x1.7f7d1cp-20};
  static constexpr double kLog10Of2[] = {0x1.344p-2, 0x1.3509f8p-18};
  static constexpr double kLog2OfE[] = {0x1.716p+0, -0x1.7135a8p-13};
  static constexpr double kLog10OfE[] = {0x1.bccp-2, -0x1.09d5b2p-15};
  static constexpr double kLargestAngle = 6400;
  /// 1,098 turns. Of the counts just past kLargestAngle, this is nearest to its first piece.
  static constexpr double kTurnsPieces[] = {0x1.af2fp+12, -0x1.1274p-15, 0x1.2d4p-31, 0x1.eca7f6p-46};
  static constexpr double kLargestWithTurns = 0x1p20;
  static constexpr double kExpLimit = 105;
  static constexpr double kHypotLimit = 0x1p40;
  static constexpr double kHypotScale = 0x1p90;
};

template <>
struct Coefficients<double> {
  static constexpr double kExp[] = {0x1p-1,
                                    0x1.5555555555557p-3,
                                    0x1.5555555555556p-5,
                                    0x1.11111111100b6p-7,
                                    0x1.6c16c16c162bfp-10,
                                    0x1.a01a01abfc8ddp-13,
                                    0x1.a01a01a6e448ep-16,
                                    0x1.71de01f07539bp-19,
                                    0x1.27e4db3f36203p-22,
                                    0x1.af4e70dd7207dp-26,
                                    0x1.1f7350a074034p-29};
  static constexpr double kLog[] = {0x1.5555555555558p-1, 0x1.99999999951f5p-2, 0x1.2492492e0b70cp-2,
                                    0x1.c71c62c42db89p-3, 0x1.7462be245eae3p-3, 0x1.39fd25d62ab23p-3,
                                    0x1.2b6776a1bf0b9p-3};
  static constexpr double kLogTail[] = {0x1.999999999999ap-2, 0x1.2492492492524p-2, 0x1.c71c71c6ea01fp-3,
                                        0x1.745d177b22bcfp-3, 0x1.3b1395976d2fp-3,  0x1.1118d458653bcp-3,
                                        0x1.df7a2eafecf14p-4, 0x1.e0499f72e39b9p-4};
  static constexpr double kSin[] = {-0x1.5555555555555p-3, 0x1.1111111110ba5p-7,   -0x1.a01a019e80a28p-13,
                                    0x1.71de37929c28bp-19, -0x1.ae6006eb75111p-26, 0x1.5e09a111e6d69p-33};
  static constexpr double kCos[] = {0x1.5555555555555p-5,   -0x1.6c16c16c1696p-10, 0x1.a01a019f4d2b8p-16,
                                    -0x1.27e4fa15e29e5p-22, 0x1.1eeb66dd1cdd4p-29, -0x1.907c2a257c22cp-37};
  static constexpr double kAtan[] = {-0x1.5555555555555p-2, 0x1.9999999999341p-3,  -0x1.24924924358fep-3,
                                     0x1.c71c7184e2ef2p-4,  -0x1.745d0b1a496d3p-4, 0x1.3b1261b89f53p-4,
                                     -0x1.10fa65570f9fep-4, 0x1.dfe50abb518e4p-5,  -0x1.a09318ec93cebp-5,
                                     0x1.414ff0b841a9cp-5,  -0x1.3a03a36923274p-6};
  static constexpr double kHalfPiPieces[] = {0x1.921fb548p+0, -0x1.de973dc8p-31, -0x1.9d9cceb8p-62,
                                             -0x1.1fc8f8cbb5bf7p-93};
  static constexpr double kQuarterPi[] = {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55};
  static constexpr double kLn2[] = {0x1.62e42fefa4p-1, -0x1.8432a1b0e2634p-43};
  static constexpr double kLog10Of2[] = {0x1.34413509f8p-2, -0x1.80433b83b532ap-44};
  static constexpr double kLog2OfE[] = {0x1.7154768p+0, -0x1.6a3e80f444178p-27};
  static constexpr double kLog10OfE[] = {0x1.bcb7b18p-2, -0x1.6c8d78e6acaa4p-29};
  static constexpr double kTwoThirds[] = {0x1.5555555555555p-1, 0x1.5555555555555p-55};
  static constexpr double kLargestAngle = 1.3e7;
  static constexpr double kExpLimit = 750;
  static constexpr double kHypotLimit = 0x1p400;
  static constexpr double kHypotScale = 0x1p600;
};

}  // namespace gyre::core
