#include <bit>
#include <cstddef>

#include "cuda/kernel_source.hpp"
#include "cuda/step.hpp"

namespace gyre::core::cuda {
namespace {

/// That of a compensated complex sum.
constexpr int64_t kLargestAccumulator = 32;
constexpr int64_t kTermsPerThread = 8;

unsigned powerOfTwoFor(int64_t count) {
  return std::bit_ceil(static_cast<unsigned>(std::clamp<int64_t>(count, 1, kBlockThreads)));
}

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
    call.backend.gpu.launch(call.module[kernel_], blocks, words.data());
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
  bool enqueue(const Call& call) const override {
    launch(call, {.extent = call.extent(source_.outer)}, Call::blocksFor(source_.outer));
    return true;
  }
};

class LoopStep final : public KernelStep {
 public:
  LoopStep(KernelSource source, const Site& site) : KernelStep(std::move(source), site) {
    note = "CUDA kernel that makes the trips";
    whyNoGraph = "it is a loop of its own";
  }

  bool enqueue(const Call& call) const override {
    constexpr int64_t kTripCost = 8;
    constexpr int64_t kFewestTrips = 64;
    const int64_t cost = kTripCost * (source_.outer / kBusyThreads + 1);
    const int64_t trips = std::max(kFewestTrips, std::min(call.budget, kLongestLaunch) / cost);
    call.backend.gpu.fill(call.status.data() + offsetof(Status, paused), 0, 2);
    // Elements take different times, so each gets a thread of its own, for the hardware to balance.
    launch(call,
           {.extent = call.extent(source_.outer),
            .status = call.status.data(),
            .trips = static_cast<Word>(trips)},
           (source_.outer + kBlockThreads - 1) / kBlockThreads);
    const bool paused = call.status.await().paused != 0;
    call.budget -= (paused ? trips : kFewestTrips) * cost;
    return !paused;
  }
};

class ReductionStep final : public KernelStep {
 public:
  ReductionStep(KernelSource source, const Site& site)
      : KernelStep(std::move(source), site), results_(source_.outer * source_.inner) {
    const int64_t length = source_.reduced;
    const int64_t spare = std::max<int64_t>(kBusyThreads / std::max<int64_t>(results_, 1), 1);
    // Neighbouring threads read neighbouring memory: along the reduction if it is the last axis, else across.
    const bool along = source_.inner == 1;
    const int64_t most =
        along ? std::max<int64_t>(spare, 32)
              : std::min<int64_t>(spare, kBlockThreads / powerOfTwoFor(std::min<int64_t>(source_.inner, 32)));
    first_.length = static_cast<unsigned>(length);
    first_.members = powerOfTwoFor(std::min(length / kTermsPerThread, most));
    first_.spacing = along ? 1 : kBlockThreads / first_.members;
    const int64_t splits = std::min(spare / first_.members, length / first_.members / (4 * kTermsPerThread));
    first_.splits = static_cast<unsigned>(std::max<int64_t>(splits, 1));
    for (size_t output = 0; output < source_.reducingOutputs; ++output) {
      partials_.push_back(reserve(splits > 1 ? results_ * splits * kLargestAccumulator : 0));
    }
  }

  bool enqueue(const Call& call) const override {
    launchTeams(call, first_);
    if (first_.splits > 1) launchTeams(call, {{}, first_.splits, powerOfTwoFor(first_.splits / 2), 1, 1, 1});
    return true;
  }

 private:
  void launchTeams(const Call& call, TeamLayout layout) const {
    layout.outputs = call.extent(results_);
    const int64_t teams = kBlockThreads / layout.members;
    launch(call, {.team = layout}, (results_ + teams - 1) / teams * layout.splits);
  }

  int64_t results_;
  TeamLayout first_{};
};

}  // namespace

StepPtr makeStep(const Kernel& kernel, const Site& site) {
  KernelSource source = writeKernel(kernel, site.task);
  if (kernel.isLoop) return std::make_unique<LoopStep>(std::move(source), site);
  if (source.reducingOutputs != 0) return std::make_unique<ReductionStep>(std::move(source), site);
  return std::make_unique<ElementwiseStep>(std::move(source), site);
}

}  // namespace gyre::core::cuda
