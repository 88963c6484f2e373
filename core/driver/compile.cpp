#include "driver/compile.hpp"

#include "base/cold.hpp"
#include "code/compiler.hpp"
#include "cpu/cpu_device.hpp"
#include "emit/rewriter.hpp"
#include "link/link.hpp"
#include "optimise/optimise.hpp"
#include "plan/arena.hpp"
#include "plan/planner.hpp"

namespace gyre::core {
namespace {

/// Sizes that folding scalars does not settle, such as the sum of a constant vector, get a run of their own.
GYRE_COLD double evaluateSize(const Graph& graph, Value value) {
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
  Run run(compileLowered(slice, {}, makeCpuDevice()));
  run.complete();
  return run.output(0).at(0).real();
}

GYRE_COLD void checkShapes(const Graph& graph, const std::vector<Shape>& shapes) {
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
}

}  // namespace

GYRE_COLD Compilation::Compilation(const Graph& recorded, std::vector<Shape> inputShapes,
                                   std::shared_ptr<const Device> device, Variant variant)
    : recorded_(&recorded),
      inputShapes_(std::move(inputShapes)),
      variant_(variant),
      variables_(recorded.variables),
      device_(std::move(device)),
      options_(device_->planOptions()) {
  checkShapes(recorded, inputShapes_);
}

GYRE_COLD Compilation::Compilation(const Lowered& lowered, std::vector<VariablePtr> variables,
                                   std::shared_ptr<const Device> device)
    : variables_(std::move(variables)),
      device_(std::move(device)),
      options_(device_->planOptions()),
      lowered_(&lowered) {}

bool Compilation::advance() {
  // In wasm a stack overflow cuts a stage short without unwinding, so the failure is assumed beforehand.
  if (next_ != Phase::done) next_ = run(std::exchange(next_, Phase::lower));
  return next_ == Phase::done;
}

std::shared_ptr<const Program> Compilation::finish() {
  while (!advance()) {
  }
  return program_;
}

GYRE_COLD Compilation::Phase Compilation::run(Phase phase) {
  switch (phase) {
    case Phase::lower:
      if (lowered_ == nullptr)
        lowered_ = &ownLowered_.emplace(
            lower(*recorded_, inputShapes_, evaluateSize, variant_, options_.largestLaneStep));
      return Phase::simplify;
    case Phase::simplify:
      optimised_ = simplified(lowered_->graph, options_);
      return Phase::batchTrips;
    case Phase::batchTrips:
      batchTrips(optimised_, options_);
      return Phase::finish;
    case Phase::finish:
      optimised_ = finished(optimised_, options_);
      return Phase::plan;
    case Phase::plan:
      plan_ = planSteps(optimised_, lowered_->variableCount, options_);
      optimised_ = Graph();
      return Phase::link;
    case Phase::link:
      layOutArena(plan_);
      link(plan_);
      for (size_t index = 0; index < lowered_->collectedRows.size(); ++index) {
        const std::optional<Type>& row = lowered_->collectedRows[index];
        if (row) plan_.outputs[index].tapes = std::exchange(plan_.outputs[index].type, *row).shape;
      }
      plan_.whyNotCompiled = options_.target ? "it is too little work to pay for that" : refusal_;
      return Phase::load;
    case Phase::load:
      try {
        program_ = std::make_shared<Program>(std::move(plan_), variables_, device_);
      } catch (const code::Refusal& refusal) {
        if (!options_.target) throw;
        options_.target.reset();
        refusal_ = refusal.what();
        return Phase::simplify;
      }
      ownLowered_.reset();
      break;
    case Phase::done:
      break;
  }
  return Phase::done;
}

std::shared_ptr<const Program> compileLowered(const Lowered& lowered, std::vector<VariablePtr> variables,
                                              std::shared_ptr<const Device> device) {
  return Compilation(lowered, std::move(variables), std::move(device)).finish();
}

std::shared_ptr<const Program> compileProgram(const Graph& recorded, const std::vector<Shape>& inputShapes,
                                              std::shared_ptr<const Device> device) {
  return Compilation(recorded, inputShapes, std::move(device), {}).finish();
}

}  // namespace gyre::core
