#include "analysis/traversal.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "emit/fold.hpp"
#include "ops/formulas.hpp"
#include "ops/internal.hpp"

namespace gyre::core {
namespace {

std::optional<Traversal> traversalOfStep(const Signature& use, const Work& work) {
  using enum Traversal::Kind;
  const Shape& result = use.result.shape;
  if (std::holds_alternative<IotaWork>(work)) return Traversal{iota, result};
  if (std::holds_alternative<GatherWork>(work)) return Traversal{gather, result};
  if (const auto* matmul = std::get_if<MatmulWork>(&work)) {
    const int depth = result.rank() - 1;
    return Traversal{product, result.inserting(depth, matmul->depth), {Reduction::sum, depth, depth + 1}};
  }
  if (const auto* extreme = std::get_if<ArgExtremeWork>(&work)) {
    const int axis = use.attrs.integer("axis");
    return Traversal{argExtreme,
                     use.operands[0].shape,
                     {extreme->largest ? Reduction::maximum : Reduction::minimum, axis, axis + 1}};
  }
  return {};
}

}  // namespace

std::optional<Traversal> traversalOf(const Graph& graph, const Node& node) {
  if (node.kind() != OpKind::primitive || node.outputs.size() != 1 || node.op == &kVersioned ||
      node.op == &kPacked)
    return {};
  const auto isEmpty = [&](Value value) { return graph.type(value).elements() == 0; };
  if (isEmpty(node.outputs[0]) || std::any_of(node.operands.begin(), node.operands.end(), isEmpty)) return {};

  const Primitive& primitive = primitiveOf(node);
  const Shape& result = graph.type(node.outputs[0]).shape;
  switch (primitive.form()) {
    case Form::element:
      return Traversal{Traversal::Kind::element, result};
    case Form::view:
      return isPureView(node) ? std::optional(Traversal{Traversal::Kind::view, result}) : std::nullopt;
    case Form::assembly:
      return Traversal{Traversal::Kind::assembly, result};
    case Form::reduction:
      return Traversal{Traversal::Kind::reduction, graph.type(node.operands[0]).shape,
                       primitive.reduce(signatureOf(graph, node))};
    case Form::step: {
      const Signature use = signatureOf(graph, node);
      return traversalOfStep(use, primitive.step(use));
    }
    case Form::marker:
      break;
  }
  return {};
}

std::vector<int> domainAxesOf(const Graph& graph, const Node& node, const Traversal& traversal,
                              size_t operand) {
  const int rank = graph.type(node.operands[operand]).rank(), all = traversal.domain.rank();
  if (traversal.kind == Traversal::Kind::gather) {
    const int batch = node.attrs.integer("batch"), axis = node.attrs.integer("axis");
    return joined(axisRange(0, batch), axisRange(axis, axis + rank - batch));
  }
  if (traversal.kind != Traversal::Kind::product) return axisRange(all - rank, all);

  // The domain ends in the rows, the depth and the columns.
  const auto work = std::get<MatmulWork>(primitiveOf(node).step(signatureOf(graph, node)));
  std::vector<int> axes = axisRange(0, rank);
  if (operand == 1) axes = joined(axisRange(0, rank - 2), {rank - 1, rank});
  if (operand == 0 ? work.transposeA : work.transposeB) std::swap(axes[rank - 2], axes[rank - 1]);
  return axes;
}

Kernel formulaOf(const Graph& graph, const Node& node) {
  Kernel kernel;
  KernelBuilder builder(kernel);
  std::vector<Element> operands;
  for (const Value operand : node.operands) {
    const DType dtype = graph.type(operand).dtype;
    operands.push_back(builder.input(dtype, {}));
    const Tensor* constant = graph.constant(operand);
    if (constant != nullptr && constant->type().elements() == 1)
      operands.back() = constantElement(builder, dtype, constant->view().at(0));
  }
  const Signature use = signatureOf(graph, node);
  kernel.outputs.push_back({use.result.dtype, {}, primitiveOf(node).element(builder, operands, use)});
  builder.finish();
  return kernel;
}

}  // namespace gyre::core
