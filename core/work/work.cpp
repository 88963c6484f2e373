#include "work/work.hpp"

namespace gyre::core {
namespace {

struct KernelKind {
  const Kernel& kernel;

  std::optional<int64_t> leadingSize() const { return firstOf(kernel.shape); }
  /// A loop's trips are not known here, and are counted as it runs.
  double elementCost() const {
    return kernel.isLoop ? 0 : kInstructionCost * static_cast<double>(kernel.code.size());
  }
  std::string description() const {
    const char* kind =
        kernel.isLoop ? "loop kernel" : (kernel.reducedEnd > kernel.reducedBegin ? "reduction" : "kernel");
    return text(kind, " ", Shape::of(kernel.shape));
  }
};

struct TransformKind {
  const fft::Problem& problem;

  std::optional<int64_t> leadingSize() const { return firstOf(problem.shape); }
  double elementCost() const { return kFftElementCost; }
  std::string description() const {
    const DType real = problem.doublePrecision ? DType::float64 : DType::float32;
    return text(nameOf(problem.kind), " ",
                Type{isReal(problem.kind) ? real : complexOf(real), Shape::of(problem.shape)}, " over axes ",
                Shape(problem.axes.begin(), problem.axes.end()));
  }
};

KernelKind kindOf(const Kernel& kernel) { return {kernel}; }
TransformKind kindOf(const fft::Problem& problem) { return {problem}; }

template <class W>
const W& kindOf(const W& work) {
  static_assert(WorkKind<W>, "a kind of Work needs leadingSize, elementCost and description");
  return work;
}

}  // namespace

std::optional<int64_t> leadingSizeOf(const Work& work) {
  return std::visit([](const auto& each) { return kindOf(each).leadingSize(); }, work);
}

bool canPause(const Work& work) {
  if (const auto* kernel = std::get_if<Kernel>(&work)) return kernel->isLoop;
  const auto* routine = std::get_if<RoutineWork>(&work);
  return routine != nullptr && routine->pauses;
}

double elementCostOf(const Work& work) {
  return std::visit([](const auto& each) { return kindOf(each).elementCost(); }, work);
}

std::string descriptionOf(const Work& work) {
  return std::visit([](const auto& each) { return kindOf(each).description(); }, work);
}

}  // namespace gyre::core
