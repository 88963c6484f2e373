// Rank filters and resizing.
#include "cuda/device/signal_arguments.cuh"
#include "cuda/step.hpp"

namespace gyre::core::cuda {
namespace {

class RankFilterStep final : public GpuStep {
 public:
  RankFilterStep(const RankFilterWork& work, const Site& site)
      : shared_{.fill = work.fill, .boundary = work.boundary, .givesPlaces = work.givesPlaces},
        elements_(work.outer) {
    const std::vector<WindowAxis> axes = work.axes.empty() ? std::vector{WindowAxis{}} : work.axes;
    if (axes.size() > kMostWindowAxes) fail(ErrorCode::limit, "the window has too many axes");
    int64_t window = 1;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      shared_.axes[axis] = {axes[axis].length, axes[axis].size, axes[axis].before};
      elements_ *= axes[axis].length;
      window *= axes[axis].size;
    }
    shared_.rows = window / axes.back().size;
    shared_.rank = work.rank == WindowRank::median ? window / 2 : work.rank == WindowRank::minimum ? 0 : -1;
    kernel_ =
        site.kernel("RankFilterArguments", "filterByRank", text(typeName(work.dtype), ", ", axes.size()));
  }

  void enqueue(const Call& call) const override {
    RankFilterArguments arguments = shared_;
    arguments.extent = call.extent(elements_);
    arguments.from = call.inputs[0];
    arguments.to = call.outputs[0];
    call.launch(kernel_, arguments);
  }

 private:
  RankFilterArguments shared_;
  int64_t elements_;
  KernelId kernel_ = 0;
};

class ResizeStep final : public GpuStep {
 public:
  ResizeStep(const ResizeWork& work, const Site& site)
      : work_(work),
        band_(work.length, work.newLength, work.cubic, work.antialias, work.transposed),
        weigh_(site.kernel("ResizeArguments", "weighResizeRows", typeName(work.dtype))),
        resize_(site.kernel("ResizeArguments", "resize", typeName(work.dtype))),
        weights_(reserve(work.newLength * band_.longestRun() * bytesOf(work.dtype))),
        runs_(reserve(work.newLength * int64_t{sizeof(ResizeBand::Run)})),
        totals_(reserve(work.transposed ? work.length * bytesOf(work.dtype) : 0)) {
    if (work.transposed) total_ = site.kernel("ResizeArguments", "totalResizeWeights", typeName(work.dtype));
  }

  void enqueue(const Call& call) const override {
    ResizeArguments arguments{{nullptr, 1, work_.length},
                              call.inputs[0],
                              call.outputs[0],
                              call.scratch + totals_,
                              call.scratch + weights_,
                              call.scratch + runs_,
                              band_,
                              work_.length,
                              work_.newLength,
                              work_.inner,
                              band_.longestRun()};
    if (total_) call.launch(*total_, arguments);
    arguments.extent.perLane = work_.newLength;
    call.launch(weigh_, arguments);
    arguments.extent = call.extent(work_.outer * work_.newLength * work_.inner);
    call.launch(resize_, arguments);
  }

 private:
  ResizeWork work_;
  ResizeBand band_;
  KernelId weigh_, resize_;
  std::optional<KernelId> total_;
  uint64_t weights_, runs_, totals_;
};

}  // namespace

StepPtr makeStep(const RankFilterWork& work, const Site& site) {
  return std::make_unique<RankFilterStep>(work, site);
}
StepPtr makeStep(const ResizeWork& work, const Site& site) {
  return std::make_unique<ResizeStep>(work, site);
}

}  // namespace gyre::core::cuda
