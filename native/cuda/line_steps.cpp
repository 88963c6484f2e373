// Work along one axis.
#include "cuda/teams.hpp"

namespace gyre::core::cuda {
namespace {

LineArguments argumentsFor(const Lines& lines, int64_t inner, bool reversed) {
  return {.length = lines.length, .inner = inner, .reversed = reversed};
}

/// A line that is longer than a tile first gets the running sums of its tiles' totals, and so on.
class CumsumStep final : public GpuStep {
 public:
  CumsumStep(const CumsumWork& work, const Site& site)
      : lines_(work.outer * work.inner * partsOf(work.dtype)) {
    constexpr int64_t kChunk = 16;
    const char* part = partName(work.dtype);
    LineArguments arguments = argumentsFor(work, work.inner * partsOf(work.dtype), work.reverse);
    for (std::string types = text(part, ", ", part); lines_ * work.length != 0;
         types = text(part, ", Sum<", part, ">")) {
      const bool isThreadToLine = arguments.inner > 1 && lines_ >= kBusyThreads;
      arguments.chunk = isThreadToLine ? arguments.length : kChunk;
      const int64_t members = divideUp(arguments.length, arguments.chunk);
      arguments.tiles = divideUp(members, teamsOf(members, arguments.inner, 1).members);
      arguments.team = teamsOf(members, arguments.inner, lines_ * arguments.tiles);
      Level& level =
          levels_.emplace_back(Level{arguments, site.kernel("LineArguments", "runningSums", types)});
      if (arguments.tiles == 1) break;
      level.sum = site.kernel("LineArguments", "sumTiles", types);
      level.totals = reserve(lines_ * arguments.tiles * kLargestAccumulator / 2);
      arguments.length = arguments.tiles;
      arguments.reversed = false;
    }
  }

  void enqueue(const Call& call) const override {
    if (!levels_.empty()) enqueueLevel(call, 0, call.inputs[0], call.outputs[0]);
  }

 private:
  struct Level {
    LineArguments arguments;
    KernelId run, sum = 0;
    uint64_t totals = 0;
  };

  void enqueueLevel(const Call& call, size_t depth, Pointer from, Pointer to) const {
    const Level& level = levels_[depth];
    LineArguments arguments = level.arguments;
    arguments.team.outputs = call.extent(lines_ * arguments.tiles);
    arguments.from = from;
    arguments.to = to;
    arguments.partials = call.scratch + level.totals;
    if (arguments.tiles > 1) {
      call.launch(level.sum, arguments.team.blocks, arguments);
      enqueueLevel(call, depth + 1, arguments.partials, arguments.partials);
    }
    call.launch(level.run, arguments.team.blocks, arguments);
  }

  int64_t lines_;
  std::vector<Level> levels_;
};

class CumprodStep final : public GpuStep {
 public:
  CumprodStep(const CumprodWork& work, const Site& site) : work_(work) {
    kernel_ = site.kernel("LineArguments", "runningProducts",
                          text(typeName(work.dtype), ", ", typeName(widened(work.dtype)),
                               work.hasTerms ? ", true" : ", false"));
  }

  void enqueue(const Call& call) const override {
    LineArguments arguments = argumentsFor(work_, work_.inner, work_.reverse);
    arguments.extent = call.extent(work_.outer * work_.inner);
    arguments.from = call.inputs[0];
    arguments.terms = call.inputs[work_.hasTerms ? 1 : 0];
    arguments.to = call.outputs[0];
    call.launch(kernel_, arguments);
  }

 private:
  CumprodWork work_;
  KernelId kernel_;
};

class ArgExtremeStep final : public GpuStep {
 public:
  ArgExtremeStep(const ArgExtremeWork& work, const Site& site)
      : shared_(argumentsFor(work, work.inner, false)),
        teams_(work.outer, work.length, work.inner),
        kernel_(site.kernel("LineArguments", "findExtremes",
                            text(typeName(work.dtype), work.largest ? ", true" : ", false"))) {
    reserve(teams_.partialBytes());
  }

  void enqueue(const Call& call) const override {
    LineArguments arguments = shared_;
    arguments.from = call.inputs[0];
    arguments.to = call.outputs[0];
    arguments.partials = call.scratch;
    teams_.forEach(call, [&](const TeamLayout& layout) {
      arguments.team = layout;
      call.launch(kernel_, layout.blocks, arguments);
    });
  }

 private:
  LineArguments shared_;
  TeamLaunches teams_;
  KernelId kernel_;
};

class OverlapAddStep final : public GpuStep {
 public:
  OverlapAddStep(const OverlapAddWork& work, const Site& site)
      : work_(work), kernel_(site.kernel("OverlapAddArguments", "overlapAdd", partName(work.dtype))) {}

  void enqueue(const Call& call) const override {
    const int64_t parts = partsOf(work_.dtype);
    call.launch(kernel_, OverlapAddArguments{call.extent(work_.outer * work_.samples * parts), call.inputs[0],
                                             call.outputs[0], work_.length, work_.inner * parts,
                                             work_.hop * parts, work_.samples * parts});
  }

 private:
  OverlapAddWork work_;
  KernelId kernel_;
};

}  // namespace

StepPtr makeStep(const CumsumWork& work, const Site& site) {
  return std::make_unique<CumsumStep>(work, site);
}
StepPtr makeStep(const CumprodWork& work, const Site& site) {
  return std::make_unique<CumprodStep>(work, site);
}

StepPtr makeStep(const ArgExtremeWork& work, const Site& site) {
  return std::make_unique<ArgExtremeStep>(work, site);
}

StepPtr makeStep(const OverlapAddWork& work, const Site& site) {
  return std::make_unique<OverlapAddStep>(work, site);
}

}  // namespace gyre::core::cuda
