// NumPy's .npy format.
#pragma once

#include "base/tensor.hpp"
#include "io/bytes.hpp"

namespace gyre::core {

/// What 64-bit integers, which Gyre lacks, become.
enum class WideIntegers : uint8_t {
  narrow,    ///< int32 or uint32; a value that does not fit is an error
  asDouble,  ///< for a caller that will cast them anyway
};

bool isNpy(Bytes bytes);

/// Reads every version, byte order and number type, in C or Fortran order. Narrow integers become int32,
/// half precision float32, and extended precision double. Faults are `file` or `limit` errors, raised before
/// the tensor is allocated.
Tensor readNpy(Bytes bytes, WideIntegers wide = WideIntegers::narrow);

Buffer writeNpy(const TensorView& tensor);

}  // namespace gyre::core
