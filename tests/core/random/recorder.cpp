// Records random programs as graphs, and runs them.
#include <algorithm>
#include <set>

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
  explicit Translation(const Program& program) : types_(program.types), values_(program.types.size()) {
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
      case Kind::jacobian:
        return jacobian(statement, in);
      case Kind::transposed:
        return transposed(statement, in);
      case Kind::customJvp:
      case Kind::customVjp:
        return custom(statement);
      case Kind::root:
        return root(statement);
      case Kind::linearSolve:
        return linearSolve(statement, in[0]);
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

  Xs jacobian(const Statement& statement, const Xs& in) {
    const X tracked = builder().track(in[0], "jacobian");
    Xs results = record(statement.blocks[0], {tracked});
    const int rank = builder().type(tracked).rank();
    for (const core::Value block :
         builder().jacobian("jacobian", sketch::valuesOf(results), {tracked}, !statement.reverse)) {
      X sum = X(block) * in[1];
      for (int axis = 0; axis < rank; ++axis) sum = op("sum", {sum}, core::Attrs().setIntegers("axis", {-1}));
      results.push_back(sum);
    }
    return results;
  }

  Xs transposed(const Statement& statement, const Xs& in) {
    const X loss = record(statement.blocks[0], {in[0]})[0];
    const X direction = builder().beginTranspose({in[0]}, {op("onesLike", {loss})})[0];
    const X slope =
        builder().end({record(statement.blocks[0], xsOf(builder().beginJvp({in[0]}, {direction})))[0]})[1];
    return {loss, op("real", {op("vdot", {builder().end({slope})[0], in[1]})})};
  }

  /// The floats that a block uses from outside it.
  void collectCaptures(const Block& block, std::set<Name> own, Names& captures) const {
    const auto note = [&](const Names& names) {
      for (const Name name : names) {
        if (!own.contains(name) && isInexact(types_[name].dtype) &&
            std::count(captures.begin(), captures.end(), name) == 0)
          captures.push_back(name);
      }
    };
    own.insert(block.params.begin(), block.params.end());
    for (const Statement& statement : block.statements) {
      note(statement.operands);
      for (const Block& inner : statement.blocks) collectCaptures(inner, own, captures);
      own.insert(statement.outputs.begin(), statement.outputs.end());
    }
    note(block.results);
  }

  /// What the block captures are the arguments. The rule differentiates a second copy of it.
  Xs custom(const Statement& statement) {
    Names captures;
    collectCaptures(statement.blocks[0], {}, captures);
    const Xs outside = get(captures);
    const auto call = [&](const core::Values& arguments) {
      set(captures, xsOf(arguments));
      return sketch::valuesOf(record(statement.blocks[0], {}));
    };
    const bool isForward = statement.kind == Kind::customJvp;
    const core::Values results = call(builder().beginRule(
        isForward ? core::OpKind::customJvp : core::OpKind::customVjp, sketch::valuesOf(outside)));
    const core::Values params = builder().next(results),
                       given = part(params, captures.size() + results.size());
    core::Values arguments = part(params, 0, captures.size()), derivatives;
    if (isForward) {
      derivatives = part(builder().end(call(builder().beginJvp(arguments, given))), results.size());
    } else {
      for (core::Value& argument : arguments) argument = builder().track(argument, "an argument");
      derivatives = builder().pullBack(call(arguments), given, arguments);
    }
    set(captures, outside);
    return xsOf(builder().end(derivatives));
  }

  /// Of 2 (x - block()), which no rounding moves. Small ones take the dense solve.
  Xs root(const Statement& statement) {
    constexpr int64_t kMostDenseUnknowns = 12;
    core::Values guess;
    int64_t unknowns = 0;
    for (const Name output : statement.outputs) {
      guess.push_back(sketch::zeros(core::Shape::of(types_[output].dims), types_[output].dtype));
      unknowns += elementsOf(types_[output].dims);
    }
    builder().beginRule(core::OpKind::customRoot, guess);
    Xs residuals = xsOf(builder().next(sketch::valuesOf(record(statement.blocks[0], {}))));
    const Xs answers = record(statement.blocks[0], {});
    for (size_t index = 0; index < answers.size(); ++index)
      residuals[index] = (residuals[index] - answers[index]) * 2;
    Xs steps = xsOf(part(builder().next(sketch::valuesOf(residuals)), answers.size()));
    for (X& step : steps) step = step / 2;
    return xsOf(builder().end(unknowns <= kMostDenseUnknowns ? core::Values() : sketch::valuesOf(steps)));
  }

  /// With the block's result on the diagonal.
  Xs linearSolve(const Statement& statement, X b) {
    const auto diagonal = [&] { return record(statement.blocks[0], {})[0]; };
    const bool isSymmetric = statement.outputs[0] % 2 == 0;
    const X given = builder().beginRule(core::OpKind::customLinearSolve, {b}, {},
                                        core::Attrs().setFlag("symmetric", isSymmetric))[0];
    const X x = builder().next({given / diagonal()})[0];
    const X adjoint = builder().next({x * diagonal()})[0];
    return xsOf(builder().end(isSymmetric ? core::Values() : core::Values{adjoint / diagonal()}));
  }

  const std::vector<Type>& types_;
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
