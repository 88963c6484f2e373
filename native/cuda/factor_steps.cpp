// LU and Cholesky factors, and determinants.
#include "cuda/solver_routines.hpp"
#include "cuda/solver_support.hpp"
#include "work/batch_map.hpp"
#include "work/gpu_work.hpp"

namespace gyre::core::cuda {
namespace {

/// A step that begins by factoring input 0.
class LuFactoringStep : public GpuStep {
 public:
  void prepare(Backend& backend, CaptureNeeds& needs) const final {
    if (list_) {
      backend.blas();
    } else if (usesLibrary) {
      Solvers(backend, work_.dtype).luWorkspace(work_.rows, work_.columns).addTo(needs);
    }
  }

 protected:
  LuFactoringStep(const LuWork& work, const Site& site)
      : work_(work), batch_(work.batch), matrixBytes_(work.rows * work.columns * bytesOf(work.dtype)) {
    const int64_t longer = std::max(work.rows, work.columns);
    if (work.pivots() == 0 ||
        suitsOneThread(longer, work.rows * work.columns * work.pivots(), batch_.size())) {
      factorEach_ = site.kernel("SystemArguments", "factorLuEach", typeName(work.dtype));
      return;
    }
    if (work.rows == work.columns && suitsBatchedRoutine(work.rows, batch_.size()))
      list_.emplace(site, reserve(MatrixList::bytesFor(batch_.size())), matrixBytes_);
    note = list_ ? "cuBLAS, batched" : "cuSOLVER";
    usesLibrary = true;
    chooseBuckets(site, batch_.size() * work.rows * work.columns);
    transpose_ = site.kernel("TransposeArguments", "transpose", typeName(work.dtype));
    movePivots_ = site.kernel("PivotArguments", "movePivots", list_ ? "int" : "Long");
    libraryPivots_ = reserve(8 * batch_.size() * work.pivots());
    info_ = reserve(4 * batch_.size());
  }

  /// If `usesLibrary`, `factors` are stored by columns, and are written for the dead lanes of the bucket too.
  void factor(const Call& call, Pointer factors, Pointer pivots) const {
    const int64_t rows = work_.rows, columns = work_.columns, count = work_.pivots();
    const Broadcast source = broadcastOf(work_.batch, 0);
    if (!usesLibrary) {
      return call.launch(factorEach_, SystemArguments{.extent = call.extent(batch_.size()),
                                                      .a = call.inputs[0],
                                                      .result = factors,
                                                      .pivots = pivots,
                                                      .aMap = source,
                                                      .rows = rows,
                                                      .columns = columns});
    }
    const Solvers solvers(call.backend(), work_.dtype);
    const int64_t entries = batch_.entries(call.bucket);
    Pointer found = call.scratch + libraryPivots_, info = call.scratch + info_;
    call.launch(transpose_, transposition(call.inputs[0], factors, entries, rows, columns, source));
    if (list_) {
      solvers.factorLuBatch(rows, list_->write(call, factors, entries), found, info, entries);
    } else {
      for (int64_t entry = 0; entry < entries; ++entry)
        solvers.factorLu(rows, columns, factors + entry * matrixBytes_, found + 8 * entry * count, info);
    }
    call.launch(movePivots_, PivotArguments{.extent = call.extent(batch_.size() * count),
                                            .from = found,
                                            .to = pivots,
                                            .source = kEachEntry,
                                            .count = count,
                                            .rows = rows,
                                            .fromBase = 1});
  }

  LuWork work_;
  BatchMap batch_;
  int64_t matrixBytes_;
  KernelId transpose_ = 0;

 private:
  KernelId factorEach_ = 0, movePivots_ = 0;
  std::optional<MatrixList> list_;
  uint64_t libraryPivots_ = 0, info_ = 0;
};

class LuStep final : public LuFactoringStep {
 public:
  LuStep(const LuWork& work, const Site& site)
      : LuFactoringStep(work, site),
        traceRows_(site.kernel("SystemArguments", "traceRows")),
        factors_(reserve(usesLibrary ? batch_.size() * matrixBytes_ : 0)) {}

  void enqueue(const Call& call) const override {
    Pointer factors = usesLibrary ? call.scratch + factors_ : call.outputs[0];
    factor(call, factors, call.outputs[1]);
    if (usesLibrary) {
      call.launch(transpose_, forLiveLanes(call, transposition(factors, call.outputs[0], batch_.size(),
                                                               work_.columns, work_.rows)));
    }
    call.launch(traceRows_, SystemArguments{.extent = call.extent(batch_.size() * work_.rows),
                                            .result = call.outputs[2],
                                            .pivots = call.outputs[1],
                                            .rows = work_.rows,
                                            .columns = work_.columns});
  }

 private:
  KernelId traceRows_;
  uint64_t factors_;
};

class DeterminantStep final : public LuFactoringStep {
 public:
  DeterminantStep(const DeterminantWork& work, const Site& site)
      : LuFactoringStep({work.dtype, work.batch, work.size, work.size}, site),
        multiplyPivots_(site.kernel("SystemArguments", "multiplyPivots", typeName(work.dtype))),
        factors_(reserve(batch_.size() * matrixBytes_)),
        pivots_(reserve(4 * batch_.size() * work.size)) {}

  void enqueue(const Call& call) const override {
    factor(call, call.scratch + factors_, call.scratch + pivots_);
    call.launch(multiplyPivots_, SystemArguments{.extent = call.extent(batch_.size()),
                                                 .a = call.scratch + factors_,
                                                 .result = call.outputs[0],
                                                 .pivots = call.scratch + pivots_,
                                                 .rows = work_.rows});
  }

 private:
  KernelId multiplyPivots_;
  uint64_t factors_, pivots_;
};

class CofactorStep final : public GpuStep {
 public:
  static_assert(CofactorArguments::kLargestSize == kLargestGpuCofactors);

  CofactorStep(const DeterminantWork& work, const Site& site)
      : shared_{.aMap = broadcastOf(work.batch, 0), .size = work.size, .entries = entriesOf(work.batch)},
        kernel_(site.kernel("CofactorArguments", "findCofactors", typeName(work.dtype))) {
    reserve(shared_.entries * work.size * work.size * bytesOf(work.dtype));
  }

  void enqueue(const Call& call) const override {
    CofactorArguments arguments = shared_;
    arguments.extent = call.extent(shared_.entries);
    arguments.a = call.inputs[0];
    arguments.result = call.outputs[0];
    arguments.scratch = call.scratch;
    call.launch(kernel_, arguments);
  }

 private:
  CofactorArguments shared_;
  KernelId kernel_;
};

class CholeskyStep final : public GpuStep {
 public:
  CholeskyStep(const CholeskyWork& work, const Site& site)
      : work_(work),
        batch_(work.batch),
        source_(broadcastOf(work.batch, 0)),
        matrixBytes_(work.size * work.size * bytesOf(work.dtype)),
        copy_(site.kernel("TransposeArguments", "copyBroadcast", typeName(work.dtype))),
        finish_(site.kernel("MatrixArguments", "finishFactors", typeName(work.dtype))),
        info_(reserve(4 * batch_.size())) {
    if (suitsOneThread(work.size, work.size * work.size * work.size, batch_.size())) {
      factorEach_ = site.kernel("MatrixArguments", "factorEach", typeName(work.dtype));
      return;
    }
    if (suitsBatchedRoutine(work.size, batch_.size()))
      list_.emplace(site, reserve(MatrixList::bytesFor(batch_.size())), matrixBytes_);
    note = list_ ? "cuSOLVER, batched" : "cuSOLVER";
    usesLibrary = true;
    chooseBuckets(site, batch_.size() * work.size * work.size);
    checkDiagonals_ = site.kernel("MatrixArguments", "checkDiagonals", typeName(work.dtype));
    // A bucket's dead lanes must not be written.
    if (site.task.lanes) factors_ = reserve(batch_.size() * matrixBytes_);
  }

  void prepare(Backend& backend, CaptureNeeds& needs) const override {
    if (list_) {
      backend.solver();
    } else if (usesLibrary) {
      Solvers(backend, work_.dtype).choleskyWorkspace(work_.size).addTo(needs);
    }
  }

  void enqueue(const Call& call) const override {
    const int64_t elements = work_.size * work_.size, entries = batch_.entries(call.bucket);
    const Extent live = call.extent(batch_.size() * elements);
    MatrixArguments arguments{.extent = call.extent(batch_.size()),
                              .a = factors_ ? call.scratch + *factors_ : call.outputs[0],
                              .result = call.outputs[0],
                              .scratch = call.scratch + info_,
                              .rows = work_.size};
    const Extent copied = usesLibrary ? Extent{nullptr, entries, elements} : live;
    call.launch(copy_, TransposeArguments{copied, call.inputs[0], arguments.a, source_, 1, elements});
    if (usesLibrary) {
      factorByLibrary(call, arguments.a, entries);
      arguments.extent = call.extent(batch_.size() * work_.size);
      call.launch(checkDiagonals_, arguments);
    } else {
      call.launch(factorEach_, arguments);
    }
    arguments.extent = live;
    call.launch(finish_, arguments);
  }

 private:
  /// Read by columns, a row-major lower triangle is the upper one of the conjugate matrix, whose upper factor
  /// is in turn the row-major lower factor.
  void factorByLibrary(const Call& call, Pointer factors, int64_t entries) const {
    const Solvers solvers(call.backend(), work_.dtype);
    Pointer info = call.scratch + info_;
    if (list_)
      return solvers.factorCholeskyBatch(work_.size, list_->write(call, factors, entries), info, entries);
    for (int64_t entry = 0; entry < entries; ++entry)
      solvers.factorCholesky(work_.size, factors + entry * matrixBytes_, info + 4 * entry);
  }

  CholeskyWork work_;
  BatchMap batch_;
  Broadcast source_;
  int64_t matrixBytes_;
  KernelId copy_, finish_, factorEach_ = 0, checkDiagonals_ = 0;
  uint64_t info_;
  std::optional<uint64_t> factors_;
  std::optional<MatrixList> list_;
};

}  // namespace

StepPtr makeStep(const LuWork& work, const Site& site) { return std::make_unique<LuStep>(work, site); }

StepPtr makeStep(const DeterminantWork& work, const Site& site) {
  if (work.cofactors) return std::make_unique<CofactorStep>(work, site);
  return std::make_unique<DeterminantStep>(work, site);
}

StepPtr makeStep(const CholeskyWork& work, const Site& site) {
  return std::make_unique<CholeskyStep>(work, site);
}

}  // namespace gyre::core::cuda
