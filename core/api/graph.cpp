// Recording values, ops, effects and gradients. Loops and the other constructs are in constructs.cpp.
#include "api/graph.hpp"

#include <atomic>
#include <unordered_set>

#include "api/data.hpp"
#include "api/function.hpp"
#include "api/settings.hpp"

using namespace gyre;
using namespace gyre::api;
using core::Value;
using core::Values;

namespace {

constexpr int kSerialShift = 32;
constexpr uint32_t kReferenceFlag = uint32_t{1} << 31;

/// Never zero, so that a small integer is no graph's handle.
uint32_t nextSerial() {
  static std::atomic<uint32_t> made{0};
  return made++ % UINT32_MAX + 1;
}

const core::VariablePtr& variableOf(const gyre_variable* variable) {
  return need(variable, "variable").variable;
}

/// The body of a C function that records one value.
gyre_status record(const char* name, gyre_graph* graph, gyre_value* result,
                   core::FunctionRef<Value(gyre_graph&)> make) {
  return guarded(name, [&] {
    gyre_graph& target = need(graph, "graph");
    checkNotNull(result, "the place for the result");
    *result = target.handleOf(make(target));
  });
}

/// The body of a C function that records `count` values.
gyre_status recordList(const char* name, gyre_graph* graph, gyre_value* results, size_t count,
                       core::FunctionRef<Values(gyre_graph&)> make) {
  return guarded(name, [&] {
    gyre_graph& target = need(graph, "graph");
    const auto places = needList(results, count, "the place for the results");
    target.write(make(target), places);
  });
}

/// A fresh read has no part in what was computed before it, so its gradient would be zero without a word.
Values trackedValues(gyre_graph& graph, const gyre_value* xs, size_t count) {
  for (const gyre_value x : needList(xs, count, "xs")) {
    if (graph.isReference(x, "xs")) {
      refuse(ErrorCode::type, "xs holds a variable; differentiate by it with gyre_gradients");
    }
  }
  return graph.valuesOf(xs, count, "xs");
}

}  // namespace

gyre_graph::gyre_graph() : serial_(nextSerial()) {}

gyre_value gyre_graph::handleOf(Value value) const { return gyre_value{serial_} << kSerialShift | value.id; }

void gyre_graph::write(const Values& values, std::span<gyre_value> handles) const {
  for (size_t index = 0; index < handles.size(); ++index) handles[index] = handleOf(values.at(index));
}

void gyre_graph::write(const core::Sources& sources, std::span<gyre_value> handles) {
  for (size_t index = 0; index < handles.size(); ++index) {
    const auto* variable = std::get_if<core::VariablePtr>(&sources.at(index));
    handles[index] = variable != nullptr ? referenceTo(*variable) : handleOf(std::get<Value>(sources[index]));
  }
}

gyre_value gyre_graph::referenceTo(const core::VariablePtr& variable) {
  if (!referenceIndices_.contains(variable.get())) {
    referenced_.push_back(variable);
    referenceIndices_[variable.get()] = static_cast<uint32_t>(referenced_.size() - 1);
  }
  return handleOf({kReferenceFlag | referenceIndices_[variable.get()]});
}

core::Source gyre_graph::sourceOf(gyre_value handle, const char* name) const {
  if (handle == 0) refuse(ErrorCode::value, name, ": a value is null");
  const auto id = static_cast<uint32_t>(handle);
  const uint32_t index = id & ~kReferenceFlag;
  if (handle >> kSerialShift != serial_ || (id != index && index >= referenced_.size())) {
    refuse(ErrorCode::scope, name, ": a value belongs to another graph, or to none");
  }
  if (id != index) return referenced_[index];
  return Value{id};
}

core::Sources gyre_graph::sourcesOf(const gyre_value* handles, size_t count, const char* name) const {
  core::Sources sources;
  for (const gyre_value handle : needList(handles, count, name)) sources.push_back(sourceOf(handle, name));
  return sources;
}

bool gyre_graph::isReference(gyre_value handle, const char* name) const {
  return std::holds_alternative<core::VariablePtr>(sourceOf(handle, name));
}

Value gyre_graph::valueOf(gyre_value handle, const char* name) {
  const core::Source source = sourceOf(handle, name);
  const auto* variable = std::get_if<core::VariablePtr>(&source);
  return variable != nullptr ? builder.read(*variable) : std::get<Value>(source);
}

Values gyre_graph::valuesOf(const gyre_value* handles, size_t count, const char* name) {
  Values values;
  for (const gyre_value handle : needList(handles, count, name)) values.push_back(valueOf(handle, name));
  return values;
}

core::Attrs gyre_graph::attrsOf(const gyre_settings* settings) {
  core::Attrs attrs;
  if (settings == nullptr) return attrs;
  for (const auto& [name, setting] : settings->byName) {
    core::Attr attr{name, setting.kind, {}, setting.text};
    for (const auto& [number, value] : setting.entries) {
      attr.entries.push_back({number, value != 0 ? valueOf(value, name.c_str()) : Value{}});
    }
    attrs.set(std::move(attr));
  }
  return attrs;
}

void gyre_graph::abandonTo(size_t depth) {
  if (depth > open.size()) return;
  builder.abandonTo(static_cast<int>(depth));
  open.resize(depth);
}

gyre_status gyre_graph_create(gyre_graph** graph) {
  return guarded(__func__, [&] {
    auto& result = need(graph, "graph");
    result = new gyre_graph;
  });
}

gyre_status gyre_graph_finish(gyre_graph* graph, size_t count, const gyre_value* outputs,
                              const char* const* names, gyre_function** function) {
  return guarded(__func__, [&] {
    gyre_graph& source = need(graph, "graph");
    auto& result = need(function, "function");
    const Values values = source.valuesOf(outputs, count, "outputs");
    std::vector<std::string> texts(count);
    std::unordered_set<std::string_view> taken;
    for (size_t index = 0; names != nullptr && index < count; ++index) {
      if (names[index] == nullptr || *names[index] == 0) continue;
      if (!taken.insert(names[index]).second)
        refuse(ErrorCode::value, "two outputs are named '", names[index], "'");
      texts[index] = names[index];
    }
    result = makeFunction(source.builder.finish(values, std::move(texts))).release();
  });
}

gyre_status gyre_graph_evaluate(gyre_graph* graph, size_t count, const gyre_value* outputs,
                                gyre_array** arrays) {
  return guarded(__func__, [&] {
    gyre_graph& source = need(graph, "graph");
    const auto places = needList(arrays, count, "arrays");
    evaluate(source.builder.finish(source.valuesOf(outputs, count, "outputs")), places);
  });
}

gyre_status gyre_graph_depth(const gyre_graph* graph, size_t* depth) {
  return guarded(__func__, [&] { need(depth, "depth") = need(graph, "graph").open.size(); });
}

gyre_status gyre_graph_abandon(gyre_graph* graph, size_t depth) {
  return guarded(__func__, [&] { need(graph, "graph").abandonTo(depth); });
}

gyre_status gyre_graph_set_source(gyre_graph* graph, const char* file, uint32_t line) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    const char* name = file != nullptr ? file : "";
    core::LinePtr& known = self.lines[{line, name}];
    if (!known) known = core::makeLine(name, line);
    self.builder.setLine(known);
  });
}

gyre_status gyre_graph_set_audio_rates(gyre_graph* graph, uint32_t rate, uint32_t output_rate) {
  return guarded(__func__, [&] { need(graph, "graph").builder.setAudioRates(rate, output_rate); });
}

void gyre_graph_destroy(gyre_graph* graph) { delete graph; }

gyre_status gyre_input(gyre_graph* graph, const char* name, const gyre_type* type, gyre_value* value) {
  return record(__func__, graph, value, [&](gyre_graph& self) {
    return self.builder.input(name != nullptr ? name : "", toCore(need(type, "type")));
  });
}

gyre_status gyre_constant(gyre_graph* graph, const gyre_array* array, gyre_value* value) {
  return record(__func__, graph, value, [&](gyre_graph& self) {
    const gyre_array::TensorPtr tensor = need(array, "array").tensor();
    // The graph keeps the tensor alive, so its address cannot come to mean another.
    Value& constant = self.constants[tensor.get()];
    if (!constant) constant = self.builder.constant(tensor, array->fromVariable());
    return constant;
  });
}

gyre_status gyre_number(gyre_graph* graph, double number, gyre_value* value) {
  return record(__func__, graph, value, [&](gyre_graph& self) { return self.builder.number(number); });
}

gyre_status gyre_complex_number(gyre_graph* graph, double re, double im, gyre_value* value) {
  return record(__func__, graph, value,
                [&](gyre_graph& self) { return self.builder.number(std::complex(re, im)); });
}

gyre_status gyre_value_type(const gyre_graph* graph, gyre_value value, gyre_type* type) {
  return guarded(__func__, [&] {
    const core::Source source = need(graph, "graph").sourceOf(value, "value");
    const auto* variable = std::get_if<core::VariablePtr>(&source);
    need(type, "type") =
        toPublic(variable != nullptr ? (*variable)->type() : graph->builder.type(std::get<Value>(source)));
  });
}

gyre_status gyre_apply(gyre_graph* graph, const char* op, size_t count, const gyre_value* operands,
                       const gyre_settings* settings, gyre_value* result) {
  return record(__func__, graph, result, [&](gyre_graph& self) {
    const std::string_view name = needText(op, "op");
    Values values = self.valuesOf(operands, count, op);
    return self.builder.apply(name, std::move(values), self.attrsOf(settings));
  });
}

gyre_status gyre_apply_all(gyre_graph* graph, const char* op, size_t count, const gyre_value* operands,
                           const gyre_settings* settings, size_t* result_count, const gyre_value** results) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    checkNotNull(result_count, "result_count");
    checkNotNull(results, "the place for the results");
    const std::string_view name = needText(op, "op");
    Values values = self.valuesOf(operands, count, op);
    values = self.builder.applyAll(name, std::move(values), self.attrsOf(settings));
    self.lastResults.resize(values.size());
    self.write(values, self.lastResults);
    *result_count = self.lastResults.size();
    *results = self.lastResults.data();
  });
}

gyre_status gyre_inline(gyre_graph* graph, const gyre_function* function, size_t argument_count,
                        const gyre_value* arguments, size_t result_count, gyre_value* results) {
  return recordList(__func__, graph, results, result_count, [&](gyre_graph& self) {
    const core::Graph& callee = *need(function, "function").graph;
    checkCount(result_count, callee.root().results.size(), "outputs");
    return self.builder.call(callee, self.valuesOf(arguments, argument_count, "arguments"));
  });
}

gyre_status gyre_read(gyre_graph* graph, const gyre_variable* variable, gyre_value* value) {
  return record(__func__, graph, value,
                [&](gyre_graph& self) { return self.builder.read(variableOf(variable)); });
}

gyre_status gyre_reference(gyre_graph* graph, const gyre_variable* variable, gyre_value* value) {
  return guarded(__func__,
                 [&] { need(value, "value") = need(graph, "graph").referenceTo(variableOf(variable)); });
}

gyre_status gyre_assign(gyre_graph* graph, gyre_variable* variable, gyre_value value) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    self.builder.assign(variableOf(variable), self.valueOf(value, "value"));
  });
}

gyre_status gyre_assign_add(gyre_graph* graph, gyre_variable* variable, gyre_value addend) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    self.builder.assignAdd(variableOf(variable), self.valueOf(addend, "addend"));
  });
}

gyre_status gyre_assign_at(gyre_graph* graph, gyre_variable* variable, gyre_value index, gyre_value row) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    const Value place = self.valueOf(index, "index");
    self.builder.assignAt(variableOf(variable), place, self.valueOf(row, "row"));
  });
}

gyre_status gyre_print(gyre_graph* graph, const char* label, size_t count, const gyre_value* values) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    self.builder.print(needText(label, "label"), self.valuesOf(values, count, "values"));
  });
}

gyre_status gyre_assert(gyre_graph* graph, gyre_value pred, const char* message) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    self.builder.assertThat(self.valueOf(pred, "pred"), needText(message, "message"));
  });
}

gyre_status gyre_assert_showing(gyre_graph* graph, gyre_value pred, const char* message, size_t count,
                                const gyre_value* values) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    const Value holds = self.valueOf(pred, "pred");
    self.builder.assertThat(holds, needText(message, "message"), self.valuesOf(values, count, "values"));
  });
}

gyre_status gyre_emit(gyre_graph* graph, const char* name, size_t count, const gyre_value* values,
                      const char* const* paths) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    Values tensors = self.valuesOf(values, count, "values");
    core::Paths names;
    for (size_t index = 0; paths != nullptr && index < count; ++index)
      names.emplace_back(paths[index] != nullptr ? paths[index] : "");
    self.builder.emit(needText(name, "name"), std::move(tensors), names);
  });
}

gyre_status gyre_recompute(gyre_graph* graph, size_t count, const gyre_value* targets, size_t replace_count,
                           const gyre_value* from, const gyre_value* to, gyre_value* results) {
  return recordList(__func__, graph, results, count, [&](gyre_graph& self) {
    checkList(from, replace_count, "from");
    checkList(to, replace_count, "to");
    std::vector<core::Replacement> replacements;
    for (size_t index = 0; index < replace_count; ++index) {
      replacements.push_back({self.sourceOf(from[index], "from"), self.sourceOf(to[index], "to")});
    }
    return self.builder.recompute(self.valuesOf(targets, count, "targets"), replacements);
  });
}

gyre_status gyre_snapshot(gyre_graph* graph, gyre_value value, gyre_value* result) {
  return record(__func__, graph, result,
                [&](gyre_graph& self) { return self.builder.snapshot(self.valueOf(value, "value")); });
}

gyre_status gyre_track(gyre_graph* graph, size_t count, const gyre_value* values, gyre_value* tracked) {
  return recordList(__func__, graph, tracked, count, [&](gyre_graph& self) {
    Values results = self.valuesOf(values, count, "values");
    for (size_t index = 0; index < count; ++index) {
      results[index] = self.builder.track(results[index], core::text("grad: tracked tensor ", index));
    }
    return results;
  });
}

gyre_status gyre_grad(gyre_graph* graph, gyre_value loss, size_t count, const gyre_value* xs,
                      gyre_value* gradients) {
  return recordList(__func__, graph, gradients, count, [&](gyre_graph& self) {
    const Value y = self.valueOf(loss, "loss");
    return self.builder.gradientOfLoss("grad", y, trackedValues(self, xs, count));
  });
}

gyre_status gyre_vjp(gyre_graph* graph, size_t y_count, const gyre_value* ys, const gyre_value* cotangents,
                     size_t x_count, const gyre_value* xs, gyre_value* gradients) {
  return recordList(__func__, graph, gradients, x_count, [&](gyre_graph& self) {
    const Values results = self.valuesOf(ys, y_count, "ys");
    const Values weights = self.valuesOf(cotangents, y_count, "cotangents");
    return self.builder.pullBack(results, weights, trackedValues(self, xs, x_count));
  });
}

gyre_status gyre_jacobian(gyre_graph* graph, int32_t forward, size_t y_count, const gyre_value* ys,
                          size_t x_count, const gyre_value* xs, gyre_value* blocks) {
  return recordList(__func__, graph, blocks, y_count * x_count, [&](gyre_graph& self) {
    const Values results = self.valuesOf(ys, y_count, "ys");
    return self.builder.jacobian(forward != 0 ? "jacfwd" : "jacrev", results,
                                 trackedValues(self, xs, x_count), forward != 0);
  });
}

gyre_status gyre_gradients(gyre_graph* graph, gyre_value loss, size_t count, const gyre_value* xs,
                           gyre_value* gradients) {
  return recordList(__func__, graph, gradients, count, [&](gyre_graph& self) {
    const core::Sources sources = self.sourcesOf(xs, count, "xs");
    return self.builder.gradients(self.valueOf(loss, "loss"), sources);
  });
}
