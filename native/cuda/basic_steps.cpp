// Copies, lane partitions and checks.
#include "cuda/step.hpp"

namespace gyre::core::cuda {
namespace {

class CopyStep final : public GpuStep {
 public:
  CopyStep(KernelId kernel, int64_t units) : kernel_(kernel), units_(units) {}
  void enqueue(const Call& call) const override {
    call.launch(kernel_, CopyArguments{call.extent(units_), call.inputs[0], call.outputs[0]});
  }

 private:
  KernelId kernel_;
  int64_t units_;
};

class PartitionStep final : public GpuStep {
 public:
  PartitionStep(const PartitionWork& work, const Site& site)
      : lanes_(work.lanes),
        blocks_(std::clamp<int64_t>(divideUp(lanes_, kLanesPerThread * kBlockThreads), 1, kMostBlocks)),
        count_(site.kernel("PartitionArguments", "countTrueLanes")),
        list_(site.kernel("PartitionArguments", "listLanes")),
        listLate_(site.kernel("PartitionArguments", "listLateLanes")) {
    reserve(4 * (blocks_ + 2));
  }

  void enqueue(const Call& call) const override {
    const PartitionArguments arguments{call.extent(lanes_),
                                       call.inputs[0],
                                       call.outputs[0],
                                       call.scratch,
                                       lanes_,
                                       divideUp(lanes_, blocks_ * kBlockThreads),
                                       blocks_};
    call.launch(count_, blocks_ - 1, arguments);
    call.launch(list_, blocks_, arguments);
    call.launch(listLate_, blocks_, arguments);
  }

 private:
  static constexpr int64_t kLanesPerThread = 16;
  /// Each block adds up the counts of all earlier ones.
  static constexpr int64_t kMostBlocks = 2048;

  int64_t lanes_, blocks_;
  KernelId count_, list_, listLate_;
};

class CheckStep final : public GpuStep {
 public:
  CheckStep(const CheckWork& work, const Site& site)
      : elements_(work.elements),
        shownBytes_(work.shown ? bytesOf(*work.shown) : 0),
        check_(site.kernel("CheckArguments", elements_ == 1 ? "checkOne" : "check")) {
    if (elements_ > 1 && shownBytes_ != 0) keepShown_ = site.kernel("CheckArguments", "keepShown");
  }

  void enqueue(const Call& call) const override {
    const CheckArguments arguments{call.extent(elements_), call.reporter, call.inputs[0],
                                   shownBytes_ == 0 ? nullptr : call.inputs[1], shownBytes_};
    call.launch(check_, arguments);
    if (keepShown_) call.launch(*keepShown_, 1, arguments);
  }

 private:
  int64_t elements_, shownBytes_;
  KernelId check_;
  std::optional<KernelId> keepShown_;
};

}  // namespace

StepPtr makeStep(const CopyWork& work, const Site& site) {
  const auto bytes = static_cast<int64_t>(work.bytes);
  const int64_t run = site.task.lanes ? bytes / std::max<int64_t>(work.leading, 1) : bytes;
  const int64_t unit = Site::unitBytes(run, {site.task.inputs[0], site.task.outputs[0]});
  return std::make_unique<CopyStep>(site.kernel("CopyArguments", "copy", unitName(unit)), bytes / unit);
}

StepPtr makeStep(const IotaWork& work, const Site& site) {
  return std::make_unique<CopyStep>(site.kernel("CopyArguments", "iota"), work.length);
}

StepPtr makeStep(const PartitionWork& work, const Site& site) {
  return std::make_unique<PartitionStep>(work, site);
}
StepPtr makeStep(const CheckWork& work, const Site& site) { return std::make_unique<CheckStep>(work, site); }
}  // namespace gyre::core::cuda
