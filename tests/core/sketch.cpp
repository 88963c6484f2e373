#include "sketch.hpp"

#include <algorithm>
#include <cstring>

#include "base/lists.hpp"
#include "compilers.hpp"
#include "driver/compile.hpp"

namespace gyre::sketch {
namespace {

core::Builder* current = nullptr;

DevicePtr usualDevice() {
#ifdef __EMSCRIPTEN__
  return core::testing::compilingDevice();
#else
  // LLVM would take most of the suite's time.
  return core::testing::interpretingDevice(32);
#endif
}

int64_t sumOver(const Result& result, std::string_view name, int64_t core::StepProfile::*field) {
  int64_t sum = 0;
  for (const core::StepProfile& step : result.steps) {
    if (name.empty() || std::find(step.ops.begin(), step.ops.end(), name) != step.ops.end())
      sum += step.*field;
  }
  return sum;
}

}  // namespace

core::Builder& builder() { return *current; }

core::Values valuesOf(const Xs& xs) { return {xs.begin(), xs.end()}; }

X op(std::string_view name, const Xs& operands, Attrs attrs) {
  return builder().apply(name, valuesOf(operands), std::move(attrs));
}

X operator+(X a, X b) { return op("add", {a, b}); }
X operator-(X a, X b) { return op("sub", {a, b}); }
X operator*(X a, X b) { return op("mul", {a, b}); }
X operator/(X a, X b) { return op("div", {a, b}); }
X operator<(X a, X b) { return op("less", {a, b}); }
X as(X x, DType dtype) { return op("astype", {x}, Attrs().setDType("dtype", dtype)); }

X zeros(const Shape& shape, DType dtype) {
  return op("zeros", {}, Attrs().setShape("shape", shape).setDType("dtype", dtype));
}

Xs whileLoop(const Xs& init, const std::function<X(const Xs&)>& go, const std::function<Xs(const Xs&)>& body,
             const core::LoopOptions& options) {
  const X again = go(xsOf(builder().beginWhile(valuesOf(init), options)));
  return xsOf(builder().end(valuesOf(body(xsOf(builder().next({again}))))));
}

Xs forLoop(X count, const Xs& init, const std::function<Xs(X, const Xs&)>& body,
           const core::LoopOptions& options) {
  const Xs params = xsOf(builder().beginFor(count, valuesOf(init), options));
  return xsOf(builder().end(valuesOf(body(params[0], core::part(params, 1)))));
}

Xs scan(const Xs& init, const Xs& xs, const std::function<Xs(const Xs&)>& body,
        const core::LoopOptions& options) {
  return xsOf(
      builder().end(valuesOf(body(xsOf(builder().beginScan(valuesOf(init), valuesOf(xs), options))))));
}

Xs cond(X pred, const std::function<Xs()>& then, const std::function<Xs()>& otherwise) {
  builder().beginCond(pred);
  builder().next(valuesOf(then()));
  return xsOf(builder().end(valuesOf(otherwise())));
}

Xs vmap(const Xs& args, const std::function<Xs(const Xs&)>& lane) {
  const Xs results = lane(xsOf(builder().beginMap(valuesOf(args), std::vector<int>(args.size(), 0))));
  return xsOf(builder().endMap(valuesOf(results), std::vector<std::optional<int>>(results.size(), 0)));
}

X grad(X at, const std::function<X(X)>& loss) {
  const X tracked = builder().track(at, "grad: argument 0");
  return builder().gradientOfLoss("grad", loss(tracked), {tracked})[0];
}

X recompute(X x, const std::vector<core::Replacement>& replacements) {
  return builder().recompute({x}, replacements)[0];
}

core::Tensor tensor(const Numbers& numbers) {
  return tensor(numbers, numbers.size() == 1 ? Shape{} : Shape{static_cast<int64_t>(numbers.size())});
}

core::Tensor tensor(const Numbers& numbers, const Shape& shape) {
  core::Tensor made(core::Type{DType::float64, shape});
  std::copy(numbers.begin(), numbers.end(), reinterpret_cast<double*>(made.data()));
  return made;
}

VariablePtr variable(const core::Tensor& initial, std::string name) {
  return std::make_shared<core::Variable>(std::move(name), initial.view());
}

Numbers numbersOf(const core::TensorView& tensor) {
  Numbers numbers;
  for (int64_t index = 0; index < tensor.type.elements(); ++index) numbers.push_back(tensor.at(index).real());
  return numbers;
}

GraphPtr record(const std::vector<Shape>& shapes, const std::function<Xs(const Xs&)>& body) {
  std::vector<core::Type> types;
  for (const Shape& shape : shapes) types.push_back({DType::float64, shape});
  return recordTyped(types, body);
}

GraphPtr recordTyped(const std::vector<core::Type>& types, const std::function<Xs(const Xs&)>& body) {
  struct Scope {
    core::Builder made;
    core::Builder* outer = std::exchange(current, &made);
    ~Scope() { current = outer; }
  } scope;
  Xs inputs;
  for (const core::Type& type : types)
    inputs.emplace_back(builder().input(core::text("x", inputs.size()), type));
  return builder().finish(valuesOf(body(inputs)));
}

int64_t Result::runsOf(std::string_view name) const { return sumOver(*this, name, &core::StepProfile::runs); }

int64_t Result::elementsOf(std::string_view name) const {
  return sumOver(*this, name, &core::StepProfile::elements);
}

int64_t Result::elements() const { return elementsOf({}); }

Result run(const GraphPtr& graph, const std::vector<core::Tensor>& inputs, DevicePtr device) {
  constexpr int64_t kBudget = 1000;
  std::vector<Shape> shapes;
  shapes.reserve(inputs.size());
  for (const core::Tensor& input : inputs) shapes.push_back(input.type().shape);
  const bool profiles = device == nullptr;
  core::Run run(core::compileProgram(*graph, shapes, profiles ? usualDevice() : std::move(device)));
  for (size_t index = 0; index < inputs.size(); ++index) {
    std::memcpy(run.input(index), inputs[index].data(), inputs[index].type().bytes());
  }
  Result result;
  run.setPrintSink([&](const std::string& line) { result.printed.push_back(line); });
  if (profiles) run.setProfileClock([] { return 0.0; });
  run.start();
  while (!run.advance(kBudget)) {
  }
  for (size_t index = 0; index < graph->root().results.size(); ++index) {
    result.outputs.push_back(numbersOf(result.tensors.emplace_back(run.output(index)).view()));
  }
  result.steps = run.profile();
  result.peakBytes = run.peakBytes();
  result.plan = run.program().explain();
  return result;
}

Result run(const std::vector<Numbers>& inputs, const std::function<Xs(const Xs&)>& body) {
  std::vector<core::Tensor> tensors;
  std::vector<Shape> shapes;
  for (const Numbers& input : inputs) shapes.push_back(tensors.emplace_back(tensor(input)).type().shape);
  return run(record(shapes, body), tensors);
}

std::string errorOf(const std::function<void()>& work) {
  try {
    work();
  } catch (const core::Error& error) {
    return core::text(nameOf(error.code()), ": ", error.what());
  }
  return {};
}

}  // namespace gyre::sketch
