#include "jit/installed.hpp"

#include <emscripten/em_js.h>

#include <utility>
#include <vector>

#include "jit/slow_path.hpp"

// clang-format off
EM_JS_DEPS(gyreJit, "$wasmTable");

// Gives the slot, which is a new one if `slot` is 0; or 0 on failure. `slowPath` is imported on its own because
// an engine keeps a copy of the table for each instance that imports the table.
EM_JS(uintptr_t, gyreInstallFunction, (const char* bytes, size_t size, uintptr_t slowPath, uintptr_t slot), {
  try {
    const start = bytes >>> 0;
    const module = new WebAssembly.Module(HEAPU8.slice(start, start + size));
    const imports = {'gyre': {'memory': wasmMemory, 'slowPath': wasmTable.get(slowPath)}};
    const run = new WebAssembly.Instance(module, imports).exports['run'];
    const place = slot || wasmTable.grow(1);
    wasmTable.set(place, run);
    return place;
  } catch (refusal) {
    return 0;
  }
});

EM_JS(void, gyreClearFunction, (uintptr_t slot), { wasmTable.set(slot, null); });
// clang-format on

namespace gyre::core::jit {
namespace {

/// Each holds pages of code, and a plan with more kernels than this would spend long on compiling them.
constexpr size_t kMostFunctions = 2048;

/// It never has to grow, so that releasing a slot cannot fail.
std::vector<uintptr_t>& freeSlots() {
  static auto& slots = *new std::vector<uintptr_t>();
  slots.reserve(kMostFunctions);
  return slots;
}

}  // namespace

InstalledFunction::Registry& InstalledFunction::installed() {
  // Never destroyed, as plans with static lifetimes may release their functions later.
  static auto& registry = *new Registry();
  return registry;
}

std::shared_ptr<const InstalledFunction> InstalledFunction::of(std::string module) {
  Registry& registry = installed();
  if (const auto known = registry.find(module); known != registry.end()) return known->second.lock();
  if (registry.size() >= kMostFunctions) return nullptr;

  std::vector<uintptr_t>& spare = freeSlots();
  const uintptr_t slot = gyreInstallFunction(
      module.data(), module.size(), reinterpret_cast<uintptr_t>(&slowPath), spare.empty() ? 0 : spare.back());
  if (slot == 0) return nullptr;
  if (!spare.empty()) spare.pop_back();
  const auto entry = registry.try_emplace(std::move(module)).first;
  auto function = std::make_shared<const InstalledFunction>(entry, slot);
  entry->second = function;
  return function;
}

InstalledFunction::~InstalledFunction() {
  gyreClearFunction(slot_);
  freeSlots().push_back(slot_);
  installed().erase(entry_);
}

}  // namespace gyre::core::jit
