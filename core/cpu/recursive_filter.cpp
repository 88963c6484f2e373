// Recursive filters and their reverse derivatives. A group of channels goes through every section one block
// at a time, in scratch memory, so no section's signal is ever kept whole.
#include "cpu/recursive_filter.hpp"

#include "work/batch_map.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/recursive_filter.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include "cpu/filter_sections-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::cpu::HWY_NAMESPACE {
namespace {

/// Consecutive entries of the batch. Lanes past the `last` repeat it, and so write the same results again.
struct ChannelGroup {
  const StepCall& call;
  int64_t first, last;
  std::byte* scratch;
};

/// Divides the batch and the scratch area among the workers.
class CascadeStep : public CpuStep {
 public:
  HWY_NOINLINE ~CascadeStep() override = default;

  size_t scratchBytes(size_t workers) const final {
    return scratchSize(uint64_t{workerBytes_} * workersFor(workers, groupsIn(maps_[0].size()), groupCost_));
  }

  void run(const StepCall& call) const final {
    const int64_t entries = maps_[0].entries(call.leading);
    parallelFor(call.workers, groupsIn(entries), groupCost_, [&](int64_t begin, int64_t end, size_t worker) {
      for (int64_t group = begin; group < end; ++group)
        runGroup({call, group * channels_, entries - 1, call.scratch + worker * workerBytes_});
    });
  }

 protected:
  [[gnu::cold]] HWY_NOINLINE CascadeStep(const Cascade& work, size_t channels, uint64_t workerBytes)
      : length_(static_cast<size_t>(work.length)),
        sections_(static_cast<size_t>(work.sections)),
        order_(static_cast<size_t>(work.order)),
        blockLength_(static_cast<size_t>(work.blockLength)),
        blocks_(static_cast<size_t>(work.blocks())),
        stateSize_(sections_ * order_),
        coefficientCount_(sections_ * static_cast<size_t>(work.width())),
        channels_(static_cast<int64_t>(channels)),
        groupCost_(static_cast<int64_t>((kMoveCost + work.sampleCost()) * static_cast<double>(work.length))),
        workerBytes_(scratchSize(workerBytes)) {
    // One each, as there may be more inputs than a map holds.
    for (const std::vector<int64_t>& operand : work.batch.operands)
      maps_.emplace_back(Batch{work.batch.shape, {operand}});
  }

  virtual void runGroup(const ChannelGroup& group) const = 0;

  /// Where the group's rows begin in an array that has `size` elements for each entry: an input, or else an
  /// output.
  template <size_t kCount>
  HWY_NOINLINE std::array<size_t, kCount> rowsOf(const ChannelGroup& group, size_t size,
                                                 std::optional<size_t> input = {}) const {
    std::array<size_t, kCount> rows;
    HWY_UNROLL(1)
    for (size_t lane = 0; lane < kCount; ++lane) {
      const int64_t entry = std::min(group.first + static_cast<int64_t>(lane), group.last);
      rows[lane] = static_cast<size_t>(input ? maps_[*input].entryOf(0, entry) : entry) * size;
    }
    return rows;
  }

  size_t length_, sections_, order_, blockLength_, blocks_, stateSize_, coefficientCount_;

 private:
  int64_t groupsIn(int64_t entries) const { return (entries + channels_ - 1) / channels_; }

  std::vector<BatchMap> maps_;
  int64_t channels_, groupCost_;
  size_t workerBytes_;
};

template <class Channels>
class RecursiveFilterStep final : public CascadeStep {
 public:
  explicit RecursiveFilterStep(const FilterWork& work)
      : CascadeStep(work, kCount,
                    sizeof(Sample) * static_cast<uint64_t>(work.sections * (work.width() + work.order) +
                                                           work.blockLength)),
        saves_(work.saves) {}

 private:
  using T = typename Channels::Element;
  using Sample = typename Channels::Sample;
  static constexpr size_t kCount = Channels::kCount;

  void runGroup(const ChannelGroup& group) const override {
    const StepCall& call = group.call;
    Sample* const coefficients = reinterpret_cast<Sample*>(group.scratch);
    Sample* const state = coefficients + coefficientCount_;
    Sample* const signal = state + stateSize_;
    Channels::gather(call.input<T>(0), rowsOf<kCount>(group, coefficientCount_, 0), coefficientCount_,
                     coefficients);
    Channels::gather(call.input<T>(1), rowsOf<kCount>(group, stateSize_, 1), stateSize_, state);
    const Sections<Channels> sections(coefficients, sections_, order_);
    const auto inputs = rowsOf<kCount>(group, length_, 2), outputs = rowsOf<kCount>(group, length_);
    const auto checkpoints = rowsOf<kCount>(group, blocks_ * stateSize_);
    for (size_t block = 0; block < blocks_; ++block) {
      const size_t start = block * blockLength_, count = std::min(blockLength_, length_ - start);
      if (saves_) Channels::scatter(state, stateSize_, call.output<T>(2) + block * stateSize_, checkpoints);
      Channels::gather(call.input<T>(2) + start, inputs, count, signal);
      sections.filter(state, signal, 0, count);
      Channels::scatter(signal, count, call.output<T>(0) + start, outputs);
    }
    Channels::scatter(state, stateSize_, call.output<T>(1), rowsOf<kCount>(group, stateSize_));
  }

  bool saves_;
};

/// From the last block to the first. For the coefficients, it computes a block's signals again from its
/// checkpoint, and adds their products with the adjoints to totals in double precision.
template <class Channels>
class FilterAdjointStep final : public CascadeStep {
 public:
  explicit FilterAdjointStep(const FilterAdjointWork& work)
      : CascadeStep(work, kCount, bytesFor(work)),
        bySignal_(work.bySignal),
        byCoefficients_(work.byCoefficients) {}

 private:
  using T = typename Channels::Element;
  using Sample = typename Channels::Sample;
  using Total = TotalOf<T>;
  static constexpr size_t kCount = Channels::kCount;

  static uint64_t bytesFor(const FilterAdjointWork& work) {
    const auto coefficients = static_cast<uint64_t>(work.sections * work.width());
    const auto others = static_cast<uint64_t>(2 * work.sections * work.order +
                                              2 * (work.sections + 1) * (work.blockLength + work.order));
    return scratchSize(coefficients * kCount * sizeof(Total)) + (coefficients + others) * sizeof(Sample);
  }

  size_t stride() const { return blockLength_ + order_; }

  void runGroup(const ChannelGroup& group) const override {
    const StepCall& call = group.call;
    const size_t totalBytes = scratchSize(coefficientCount_ * kCount * sizeof(Total));
    Total* const totals = reinterpret_cast<Total*>(group.scratch);
    Sample* const coefficients = reinterpret_cast<Sample*>(group.scratch + totalBytes);
    Sample *const state = coefficients + coefficientCount_, *const ofState = state + stateSize_;
    Sample *const cotangent = ofState + stateSize_, *const adjoints = cotangent + stride();
    Sample* const signals = adjoints + sections_ * stride();

    std::memset(group.scratch, 0, totalBytes);
    Channels::gather(call.input<T>(0), rowsOf<kCount>(group, coefficientCount_, 0), coefficientCount_,
                     coefficients);
    Channels::gather(call.input<T>(1), rowsOf<kCount>(group, stateSize_, 1), stateSize_, ofState);
    const Sections<Channels> sections(coefficients, sections_, order_);
    const auto cotangents = rowsOf<kCount>(group, length_, 2), outputs = rowsOf<kCount>(group, length_);
    const auto inputs = byCoefficients_ ? rowsOf<kCount>(group, length_, 3) : outputs;
    const auto checkpoints = byCoefficients_ ? rowsOf<kCount>(group, blocks_ * stateSize_, 4) : outputs;
    for (size_t block = blocks_; block-- > 0;) {
      const size_t start = block * blockLength_, count = std::min(blockLength_, length_ - start);
      Channels::gather(call.input<T>(2) + start, cotangents, count, cotangent);
      sections.pullBack(ofState, cotangent, adjoints, stride(), count);
      if (bySignal_) Channels::scatter(cotangent, count, call.output<T>(1) + start, outputs);
      if (!byCoefficients_) continue;
      Channels::gather(call.input<T>(3) + start, inputs, count, signals);
      Channels::gather(call.input<T>(4) + block * stateSize_, checkpoints, stateSize_, state);
      sections.filter(state, signals, stride(), count);
      addBlock(signals, adjoints, count, totals);
    }
    Channels::scatter(ofState, stateSize_, call.output<T>(0), rowsOf<kCount>(group, stateSize_));
    if (byCoefficients_)
      writeTotals(totals, call.output<T>(bySignal_ ? 2 : 1), rowsOf<kCount>(group, coefficientCount_));
  }

  /// The total of `b[k]` gains the sum of `input[t] adjoint[t + k]`, and that of `a[k]` the same of the
  /// output.
  void addBlock(const Sample* signals, const Sample* adjoints, size_t count, Total* totals) const {
    for (size_t section = 0; section < sections_; ++section, signals += stride(), adjoints += stride()) {
      for (size_t place = 0; place <= 2 * order_; ++place, totals += kCount) {
        const bool isOfB = place <= order_;
        Channels::addProducts(isOfB ? signals : signals + stride(),
                              adjoints + (isOfB ? place : place - order_), count, totals);
      }
    }
  }

  void writeTotals(const Total* totals, T* array, const typename Channels::Rows& rows) const {
    for (size_t index = 0; index < coefficientCount_; ++index) {
      const bool isOfB = index % (2 * order_ + 1) <= order_;
      HWY_UNROLL(1)
      for (size_t lane = 0; lane < kCount; ++lane, ++totals)
        array[rows[lane] + index] = static_cast<T>(isOfB ? *totals : Total{} - *totals);
    }
  }

  bool bySignal_, byCoefficients_;
};

/// A lone channel of a high order fills vectors with its state, so several gain only if they are many.
[[gnu::cold]] HWY_NOINLINE bool suitsSeveralChannels(const Cascade& work, size_t lanes) {
  const size_t fewest = work.order <= static_cast<int64_t>(kMostUnrolledOrder) ? 2 : lanes / 2 + 1;
  return Shape::of(work.batch.shape).elements() >= static_cast<int64_t>(fewest);
}

template <template <class> class Step, class T, class W>
StepPtr makeRealCascadeStep(const W& work) {
  if (suitsSeveralChannels(work, SeveralChannels<T>::kCount))
    return std::make_unique<Step<SeveralChannels<T>>>(work);
  return std::make_unique<Step<OneChannel<T>>>(work);
}

template <template <class> class Step, class W>
StepPtr makeCascadeStep(const W& work) {
  if (work.dtype == DType::float32) return makeRealCascadeStep<Step, float>(work);
  if (work.dtype == DType::float64) return makeRealCascadeStep<Step, double>(work);
  if (work.dtype == DType::complex64) return std::make_unique<Step<OneChannel<ComplexSample<float>>>>(work);
  return std::make_unique<Step<OneChannel<ComplexSample<double>>>>(work);
}

[[gnu::cold]] StepPtr makeForwardCascade(const FilterWork& work) {
  return makeCascadeStep<RecursiveFilterStep>(work);
}
[[gnu::cold]] StepPtr makeAdjointCascade(const FilterAdjointWork& work) {
  return makeCascadeStep<FilterAdjointStep>(work);
}

}  // namespace
}  // namespace gyre::core::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gyre::core::cpu {

HWY_EXPORT(makeForwardCascade);
HWY_EXPORT(makeAdjointCascade);

StepPtr makeRecursiveFilterStep(const FilterWork& work) {
  return HWY_DYNAMIC_DISPATCH(makeForwardCascade)(work);
}

StepPtr makeStep(const FilterAdjointWork& work) { return HWY_DYNAMIC_DISPATCH(makeAdjointCascade)(work); }

}  // namespace gyre::core::cpu
#endif
