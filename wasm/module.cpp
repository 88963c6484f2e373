// Start-up, the table of ops, variables and tensors outside any graph.
#include <emscripten/bind.h>

#include "base/error.hpp"
#include "bridge.hpp"
#include "callable.hpp"
#include "cpu/cpu_device.hpp"
#include "graph/variable.hpp"
#include "io/npy.hpp"
#include "jit/compiler.hpp"
#include "ops/composite.hpp"

namespace gyre::core::wasm {
namespace {

void configure(const val& hooks, bool kissFft, bool jit, double maxMemory) {
  host() = hooks;
  CpuOptions options;
  options.fftEngine = kissFft ? fft::Engine::kiss : fft::Engine::simd;
  if (jit) options.compileKernel = compileKernelToWasm;
  useDevice(makeCpuDevice(std::move(options)));
  setMemoryLimit(static_cast<uint64_t>(maxMemory));
  addMemoryReleaser(Callable::dropOtherPlans);
}

double countedBytes() { return static_cast<double>(bytesInUse()); }

val opNames() {
  return arrayOf(allComposites(), [](const Composite* op) { return val(op->name); });
}

val parameters(const std::string& name) {
  const Composite* op = findComposite(name);
  if (op == nullptr) fail(ErrorCode::value, "there is no op '", name, "'");
  return arrayOf(op->parameters, [](const Parameter& parameter) {
    val entry = val::object();
    entry.set("name", val(parameter.name));
    entry.set("kind", static_cast<int>(parameter.kind));
    entry.set("use", static_cast<int>(parameter.use));
    return entry;
  });
}

std::string format(const val& tensor) { return describe(tensorFrom(tensor).view()); }

val fromNpy(const val& bytes) {
  const Buffer file = bufferFrom(bytes);
  return toJs(readNpy({file.data(), file.size()}).view());
}

val toNpy(const val& tensor) { return toJs(writeNpy(tensorFrom(tensor).view())); }

std::unique_ptr<VariableHandle> newVariable(std::string name, const val& initial) {
  auto variable = std::make_shared<Variable>(std::move(name), tensorFrom(initial).view());
  return std::make_unique<VariableHandle>(VariableHandle{std::move(variable)});
}

std::string variableName(VariableHandle& self) { return self.variable->name(); }
val variableType(VariableHandle& self) { return toJs(self.variable->type()); }
val variableValue(VariableHandle& self) { return toJs(self.variable->view()); }

EMSCRIPTEN_BINDINGS(module) {
  emscripten::function("configure", kGuarded<configure>);
  emscripten::function("bytesInUse", &countedBytes);
  emscripten::function("opNames", kGuarded<opNames>);
  emscripten::function("parameters", kGuarded<parameters>);
  emscripten::function("format", kGuarded<format>);
  emscripten::function("fromNpy", kGuarded<fromNpy>);
  emscripten::function("toNpy", kGuarded<toNpy>);
  emscripten::function("newVariable", kGuarded<newVariable>);
  emscripten::class_<VariableHandle>("Variable")
      .function("name", kGuarded<variableName>)
      .function("type", kGuarded<variableType>)
      .function("value", kGuarded<variableValue>);
}

}  // namespace
}  // namespace gyre::core::wasm
