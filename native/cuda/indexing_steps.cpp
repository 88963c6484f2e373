#include "cuda/sorter.hpp"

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

  void enqueue(const Call& call) const override {
    call.launch(checkOnly_.value_or(gather_), argumentsFor(call, call.inputs[0], call.outputs[0]));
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

class ScatterStep : public IndexingStep {
 public:
  ScatterStep(const ScatterWork& work, const Site& site, int64_t unitBytes)
      : IndexingStep(work, site, unitBytes) {
    shared_.windowMap = broadcastOf(work.batch, 2);
  }

  void enqueue(const Call& call) const final {
    const IndexingArguments arguments = argumentsFor(call, call.outputs[0], call.inputs[2]);
    checkOnly_ ? call.launch(*checkOnly_, arguments) : scatter(call, arguments);
  }

 protected:
  /// The arguments have an item for each unit of each live window.
  virtual void scatter(const Call& call, IndexingArguments arguments) const = 0;

  /// For items that do not leave out the dead positions.
  Extent allPositions(const Call& call, int64_t items) const {
    return shared_.positionsMajor ? Extent{nullptr, 1, items} : call.extent(items);
  }
};

class InTurnScatterStep final : public ScatterStep {
 public:
  InTurnScatterStep(const ScatterWork& work, const Site& site, int64_t unitBytes)
      : ScatterStep(work, site, unitBytes),
        kernel_(site.kernel("IndexingArguments", "scatterInTurn", unitAndCombination(work, unitBytes))) {}

 private:
  void scatter(const Call& call, IndexingArguments arguments) const override {
    arguments.extent = allPositions(call, units_ / positions_);
    call.launch(kernel_, arguments);
  }

  KernelId kernel_;
};

/// For replacing, and for sums of integers.
class DirectScatterStep final : public ScatterStep {
 public:
  DirectScatterStep(const ScatterWork& work, const Site& site, int64_t unitBytes)
      : ScatterStep(work, site, unitBytes) {
    if (work.combination != Reduction::none) {
      kernel_ = site.kernel("IndexingArguments", "addIntegers");
      return;
    }
    kernel_ = site.kernel("IndexingArguments", "replaceByHeads", unitName(unitBytes));
    headPasses_ = {site.kernel("IndexingArguments", "markHeads", "true"),
                   site.kernel("IndexingArguments", "markHeads", "false")};
    reserve(4 * entries_ * work.length);
  }

 private:
  void scatter(const Call& call, IndexingArguments arguments) const override {
    arguments.heads = call.scratch;
    IndexingArguments marking = arguments;
    marking.extent = call.extent(entries_ * positions_ * shared_.window);
    for (const KernelId pass : headPasses_) call.launch(pass, marking);
    call.launch(kernel_, arguments);
  }

  KernelId kernel_ = 0;
  std::vector<KernelId> headPasses_;
};

class SortedScatterStep final : public ScatterStep {
 public:
  SortedScatterStep(const ScatterWork& work, const Site& site, int64_t unitBytes)
      : ScatterStep(work, site, unitBytes),
        places_(entries_ * positions_ * work.window),
        sorter_(site, entries_, positions_ * work.window, 1),
        sortTiles_(site.kernel("IndexingArguments", "sortTilesOfPlaces")),
        rank_(site.kernel("IndexingArguments", "rankPlaces")),
        combine_(site.kernel("IndexingArguments", "combineGroups", unitAndCombination(work, unitBytes))) {
    reserve(sorter_.scratchBytes());
    ranks_ = reserve(8 * places_);
    partials_ = reserve(positions_ > IndexingArguments::kGroup ? units_ * unitBytes : 0);
  }

 private:
  void scatter(const Call& call, IndexingArguments arguments) const override {
    arguments.extent = allPositions(call, places_);
    arguments.sorted = call.scratch;
    arguments.ranks = call.scratch + ranks_;
    arguments.partials = call.scratch + partials_;
    call.launch(sortTiles_, sorter_.tiles(), arguments);
    arguments.sorted = sorter_.merge(call, arguments.extent);
    call.launch(rank_, arguments);
    arguments.extent = allPositions(call, units_);
    // A window reaches a row at most once.
    for (arguments.span = 1; arguments.span < positions_; arguments.span *= IndexingArguments::kGroup)
      call.launch(combine_, arguments);
  }

  int64_t places_;
  Sorter sorter_;
  KernelId sortTiles_, rank_, combine_;
  uint64_t ranks_ = 0, partials_ = 0;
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
  const bool replaces = work.combination == Reduction::none;
  const int64_t unit = replaces ? widest : bytesOf(realOf(work.dtype));
  if (work.positions <= kMostPositionsInTurn) return std::make_unique<InTurnScatterStep>(work, site, unit);
  if (replaces || (work.combination == Reduction::sum && isInteger(work.dtype)))
    return std::make_unique<DirectScatterStep>(work, site, unit);
  return std::make_unique<SortedScatterStep>(work, site, unit);
}

}  // namespace gyre::core::cuda
