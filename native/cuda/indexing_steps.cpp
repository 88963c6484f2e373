#include "cuda/step.hpp"

namespace gyre::core::cuda {
namespace {

/// Up to this many, a thread can afford to go through all positions.
constexpr int64_t kMostPositionsInTurn = 16;

class IndexingStep : public GpuStep {
 protected:
  IndexingStep(const Indexing& work, const Site& site, int64_t unitBytes)
      : shared_{.xMap = broadcastOf(work.batch, 0),
                .indexMap = broadcastOf(work.batch, 1),
                .outer = work.outer,
                .length = work.length,
                .inner = work.inner * bytesOf(work.dtype) / unitBytes,
                .window = work.window,
                .positionsMajor = work.batch.shape.empty() && site.task.lanes},
        entries_(entriesOf(work.batch)),
        positions_(work.positions),
        units_(entries_ * work.outer * positions_ * work.window * shared_.inner) {
    if (units_ == 0) checkOnly_ = site.kernel("IndexingArguments", "checkIndices");
  }

  IndexingArguments argumentsFor(const Call& call, Pointer x, Pointer windows) const {
    IndexingArguments arguments = shared_;
    arguments.extent = call.extent(checkOnly_ ? entries_ * positions_ : units_);
    arguments.positions = shared_.positionsMajor ? call.extent(positions_) : Extent{nullptr, 1, positions_};
    arguments.reporter = call.reporter;
    arguments.x = x;
    arguments.indices = call.inputs[1];
    arguments.windows = windows;
    return arguments;
  }

  IndexingArguments shared_;
  int64_t entries_, positions_, units_;
  std::optional<KernelId> checkOnly_;
};

class GatherStep final : public IndexingStep {
 public:
  GatherStep(const GatherWork& work, const Site& site, int64_t unitBytes)
      : IndexingStep(work, site, unitBytes),
        gather_(site.kernel("IndexingArguments", "gather", unitName(unitBytes))) {
    shared_.windowMap = broadcastOf({work.batch.shape, {work.batch.shape}}, 0);
  }

  bool enqueue(const Call& call) const override {
    call.launch(checkOnly_.value_or(gather_), argumentsFor(call, call.inputs[0], call.outputs[0]));
    return true;
  }

 private:
  KernelId gather_;
};

/// The template arguments of a scatter's kernel.
std::string unitAndCombination(const ScatterWork& work, int64_t unitBytes) {
  if (work.combination == Reduction::none) return text(unitName(unitBytes), ", kReplace");
  if (work.combination == Reduction::sum) return text(partName(work.dtype), ", kAdd");
  // Sums wrap alike with or without a sign, but an order needs it.
  const char* part = work.dtype == DType::int32 ? "int" : partName(work.dtype);
  return text(part, work.combination == Reduction::minimum ? ", kKeepLeast" : ", kKeepGreatest");
}

class ScatterStep final : public IndexingStep {
 public:
  ScatterStep(const ScatterWork& work, const Site& site, int64_t unitBytes)
      : IndexingStep(work, site, unitBytes) {
    shared_.windowMap = broadcastOf(work.batch, 2);
    const bool combines = work.combination != Reduction::none;
    const std::string unit = unitAndCombination(work, unitBytes);
    const bool inTurn = positions_ <= kMostPositionsInTurn;
    scatter_ = site.kernel("IndexingArguments", inTurn ? "scatterInTurn" : "scatterByHeads", unit);
    if (inTurn) return;
    headPasses_ = {site.kernel("IndexingArguments", "markHeads", "kClearHeads"),
                   site.kernel("IndexingArguments", "markHeads", combines ? "kLinkAll" : "kFindLast")};
    reserve(4 * entries_ * work.length);
    if (!combines) return;
    headPasses_.push_back(site.kernel("IndexingArguments", "sortLists"));
    links_ = reserve(4 * entries_ * positions_ * work.window);
    firsts_ = reserve(4 * entries_ * positions_ * work.window);
  }

  bool enqueue(const Call& call) const override {
    IndexingArguments arguments = argumentsFor(call, call.outputs[0], call.inputs[2]);
    if (checkOnly_) {
      call.launch(*checkOnly_, arguments);
      return true;
    }
    arguments.heads = call.scratch;
    arguments.links = call.scratch + links_;
    arguments.firsts = call.scratch + firsts_;
    for (const KernelId pass : headPasses_) {
      IndexingArguments marking = arguments;
      marking.extent = call.extent(entries_ * positions_ * shared_.window);
      call.launch(pass, marking);
    }
    if (headPasses_.empty()) {
      const int64_t owners = units_ / positions_;
      arguments.extent = shared_.positionsMajor ? Extent{nullptr, 1, owners} : call.extent(owners);
    }
    call.launch(scatter_, arguments);
    return true;
  }

 private:
  KernelId scatter_;
  std::vector<KernelId> headPasses_;
  uint64_t links_ = 0, firsts_ = 0;
};

}  // namespace

StepPtr makeStep(const GatherWork& work, const Site& site) {
  const Task& task = site.task;
  const int64_t unit = Site::unitBytes(work.inner * bytesOf(work.dtype), {task.inputs[0], task.outputs[0]});
  return std::make_unique<GatherStep>(work, site, unit);
}

StepPtr makeStep(const ScatterWork& work, const Site& site) {
  const Task& task = site.task;
  const int64_t widest = Site::unitBytes(work.inner * bytesOf(work.dtype), {task.inputs[2], task.outputs[0]});
  return std::make_unique<ScatterStep>(
      work, site, work.combination == Reduction::none ? widest : bytesOf(realOf(work.dtype)));
}

}  // namespace gyre::core::cuda
