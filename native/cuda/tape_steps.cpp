#include "cuda/step.hpp"

namespace gyre::core::cuda {
namespace {

/// Up to this many numbers, the thread that places a row fills it too.
constexpr int64_t kShortRow = 16;

class NewTapesStep final : public GpuStep {
 public:
  NewTapesStep(const NewTapesWork& work, const Site& site, int64_t first)
      : count_(work.count), first_(first), kernel_(site.kernel("TapeArguments", "newTapes")) {}

  void enqueue(const Call& call) const override {
    call.launch(kernel_, TapeArguments{.extent = {nullptr, 1, count_},
                                       .reporter = call.reporter,
                                       .tapes = call.outputs[0],
                                       .first = first_});
  }

 private:
  int64_t count_, first_;
  KernelId kernel_;
};

class TapeStep : public GpuStep {
 protected:
  explicit TapeStep(const TapeAccess& work)
      : shared_{.tapeMap = broadcastOf(work.batch, 0),
                .indexMap = broadcastOf(work.batch, 1),
                .rowMap = broadcastOf(work.batch, 2),
                .rowUnits = work.rowElements * partsOf(work.dtype)},
        entries_(entriesOf(work.batch)) {}

  TapeArguments argumentsFor(const Call& call, int64_t items, Pointer rows) const {
    TapeArguments arguments = shared_;
    arguments.extent = call.extent(items);
    arguments.reporter = call.reporter;
    arguments.tapes = call.inputs[0];
    arguments.indices = call.inputs[1];
    arguments.rows = rows;
    return arguments;
  }

  TapeArguments shared_;
  int64_t entries_;
};

class AddToTapeStep final : public TapeStep {
 public:
  AddToTapeStep(const AddToTapeWork& work, const Site& site)
      : TapeStep(work), place_(site.kernel("TapeArguments", "placeRows", partName(work.dtype))) {
    shared_.replaces = work.replaces;
    const int64_t rowBytes = (work.rowElements * bytesOf(work.dtype) + 15) / 16 * 16;
    tapeNeed = {static_cast<uint64_t>(entries_), static_cast<uint64_t>(entries_ * rowBytes), &work};
    if (shared_.rowUnits <= kShortRow) return;
    fill_ = site.kernel("TapeArguments", "fillRows", partName(work.dtype));
    reserve(8 * entries_);
  }

  void enqueue(const Call& call) const override {
    TapeArguments arguments = argumentsFor(call, entries_, call.inputs[2]);
    if (fill_) arguments.places = call.scratch;
    call.launch(place_, arguments);
    arguments.extent = call.extent(entries_ * shared_.rowUnits);
    if (fill_) call.launch(*fill_, arguments);
  }

 private:
  KernelId place_;
  std::optional<KernelId> fill_;
};

class ReadTapeStep final : public TapeStep {
 public:
  ReadTapeStep(const ReadTapeWork& work, const Site& site)
      : TapeStep(work), kernel_(site.kernel("TapeArguments", "readRows", partName(work.dtype))) {}

  void enqueue(const Call& call) const override {
    call.launch(kernel_, argumentsFor(call, entries_ * shared_.rowUnits, call.outputs[0]));
  }

 private:
  KernelId kernel_;
};

}  // namespace

StepPtr makeStep(const NewTapesWork& work, const Site& site, int64_t firstHandle) {
  return std::make_unique<NewTapesStep>(work, site, firstHandle);
}
StepPtr makeStep(const AddToTapeWork& work, const Site& site) {
  return std::make_unique<AddToTapeStep>(work, site);
}
StepPtr makeStep(const ReadTapeWork& work, const Site& site) {
  return std::make_unique<ReadTapeStep>(work, site);
}

}  // namespace gyre::core::cuda
