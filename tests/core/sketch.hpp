// A short way to write graphs against the core's own Builder, and to run them where their plans can be seen.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "driver/function.hpp"
#include "record/builder.hpp"

namespace gyre::sketch {

using core::Attrs;
using core::DType;
using core::ErrorCode;
using core::Shape;
using core::VariablePtr;
using Numbers = std::vector<double>;
using DevicePtr = std::shared_ptr<const core::Device>;
using GraphPtr = std::shared_ptr<const core::Graph>;

/// The builder of the innermost `record`.
core::Builder& builder();

struct X {
  // NOLINTBEGIN(google-explicit-constructor): numbers and variables stand for tensors, as in JavaScript
  X(core::Value value) : value(value) {}
  X(double number) : value(builder().number(number)) {}
  X(const VariablePtr& variable) : value(builder().read(variable)) {}
  operator core::Value() const { return value; }
  // NOLINTEND(google-explicit-constructor)
  core::Value value;
};

using Xs = std::vector<X>;

core::Values valuesOf(const Xs& xs);
inline Xs xsOf(const core::Values& values) { return {values.begin(), values.end()}; }
X op(std::string_view name, const Xs& operands, Attrs attrs = {});
X operator+(X a, X b);
X operator-(X a, X b);
X operator*(X a, X b);
X operator/(X a, X b);
X operator<(X a, X b);
X as(X x, DType dtype);
X zeros(const Shape& shape, DType dtype = DType::float64);

Xs whileLoop(const Xs& init, const std::function<X(const Xs&)>& go, const std::function<Xs(const Xs&)>& body,
             const core::LoopOptions& options = {});
Xs forLoop(X count, const Xs& init, const std::function<Xs(X, const Xs&)>& body,
           const core::LoopOptions& options = {});
/// The body takes the state then the rows, and gives the same.
Xs scan(const Xs& init, const Xs& xs, const std::function<Xs(const Xs&)>& body,
        const core::LoopOptions& options = {});
Xs cond(X pred, const std::function<Xs()>& then, const std::function<Xs()>& otherwise);
Xs vmap(const Xs& args, const std::function<Xs(const Xs&)>& lane);
X grad(X at, const std::function<X(X)>& loss);
X recompute(X x, const std::vector<core::Replacement>& replacements = {});

/// Real data, held as float64. With no shape, one number is a scalar and several are a vector.
core::Tensor tensor(const Numbers& numbers);
core::Tensor tensor(const Numbers& numbers, const Shape& shape);
VariablePtr variable(const core::Tensor& initial, std::string name = {});
Numbers numbersOf(const core::TensorView& tensor);

/// The inputs are float64, and are named `x0`, `x1`, ...
GraphPtr record(const std::vector<Shape>& shapes, const std::function<Xs(const Xs&)>& body);
GraphPtr recordTyped(const std::vector<core::Type>& types, const std::function<Xs(const Xs&)>& body);

struct Result {
  std::vector<core::Tensor> tensors;
  std::vector<Numbers> outputs;  ///< the real parts of `tensors`
  std::vector<std::string> printed;
  std::vector<core::StepProfile> steps;
  uint64_t peakBytes = 0;
  std::string plan;

  /// Summed over the steps that compute an op.
  int64_t runsOf(std::string_view name) const;
  int64_t elementsOf(std::string_view name) const;
  int64_t elements() const;
};

/// Stops and goes on after every few steps. A null device is the CPU, as users have it.
Result run(const GraphPtr& graph, const std::vector<core::Tensor>& inputs, DevicePtr device = nullptr);
/// Records for these inputs, and runs. Each input is a scalar or a vector.
Result run(const std::vector<Numbers>& inputs, const std::function<Xs(const Xs&)>& body);

/// `code: message`, or nothing if `work` does not fail.
std::string errorOf(const std::function<void()>& work);

}  // namespace gyre::sketch
