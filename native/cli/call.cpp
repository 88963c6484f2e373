#include "cli/call.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "cli/names.hpp"

namespace gyre::cli {
namespace {

/// The time that a unit of work takes varies widely, so the budget is steered to keep updates this far apart.
constexpr double kUpdateSeconds = 0.02;
constexpr int64_t kLeastBudget = 100'000, kMostBudget = 1'000'000'000;

void runWithProgress(core::Run& run, const CallWatcher& watcher) {
  run.start();
  for (int64_t budget = kLeastBudget;; watcher.onProgress(run.progress())) {
    const Stopwatch slice;
    if (run.advance(run.budgetFor(budget))) return;
    budget =
        std::clamp(slice.seconds() < kUpdateSeconds ? budget * 2 : budget / 2, kLeastBudget, kMostBudget);
  }
}

}  // namespace

std::unique_ptr<core::Run> callGraph(core::PlacedFunction& function, const Inputs& inputs,
                                     const Outputs& outputs, const Options& options,
                                     const CallWatcher& watcher) {
  outputs.checkRate(inputs);
  std::unique_ptr<core::Run> run = function.acquire(inputs.shapes());
  outputs.checkTypes(run->program().plan);
  inputs.copyTo(*run);
  // With --json, standard output holds JSON and nothing else.
  run->setPrintSink([prefix = watcher.linePrefix, json = options.json](const std::string& line) {
    (json ? printToStandardError : printLines)(prefix + printable(line, true) + "\n");
  });
  runWithProgress(*run, watcher);
  return run;
}

}  // namespace gyre::cli
