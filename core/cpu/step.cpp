#include "cpu/step.hpp"

#include <limits>

namespace gyre::core::cpu {
namespace {

int64_t firstSize(const std::vector<int64_t>& shape, int64_t otherwise = 1) {
  return shape.empty() ? otherwise : shape[0];
}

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

int64_t leadingSize(const Work& work) {
  return std::visit(
      []<class W>(const W& each) -> int64_t {
        if constexpr (std::is_base_of_v<Indexing, W>) {
          return firstSize(each.batch.shape, each.leading);
        } else if constexpr (requires { each.batch; }) {
          return firstSize(each.batch.shape);
        } else if constexpr (requires { each.shape; }) {
          return firstSize(each.shape);
        } else if constexpr (requires { each.leading; }) {
          return each.leading;
        } else if constexpr (requires { each.lanes; }) {
          return each.lanes;
        } else {
          return 1;
        }
      },
      work);
}

size_t scratchSize(uint64_t bytes) {
  constexpr uint64_t kMask = Buffer::kAlignment - 1;
  return static_cast<size_t>(std::min<uint64_t>(bytes + kMask, std::numeric_limits<size_t>::max()) & ~kMask);
}

void spread(Workers& workers, int64_t count, int64_t cost, FunctionRef<void(int64_t, int64_t, size_t)> part) {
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
    default:
      return addNumbers<uint32_t, 1>;
  }
}

}  // namespace gyre::core::cpu
