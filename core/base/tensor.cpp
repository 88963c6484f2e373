#include "base/tensor.hpp"

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/error.hpp"

namespace gyre::core {
namespace {

template <class T>
T loadAs(const std::byte* data, int64_t index) {
  T value;
  std::memcpy(&value, data + static_cast<size_t>(index) * sizeof(T), sizeof(T));
  return value;
}

template <class T>
void storeAs(std::byte* data, int64_t index, T value) {
  std::memcpy(data + static_cast<size_t>(index) * sizeof(T), &value, sizeof(T));
}

void store(DType dtype, std::byte* data, int64_t index, std::complex<double> value) {
  switch (dtype) {
    case DType::boolean:
      return storeAs<uint8_t>(data, index, value != 0.0 ? 1 : 0);
    case DType::int32:
    case DType::tape:
      return storeAs(data, index, static_cast<int32_t>(value.real()));
    case DType::uint32:
      return storeAs(data, index, static_cast<uint32_t>(value.real()));
    case DType::float32:
      return storeAs(data, index, static_cast<float>(value.real()));
    case DType::float64:
      return storeAs(data, index, value.real());
    case DType::complex64:
      return storeAs(data, index, std::complex<float>(value));
    case DType::complex128:
      return storeAs(data, index, value);
  }
}

/// Why `dtype` cannot hold `value`, or null if it can.
const char* lossIn(DType dtype, std::complex<double> value) {
  if (isComplex(dtype)) return nullptr;
  if (value.imag() != 0) return "has an imaginary part";
  if (isFloat(dtype)) return nullptr;
  const double real = value.real();
  if (std::isfinite(real) && real != std::floor(real)) return "has a fractional part";
  const double lowest = dtype == DType::int32 ? INT32_MIN : 0;
  const double highest =
      dtype == DType::boolean ? 1 : (dtype == DType::int32 ? INT32_MAX : double{UINT32_MAX});
  return real >= lowest && real <= highest ? nullptr : "is out of its range";
}

std::string formatElement(const TensorView& tensor, int64_t index) {
  const std::complex<double> value = tensor.at(index);
  const DType real = realOf(tensor.type.dtype);
  if (!isComplex(tensor.type.dtype)) return formatNumber(value.real(), real);
  const bool negative = std::signbit(value.imag()) && !std::isnan(value.imag());
  return text(formatNumber(value.real(), real), negative ? "" : "+", formatNumber(value.imag(), real), "i");
}

void appendAxis(std::string& result, const TensorView& tensor, int axis, int64_t first) {
  constexpr int64_t kShownInFull = 1000;
  constexpr int64_t kEdge = 3;
  const Shape& shape = tensor.type.shape;
  if (axis == shape.rank()) {
    result += formatElement(tensor, first);
    return;
  }
  const int64_t length = shape[static_cast<size_t>(axis)].value();
  const int64_t stride = shape.elements(axis + 1, shape.rank()).value();
  const bool shorten = tensor.type.elements() > kShownInFull && length > 2 * kEdge;
  result += '[';
  for (int64_t index = 0; index < length; ++index) {
    if (index > 0) result += ", ";
    if (shorten && index == kEdge) {
      result += "..., ";
      index = length - kEdge;
    }
    appendAxis(result, tensor, axis + 1, first + index * stride);
  }
  result += ']';
}

uint64_t checkedBytes(const Type& type) {
  checkSizes("tensor", type.shape);
  if (type.shape.isOpen()) fail(ErrorCode::shape, "tensor: data cannot have the open shape ", type.shape);
  return type.bytes();
}

}  // namespace

std::complex<double> TensorView::at(int64_t index) const {
  switch (type.dtype) {
    case DType::boolean:
      return loadAs<uint8_t>(data, index) != 0 ? 1 : 0;
    case DType::int32:
    case DType::tape:
      return loadAs<int32_t>(data, index);
    case DType::uint32:
      return loadAs<uint32_t>(data, index);
    case DType::float32:
      return loadAs<float>(data, index);
    case DType::float64:
      return loadAs<double>(data, index);
    case DType::complex64:
      return loadAs<std::complex<float>>(data, index);
    case DType::complex128:
      break;
  }
  return loadAs<std::complex<double>>(data, index);
}

Tensor::Tensor(Type type) : type_(std::move(type)), buffer_(checkedBytes(type_)) {}

Tensor::Tensor(const TensorView& source) : Tensor(source.type) {
  convertExactly("tensor", source, type_.dtype, data());
}

Tensor Tensor::scalar(DType dtype, std::complex<double> value) {
  Tensor tensor(Type{dtype, {}});
  store(dtype, tensor.data(), 0, value);
  return tensor;
}

void convertExactly(std::string_view subject, const TensorView& source, DType dtype, std::byte* target) {
  const int64_t elements = source.type.elements();
  // Bools go the slow way, which turns any nonzero byte into 1.
  if (source.type.dtype == dtype && dtype != DType::boolean) {
    if (elements > 0) std::memcpy(target, source.data, static_cast<size_t>(source.type.bytes()));
    return;
  }
  for (int64_t index = 0; index < elements; ++index) {
    const std::complex<double> value = source.at(index);
    if (const char* loss = lossIn(dtype, value)) {
      fail(ErrorCode::type, subject, " must be ", dtype, ", but the ", source.type.dtype, " value ",
           formatElement(source, index), " ", loss);
    }
    store(dtype, target, index, value);
  }
}

std::string describe(const TensorView& tensor) {
  if (tensor.type.elements() == 0) return "[]";
  std::string result;
  appendAxis(result, tensor, 0, 0);
  return result;
}

std::string formatNumber(double value, DType dtype) {
  if (dtype == DType::boolean) return value != 0 ? "true" : "false";
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  const bool single = dtype == DType::float32;
  std::array<char, 32> digits{};
  // `%g` drops trailing zeros, so the digits that every number of the type keeps are the place to start.
  for (int precision = single ? 6 : 15; precision <= 17; ++precision) {
    std::snprintf(digits.data(), digits.size(), "%.*g", precision, value);
    const double read = std::strtod(digits.data(), nullptr);
    if (single ? static_cast<float>(read) == static_cast<float>(value) : read == value) break;
  }
  return digits.data();
}

}  // namespace gyre::core
