#include "cuda/solver_support.hpp"
#include "work/batch_map.hpp"

namespace gyre::core::cuda {
namespace {

class LuStep final : public GpuStep {
 public:
  LuStep(const LuWork& work, const Site& site)
      : work_(work),
        batch_(work.batch),
        matrixBytes_(work.rows * work.columns * bytesOf(work.dtype)),
        traceRows_(site.kernel("SystemArguments", "traceRows")) {
    const int64_t longer = std::max(work.rows, work.columns);
    if (work.pivots() == 0 ||
        suitsOneThread(longer, work.rows * work.columns * work.pivots(), batch_.size())) {
      factorEach_ = site.kernel("SystemArguments", "factorLuEach", typeName(work.dtype));
      return;
    }
    note = "cuSOLVER";
    usesLibrary = true;
    if (site.task.lanes) whyNoGraph = kNeedsLaneCount;
    transpose_ = site.kernel("TransposeArguments", "transpose", typeName(work.dtype));
    narrowPivots_ = site.kernel("SystemArguments", "narrowPivots");
    factors_ = reserve(matrixBytes_);
    pivots_ = reserve(8 * work.pivots());
    info_ = reserve(4);
  }

  void prepare(Backend& backend, CaptureNeeds& needs) const override {
    if (!factorEach_) luWorkspaceSize(backend, work_.dtype, work_.rows, work_.columns).addTo(needs);
  }

  void enqueue(const Call& call) const override {
    SystemArguments arguments{.extent = call.extent(batch_.size()),
                              .a = call.inputs[0],
                              .result = call.outputs[0],
                              .pivots = call.outputs[1],
                              .aMap = broadcastOf(work_.batch, 0),
                              .rows = work_.rows,
                              .columns = work_.columns};
    if (factorEach_) {
      call.launch(*factorEach_, arguments);
    } else {
      factorByLibrary(call, arguments);
    }
    arguments.extent = call.extent(batch_.size() * work_.rows);
    arguments.result = call.outputs[2];
    call.launch(traceRows_, arguments);
  }

 private:
  void factorByLibrary(const Call& call, SystemArguments arguments) const {
    const int64_t entries = batch_.entries(call.awaitLanes());
    const int64_t rows = work_.rows, columns = work_.columns;
    Pointer factors = call.scratch + factors_;
    arguments.extent = {nullptr, 1, work_.pivots()};
    arguments.libraryPivots = call.scratch + pivots_;
    for (int64_t entry = 0; entry < entries; ++entry) {
      call.launch(transpose_, transposition(call.inputs[0] + batch_.entryOf(0, entry) * matrixBytes_, factors,
                                            1, rows, columns));
      factorLuByLibrary(call.backend(), work_.dtype, rows, columns, factors, arguments.libraryPivots,
                        call.scratch + info_);
      call.launch(transpose_,
                  transposition(factors, call.outputs[0] + entry * matrixBytes_, 1, columns, rows));
      arguments.pivots = call.outputs[1] + 4 * entry * work_.pivots();
      call.launch(narrowPivots_, arguments);
    }
  }

  LuWork work_;
  BatchMap batch_;
  int64_t matrixBytes_;
  KernelId traceRows_, transpose_ = 0, narrowPivots_ = 0;
  std::optional<KernelId> factorEach_;
  uint64_t factors_ = 0, pivots_ = 0, info_ = 0;
};

class CholeskyStep final : public GpuStep {
 public:
  CholeskyStep(const CholeskyWork& work, const Site& site)
      : work_(work),
        batch_(work.batch),
        source_(broadcastOf(work.batch, 0)),
        copy_(site.kernel("TransposeArguments", "copyBroadcast", typeName(work.dtype))),
        finish_(site.kernel("MatrixArguments", "finishFactors", typeName(work.dtype))) {
    reserve(4 * batch_.size());
    if (suitsOneThread(work.size, work.size * work.size * work.size, batch_.size())) {
      factorEach_ = site.kernel("MatrixArguments", "factorEach", typeName(work.dtype));
    } else {
      note = "cuSOLVER";
      usesLibrary = true;
      checkDiagonals_ = site.kernel("MatrixArguments", "checkDiagonals", typeName(work.dtype));
      if (site.task.lanes) whyNoGraph = kNeedsLaneCount;
    }
  }

  void prepare(Backend& backend, CaptureNeeds& needs) const override {
    if (!factorEach_) workspaceSize(backend).addTo(needs);
  }

  void enqueue(const Call& call) const override {
    const int64_t elements = work_.size * work_.size;
    const Extent all = call.extent(batch_.size() * elements);
    call.launch(copy_, TransposeArguments{all, call.inputs[0], call.outputs[0], source_, 1, elements});
    MatrixArguments arguments{.extent = call.extent(batch_.size()),
                              .result = call.outputs[0],
                              .scratch = call.scratch,
                              .rows = work_.size};
    if (factorEach_) {
      call.launch(*factorEach_, arguments);
    } else {
      factorByLibrary(call);
      arguments.extent = call.extent(batch_.size() * work_.size);
      call.launch(checkDiagonals_, arguments);
    }
    arguments.extent = all;
    call.launch(finish_, arguments);
  }

 private:
  WorkspaceSize workspaceSize(Backend& backend) const {
    const auto [handle, params] = backend.solver();
    const cudaDataType type = libraryTypeOf(work_.dtype);
    WorkspaceSize bytes;
    check(backend.gpu.api().cusolver().potrfSize(handle, params, CUBLAS_FILL_MODE_UPPER, work_.size, type,
                                                 nullptr, work_.size, type, &bytes.deviceBytes,
                                                 &bytes.hostBytes),
          "cusolverDnXpotrf_bufferSize");
    return bytes;
  }

  /// Read by columns, a row-major lower triangle is the upper one of the conjugate matrix, whose upper factor
  /// is in turn the row-major lower factor.
  void factorByLibrary(const Call& call) const {
    const int64_t entries = batch_.entries(call.awaitLanes());
    const Cusolver& cusolver = call.backend().gpu.api().cusolver();
    const auto [handle, params] = call.backend().solver();
    const cudaDataType type = libraryTypeOf(work_.dtype);
    const int64_t size = work_.size;
    const WorkspaceSize bytes = workspaceSize(call.backend());
    const Workspace workspace(call.backend(), bytes);
    for (int64_t entry = 0; entry < entries; ++entry) {
      check(cusolver.potrf(handle, params, CUBLAS_FILL_MODE_UPPER, size, type,
                           call.outputs[0] + entry * size * size * bytesOf(work_.dtype), size, type,
                           workspace.device(), bytes.deviceBytes, workspace.host(), bytes.hostBytes,
                           reinterpret_cast<int*>(call.scratch) + entry),
            "cusolverDnXpotrf");
    }
  }

  CholeskyWork work_;
  BatchMap batch_;
  Broadcast source_;
  KernelId copy_, finish_, checkDiagonals_ = 0;
  std::optional<KernelId> factorEach_;
};

}  // namespace

StepPtr makeStep(const LuWork& work, const Site& site) { return std::make_unique<LuStep>(work, site); }

StepPtr makeStep(const CholeskyWork& work, const Site& site) {
  return std::make_unique<CholeskyStep>(work, site);
}

}  // namespace gyre::core::cuda
