#include "cuda/kernel_source.hpp"
#include "cuda/teams.hpp"

namespace gyre::core::cuda {
namespace {

class KernelStep : public GpuStep {
 protected:
  KernelStep(KernelSource source, const Site& site)
      : source_(std::move(source)),
        inputs_(site.task.inputs.size()),
        outputs_(site.task.outputs.size()),
        kernel_(site.source.add(source_.parameterType, source_.body)) {
    source_.body = {};
  }

  void launch(const Call& call, const KernelHeader& header, int64_t blocks) const {
    constexpr size_t kHeaderWords = sizeof(KernelHeader) / sizeof(Word);
    std::vector<Word> words(kHeaderWords + source_.pointers + (source_.numbers.size() + 1) / 2);
    std::memcpy(words.data(), &header, sizeof header);
    Word* next = words.data() + kHeaderWords;
    const auto put = [&](Pointer pointer) { *next++ = reinterpret_cast<Word>(pointer); };
    std::for_each_n(call.inputs, inputs_, put);
    std::for_each_n(call.outputs, outputs_, put);
    for (const uint64_t offset : partials_) put(call.scratch + offset);
    std::memcpy(words.data() + kHeaderWords + source_.pointers, source_.numbers.data(),
                4 * source_.numbers.size());
    if (blocks != 0) call.launcher({kernel_, blocks, std::as_bytes(std::span(words))});
  }

  KernelSource source_;
  std::vector<uint64_t> partials_;

 private:
  size_t inputs_, outputs_;
  KernelId kernel_;
};

class ElementwiseStep final : public KernelStep {
 public:
  ElementwiseStep(KernelSource source, const Site& site) : KernelStep(std::move(source), site) {}
  void enqueue(const Call& call) const override {
    launch(call, {.extent = call.extent(source_.outer)},
           Call::blocksFor(divideUp(source_.outer, source_.run)));
  }
};

class LoopStep final : public KernelStep {
 public:
  LoopStep(KernelSource source, const Site& site) : KernelStep(std::move(source), site) {
    note = "CUDA kernel that makes the trips";
    pauses = true;
  }

  void enqueue(const Call& call) const override {
    // Elements take different times, so each gets a thread of its own, for the hardware to balance.
    launch(call, {.extent = call.extent(source_.outer), .reporter = call.reporter},
           divideUp(source_.outer, kBlockThreads));
  }
};

class ReductionStep final : public KernelStep {
 public:
  ReductionStep(KernelSource source, const Site& site)
      : KernelStep(std::move(source), site),
        teams_(source_.outer, source_.reduced / source_.run, source_.inner) {
    for (size_t output = 0; output < source_.reducingOutputs; ++output)
      partials_.push_back(reserve(teams_.partialBytes()));
  }

  void enqueue(const Call& call) const override {
    teams_.forEach(call, [&](const TeamLayout& layout) { launch(call, {.team = layout}, layout.blocks); });
  }

 private:
  TeamLaunches teams_;
};

}  // namespace

StepPtr makeStep(const Kernel& kernel, const Site& site) {
  KernelSource source = writeKernel(kernel, site.task);
  if (kernel.isLoop) return std::make_unique<LoopStep>(std::move(source), site);
  if (source.reducingOutputs != 0) return std::make_unique<ReductionStep>(std::move(source), site);
  return std::make_unique<ElementwiseStep>(std::move(source), site);
}

}  // namespace gyre::core::cuda
