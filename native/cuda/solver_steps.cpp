// cuSOLVER takes one matrix at a time, so small ones, and large batches of middling ones, get a thread each.
#include "cuda/step.hpp"
#include "work/batch_map.hpp"

namespace gyre::core::cuda {
namespace {

constexpr const char* kNeedsLaneCount = "cuSOLVER needs its lane count on the host";

bool suitsOneThread(int64_t size, int64_t columns, int64_t entries) {
  // The threads work side by side, while cuSOLVER's calls come one after another.
  constexpr int64_t kLargestSize = 64, kWorkPerCall = 2048, kMostCalls = 512;
  const int64_t work = size * size * (size + columns);
  return size <= kLargestSize && work <= kWorkPerCall * std::min(entries, kMostCalls);
}

/// What one cuSOLVER routine asks for. It is known only on a GPU, so it is not part of the scratch area.
struct WorkspaceSize {
  size_t deviceBytes = 0, hostBytes = 0;

  void addTo(CaptureNeeds& needs) const {
    if (hostBytes != 0) fail(ErrorCode::device, "cuSOLVER works on the host, so it cannot be captured");
    needs.workBytes = std::max<uint64_t>(needs.workBytes, deviceBytes);
  }
};

class Workspace {
 public:
  Workspace(Backend& backend, WorkspaceSize size) {
    if (size.hostBytes != 0) {
      host_ = Buffer(size.hostBytes);
      waitForTheRoutine_ = Resource(backend.gpu, [] {});
    }
    device_ = backend.workArea.reserve(size.deviceBytes)->data();
  }

  Pointer device() const { return device_; }
  std::byte* host() const { return host_.data(); }

 private:
  Buffer host_;
  Resource waitForTheRoutine_;
  Pointer device_;
};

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

  bool enqueue(const Call& call) const override {
    MatrixArguments arguments = shared_;
    arguments.extent = call.extent(shared_.entries);
    arguments.a = call.inputs[0];
    arguments.b = call.inputs[1];
    arguments.result = call.outputs[0];
    arguments.scratch = call.scratch;
    call.launch(kernel_, arguments);
    return true;
  }

 private:
  MatrixArguments shared_;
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
    if (site.task.lanes) whyNoGraph = kNeedsLaneCount;
  }

  void prepare(Backend& backend, CaptureNeeds& needs) const override { workspaceSize(backend).addTo(needs); }

  bool enqueue(const Call& call) const override {
    const int64_t entries = batch_.entries(call.awaitLanes());
    if (entries * sideBytes_ == 0) return true;
    const Cusolver& cusolver = call.backend.gpu.api().cusolver();
    const auto [handle, params] = call.backend.solver();
    const cudaDataType type = libraryTypeOf(work_.dtype);
    const int64_t size = work_.size;
    Pointer factors = call.scratch + factors_;
    Pointer sides = call.scratch + sides_;
    auto* pivots = reinterpret_cast<int64_t*>(call.scratch + pivots_);
    // A zero pivot needs no notice: dividing by it gives the infinities or NaN that are promised.
    auto* info = reinterpret_cast<int*>(call.scratch + info_);
    const WorkspaceSize bytes = workspaceSize(call.backend);
    const Workspace workspace(call.backend, bytes);

    call.launch(transpose_, transposition(call.inputs[1], sides, entries, size, work_.columns, sideMap_));
    // Column by column, the sides of neighbouring entries that share a matrix are one wider system.
    for (int64_t begin = 0, end = 0; begin < entries; begin = end) {
      const int64_t matrix = batch_.entryOf(0, begin);
      while (end < entries && batch_.entryOf(0, end) == matrix) ++end;
      call.launch(transpose_, transposition(call.inputs[0] + matrix * matrixBytes_, factors, 1, size, size));
      check(cusolver.getrf(handle, params, size, size, type, factors, size, pivots, type, workspace.device(),
                           bytes.deviceBytes, workspace.host(), bytes.hostBytes, info),
            "cusolverDnXgetrf");
      check(cusolver.getrs(handle, params, CUBLAS_OP_N, size, (end - begin) * work_.columns, type, factors,
                           size, pivots, type, sides + begin * sideBytes_, size, info),
            "cusolverDnXgetrs");
    }
    call.launch(transpose_, transposition(sides, call.outputs[0], entries, work_.columns, size));
    return true;
  }

 private:
  WorkspaceSize workspaceSize(Backend& backend) const {
    const auto [handle, params] = backend.solver();
    const cudaDataType type = libraryTypeOf(work_.dtype);
    WorkspaceSize bytes;
    check(backend.gpu.api().cusolver().getrfSize(handle, params, work_.size, work_.size, type, nullptr,
                                                 work_.size, type, &bytes.deviceBytes, &bytes.hostBytes),
          "cusolverDnXgetrf_bufferSize");
    return bytes;
  }

  SolveWork work_;
  BatchMap batch_;
  Broadcast sideMap_;
  int64_t matrixBytes_, sideBytes_;
  KernelId transpose_;
  uint64_t factors_, sides_, pivots_, info_;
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
    if (suitsOneThread(work.size, 0, batch_.size())) {
      factorEach_ = site.kernel("MatrixArguments", "factorEach", typeName(work.dtype));
    } else {
      note = "cuSOLVER";
      checkDiagonals_ = site.kernel("MatrixArguments", "checkDiagonals", typeName(work.dtype));
      if (site.task.lanes) whyNoGraph = kNeedsLaneCount;
    }
  }

  void prepare(Backend& backend, CaptureNeeds& needs) const override {
    if (!factorEach_) workspaceSize(backend).addTo(needs);
  }

  bool enqueue(const Call& call) const override {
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
    return true;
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
    const Cusolver& cusolver = call.backend.gpu.api().cusolver();
    const auto [handle, params] = call.backend.solver();
    const cudaDataType type = libraryTypeOf(work_.dtype);
    const int64_t size = work_.size;
    const WorkspaceSize bytes = workspaceSize(call.backend);
    const Workspace workspace(call.backend, bytes);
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

StepPtr makeStep(const SolveWork& work, const Site& site) {
  if (suitsOneThread(work.size, work.columns, entriesOf(work.batch)))
    return std::make_unique<SmallSolveStep>(work, site);
  return std::make_unique<SolveStep>(work, site);
}

StepPtr makeStep(const CholeskyWork& work, const Site& site) {
  return std::make_unique<CholeskyStep>(work, site);
}

}  // namespace gyre::core::cuda
