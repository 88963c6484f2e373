#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>
#include <optional>
#include <vector>

#include "gyre/cpp/error.hpp"

namespace gyre {

enum class DType : gyre_dtype {
  boolean = GYRE_BOOL,
  int32 = GYRE_INT32,
  uint32 = GYRE_UINT32,
  float32 = GYRE_FLOAT32,
  float64 = GYRE_FLOAT64,
  complex64 = GYRE_COMPLEX64,
  complex128 = GYRE_COMPLEX128,
};

inline const char* nameOf(DType dtype) { return gyre_dtype_name(static_cast<gyre_dtype>(dtype)); }

/// A size that is known only at the call.
inline constexpr int64_t openSize = GYRE_OPEN_SIZE;

/// A function's input or output.
struct Port {
  std::string name;
  DType dtype = DType::float64;
  std::vector<int64_t> shape{};  ///< it may hold `openSize`
};

namespace detail {

template <class T>
constexpr std::optional<DType> dtypeOf() {
  if (std::is_same_v<T, bool>) return DType::boolean;
  if (std::is_same_v<T, int32_t>) return DType::int32;
  if (std::is_same_v<T, uint32_t>) return DType::uint32;
  if (std::is_same_v<T, float>) return DType::float32;
  if (std::is_same_v<T, double>) return DType::float64;
  if (std::is_same_v<T, std::complex<float>>) return DType::complex64;
  if (std::is_same_v<T, std::complex<double>>) return DType::complex128;
  return std::nullopt;
}

inline gyre_type makeType(DType dtype, const std::vector<int64_t>& shape, bool weak = false) {
  // The library refuses a rank past the limit.
  gyre_type type{static_cast<gyre_dtype>(dtype), static_cast<int32_t>(shape.size()), {}, weak ? 1 : 0};
  std::copy_n(shape.begin(), std::min<size_t>(shape.size(), GYRE_MAX_RANK), type.shape);
  return type;
}

inline std::vector<int64_t> sizesOf(const gyre_type& type) { return {type.shape, type.shape + type.rank}; }

/// Such as `float32[3, ?]`.
inline std::string describe(const gyre_type& type) {
  std::string text = std::string(gyre_dtype_name(type.dtype)) + '[';
  for (int32_t axis = 0; axis < type.rank; ++axis) {
    if (axis > 0) text += ", ";
    text += type.shape[axis] == openSize ? "?" : std::to_string(type.shape[axis]);
  }
  return text + ']';
}

}  // namespace detail

/// The C++ types of the seven dtypes.
template <class T>
concept Element = detail::dtypeOf<T>()
.has_value();

}  // namespace gyre
