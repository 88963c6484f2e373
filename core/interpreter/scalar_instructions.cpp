#include "interpreter/scalar_instructions.hpp"

#include <algorithm>

#include "kernels/scalar_ops.hpp"

namespace gyre::core {
namespace {

template <Opcode kOpcode, DType kType>
[[gnu::always_inline]] inline void execute(const ScalarInstruction& instruction, std::byte* cells) {
  using T = RegisterOf<kType>;
  const auto give = [&](auto value) { std::memcpy(cells + instruction.result, &value, sizeof value); };
  const T a = cell<T>(cells, instruction.a), b = cell<T>(cells, instruction.b);
  if constexpr (kOpcode == Opcode::bitcast) {
    give(a);
  } else if constexpr (kOpcode == Opcode::cast) {
    writeRegister(static_cast<DType>(instruction.c),
                  kType == DType::boolean ? a != 0 : static_cast<double>(a), cells + instruction.result);
  } else if constexpr (kOpcode == Opcode::select) {
    give(cell<T>(cells, cell<uint32_t>(cells, instruction.a) != 0 ? instruction.b : instruction.c));
  } else if constexpr (isComparison(kOpcode)) {
    give(compare<kOpcode>(a, b) ? kTrueBits : 0);
  } else if constexpr (isDivisionOrPower(kOpcode)) {
    give(integerFunction<kOpcode>(a, b));
  } else {
    give(arithmetic<kOpcode>(a, b));
  }
}

[[gnu::noinline]] void executeAsBlock(const ScalarInstruction& instruction, std::byte* cells) {
  // Whole granules are filled, as a wide load cannot take its value from a narrow store.
  alignas(64) uint64_t arrays[4][kGranule];
  const bool isWide = instruction.key % kRegisterTypeCount == static_cast<uint32_t>(DType::float64);
  const auto fill = [&](uint64_t* array, uint32_t offset) {
    const uint64_t bits =
        isWide ? cell<uint64_t>(cells, offset) : cell<uint32_t>(cells, offset) * 0x100000001U;
    std::fill_n(array, kGranule, bits);
  };
  fill(arrays[0], instruction.a);
  fill(arrays[1], instruction.b);
  std::byte* slots[4];
  for (size_t slot = 0; slot < 4; ++slot) slots[slot] = reinterpret_cast<std::byte*>(arrays[slot]);
  const auto opcode = static_cast<Opcode>(instruction.key / kRegisterTypeCount);
  instruction.blockOp({nullptr, {2, 3}, {{{0}, {1}}}}, slots, isFunction(opcode) ? 1 : kGranule);
  const std::byte* result = slots[opcode == Opcode::cos ? 3 : 2];
  isWide ? std::memcpy(cells + instruction.result, result, 8)
         : std::memcpy(cells + instruction.result, result, 4);
}

#define GYRE_CASE(opcode, type)                               \
  case keyOf(Opcode::opcode, DType::type):                    \
    execute<Opcode::opcode, DType::type>(instruction, cells); \
    break;
#define GYRE_FLOATS(opcode) GYRE_CASE(opcode, float32) GYRE_CASE(opcode, float64)
#define GYRE_INTEGERS(opcode) GYRE_CASE(opcode, boolean) GYRE_CASE(opcode, int32) GYRE_CASE(opcode, uint32)
#define GYRE_ALL(opcode) GYRE_FLOATS(opcode) GYRE_INTEGERS(opcode)

}  // namespace

int64_t makeTrips(const std::vector<ScalarInstruction>& instructions, std::byte* cells, int64_t most) {
  const ScalarInstruction *first = instructions.data(), *last = first + instructions.size();
  int64_t trips = 0;
  do {
    for (const ScalarInstruction* next = first; next != last; ++next) {
      const ScalarInstruction& instruction = *next;
      // clang-format off
      switch (instruction.key) {
        GYRE_ALL(bitcast) GYRE_ALL(cast) GYRE_ALL(select)
        GYRE_ALL(add) GYRE_ALL(sub) GYRE_ALL(mul)
        GYRE_ALL(neg) GYRE_ALL(abs) GYRE_ALL(minimum) GYRE_ALL(maximum)
        GYRE_ALL(equal) GYRE_ALL(notEqual) GYRE_ALL(less) GYRE_ALL(lessEqual)
        GYRE_FLOATS(div) GYRE_FLOATS(sqrt) GYRE_FLOATS(copySign)
        GYRE_INTEGERS(floorDiv) GYRE_INTEGERS(mod) GYRE_INTEGERS(pow)
        GYRE_INTEGERS(bitAnd) GYRE_INTEGERS(bitOr) GYRE_INTEGERS(bitXor) GYRE_INTEGERS(bitNot)
        GYRE_INTEGERS(shiftLeft) GYRE_INTEGERS(shiftRight)
        default: executeAsBlock(instruction, cells);
      }
      // clang-format on
    }
  } while (++trips < most && cell<uint32_t>(cells, 0) != 0);
  return trips;
}

}  // namespace gyre::core
