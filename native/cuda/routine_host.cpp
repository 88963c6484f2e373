#include "cuda/routine_host.hpp"

#include <cstddef>

namespace gyre::core::cuda {

RoutineHost::RoutineHost(const CudaExecutable& executable, StatusRecord& status, Pointer arena,
                         const std::vector<Pointer>& slots)
    : executable_(executable),
      plan_(executable.translation.plan),
      gpu_(executable.backend.gpu),
      status_(status),
      arena_(arena),
      fetchedWords_(plan_.mostWords()),
      slots_(gpu_, slots.size() * sizeof(Pointer)),
      words_(gpu_, fetchedWords_.size() * sizeof(uint32_t)) {
  gpu_.upload(slots_.data(), slots.data(), slots_.size());
}

bool RoutineHost::runTask(size_t step, int64_t& budget) {
  // Each launch reads and writes the state of all lanes, which a few trips would not pay for.
  constexpr int64_t kLeastForLanes = 256;
  const Task& task = std::get<Task>(plan_.steps[step].action);
  return launch(step, std::get<RoutineWork>(task.work).shares, kLeastForLanes, budget);
}

bool RoutineHost::runNest(size_t step, bool resumes, int64_t& budget) {
  if (!resumes) gpu_.fill(words_.data(), 0, plan_.units[plan_.steps[step].unit.value()].words);
  return launch(step, 1, 1, budget);
}

std::span<const uint32_t> RoutineHost::words() {
  gpu_.download(fetchedWords_.data(), words_.data(), words_.size());
  gpu_.synchronise();
  return fetchedWords_;
}

bool RoutineHost::launch(size_t step, int64_t shares, int64_t least, int64_t& budget) {
  // Guesses. A routine counts a CPU's nanoseconds, and a thread takes this many for each.
  constexpr int64_t kSlowdown = 16, kLaunchAndWait = 5000;
  const int64_t slowdown = kSlowdown * (shares / kBusyThreads + 1);
  const auto each = static_cast<int>(std::max(least, std::min(budget, kLongestLaunch) / slowdown));
  const RoutineArguments arguments{
      status_.reporterFor(step), arena_, slots_.data(), words_.data(), shares, each};

  static_assert(offsetof(Status, spent) == offsetof(Status, paused) + sizeof(Word));
  gpu_.fill(status_.data() + offsetof(Status, paused), 0, 2 * sizeof(Word) / sizeof(uint32_t));
  gpu_.launch(executable_.module[executable_.translation.routines[plan_.steps[step].unit.value()]],
              (shares + kBlockThreads - 1) / kBlockThreads, &arguments);
  const Status& status = status_.await();
  budget -= kLaunchAndWait + static_cast<int64_t>(status.spent) * slowdown;
  return status.paused == 0;
}

}  // namespace gyre::core::cuda
