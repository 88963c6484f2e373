// Loops, branches, vmap, jvp, transposes and rules: all that is recorded between a `begin` and an `end`.
#include <array>

#include "api/graph.hpp"
#include "base/lists.hpp"
#include "graph/structure.hpp"
#include "record/type_rules.hpp"

using namespace gyre;
using namespace gyre::api;
using core::InitialState;
using core::OpKind;
using core::Sources;
using core::Values;

namespace {

const char* nameOf(OpKind kind) { return structuralOp(kind).name; }

/// The Builder's settings for these are the C interface's own business.
void refuseSetting(const core::Attrs& attrs, OpKind kind, std::string_view name) {
  if (attrs.has(name)) core::fail(ErrorCode::value, nameOf(kind), ": it has no setting '", name, "'");
}

/// Notes the construct that `record` begins. Room is made first, so that the note cannot fail.
template <class Record>
auto begin(gyre_graph& graph, OpKind kind, const Record& record, InitialState state = {}) {
  graph.open.reserve(graph.open.size() + 1);
  auto params = record();
  graph.open.push_back({kind, std::move(state)});
  return params;
}

Values beginPlain(gyre_graph& graph, OpKind kind, const Values& operands) {
  return begin(graph, kind, [&] { return graph.builder.begin({&structuralOp(kind), operands, {}}); });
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
                core::FunctionRef<void(gyre_graph&)> close) {
  return guarded(name, [&] {
    gyre_graph& self = need(graph, "graph");
    innermost(self, kind);
    const size_t outer = self.open.size() - 1;
    try {
      close(self);
    } catch (...) {
      self.abandonTo(outer);
      throw;
    }
    self.abandonTo(outer);
  });
}

/// The body of a call that opens or closes any number of conds, and nothing else.
gyre_status inConds(const char* name, gyre_graph* graph, core::FunctionRef<void(gyre_graph&)> record) {
  return guarded(name, [&] {
    gyre_graph& self = need(graph, "graph");
    const auto noteDepth = [&] {
      self.open.resize(static_cast<size_t>(self.builder.depth()), {OpKind::cond, {}});
    };
    try {
      record(self);
    } catch (...) {
      noteDepth();
      throw;
    }
    noteDepth();
  });
}

/// What the `paths` setting calls `count` tensors from `first` on, or else `fallback[index]`.
core::Paths pathsIn(const core::Attrs& attrs, size_t first, size_t count, std::string_view fallback) {
  core::Paths paths;
  for (size_t index = first; index < first + count; ++index) paths.push_back(pathOf(attrs, index, fallback));
  return paths;
}

InitialState stateIn(const gyre_graph& graph, const gyre_value* initial, size_t count,
                     const core::Attrs& attrs) {
  return {graph.sourcesOf(initial, count, "initial"), pathsIn(attrs, 0, count, "state")};
}

std::vector<std::optional<int>> axesIn(const int32_t* axes, size_t count) {
  std::vector<std::optional<int>> all(count, 0);
  for (size_t index = 0; axes != nullptr && index < count; ++index) {
    all[index] = axes[index] == GYRE_NO_AXIS ? std::nullopt : std::optional(axes[index]);
  }
  return all;
}

gyre_status endLoop(const char* name, gyre_graph* graph, OpKind kind, size_t count, const gyre_value* results,
                    gyre_value* outputs) {
  return end(name, graph, kind, [&](gyre_graph& self) {
    const Sources next = self.sourcesOf(results, count, "results");
    const auto places = needList(outputs, count, "outputs");
    self.write(core::endLoop(self.builder, nameOf(kind), self.open.back().state, next), places);
  });
}

/// The kind of the innermost construct if that has a rule. Otherwise one for which `innermost` fails.
OpKind openRule(const gyre_graph* graph) {
  const bool isRule = graph != nullptr && !graph->open.empty() && hasRule(graph->open.back().kind);
  return isRule ? graph->open.back().kind : OpKind::customJvp;
}

/// For a construct that does not give one output for each result.
gyre_status endCounted(const char* name, gyre_graph* graph, OpKind kind, size_t resultCount,
                       const gyre_value* results, size_t count, gyre_value* outputs) {
  return end(name, graph, kind, [&](gyre_graph& self) {
    const auto places = needList(outputs, count, "outputs");
    const Values made = self.builder.end(self.valuesOf(results, resultCount, "results"));
    checkCount(count, made.size(), "outputs");
    self.write(made, places);
  });
}

}  // namespace

gyre_status gyre_while_begin(gyre_graph* graph, size_t count, const gyre_value* initial,
                             const gyre_settings* settings, gyre_value* state) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    const auto places = needList(state, count, "state");
    const core::Attrs attrs = self.attrsOf(settings);
    const InitialState start = stateIn(self, initial, count, attrs);
    const auto record = [&] { return core::beginWhile(self.builder, start, attrs); };
    self.write(begin(self, OpKind::whileLoop, record, start), places);
  });
}

gyre_status gyre_while_body(gyre_graph* graph, gyre_value pred, size_t count, gyre_value* state) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    const InitialState& start = innermost(self, OpKind::whileLoop).state;
    checkCount(count, start.entries.size(), "tensors in the state");
    const auto places = needList(state, count, "state");
    self.write(core::beginWhileBody(self.builder, start, self.valueOf(pred, "pred")), places);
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
    const core::Attrs attrs = self.attrsOf(settings);
    const InitialState start = stateIn(self, initial, count, attrs);
    const auto record = [&] { return core::beginFor(self.builder, start, length, attrs); };
    const Sources params = begin(self, OpKind::forLoop, record, start);
    self.write(core::part(params, 1), places);
    self.write(params, {index, 1});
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
    const core::Attrs attrs = self.attrsOf(settings);
    refuseSetting(attrs, OpKind::scan, "states");
    const InitialState start = stateIn(self, initial, count, attrs);
    const Values sequences = self.valuesOf(xs, xs_count, "xs");
    const core::Paths paths =
        attrs.has("paths") ? pathsIn(attrs, count, xs_count, "operands") : pathsIn(attrs, 0, xs_count, "xs");
    const auto record = [&] { return core::beginScan(self.builder, start, sequences, paths, attrs); };
    const Sources params = begin(self, OpKind::scan, record, start);
    self.write(params, statePlaces);
    self.write(core::part(params, count), rowPlaces);
  });
}

gyre_status gyre_scan_end(gyre_graph* graph, size_t count, const gyre_value* results, gyre_value* outputs) {
  return endLoop(__func__, graph, OpKind::scan, count, results, outputs);
}

gyre_status gyre_cond_begin(gyre_graph* graph, gyre_value pred) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    beginPlain(self, OpKind::cond, {self.valueOf(pred, "pred")});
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
  return end(__func__, graph, OpKind::cond, [&](gyre_graph& self) {
    const auto places = needList(outputs, count, "outputs");
    self.write(self.builder.end(self.valuesOf(results, count, "results")), places);
  });
}

gyre_status gyre_case_begin(gyre_graph* graph, gyre_value index, size_t branches, size_t branch) {
  return inConds(__func__, graph, [&](gyre_graph& self) {
    beginCase(self.builder, self.valueOf(index, "index"), branches, branch);
  });
}

gyre_status gyre_case_end(gyre_graph* graph, size_t branches, size_t branch, size_t count,
                          const gyre_value* results, gyre_value* outputs) {
  return inConds(__func__, graph, [&](gyre_graph& self) {
    const auto places = needList(outputs, branch + 1 == branches ? count : 0, "outputs");
    const size_t touched = core::condsEndedByCase(branches, branch);
    for (size_t back = 1; back <= touched; ++back) {
      if (back > self.open.size() || self.open[self.open.size() - back].kind != OpKind::cond)
        refuse(ErrorCode::scope, "branch ", branch, " is not what was begun last");
    }
    const Values given = endCase(self.builder, branches, branch, self.valuesOf(results, count, "results"));
    if (branch + 1 == branches) self.write(given, places);
  });
}

gyre_status gyre_vmap_begin(gyre_graph* graph, size_t count, const gyre_value* arguments, const int32_t* axes,
                            const gyre_settings* settings, gyre_value* lane) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    const auto places = needList(lane, count, "lane");
    const core::Attrs attrs = self.attrsOf(settings);
    for (const char* name : {"inAxes", "outAxes"}) refuseSetting(attrs, OpKind::map, name);
    const Values values = self.valuesOf(arguments, count, "arguments");
    const core::Paths paths = pathsIn(attrs, 0, count, "arguments");
    const auto record = [&] {
      return core::beginVmap(self.builder, values, axesIn(axes, count), paths, attrs);
    };
    self.write(begin(self, OpKind::map, record), places);
  });
}

gyre_status gyre_vmap_end(gyre_graph* graph, size_t count, const gyre_value* results, const int32_t* axes,
                          gyre_value* outputs) {
  return end(__func__, graph, OpKind::map, [&](gyre_graph& self) {
    const auto places = needList(outputs, count, "outputs");
    self.write(self.builder.endMap(self.valuesOf(results, count, "results"), axesIn(axes, count)), places);
  });
}

gyre_status gyre_jvp_begin(gyre_graph* graph, size_t count, const gyre_value* primals,
                           const gyre_value* tangents, gyre_value* arguments) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    const auto places = needList(arguments, count, "arguments");
    const Values points = self.valuesOf(primals, count, "primals");
    const Values operands = core::joined(points, self.valuesOf(tangents, count, "tangents"));
    self.write(beginPlain(self, OpKind::jvp, operands), places);
  });
}

gyre_status gyre_jvp_end(gyre_graph* graph, size_t count, const gyre_value* results, gyre_value* outputs,
                         gyre_value* tangents) {
  return end(__func__, graph, OpKind::jvp, [&](gyre_graph& self) {
    const auto outputPlaces = needList(outputs, count, "outputs");
    const auto tangentPlaces = needList(tangents, count, "tangents");
    const Values both = self.builder.end(self.valuesOf(results, count, "results"));
    self.write(both, outputPlaces);
    self.write(core::part(both, count), tangentPlaces);
  });
}

gyre_status gyre_transpose_begin(gyre_graph* graph, size_t count, const gyre_value* primals,
                                 size_t cotangent_count, const gyre_value* cotangents,
                                 gyre_value* arguments) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    const auto places = needList(arguments, count, "arguments");
    const Values points = self.valuesOf(primals, count, "primals");
    const Values weights = self.valuesOf(cotangents, cotangent_count, "cotangents");
    self.write(
        begin(self, OpKind::linearTranspose, [&] { return self.builder.beginTranspose(points, weights); }),
        places);
  });
}

gyre_status gyre_transpose_end(gyre_graph* graph, size_t result_count, const gyre_value* results,
                               size_t count, gyre_value* outputs) {
  return endCounted(__func__, graph, OpKind::linearTranspose, result_count, results, count, outputs);
}

gyre_status gyre_rule_begin(gyre_graph* graph, gyre_rule rule, size_t count, const gyre_value* operands,
                            const gyre_settings* settings, gyre_value* params) {
  return guarded(__func__, [&] {
    constexpr std::array kRules{OpKind::customJvp, OpKind::customVjp, OpKind::customLinearSolve,
                                OpKind::customRoot};
    gyre_graph& self = need(graph, "graph");
    if (rule < 0 || rule >= std::ssize(kRules)) refuse(ErrorCode::value, "there is no rule ", rule);
    const OpKind kind = kRules[static_cast<size_t>(rule)];
    const auto places = needList(params, count, "params");
    const core::Attrs attrs = self.attrsOf(settings);
    const Values values = self.valuesOf(operands, count, "operands");
    self.write(begin(self, kind, [&] { return self.builder.beginRule(kind, values, {}, attrs); }), places);
  });
}

gyre_status gyre_rule_next(gyre_graph* graph, size_t result_count, const gyre_value* results,
                           size_t param_count, gyre_value* params) {
  return guarded(__func__, [&] {
    gyre_graph& self = need(graph, "graph");
    innermost(self, openRule(graph));
    const auto places = needList(params, param_count, "params");
    const Values next = self.builder.next(self.valuesOf(results, result_count, "results"));
    checkCount(param_count, next.size(), "parameters");
    self.write(next, places);
  });
}

gyre_status gyre_rule_end(gyre_graph* graph, size_t result_count, const gyre_value* results,
                          size_t output_count, gyre_value* outputs) {
  return endCounted(__func__, graph, openRule(graph), result_count, results, output_count, outputs);
}
