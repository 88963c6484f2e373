#include "base/type.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"

namespace gyre::core {
namespace {

constexpr std::array kNames{"bool",    "int32",     "uint32",     "float32",
                            "float64", "complex64", "complex128", "tape"};
constexpr std::array<uint8_t, kNames.size()> kBytes{1, 4, 4, 4, 8, 8, 16, 4};

}  // namespace

const char* nameOf(DType dtype) { return kNames[static_cast<size_t>(dtype)]; }

std::optional<DType> parseDType(std::string_view name) {
  for (size_t index = 0; index < static_cast<size_t>(DType::tape); ++index) {
    if (name == kNames[index]) return static_cast<DType>(index);
  }
  return {};
}

size_t byteSize(DType dtype) { return kBytes[static_cast<size_t>(dtype)]; }

std::string describe(DType dtype) { return nameOf(dtype); }

std::string describe(const Type& type) { return text(type.dtype, type.shape); }

void checkSizes(std::string_view subject, const Shape& shape) {
  // Empty axes do not excuse the others: strides are products of them too.
  double elements = 1;
  for (const Size size : shape) {
    if (size < 0) fail(ErrorCode::shape, subject, ": the shape ", shape, " has a negative size");
    if (size > 0) elements *= static_cast<double>(size.value());
  }
  if (elements > static_cast<double>(kMaxElements)) {
    fail(ErrorCode::limit, subject, ": the shape ", shape, " is past the limit of ", kMaxElements,
         " elements in a tensor");
  }
}

}  // namespace gyre::core
