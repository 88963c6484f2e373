#include "kernels/basic_opcodes.hpp"

#include <bit>

#include "kernels/inline_functions.hpp"
#include "kernels/kernel_builder.hpp"

namespace gyre::core {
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

Register rewriteAsBasic(KernelBuilder& builder, const Instruction& instruction) {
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

}  // namespace

Kernel toBasicOpcodes(const Kernel& kernel) {
  return rewriteKernel(inlineFunctions(kernel), [](KernelBuilder& builder, const Instruction& instruction) {
    return rewriteAsBasic(builder, instruction);
  });
}

}  // namespace gyre::core
