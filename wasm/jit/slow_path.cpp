#include "jit/slow_path.hpp"

#include <cstring>

#include "interpreter/block_functions.hpp"
#include "kernels/scalar_ops.hpp"

namespace gyre::core::jit {
namespace {

template <class T>
void slowPathFor(Opcode opcode, std::byte* scratch, int32_t count) {
  constexpr size_t kWidth = 16 / sizeof(T);
  T vectors[3][kWidth];
  std::memcpy(vectors, scratch, sizeof vectors);
  auto& [a, b, result] = vectors;
  if constexpr (std::is_floating_point_v<T>) {
    recomputeNaNs(opcode, a, b, result, static_cast<size_t>(count));
  } else {
    for (int32_t element = 0; element < count; ++element) {
      if (opcode == Opcode::pow) {
        result[element] = integerFunction<Opcode::pow>(a[element], b[element]);
      } else if (opcode == Opcode::shiftLeft) {
        result[element] = arithmetic<Opcode::shiftLeft>(a[element], b[element]);
      } else {
        result[element] = arithmetic<Opcode::shiftRight>(a[element], b[element]);
      }
    }
  }
  std::memcpy(scratch, result, sizeof result);
}

}  // namespace

int32_t slowPath(Opcode opcode, DType type, std::byte* scratch, int32_t count) {
  if (type == DType::float32) slowPathFor<float>(opcode, scratch, count);
  if (type == DType::float64) slowPathFor<double>(opcode, scratch, count);
  if (type == DType::int32) slowPathFor<int32_t>(opcode, scratch, count);
  if (type == DType::uint32) slowPathFor<uint32_t>(opcode, scratch, count);
  return 0;
}

}  // namespace gyre::core::jit
