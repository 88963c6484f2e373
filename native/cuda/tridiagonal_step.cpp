#include "cuda/step.hpp"

namespace gyre::core::cuda {
namespace {

class TridiagonalStep final : public GpuStep {
 public:
  TridiagonalStep(const TridiagonalWork& work, const Site& site)
      : shared_{.belowMap = broadcastOf(work.batch, 0),
                .middleMap = broadcastOf(work.batch, 1),
                .aboveMap = broadcastOf(work.batch, 2),
                .bMap = broadcastOf(work.batch, 3),
                .size = work.size,
                .columns = work.columns,
                .sides = work.size == 0 ? 0 : entriesOf(work.batch) * work.columns},
        kernel_(site.kernel("TridiagonalArguments", "solveTridiagonal", typeName(work.dtype))) {
    reserve(3 * shared_.sides * work.size * bytesOf(work.dtype));
  }

  void enqueue(const Call& call) const override {
    TridiagonalArguments arguments = shared_;
    arguments.extent = call.extent(shared_.sides);
    arguments.below = call.inputs[0];
    arguments.middle = call.inputs[1];
    arguments.above = call.inputs[2];
    arguments.b = call.inputs[3];
    arguments.result = call.outputs[0];
    arguments.scratch = call.scratch;
    call.launch(kernel_, arguments);
  }

 private:
  TridiagonalArguments shared_;
  KernelId kernel_;
};

}  // namespace

StepPtr makeStep(const TridiagonalWork& work, const Site& site) {
  return std::make_unique<TridiagonalStep>(work, site);
}

}  // namespace gyre::core::cuda
