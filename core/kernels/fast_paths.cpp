#include "kernels/fast_paths.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "kernels/basic_opcodes.hpp"
#include "kernels/inline_functions.hpp"
#include "kernels/opcodes.hpp"

namespace gyre::core {
namespace {

bool isSineOrCosine(const Instruction& instruction) {
  return instruction.opcode == Opcode::sin || instruction.opcode == Opcode::cos;
}

/// The instruction is one that `inlineFunctions` has left.
bool hasSlowPath(const Instruction& instruction) {
  return isFunction(instruction.opcode) && instruction.args[2] != kNoRegister;
}

/// Replaces the instructions that `applies` to. `replace` gives a value and a bool that is true where that
/// value is invalid. Those bools are joined into the last output.
template <class Replace>
Kernel withFastPath(Kernel kernel, bool (*applies)(const Instruction&), const Replace& replace) {
  // This instruction holds the place of the joined bools, after everything that they can depend on.
  Register& invalid = kernel.outputs.back().value.re;
  kernel.code.push_back({Opcode::bitOr, DType::boolean, {invalid, invalid, kNoRegister}});
  invalid = static_cast<Register>(kernel.code.size() - 1);
  std::set<Register> conditions;
  size_t left = kernel.code.size();
  return rewriteKernel(kernel, [&](KernelBuilder& builder, const Instruction& instruction) {
    if (--left == 0) {
      Register any = instruction.args[0];
      for (const Register condition : conditions) any = builder.op(Opcode::bitOr, any, condition);
      return any;
    }
    if (!applies(instruction)) return builder.append(instruction);
    const auto [value, isInvalid] = replace(builder, instruction);
    conditions.insert(isInvalid);
    return value;
  });
}

Kernel withSmallAngles(const Kernel& kernel) {
  return withFastPath(kernel, isSineOrCosine, [](KernelBuilder& builder, const Instruction& instruction) {
    return inlineForSmallAngle(builder, instruction.opcode, instruction.args[0]);
  });
}

Kernel withoutSlowPaths(const Kernel& basic) {
  return withFastPath(basic, hasSlowPath, [](KernelBuilder& builder, const Instruction& instruction) {
    const Register fast = instruction.args[2];
    return std::pair(fast, builder.op(Opcode::notEqual, fast, fast));
  });
}

}  // namespace

std::vector<Kernel> fastPathsOf(const Kernel& kernel) {
  const auto has = [](const Kernel& code, bool (*test)(const Instruction&)) {
    return std::any_of(code.code.begin(), code.code.end(), test);
  };
  Kernel flagged = kernel;
  flagged.outputs.push_back({DType::boolean, {}, {static_cast<Register>(kernel.code.size())}});
  flagged.code.push_back({Opcode::constant, DType::boolean});
  std::vector<Kernel> paths;
  if (has(kernel, isSineOrCosine))
    paths.push_back(withoutSlowPaths(toBasicOpcodes(withSmallAngles(flagged))));
  const Kernel basic = toBasicOpcodes(flagged);
  if (has(basic, hasSlowPath)) paths.push_back(withoutSlowPaths(basic));
  return paths;
}

}  // namespace gyre::core
