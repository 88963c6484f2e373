// Programs with loops, one for each thing that a loop's graph must get right.
#pragma once

#include "conformance_cases.hpp"
#include "runtime/run.hpp"

namespace gyre::core::cuda::testing {

/// A Builder with short names for what these programs say often.
struct Script {
  Builder& b;
  Value operator()(const char* op, Values operands, Attrs attrs = {}) const {
    return b.apply(op, std::move(operands), std::move(attrs));
  }
  Value number(double value) const { return b.number(value); }
  Value scaled(Value x, double factor) const { return b.apply("mul", {x, b.number(factor)}); }
  Value isEven(Value i) const { return b.apply("equal", {b.apply("mod", {i, number(2)}), number(0)}); }
  Value integer(int value) const {
    return b.constant(std::make_shared<Tensor>(Tensor::scalar(DType::int32, value)));
  }
};

/// Seeded numbers in [-1, 1).
conformance::Array randomArray(DType dtype, const Shape& shape, uint32_t seed = 1);
conformance::Array integerArray(int value);
VariablePtr variableOfZeros(const Shape& shape);

struct LoopProgram {
  const char* name;
  Values (*record)(const Script& op, const Values& inputs);
  /// Besides an int32 that sets the number of trips, which comes last.
  conformance::Arrays inputs;
  /// Allowed against the CPU, of the largest entry.
  double epsilons = 0;
  /// Whether it has no step on the host.
  bool staysOnDevice = true;

  conformance::Arrays run(const conformance::DevicePtr& device, int trips) const;
  /// With so small a budget each time that it pauses.
  conformance::Arrays runInSlices(const conformance::DevicePtr& device, int trips, int64_t budget) const;
  std::shared_ptr<const Program> compile(const conformance::DevicePtr& device) const;
  /// What `inspect --plan --device cuda` shows.
  std::string plan() const;
};

const std::vector<LoopProgram>& loopPrograms();
const LoopProgram& loopProgram(std::string_view name);

}  // namespace gyre::core::cuda::testing
