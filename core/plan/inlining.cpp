#include "plan/inlining.hpp"

namespace gyre::core {

bool isInlinable(const Task& task) {
  const auto* work = std::get_if<RoutineWork>(&task.work);
  return work != nullptr && work->shares == 1 && !work->pauses;
}

bool fitsOneRoutine(std::span<const Step> steps) {
  // Compilers take more than linear time over a longer function.
  constexpr size_t kMostStatements = 40'000, kStatementsPerFunction = 50, kStatementsPerStep = 10;
  size_t statements = kStatementsPerStep * steps.size();
  for (const Step& step : steps) {
    const auto* task = std::get_if<Task>(&step.action);
    if (task == nullptr || !isInlinable(*task)) continue;
    for (const code::Statement& statement : std::get<RoutineWork>(task->work).routine->statements)
      statements += isFunction(statement.opcode) ? kStatementsPerFunction : 1;
  }
  return statements <= kMostStatements;
}

}  // namespace gyre::core
