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
  uint32_t result, a, b, c, d = 0;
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

/// A value that passes through a cell waits several times as long as an addition takes. So one instruction
/// can be `(a left b) outer (c right d)` on floats, where a plain side is just `a` or `c`.
enum class ScalarTerm : uint8_t { plain, add, sub, mul };

inline ScalarTerm termOf(const Instruction& instruction) {
  if (!isFloat(instruction.type)) return ScalarTerm::plain;
  if (instruction.opcode == Opcode::add) return ScalarTerm::add;
  if (instruction.opcode == Opcode::sub) return ScalarTerm::sub;
  return instruction.opcode == Opcode::mul ? ScalarTerm::mul : ScalarTerm::plain;
}

/// The int32 `a + b` goes to `d`, and the result is whether that is less than `c`. It ends a counted trip.
inline constexpr auto kCountKey = static_cast<uint32_t>(kOpcodeCount * kRegisterTypeCount);

constexpr uint32_t keyOf(ScalarTerm left, ScalarTerm outer, ScalarTerm right, DType type) {
  const auto terms =
      (static_cast<uint32_t>(outer) * 4 + static_cast<uint32_t>(left)) * 4 + static_cast<uint32_t>(right);
  return kCountKey + 2 * terms + (type == DType::float64 ? 1 : 0);
}

/// Makes up to `most` trips, until the first cell is false, and says how many it made.
int64_t makeTrips(const std::vector<ScalarInstruction>& instructions, std::byte* cells, int64_t most);

}  // namespace gyre::core
