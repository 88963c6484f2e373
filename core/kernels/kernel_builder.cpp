#include "kernels/kernel_builder.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "base/hash.hpp"
#include "kernels/coefficients.hpp"
#include "kernels/opcodes.hpp"

namespace gyre::core {
namespace {

void rename(Register& value, const std::vector<Register>& renamed) {
  if (value != kNoRegister) value = renamed[static_cast<size_t>(value)];
}

Instruction withRenamedArguments(Instruction instruction, const std::vector<Register>& renamed) {
  if (instruction.opcode == Opcode::load) return instruction;
  for (Register& argument : instruction.args) rename(argument, renamed);
  return instruction;
}

void renameOutputs(Kernel& kernel, const std::vector<Register>& renamed) {
  for (KernelOutput& output : kernel.outputs) {
    rename(output.value.re, renamed);
    rename(output.value.im, renamed);
  }
}

/// The least or the greatest number whose rounded root is `root`. NaN unless `hypot` works without scaling
/// near it.
template <class T>
double squareBound(T root, bool greatest) {
  constexpr double kLimit = Coefficients<T>::kHypotLimit / 4;
  if (!(root > 1 / kLimit && root < kLimit)) return std::nan("");
  const T outwards = greatest ? std::numeric_limits<T>::infinity() : 0;
  T square = root * root;
  while (std::sqrt(std::nextafter(square, outwards)) == root) square = std::nextafter(square, outwards);
  return square;
}

/// Orders a `hypot` and a constant by their squares, which gives the same answer for all arguments.
Register compareWithoutRoot(KernelBuilder& builder, Opcode opcode, Register left, Register right) {
  using enum Opcode;
  const bool rootIsLeft = builder.instructionOf(left).opcode == hypot;
  const Instruction root = builder.instructionOf(rootIsLeft ? left : right);
  const Instruction other = builder.instructionOf(rootIsLeft ? right : left);
  if (root.opcode != hypot || other.opcode != constant) return kNoRegister;
  const bool greatest = rootIsLeft == (opcode == lessEqual);
  const double bound = root.type == DType::float32 ? squareBound(static_cast<float>(other.constant), greatest)
                                                   : squareBound(other.constant, greatest);
  if (std::isnan(bound)) return kNoRegister;
  const Register x = root.args[0], y = root.args[1];
  const Register first = builder.op(mul, x, x);
  const Register squares = builder.op(add, first, builder.op(mul, y, y));
  const Register limit = builder.constant(root.type, bound);
  if (rootIsLeft) return builder.op(opcode, squares, limit);
  // An infinite argument wins over a NaN.
  const Register infinity = builder.constant(root.type, HUGE_VAL);
  Register answer = builder.op(opcode, limit, squares);
  for (const Register part : {x, y})
    answer = builder.op(bitOr, answer, builder.op(equal, builder.op(abs, part), infinity));
  return answer;
}

}  // namespace

Element KernelBuilder::input(DType dtype, std::vector<int64_t> strides) {
  const auto index = static_cast<Register>(kernel_.inputs.size());
  kernel_.inputs.push_back({dtype, std::move(strides)});
  Element element;
  element.re = append({Opcode::load, registerType(dtype), {index, 0, kNoRegister}});
  if (isComplex(dtype)) element.im = append({Opcode::load, registerType(dtype), {index, 1, kNoRegister}});
  return element;
}

Register KernelBuilder::constant(DType type, double value) {
  Instruction instruction{Opcode::constant, registerType(type)};
  instruction.constant = instruction.type == DType::float32 ? static_cast<float>(value) : value;
  return append(instruction);
}

Register KernelBuilder::op(Opcode opcode, Register a, Register b, Register c) {
  if (opcode == Opcode::pow) {
    // pow is defined so that this changes no bits.
    const Instruction& exponent = instructionOf(b);
    if (exponent.opcode == Opcode::constant && exponent.constant == 2) return op(Opcode::mul, a, a);
  }
  if (opcode == Opcode::less || opcode == Opcode::lessEqual) {
    if (const Register answer = compareWithoutRoot(*this, opcode, a, b); answer != kNoRegister) return answer;
  }
  const DType type = isComparison(opcode) ? DType::boolean : typeOf(opcode == Opcode::select ? b : a);
  if ((opcode == Opcode::add || opcode == Opcode::mul) && b < a) std::swap(a, b);
  return append({opcode, type, {a, b, c}});
}

Register KernelBuilder::cast(Register a, DType type) {
  if (typeOf(a) == registerType(type)) return a;
  return append({Opcode::cast, registerType(type), {a, kNoRegister, kNoRegister}});
}

Register KernelBuilder::bitcast(Register a, DType type) {
  if (typeOf(a) == type) return a;
  return append({Opcode::bitcast, type, {a, kNoRegister, kNoRegister}});
}

Register KernelBuilder::append(const Instruction& instruction) {
  const auto bits = std::bit_cast<uint64_t>(instruction.constant);
  Hash hash;
  hash.add(bits);
  hash.add(static_cast<uint64_t>(instruction.opcode));
  for (const Register argument : instruction.args) hash.add(static_cast<uint64_t>(argument));
  const auto known = known_.find(hash.value(), [&](uint32_t place) {
    const Instruction& other = kernel_.code[place];
    return other.opcode == instruction.opcode && other.type == instruction.type &&
           other.args == instruction.args && std::bit_cast<uint64_t>(other.constant) == bits;
  });
  if (known) return static_cast<Register>(*known);
  known_.insert(hash.value(), static_cast<uint32_t>(kernel_.code.size()));
  kernel_.code.push_back(instruction);
  return static_cast<Register>(kernel_.code.size() - 1);
}

void KernelBuilder::finish() {
  std::vector<Instruction>& code = kernel_.code;
  std::vector<Register> renamed(code.size(), kNoRegister);
  const auto keep = [&](Register value) {
    if (value != kNoRegister) renamed[static_cast<size_t>(value)] = value;
  };

  for (const KernelOutput& output : kernel_.outputs) {
    keep(output.value.re);
    keep(output.value.im);
  }
  for (size_t index = code.size(); index-- > 0;) {
    if (renamed[index] == kNoRegister) continue;
    for (const Register argument : readsOf(code[index])) keep(argument);
  }

  size_t kept = 0;
  for (size_t index = 0; index < code.size(); ++index) {
    if (renamed[index] == kNoRegister) continue;
    code[kept] = withRenamedArguments(code[index], renamed);
    renamed[index] = static_cast<Register>(kept++);
  }
  code.resize(kept);
  renameOutputs(kernel_, renamed);
  known_ = {};
}

Kernel rewriteKernel(const Kernel& kernel,
                     FunctionRef<Register(KernelBuilder&, const Instruction&)> rewrite) {
  Kernel result = kernel;
  result.code.clear();
  KernelBuilder builder(result);
  std::vector<Register> renamed;
  for (const Instruction& instruction : kernel.code) {
    renamed.push_back(rewrite(builder, withRenamedArguments(instruction, renamed)));
  }
  renameOutputs(result, renamed);
  builder.finish();
  return result;
}

}  // namespace gyre::core
