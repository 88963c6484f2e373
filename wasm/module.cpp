// Start-up, the table of ops, variables and tensors outside any graph.

#include "base/error.hpp"
#include "binding.hpp"
#include "binding/device_choice.hpp"
#include "callable.hpp"
#include "graph/variable.hpp"
#include "io/npy.hpp"
#include "io/wav.hpp"
#include "ops/table.hpp"

namespace gyre::core::wasm {
namespace {

/// What is undefined keeps its default.
void configure(const val& hooks, const val& fftEngine, const val& jit, double maxMemory) {
  host() = hooks;
  CpuChoice cpu;
  if (!fftEngine.isUndefined()) cpu.fftEngine = fftEngineNamed("init", fftEngine.as<std::string>());
  if (!jit.isUndefined()) cpu.jit = jit.isTrue();
  useDevice(chooseCpu(cpu).placement.device);
  setMemoryLimit(static_cast<uint64_t>(maxMemory));
  addMemoryReleaser(Callable::dropOtherPlans);
}

double countedBytes() { return static_cast<double>(bytesInUse()); }

val opNames() {
  return arrayOf(opTable().composites, [](const Composite& op) { return val(op.name); });
}

val parameters(const std::string& name) {
  return arrayOf(compositeNamed(name).parameters, [](const Parameter& parameter) {
    val entry = val::object();
    entry.set("name", val(parameter.name));
    entry.set("kind", val(nameOf(parameter.kind)));
    entry.set("use", val(nameOf(parameter.use)));
    entry.set("typing", val(nameOf(parameter.typing)));
    entry.set("choices", arrayOf(parameter.choices, [](const char* choice) { return val(choice); }));
    return entry;
  });
}

std::string format(const val& tensor) { return describe(tensorFrom(tensor).view()); }

val fromNpy(const val& bytes) {
  const Buffer file = bufferFrom(bytes);
  return toJs(readNpy({file.data(), file.size()}).view());
}

val toNpy(const val& tensor) { return toJs(writeNpy(tensorFrom(tensor).view())); }

/// The readers' messages leave out who asked.
template <class Work>
val onBehalfOf(const char* op, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    fail(error.code(), op, ": ", error.what());
  }
}

val fromWav(const val& bytes, bool isDouble) {
  return onBehalfOf("fromWav", [&] {
    Buffer file = bufferFrom(bytes);
    const Audio audio = readWav({file.data(), file.size()}, isDouble ? DType::float64 : DType::float32);
    val sound = val::object();
    sound.set("samples", toJs(audio.samples.view()));
    sound.set("rate", audio.rate);
    return sound;
  });
}

val toWav(const val& tensor, uint32_t rate, uint32_t integerBits) {
  return onBehalfOf("toWav", [&] { return toJs(writeWav(tensorFrom(tensor).view(), rate, integerBits)); });
}

uintptr_t newVariable(const std::string& name, const val& initial) {
  auto variable = std::make_shared<Variable>(name, tensorFrom(initial).view());
  return handOver(std::make_unique<VariableHandle>(VariableHandle{std::move(variable)}));
}

std::string variableName(VariableHandle& self) { return self.variable->name(); }
val variableType(VariableHandle& self) { return toJs(self.variable->type()); }
/// Where the committed value lies, for as long as the variable lives.
uintptr_t variableData(VariableHandle& self) {
  return reinterpret_cast<uintptr_t>(self.variable->view().data);
}

constexpr Binding kModuleBindings[] = {
    binding<configure>("configure"),
    binding<countedBytes>("bytesInUse"),
    binding<opNames>("opNames"),
    binding<parameters>("parameters"),
    binding<format>("format"),
    binding<fromNpy>("fromNpy"),
    binding<toNpy>("toNpy"),
    binding<fromWav>("fromWav"),
    binding<toWav>("toWav"),
    binding<newVariable>("newVariable"),
    binding<destroy<VariableHandle>>("Variable.delete"),
    binding<variableName>("Variable.name"),
    binding<variableType>("Variable.type"),
    binding<variableData>("Variable.data"),
};

void bindByName(const std::string& name) {
  for (const Bindings bindings :
       {Bindings(kModuleBindings), builderBindings(), callableBindings(), executionBindings()}) {
    for (const Binding& entry : bindings) {
      if (name == entry.name) entry.bind(entry.name);
    }
  }
}

EMSCRIPTEN_BINDINGS(module) { Bound<bindByName>::bind("bind"); }

}  // namespace
}  // namespace gyre::core::wasm
