// Packed, row-major data in the host's memory.
#pragma once

#include <complex>
#include <string>
#include <string_view>

#include "base/memory.hpp"
#include "base/type.hpp"

namespace gyre::core {

struct TensorView {
  Type type;
  const std::byte* data = nullptr;

  /// Exact for every type.
  std::complex<double> at(int64_t index) const;
};

class Tensor {
 public:
  /// The data is left unset.
  explicit Tensor(Type type);
  explicit Tensor(const TensorView& source);
  static Tensor scalar(DType dtype, std::complex<double> value);

  const Type& type() const { return type_; }
  std::byte* data() { return buffer_.data(); }
  const std::byte* data() const { return buffer_.data(); }
  TensorView view() const { return {type_, buffer_.data()}; }

 private:
  Type type_;
  Buffer buffer_;
};

/// Writes `source` as `dtype`. Floats may round, but to drop an imaginary or fractional part, or to leave an
/// integer type's range, is a `type` error that begins with `subject`.
void convertExactly(std::string_view subject, const TensorView& source, DType dtype, std::byte* target);

/// Nested brackets on one line, with the middle of long axes left out when there are many elements.
std::string describe(const TensorView& tensor);
/// The shortest text that reads back as the same real number of this type.
std::string formatNumber(double value, DType dtype);

}  // namespace gyre::core
