// Resampling along one axis, and its transpose. Each result is a weighted sum of a run of entries. The
// weights of a block of results are computed once, for all the lines that they serve.
#include <algorithm>
#include <array>

#include "cpu/step.hpp"
#include "work/resize_band.hpp"

namespace gyre::core::cpu {
namespace {

template <class T>
class ResizeStep final : public CpuStep {
 public:
  GYRE_COLD explicit ResizeStep(const ResizeWork& work)
      : work_(work),
        band_(work.length, work.newLength, work.cubic, work.antialias, work.transposed),
        longestRun_(band_.longestRun()),
        rowsAtOnce_(std::clamp<int64_t>(kWeightsAtOnce / longestRun_ / std::max<int64_t>(work.inner / 64, 1),
                                        1, std::min(kMostRows, work.newLength))),
        blocks_((work.newLength + rowsAtOnce_ - 1) / rowsAtOnce_),
        totalsBytes_(scratchSize(work.transposed ? static_cast<uint64_t>(work.length) * sizeof(T) : 0)),
        weightBytes_(scratchSize(static_cast<uint64_t>(rowsAtOnce_ * longestRun_) * sizeof(T))),
        workerBytes_(
            scratchSize(weightBytes_ + static_cast<uint64_t>(rowsAtOnce_) * sizeof(ResizeBand::Run))) {}

  size_t scratchBytes(size_t workers) const override {
    const int64_t items = itemsIn(work_.outer);
    const uint64_t areas =
        std::min<uint64_t>(workersFor(workers, items, itemCost()), static_cast<uint64_t>(items));
    return scratchSize(totalsBytes_ + workerBytes_ * areas);
  }

  void run(const StepCall& call) const override {
    T* const totals = reinterpret_cast<T*>(call.scratch);
    if (work_.transposed) {
      call.pacer.divide(work_.length,
                        kWeightCost * (1 + work_.newLength / std::max<int64_t>(work_.length, 1)),
                        [&](int64_t begin, int64_t end, Pacer&) {
                          for (int64_t sample = begin; sample < end; ++sample)
                            totals[sample] = static_cast<T>(band_.totalOf(sample));
                        });
    }
    const int64_t outer = call.leading * perLane(work_.outer, work_.leading), items = itemsIn(outer);
    const bool areFew = static_cast<uint64_t>(items) < call.workers.count();
    parallelFor(call, items, itemCost(), [&](int64_t begin, int64_t end, size_t worker, Pacer& inner) {
      std::byte* area =
          call.scratch + totalsBytes_ + (areFew ? static_cast<size_t>(begin) : worker) * workerBytes_;
      for (int64_t item = begin; item < end; ++item) {
        const int64_t line = item / blocks_ * kLinesAtOnce;
        resample(call.input<T>(0) + line * work_.length * work_.inner,
                 call.output<T>() + line * work_.newLength * work_.inner,
                 std::min(kLinesAtOnce, outer - line), item % blocks_ * rowsAtOnce_, totals,
                 reinterpret_cast<T*>(area), inner);
      }
    });
  }

 private:
  static constexpr int64_t kMostRows = 256, kWeightsAtOnce = 4096, kLinesAtOnce = 64;
  /// In rough nanoseconds.
  static constexpr int64_t kWeightCost = 8;
  /// Fewer columns than this are summed one by one.
  static constexpr size_t kFewestInVectors = 8;
  static constexpr size_t kColumnsAtOnce = 512;

  int64_t itemsIn(int64_t outer) const { return (outer + kLinesAtOnce - 1) / kLinesAtOnce * blocks_; }
  int64_t itemCost() const {
    return rowsAtOnce_ * longestRun_ * std::min(kLinesAtOnce, work_.outer) * work_.inner;
  }

  [[gnu::noinline]] void resample(const T* from, T* to, int64_t lines, int64_t firstRow, const T* totals,
                                  T* weights, Pacer& pacer) const {
    const auto rows = static_cast<size_t>(std::min(rowsAtOnce_, work_.newLength - firstRow));
    const auto inner = static_cast<size_t>(work_.inner), longest = static_cast<size_t>(longestRun_);
    // An item is a group of columns of one line.
    const size_t groups = (inner + kColumnsAtOnce - 1) / kColumnsAtOnce;
    const int64_t cost = rowsAtOnce_ * longestRun_ * static_cast<int64_t>(std::min(inner, kColumnsAtOnce));
    auto* const runs =
        reinterpret_cast<ResizeBand::Run*>(reinterpret_cast<std::byte*>(weights) + weightBytes_);
    pacer.divide(lines * static_cast<int64_t>(groups), cost, [&](int64_t begin, int64_t end, Pacer&) {
      for (size_t row = 0; begin == 0 && row < rows; ++row)
        runs[row] = band_.weigh(firstRow + static_cast<int64_t>(row), totals, weights + row * longest);
      for (auto item = static_cast<size_t>(begin); item < static_cast<size_t>(end); ++item) {
        const auto line = static_cast<int64_t>(item / groups);
        const size_t column = item % groups * kColumnsAtOnce;
        const T* const source = from + line * work_.length * work_.inner + column;
        T* const target = to + (line * work_.newLength + firstRow) * work_.inner + column;
        if (inner < kFewestInVectors) {
          sumColumns(source, runs, rows, weights, target);
          continue;
        }
        for (size_t row = 0; row < rows; ++row)
          sumRows(source, runs[row], weights + row * longest, std::min(kColumnsAtOnce, inner - column),
                  target + row * inner);
      }
    });
  }

  void sumColumns(const T* source, const ResizeBand::Run* runs, size_t rows, const T* weights,
                  T* target) const {
    const auto inner = static_cast<size_t>(work_.inner), longest = static_cast<size_t>(longestRun_);
    for (size_t column = 0; column < inner; ++column) {
      for (size_t row = 0; row < rows; ++row) {
        const T* weight = weights + row * longest;
        const T* const end = weight + runs[row].count;
        double sum = 0;
        for (size_t at = static_cast<size_t>(runs[row].first) * inner + column; weight != end; at += inner)
          sum += *weight++ * source[at];
        target[row * inner + column] = static_cast<T>(sum);
      }
    }
  }

  /// Sums are in double precision, as a run may be as long as the axis.
  void sumRows(const T* source, ResizeBand::Run run, const T* weights, size_t columns, T* target) const {
    const auto inner = static_cast<size_t>(work_.inner);
    std::array<double, kColumnsAtOnce> sums;
    std::fill_n(sums.begin(), columns, 0);
    for (int64_t index = 0; index < run.count; ++index) {
      const T* const entries = source + static_cast<size_t>(run.first + index) * inner;
      for (size_t column = 0; column < columns; ++column) sums[column] += weights[index] * entries[column];
    }
    for (size_t column = 0; column < columns; ++column) target[column] = static_cast<T>(sums[column]);
  }

  ResizeWork work_;
  ResizeBand band_;
  int64_t longestRun_, rowsAtOnce_, blocks_;
  /// A worker's area holds the weights of a block, and then their runs.
  size_t totalsBytes_, weightBytes_, workerBytes_;
};

}  // namespace

StepPtr makeStep(const ResizeWork& work) {
  if (work.dtype == DType::float64) return std::make_unique<ResizeStep<double>>(work);
  return std::make_unique<ResizeStep<float>>(work);
}

}  // namespace gyre::core::cpu
