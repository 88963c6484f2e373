// Facts about opcodes and register types that the back ends share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "kernels/kernel.hpp"

namespace gyre::core {

inline constexpr size_t kOpcodeCount = static_cast<size_t>(Opcode::shiftRight) + 1;
/// Registers have the first five types: bool, int32, uint32, float32 and float64.
inline constexpr size_t kRegisterTypeCount = 5;

constexpr bool isComparison(Opcode opcode) { return opcode >= Opcode::equal && opcode <= Opcode::lessEqual; }
constexpr bool isShift(Opcode opcode) { return opcode == Opcode::shiftLeft || opcode == Opcode::shiftRight; }
constexpr bool isDivisionOrPower(Opcode opcode) {
  return opcode == Opcode::floorDiv || opcode == Opcode::mod || opcode == Opcode::pow;
}

/// Whether, on floats, it is one of the formulas in functions-inl.hpp.
constexpr bool isFunction(Opcode opcode) {
  return isDivisionOrPower(opcode) || (opcode > Opcode::copySign && opcode < Opcode::equal);
}

template <class Entries, size_t... kOpcodes>
constexpr auto tableOf(std::index_sequence<kOpcodes...> /*all*/) {
  return std::array{Entries::template entry<static_cast<Opcode>(kOpcodes)>()...};
}

/// `Entries::entry<opcode>()`, for an opcode that is known only at run time.
template <class Entries>
auto lookUp(Opcode opcode) {
  static constexpr auto kTable = tableOf<Entries>(std::make_index_sequence<kOpcodeCount>());
  return kTable[static_cast<size_t>(opcode)];
}

/// The type of the registers that an element of this type is loaded into.
constexpr DType registerType(DType dtype) { return dtype == DType::tape ? DType::int32 : realOf(dtype); }

/// The type that an instruction works on, which for casts and comparisons is not that of its result.
inline DType operandType(const Kernel& kernel, const Instruction& instruction) {
  const bool fromArgument = instruction.opcode == Opcode::cast || isComparison(instruction.opcode);
  return fromArgument ? kernel.code[static_cast<size_t>(instruction.args[0])].type : instruction.type;
}

/// The registers that an instruction reads; the rest are kNoRegister.
inline std::array<Register, 3> readsOf(const Instruction& instruction) {
  if (instruction.opcode != Opcode::load) return instruction.args;
  return {kNoRegister, kNoRegister, kNoRegister};
}

template <DType>
struct Stored {
  using Type = uint32_t;
};
template <>
struct Stored<DType::int32> {
  using Type = int32_t;
};
template <>
struct Stored<DType::float32> {
  using Type = float;
};
template <>
struct Stored<DType::float64> {
  using Type = double;
};

/// How a register of this type is held. A bool is 32 zeros or 32 ones.
template <DType kType>
using RegisterOf = typename Stored<kType>::Type;

inline constexpr uint32_t kTrueBits = ~uint32_t{0};

constexpr size_t registerBytes(DType type) { return type == DType::float64 ? 8 : 4; }

}  // namespace gyre::core
