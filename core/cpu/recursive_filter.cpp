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
  /// The spans to take now, counted in the direction of the work. The scratch area holds what earlier ones
  /// left.
  size_t begin, end;
};

/// Divides the batch and the scratch area among the workers.
class CascadeStep : public CpuStep {
 public:
  HWY_NOINLINE ~CascadeStep() override = default;

  size_t scratchBytes(size_t workers) const final {
    return scratchSize(uint64_t{workerBytes_} * workersFor(workers, groupsIn(batch_.size()), groupCost_));
  }

  void run(const StepCall& call) const final {
    const int64_t entries = batch_.entries(call.leading);
    const auto spans = static_cast<int64_t>(spans_);
    parallelFor(
        call, groupsIn(entries), groupCost_, [&](int64_t begin, int64_t end, size_t worker, Pacer& inner) {
          const auto runSpans = [&](int64_t first, int64_t last, Pacer&) {
            for (int64_t group = begin; group < end; ++group)
              runGroup({call, group * channels_, entries - 1, call.scratch + worker * workerBytes_,
                        static_cast<size_t>(first), static_cast<size_t>(last)});
          };
          inner.mayPause() ? inner.divide(spans, groupCost_ / spans, runSpans) : runSpans(0, spans, inner);
        });
  }

 protected:
  /// A span is so many blocks, which are taken together.
  GYRE_COLD HWY_NOINLINE CascadeStep(const Cascade& work, size_t channels, uint64_t workerBytes,
                                     size_t span = 1)
      : length_(static_cast<size_t>(work.length)),
        sections_(static_cast<size_t>(work.sections)),
        order_(static_cast<size_t>(work.order)),
        blockLength_(static_cast<size_t>(work.blockLength)),
        blocks_(static_cast<size_t>(work.blocks())),
        spans_((blocks_ + span - 1) / span),
        stateSize_(sections_ * order_),
        coefficientCount_(sections_ * static_cast<size_t>(work.width())),
        batch_(work.batch),
        channels_(static_cast<int64_t>(channels)),
        groupCost_(static_cast<int64_t>((kMoveCost + work.sampleCost()) * static_cast<double>(work.length))),
        workerBytes_(scratchSize(workerBytes)) {}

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
      rows[lane] = static_cast<size_t>(input ? batch_.entryOf(*input, entry) : entry) * size;
    }
    return rows;
  }

  size_t length_, sections_, order_, blockLength_, blocks_, spans_, stateSize_, coefficientCount_;

 private:
  int64_t groupsIn(int64_t entries) const { return (entries + channels_ - 1) / channels_; }

  BatchMap batch_;
  int64_t channels_, groupCost_;
  size_t workerBytes_;
};

template <class Channels>
class RecursiveFilterStep final : public CascadeStep {
 public:
  GYRE_COLD explicit RecursiveFilterStep(const FilterWork& work)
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
    if (group.begin == 0) {
      Channels::gather(call.input<T>(0), rowsOf<kCount>(group, coefficientCount_, 0), coefficientCount_,
                       coefficients);
      Channels::gather(call.input<T>(1), rowsOf<kCount>(group, stateSize_, 1), stateSize_, state);
    }
    const Sections<Channels> sections(coefficients, sections_, order_);
    const auto inputs = rowsOf<kCount>(group, length_, 2), outputs = rowsOf<kCount>(group, length_);
    const auto checkpoints = rowsOf<kCount>(group, blocks_ * stateSize_);
    for (size_t block = group.begin; block < group.end; ++block) {
      const size_t start = block * blockLength_, count = std::min(blockLength_, length_ - start);
      if (saves_) Channels::scatter(state, stateSize_, call.output<T>(2) + block * stateSize_, checkpoints);
      Channels::gather(call.input<T>(2) + start, inputs, count, signal);
      sections.filter(state, signal, 0, count);
      Channels::scatter(signal, count, call.output<T>(0) + start, outputs);
    }
    if (group.end < spans_) return;
    Channels::scatter(state, stateSize_, call.output<T>(1), rowsOf<kCount>(group, stateSize_));
  }

  bool saves_;
};

/// From the last *span* of blocks to the first. For the coefficients, it computes a span's signals again from
/// the checkpoints, and adds their products with the adjoints to totals in double precision.
template <class Channels>
class FilterAdjointStep final : public CascadeStep {
 public:
  GYRE_COLD explicit FilterAdjointStep(const FilterAdjointWork& work)
      : CascadeStep(work, kCount, bytesFor(work, spanFor(work)), spanFor(work)),
        span_(spanFor(work)),
        bySignal_(work.bySignal),
        byCoefficients_(work.byCoefficients) {}

 private:
  using T = typename Channels::Element;
  using Sample = typename Channels::Sample;
  using Total = TotalOf<T>;
  static constexpr size_t kCount = Channels::kCount;

  /// Checkpoints make blocks independent, so those of a lone channel can fill the lanes of vectors.
  using SeveralBlocks = SeveralChannels<float>;
  static constexpr bool kMayJoinBlocks = std::is_same_v<Sample, float>;

  /// One block, unless the signal is so long that the scratch memory for several is small beside it.
  static size_t spanFor(const FilterAdjointWork& work) {
    if (!kMayJoinBlocks || !work.byCoefficients || work.order > 2) return 1;
    const bool isSmall =
        2 * bytesFor(work, SeveralBlocks::kCount) <= static_cast<uint64_t>(work.length) * sizeof(T);
    return isSmall ? SeveralBlocks::kCount : 1;
  }

  static uint64_t bytesFor(const FilterAdjointWork& work, size_t span) {
    const auto coefficients = static_cast<uint64_t>(work.sections * work.width());
    const auto sections = static_cast<uint64_t>(work.sections), order = static_cast<uint64_t>(work.order);
    const auto block = static_cast<uint64_t>(work.blockLength);
    const uint64_t own = coefficients + 2 * sections * order + 2 * (sections + 1) * (span * block + order);
    const uint64_t joined = span > 1 ? span * (coefficients + sections * order + (sections + 1) * block) : 0;
    return scratchSize(coefficients * kCount * sizeof(Total)) + (joined + own) * sizeof(Sample);
  }

  size_t spanLength() const { return span_ * blockLength_; }
  size_t stride() const { return spanLength() + order_; }
  size_t joinedSize() const {
    return span_ > 1 ? span_ * (coefficientCount_ + stateSize_ + (sections_ + 1) * blockLength_) : 0;
  }

  void runGroup(const ChannelGroup& group) const override {
    const StepCall& call = group.call;
    const size_t totalBytes = scratchSize(coefficientCount_ * kCount * sizeof(Total));
    Total* const totals = reinterpret_cast<Total*>(group.scratch);
    Sample* const joined = reinterpret_cast<Sample*>(group.scratch + totalBytes);
    Sample* const coefficients = joined + joinedSize();
    Sample *const state = coefficients + coefficientCount_, *const ofState = state + stateSize_;
    Sample *const cotangent = ofState + stateSize_, *const adjoints = cotangent + stride();
    Sample* const signals = adjoints + sections_ * stride();

    if (group.begin == 0) {
      std::memset(group.scratch, 0, totalBytes);
      Channels::gather(call.input<T>(0), rowsOf<kCount>(group, coefficientCount_, 0), coefficientCount_,
                       coefficients);
      Channels::gather(call.input<T>(1), rowsOf<kCount>(group, stateSize_, 1), stateSize_, ofState);
    }
    const Sections<Channels> sections(coefficients, sections_, order_);
    const auto cotangents = rowsOf<kCount>(group, length_, 2), outputs = rowsOf<kCount>(group, length_);
    const auto inputs = byCoefficients_ ? rowsOf<kCount>(group, length_, 3) : outputs;
    const auto checkpoints = byCoefficients_ ? rowsOf<kCount>(group, blocks_ * stateSize_, 4) : outputs;
    for (size_t span = spans_ - group.begin; span-- > spans_ - group.end;) {
      const size_t start = span * spanLength(), count = std::min(spanLength(), length_ - start);
      Channels::gather(call.input<T>(2) + start, cotangents, count, cotangent);
      sections.pullBack(ofState, cotangent, adjoints, stride(), count);
      if (bySignal_) Channels::scatter(cotangent, count, call.output<T>(1) + start, outputs);
      if (!byCoefficients_) continue;
      Channels::gather(call.input<T>(3) + start, inputs, count, signals);
      const T* const saved = call.input<T>(4) + span * span_ * stateSize_;
      if (kMayJoinBlocks && span_ > 1 && count == spanLength()) {
        if constexpr (kMayJoinBlocks) filterSideBySide(coefficients, saved + checkpoints[0], signals, joined);
      } else {
        Channels::gather(saved, checkpoints, stateSize_, state);
        sections.filter(state, signals, stride(), count);
      }
      addSpan(signals, adjoints, count, totals);
    }
    if (group.end < spans_) return;
    Channels::scatter(ofState, stateSize_, call.output<T>(0), rowsOf<kCount>(group, stateSize_));
    if (byCoefficients_)
      writeTotals(totals, call.output<T>(bySignal_ ? 2 : 1), rowsOf<kCount>(group, coefficientCount_));
  }

  /// From the input of a whole span at `signals`, writes each section's output after it.
  void filterSideBySide(const float* given, const float* checkpoints, float* signals, float* scratch) const {
    auto* const coefficients = reinterpret_cast<SeveralBlocks::Sample*>(scratch);
    auto *const state = coefficients + coefficientCount_, *const blocks = state + stateSize_;
    SeveralBlocks::Rows ofStates, ofSignals;
    for (size_t lane = 0; lane < SeveralBlocks::kCount; ++lane) {
      ofStates[lane] = lane * stateSize_;
      ofSignals[lane] = lane * blockLength_;
    }
    SeveralBlocks::gather(given, {}, coefficientCount_, coefficients);
    SeveralBlocks::gather(checkpoints, ofStates, stateSize_, state);
    SeveralBlocks::gather(signals, ofSignals, blockLength_, blocks);
    Sections<SeveralBlocks>(coefficients, sections_, order_)
        .filter(state, blocks, blockLength_, blockLength_);
    for (size_t row = 1; row <= sections_; ++row)
      SeveralBlocks::scatter(blocks + row * blockLength_, blockLength_, signals + row * stride(), ofSignals);
  }

  /// The total of `b[k]` gains the sum of `input[t] adjoint[t + k]`, and that of `a[k]` the same of the
  /// output.
  void addSpan(const Sample* signals, const Sample* adjoints, size_t count, Total* totals) const {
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

  size_t span_;
  bool bySignal_, byCoefficients_;
};

/// A lone channel of a high order fills vectors with its state, so several gain only if they are many.
GYRE_COLD HWY_NOINLINE bool suitsSeveralChannels(const Cascade& work, size_t lanes) {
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

GYRE_COLD StepPtr makeForwardCascade(const FilterWork& work) {
  return makeCascadeStep<RecursiveFilterStep>(work);
}
GYRE_COLD StepPtr makeAdjointCascade(const FilterAdjointWork& work) {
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
