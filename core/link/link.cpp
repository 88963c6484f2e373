#include "link/link.hpp"

#include "code/expand.hpp"
#include "link/nest.hpp"
#include "plan/inlining.hpp"

namespace gyre::core {
namespace {

void addUnit(Plan& plan, size_t step, Unit unit, const code::Routine& routine) {
  plan.steps[step].unit = plan.units.size();
  plan.units.push_back(std::move(unit));
  code::verify(plan.routines.emplace_back(code::expand(routine)));
}

/// Code finds these in the table of slots. Trips that are made at once each have a table of their own.
std::vector<bool> slotsThatMove(const Plan& plan) {
  std::vector<bool> moves(plan.slots.size());
  for (size_t index = 0; index < plan.steps.size(); ++index) {
    const auto& action = plan.steps[index].action;
    if (const auto* swap = std::get_if<Swap>(&action)) moves[swap->first] = moves[swap->second] = true;
    const auto* loop = std::get_if<LoopBegin>(&action);
    if (loop == nullptr || loop->independentTrips == 0) continue;
    for (size_t slot = 0; slot < moves.size(); ++slot) {
      if (isLocalTo(plan.slots[slot], index, *loop)) moves[slot] = true;
    }
  }
  return moves;
}

}  // namespace

void link(Plan& plan) {
  const std::vector<bool> swapped = slotsThatMove(plan);

  size_t nestEnd = 0;
  for (size_t index = 0; index < plan.steps.size(); ++index) {
    Step& step = plan.steps[index];
    const auto* loop = std::get_if<LoopBegin>(&step.action);
    if (loop != nullptr && loop->isCompiled && index >= nestEnd &&
        fitsOneRoutine(std::span(plan.steps).subspan(index, loop->end - index))) {
      code::NestWriter nest(plan, swapped, index);
      const code::Routine routine = nest.write();
      addUnit(plan, index, std::move(nest.unit), routine);
      nestEnd = loop->end;
    }

    const auto* task = std::get_if<Task>(&step.action);
    if (task == nullptr || !std::holds_alternative<RoutineWork>(task->work)) continue;
    step.isInlined = index < nestEnd && isInlinable(*task);
    if (step.isInlined) continue;
    code::Builder builder;
    Unit unit;
    code::Slots(plan, swapped, builder).copy(index, unit.sites);
    addUnit(plan, index, std::move(unit), builder.finish());
  }
}

}  // namespace gyre::core
