#include "kernels/queries.hpp"

#include <algorithm>

#include "kernels/opcodes.hpp"

namespace gyre::core {

bool isShared(const Kernel& kernel, const KernelInput& input) {
  for (size_t axis = 0; axis < kernel.shape.size(); ++axis) {
    if (kernel.shape[axis] != 1 && input.strides[axis] != 0) return false;
  }
  return true;
}

std::vector<bool> sharedRegisters(const Kernel& kernel) {
  std::vector<bool> shared(kernel.code.size());
  for (size_t index = 0; index < shared.size(); ++index) {
    const Instruction& instruction = kernel.code[index];
    bool same = instruction.opcode != Opcode::load ||
                isShared(kernel, kernel.inputs[static_cast<size_t>(instruction.args[0])]);
    for (const Register argument : readsOf(instruction)) {
      same = same && (argument == kNoRegister || shared[static_cast<size_t>(argument)]);
    }
    shared[index] = same;
  }
  return shared;
}

std::vector<bool> loadedInputs(const Kernel& kernel) {
  std::vector<bool> loaded(kernel.inputs.size());
  for (const Instruction& instruction : kernel.code) {
    if (instruction.opcode == Opcode::load) loaded[static_cast<size_t>(instruction.args[0])] = true;
  }
  return loaded;
}

bool hasOneElement(const Kernel& kernel) {
  return std::all_of(kernel.shape.begin(), kernel.shape.end(), [](int64_t size) { return size == 1; });
}

}  // namespace gyre::core
