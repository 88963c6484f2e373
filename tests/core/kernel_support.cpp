#include "kernel_support.hpp"

#include <cmath>
#include <cstring>
#include <sstream>
#include <utility>

#ifndef __EMSCRIPTEN__
#include <hwy/targets.h>
#endif

#include "base/error.hpp"
#include "base/memory.hpp"
#include "kernels/opcodes.hpp"

namespace gyre::core::testing {
namespace {

constexpr size_t kMargin = 40;
constexpr std::byte kFiller{0x5a};

template <class Action>
void withStoredType(DType dtype, const Action& action) {
  const DType type = registerType(dtype);
  if (type == DType::boolean) action(uint8_t{});
  if (type == DType::int32) action(int32_t{});
  if (type == DType::uint32) action(uint32_t{});
  if (type == DType::float32) action(float{});
  if (type == DType::float64) action(double{});
}

class BackwardWorkers final : public Workers {
 public:
  BackwardWorkers(size_t count, int& parallelRuns) : count_(count), parallelRuns_(parallelRuns) {}
  size_t count() const override { return count_; }
  void run(size_t tasks, FunctionRef<void(size_t, size_t)> task) override {
    parallelRuns_ += tasks > 1;
    while (tasks-- > 0) task(tasks, tasks % count_);
  }

 private:
  size_t count_;
  int& parallelRuns_;
};

}  // namespace

Array::Array(DType dtype, const std::vector<int64_t>& shape, const std::vector<int64_t>& strides)
    : dtype(dtype) {
  int64_t before = 0, after = 1;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    (strides[axis] < 0 ? before : after) += std::abs(strides[axis]) * std::max<int64_t>(shape[axis] - 1, 0);
  }
  origin = kMargin + static_cast<size_t>(before) * byteSize(dtype);
  bytes.assign(origin + static_cast<size_t>(after) * byteSize(dtype) + kMargin, kFiller);
}

double Array::get(int64_t element, int part) const {
  double result = 0;
  withStoredType(dtype, [&](auto value) {
    const int64_t place = isComplex(dtype) ? 2 * element + part : element;
    std::memcpy(&value, bytes.data() + origin + place * int64_t{sizeof value}, sizeof value);
    result = value;
  });
  return result;
}

void Array::set(int64_t element, int part, double value) {
  withStoredType(dtype, [&](auto stored) {
    stored = static_cast<decltype(stored)>(value);
    const int64_t place = isComplex(dtype) ? 2 * element + part : element;
    std::memcpy(bytes.data() + origin + place * int64_t{sizeof stored}, &stored, sizeof stored);
  });
}

std::vector<int64_t> packedStrides(const std::vector<int64_t>& shape) {
  std::vector<int64_t> strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

KernelCase caseOf(Kernel kernel) {
  KernelCase made{std::move(kernel)};
  const std::vector<int64_t>& shape = made.kernel.shape;
  for (const KernelInput& input : made.kernel.inputs)
    made.arrays.emplace_back(input.dtype, shape, input.strides);
  for (const KernelOutput& output : made.kernel.outputs) {
    made.arrayOfOutput.push_back(made.kernel.isLoop ? made.arrayOfOutput.size() : made.arrays.size());
    if (!made.kernel.isLoop) made.arrays.emplace_back(output.dtype, shape, output.strides);
  }
  if (!shape.empty()) made.leading = shape[0];
  return made;
}

KernelCase countingLoop(int64_t elements, int32_t trips) {
  Kernel kernel{{elements}};
  kernel.isLoop = true;
  KernelBuilder builder(kernel);
  builder.input(DType::boolean, {1});
  const Register before = builder.input(DType::int32, {1}).re;
  const Register count = builder.op(Opcode::add, before, builder.constant(DType::int32, 1));
  kernel.outputs.push_back(
      {DType::boolean, {1}, {builder.op(Opcode::less, count, builder.constant(DType::int32, trips))}});
  kernel.outputs.push_back({DType::int32, {1}, {count}});
  KernelCase made = caseOf(kernel);
  for (int64_t element = 0; element < elements; ++element) {
    made.arrays[0].set(element, 0, 1);
    made.arrays[1].set(element, 0, 0);
  }
  return made;
}

int64_t runCase(const KernelRunner& runner, KernelCase& subject, size_t workers, int64_t budget) {
  std::vector<const std::byte*> inputs;
  std::vector<std::byte*> outputs;
  for (const Array& array : subject.arrays) inputs.push_back(array.bytes.data() + array.origin);
  for (const size_t array : subject.arrayOfOutput) outputs.push_back(const_cast<std::byte*>(inputs[array]));
  BackwardWorkers pool(workers, subject.parallelRuns);
  const size_t scratchBytes = runner.scratchBytes(workers);
  const Buffer scratch(scratchBytes + 1);
  for (int64_t calls = 1;; ++calls) {
    std::memset(scratch.data(), 0xa5, scratch.size());
    int64_t left = budget;
    const bool done =
        runner.run({inputs.data(), outputs.data(), scratch.data(), subject.leading, pool, left});
    if (scratch.data()[scratchBytes] != std::byte{0xa5}) fail(ErrorCode::memory, "the scratch was overrun");
    if (done) return calls;
  }
}

std::string difference(const KernelCase& expected, const KernelCase& actual) {
  for (size_t index = 0; index < expected.arrays.size(); ++index) {
    const Array &wanted = expected.arrays[index], &found = actual.arrays[index];
    if (wanted.bytes == found.bytes) continue;
    const size_t size = byteSize(realOf(wanted.dtype));
    const int64_t parts = isComplex(wanted.dtype) ? 2 : 1;
    for (size_t offset = 0; offset < wanted.bytes.size(); offset += size) {
      if (std::memcmp(&wanted.bytes[offset], &found.bytes[offset], size) == 0) continue;
      const int64_t place =
          (static_cast<int64_t>(offset) - static_cast<int64_t>(wanted.origin)) / static_cast<int64_t>(size);
      const auto part = static_cast<int>(place % parts);
      const double a = wanted.get(place / parts, part), b = found.get(place / parts, part);
      if (std::isnan(a) && std::isnan(b)) continue;
      std::ostringstream message;
      message.precision(17);
      message << "array " << index << " (" << nameOf(wanted.dtype) << ") has " << b << " for " << a << " at "
              << place;
      return message.str();
    }
  }
  return {};
}

void forEachTarget(const std::function<void()>& body) {
#ifdef __EMSCRIPTEN__
  body();
#else
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
#endif
}

}  // namespace gyre::core::testing
