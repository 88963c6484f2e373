#pragma once

#include "base/function_ref.hpp"
#include "base/hash_index.hpp"
#include "kernels/kernel.hpp"

namespace gyre::core {

/// Appends instructions to a kernel, reusing common subexpressions.
class KernelBuilder {
 public:
  explicit KernelBuilder(Kernel& kernel) : kernel_(kernel) {}

  /// Adds an input and loads it. Tapes load as int32.
  Element input(DType dtype, std::vector<int64_t> strides);
  Register constant(DType type, double value);
  /// For any opcode whose result type follows from its arguments.
  Register op(Opcode opcode, Register a, Register b = kNoRegister, Register c = kNoRegister);
  Register cast(Register a, DType type);
  Register bitcast(Register a, DType type);
  Register append(const Instruction& instruction);
  const Instruction& instructionOf(Register a) const { return kernel_.code[static_cast<size_t>(a)]; }
  DType typeOf(Register a) const { return instructionOf(a).type; }
  /// Drops the instructions that no output needs. Call it once, last.
  void finish();

 private:
  Kernel& kernel_;
  HashIndex known_;  ///< the instructions that it has appended
};

/// A copy of the kernel in which `rewrite` stands in for each instruction, given with its new arguments.
Kernel rewriteKernel(const Kernel& kernel, FunctionRef<Register(KernelBuilder&, const Instruction&)> rewrite);

}  // namespace gyre::core
