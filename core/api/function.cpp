// Functions, and the devices that they are placed on. Calling them is in run.cpp.
#include "api/function.hpp"

#include <limits>

#include "api/data.hpp"
#include "api/device.hpp"
#include "api/plans.hpp"
#include "api/settings.hpp"
#include "binding/device_choice.hpp"
#include "binding/from_variable.hpp"

using namespace gyre;
using namespace gyre::api;

namespace {

constexpr const char* kDevice = "device";

double numberIn(const gyre_settings::Setting& setting) {
  const bool isNumber = setting.kind == core::Attr::Kind::scalar && setting.entries[0].value == 0;
  return isNumber ? setting.entries[0].number : std::numeric_limits<double>::quiet_NaN();
}

core::CpuChoice choiceIn(const gyre_settings* settings) {
  core::CpuChoice choice;
  if (settings == nullptr) return choice;
  for (const auto& [name, setting] : settings->byName) {
    if (name == "threads") {
      choice.threads = core::threadCount(kDevice, numberIn(setting));
    } else if (name == "fftEngine") {
      choice.fftEngine = core::fftEngineNamed(kDevice, setting.text);
    } else {
      core::fail(ErrorCode::value, kDevice, ": it has no setting '", name, "'");
    }
  }
  return choice;
}

void describePort(const std::vector<std::string>& names, size_t index, const core::Type& given,
                  const char** name, gyre_type* type) {
  if (name != nullptr) *name = names[index].c_str();
  if (type != nullptr) *type = toPublic(given);
}

gyre_function* asVariant(const gyre_function& source, core::Variant variant) {
  auto function = std::make_unique<gyre_function>(source);
  if (variant != source.plans->variant()) function->plans = source.plans->other(variant);
  return function.release();
}

}  // namespace

std::unique_ptr<gyre_function> api::makeFunction(std::shared_ptr<const core::Graph> graph) {
  // One pool of threads serves every function that was given no device.
  static const core::Placement fallback = core::chooseCpu({}).placement;
  const bool marks = core::marksItsOutputs(*graph);
  auto plans = std::make_shared<Plans>(graph, fallback);
  return std::make_unique<gyre_function>(gyre_function{std::move(graph), std::move(plans), marks});
}

gyre_status gyre_device_create(const char* kind, const gyre_settings* settings, gyre_device** device) {
  return guarded(__func__, [&] {
    auto& result = need(device, "device");
    const core::CpuChoice cpu = choiceIn(settings);
    const core::ChosenDevice chosen =
        core::chooseDevice(core::deviceNamed(kDevice, needText(kind, "kind")), cpu);
    result = new gyre_device{chosen.placement, chosen.describe()};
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
    auto plans =
        std::make_shared<Plans>(source.graph, need(device, "device").placement, source.plans->variant());
    result = new gyre_function(source);
    result->plans = std::move(plans);
  });
}

gyre_status gyre_function_keeping_outputs(const gyre_function* function, int32_t keeps,
                                          gyre_function** keeping) {
  return guarded(__func__, [&] {
    const gyre_function& source = need(function, "function");
    auto& result = need(keeping, "keeping");
    result = new gyre_function(source);
    result->keepsOutputs = keeps != 0;
  });
}

gyre_status gyre_function_checking(const gyre_function* function, gyre_function** checking) {
  return guarded(__func__, [&] {
    const gyre_function& source = need(function, "function");
    auto& result = need(checking, "checking");
    result = asVariant(source, {source.plans->variant().emits, true});
  });
}

gyre_status gyre_function_with_emit_handler(const gyre_function* function, gyre_emit_handler handler,
                                            void* context, gyre_function** listening) {
  return guarded(__func__, [&] {
    const gyre_function& source = need(function, "function");
    auto& result = need(listening, "listening");
    result = asVariant(source,
                       {handler != nullptr && core::hasEmits(*source.graph), source.plans->variant().checks});
    result->emitHandler = handler;
    result->emitContext = context;
  });
}

gyre_status gyre_function_audio_rates(const gyre_function* function, uint32_t* rate, uint32_t* output_rate) {
  return guarded(__func__, [&] {
    const core::AudioRates rates = need(function, "function").graph->audioRates;
    if (rate != nullptr) *rate = rates.input;
    if (output_rate != nullptr) *output_rate = rates.output;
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
