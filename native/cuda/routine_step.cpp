#include "cuda/routine_step.hpp"

#include "cuda/routine_source.hpp"

namespace gyre::core::cuda {
namespace {

class RoutineStep final : public GpuStep {
 public:
  RoutineStep(const Plan& plan, size_t step, ModuleSource& source) {
    // Each stretch reads and writes the state of a lane, which a few trips would not pay for.
    constexpr int kLeastForLanes = 256;
    const size_t unit = plan.steps[step].unit.value();
    const char* runner = "runNest";
    if (const auto* task = std::get_if<Task>(&plan.steps[step].action)) {
      const auto& work = std::get<RoutineWork>(task->work);
      pauses = work.pauses;
      shared_ = {.extent = {nullptr, 1, work.shares}, .leastBudget = kLeastForLanes};
      runner = pauses ? "runLanes" : "runShares";
      if (pauses) note = "CUDA kernel that makes the trips, on a thread for each lane";
    } else {
      pauses = true;
      shared_ = {
          .extent = {nullptr, 1, 1}, .wordCount = static_cast<int>(plan.units[unit].words), .leastBudget = 1};
      note = "CUDA kernel that makes the trips, on one thread";
    }
    kernel_ = source.add("RoutineArguments",
                         text("  ", runner, "(a, [&](Long share, int budget) {\n",
                              printRoutine(plan.routines[unit]), "  });\n"),
                         pauses);
  }

  void enqueue(const Call& call) const override {
    RoutineArguments arguments = shared_;
    arguments.reporter = call.reporter;
    arguments.arena = call.places.arena;
    arguments.slots = call.places.slotTable;
    arguments.words = call.places.words;
    // Lanes take different times, so each gets a thread of its own, for the hardware to balance.
    const int64_t shares = shared_.extent.perLane;
    call.launch(kernel_, pauses ? divideUp(shares, kBlockThreads) : Call::blocksFor(shares), arguments);
  }

 private:
  RoutineArguments shared_{};
  KernelId kernel_ = 0;
};

}  // namespace

StepPtr makeRoutineStep(const Plan& plan, size_t step, ModuleSource& source) {
  return std::make_unique<RoutineStep>(plan, step, source);
}

}  // namespace gyre::core::cuda
