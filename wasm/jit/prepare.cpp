// Replaces the opcodes that WebAssembly has no vector instruction for.
#include <bit>
#include <cstring>

#include "jit/value_emitter.hpp"
#include "kernels/expand.hpp"
#include "kernels/kernel_builder.hpp"
#include "kernels/scalar_ops.hpp"

namespace gyre::core::jit {
namespace {

/// Doubles divide 32-bit integers exactly enough to round down. Shifting an int32 right keeps its sign.
Register divideIntegers(KernelBuilder& builder, const Instruction& instruction) {
  using enum Opcode;
  const DType type = instruction.type;
  const Register a = instruction.args[0], b = instruction.args[1];
  const Instruction divisor = builder.instructionOf(b);
  const bool isKnown = divisor.opcode == constant && divisor.constant > 0;
  if (const auto size = isKnown ? static_cast<uint32_t>(divisor.constant) : 0; std::has_single_bit(size)) {
    if (instruction.opcode == mod) return builder.op(bitAnd, a, builder.constant(type, size - 1));
    return builder.op(shiftRight, a, builder.constant(DType::uint32, std::countr_zero(size)));
  }
  const Register dividend = builder.cast(a, DType::float64);
  Register result =
      builder.cast(builder.op(floor, builder.op(div, dividend, builder.cast(b, DType::float64))), type);
  if (!isKnown && type == DType::int32) {
    // The one quotient that is out of range wraps.
    const Register negated = builder.op(neg, a);
    result = builder.op(select, builder.op(equal, b, builder.constant(type, -1)), negated, result);
  }
  if (instruction.opcode == mod) result = builder.op(sub, a, builder.op(mul, result, b));
  if (isKnown) return result;
  const Register zero = builder.constant(type, 0);
  return builder.op(select, builder.op(equal, b, zero), zero, result);
}

Register simplify(KernelBuilder& builder, const Instruction& instruction) {
  using enum Opcode;
  const Register a = instruction.args[0], b = instruction.args[1];
  if ((instruction.opcode == mod || instruction.opcode == floorDiv) && isInteger(instruction.type)) {
    return divideIntegers(builder, instruction);
  }
  if (instruction.opcode == copySign) {
    const Register sign = builder.op(bitAnd, b, builder.constant(instruction.type, -0.0));
    return builder.op(bitOr, builder.op(abs, a), sign);
  }
  if (instruction.opcode == cast && instruction.type == DType::boolean) {
    return builder.op(notEqual, a, builder.constant(builder.typeOf(a), 0));
  }
  if (instruction.opcode == cast && builder.typeOf(a) == DType::boolean) {
    const Register one = builder.constant(instruction.type, 1);
    return builder.op(select, a, one, builder.constant(instruction.type, 0));
  }
  return builder.append(instruction);
}

template <class T>
void helpWith(Opcode opcode, std::byte* mailbox, int32_t lanes) {
  constexpr size_t kLanes = 16 / sizeof(T);
  T vectors[3][kLanes];
  std::memcpy(vectors, mailbox, sizeof vectors);
  auto& [a, b, result] = vectors;
  for (int32_t lane = 0; lane < lanes; ++lane) {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(result[lane])) result[lane] = static_cast<T>(exactFunction(opcode, a[lane], b[lane]));
    } else if (opcode == Opcode::pow) {
      result[lane] = integerFunction<Opcode::pow>(a[lane], b[lane]);
    } else if (opcode == Opcode::shiftLeft) {
      result[lane] = arithmetic<Opcode::shiftLeft>(a[lane], b[lane]);
    } else {
      result[lane] = arithmetic<Opcode::shiftRight>(a[lane], b[lane]);
    }
  }
  std::memcpy(mailbox, result, sizeof result);
}

}  // namespace

Kernel prepareForEmitting(const Kernel& kernel) {
  return rewriteKernel(
      expandFunctions(kernel, [](Opcode) { return true; }),
      [](KernelBuilder& builder, const Instruction& instruction) { return simplify(builder, instruction); });
}

int32_t help(Opcode opcode, DType type, std::byte* mailbox, int32_t lanes) {
  if (type == DType::float32) helpWith<float>(opcode, mailbox, lanes);
  if (type == DType::float64) helpWith<double>(opcode, mailbox, lanes);
  if (type == DType::int32) helpWith<int32_t>(opcode, mailbox, lanes);
  if (type == DType::uint32) helpWith<uint32_t>(opcode, mailbox, lanes);
  return 0;
}

}  // namespace gyre::core::jit
