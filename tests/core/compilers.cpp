#include "compilers.hpp"

#include "routine_interpreter.hpp"

#ifdef __EMSCRIPTEN__
#include "jit/compiler.hpp"
#else
#include "llvm/compiler.hpp"
#endif

namespace gyre::core::testing {
namespace {

class Insistent final : public code::Compiler {
 public:
  explicit Insistent(std::shared_ptr<const code::Compiler> inner) : inner_(std::move(inner)) {}
  code::Target target() const override { return inner_->target(); }
  int32_t longestCall() const override { return inner_->longestCall(); }
  std::shared_ptr<const code::Module> compile(const std::vector<code::Routine>& routines) const override {
    try {
      return inner_->compile(routines);
    } catch (const code::Refusal& refusal) {
      failInternally("the compiler refused: ", refusal.what());
    }
  }

 private:
  std::shared_ptr<const code::Compiler> inner_;
};

/// Small tiles, so that small programs have several.
std::shared_ptr<const Device> deviceWith(std::shared_ptr<const code::Compiler> compiler,
                                         std::shared_ptr<Workers> workers) {
  return makeCpuDevice(
      {.workers = std::move(workers), .compiler = std::move(compiler), .plan = {.tileBytes = 16 << 10}});
}

}  // namespace

std::shared_ptr<const code::Compiler> eagerCompiler(int32_t vectorBytes) {
#ifdef __EMSCRIPTEN__
  code::Target target = jit::engineTarget();
#else
  code::Target target = llvm::hostTarget();
#endif
  target.startCost = 0;
  if (vectorBytes != 0) target.vectorBytes = vectorBytes;
#ifdef __EMSCRIPTEN__
  return jit::makeCompiler(target);
#else
  return llvm::makeCompiler(target, DiskCache(""));
#endif
}

std::shared_ptr<const Device> compilingDevice(int32_t vectorBytes, std::shared_ptr<Workers> workers) {
  return deviceWith(std::make_shared<Insistent>(eagerCompiler(vectorBytes)), std::move(workers));
}

std::shared_ptr<const Device> interpretingDevice(int32_t vectorBytes, std::shared_ptr<Workers> workers) {
  return deviceWith(routineInterpreter({vectorBytes, vectorBytes / 2}), std::move(workers));
}

}  // namespace gyre::core::testing
