// Replaces the opcodes that WebAssembly has no vector instruction for.
#include <algorithm>
#include <bit>
#include <cstring>
#include <set>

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

bool isSineOrCosine(const Instruction& instruction) {
  return instruction.opcode == Opcode::sin || instruction.opcode == Opcode::cos;
}

/// Of a prepared instruction.
bool mayNeedHelp(const Instruction& instruction) {
  return isFunction(instruction.opcode) && instruction.args[2] != kNoRegister;
}

/// Replaces the instructions that `applies` to. `shortcut` gives a value and where to doubt it, which is
/// added to the last output.
template <class Shortcut>
Kernel withShortcut(Kernel kernel, bool (*applies)(const Instruction&), const Shortcut& shortcut) {
  Register& doubted = kernel.outputs.back().value.re;
  kernel.code.push_back({Opcode::bitOr, DType::boolean, {doubted, doubted, kNoRegister}});
  doubted = static_cast<Register>(kernel.code.size() - 1);
  std::set<Register> doubts;
  size_t left = kernel.code.size();
  return rewriteKernel(kernel, [&](KernelBuilder& builder, const Instruction& instruction) {
    if (--left == 0) {
      Register any = instruction.args[0];
      for (const Register doubt : doubts) any = builder.op(Opcode::bitOr, any, doubt);
      return any;
    }
    if (!applies(instruction)) return builder.append(instruction);
    const auto [value, doubt] = shortcut(builder, instruction);
    doubts.insert(doubt);
    return value;
  });
}

Kernel withSmallAngles(const Kernel& kernel) {
  return withShortcut(kernel, isSineOrCosine, [](KernelBuilder& builder, const Instruction& instruction) {
    return expandForSmallAngle(builder, instruction.opcode, instruction.args[0]);
  });
}

Kernel withoutHelp(const Kernel& prepared) {
  return withShortcut(prepared, mayNeedHelp, [](KernelBuilder& builder, const Instruction& instruction) {
    const Register fast = instruction.args[2];
    return std::pair(fast, builder.op(Opcode::notEqual, fast, fast));
  });
}

template <class T>
void helpWith(Opcode opcode, std::byte* mailbox, int32_t lanes) {
  constexpr size_t kLanes = 16 / sizeof(T);
  T vectors[3][kLanes];
  std::memcpy(vectors, mailbox, sizeof vectors);
  auto& [a, b, result] = vectors;
  if constexpr (std::is_floating_point_v<T>) {
    mendNaNs(opcode, a, b, result, static_cast<size_t>(lanes));
  } else {
    for (int32_t lane = 0; lane < lanes; ++lane) {
      if (opcode == Opcode::pow) {
        result[lane] = integerFunction<Opcode::pow>(a[lane], b[lane]);
      } else if (opcode == Opcode::shiftLeft) {
        result[lane] = arithmetic<Opcode::shiftLeft>(a[lane], b[lane]);
      } else {
        result[lane] = arithmetic<Opcode::shiftRight>(a[lane], b[lane]);
      }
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

std::vector<Kernel> shortcutsOf(const Kernel& kernel) {
  const auto has = [](const Kernel& code, bool (*test)(const Instruction&)) {
    return std::any_of(code.code.begin(), code.code.end(), test);
  };
  Kernel undoubted = kernel;
  undoubted.outputs.push_back({DType::boolean, {}, {static_cast<Register>(kernel.code.size())}});
  undoubted.code.push_back({Opcode::constant, DType::boolean});
  std::vector<Kernel> shortcuts;
  if (has(kernel, isSineOrCosine))
    shortcuts.push_back(withoutHelp(prepareForEmitting(withSmallAngles(undoubted))));
  const Kernel prepared = prepareForEmitting(undoubted);
  if (has(prepared, mayNeedHelp)) shortcuts.push_back(withoutHelp(prepared));
  return shortcuts;
}

int32_t help(Opcode opcode, DType type, std::byte* mailbox, int32_t lanes) {
  if (type == DType::float32) helpWith<float>(opcode, mailbox, lanes);
  if (type == DType::float64) helpWith<double>(opcode, mailbox, lanes);
  if (type == DType::int32) helpWith<int32_t>(opcode, mailbox, lanes);
  if (type == DType::uint32) helpWith<uint32_t>(opcode, mailbox, lanes);
  return 0;
}

}  // namespace gyre::core::jit
