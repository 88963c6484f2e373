#include <tuple>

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

class SolveStep final : public GpuStep {
 public:
  SolveStep(const SolveWork& work, const Site& site)
      : work_(work),
        batch_(work.batch),
        sideMap_(broadcastOf(work.batch, 1)),
        matrixBytes_(work.size * work.size * bytesOf(work.dtype)),
        sideBytes_(work.size * work.columns * bytesOf(work.dtype)),
        transpose_(site.kernel("TransposeArguments", "transpose", typeName(work.dtype))),
        factors_(reserve(matrixBytes_)),
        sides_(reserve(batch_.size() * sideBytes_)),
        pivots_(reserve(8 * work.size)),
        info_(reserve(4)) {
    note = "cuSOLVER";
    usesLibrary = true;
    if (work.given != Given::matrix)
      arrange_ = site.kernel("SystemArguments", "arrangeFactors", typeName(work.dtype));
    if (site.task.lanes) whyNoGraph = kNeedsLaneCount;
  }

  void prepare(Backend& backend, CaptureNeeds& needs) const override {
    backend.solver();
    if (!arrange_) luWorkspaceSize(backend, work_.dtype, work_.size, work_.size).addTo(needs);
  }

  void enqueue(const Call& call) const override {
    const int64_t entries = batch_.entries(call.awaitLanes());
    if (entries * sideBytes_ == 0) return;
    const auto [handle, params] = call.backend().solver();
    const cudaDataType type = libraryTypeOf(work_.dtype);
    const cublasOperation_t operation = work_.form.lower != work_.form.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    const int64_t size = work_.size;
    Pointer sides = call.scratch + sides_;

    call.launch(transpose_, transposition(call.inputs[1], sides, entries, size, work_.columns, sideMap_));
    // Column by column, the sides of neighbouring entries that share a matrix are one wider system.
    for (int64_t begin = 0, end = 0; begin < entries; begin = end) {
      while (end < entries && matrixOf(call, end) == matrixOf(call, begin)) ++end;
      writeFactors(call, begin);
      check(call.backend().gpu.api().cusolver().getrs(
                handle, params, operation, size, (end - begin) * work_.columns, type, call.scratch + factors_,
                size, reinterpret_cast<int64_t*>(call.scratch + pivots_), type, sides + begin * sideBytes_,
                size, reinterpret_cast<int*>(call.scratch + info_)),
            "cusolverDnXgetrs");
    }
    call.launch(transpose_, transposition(sides, call.outputs[0], entries, work_.columns, size));
  }

 private:
  /// An entry's matrix, and its pivots if it has any.
  std::pair<Pointer, Pointer> matrixOf(const Call& call, int64_t entry) const {
    return {
        call.inputs[0] + batch_.entryOf(0, entry) * matrixBytes_,
        work_.given == Given::factors ? call.inputs[2] + 4 * batch_.entryOf(2, entry) * work_.size : nullptr};
  }

  void writeFactors(const Call& call, int64_t entry) const {
    const int64_t size = work_.size;
    SystemArguments arguments = argumentsOf(work_);
    arguments.extent = {nullptr, 1, size * size};
    std::tie(arguments.a, arguments.pivots) = matrixOf(call, entry);
    arguments.result = call.scratch + factors_;
    arguments.libraryPivots = call.scratch + pivots_;
    if (arrange_) return call.launch(*arrange_, arguments);
    call.launch(transpose_, transposition(arguments.a, arguments.result, 1, size, size));
    factorLuByLibrary(call.backend(), work_.dtype, size, size, arguments.result, arguments.libraryPivots,
                      call.scratch + info_);
  }

  SolveWork work_;
  BatchMap batch_;
  Broadcast sideMap_;
  int64_t matrixBytes_, sideBytes_;
  KernelId transpose_;
  std::optional<KernelId> arrange_;
  uint64_t factors_, sides_, pivots_, info_;
};

}  // namespace

StepPtr makeStep(const SolveWork& work, const Site& site) {
  const int64_t square = work.size * work.size, entries = entriesOf(work.batch);
  if (work.given != Given::matrix && suitsOneThread(work.size, square, entries))
    return std::make_unique<SmallSubstitutionStep>(work, site);
  if (work.given == Given::matrix && suitsOneThread(work.size, square * (work.size + work.columns), entries))
    return std::make_unique<SmallSolveStep>(work, site);
  return std::make_unique<SolveStep>(work, site);
}

}  // namespace gyre::core::cuda
