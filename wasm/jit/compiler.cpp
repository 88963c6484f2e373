#include "jit/compiler.hpp"

#include <emscripten/em_js.h>
#include <emscripten/em_macros.h>

#include <map>

#include "jit/assembler.hpp"
#include "jit/printer.hpp"

// clang-format off
EM_JS_DEPS(gyreJit, "$wasmTable");

// Puts each export in the slot that `slots` names, or else in a new one that it then names. `serve` is imported on
// its own because an engine keeps a copy of the table for each instance that imports the table.
EM_JS(bool, gyreInstall, (const char* bytes, size_t size, uintptr_t serve, uintptr_t* slots, size_t count), {
  try {
    const start = bytes >>> 0;
    const module = new WebAssembly.Module(HEAPU8.slice(start, start + size));
    const imports = {'gyre': {'memory': wasmMemory, 'serve': wasmTable.get(serve)}};
    const routines = new WebAssembly.Instance(module, imports).exports;
    for (let index = 0; index < count; index++) {
      const place = (slots >>> 2) + index;
      wasmTable.set(HEAPU32[place] ||= wasmTable.grow(1), routines[index]);
    }
    return true;
  } catch (refusal) {
    return false;
  }
});

EM_JS(void, gyreClearSlot, (uintptr_t slot), { wasmTable.set(slot, null); });

EM_JS(bool, gyreIsValid, (const char* bytes, size_t size), {
  return WebAssembly.validate(HEAPU8.slice(bytes >>> 0, (bytes >>> 0) + size));
});
// clang-format on

namespace gyre::core::jit {
namespace {

/// Each holds pages of code.
constexpr size_t kMostModules = 2048;
/// V8 puts optimised code in place only between calls.
constexpr int32_t kLongestCall = 50'000;

code::Status serve(code::Frame* frame, code::Service service, int32_t number, int32_t a, int32_t b) {
  return frame->serve(frame, service, number, a, b);
}

/// Routines in the module's own table, where C++ calls them like any other function.
class Installed final : public code::Module {
 public:
  struct Registry {
    std::map<std::string, std::weak_ptr<const Installed>> modules;
    /// It has room for every slot that there is, so that releasing one cannot fail.
    std::vector<uintptr_t> freeSlots;
    size_t slots = 0;
  };
  static Registry& registry() {
    // Never destroyed, as plans with static lifetimes may release their routines later.
    static auto& registry = *new Registry();
    return registry;
  }

  static std::shared_ptr<const Installed> of(std::string bytes, size_t routines) {
    auto& modules = registry().modules;
    if (const auto known = modules.find(bytes); known != modules.end()) return known->second.lock();
    if (modules.size() >= kMostModules) throw code::Refusal("too many functions are compiled already");
    auto module = std::make_shared<Installed>(routines);
    if (!gyreInstall(bytes.data(), bytes.size(), reinterpret_cast<uintptr_t>(&serve), module->slots_.data(),
                     routines))
      throw code::Refusal("the engine refused to compile it");
    module->entry_ = modules.emplace(std::move(bytes), module).first;
    return module;
  }

  explicit Installed(size_t routines) : slots_(routines), entry_(registry().modules.end()) {
    std::vector<uintptr_t>& spare = registry().freeSlots;
    spare.reserve(registry().slots += routines - std::min(routines, spare.size()));
    for (size_t index = 0; index < routines && !spare.empty(); ++index, spare.pop_back())
      slots_[index] = spare.back();
  }
  Installed(const Installed&) = delete;
  Installed& operator=(const Installed&) = delete;

  ~Installed() override {
    for (const uintptr_t slot : slots_) {
      if (slot != 0) gyreClearSlot(registry().freeSlots.emplace_back(slot));
    }
    if (entry_ != registry().modules.end()) registry().modules.erase(entry_);
  }

  int32_t run(size_t routine, code::Frame& frame, ptrdiff_t first, ptrdiff_t last) const override {
    return reinterpret_cast<code::Entry>(slots_[routine])(&frame, first, last);
  }

 private:
  std::vector<uintptr_t> slots_;
  decltype(Registry::modules)::iterator entry_;
};

bool hasRelaxedSimd() {
  Assembler probe;
  probe.vector({}).vector({}).vector({}).op(Simd::f32RelaxedMulAdd).op(Simd::anyTrue);
  const std::string bytes = moduleOf({probe.finish()});
  return gyreIsValid(bytes.data(), bytes.size());
}

class EngineCompiler final : public code::Compiler {
 public:
  explicit EngineCompiler(const code::Target& target) : target_(target) {}

  code::Target target() const override { return target_; }
  int32_t longestCall() const override { return kLongestCall; }

  std::shared_ptr<const code::Module> compile(const std::vector<code::Routine>& routines) const override {
    // It is a fact about the engine, so every product that is generated is rounded alike.
    static const bool fuses = hasRelaxedSimd();
    std::vector<std::string> functions;
    for (const code::Routine& routine : routines) functions.push_back(printFunction(routine, fuses));
    return Installed::of(moduleOf(functions), routines.size());
  }

 private:
  code::Target target_;
};

}  // namespace

// V8 keeps two of x86's sixteen vector registers for itself.
code::Target engineTarget() {
  return {.vectorBytes = 16, .vectorRegisters = 14, .startCost = 2e6, .nodeCost = 5e4};
}

std::shared_ptr<const code::Compiler> makeCompiler(const code::Target& target) {
  return std::make_shared<EngineCompiler>(target);
}

size_t moduleCount() { return Installed::registry().modules.size(); }

}  // namespace gyre::core::jit
