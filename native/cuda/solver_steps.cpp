#include <tuple>

#include "cuda/solver_routines.hpp"
#include "cuda/solver_support.hpp"
#include "work/batch_map.hpp"

namespace gyre::core::cuda {
namespace {

using Given = SolveWork::Given;

SystemArguments argumentsOf(const SolveWork& work) {
  return {.aMap = broadcastOf(work.batch, 0),
          .bMap = broadcastOf(work.batch, 1),
          .pivotMap = broadcastOf(work.batch, work.given == Given::factors ? 2 : 0),
          .rows = work.size,
          .columns = work.columns,
          .lower = work.form.lower,
          .transposed = work.form.transposed,
          .unitDiagonal = work.form.unitDiagonal};
}

class SmallSolveStep final : public GpuStep {
 public:
  SmallSolveStep(const SolveWork& work, const Site& site)
      : shared_{.aMap = broadcastOf(work.batch, 0),
                .bMap = broadcastOf(work.batch, 1),
                .rows = work.size,
                .columns = work.columns,
                .entries = entriesOf(work.batch)},
        kernel_(site.kernel("MatrixArguments", "solveEach", typeName(work.dtype))) {
    reserve(shared_.entries * work.size * work.size * bytesOf(work.dtype));
  }

  void enqueue(const Call& call) const override {
    MatrixArguments arguments = shared_;
    arguments.extent = call.extent(shared_.entries);
    arguments.a = call.inputs[0];
    arguments.b = call.inputs[1];
    arguments.result = call.outputs[0];
    arguments.scratch = call.scratch;
    call.launch(kernel_, arguments);
  }

 private:
  MatrixArguments shared_;
  KernelId kernel_;
};

class SmallSubstitutionStep final : public GpuStep {
 public:
  SmallSubstitutionStep(const SolveWork& work, const Site& site)
      : shared_(argumentsOf(work)),
        hasPivots_(work.given == Given::factors),
        sides_(entriesOf(work.batch) * work.columns),
        kernel_(site.kernel("SystemArguments", "substituteEach", typeName(work.dtype))) {}

  void enqueue(const Call& call) const override {
    SystemArguments arguments = shared_;
    arguments.extent = call.extent(sides_);
    arguments.a = call.inputs[0];
    arguments.b = call.inputs[1];
    if (hasPivots_) arguments.pivots = call.inputs[2];
    arguments.result = call.outputs[0];
    call.launch(kernel_, arguments);
  }

 private:
  SystemArguments shared_;
  bool hasPivots_;
  int64_t sides_;
  KernelId kernel_;
};

/// The libraries solve in place and by columns, so the sides pass through the scratch area. That also spares
/// a bucket's dead lanes.
class LibrarySolveStep : public GpuStep {
 public:
  void enqueue(const Call& call) const final {
    const int64_t entries = batch_.entries(call.bucket);
    if (entries * sideBytes_ == 0) return;
    Pointer sides = call.scratch + sides_;
    call.launch(transpose_,
                transposition(call.inputs[1], sides, entries, work_.size, work_.columns, sideMap_));
    solve(call, sides, entries);
    call.launch(transpose_, forLiveLanes(call, transposition(sides, call.outputs[0], batch_.size(),
                                                             work_.columns, work_.size)));
  }

 protected:
  LibrarySolveStep(const SolveWork& work, const Site& site)
      : work_(work),
        batch_(work.batch),
        matrixBytes_(work.size * work.size * bytesOf(work.dtype)),
        sideBytes_(work.size * work.columns * bytesOf(work.dtype)),
        transpose_(site.kernel("TransposeArguments", "transpose", typeName(work.dtype))),
        sideMap_(broadcastOf(work.batch, 1)),
        sides_(reserve(batch_.size() * sideBytes_)) {
    usesLibrary = true;
    chooseBuckets(site, batch_.size() * work.size * (work.size + work.columns));
  }

  virtual void solve(const Call& call, Pointer sides, int64_t entries) const = 0;

  SolveWork work_;
  BatchMap batch_;
  int64_t matrixBytes_, sideBytes_;
  KernelId transpose_;

 private:
  Broadcast sideMap_;
  uint64_t sides_;
};

/// Takes one matrix at a time.
class SolveInTurnStep final : public LibrarySolveStep {
 public:
  SolveInTurnStep(const SolveWork& work, const Site& site)
      : LibrarySolveStep(work, site),
        factors_(reserve(matrixBytes_)),
        pivots_(reserve(8 * work.size)),
        info_(reserve(4)) {
    note = "cuSOLVER";
    if (work.given == Given::matrix) {
      boundPivots_ = site.kernel("PivotArguments", "movePivots", "Long, Long");
    } else {
      arrange_ = site.kernel("SystemArguments", "arrangeFactors", typeName(work.dtype));
    }
  }

  void prepare(Backend& backend, CaptureNeeds& needs) const override {
    backend.solver();
    if (!arrange_) Solvers(backend, work_.dtype).luWorkspace(work_.size, work_.size).addTo(needs);
  }

 private:
  void solve(const Call& call, Pointer sides, int64_t entries) const override {
    const Solvers solvers(call.backend(), work_.dtype);
    // Column by column, the sides of neighbouring entries that share a matrix are one wider system.
    for (int64_t begin = 0, end = 0; begin < entries; begin = end) {
      while (end < entries && matrixOf(call, end) == matrixOf(call, begin)) ++end;
      writeFactors(call, solvers, begin);
      solvers.solveLu(work_.form.lower != work_.form.transposed, work_.size, (end - begin) * work_.columns,
                      call.scratch + factors_, call.scratch + pivots_, sides + begin * sideBytes_,
                      call.scratch + info_);
    }
  }

  /// An entry's matrix, and its pivots if it has any.
  std::pair<Pointer, Pointer> matrixOf(const Call& call, int64_t entry) const {
    return {
        call.inputs[0] + batch_.entryOf(0, entry) * matrixBytes_,
        work_.given == Given::factors ? call.inputs[2] + 4 * batch_.entryOf(2, entry) * work_.size : nullptr};
  }

  void writeFactors(const Call& call, const Solvers& solvers, int64_t entry) const {
    const int64_t size = work_.size;
    SystemArguments arguments = argumentsOf(work_);
    arguments.extent = {nullptr, 1, size * size};
    std::tie(arguments.a, arguments.pivots) = matrixOf(call, entry);
    arguments.result = call.scratch + factors_;
    arguments.libraryPivots = call.scratch + pivots_;
    if (arrange_) return call.launch(*arrange_, arguments);
    call.launch(transpose_, transposition(arguments.a, arguments.result, 1, size, size));
    solvers.factorLu(size, size, arguments.result, arguments.libraryPivots, call.scratch + info_);
    // cuSOLVER promises no pivots for a matrix that holds NaN, and would follow any.
    call.launch(boundPivots_, PivotArguments{.extent = {nullptr, 1, size},
                                             .from = arguments.libraryPivots,
                                             .to = arguments.libraryPivots,
                                             .source = kEachEntry,
                                             .count = size,
                                             .rows = size,
                                             .fromBase = 1,
                                             .toBase = 1});
  }

  std::optional<KernelId> arrange_;
  KernelId boundPivots_ = 0;
  uint64_t factors_, pivots_, info_;
};

/// A matrix that is broadcast is factored once, and listed for each entry that uses it.
class BatchedSolveStep final : public LibrarySolveStep {
 public:
  BatchedSolveStep(const SolveWork& work, const Site& site)
      : LibrarySolveStep(work, site),
        matrixMap_(broadcastOf(work.batch, 0)),
        matrixList_(site, reserve(MatrixList::bytesFor(batch_.size())), matrixBytes_),
        sideList_(site, reserve(MatrixList::bytesFor(batch_.size())), sideBytes_) {
    note = "cuBLAS, batched";
    if (work.given == Given::triangle) return;
    const int64_t matrices = matricesOf(batch_.size());
    movePivots_ = site.kernel("PivotArguments", "movePivots", "int");
    factors_ = reserve(matrices * matrixBytes_);
    listedPivots_ = reserve(4 * batch_.size() * work.size);
    if (work.given == Given::factors) return;
    pivots_ = reserve(4 * matrices * work.size);
    info_ = reserve(4 * matrices);
  }

  void prepare(Backend& backend, CaptureNeeds& /*needs*/) const override { backend.blas(); }

 private:
  /// How many matrices the entries of some whole lanes use.
  int64_t matricesOf(int64_t entries) const { return batch_.entryOf(0, entries - 1) + 1; }

  void solve(const Call& call, Pointer sides, int64_t entries) const override {
    const Solvers solvers(call.backend(), work_.dtype);
    const int64_t size = work_.size;
    Pointer sideList = sideList_.write(call, sides, entries);
    if (work_.given == Given::triangle) {
      // Read by columns, each matrix is its own transpose.
      const TriangleForm form{!work_.form.lower, !work_.form.transposed, work_.form.unitDiagonal};
      return solvers.solveTriangles(form, size, work_.columns,
                                    matrixList_.write(call, call.inputs[0], entries, matrixMap_), sideList,
                                    entries);
    }
    const int64_t matrices = matricesOf(entries);
    Pointer factors = call.scratch + factors_;
    call.launch(transpose_, transposition(call.inputs[0], factors, matrices, size, size));
    PivotArguments pivots{.extent = {nullptr, entries, size},
                          .to = call.scratch + listedPivots_,
                          .count = size,
                          .rows = size,
                          .toBase = 1};
    if (work_.given == Given::factors) {
      pivots.from = call.inputs[2];
      pivots.source = broadcastOf(work_.batch, 2);
    } else {
      pivots.from = call.scratch + pivots_;
      pivots.source = matrixMap_;
      pivots.fromBase = 1;
      solvers.factorLuBatch(size, matrixList_.write(call, factors, matrices), pivots.from,
                            call.scratch + info_, matrices);
    }
    call.launch(movePivots_, pivots);
    solvers.solveLuBatch(work_.form.transposed, size, work_.columns,
                         matrixList_.write(call, factors, entries, matrixMap_), pivots.to, sideList, entries);
  }

  Broadcast matrixMap_;
  MatrixList matrixList_, sideList_;
  KernelId movePivots_ = 0;
  uint64_t factors_ = 0, pivots_ = 0, listedPivots_ = 0, info_ = 0;
};

/// How many runs of neighbouring entries share a matrix and its pivots.
int64_t runsOfSystems(const SolveWork& work) {
  const BatchMap batch(work.batch);
  int64_t runs = 1;
  for (const size_t operand : {0, work.given == Given::factors ? 2 : 0}) {
    for (const BatchMap::Span& span : batch.spans(operand))
      runs = std::max(runs, batch.size() / std::max<int64_t>(span.divisor, 1));
  }
  return runs;
}

}  // namespace

StepPtr makeStep(const SolveWork& work, const Site& site) {
  const int64_t square = work.size * work.size, entries = entriesOf(work.batch);
  if (work.given != Given::matrix && suitsOneThread(work.size, square, entries))
    return std::make_unique<SmallSubstitutionStep>(work, site);
  if (work.given == Given::matrix && suitsOneThread(work.size, square * (work.size + work.columns), entries))
    return std::make_unique<SmallSolveStep>(work, site);
  if (suitsBatchedRoutine(work.size, runsOfSystems(work)))
    return std::make_unique<BatchedSolveStep>(work, site);
  return std::make_unique<SolveInTurnStep>(work, site);
}

}  // namespace gyre::core::cuda
