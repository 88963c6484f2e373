// Loops, branches, vmap and jvp: all that is recorded between a `begin` and an `end`.
#include "api/graph.hpp"
#include "base/lists.hpp"
#include "record/type_rules.hpp"

using namespace gyre;
using namespace gyre::api;
using core::OpKind;
using core::Values;

namespace {

using Handles = std::vector<gyre_value>;

const char* nameOf(OpKind kind) { return structuralOp(kind).name; }

/// The Builder's settings for these are the C interface's own business.
void refuseSetting(const core::Attrs& attrs, OpKind kind, std::string_view name) {
  if (attrs.has(name)) core::fail(ErrorCode::value, nameOf(kind), ": it has no setting '", name, "'");
}

Values begin(gyre_graph& graph, OpKind kind, Values operands, core::Attrs attrs, Handles references = {}) {
  graph.open.reserve(graph.open.size() + 1);
  Values params = graph.builder.begin({&structuralOp(kind), std::move(operands), std::move(attrs)});
  graph.open.push_back({kind, std::move(references)});
  return params;
}

const OpenConstruct& innermost(const gyre_graph& graph, OpKind kind) {
  if (graph.open.empty()) refuse(ErrorCode::scope, "no ", nameOf(kind), " has been begun");
  if (graph.open.back().kind != kind) {
    refuse(ErrorCode::scope, "a ", nameOf(graph.open.back().kind), " was begun last and has not been ended");
  }
  return graph.open.back();
}

/// The body of an `end`, which closes the construct whether or not it succeeds.
gyre_status end(const char* name, gyre_graph* graph, OpKind kind,
                core::FunctionRef<void(gyre_graph&, const Handles& references)> close) {
  return guarded(name, [&] {
    gyre_graph& self = need(graph, "graph");
    const Handles references = innermost(self, kind).references;
    const size_t outer = self.open.size() - 1;
    try {
      close(self, references);
    } catch (...) {
      self.abandonTo(outer);
      throw;
    }
    self.abandonTo(outer);
  });
}

/// Fills each place with what `kept` has there or, if that is nothing, with the next of `values`.
void interleave(const gyre_graph& graph, const Handles& kept, const Values& values,
                std::span<gyre_value> places) {
  auto next = values.begin();
  for (size_t index = 0; index < places.size(); ++index) {
    places[index] = index < kept.size() && kept[index] != 0 ? kept[index] : graph.handleOf(*next++);
  }
}

/// A loop's state, with the variables that are passed by reference set aside.
struct State {
  State(gyre_graph& graph, const gyre_value* initial, size_t count, const core::Attrs& attrs) {
    for (const gyre_value handle : needList(initial, count, "initial")) {
      const bool isReference = graph.isReference(handle, "initial");
      if (!isReference) {
        values.push_back(graph.valueOf(handle, "initial"));
        paths.push_back(pathOf(attrs, references.size(), "state"));
      }
      references.push_back(isReference ? handle : 0);
    }
  }

  Values values;
  core::Paths paths;
  Handles references;
};

gyre_status endLoop(const char* name, gyre_graph* graph, OpKind kind, size_t count, const gyre_value* results,
                    gyre_value* outputs) {
  return end(name, graph, kind, [&](gyre_graph& self, const Handles& references) {
    checkList(results, count, "results");
    const auto places = needList(outputs, count, "outputs");
    if (count < references.size()) {
      core::fail(ErrorCode::shape, nameOf(kind), ": the state has ", references.size(),
                 " tensors, but the body returns ", count);
    }
    Values values;
    for (size_t index = 0; index < count; ++index) {
      if (index >= references.size() || references[index] == 0) {
        values.push_back(self.valueOf(results[index], "results"));
      } else if (results[index] != references[index]) {
        core::fail(ErrorCode::type, nameOf(kind), ": state[", index,
                   "] is a variable, passed by reference, so the body must return it in the same place; to ",
                   "carry its value, pass a read of it");
      }
    }
    interleave(self, references, self.builder.end(std::move(values)), places);
  });
}

}  // namespace

gyre_status gyre_while_begin(gyre_graph* graph, size_t count, const gyre_value* initial,
                             const gyre_settings* settings, gyre_value* state) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    const auto places = needList(state, count, "state");
    core::Attrs attrs = self.attrsOf(settings);
    const State start(self, initial, count, attrs);
    setPaths(attrs, start.paths);
    interleave(self, start.references, begin(self, OpKind::whileLoop, start.values, attrs, start.references),
               places);
  });
}

gyre_status gyre_while_body(gyre_graph* graph, gyre_value pred, size_t count, gyre_value* state) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    const Handles& references = innermost(self, OpKind::whileLoop).references;
    checkCount(count, references.size(), "tensors in the state");
    const auto places = needList(state, count, "state");
    interleave(self, references, self.builder.next({self.valueOf(pred, "pred")}), places);
  });
}

gyre_status gyre_while_end(gyre_graph* graph, size_t count, const gyre_value* results, gyre_value* outputs) {
  return endLoop(__func__, graph, OpKind::whileLoop, count, results, outputs);
}

gyre_status gyre_for_begin(gyre_graph* graph, gyre_value trips, size_t count, const gyre_value* initial,
                           const gyre_settings* settings, gyre_value* index, gyre_value* state) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    checkNotNull(index, "index");
    const auto places = needList(state, count, "state");
    const core::Value length = self.valueOf(trips, "trips");
    core::Attrs attrs = self.attrsOf(settings);
    const State start(self, initial, count, attrs);
    setPaths(attrs, start.paths);
    const Values params =
        begin(self, OpKind::forLoop, core::joined({length}, start.values), attrs, start.references);
    interleave(self, start.references, core::part(params, 1), places);
    *index = self.handleOf(params[0]);
  });
}

gyre_status gyre_for_end(gyre_graph* graph, size_t count, const gyre_value* results, gyre_value* outputs) {
  return endLoop(__func__, graph, OpKind::forLoop, count, results, outputs);
}

gyre_status gyre_scan_begin(gyre_graph* graph, size_t count, const gyre_value* initial, size_t xs_count,
                            const gyre_value* xs, const gyre_settings* settings, gyre_value* state,
                            gyre_value* rows) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    const auto statePlaces = needList(state, count, "state");
    const auto rowPlaces = needList(rows, xs_count, "rows");
    core::Attrs attrs = self.attrsOf(settings);
    refuseSetting(attrs, OpKind::scan, "states");
    State start(self, initial, count, attrs);
    for (size_t index = 0; index < xs_count; ++index) {
      start.paths.push_back(attrs.has("paths") ? pathOf(attrs, count + index, "operands")
                                               : core::text("xs[", index, "]"));
    }
    setPaths(attrs.setInteger("states", static_cast<int64_t>(start.values.size())), start.paths);
    const Values operands = core::joined(start.values, self.valuesOf(xs, xs_count, "xs"));
    const Values params = begin(self, OpKind::scan, operands, attrs, start.references);
    interleave(self, start.references, params, statePlaces);
    self.write(core::part(params, start.values.size()), rowPlaces);
  });
}

gyre_status gyre_scan_end(gyre_graph* graph, size_t count, const gyre_value* results, gyre_value* outputs) {
  return endLoop(__func__, graph, OpKind::scan, count, results, outputs);
}

gyre_status gyre_cond_begin(gyre_graph* graph, gyre_value pred) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    begin(self, OpKind::cond, {self.valueOf(pred, "pred")}, {});
  });
}

gyre_status gyre_cond_else(gyre_graph* graph, size_t count, const gyre_value* results) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    innermost(self, OpKind::cond);
    self.builder.next(self.valuesOf(results, count, "results"));
  });
}

gyre_status gyre_cond_end(gyre_graph* graph, size_t count, const gyre_value* results, gyre_value* outputs) {
  return end(__func__, graph, OpKind::cond, [&](gyre_graph& self, const Handles&) {
    const auto places = needList(outputs, count, "outputs");
    self.write(self.builder.end(self.valuesOf(results, count, "results")), places);
  });
}

gyre_status gyre_vmap_begin(gyre_graph* graph, size_t count, const gyre_value* arguments, const int32_t* axes,
                            const gyre_settings* settings, gyre_value* lane) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    const auto places = needList(lane, count, "lane");
    core::Attrs attrs = self.attrsOf(settings);
    for (const char* name : {"inAxes", "outAxes"}) refuseSetting(attrs, OpKind::map, name);
    const Values values = self.valuesOf(arguments, count, "arguments");
    Handles shared(count);
    Values mapped;
    std::vector<int> inAxes;
    core::Paths paths;
    for (size_t index = 0; index < count; ++index) {
      const int32_t axis = axes != nullptr ? axes[index] : 0;
      if (axis == GYRE_NO_AXIS) {
        shared[index] = self.handleOf(values[index]);
        continue;
      }
      mapped.push_back(values[index]);
      inAxes.push_back(axis);
      paths.push_back(pathOf(attrs, index, "arguments"));
    }
    setPaths(attrs.setIntegers("inAxes", inAxes), paths);
    interleave(self, shared, begin(self, OpKind::map, mapped, attrs), places);
  });
}

gyre_status gyre_vmap_end(gyre_graph* graph, size_t count, const gyre_value* results, const int32_t* axes,
                          gyre_value* outputs) {
  return end(__func__, graph, OpKind::map, [&](gyre_graph& self, const Handles&) {
    const auto places = needList(outputs, count, "outputs");
    std::vector<std::optional<int>> outAxes(count, 0);
    for (size_t index = 0; axes != nullptr && index < count; ++index) {
      outAxes[index] = axes[index] == GYRE_NO_AXIS ? std::nullopt : std::optional(axes[index]);
    }
    self.write(self.builder.endMap(self.valuesOf(results, count, "results"), outAxes), places);
  });
}

gyre_status gyre_jvp_begin(gyre_graph* graph, size_t count, const gyre_value* primals,
                           const gyre_value* tangents, gyre_value* arguments) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    const auto places = needList(arguments, count, "arguments");
    const Values points = self.valuesOf(primals, count, "primals");
    const Values operands = core::joined(points, self.valuesOf(tangents, count, "tangents"));
    self.write(begin(self, OpKind::jvp, operands, {}), places);
  });
}

gyre_status gyre_jvp_end(gyre_graph* graph, size_t count, const gyre_value* results, gyre_value* outputs,
                         gyre_value* tangents) {
  return end(__func__, graph, OpKind::jvp, [&](gyre_graph& self, const Handles&) {
    const auto outputPlaces = needList(outputs, count, "outputs");
    const auto tangentPlaces = needList(tangents, count, "tangents");
    const Values both = self.builder.end(self.valuesOf(results, count, "results"));
    self.write(both, outputPlaces);
    self.write(core::part(both, count), tangentPlaces);
  });
}
