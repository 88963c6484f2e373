// Functions, and the devices that they are placed on. Calling them is in run.cpp.
#include "api/function.hpp"

#include <algorithm>
#include <cmath>

#include "api/data.hpp"
#include "api/plans.hpp"
#include "api/settings.hpp"
#include "driver/platform.hpp"

using namespace gyre;
using namespace gyre::api;

struct gyre_device {
  core::Placement placement;
  std::string description;
};

namespace {

struct CpuChoice {
  size_t threads = 0;
  std::string fftEngine = "simd";
};

size_t threadsIn(const gyre_settings::Setting& setting) {
  constexpr double kMostThreads = 1024;
  const bool isNumber = setting.kind == core::Attr::Kind::scalar && setting.entries[0].value == 0;
  const double threads = isNumber ? setting.entries[0].number : -1;
  if (!(threads >= 0 && threads <= kMostThreads) || threads != std::floor(threads)) {
    core::fail(ErrorCode::value, "device: threads must be a whole number from 0 to ", kMostThreads);
  }
  return static_cast<size_t>(threads);
}

CpuChoice choiceIn(const gyre_settings* settings) {
  CpuChoice choice;
  if (settings == nullptr) return choice;
  for (const auto& [name, setting] : settings->byName) {
    if (name == "threads") {
      choice.threads = threadsIn(setting);
    } else if (name != "fftEngine") {
      core::fail(ErrorCode::value, "device: it has no setting '", name, "'");
    } else if (setting.text == "simd" || setting.text == "kiss") {
      choice.fftEngine = setting.text;
    } else {
      core::fail(ErrorCode::value, "device: fftEngine must be 'simd' or 'kiss', but it is '", setting.text,
                 "'");
    }
  }
  return choice;
}

gyre_device cpuDevice(const CpuChoice& choice) {
  core::CpuOptions options = platformCpuOptions(choice.threads);
  options.fftEngine = choice.fftEngine == "kiss" ? core::fft::Engine::kiss : core::fft::Engine::simd;
  const size_t threads = options.workers ? options.workers->count() : 1;
  return {{makeCpuDevice(options)},
          core::text("cpu, ", threads, threads == 1 ? " thread, " : " threads, ", choice.fftEngine, " FFT")};
}

gyre_device chooseDevice(std::string_view kind, const CpuChoice& choice) {
  if (kind == "cuda") return {{platformCudaDevice()}, "cuda"};
  if (kind != "cpu" && kind != "auto") {
    core::fail(ErrorCode::value, "device: the kind must be 'cpu', 'cuda' or 'auto', but it is '", kind, "'");
  }
  gyre_device chosen = cpuDevice(choice);
  if (kind == "auto")
    chosen.placement = core::automaticPlacement(chosen.placement.device, platformCudaDevice);
  if (chosen.placement.openGpu) chosen.description += ", or cuda for long work";
  return chosen;
}

void describePort(const std::vector<std::string>& names, size_t index, const core::Type& given,
                  const char** name, gyre_type* type) {
  if (name != nullptr) *name = names[index].c_str();
  if (type != nullptr) *type = toPublic(given);
}

}  // namespace

std::unique_ptr<gyre_function> api::makeFunction(std::shared_ptr<const core::Graph> graph) {
  // One pool of threads serves every function that was given no device.
  static const gyre_device fallback = cpuDevice({});
  const bool readsVariables =
      std::any_of(graph->nodes.begin(), graph->nodes.end(), [](const core::Node& node) {
        return node.kind() == core::OpKind::read || node.attrs.flag("fromVariable");
      });
  auto plans = std::make_shared<Plans>(graph, fallback.placement);
  return std::make_unique<gyre_function>(gyre_function{std::move(graph), std::move(plans), readsVariables});
}

gyre_status gyre_device_create(const char* kind, const gyre_settings* settings, gyre_device** device) {
  return guarded(__func__, [&] {
    auto& result = need(device, "device");
    result = new gyre_device(chooseDevice(needText(kind, "kind"), choiceIn(settings)));
  });
}

gyre_status gyre_device_description(const gyre_device* device, const char** description) {
  return guarded(__func__,
                 [&] { need(description, "description") = need(device, "device").description.c_str(); });
}

void gyre_device_destroy(gyre_device* device) { delete device; }

void gyre_set_memory_limit(uint64_t bytes) { core::setMemoryLimit(bytes); }

uint64_t gyre_memory_in_use() { return core::bytesInUse(); }

gyre_status gyre_function_counts(const gyre_function* function, size_t* inputs, size_t* outputs,
                                 size_t* variables) {
  return guarded(__func__, [&] {
    const core::Graph& graph = *need(function, "function").graph;
    if (inputs != nullptr) *inputs = graph.root().params.size();
    if (outputs != nullptr) *outputs = graph.root().results.size();
    if (variables != nullptr) *variables = graph.variables.size();
  });
}

gyre_status gyre_function_input(const gyre_function* function, size_t index, const char** name,
                                gyre_type* type) {
  return guarded(__func__, [&] {
    const core::Graph& graph = *need(function, "function").graph;
    checkIndex(index, graph.root().params.size(), "inputs");
    describePort(graph.inputNames, index, graph.type(graph.root().params[index]), name, type);
  });
}

gyre_status gyre_function_output(const gyre_function* function, size_t index, const char** name,
                                 gyre_type* type) {
  return guarded(__func__, [&] {
    const core::Graph& graph = *need(function, "function").graph;
    checkIndex(index, graph.root().results.size(), "outputs");
    const core::Type& result = graph.type(graph.root().results[index]);
    describePort(graph.outputNames, index, {result.dtype, result.shape}, name, type);
  });
}

gyre_status gyre_function_variable(const gyre_function* function, size_t index, gyre_variable** variable) {
  return guarded(__func__, [&] {
    const std::vector<core::VariablePtr>& variables = need(function, "function").graph->variables;
    auto& result = need(variable, "variable");
    checkIndex(index, variables.size(), "variables");
    result = new gyre_variable{variables[index]};
  });
}

gyre_status gyre_function_on_device(const gyre_function* function, const gyre_device* device,
                                    gyre_function** placed) {
  return guarded(__func__, [&] {
    const gyre_function& source = need(function, "function");
    auto& result = need(placed, "placed");
    auto plans = std::make_shared<Plans>(source.graph, need(device, "device").placement);
    result = new gyre_function{source.graph, std::move(plans), source.readsVariables};
  });
}

gyre_status gyre_function_explain(const gyre_function* function, size_t count, const gyre_type* inputs,
                                  gyre_bytes** text) {
  return guarded(__func__, [&] {
    Plans& plans = *need(function, "function").plans;
    auto& result = need(text, "text");
    std::vector<core::Shape> shapes;
    for (const gyre_type& input : needList(inputs, count, "inputs")) shapes.push_back(toCore(input).shape);
    result = new gyre_bytes{plans.program(shapes)->explain()};
  });
}

void gyre_function_destroy(gyre_function* function) { delete function; }
