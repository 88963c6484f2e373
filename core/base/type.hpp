#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/shape.hpp"

namespace gyre::core {

/// A `boolean` is one byte, 0 or 1. Complex numbers are interleaved. A `tape` is never seen by users: it is a
/// 32-bit handle to rows that a loop stores outside the arena.
enum class DType : uint8_t { boolean, int32, uint32, float32, float64, complex64, complex128, tape };

const char* nameOf(DType dtype);
/// One of the seven public types.
std::optional<DType> parseDType(std::string_view name);
size_t byteSize(DType dtype);

constexpr bool isInteger(DType dtype) { return dtype == DType::int32 || dtype == DType::uint32; }
constexpr bool isFloat(DType dtype) { return dtype == DType::float32 || dtype == DType::float64; }
constexpr bool isComplex(DType dtype) { return dtype == DType::complex64 || dtype == DType::complex128; }
constexpr bool isInexact(DType dtype) { return isFloat(dtype) || isComplex(dtype); }
constexpr bool isDouble(DType dtype) { return dtype == DType::float64 || dtype == DType::complex128; }
/// The type of the parts of a complex type, and any other type itself.
constexpr DType realOf(DType dtype) {
  if (!isComplex(dtype)) return dtype;
  return isDouble(dtype) ? DType::float64 : DType::float32;
}
/// For inexact types.
constexpr DType complexOf(DType dtype) { return isDouble(dtype) ? DType::complex128 : DType::complex64; }

/// A value that is not strong is float64 or complex128, and takes the precision of what it meets.
enum class Weakness : uint8_t {
  strong,
  weak,
  whole,  ///< a whole number as written in the program: next to an integer tensor it takes that type
};

struct Type {
  DType dtype = DType::float64;
  Shape shape;
  Weakness weakness = Weakness::strong;

  int rank() const { return shape.rank(); }
  bool isWeak() const { return weakness != Weakness::strong; }
  /// For types with no open size.
  int64_t elements() const { return shape.elements().value(); }
  uint64_t bytes() const { return static_cast<uint64_t>(elements()) * byteSize(dtype); }
};

std::string describe(DType dtype);
/// Such as `float32[3, ?]`.
std::string describe(const Type& type);

/// A `shape` error for a negative size and a `limit` error past kMaxElements. Messages begin with `subject`.
void checkSizes(std::string_view subject, const Shape& shape);

}  // namespace gyre::core
