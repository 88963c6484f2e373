#include "interpreter/runner.hpp"

#include <algorithm>
#include <utility>

#include "interpreter/runners.hpp"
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

int copiedInput(const Kernel& kernel) {
  if (kernel.outputs.size() != 1) return -1;
  const KernelOutput& output = kernel.outputs[0];
  const Register input = kernel.code[static_cast<size_t>(output.value.re)].args[0];
  const auto isPart = [&](Register value, Register part) {
    const Instruction& instruction = kernel.code[static_cast<size_t>(value)];
    return instruction.opcode == Opcode::load && instruction.args[0] == input && instruction.args[1] == part;
  };
  if (!isPart(output.value.re, 0) || (output.value.isComplex() && !isPart(output.value.im, 1))) return -1;
  return byteSize(kernel.inputs[static_cast<size_t>(input)].dtype) == byteSize(output.dtype) ? input : -1;
}

int64_t costPerElement(const Kernel& kernel) {
  constexpr int64_t kFunctionCost = 12;
  auto cost = static_cast<int64_t>(2 * kernel.outputs.size());
  for (const Instruction& instruction : kernel.code) {
    const int64_t vectors = instruction.type == DType::float64 ? 2 : 1;
    cost += vectors * (isFunction(instruction.opcode) ? kFunctionCost : 1);
  }
  return cost;
}

void spreadRanges(Workers& workers, int64_t count, int64_t work,
                  FunctionRef<void(int64_t begin, int64_t end, size_t worker)> task) {
  if (work < kSmallestSharedWork || count == 1 || workers.count() == 1) return task(0, count, 0);
  constexpr size_t kRangesPerWorker = 4;
  constexpr int64_t kLeastRangeWork = kSmallestSharedWork / 4;
  const auto most = static_cast<int64_t>(kRangesPerWorker * workers.count());
  const int64_t ranges = std::min({count, most, work / kLeastRangeWork});
  workers.run(static_cast<size_t>(ranges), [&](size_t index, size_t worker) {
    const auto range = static_cast<int64_t>(index);
    task(count * range / ranges, count * (range + 1) / ranges, worker);
  });
}

std::unique_ptr<const KernelRunner> runInBlocks(const Kernel& kernel, BlockCompiler compile) {
  if (std::count(kernel.shape.begin(), kernel.shape.end(), 0) != 0) return emptyRunner(kernel);
  if (kernel.isLoop) return loopRunner(kernel, compile);
  KernelLayout layout(kernel);
  if (kernel.inputs.size() == 1 && copiedInput(kernel) == 0 && !layout.reduces()) {
    if (auto runner = transposeRunner(layout)) return runner;
  }
  if (copiedInput(kernel) < 0) {
    if (auto runner = packedRunner(kernel, layout, compile)) return runner;
  }
  return arrayRunner(kernel, std::move(layout), compile);
}

std::unique_ptr<const KernelRunner> interpret(const Kernel& kernel) {
  if (hasOneElement(kernel)) return scalarRunner(kernel);
  return runInBlocks(kernel,
                     [](const Kernel& code, size_t capacity) { return interpretBlocks(code, capacity); });
}

}  // namespace gyre::core
