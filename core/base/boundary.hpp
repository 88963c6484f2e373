// GPUs compile this text too, so it may use no library.
#pragma once

#include <cstdint>

namespace gyre::core {

/// How an axis that holds `a b c` goes on past its ends, under the names of `scipy.ndimage`.
enum class Boundary : uint8_t {
  constant,  ///< k k | a b c | k k
  nearest,   ///< a a | a b c | c c
  reflect,   ///< b a | a b c | c b
  mirror,    ///< c b | a b c | b a
  wrap,      ///< b c | a b c | a b
};

/// The entry that stands at any `index` of an axis that is not empty, or -1 for the constant.
inline int64_t sourceIndex(Boundary boundary, int64_t index, int64_t length) {
  if (index >= 0 && index < length) return index;
  if (boundary == Boundary::constant) return -1;
  if (boundary == Boundary::nearest || length == 1) return index < 0 ? 0 : length - 1;
  const int64_t turn = boundary == Boundary::reflect ? 2 * length - 1 : 2 * length - 2;
  const int64_t period = boundary == Boundary::wrap ? length : turn + (boundary == Boundary::reflect ? 1 : 0);
  const int64_t place = (index % period + period) % period;
  return place < length ? place : turn - place;
}

}  // namespace gyre::core
