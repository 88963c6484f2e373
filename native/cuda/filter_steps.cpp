#include "cuda/device/signal_arguments.cuh"
#include "cuda/step.hpp"

namespace gyre::core::cuda {
namespace {

/// Up to this order a section is held in registers.
int64_t compiledOrderOf(const Cascade& cascade) {
  return cascade.order <= (isComplex(cascade.dtype) ? 2 : 8) ? cascade.order : 0;
}

class CascadeStep : public GpuStep {
 protected:
  explicit CascadeStep(const Cascade& cascade) : entries_(entriesOf(cascade.batch)) {
    shared_.length = cascade.length;
    shared_.sections = cascade.sections;
    shared_.order = cascade.order;
    shared_.blockLength = cascade.blockLength;
    for (size_t input = 0; input < std::min(cascade.batch.operands.size(), kInputs.size()); ++input)
      (shared_.*kInputs[input]).map = broadcastOf(cascade.batch, input);
  }

  FilterArguments argumentsFor(const Call& call, size_t inputs, int64_t itemsPerEntry) const {
    FilterArguments arguments = shared_;
    arguments.extent = call.extent(entries_ * itemsPerEntry);
    for (size_t input = 0; input < inputs; ++input) (arguments.*kInputs[input]).data = call.inputs[input];
    return arguments;
  }

  static constexpr std::array kInputs{&FilterArguments::coefficients, &FilterArguments::state,
                                      &FilterArguments::signal, &FilterArguments::original,
                                      &FilterArguments::checkpoints};
  FilterArguments shared_{};
  int64_t entries_;
};

class FilterStep final : public CascadeStep {
 public:
  FilterStep(const FilterWork& work, const Site& site)
      : CascadeStep(work), itemsPerEntry_(work.recursive ? 1 : work.length + work.order), saves_(work.saves) {
    const char* type = typeName(work.dtype);
    const int together = isFloat(work.dtype) && work.order == 2 ? 4 : 1;
    kernel_ = work.recursive ? site.kernel("FilterArguments", "filterRecursively",
                                           text(type, ", ", compiledOrderOf(work), ", ", together))
                             : site.kernel("FilterArguments", "filterFinitely", type);
    if (work.recursive) note = "CUDA kernel, with a thread for each signal";
  }

  void enqueue(const Call& call) const override {
    FilterArguments arguments = argumentsFor(call, 3, itemsPerEntry_);
    arguments.newSignal = call.outputs[0];
    arguments.newState = call.outputs[1];
    if (saves_) arguments.newCheckpoints = call.outputs[2];
    call.launch(kernel_, arguments);
  }

 private:
  int64_t itemsPerEntry_;
  bool saves_;
  KernelId kernel_ = 0;
};

class FilterAdjointStep final : public CascadeStep {
 public:
  FilterAdjointStep(const FilterAdjointWork& work, const Site& site)
      : CascadeStep(work), bySignal_(work.bySignal), byCoefficients_(work.byCoefficients) {
    const DType wide = widened(work.dtype);
    kernel_ = site.kernel("FilterArguments", "pullBackFilter",
                          text(typeName(work.dtype), ", ", typeName(wide), ", ", compiledOrderOf(work)));
    note = "CUDA kernel, with a thread for each signal";
    const int64_t rows = byCoefficients_ ? work.sections + 2 : 1;
    reserve(entries_ * (rows * work.blockLength + work.sections * work.order) * bytesOf(work.dtype));
    totals_ = reserve(byCoefficients_ ? entries_ * work.sections * work.width() * bytesOf(wide) : 0);
  }

  void enqueue(const Call& call) const override {
    FilterArguments arguments = argumentsFor(call, byCoefficients_ ? 5 : 3, 1);
    arguments.newState = call.outputs[0];
    if (bySignal_) arguments.newSignal = call.outputs[1];
    if (byCoefficients_) arguments.newCoefficients = call.outputs[bySignal_ ? 2 : 1];
    arguments.replayed = call.scratch;
    arguments.totals = call.scratch + totals_;
    call.launch(kernel_, arguments);
  }

 private:
  bool bySignal_, byCoefficients_;
  KernelId kernel_ = 0;
  uint64_t totals_ = 0;
};

}  // namespace

StepPtr makeStep(const FilterWork& work, const Site& site) {
  return std::make_unique<FilterStep>(work, site);
}

StepPtr makeStep(const FilterAdjointWork& work, const Site& site) {
  return std::make_unique<FilterAdjointStep>(work, site);
}

}  // namespace gyre::core::cuda
