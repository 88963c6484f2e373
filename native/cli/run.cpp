#include <algorithm>
#include <cstdio>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "cli/names.hpp"
#include "cli/outputs.hpp"
#include "io/graph_file.hpp"

namespace gyre::cli {
namespace {

/// The time that a unit of work takes varies widely, so the budget is steered to keep updates this far apart.
constexpr double kUpdateSeconds = 0.02;
constexpr int64_t kLeastBudget = 100'000, kMostBudget = 1'000'000'000;

void runWithProgress(core::Run& run, bool printToStandardError) {
  ProgressLine progress;
  run.setPrintSink([&](const std::string& line) {
    progress.clear();
    if (printToStandardError) {
      std::fprintf(stderr, "%s\n", printable(line, true).c_str());
      return;
    }
    print(printable(line, true) + "\n");
    // An interrupt ends the process without flushing.
    finishPrinting();
  });
  run.start();
  for (int64_t budget = kLeastBudget;; progress.update(run.progress())) {
    const Stopwatch slice;
    if (run.advance(budget)) return;
    budget =
        std::clamp(slice.seconds() < kUpdateSeconds ? budget * 2 : budget / 2, kLeastBudget, kMostBudget);
  }
}

}  // namespace

void runGraph(const Options& options) {
  const std::shared_ptr<const core::Graph> graph = readGraph(options.graph);
  Inputs inputs(*graph, options);
  inputs.requireAll();
  Outputs outputs(*graph, options);
  core::PlacedFunction function(graph, core::chooseDevice(options.device, options.cpu).placement);
  inputs.read();
  outputs.settleRate(inputs.sampleRate());

  core::Run run(function.program(inputs.shapes()));
  outputs.checkTypes(run.program().plan);
  inputs.copyTo(run);
  // With --json, standard output holds the object and nothing else.
  runWithProgress(run, options.json);

  FileTransaction files;
  outputs.write(run, files);
  if (!options.save.empty()) {
    const core::Buffer bytes = core::saveGraph(*graph);
    files.write(options.save, {bytes.data(), bytes.size()});
  }
  outputs.printRest(run);
  finishPrinting();
  files.commit();
}

}  // namespace gyre::cli
