#include "cuda/solver_routines.hpp"
#include "cuda/step.hpp"
#include "work/batch_map.hpp"

namespace gyre::core::cuda {
namespace {

/// Up to this many multiplications for each matrix, a thread for each result is as good as a library.
constexpr int64_t kSmallProduct = 512;
/// About this many multiplications take as long as moving an element.
constexpr int64_t kProductsPerElement = 32;

class SmallMatmulStep final : public GpuStep {
 public:
  SmallMatmulStep(const MatmulWork& work, const Site& site)
      : shared_{.aMap = broadcastOf(work.batch, 0),
                .bMap = broadcastOf(work.batch, 1),
                .rows = work.rows,
                .depth = work.depth,
                .columns = work.columns,
                .transposeA = work.transposeA,
                .transposeB = work.transposeB,
                .entries = entriesOf(work.batch)},
        kernel_(site.kernel("MatrixArguments", "multiply",
                            isInteger(work.dtype) ? "unsigned" : typeName(work.dtype))) {}

  void enqueue(const Call& call) const override {
    MatrixArguments arguments = shared_;
    arguments.extent = call.extent(shared_.entries * shared_.rows * shared_.columns);
    arguments.a = call.inputs[0];
    arguments.b = call.inputs[1];
    arguments.result = call.outputs[0];
    call.launch(kernel_, arguments);
  }

 private:
  MatrixArguments shared_;
  KernelId kernel_;
};

class BlasStep final : public GpuStep {
 public:
  BlasStep(const MatmulWork& work, const Site& site) : work_(work), batch_(work.batch) {
    note = "cuBLAS";
    usesLibrary = true;
    const int64_t results = batch_.size() * work.rows * work.columns;
    chooseBuckets(site, std::max(results, results * work.depth / kProductsPerElement));
    if (site.task.lanes) {
      keepLive_ = site.kernel("CopyArguments", "copy", typeName(work.dtype));
      reserve(results * bytesOf(work.dtype));
    }
    for (size_t operand = 0; operand < 2; ++operand) {
      if (batch_.isWhole(operand) || batch_.isShared(operand)) continue;
      broadcastCopies_[operand] =
          BroadcastCopy{site.kernel("TransposeArguments", "copyBroadcast", typeName(work.dtype)),
                        broadcastOf(work.batch, operand),
                        reserve(batch_.size() * elementsOf(operand) * bytesOf(work.dtype))};
    }
  }

  void prepare(Backend& backend, CaptureNeeds& /*needs*/) const override { backend.blas(); }

  void enqueue(const Call& call) const override {
    const int64_t entries = batch_.entries(call.bucket);
    if (entries == 0) return;
    const Solvers::Factor a = factor(call, 0, work_.transposeA, entries);
    const Solvers::Factor b = factor(call, 1, work_.transposeB, entries);
    const auto& [dtype, batch, rows, depth, columns, transposeA, transposeB] = work_;
    // A bucket's dead lanes must not be written.
    Pointer c = keepLive_ ? call.scratch : call.outputs[0];
    const Solvers solvers(call.backend(), dtype);
    // With one operand shared, a batch of rows or of vectors is a single product.
    if (a.stride != 0 && b.stride == 0 && (!transposeA || rows == 1)) {
      solvers.multiply({a.data, false, 0}, b, c, entries * rows, depth, columns, 1);
    } else if (a.stride == 0 && b.stride != 0 && columns == 1) {
      solvers.multiply({b.data, false, 0}, {a.data, !transposeA, 0}, c, entries, depth, rows, 1);
    } else {
      solvers.multiply(a, b, c, rows, depth, columns, entries);
    }
    if (keepLive_)
      call.launch(*keepLive_, CopyArguments{call.extent(batch_.size() * rows * columns), c, call.outputs[0]});
  }

 private:
  /// One stride cannot follow an operand that is broadcast along only some axes, so it is written out.
  struct BroadcastCopy {
    KernelId kernel;
    Broadcast source;
    uint64_t offset;
  };

  int64_t elementsOf(size_t operand) const {
    return work_.depth * (operand == 0 ? work_.rows : work_.columns);
  }

  Solvers::Factor factor(const Call& call, size_t operand, bool transposed, int64_t entries) const {
    const int64_t elements = elementsOf(operand);
    const std::optional<BroadcastCopy>& copy = broadcastCopies_[operand];
    if (!copy) return {call.inputs[operand], transposed, batch_.isShared(operand) ? 0 : elements};
    Pointer copied = call.scratch + copy->offset;
    call.launch(copy->kernel,
                TransposeArguments{
                    {nullptr, entries, elements}, call.inputs[operand], copied, copy->source, 1, elements});
    return {copied, transposed, elements};
  }

  MatmulWork work_;
  BatchMap batch_;
  std::array<std::optional<BroadcastCopy>, 2> broadcastCopies_;
  std::optional<KernelId> keepLive_;
};

}  // namespace

StepPtr makeStep(const MatmulWork& work, const Site& site) {
  if (!isInexact(work.dtype) || work.rows * work.depth * work.columns <= kSmallProduct) {
    return std::make_unique<SmallMatmulStep>(work, site);
  }
  return std::make_unique<BlasStep>(work, site);
}

}  // namespace gyre::core::cuda
