// Copies, lane partitions, checks, and work along one axis.
#include <cmath>

#include "cuda/step.hpp"

namespace gyre::core::cuda {
namespace {

int64_t divideUp(int64_t a, int64_t b) { return (a + b - 1) / b; }

class CopyStep final : public GpuStep {
 public:
  CopyStep(KernelId kernel, int64_t units) : kernel_(kernel), units_(units) {}
  bool enqueue(const Call& call) const override {
    call.launch(kernel_, CopyArguments{call.extent(units_), call.inputs[0], call.outputs[0]});
    return true;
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

  bool enqueue(const Call& call) const override {
    const PartitionArguments arguments{call.extent(lanes_),
                                       call.inputs[0],
                                       call.outputs[0],
                                       call.scratch,
                                       lanes_,
                                       divideUp(lanes_, blocks_ * kBlockThreads),
                                       blocks_};
    const Gpu& gpu = call.backend.gpu;
    // No block needs the count of the last.
    gpu.launch(call.module[count_], blocks_ - 1, &arguments);
    gpu.launch(call.module[list_], blocks_, &arguments);
    gpu.launch(call.module[listLate_], blocks_, &arguments);
    return true;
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

  bool enqueue(const Call& call) const override {
    const CheckArguments arguments{call.extent(elements_), call.reporter, call.inputs[0],
                                   shownBytes_ == 0 ? nullptr : call.inputs[1], shownBytes_};
    call.launch(check_, arguments);
    if (keepShown_) call.backend.gpu.launch(call.module[*keepShown_], 1, &arguments);
    return true;
  }

 private:
  int64_t elements_, shownBytes_;
  KernelId check_;
  std::optional<KernelId> keepShown_;
};

/// About the root of its length balances a line's chunks against the pass over their results.
class ChunkedStep : public GpuStep {
 protected:
  ChunkedStep(const Lines& lines, bool flag)
      : lines_(lines.outer * lines.inner * partsOf(lines.dtype)),
        length_(lines.length),
        inner_(lines.inner * partsOf(lines.dtype)),
        chunk_(std::max<int64_t>(64, std::llround(std::sqrt(static_cast<double>(length_))))),
        chunks_(divideUp(length_, chunk_)),
        flag_(flag) {}

  LineArguments arguments(const Call& call, int64_t items) const {
    return {call.extent(items),
            call.inputs[0],
            call.outputs[0],
            call.scratch,
            length_,
            inner_,
            chunk_,
            chunks_,
            flag_};
  }

  int64_t lines_, length_, inner_, chunk_, chunks_;
  bool flag_;
};

class CumsumStep final : public ChunkedStep {
 public:
  CumsumStep(const CumsumWork& work, const Site& site)
      : ChunkedStep(work, work.reverse),
        run_(site.kernel("LineArguments", "runningSums", partName(work.dtype))) {
    if (chunks_ <= 1) return;
    sum_ = site.kernel("LineArguments", "sumChunks", partName(work.dtype));
    reserve(lines_ * chunks_ * 16);
  }

  bool enqueue(const Call& call) const override {
    if (sum_) call.launch(*sum_, arguments(call, lines_ * chunks_));
    call.launch(run_, arguments(call, lines_ * chunks_));
    return true;
  }

 private:
  KernelId run_;
  std::optional<KernelId> sum_;
};

class ArgExtremeStep final : public ChunkedStep {
 public:
  ArgExtremeStep(const ArgExtremeWork& work, const Site& site)
      : ChunkedStep(work, work.largest),
        find_(site.kernel("LineArguments", "findChunkExtremes", typeName(work.dtype))) {
    if (chunks_ <= 1) return;
    merge_ = site.kernel("LineArguments", "mergeExtremes", typeName(work.dtype));
    reserve(lines_ * chunks_ * 4);
  }

  bool enqueue(const Call& call) const override {
    call.launch(find_, arguments(call, lines_ * chunks_));
    if (merge_) call.launch(*merge_, arguments(call, lines_));
    return true;
  }

 private:
  KernelId find_;
  std::optional<KernelId> merge_;
};

class OverlapAddStep final : public GpuStep {
 public:
  OverlapAddStep(const OverlapAddWork& work, const Site& site)
      : work_(work), kernel_(site.kernel("OverlapAddArguments", "overlapAdd", partName(work.dtype))) {}

  bool enqueue(const Call& call) const override {
    const int64_t parts = partsOf(work_.dtype);
    call.launch(kernel_, OverlapAddArguments{call.extent(work_.outer * work_.samples * parts), call.inputs[0],
                                             call.outputs[0], work_.length, work_.inner * parts,
                                             work_.hop * parts, work_.samples * parts});
    return true;
  }

 private:
  OverlapAddWork work_;
  KernelId kernel_;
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
StepPtr makeStep(const CumsumWork& work, const Site& site) {
  return std::make_unique<CumsumStep>(work, site);
}
StepPtr makeStep(const ArgExtremeWork& work, const Site& site) {
  return std::make_unique<ArgExtremeStep>(work, site);
}
StepPtr makeStep(const OverlapAddWork& work, const Site& site) {
  return std::make_unique<OverlapAddStep>(work, site);
}

}  // namespace gyre::core::cuda
