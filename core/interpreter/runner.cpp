#include "interpreter/runner.hpp"

#include <algorithm>
#include <utility>

#include "interpreter/runners.hpp"
#include "kernels/opcodes.hpp"

namespace gyre::core {

std::optional<size_t> copiedInput(const Kernel& kernel) {
  if (kernel.outputs.size() != 1) return {};
  const KernelOutput& output = kernel.outputs[0];
  const Register input = kernel.code[static_cast<size_t>(output.value.re)].args[0];
  const auto isPart = [&](Register value, Register part) {
    const Instruction& instruction = kernel.code[static_cast<size_t>(value)];
    return instruction.opcode == Opcode::load && instruction.args[0] == input && instruction.args[1] == part;
  };
  if (!isPart(output.value.re, 0) || (output.value.isComplex() && !isPart(output.value.im, 1))) return {};
  if (byteSize(kernel.inputs[static_cast<size_t>(input)].dtype) != byteSize(output.dtype)) return {};
  return static_cast<size_t>(input);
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

void parallelRanges(Workers& workers, int64_t count, int64_t work,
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

std::unique_ptr<const KernelRunner> interpret(const Kernel& kernel) {
  if (hasOneElement(kernel)) return scalarRunner(kernel);
  if (std::count(kernel.shape.begin(), kernel.shape.end(), 0) != 0) return emptyRunner(kernel);
  if (kernel.isLoop) return loopRunner(kernel);
  IndexSpace space(kernel);
  if (kernel.inputs.size() == 1 && copiedInput(kernel) && !space.reduces()) {
    if (auto runner = transposeRunner(space)) return runner;
  }
  if (!copiedInput(kernel)) {
    if (auto runner = packedRunner(kernel, space)) return runner;
  }
  return arrayRunner(kernel, std::move(space));
}

}  // namespace gyre::core
