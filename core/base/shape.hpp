#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "base/small_vector.hpp"

namespace gyre::core {

inline constexpr int kMaxRank = 8;
inline constexpr int64_t kMaxElements = int64_t{1} << 31;

/// A length that may be open, that is, known only at the call. An open size behaves like NaN: arithmetic
/// keeps it open and every comparison with it is false, `!=` included. So `if (a != b) fail(...)` puts the
/// check off until the same code runs again with the sizes known.
class Size {
 public:
  constexpr Size(int64_t value = 0) : value_(value) {}  // NOLINT(google-explicit-constructor)
  static constexpr Size open() { return {kOpen}; }

  constexpr bool isOpen() const { return value_ == kOpen; }
  constexpr int64_t value() const { return value_; }

  friend constexpr bool operator==(Size a, Size b) { return known(a, b) && a.value_ == b.value_; }
  friend constexpr bool operator!=(Size a, Size b) { return known(a, b) && a.value_ != b.value_; }
  friend constexpr bool operator<(Size a, Size b) { return known(a, b) && a.value_ < b.value_; }
  friend constexpr bool operator<=(Size a, Size b) { return known(a, b) && a.value_ <= b.value_; }
  friend constexpr bool operator>(Size a, Size b) { return b < a; }
  friend constexpr bool operator>=(Size a, Size b) { return b <= a; }

  /// Overflow is a `limit` error. Division and remainder round down, and need a positive divisor.
  friend Size operator+(Size a, Size b);
  friend Size operator-(Size a, Size b);
  friend Size operator*(Size a, Size b);
  friend Size operator/(Size a, Size b);
  friend Size operator%(Size a, Size b);
  friend Size min(Size a, Size b) { return known(a, b) ? (a < b ? a : b) : open(); }
  friend Size max(Size a, Size b) { return known(a, b) ? (a < b ? b : a) : open(); }

 private:
  static constexpr int64_t kOpen = std::numeric_limits<int64_t>::min();
  static constexpr bool known(Size a, Size b) { return !a.isOpen() && !b.isOpen(); }
  int64_t value_;
};

/// As with sizes, `==` means certainly equal and `!=` certainly different. Passes copy shapes many times
/// for each node, so the usual ranks take no allocation.
struct Shape : SmallVector<Size, 4> {
  using SmallVector::SmallVector;
  static Shape of(const std::vector<int64_t>& sizes) { return Shape(sizes.begin(), sizes.end()); }

  int rank() const { return static_cast<int>(size()); }
  bool isOpen() const;
  Size elements() const { return elements(0, rank()); }
  /// The product of the sizes of axes `begin` to `end`, the latter left out.
  Size elements(int begin, int end) const;
  Shape axes(int begin, int end) const { return Shape(this->begin() + begin, this->begin() + end); }
  Shape with(int axis, Size size) const;
  Shape inserting(int axis, Size size) const;
  Shape without(int axis) const;
  /// For shapes with no open size.
  std::vector<int64_t> sizes() const;
  /// Row-major strides in elements, for shapes with no open size.
  std::vector<int64_t> strides() const;

  friend bool operator==(const Shape& a, const Shape& b);
  friend bool operator!=(const Shape& a, const Shape& b);
  /// The axes of `a`, then those of `b`.
  friend Shape operator+(const Shape& a, const Shape& b);
};

std::string describe(Size size);
std::string describe(const Shape& shape);

}  // namespace gyre::core
