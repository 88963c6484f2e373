// Each matrix is copied to the scratch area in double precision, by columns, and scaled by a power of two. A
// library decomposes it there, and kernels give the results Gyre's conventions on their way out.
#include "cuda/host_step.hpp"
#include "cuda/solver_routines.hpp"
#include "cuda/solver_support.hpp"
#include "work/batch_map.hpp"

namespace gyre::core::cuda {
namespace {

constexpr const char* kSolverWaits = "cuSOLVER may wait for the device";

MatrixView viewByRows(Pointer data, int64_t rows, int64_t columns) {
  return {data, rows * columns, columns, 1, false};
}
MatrixView viewByColumns(Pointer data, int64_t rows, int64_t columns) {
  return {data, rows * columns, 1, rows, false};
}
MatrixView adjointView(const MatrixView& view) {
  return {view.data, view.entryStep, view.columnStep, view.rowStep, !view.isConjugated};
}
MatrixView fromColumn(MatrixView view, int64_t column, DType dtype) {
  view.data += column * view.columnStep * bytesOf(dtype);
  return view;
}

class DecompositionStep : public GpuStep {
 public:
  void enqueue(const Call& call) const override {
    // A step that waits anyway can skip the dead lanes of a bucket.
    const int64_t entries = batch_.entries(whyNoGraph ? call.awaitLanes() : call.bucket);
    if (entries == 0) return;
    load(call, entries);
    decompose(call, Solvers(call.backend(), wide_), entries);
  }

 protected:
  /// A wide matrix is taken as its adjoint by `svd`.
  DecompositionStep(const DecompositionWork& work, const Site& site)
      : work_(work),
        batch_(work.batch),
        wide_(widened(work.dtype)),
        wantsVectors_(work.wanted != VectorSet::none),
        takesAdjoint_(work.kind == Decomposition::svd && work.rows < work.columns),
        rows_(takesAdjoint_ ? work.columns : work.rows),
        columns_(takesAdjoint_ ? work.rows : work.columns),
        size_(std::min(rows_, columns_)),
        matrices_(reserveEach(rows_ * columns_, wide_)),
        // Scaling a column changes only that column of R.
        scales_(work.kind == Decomposition::qr ? std::max<int64_t>(columns_, 1) : 1),
        largest_(reserveEach(scales_, DType::float64)),
        unusable_(reserveEach(1, DType::int32)),
        info_(reserveEach(1, DType::int32)),
        clear_(site.kernel("StagingArguments", "clearRecords")),
        measure_(site.kernel("StagingArguments", "measureMatrices", typeName(work.dtype))),
        load_(site.kernel("StagingArguments", "loadMatrices",
                          text(typeName(work.dtype), ", ", typeName(wide_)))) {
    note = "cuSOLVER";
    usesLibrary = true;
    whyNoGraph = kSolverWaits;
  }

  /// Of the first `entries` matrices, with the results of the live ones stored.
  virtual void decompose(const Call& call, const Solvers& solvers, int64_t entries) const = 0;

  /// So many elements for each matrix.
  struct Area {
    uint64_t offset = 0;
    int64_t entryBytes = 0;

    Pointer at(const Call& call, int64_t entry = 0) const {
      return call.scratch + offset + entry * entryBytes;
    }
  };
  Area reserveEach(int64_t elements, DType dtype) {
    return {reserve(batch_.size() * elements * bytesOf(dtype)), elements * bytesOf(dtype)};
  }

  static KernelId storeKernel(const Site& site, DType dtype) {
    return site.kernel("StagingArguments", "storeResults",
                       text(typeName(widened(dtype)), ", ", typeName(dtype)));
  }
  void store(const Call& call, KernelId kernel, StagingArguments arguments) const {
    arguments.extent = call.extent(batch_.size() * arguments.rows * arguments.columns);
    arguments.records = records(call);
    call.launch(kernel, arguments);
  }
  void storeValues(const Call& call, KernelId kernel, const Area& values, Pointer output) const {
    store(call, kernel,
          {.from = viewByRows(values.at(call), 1, size_),
           .to = viewByRows(output, 1, size_),
           .rows = 1,
           .columns = size_,
           .isScaled = true});
  }

  MatrixView square(const Call& call, const Area& area) const {
    return viewByColumns(area.at(call), size_, size_);
  }
  VectorArguments squareOfVectors(const MatrixView& vectors, int64_t entries) const {
    return {.extent = {nullptr, entries, size_},
            .vectors = vectors,
            .length = size_,
            .count = size_,
            .numberCount = size_,
            .pivotBias = kPivotBias};
  }
  bool suitsJacobi() const { return size_ <= Solvers::kLargestJacobi && batch_.size() > 1; }
  Pointer infoOf(const Call& call, int64_t entry = 0) const { return info_.at(call, entry); }

  DecompositionWork work_;
  BatchMap batch_;
  DType wide_;
  bool wantsVectors_, takesAdjoint_;
  int64_t rows_, columns_, size_;
  Area matrices_;

 private:
  MatrixRecords records(const Call& call) const {
    // Balancing needs the entries that a scaling to 1 would flush to zero.
    constexpr int kSummableExponent = 400;
    return {largest_.at(call), unusable_.at(call), info_.at(call), scales_,
            work_.kind == Decomposition::eig ? kSummableExponent : 0};
  }

  void load(const Call& call, int64_t entries) const {
    const MatrixView input = viewByRows(call.inputs[0], work_.rows, work_.columns);
    StagingArguments arguments{.extent = {nullptr, entries, scales_},
                               .from = takesAdjoint_ ? adjointView(input) : input,
                               .to = viewByColumns(matrices_.at(call), rows_, columns_),
                               .records = records(call),
                               .rows = rows_,
                               .columns = columns_,
                               .isHermitian = work_.kind == Decomposition::eigh};
    call.launch(clear_, arguments);
    arguments.extent.perLane = divideUp(rows_, StagingArguments::kRun) * columns_;
    call.launch(measure_, arguments);
    arguments.extent.perLane = rows_ * columns_;
    call.launch(load_, arguments);
  }

  int64_t scales_;
  Area largest_, unusable_, info_;
  KernelId clear_, measure_, load_;
};

/// A step that may begin with a QR of its matrices.
class ReflectingStep : public DecompositionStep {
 protected:
  ReflectingStep(const DecompositionWork& work, const Site& site, bool reflects)
      : DecompositionStep(work, site),
        basisSize_(!wantsVectors_                       ? 0
                   : work.wanted == VectorSet::complete ? rows_
                                                        : size_),
        store_(storeKernel(site, work.dtype)) {
    if (!reflects) return;
    copy_ = site.kernel("StagingArguments", "copyMatrices", typeName(wide_));
    coefficients_ = reserveEach(size_, wide_);
    basis_ = reserveEach(rows_ * basisSize_, wide_);
    constexpr int64_t kLargestLone = 32;
    const int64_t longer = std::max(rows_, columns_);
    if (size_ == 0 || longer <= kLargestLone || suitsBatchedRoutine(longer, batch_.size())) {
      const int64_t listBytes = MatrixList::bytesFor(batch_.size());
      batched_.emplace(Batched{{site, reserve(listBytes), matrices_.entryBytes},
                               {site, reserve(listBytes), coefficients_.entryBytes},
                               site.kernel("VectorArguments", "formBasis", typeName(wide_))});
    }
  }

  bool reflectsInOneCall() const { return batched_.has_value(); }
  MatrixView factors(const Call& call) const { return viewByColumns(matrices_.at(call), rows_, columns_); }
  MatrixView basis(const Call& call) const { return viewByColumns(basis_.at(call), rows_, basisSize_); }

  /// Leaves R in the upper triangle of `factors`, and Q in `basis`.
  void reflect(const Call& call, const Solvers& solvers, int64_t entries) const {
    if (batched_) return reflectBatch(call, solvers, entries);
    for (int64_t entry = 0; entry < entries; ++entry)
      solvers.factorQr(rows_, columns_, matrices_.at(call, entry), coefficients_.at(call, entry),
                       infoOf(call, entry));
    if (!wantsVectors_) return;
    call.launch(copy_, StagingArguments{.extent = {nullptr, entries, rows_ * size_},
                                        .from = factors(call),
                                        .to = basis(call),
                                        .rows = rows_,
                                        .columns = size_});
    for (int64_t entry = 0; entry < entries; ++entry)
      solvers.formQ(rows_, basisSize_, size_, basis_.at(call, entry), coefficients_.at(call, entry),
                    infoOf(call, entry));
  }

  int64_t basisSize_;
  KernelId store_, copy_ = 0;

 private:
  struct Batched {
    MatrixList matrices, coefficients;
    KernelId formBasis;  ///< no library has a batched form of this
  };

  void reflectBatch(const Call& call, const Solvers& solvers, int64_t entries) const {
    if (size_ > 0) {
      Pointer list = batched_->matrices.write(call, matrices_.at(call), entries);
      solvers.factorQrBatch(rows_, columns_, list,
                            batched_->coefficients.write(call, coefficients_.at(call), entries), entries);
    }
    call.launch(batched_->formBasis, VectorArguments{.extent = {nullptr, entries, basisSize_},
                                                     .vectors = basis(call),
                                                     .other = factors(call),
                                                     .numbers = coefficients_.at(call),
                                                     .length = rows_,
                                                     .count = basisSize_,
                                                     .numberCount = size_});
  }

  Area coefficients_, basis_;
  std::optional<Batched> batched_;
};

class QrStep final : public ReflectingStep {
 public:
  QrStep(const DecompositionWork& work, const Site& site) : ReflectingStep(work, site, true) {
    if (!reflectsInOneCall()) return;
    note = "cuBLAS, batched";
    whyNoGraph.reset();
    chooseBuckets(site, batch_.size() * rows_ * columns_);
  }

  void prepare(Backend& backend, CaptureNeeds& /*needs*/) const override { backend.blas(); }

 private:
  void decompose(const Call& call, const Solvers& solvers, int64_t entries) const override {
    reflect(call, solvers, entries);
    store(call, store_,
          {.from = basis(call),
           .to = viewByRows(call.outputs[0], rows_, basisSize_),
           .rows = rows_,
           .columns = basisSize_});
    store(call, store_,
          {.from = factors(call),
           .to = viewByRows(call.outputs[1], basisSize_, columns_),
           .rows = basisSize_,
           .columns = columns_,
           .isUpper = true,
           .isScaled = true});
  }
};

/// A tall matrix is decomposed by way of its R. The derivative of a complete U counts on its last columns
/// being those of Q.
class SvdStep final : public ReflectingStep {
 public:
  SvdStep(const DecompositionWork& work, const Site& site)
      : ReflectingStep(work, site, work.rows != work.columns),
        isTall_(rows_ > columns_),
        squares_(isTall_ ? reserveEach(size_ * size_, wide_) : matrices_),
        values_(reserveEach(size_, DType::float64)),
        left_(reserveEach(wantsVectors_ || suitsJacobi() ? size_ * size_ : 0, wide_)),
        right_(reserveEach(wantsVectors_ || suitsJacobi() ? size_ * size_ : 0, wide_)),
        storeValues_(storeKernel(site, realOf(work.dtype))),
        fixPhases_(site.kernel("VectorArguments", "fixPhases", typeName(wide_))) {
    if (suitsJacobi()) note = "cuSOLVER, batched";
  }

 private:
  void decompose(const Call& call, const Solvers& solvers, int64_t entries) const override {
    if (isTall_) {
      reflect(call, solvers, entries);
      call.launch(copy_, StagingArguments{.extent = {nullptr, entries, size_ * size_},
                                          .from = factors(call),
                                          .to = square(call, squares_),
                                          .rows = size_,
                                          .columns = size_,
                                          .isUpper = true});
    }
    if (size_ > 0) decomposeSquares(call, solvers, entries);
    storeValues(call, storeValues_, values_, call.outputs[wantsVectors_ ? 1 : 0]);
    if (wantsVectors_) storeVectors(call, solvers, entries);
  }

  void decomposeSquares(const Call& call, const Solvers& solvers, int64_t entries) const {
    if (suitsJacobi()) {
      return solvers.svdByJacobi(wantsVectors_, size_, squares_.at(call), values_.at(call), left_.at(call),
                                 right_.at(call), infoOf(call), entries);
    }
    for (int64_t entry = 0; entry < entries; ++entry) {
      solvers.svd(wantsVectors_, size_, squares_.at(call, entry), values_.at(call, entry),
                  left_.at(call, entry), right_.at(call, entry), infoOf(call, entry));
    }
  }

  void storeVectors(const Call& call, const Solvers& solvers, int64_t entries) const {
    const MatrixView v = suitsJacobi() ? square(call, right_) : adjointView(square(call, right_));
    VectorArguments pairs = squareOfVectors(v, entries);
    pairs.other = square(call, left_);
    call.launch(fixPhases_, pairs);
    // The reflectors have been used, so the product takes their place. Read by rows, all three are
    // transposed.
    if (isTall_ && size_ > 0) {
      solvers.multiply({left_.at(call), false, size_ * size_},
                       {basis(call).data, false, basis(call).entryStep}, matrices_.at(call), size_, size_,
                       rows_, entries);
    }
    const MatrixView u = isTall_ ? factors(call) : square(call, left_);

    const auto outputFor = [&](bool isLeft, int64_t length, int64_t count) {
      return isLeft ? viewByRows(call.outputs[0], length, count)
                    : adjointView(viewByRows(call.outputs[2], count, length));
    };
    const MatrixView longSide = outputFor(!takesAdjoint_, rows_, basisSize_);
    store(call, store_,
          {.from = v, .to = outputFor(takesAdjoint_, size_, size_), .rows = size_, .columns = size_});
    store(call, store_, {.from = u, .to = longSide, .rows = rows_, .columns = size_});
    if (basisSize_ == size_) return;
    store(call, store_,
          {.from = fromColumn(basis(call), size_, wide_),
           .to = fromColumn(longSide, size_, work_.dtype),
           .rows = rows_,
           .columns = basisSize_ - size_});
  }

  bool isTall_;
  Area squares_, values_, left_, right_;
  KernelId storeValues_, fixPhases_;
};

class EighStep final : public DecompositionStep {
 public:
  EighStep(const DecompositionWork& work, const Site& site)
      : DecompositionStep(work, site),
        values_(reserveEach(size_, DType::float64)),
        storeValues_(storeKernel(site, realOf(work.dtype))),
        storeVectors_(storeKernel(site, work.dtype)),
        fixPhases_(site.kernel("VectorArguments", "fixPhases", typeName(wide_))) {
    if (suitsJacobi()) note = "cuSOLVER, batched";
  }

 private:
  void decompose(const Call& call, const Solvers& solvers, int64_t entries) const override {
    if (size_ == 0) return;
    if (suitsJacobi()) {
      solvers.eighByJacobi(wantsVectors_, size_, matrices_.at(call), values_.at(call), infoOf(call), entries);
    } else {
      for (int64_t entry = 0; entry < entries; ++entry)
        solvers.eigh(wantsVectors_, size_, matrices_.at(call, entry), values_.at(call, entry),
                     infoOf(call, entry));
    }
    storeValues(call, storeValues_, values_, call.outputs[0]);
    if (!wantsVectors_) return;
    call.launch(fixPhases_, squareOfVectors(square(call, matrices_), entries));
    store(call, storeVectors_,
          {.from = square(call, matrices_),
           .to = viewByRows(call.outputs[1], size_, size_),
           .rows = size_,
           .columns = size_});
  }

  Area values_;
  KernelId storeValues_, storeVectors_, fixPhases_;
};

class EigStep final : public DecompositionStep {
 public:
  EigStep(const DecompositionWork& work, const Site& site)
      : DecompositionStep(work, site),
        values_(reserveEach(size_, DType::complex128)),
        found_(reserveEach(wantsVectors_ ? size_ * size_ : 0, wide_)),
        vectors_(found_),
        store_(storeKernel(site, complexOf(work.dtype))),
        fixPhases_(site.kernel("VectorArguments", "fixPhases", typeName(DType::complex128))),
        onHost_(makeHostStep(site.task, cpu::StandaloneStep(work))) {
    note = "cuSOLVER, if it is that of CUDA 12.6.2 or later";
    if (isComplex(work.dtype) || !wantsVectors_) return;
    unpackPairs_ = site.kernel("VectorArguments", "unpackConjugatePairs");
    vectors_ = reserveEach(size_ * size_, DType::complex128);
  }

  void enqueue(const Call& call) const override {
    if (!Solvers(call.backend(), wide_).hasEig()) return onHost_->enqueue(call);
    DecompositionStep::enqueue(call);
  }

 private:
  void decompose(const Call& call, const Solvers& solvers, int64_t entries) const override {
    if (size_ == 0) return;
    for (int64_t entry = 0; entry < entries; ++entry) {
      solvers.eig(wantsVectors_, size_, matrices_.at(call, entry), values_.at(call, entry),
                  found_.at(call, entry), infoOf(call, entry));
    }
    storeValues(call, store_, values_, call.outputs[0]);
    if (!wantsVectors_) return;
    VectorArguments vectors = squareOfVectors(square(call, vectors_), entries);
    if (unpackPairs_) {
      VectorArguments packed = vectors;
      packed.other = square(call, found_);
      packed.numbers = values_.at(call);
      call.launch(*unpackPairs_, packed);
    }
    vectors.normalises = true;
    call.launch(fixPhases_, vectors);
    store(call, store_,
          {.from = vectors.vectors,
           .to = viewByRows(call.outputs[1], size_, size_),
           .rows = size_,
           .columns = size_});
  }

  Area values_, found_, vectors_;
  KernelId store_, fixPhases_;
  std::optional<KernelId> unpackPairs_;
  StepPtr onHost_;
};

}  // namespace

StepPtr makeStep(const DecompositionWork& work, const Site& site) {
  switch (work.kind) {
    case Decomposition::qr:
      return std::make_unique<QrStep>(work, site);
    case Decomposition::eigh:
      return std::make_unique<EighStep>(work, site);
    case Decomposition::svd:
      return std::make_unique<SvdStep>(work, site);
    case Decomposition::eig:
      return std::make_unique<EigStep>(work, site);
  }
  failInternally("an unknown decomposition");
}

}  // namespace gyre::core::cuda
