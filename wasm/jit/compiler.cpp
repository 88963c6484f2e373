#include "jit/compiler.hpp"

#include <algorithm>
#include <utility>

#include "interpreter/block_code.hpp"
#include "jit/installed.hpp"
#include "jit/slow_path.hpp"
#include "kernels/basic_opcodes.hpp"
#include "kernels/opcodes.hpp"

namespace gyre::core {
namespace {

using Installed = std::shared_ptr<const jit::InstalledFunction>;

/// Engines allow a function 50,000 locals, and are slow to optimise one that has nearly so many.
constexpr size_t kMostInstructions = 6000;
/// V8 puts optimised code in place only between calls.
constexpr int64_t kTripsPerCall = 2048;

class GeneratedBlocks final : public BlockCode {
 public:
  GeneratedBlocks(const Kernel& kernel, Installed code)
      : code_(std::move(code)),
        function_(code_->function()),
        inputs_(kernel.inputs.size()),
        scratchOffset_(alignScratch((inputs_ + kernel.outputs.size()) * sizeof(std::byte*))) {}

  size_t frameBytes() const override { return scratchOffset_ + jit::kScratchBytes; }
  void begin(std::byte* /*frame*/) const override {}
  void run(std::byte* frame, size_t elements) const override {
    auto* const* operands = reinterpret_cast<std::byte**>(frame);
    function_(operands, operands + inputs_, frame + scratchOffset_, static_cast<int32_t>(elements));
  }

 private:
  Installed code_;
  jit::KernelFunction function_;
  size_t inputs_, scratchOffset_;
};

class GeneratedScalar final : public KernelRunner {
 public:
  GeneratedScalar(const Kernel& kernel, Installed code)
      : code_(std::move(code)), function_(code_->function()), isLoop_(kernel.isLoop) {}

  size_t scratchBytes(size_t /*workers*/) const override { return jit::kScratchBytes; }

  bool run(const KernelCall& call) const override {
    if (call.leading == 0) return true;
    if (!isLoop_) {
      function_(call.inputs, call.outputs, call.scratch, 1);
      return true;
    }
    while (*call.outputs[0] != std::byte{0}) {
      const auto trips = static_cast<int32_t>(std::clamp<int64_t>(call.budget, 1, kTripsPerCall));
      call.budget -= function_(call.inputs, call.outputs, call.scratch, trips);
      if (call.budget <= 0) break;
    }
    return *call.outputs[0] == std::byte{0};
  }

 private:
  Installed code_;
  jit::KernelFunction function_;
  bool isLoop_;
};

Installed install(const Kernel& kernel) {
  const auto isTooLong = [](const Kernel& code) {
    return code.code.size() + code.inputs.size() + code.outputs.size() > kMostInstructions;
  };
  if (isTooLong(kernel)) return nullptr;
  const Kernel basic = toBasicOpcodes(kernel);
  if (isTooLong(basic)) return nullptr;
  return jit::InstalledFunction::of(hasOneElement(kernel) ? jit::emitScalarFunction(basic)
                                                          : jit::emitBlockFunction(kernel, basic));
}

/// Roughly how often the interpreter would go over a block, where generated code goes once.
int64_t interpretedPasses(const Kernel& kernel) {
  constexpr int64_t kScalarFunctionPasses = 8;
  const std::vector<bool> shared = sharedRegisters(kernel);
  int64_t passes = 0;
  for (size_t index = 0; index < kernel.code.size(); ++index) {
    const Instruction& instruction = kernel.code[index];
    if (instruction.opcode == Opcode::load || instruction.opcode == Opcode::constant) continue;
    if (hasOneElement(kernel) || !shared[index])
      passes += isFunction(instruction.opcode) && hasOneElement(kernel) ? kScalarFunctionPasses : 1;
  }
  const auto isPacked = [](const auto& operand) {
    return isComplex(operand.dtype) || operand.dtype == DType::boolean;
  };
  if (passes > 0) passes += std::count_if(kernel.inputs.begin(), kernel.inputs.end(), isPacked);
  return passes;
}

/// Compiling takes about as long as interpreting a million operations, and a function is often called again.
bool pays(const Kernel& kernel, bool inLoop) {
  constexpr double kFewestOperations = 4096, kFewestOperationsInLoop = 8;
  if (kernel.isLoop) return true;
  const int64_t passes = interpretedPasses(kernel);
  double operations = static_cast<double>(passes);
  for (const int64_t size : kernel.shape) operations *= static_cast<double>(size);
  return passes >= 2 && operations >= (inLoop ? kFewestOperationsInLoop : kFewestOperations);
}

}  // namespace

std::unique_ptr<const KernelRunner> generateKernel(const Kernel& kernel) {
  if (hasOneElement(kernel)) {
    Installed code = install(kernel);
    return code ? std::make_unique<GeneratedScalar>(kernel, std::move(code)) : nullptr;
  }
  bool generated = false;
  auto runner =
      runInBlocks(kernel, [&](const Kernel& block, size_t capacity) -> std::unique_ptr<const BlockCode> {
        Installed code = install(block);
        generated = code != nullptr;
        if (!generated) return interpretBlocks(block, capacity);
        return std::make_unique<GeneratedBlocks>(block, std::move(code));
      });
  return generated ? std::move(runner) : nullptr;
}

std::unique_ptr<const KernelRunner> compileKernelToWasm(const Kernel& kernel, bool inLoop) {
  return pays(kernel, inLoop) ? generateKernel(kernel) : nullptr;
}

}  // namespace gyre::core
