// Records random programs as graphs, runs them, and compares them with their plain evaluation.
#include <algorithm>
#include <cmath>

#include "base/lists.hpp"
#include "io/graph_file.hpp"
#include "random_program.hpp"
#include "sketch.hpp"

namespace gyre::random {
namespace {

using sketch::Attrs;
using sketch::builder;
using sketch::op;
using sketch::X;
using sketch::Xs;

X indexFrom(X scalar, double bound) { return op("floor", {op("mod", {scalar * 7.3137 + 0.3719, bound})}); }

X firstRows(X vector) { return op("slice", {vector}, Attrs().setSize("start", 0).setSize("stop", kRows)); }

class Translation {
 public:
  explicit Translation(const Program& program) : program_(program), values_(program.isVector.size()) {
    for (const auto& data : program.variables) {
      variables_.push_back(sketch::variable(sketch::tensor(data), std::to_string(variables_.size())));
    }
  }

  Xs record(const Block& block, const Xs& params) {
    set(block.params, params);
    for (const Statement& statement : block.statements) set(statement.outputs, record(statement));
    return get(block.results);
  }

 private:
  Xs get(const Names& names) const {
    Xs xs;
    for (const Name name : names) xs.emplace_back(values_[static_cast<size_t>(name)]);
    return xs;
  }

  void set(const Names& names, const Xs& xs) {
    for (size_t index = 0; index < names.size(); ++index)
      values_[static_cast<size_t>(names[index])] = xs[index];
  }

  X compute(const Statement& statement, const Xs& in) const {
    const int width = program_.width;
    switch (statement.kind) {
      case Kind::affine:
        return in[0] * statement.number + 0.1;
      case Kind::sine:
        return op("sin", in);
      case Kind::add:
        return op("add", in);
      case Kind::mul:
        return op("mul", in);
      case Kind::select:
        return op("where", {in[0] < statement.number, in[1], in[2]});
      case Kind::mean:
        return op("mean", in);
      case Kind::take:
        return op("take", {in[0], indexFrom(in[1], width)});
      case Kind::update:
        return op("update", {in[0], indexFrom(in[1], width), in[2]});
      case Kind::flip:
        return op("flip", in);
      case Kind::rotate:
        return op("roll", in, Attrs().setNumber("shift", 2));
      case Kind::runningMean:
        return op("cumsum", in) / width;
      default:
        return op("real", {op("fft", in)}) / width;
    }
  }

  Xs record(const Statement& statement) {
    const Xs in = get(statement.operands);
    if (statement.kind <= Kind::spectrum) return {compute(statement, in)};
    if (statement.kind <= Kind::scan) return loop(statement, in);
    if (statement.kind <= Kind::jvp) return construct(statement, in);
    if (statement.kind == Kind::recompute) return {sketch::recompute(in[0])};
    if (statement.kind == Kind::snapshot) return {builder().snapshot(in[0])};
    if (statement.kind == Kind::print) {
      builder().print(std::to_string(statement.count), {});
      return {};
    }
    const core::VariablePtr& variable = variables_[static_cast<size_t>(statement.count)];
    if (statement.kind == Kind::read) return {variable};
    if (statement.kind == Kind::assign) builder().assign(variable, in[0]);
    if (statement.kind == Kind::assignAdd) builder().assignAdd(variable, in[0]);
    if (statement.kind == Kind::assignAt)
      builder().assignAt(variable, indexFrom(in[0], program_.width), in[1]);
    return {};
  }

  Xs loop(const Statement& statement, const Xs& in) {
    const Block& body = statement.blocks.back();
    core::LoopOptions options;
    if (statement.checkpoints > 0) options.checkpoints = statement.checkpoints;
    if (statement.kind == Kind::forLoop) {
      return sketch::forLoop(
          statement.count < 0 ? indexFrom(in[0], 4) : X(statement.count), core::part(in, 1),
          [&](X index, const Xs& state) {
            return record(body, core::joined({sketch::as(index, core::DType::float64) / 4}, state));
          },
          options);
    }
    if (statement.kind == Kind::whileLoop) {
      if (statement.count % 2 == 1) options.maxTrips = {static_cast<double>(statement.count), {}};
      const auto go = [&](const Xs& state) {
        const X measure = record(statement.blocks[0], core::part(state, 1))[0];
        return op("logicalAnd", {measure < statement.number, state[0] < statement.count});
      };
      const auto next = [&](const Xs& state) {
        return core::joined({state[0] + 1}, record(body, core::part(state, 1)));
      };
      return core::part(sketch::whileLoop(core::joined({X(0)}, in), go, next, options), 1);
    }
    options.reverse = statement.reverse;
    const auto trip = [&](Xs params) {
      std::rotate(params.begin(), params.end() - 1, params.end());
      Xs results = record(body, params);
      std::rotate(results.begin(), results.begin() + 1, results.end());
      return results;
    };
    const Xs last = sketch::scan(core::part(in, 1), {firstRows(in[0])}, trip, options);
    return core::joined({op("updateSlice", {in[0], X(0), last.back()})},
                        core::part(last, 0, last.size() - 1));
  }

  Xs construct(const Statement& statement, const Xs& in) {
    const Block& body = statement.blocks[0];
    if (statement.kind == Kind::cond) {
      return sketch::cond(
          in[0] < statement.number, [&] { return record(body, {}); },
          [&] { return record(statement.blocks[1], {}); });
    }
    if (statement.kind == Kind::grad) {
      const X tracked = builder().track(in[0], "grad: argument 0");
      const X loss = record(body, {tracked})[0];
      return {loss, op("sum", {X(builder().gradientOfLoss("grad", loss, {tracked})[0]) * in[1]})};
    }
    if (statement.kind == Kind::jvp) {
      const X primal = builder().beginJvp({in[0]}, {in[1]})[0];
      const core::Values outputs = builder().end({record(body, {primal})[0]});
      return {outputs[0], outputs[1]};
    }
    const X weights = builder().constant(std::make_shared<core::Tensor>(sketch::tensor({1, 2, 3, 4, 5})));
    Xs results = sketch::vmap({firstRows(in[0])}, [&](const Xs& lane) { return record(body, lane); });
    for (X& result : results) result = op("matmul", {weights / 15, result});
    return results;
  }

  const Program& program_;
  core::Values values_;
  std::vector<core::VariablePtr> variables_;
};

std::string difference(const Outcome& actual, const Outcome& expected) {
  const double tolerance = 1e-10 * std::max(1.0, expected.largest);
  for (size_t value = 0; value < expected.values.size(); ++value) {
    for (size_t index = 0; index < expected.values[value].size(); ++index) {
      const double found = actual.values.at(value).at(index);
      if (std::abs(found - expected.values[value][index]) <= tolerance) continue;
      return core::text("entry ", index, " of value ", value, " is ", found, ", not ",
                        expected.values[value][index], "\n", actual.plan);
    }
  }
  return actual.printed == expected.printed ? "" : "other lines were printed\n" + actual.plan;
}

}  // namespace

Outcome runOn(const DevicePtr& device, const Program& program, bool reloads) {
  std::vector<core::Tensor> inputs;
  std::vector<core::Shape> shapes;
  shapes.reserve(program.inputs.size());
  for (const auto& input : program.inputs)
    shapes.push_back(inputs.emplace_back(sketch::tensor(input)).type().shape);
  Translation translation(program);
  sketch::GraphPtr graph =
      sketch::record(shapes, [&](const Xs& xs) { return translation.record(program.main, xs); });
  if (reloads) {
    const core::Buffer file = core::saveGraph(*graph);
    graph = core::loadGraph({file.data(), file.size()});
  }
  const sketch::Result result = sketch::run(graph, inputs, device);
  std::vector<std::vector<double>> variables = program.variables;
  for (const core::VariablePtr& variable : graph->variables) {
    variables[std::stoul(variable->name())] = sketch::numbersOf(variable->view());
  }
  return {core::joined(result.outputs, variables), result.printed, 0, result.plan};
}

std::string firstFailure(const std::vector<DevicePtr>& devices, const Features& features, uint32_t first,
                         uint32_t count) {
  // Past this size, rounding can change an index or a branch.
  constexpr double kLargest = 1e3;
  uint32_t wild = 0;
  for (uint32_t seed = first; seed < first + count; ++seed) {
    const Program program = generate(seed, features);
    const Outcome expected = evaluatePlainly(program);
    if (expected.largest > kLargest) {
      ++wild;
      continue;
    }
    for (size_t device = 0; device < devices.size(); ++device) {
      std::string fault;
      const std::string error = sketch::errorOf(
          [&] { fault = difference(runOn(devices[device], program, seed % 2 == 1), expected); });
      if (error.empty() && fault.empty()) continue;
      return core::text("seed ", seed, " on device ", device, ": ", error, fault, "\n", describe(program));
    }
  }
  return wild > count / 3 + 1 ? core::text(wild, " of ", count, " programs grew too large to compare") : "";
}

}  // namespace gyre::random
