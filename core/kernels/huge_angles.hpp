// The sine and cosine of angles that the formulas give up on. GPUs compile this text too, so that they give
// the same bits: it may use no library.
#pragma once

#include <cstdint>

namespace gyre::core {

/// A number, and what rounding it has lost.
struct SplitNumber {
  double high, low;

  constexpr void add(double term) {
    const double sum = high + term, taken = sum - high;
    low += (high - (sum - taken)) + (term - taken);
    high = sum;
  }
};

/// An angle's whole quarter turns, modulo 4, and the radians that are left.
struct QuarterTurns {
  uint32_t count;
  SplitNumber rest;
};

/// Thirty-two bits of 2/pi, from `first`. Two words of zeros stand before the point.
inline uint32_t bitsOfTwoOverPi(uint32_t first) {
  static constexpr uint32_t kWords[] = {
      0,          0,          0xA2F9836E, 0x4E441529, 0xFC2757D1, 0xF534DDC0, 0xDB629599, 0x3C439041,
      0xFE5163AB, 0xDEBBC561, 0xB7246E3A, 0x424DD2E0, 0x06492EEA, 0x09D1921C, 0xFE1DEB1C, 0xB129A73E,
      0xE88235F5, 0x2EBB4484, 0xE99C7026, 0xB45F7E41, 0x3991D639, 0x835339F4, 0x9C845F8B, 0xBDF9283B,
      0x1FF897FF, 0xDE05980F, 0xEF2F118B, 0x5A0A6D1F, 0x6D367ECF, 0x27CB09B7, 0x4F463F66, 0x9E5FEA2D,
      0x7527BAC7, 0xEBE5F17B, 0x3D0739F7, 0x8A5292EA, 0x6BFB5FB1, 0x1F8D5D08, 0x56033046, 0xFC7B6BAB};
  return static_cast<uint32_t>((uint64_t{kWords[first / 32]} << 32 | kWords[first / 32 + 1]) >>
                               (32 - first % 32));
}

/// Payne and Hanek's reduction of `digits` times two to the `exponent`. Of 2/pi, only 192 bits matter:
/// earlier ones add whole turns, and no double lies near enough to a quarter turn to need later ones.
inline QuarterTurns quarterTurnsOf(uint64_t digits, int32_t exponent) {
  constexpr uint32_t kLength = 6;
  uint32_t product[kLength] = {};  // the least word first
  for (uint32_t half = 0; half < 2; ++half) {
    uint64_t carry = 0;
    for (uint32_t word = 0; word + half < kLength; ++word) {
      const uint64_t factor =
          bitsOfTwoOverPi(static_cast<uint32_t>(exponent + 62) + 32 * (kLength - 1 - word));
      carry += factor * static_cast<uint32_t>(digits >> 32 * half) + product[word + half];
      product[word + half] = static_cast<uint32_t>(carry);
      carry >>= 32;
    }
  }
  // The top two bits count quarter turns. Read with a sign, the others are the way from the nearest.
  const uint32_t top = product[kLength - 1];
  SplitNumber turns{static_cast<int32_t>(top << 2) * 0x1p-32, 0};
  double weight = 0x1p-62;
  for (uint32_t word = kLength - 1; word-- > 0; weight *= 0x1p-32) turns.add(product[word] * weight);

  // The leading halves multiply exactly.
  const double spread = turns.high * (0x1p27 + 1), leading = spread - (spread - turns.high);
  SplitNumber rest{leading * 0x1.921fb5p0, 0};
  rest.add(leading * 0x1.110b4611a6263p-26 + ((turns.high - leading) + turns.low) * 0x1.921fb54442d18p0);
  return {(top + (1U << 29)) >> 30, rest};
}

/// For the bits of a double that is finite, and at least 1 in size. It is within one unit in the last place.
inline double sineOfHugeAngle(uint64_t bits, bool givesCosine) {
  constexpr uint64_t kOne = uint64_t{1} << 52;
  const auto exponent = static_cast<int32_t>(bits >> 52 & 0x7FF);
  const QuarterTurns turns = quarterTurnsOf((bits & (kOne - 1)) | kOne, exponent - 1075);
  const double r = turns.rest.high, lost = turns.rest.low, z = r * r;
  const uint32_t quadrant = turns.count + (givesCosine ? 1 : 0);

  // Taylor's series, from the term in r^3 or r^4.
  const uint32_t power = 3 + quadrant % 2;
  double series = 1;
  for (uint32_t later = 19; later > 3; later -= 2)
    series = 1 - series * z * (power == 3 ? 1.0 / (later * (later - 1)) : 1.0 / (later * (later + 1)));
  const double half = z / 2, nearCosine = 1 - half;
  const double size = power == 3
                          ? r + (lost * nearCosine - r * z * series / 6)
                          : nearCosine + (((1 - nearCosine) - half) + (z * z * series / 24 - r * lost));
  const bool isNegative = (quadrant % 4 >= 2) != (!givesCosine && bits >> 63 != 0);
  return isNegative ? -size : size;
}

}  // namespace gyre::core
