// Records random programs as graphs, and runs them.
#include "base/lists.hpp"
#include "io/graph_file.hpp"
#include "random/program.hpp"
#include "sketch.hpp"

namespace gyre::random {
namespace {

using core::joined;
using core::part;
using sketch::builder;
using sketch::op;
using sketch::X;
using sketch::Xs;
using sketch::xsOf;

core::Tensor tensorOf(const Array& array) {
  std::vector<std::complex<double>> exact;
  for (const Number& x : *array.numbers) exact.emplace_back(x.re.value(), x.im.value());
  core::Tensor tensor(core::Type{array.type.dtype, core::Shape::of(array.type.dims)});
  const core::TensorView source{{DType::complex128, tensor.type().shape},
                                reinterpret_cast<const std::byte*>(exact.data())};
  core::convertExactly("random data", source, array.type.dtype, tensor.data());
  return tensor;
}

class Translation {
 public:
  explicit Translation(const Program& program) : values_(program.types.size()) {
    for (const Array& data : program.variables)
      variables.push_back(sketch::variable(tensorOf(data), std::to_string(variables.size())));
  }

  Xs record(const Block& block, const Xs& params) {
    set(block.params, params);
    for (const Statement& statement : block.statements) set(statement.outputs, record(statement));
    return get(block.results);
  }

  std::vector<core::VariablePtr> variables;

 private:
  Xs get(const Names& names) const { return xsOf(core::pick(values_, names)); }

  void set(const Names& names, const Xs& xs) {
    for (size_t index = 0; index < names.size(); ++index) values_[names[index]] = xs[index];
  }

  Xs record(const Statement& statement) {
    const Xs in = get(statement.operands);
    const auto body = [&](const Xs& params) { return record(statement.blocks.back(), params); };
    core::LoopOptions options;
    if (statement.checkpoints > 0) options.checkpoints = statement.checkpoints;
    switch (statement.kind) {
      case Kind::op:
        if (statement.tensorSetting.empty()) return {op(statement.op, in, statement.attrs)};
        return {op(statement.op, part(in, 0, in.size() - 1),
                   core::Attrs(statement.attrs).setValue(statement.tensorSetting, in.back()))};
      case Kind::constant:
        return {builder().constant(std::make_shared<core::Tensor>(tensorOf(statement.evaluate({}))))};
      case Kind::number:
        return {statement.evaluate({})[{}].re.value()};
      case Kind::forLoop:
        return sketch::forLoop(
            in[0], part(in, 1), [&](X index, const Xs& state) { return body(joined({index}, state)); },
            options);
      case Kind::whileLoop:
        return whileLoop(statement, in, options);
      case Kind::scan:
        options.reverse = statement.reverse;
        options.length = {static_cast<double>(statement.length), {}};
        return sketch::scan(part(in, 0, statement.count), part(in, statement.count), body, options);
      case Kind::cond:
        return sketch::cond(
            in[0], [&] { return record(statement.blocks[0], {}); }, [&] { return body({}); });
      case Kind::vmap: {
        const auto outAxes = statement.axes.begin() + std::ssize(in);
        const Xs results =
            body(xsOf(builder().beginMap(sketch::valuesOf(in), {statement.axes.begin(), outAxes})));
        return xsOf(builder().endMap(sketch::valuesOf(results), {outAxes, statement.axes.end()}));
      }
      case Kind::grad: {
        const X tracked = builder().track(in[0], "grad: argument 0");
        const X loss = body({tracked})[0];
        return {loss,
                op("real", {op("vdot", {builder().gradientOfLoss("grad", loss, {tracked})[0], in[1]})})};
      }
      case Kind::jvp:
        return xsOf(builder().end(sketch::valuesOf(body(xsOf(builder().beginJvp({in[0]}, {in[1]}))))));
      case Kind::read:
        return {variables[statement.count]};
      case Kind::recompute:
        return {sketch::recompute(in[0])};
      case Kind::snapshot:
        return {builder().snapshot(in[0])};
      case Kind::assign:
        builder().assign(variables[statement.count], in[0]);
        break;
      case Kind::assignAdd:
        builder().assignAdd(variables[statement.count], in[0]);
        break;
      case Kind::assignAt:
        builder().assignAt(variables[statement.count], in[0], in[1]);
        break;
      case Kind::print:
        builder().print(std::to_string(statement.count), {});
    }
    return {};
  }

  /// Its trips are counted in a first entry of the state.
  Xs whileLoop(const Statement& statement, const Xs& in, core::LoopOptions options) {
    const auto most = static_cast<double>(statement.count);
    if (statement.count % 2 == 1) options.maxTrips = {most, {}};
    const auto go = [&](const Xs& state) {
      const X holds = record(statement.blocks[0], part(state, 1))[0];
      return op("logicalAnd", {holds, state[0] < most});
    };
    const auto next = [&](const Xs& state) {
      const X counted = state[0] + 1;
      return joined({counted}, record(statement.blocks[1], part(state, 1)));
    };
    return part(sketch::whileLoop(joined({X(0)}, in), go, next, options), 1);
  }

  core::Values values_;
};

}  // namespace

Outcome runOn(const DevicePtr& device, const Program& program, bool reloads) {
  std::vector<core::Tensor> inputs;
  std::vector<core::Type> types;
  for (const Array& input : program.inputs) types.push_back(inputs.emplace_back(tensorOf(input)).type());
  Translation translation(program);
  sketch::GraphPtr graph =
      sketch::recordTyped(types, [&](const Xs& xs) { return translation.record(program.main, xs); });
  if (reloads) {
    const core::Buffer file = core::saveGraph(*graph);
    graph = core::loadGraph({file.data(), file.size()});
  }
  sketch::Result result = sketch::run(graph, inputs, device);
  for (const core::VariablePtr& variable : graph->variables)
    translation.variables[std::stoul(variable->name())] = variable;
  for (const core::VariablePtr& variable : translation.variables)
    result.tensors.emplace_back(variable->view());
  return {std::move(result.tensors), result.printed, result.plan};
}

}  // namespace gyre::random
