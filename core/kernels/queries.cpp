#include "kernels/queries.hpp"

#include <algorithm>

#include "kernels/opcodes.hpp"
#include "kernels/streams.hpp"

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

std::vector<bool> invariantRegisters(Kernel kernel) {
  const size_t states = kernel.isLoop ? stateCount(kernel) : 0;
  for (size_t index = 0; index < kernel.inputs.size(); ++index) {
    KernelInput& input = kernel.inputs[index];
    input.strides = {index < states || isStream(kernel, input) ? 1 : 0};
  }
  kernel.shape = {2};
  return sharedRegisters(kernel);
}

size_t longestChain(const Kernel& kernel) {
  std::vector<size_t> lengths;
  for (const Instruction& instruction : kernel.code) {
    size_t length = 0;
    for (const Register argument : readsOf(instruction)) {
      if (argument != kNoRegister) length = std::max(length, 1 + lengths[static_cast<size_t>(argument)]);
    }
    lengths.push_back(length);
  }
  return *std::max_element(lengths.begin(), lengths.end());
}

}  // namespace gyre::core
