#include "programs.hpp"

#include "cpu_harness.hpp"
#include "cuda/cuda_device.hpp"
#include "driver/compile.hpp"
#include "graph/variable.hpp"

namespace gyre::core::cuda::testing {
namespace {

/// Each entry goes into the next, so a loop of this is not elementwise.
Value stir(const Script& op, Value x) {
  return op("add", {op.scaled(x, 0.5), op.scaled(op("roll", {x}, Attrs().setNumber("shift", 1)), -0.375)});
}

Values swappedState(const Script& op, const Values& in) {
  const Values s = op.b.beginFor(in[2], {in[0], in[1]});
  return op.b.end(
      {s[2], op("add", {stir(op, s[1]), op("astype", {s[0]}, Attrs().setDType("dtype", DType::float32))})});
}

Values countedWhile(const Script& op, Value x, Value trips, const std::function<Values(Value)>& body) {
  Values s = op.b.beginWhile({op.integer(0), x});
  s = op.b.next({op("less", {s[0], trips})});
  Values results = body(s[1]);
  results.insert(results.begin(), op("add", {s[0], op.number(1)}));
  return op.b.end(results);
}

Values collectedRows(const Script& op, const Values& in) {
  return countedWhile(op, in[0], in[1], [&](Value x) { return Values{stir(op, x), x}; });
}

Values scanInReverse(const Script& op, const Values& in) {
  const Values s = op.b.beginScan({in[0]}, {in[1]}, {.reverse = true});
  return op.b.end({op("add", {stir(op, s[0]), s[1]}), op("max", {s[0]})});
}

/// A recursive filter, forwards and then backwards.
Values scansOfScalars(const Script& op, const Values& in) {
  Values last{in[1], in[0]};
  for (const bool reverse : {false, true}) {
    const Values s = op.b.beginScan({last[0]}, {last[1]}, {.reverse = reverse});
    const Value next = op("add", {op.scaled(s[0], 0.75), s[1]});
    last = op.b.end({next, op("sub", {next, s[0]})});
  }
  return last;
}

Values nestedBranches(const Script& op, const Values& in) {
  const Values s = op.b.beginFor(in[1], {in[0]});
  op.b.beginCond(op.isEven(s[0]));
  op.b.next({stir(op, s[1])});
  op.b.beginCond(op("less", {op("max", {s[1]}), op.number(0.5)}));
  op.b.next({op.scaled(stir(op, s[1]), 3)});
  return op.b.end(op.b.end(op.b.end({s[1]})));
}

Values nestedLoops(const Script& op, const Values& in) {
  const Values outer = op.b.beginFor(in[1], {in[0]});
  const Values inner = op.b.beginFor(op("mod", {outer[0], op.number(4)}), {outer[1]});
  return op.b.end({op("add", {op.b.end({stir(op, inner[1])})[0], in[0]})});
}

Values recomputedFromVariables(const Script& op, const Values& in) {
  const VariablePtr weights = variableOfZeros({19}), log = variableOfZeros({4, 19});
  const Value derived = stir(op, op("add", {op.b.read(weights), in[0]}));
  const Values s = op.b.beginFor(in[1], {in[0]});
  op.b.beginCond(op.isEven(s[0]));
  op.b.assignAdd(weights, op.scaled(s[1], 0.125));
  op.b.next({});
  op.b.end({});
  const Value next = op("sub", {op.scaled(s[1], 0.5), op.b.recompute({derived})[0]});
  op.b.assignAt(log, op("mod", {s[0], op.number(4)}), next);
  const Value last = op.b.end({next})[0];
  return {last, op.b.read(weights), op.b.read(log)};
}

Value filtered(const Script& op, Value x) {
  return op.scaled(op("irfft", {op("mul", {op("rfft", {x}), op.b.number(std::complex(0.6, 0.8))})}), 0.9375);
}

Values transforms(const Script& op, const Values& in) {
  const Values s = op.b.beginFor(in[1], {in[0]});
  return op.b.end({op("add", {filtered(op, s[1]), op("real", {op("ifft2", {s[1]})})})});
}

Values linearAlgebra(const Script& op, const Values& in) {
  const Value eye = op("eye", {}, Attrs().setNumber("n", 20).setDType("dtype", DType::float32));
  const Values s = op.b.beginFor(in[1], {in[0]});
  const Value definite = op("add", {op("matmul", {s[1], op("transpose", {s[1]})}), op.scaled(eye, 9)});
  return op.b.end({op("solve", {op("cholesky", {definite}), in[0]})});
}

Values gradientOfSystems(const Script& op, const Values& in) {
  const Size size = op.b.type(in[0]).shape[0];
  const Value eye = op("eye", {}, Attrs().setSize("n", size).setDType("dtype", DType::float32));
  const Values s = op.b.beginFor(in[1], {in[0]});
  const Value x = op.b.track(s[1], "x");
  const Value factor = op("cholesky", {op("add", {op.scaled(x, 0.125), op.scaled(eye, 4)})});
  const Value loss = op("sum", {op("square", {op("solve", {factor, in[0]})})});
  return op.b.end({op("add", {in[0], op.b.gradientOfLoss("grad", loss, {x})[0]})});
}

Values gradientWith(const Script& op, const Values& in, const LoopOptions& options) {
  const Value x = op.b.track(in[0], "x");
  const Values s = op.b.beginFor(in[1], {x}, options);
  const Value last = op.b.end({op("add", {op("sin", {stir(op, s[1])}), op.scaled(x, 0.25)})})[0];
  return op.b.gradientOfLoss("grad", op("sum", {op("square", {last})}), {x});
}

Values gradient(const Script& op, const Values& in) { return gradientWith(op, in, {}); }
Values checkpointedGradient(const Script& op, const Values& in) {
  return gradientWith(op, in, {.checkpoints = 3});
}

/// `body` is applied to each row of the first input, up to the last input's number of times.
Values overLanes(const Script& op, const Values& in, const std::function<Value(Value x, Value trips)>& body) {
  const Value lanes = op("arange", {}, Attrs().setSize("start", op.b.type(in[0]).shape[0]));
  const Value trips = op("sub", {in.back(), op("mod", {op("mul", {lanes, op.number(3)}), op.number(7)})});
  const Values lane = op.b.beginMap({in[0], trips}, {0, 0});
  return op.b.endMap({body(lane[0], lane[1])}, {0});
}

Values lanesWithBranches(const Script& op, const Values& in) {
  return overLanes(op, in, [&](Value start, Value trips) {
    return countedWhile(op, start, trips, [&](Value x) {
      op.b.beginCond(op("less", {op("max", {x}), op.number(0.5)}));
      op.b.next({op.scaled(x, -1.75)});
      return op.b.end({stir(op, x)});
    })[1];
  });
}

Values lanesWithLibraries(const Script& op, const Values& in) {
  return overLanes(op, in, [&](Value start, Value trips) {
    return countedWhile(op, start, trips, [&](Value x) {
      return Values{op.scaled(op("matmul", {in[1], filtered(op, x)}), 0.25)};
    })[1];
  });
}

Values lanesOfGradients(const Script& op, const Values& in) {
  return overLanes(op, in, [&](Value x, Value trips) { return gradient(op, {x, trips})[0]; });
}

Values scalarLanes(const Script& op, const Values& in) {
  return overLanes(op, in, [&](Value start, Value trips) {
    return countedWhile(op, op("abs", {start}), op("mul", {trips, op.number(50)}), [&](Value x) {
      return Values{op("mul", {op.scaled(x, 3.7), op("sub", {op.number(1), x})})};
    })[1];
  });
}

Values sorting(const Script& op, const Values& in) {
  const Values s = op.b.beginFor(in[1], {in[0]});
  return op.b.end({op("sort", {stir(op, s[1])})});
}

/// No GPU has a step for `print`.
Values printing(const Script& op, const Values& in) {
  const Values s = op.b.beginFor(in[1], {in[0]});
  op.b.beginCond(op("less", {op("max", {s[1]}), op.number(-5)}));
  op.b.print("never", {s[1]});
  op.b.next({});
  op.b.end({});
  return op.b.end({stir(op, s[1])});
}

/// Three loops deep, with a branch around the innermost, and work before and after each.
Values deepNest(const Script& op, const Values& in) {
  const Values outer = op.b.beginFor(in[1], {in[0]});
  const Values middle =
      countedWhile(op, stir(op, outer[1]), op("mod", {outer[0], op.number(3)}), [&](Value x) {
        op.b.beginCond(op.isEven(outer[0]));
        const Values inner = op.b.beginFor(op("add", {outer[0], op.number(1)}), {x});
        op.b.next(op.b.end({op("add", {stir(op, inner[1]), in[0]})}));
        return Values{stir(op, op.b.end({x})[0])};
      });
  return op.b.end({op("add", {middle[1], in[0]})});
}

/// Each trip has an inner loop of scalars, one of a few numbers, and a transform, which keeps it from being a
/// kernel.
Values kernelsInAGraph(const Script& op, const Values& in) {
  const Values outer = op.b.beginFor(in[1], {in[0]});
  const Values scalar = op.b.beginFor(in[1], {op("max", {outer[1]})});
  const Value gain = op.b.end({op.scaled(op("abs", {scalar[1]}), 0.75)})[0];
  const Values inner = op.b.beginFor(outer[0], {op("mul", {filtered(op, outer[1]), gain})});
  return op.b.end({op("add", {op.b.end({stir(op, inner[1])})[0], in[0]})});
}

/// All lanes make the same trips.
Values lanesInStep(const Script& op, const Values& in) {
  const Value lane = op.b.beginMap({in[0]}, {0})[0];
  const Values s = op.b.beginFor(in[1], {lane, op.integer(0)});
  const Values last = op.b.end({op("add", {stir(op, s[1]), lane}), op("add", {s[2], s[0]})});
  return op.b.endMap(last, {0, 0});
}

Values lanesWithInnerLoops(const Script& op, const Values& in) {
  return overLanes(op, in, [&](Value x, Value trips) { return deepNest(op, {x, trips})[0]; });
}

conformance::Array floats(const Shape& shape, uint32_t seed = 1) {
  return randomArray(DType::float32, shape, seed);
}

}  // namespace

conformance::Array randomArray(DType dtype, const Shape& shape, uint32_t seed) {
  return {{dtype, shape}, core::testing::randomElements(dtype, shape.elements().value(), seed)};
}

conformance::Array integerArray(int value) { return {{DType::int32, {}}, {static_cast<double>(value)}}; }

VariablePtr variableOfZeros(const Shape& shape) {
  Tensor zeros(Type{DType::float32, shape});
  std::memset(zeros.data(), 0, zeros.type().bytes());
  return std::make_shared<Variable>("", zeros.view());
}

conformance::Arrays LoopProgram::runInSlices(const conformance::DevicePtr& device, int trips,
                                             int64_t budget) const {
  Run run(compile(device));
  for (size_t index = 0; index < inputs.size(); ++index)
    std::ranges::copy(core::testing::pack(inputs[index].type.dtype, inputs[index].values), run.input(index));
  std::memcpy(run.input(inputs.size()), &trips, sizeof trips);
  run.start();
  while (!run.advance(budget)) {
  }
  conformance::Arrays outputs;
  for (size_t index = 0; index < run.program().plan.outputs.size(); ++index) {
    const TensorView& view = run.output(index);
    outputs.push_back(
        {view.type, core::testing::unpack(view.type.dtype, {view.data, view.data + view.type.bytes()})});
  }
  return outputs;
}

conformance::Arrays LoopProgram::run(const conformance::DevicePtr& device, int trips) const {
  conformance::Arrays all = inputs;
  all.push_back(integerArray(trips));
  return conformance::run(
      device, [&](Builder& builder, const Values& in) { return record({builder}, in); }, all);
}

std::string LoopProgram::plan() const { return compile(makeCudaPlanner())->explain(); }

std::shared_ptr<const Program> LoopProgram::compile(const conformance::DevicePtr& device) const {
  Builder builder;
  Values in;
  std::vector<Shape> shapes;
  for (const conformance::Array& input : inputs) in.push_back(builder.input("", input.type));
  in.push_back(builder.input("", {DType::int32, {}}));
  for (const Value input : in) shapes.push_back(builder.type(input).shape);
  return compileProgram(*builder.finish(record({builder}, in)), shapes, device);
}

const std::vector<LoopProgram>& loopPrograms() {
  static const std::vector<LoopProgram> programs{
      {"swappedState", swappedState, {floats({19}), floats({19}, 2)}},
      {"collectedRows", collectedRows, {floats({20})}},
      {"scanInReverse", scanInReverse, {floats({19}), floats({9, 19}, 2)}},
      {"scansOfScalars",
       scansOfScalars,
       {randomArray(DType::complex64, {150}), randomArray(DType::complex64, {})}},
      {"nestedBranches", nestedBranches, {floats({19})}},
      {"wideBranches", nestedBranches, {floats({70})}},
      {"nestedLoops", nestedLoops, {floats({19})}},
      {"deepNest", deepNest, {floats({70})}},
      {"kernelsInAGraph", kernelsInAGraph, {floats({70})}, 32},
      {"recomputedFromVariables", recomputedFromVariables, {floats({19})}},
      {"transforms", transforms, {floats({3, 10})}, 32},
      {"linearAlgebra", linearAlgebra, {floats({20, 20})}, 32},
      {"gradientOfSmallSystems", gradientOfSystems, {floats({10, 10})}, 32},
      {"gradientOfLargeSystems", gradientOfSystems, {floats({47, 47})}, 32},
      {"gradient", gradient, {floats({20})}, 32},
      {"checkpointedGradient", checkpointedGradient, {floats({19})}, 32},
      // So large that they are kept on a tape, whose rows are written again.
      {"largeCheckpoints", checkpointedGradient, {floats({5500})}, 32},
      {"lanesWithBranches", lanesWithBranches, {floats({23, 17})}},
      {"lanesWithLibraries", lanesWithLibraries, {floats({9, 32}), floats({32, 32}, 2)}, 64},
      {"lanesOfGradients", lanesOfGradients, {floats({9, 3})}, 32},
      {"lanesOfShortVectors", lanesWithBranches, {floats({23, 3})}},
      {"scalarLanes", scalarLanes, {floats({300})}},
      {"tinyLanesInStep", lanesInStep, {floats({300, 3})}},
      {"lanesInStep", lanesInStep, {floats({5, 70})}},
      {"wideLanesWithBranches", lanesWithBranches, {floats({5, 70})}},
      {"lanesWithInnerLoops", lanesWithInnerLoops, {floats({3, 66})}},
      {"printing", printing, {floats({7})}, 0, false},
      {"sorting", sorting, {floats({7})}},
  };
  return programs;
}

const LoopProgram& loopProgram(std::string_view name) {
  for (const LoopProgram& program : loopPrograms()) {
    if (program.name == name) return program;
  }
  throw std::out_of_range("there is no such program");
}

}  // namespace gyre::core::cuda::testing
