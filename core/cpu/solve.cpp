#include <cstring>

#include "cpu/eigen.hpp"
#include "cpu/step.hpp"
#include "cpu/triangular.hpp"
#include "work/batch_map.hpp"

// After the macros in eigen.hpp.
#include <Eigen/LU>

namespace gyre::core::cpu {
namespace {

/// Exchanges each of the first `count` rows with the row that its pivot names, in order.
[[gnu::noinline]] void exchangeRows(std::byte* rows, size_t strideBytes, size_t rowBytes, const int* pivots,
                                    ptrdiff_t count) {
  for (int row = 0; row < count; ++row) {
    if (pivots[row] == row) continue;
    std::byte* first = rows + static_cast<size_t>(row) * strideBytes;
    std::swap_ranges(first, first + rowBytes, rows + static_cast<size_t>(pivots[row]) * strideBytes);
  }
}

template <class T>
void exchangeRows(Corner<T> matrix, ptrdiff_t columns, const int* pivots, ptrdiff_t count) {
  exchangeRows(reinterpret_cast<std::byte*>(matrix.data), static_cast<size_t>(matrix.stride) * sizeof(T),
               static_cast<size_t>(columns) * sizeof(T), pivots, count);
}

/// LU with partial pivoting, in place, for at least as many rows as columns.
template <class T>
[[gnu::noinline]] void factor(const Blocked<T>& blocked, Corner<T> matrix, ptrdiff_t rows, ptrdiff_t columns,
                              int* pivots) {
  if (columns <= kPanelWidth) {
    using Lu = Eigen::internal::partial_lu_impl<T, Eigen::RowMajor, int>;
    Eigen::Map<typename Lu::MatrixType, Eigen::Unaligned, Eigen::OuterStride<>> map(matrix.data, rows,
                                                                                    columns, matrix.stride);
    typename Lu::MatrixTypeRef panel(map);
    int exchanges = 0;
    Lu::unblocked_lu(panel, pivots, exchanges);
    return;
  }
  const ptrdiff_t left = columns / 2;
  const ptrdiff_t right = columns - left;
  factor(blocked, matrix, rows, left, pivots);
  exchangeRows(matrix.from(0, left), right, pivots, left);
  blocked.substitute(Triangle::unitLower, matrix, matrix.from(0, left), left, right);
  blocked.subtract(matrix.from(left, left), matrix.from(left, 0), matrix.from(0, left), rows - left, left,
                   right);
  factor(blocked, matrix.from(left, left), rows - left, right, pivots + left);
  exchangeRows(matrix.from(left, 0), left, pivots + left, right);
  for (ptrdiff_t column = left; column < columns; ++column) pivots[column] += static_cast<int>(left);
}

/// `lu` holds the matrix, or its factors if `factored`, and `x` the right-hand sides.
struct System {
  std::byte* lu;
  int* pivots;
  std::byte* x;
  ptrdiff_t size, columns;
  bool factored;
};

template <class T>
void solve(const System& system, std::byte* scratch, size_t workerBytes, Workers& workers) {
  const Blocked<T> blocked{scratch, workerBytes, workers};
  const Corner<T> lu{reinterpret_cast<T*>(system.lu), system.size};
  const Corner<T> x{reinterpret_cast<T*>(system.x), system.columns};
  if (!system.factored) factor(blocked, lu, system.size, system.size, system.pivots);
  exchangeRows(x, system.columns, system.pivots, system.size);
  blocked.substitute(Triangle::unitLower, lu, x, system.size, system.columns);
  blocked.substitute(Triangle::upper, lu, x, system.size, system.columns);
}

class SolveStep final : public CpuStep {
 public:
  explicit SolveStep(const SolveWork& work)
      : batch_(work.batch),
        solve_(forInexact(work.dtype, []<class T>(T) { return &solve<T>; })),
        size_(static_cast<ptrdiff_t>(work.size)),
        columns_(static_cast<ptrdiff_t>(work.columns)),
        matrixBytes_(static_cast<size_t>(work.size * work.size) * byteSize(work.dtype)),
        sideBytes_(static_cast<size_t>(work.size * work.columns) * byteSize(work.dtype)),
        factorBytes_(scratchSize(uint64_t{matrixBytes_} + static_cast<uint64_t>(work.size) * sizeof(int))),
        productBytes_(productScratchBytes(byteSize(work.dtype), work.size, work.size,
                                          std::max(work.size, work.columns))),
        cost_(work.size * work.size * (work.size / 8 + work.columns) + 32),
        oneAtATime_(batch_.size() == 1 || batch_.isShared(0) || work.size > 2 * kTileRows) {}

  size_t scratchBytes(size_t workers) const override {
    if (oneAtATime_) return factorBytes_ + productBytes_ * workers;
    return (factorBytes_ + productBytes_) * workersFor(workers, batch_.size(), cost_);
  }

  void run(const StepCall& call) const override {
    if (sideBytes_ == 0) return;
    const int64_t entries = batch_.entries(call.leading);
    if (oneAtATime_) return solveRange(call, 0, entries, call.scratch, call.workers);
    parallelFor(call.workers, entries, cost_, [&](int64_t begin, int64_t end, size_t worker) {
      Workers alone;
      solveRange(call, begin, end, call.scratch + worker * (factorBytes_ + productBytes_), alone);
    });
  }

 private:
  /// A matrix that neighbouring entries share is factored once.
  void solveRange(const StepCall& call, int64_t begin, int64_t end, std::byte* scratch,
                  Workers& workers) const {
    std::optional<int64_t> factored;
    for (int64_t entry = begin; entry < end; ++entry) {
      const int64_t matrix = batch_.entryOf(0, entry);
      std::byte* x = call.outputs[0] + static_cast<size_t>(entry) * sideBytes_;
      if (matrix != factored) {
        std::memcpy(scratch, call.inputs[0] + static_cast<size_t>(matrix) * matrixBytes_, matrixBytes_);
      }
      std::memmove(x, call.inputs[1] + static_cast<size_t>(batch_.entryOf(1, entry)) * sideBytes_,
                   sideBytes_);
      const System system{
          scratch, reinterpret_cast<int*>(scratch + matrixBytes_), x, size_, columns_, matrix == factored};
      solve_(system, scratch + factorBytes_, productBytes_, workers);
      factored = matrix;
    }
  }

  BatchMap batch_;
  decltype(&solve<float>) solve_;
  ptrdiff_t size_, columns_;
  size_t matrixBytes_, sideBytes_, factorBytes_, productBytes_;
  int64_t cost_;
  bool oneAtATime_;  ///< the workers then share each product
};

}  // namespace

StepPtr makeStep(const SolveWork& work) { return std::make_unique<SolveStep>(work); }

}  // namespace gyre::core::cpu
