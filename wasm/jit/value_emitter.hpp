// Emits a kernel's arithmetic on four elements. Loads, stores and loops are the caller's.
#pragma once

#include <vector>

#include "jit/assembler.hpp"
#include "kernels/kernel.hpp"

namespace gyre::core::jit {

inline constexpr Local kNoLocal = ~Local{0};
/// The parameter that points at memory through which `slowPath` is called.
inline constexpr Local kScratch = 2;

/// The locals that hold a register's four elements. A float64 is wide, and a bool may be either or both.
/// Where all elements are the same, one vector serves as every form.
struct Vectors {
  Local narrow = kNoLocal;
  std::array<Local, 2> wide{kNoLocal, kNoLocal};

  static Vectors splat(Local local) { return {local, {local, local}}; }
  bool isWide() const { return wide[0] != kNoLocal; }
  bool isSplat() const { return isWide() && wide[0] == wide[1]; }
};

/// The kernel has been through `toBasicOpcodes`.
class ValueEmitter {
 public:
  ValueEmitter(const Kernel& kernel, Assembler& code)
      : kernel_(kernel), code_(code), values_(kernel.code.size()) {}

  Vectors& operator[](Register index) { return values_[static_cast<size_t>(index)]; }
  /// For any instruction but a load. Emitting one again replaces its value.
  void emit(Register index);
  Local narrow(Register index);

 private:
  std::array<Local, 2> wide(Register index);
  /// Packs two vectors of two elements.
  Local join(std::array<Local, 2> halves, std::array<uint8_t, 4> elements);
  bool isZero(Register index) const;
  Vectors constant(const Instruction& instruction);
  Vectors cast(const Instruction& instruction);
  /// For instructions whose arguments and result have their elements in the same places.
  Vectors elementwise(const Instruction& instruction);
  void push(const Instruction& instruction, const std::array<Local, 3>& args);
  void pushWithSlowPath(const Instruction& instruction, Local a, Local b, Local fast);

  const Kernel& kernel_;
  Assembler& code_;
  std::vector<Vectors> values_;
};

}  // namespace gyre::core::jit
