#include "base/shape.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace gyre::core {
namespace {

/// Sizes travel as doubles, which are exact up to here.
constexpr double kLargestSize = 9007199254740992.0;

void checkRange(double exact) {
  if (exact > kLargestSize || exact < -kLargestSize) {
    fail(ErrorCode::limit, "a size of ", exact, " is past the limit of ", kMaxElements,
         " elements in a tensor");
  }
}

double widen(Size size) { return static_cast<double>(size.value()); }

}  // namespace

Size operator+(Size a, Size b) {
  if (!Size::known(a, b)) return Size::open();
  checkRange(widen(a) + widen(b));
  return a.value_ + b.value_;
}

Size operator-(Size a, Size b) { return b.isOpen() ? b : a + Size(-b.value_); }

Size operator*(Size a, Size b) {
  if (!Size::known(a, b)) return Size::open();
  checkRange(widen(a) * widen(b));
  return a.value_ * b.value_;
}

Size operator/(Size a, Size b) {
  if (!Size::known(a, b)) return Size::open();
  if (b.value_ <= 0) fail(ErrorCode::value, "a size cannot be divided by ", b);
  return a.value_ / b.value_ - (a.value_ % b.value_ < 0 ? 1 : 0);
}

Size operator%(Size a, Size b) { return a - a / b * b; }

bool Shape::isOpen() const {
  return std::any_of(begin(), end(), [](Size size) { return size.isOpen(); });
}

Size Shape::elements(int begin, int end) const {
  const auto first = this->begin() + begin;
  const auto last = this->begin() + end;
  if (std::find(first, last, Size(0)) != last) return 0;
  Size product = 1;
  for (auto size = first; size != last; ++size) product = product * *size;
  return product;
}

Shape Shape::with(int axis, Size size) const {
  Shape result = *this;
  result[static_cast<size_t>(axis)] = size;
  return result;
}

Shape Shape::inserting(int axis, Size size) const {
  Shape result = *this;
  result.insert(result.begin() + axis, size);
  return result;
}

Shape Shape::without(int axis) const {
  Shape result = *this;
  result.erase(result.begin() + axis);
  return result;
}

std::vector<int64_t> Shape::sizes() const {
  std::vector<int64_t> result;
  result.reserve(size());
  for (const Size size : *this) result.push_back(size.value());
  return result;
}

std::vector<int64_t> Shape::strides() const {
  std::vector<int64_t> result(size());
  Size stride = 1;
  for (size_t axis = size(); axis-- > 0;) {
    result[axis] = stride.value();
    stride = stride * (*this)[axis];
  }
  return result;
}

bool operator==(const Shape& a, const Shape& b) { return std::equal(a.begin(), a.end(), b.begin(), b.end()); }

bool operator!=(const Shape& a, const Shape& b) {
  return !std::equal(a.begin(), a.end(), b.begin(), b.end(), [](Size x, Size y) { return !(x != y); });
}

Shape operator+(const Shape& a, const Shape& b) {
  Shape result = a;
  result.insert(result.end(), b.begin(), b.end());
  return result;
}

std::string describe(Size size) { return size.isOpen() ? "?" : text(size.value()); }

std::string describe(const Shape& shape) {
  std::string result = "[";
  for (size_t axis = 0; axis < shape.size(); ++axis) result += text(axis == 0 ? "" : ", ", shape[axis]);
  return result + "]";
}

}  // namespace gyre::core
