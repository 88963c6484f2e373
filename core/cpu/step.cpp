#include "cpu/step.hpp"

#include <limits>

namespace gyre::core::cpu {
namespace {

int64_t itemsPerTask(int64_t cost) { return kTaskCost / std::clamp<int64_t>(cost, 1, kTaskCost); }

template <class T, size_t kParts>
void addNumbers(std::byte* target, const std::byte* source, size_t count) {
  auto* sums = reinterpret_cast<T*>(target);
  const auto* terms = reinterpret_cast<const T*>(source);
  for (size_t index = 0; index < count * kParts; ++index) sums[index] += terms[index];
}

void addBooleans(std::byte* target, const std::byte* source, size_t count) {
  for (size_t index = 0; index < count; ++index) target[index] |= source[index];
}

}  // namespace

/// The declaration within it stands for one of each kind's `makeStep`, so that no list of them is kept.
template <class W>
StepPtr makeStepOfKind(const W& work) {
  StepPtr makeStep(const W& work);
  return makeStep(work);
}

StepPtr stepFor(const Work& work, fft::Engine engine, std::vector<int64_t>& tapeGroups) {
  return std::visit(
      [&]<class W>(const W& each) -> StepPtr {
        if constexpr (std::is_same_v<W, Kernel> || std::is_same_v<W, RoutineWork>) {
          failInternally("a kernel or a routine has no step");
        } else if constexpr (std::is_same_v<W, fft::Problem>) {
          return makeStep(each, engine);
        } else if constexpr (std::is_same_v<W, NewTapesWork>) {
          tapeGroups.push_back(each.count);
          return makeStep(each, tapeGroups.size() - 1);
        } else {
          return makeStepOfKind(each);
        }
      },
      work);
}

size_t scratchSize(uint64_t bytes) {
  constexpr uint64_t kMask = Buffer::kAlignment - 1;
  return static_cast<size_t>(std::min<uint64_t>(bytes + kMask, std::numeric_limits<size_t>::max()) & ~kMask);
}

void parallelFor(Workers& workers, int64_t count, int64_t cost,
                 FunctionRef<void(int64_t, int64_t, size_t)> part) {
  if (count <= 1 || cost <= kTaskCost / count) return part(0, count, 0);
  const int64_t items = itemsPerTask(cost);
  workers.run(static_cast<size_t>((count + items - 1) / items), [&](size_t task, size_t worker) {
    const int64_t begin = static_cast<int64_t>(task) * items;
    part(begin, std::min(count, begin + items), worker);
  });
}

size_t workersFor(size_t workers, int64_t count, int64_t cost) {
  return count <= itemsPerTask(cost) ? 1 : workers;
}

AddElements adderFor(DType dtype) {
  switch (dtype) {
    case DType::boolean:
      return addBooleans;
    case DType::float32:
      return addNumbers<float, 1>;
    case DType::float64:
      return addNumbers<double, 1>;
    case DType::complex64:
      return addNumbers<float, 2>;
    case DType::complex128:
      return addNumbers<double, 2>;
    case DType::int32:
    case DType::uint32:
    case DType::tape:
      return addNumbers<uint32_t, 1>;
  }
  failInternally("a type has no sum");
}

}  // namespace gyre::core::cpu
