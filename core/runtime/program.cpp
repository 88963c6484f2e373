// The way from a recorded graph to a loaded plan.
#include "cpu/cpu_device.hpp"
#include "lower/lower.hpp"
#include "lower/rewriter.hpp"
#include "optimise/optimise.hpp"
#include "plan/arena.hpp"
#include "plan/planner.hpp"
#include "runtime/run.hpp"

namespace gyre::core {
namespace {

Plan makePlan(const Lowered& lowered, const PlanOptions& options) {
  std::vector<bool> lasting;
  Plan plan = planSteps(optimise(lowered.graph, options), lowered.variableCount, options, lasting);
  layOutArena(plan, lasting);
  for (size_t index = 0; index < lowered.collectedRows.size(); ++index) {
    const std::optional<Type>& row = lowered.collectedRows[index];
    if (row) plan.outputs[index].tapes = std::exchange(plan.outputs[index].type, *row).shape;
  }
  return plan;
}

/// Sizes that folding scalars does not settle, such as the sum of a constant vector, get a run of their own.
double evaluateSize(const Graph& graph, Value value) {
  Lowered slice;
  Emitter emitter(slice.graph);
  Liveness live(graph);
  live.need({value});
  Rewriter rewriter(graph, live, emitter);
  for (const NodeId id : live.nodes()) {
    emitter.setOrigin(graph.nodes[id].origin);
    rewriter.rewrite(graph.nodes[id]);
  }
  slice.graph.regions[kRoot].results = {rewriter.get(value).value};
  Run run(std::make_shared<Program>(slice, std::vector<VariablePtr>{}, makeCpuDevice()));
  run.complete();
  return run.output(0).at(0).real();
}

const std::vector<Shape>& checked(const Graph& graph, const std::vector<Shape>& shapes) {
  const Values& inputs = graph.root().params;
  if (shapes.size() != inputs.size()) {
    fail(ErrorCode::value, "the function takes ", inputs.size(), " tensors, but it was given ",
         shapes.size());
  }
  for (size_t index = 0; index < inputs.size(); ++index) {
    const Type& declared = graph.type(inputs[index]);
    checkSizes(describeInput(graph, index), shapes[index]);
    if (shapes[index] != declared.shape || shapes[index].isOpen()) {
      fail(ErrorCode::shape, describeInput(graph, index), " must have the shape ", declared.shape,
           ", but it has ", shapes[index]);
    }
  }
  return shapes;
}

}  // namespace

Program::Program(const Graph& graph, const std::vector<Shape>& inputShapes,
                 std::shared_ptr<const Device> device)
    : Program(lower(graph, checked(graph, inputShapes), evaluateSize), graph.variables, std::move(device)) {}

Program::Program(const Lowered& lowered, std::vector<VariablePtr> variables,
                 std::shared_ptr<const Device> device)
    : device(std::move(device)),
      variables(std::move(variables)),
      plan(makePlan(lowered, this->device->planOptions())),
      executable(this->device->load(plan)) {}

std::string Program::explain() const { return core::explain(plan, executable->notes()); }

}  // namespace gyre::core
