#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "cli/names.hpp"

namespace gyre::cli {
namespace {

/// Short enough that some samples escape the machine's other work, long enough for the clock.
constexpr double kSampleSeconds = 0.001;
/// A call that outlasts `--seconds` would otherwise have one sample, no likelier to be undisturbed than the
/// first.
constexpr size_t kFewestSamples = 3;

struct Timings {
  double plan = 0, first = 0, best = 0, median = 0;
  int64_t calls = 0;
};

/// A call includes copying the inputs in, since a run may overwrite them.
double timeCalls(core::Run& run, const Inputs& inputs, int64_t calls) {
  const Stopwatch stopwatch;
  for (int64_t call = 0; call < calls; ++call) {
    inputs.copyTo(run);
    run.complete();
  }
  return stopwatch.seconds() / static_cast<double>(calls);
}

void timeWarmCalls(core::Run& run, const Inputs& inputs, double seconds, Timings& timings) {
  std::vector<double> samples;
  const Stopwatch stopwatch;
  double latest = timings.first;
  do {
    const int64_t calls = 1 + static_cast<int64_t>(kSampleSeconds / std::max(latest, 1e-9));
    latest = timeCalls(run, inputs, calls);
    samples.push_back(latest);
    timings.calls += calls;
  } while (samples.size() < kFewestSamples || stopwatch.seconds() < seconds);
  std::sort(samples.begin(), samples.end());
  timings.best = samples.front();
  timings.median = samples[samples.size() / 2];
}

}  // namespace

void benchGraph(const Options& options) {
  const std::shared_ptr<const core::Graph> graph = readGraph(options.graph);
  Inputs inputs(*graph, options);
  inputs.requireAll();
  const core::ChosenDevice chosen = core::chooseDevice(options.device, options.cpu);
  inputs.read();

  Timings timings;
  core::PlacedFunction function(graph, chosen.placement);
  const Stopwatch planning;
  core::Run run(function.program(inputs.shapes()));
  timings.plan = planning.seconds();
  run.setPrintSink([](const std::string& /*line*/) {});
  timings.first = timeCalls(run, inputs, 1);
  timeWarmCalls(run, inputs, options.seconds, timings);

  const std::string device = chosen.describe(run.program());
  if (options.json) {
    print(core::text(R"({"device":)", jsonString(device), R"(,"planSeconds":)", timings.plan,
                     R"(,"firstSeconds":)", timings.first, R"(,"seconds":)", timings.best,
                     R"(,"medianSeconds":)", timings.median, R"(,"calls":)", timings.calls,
                     R"(,"peakBytes":)", run.peakBytes(), "}\n"));
    return;
  }
  print(core::text("device       ", device, "\n"));
  print(core::text("planning     ", formatSeconds(timings.plan), "\n"));
  print(core::text("first call   ", formatSeconds(timings.first), "\n"));
  print(core::text("best call    ", formatSeconds(timings.best), "\n"));
  print(core::text("median call  ", formatSeconds(timings.median), " (", timings.calls, " calls)\n"));
  print(core::text("peak memory  ", formatBytes(run.peakBytes()), "\n"));
}

}  // namespace gyre::cli
