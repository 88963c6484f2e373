// The instruction set for kernels of one element. Each register is a cell of scratch memory.
#pragma once

#include <cstring>
#include <vector>

#include "interpreter/block_ops.hpp"

namespace gyre::core {

inline constexpr uint32_t kCellBytes = 8;

struct ScalarInstruction {
  uint32_t key;
  /// Offsets of cells.
  uint32_t result, a, b, c;
  /// For an instruction that has no case of its own.
  BlockOp blockOp = nullptr;
};

/// In an instruction, `bitcast` is any copy, and `cast` has the type of its argument and that of its result
/// in `c`.
constexpr uint32_t keyOf(Opcode opcode, DType type) {
  return static_cast<uint32_t>(static_cast<size_t>(opcode) * kRegisterTypeCount + static_cast<size_t>(type));
}

template <class T>
T cell(const std::byte* cells, uint32_t offset) {
  T value;
  std::memcpy(&value, cells + offset, sizeof value);
  return value;
}

/// Makes up to `most` trips, until the first cell is false, and says how many it made.
int64_t makeTrips(const std::vector<ScalarInstruction>& instructions, std::byte* cells, int64_t most);

}  // namespace gyre::core
