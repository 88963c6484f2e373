#include "llvm/compiler.hpp"

#include "llvm/library.hpp"
#include "llvm/printer.hpp"

namespace gyre::core::llvm {
namespace {

// Of LLVMCodeGenOptLevel, LLVMRelocMode, LLVMCodeModel and LLVMCodeGenFileType.
constexpr int kLessOptimised = 1, kPositionIndependent = 2, kSmallCodeModel = 3, kObjectFile = 1;
/// The core has done the rest.
constexpr const char* kPasses = "function(mem2reg)";

using Owned = std::unique_ptr<void, void (*)(Ref)>;

std::string objectOf(const Library& llvm, const std::string& source) {
  // The context owns the module.
  const Owned context(llvm.ContextCreate(), llvm.ContextDispose);
  Ref module = nullptr;
  char* message = nullptr;
  llvm.check(
      llvm.ParseIRInContext(context.get(),
                            llvm.CreateMemoryBufferWithMemoryRangeCopy(source.data(), source.size(), "gyre"),
                            &module, &message),
      message);

  const Owned machine(
      llvm.CreateTargetMachine(llvm.target, llvm.triple.c_str(), llvm.cpu.c_str(), llvm.features.c_str(),
                               kLessOptimised, kPositionIndependent, kSmallCodeModel),
      llvm.DisposeTargetMachine);
  const Owned options(llvm.CreatePassBuilderOptions(), llvm.DisposePassBuilderOptions);
  llvm.check(llvm.RunPasses(module, kPasses, machine.get(), options.get()));
  Ref buffer = nullptr;
  llvm.check(llvm.TargetMachineEmitToMemoryBuffer(machine.get(), module, kObjectFile, &message, &buffer),
             message);
  const Owned object(buffer, llvm.DisposeMemoryBuffer);

  return {llvm.GetBufferStart(buffer), llvm.GetBufferSize(buffer)};
}

/// It has a JIT of its own, so that its code goes when it does.
class LinkedObject final : public code::Module {
 public:
  LinkedObject(const Library& llvm, const std::string& object, size_t routines) : jit_(nullptr, dispose) {
    Ref jit = nullptr;
    llvm.check(llvm.OrcCreateLLJIT(&jit, nullptr));
    jit_.reset(jit);
    llvm.check(llvm.OrcLLJITAddObjectFile(
        jit, llvm.OrcLLJITGetMainJITDylib(jit),
        llvm.CreateMemoryBufferWithMemoryRangeCopy(object.data(), object.size(), "gyre")));
    for (size_t routine = 0; routine < routines; ++routine) {
      uint64_t address = 0;
      llvm.check(llvm.OrcLLJITLookup(jit, &address, entryName(routine).c_str()));
      entries_.push_back(reinterpret_cast<code::Entry>(address));
    }
  }

  // A sanitizer would look for a signature before the function.
  __attribute__((no_sanitize("undefined"))) int32_t run(size_t routine, code::Frame& frame, ptrdiff_t first,
                                                        ptrdiff_t last) const override {
    return entries_[routine](&frame, first, last);
  }

 private:
  static void dispose(Ref jit) {
    if (Ref error = library().OrcDisposeLLJIT(jit)) library().ConsumeError(error);
  }

  Owned jit_;
  std::vector<code::Entry> entries_;
};

class OrcCompiler final : public code::Compiler {
 public:
  OrcCompiler(const code::Target& target, DiskCache cache) : target_(target), cache_(std::move(cache)) {}

  code::Target target() const override { return target_; }

  std::shared_ptr<const code::Module> compile(const std::vector<code::Routine>& routines) const override {
    const Library& llvm = library();
    // The source is the key, so it says all else that the object follows from.
    const std::string source = text("; LLVM ", llvm.version, " ", kPasses, " ", kLessOptimised, " ", llvm.cpu,
                                    " ", llvm.features, "\ntarget triple = \"", llvm.triple, "\"\n") +
                               printModule(routines, target_.vectorBytes);
    std::optional<std::string> object = cache_.find(source);
    if (!object) cache_.keep(source, object.emplace(objectOf(llvm, source)));
    return std::make_shared<LinkedObject>(llvm, *object, routines.size());
  }

 private:
  code::Target target_;
  DiskCache cache_;
};

}  // namespace

code::Target hostTarget() {
  code::Target target{.vectorRegisters = 32, .startCost = 15e6, .nodeCost = 2e5};
#ifdef __x86_64__
  const bool hasAvx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                         __builtin_cpu_supports("avx512bw");
  target.vectorBytes = hasAvx512 ? 64 : (__builtin_cpu_supports("avx2") ? 32 : 16);
  target.vectorRegisters = hasAvx512 ? 32 : 16;
#endif
  return target;
}

std::shared_ptr<const code::Compiler> makeCompiler(const code::Target& target, DiskCache cache) {
  return std::make_shared<OrcCompiler>(target, std::move(cache));
}

std::string describeCompiler() {
  return text("LLVM ", library().version, " for ", library().cpu, ", with vectors of ",
              hostTarget().vectorBytes, " bytes");
}

}  // namespace gyre::core::llvm
