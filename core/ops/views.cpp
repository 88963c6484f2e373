// The primitives that only change how a buffer is read.
#include "ops/views.hpp"

#include <algorithm>
#include <numeric>

namespace gyre::core {
namespace {

constexpr Primitive viewPrimitive(const char* name, InferRule infer, decltype(Primitive::view) view,
                                  TransposeRule transpose, decltype(Primitive::batch) batch,
                                  decltype(Primitive::simplify) simplify) {
  Primitive primitive = namedPrimitive(name, infer);
  primitive.simplify = simplify;
  primitive.jvp = jvpOfLinear;
  primitive.transpose = transpose;
  primitive.batch = batch;
  primitive.view = view;
  return primitive;
}

Type inferFromShape(const std::vector<Type>& operands, const Attrs& attrs) {
  return {operands[0].dtype, attrs.shape("shape")};
}

/// Any view of one repeated number is a broadcast of that number, or the number itself.
Term simplifyUniform(const Application& use) {
  const Term x = use.operands[0];
  const auto value = x.rank() > 0 ? use.emitter.uniformValue(x) : std::nullopt;
  if (!value) return {};
  return broadcastTo(use.emitter.scalar(x.dtype(), *value), use.primitive.infer({x.type()}, use.attrs).shape);
}

// broadcast

bool viewBroadcast(const Signature& use, const Layout& operand, Layout& result) {
  const Shape& shape = use.operands[0].shape;
  result = {std::vector<int64_t>(use.result.shape.size(), 0), operand.offset};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == use.result.shape[axis]) result.strides[axis] = operand.strides[axis];
  }
  return true;
}

void transposeBroadcast(const Application& use, Term cotangent, Cotangents& cotangents) {
  cotangents.add(0, sumToShape(cotangent, use.operands[0].shape()));
}

Term batchBroadcast(const Application& use, Size lanes) {
  const Shape shape = use.attrs.shape("shape").inserting(0, lanes);
  return broadcastTo(raiseRank(use.operands[0], shape.rank(), 1), shape);
}

// reshape

/// Each result axis is cut from a run of the operand's axes that steps evenly through memory.
bool viewReshape(const Signature& use, const Layout& operand, Layout& result) {
  const std::vector<int64_t> from = use.operands[0].shape.sizes();
  const std::vector<int64_t> to = use.result.shape.sizes();
  result = {std::vector<int64_t>(to.size(), 0), operand.offset};
  if (use.result.elements() == 0) return true;
  size_t next = from.size();
  int64_t uncut = 1;
  int64_t stride = 1;
  for (size_t axis = to.size(); axis-- > 0;) {
    while (uncut % to[axis] != 0) {
      if (from[--next] == 1) continue;
      if (uncut == 1) stride = operand.strides[next];
      if (operand.strides[next] != stride * uncut) return false;
      uncut *= from[next];
    }
    result.strides[axis] = stride;
    stride *= to[axis];
    uncut /= to[axis];
  }
  return true;
}

void transposeReshape(const Application& use, Term cotangent, Cotangents& cotangents) {
  cotangents.add(0, reshape(cotangent, use.operands[0].shape()));
}

Term batchReshape(const Application& use, Size lanes) {
  return reshape(use.operands[0], use.attrs.shape("shape").inserting(0, lanes));
}

Term simplifyReshape(const Application& use) {
  const Term source = operandOf(use.operands[0], use.primitive);
  return source ? reshape(source, use.attrs.shape("shape")) : simplifyUniform(use);
}

// transpose

std::vector<int> inversePermutation(const std::vector<int>& axes) {
  std::vector<int> inverse(axes.size());
  for (size_t index = 0; index < axes.size(); ++index) inverse[axes[index]] = static_cast<int>(index);
  return inverse;
}

std::vector<int> matrixPermutation(int rank) {
  std::vector<int> axes = axisRange(0, rank);
  std::swap(axes[rank - 2], axes[rank - 1]);
  return axes;
}

Type inferTranspose(const std::vector<Type>& operands, const Attrs& attrs) {
  Type type{operands[0].dtype, {}};
  for (const int axis : attrs.integers("axes")) type.shape.push_back(operands[0].shape[axis]);
  return type;
}

bool viewTranspose(const Signature& use, const Layout& operand, Layout& result) {
  result = {{}, operand.offset};
  for (const int axis : use.attrs.integers("axes")) result.strides.push_back(operand.strides[axis]);
  return true;
}

void transposeTranspose(const Application& use, Term cotangent, Cotangents& cotangents) {
  cotangents.add(0, transpose(cotangent, inversePermutation(use.attrs.integers("axes"))));
}

Term batchTranspose(const Application& use, Size) {
  std::vector<int> axes{0};
  for (const int axis : use.attrs.integers("axes")) axes.push_back(axis + 1);
  return transpose(use.operands[0], axes);
}

Term simplifyTranspose(const Application& use) {
  const Node* inner = use.emitter.match(use.operands[0], use.primitive);
  if (inner != nullptr && inner->attrs.integers("axes") == inversePermutation(use.attrs.integers("axes"))) {
    return use.emitter.term(inner->operands[0]);
  }
  return simplifyUniform(use);
}

constexpr Primitive kTranspose = viewPrimitive("transpose", inferTranspose, viewTranspose, transposeTranspose,
                                               batchTranspose, simplifyTranspose);

// slice

Type inferSlice(const std::vector<Type>& operands, const Attrs& attrs) {
  return {operands[0].dtype, operands[0].shape.with(attrs.integer("axis"), attrs.size("count"))};
}

bool viewSlice(const Signature& use, const Layout& operand, Layout& result) {
  result = stridedLayout(operand, use.attrs);
  return true;
}

void transposeSlice(const Application& use, Term cotangent, Cotangents& cotangents) {
  const Attrs& attrs = use.attrs;
  cotangents.add(0, place(cotangent, attrs.integer("axis"), attrs.size("start"), attrs.size("length"),
                          attrs.size("step").value()));
}

constexpr Primitive kSlice =
    viewPrimitive("slice", inferSlice, viewSlice, transposeSlice, batchAlongAxis, simplifyUniform);

}  // namespace

constexpr Primitive kBroadcast = viewPrimitive("broadcast", inferFromShape, viewBroadcast, transposeBroadcast,
                                               batchBroadcast, simplifyUniform);

constexpr Primitive kReshape =
    viewPrimitive("reshape", inferFromShape, viewReshape, transposeReshape, batchReshape, simplifyReshape);

Term beforeReshape(Term x) {
  const Term source = operandOf(x, kReshape);
  return source ? source : x;
}

Term beforeMatrixTranspose(Term x) {
  const Node* node = x.emitter->match(x, kTranspose);
  if (node == nullptr || node->attrs.integers("axes") != matrixPermutation(x.rank())) return {};
  return x.emitter->term(node->operands[0]);
}

Attrs strideAttrs(int axis, Size start, Size count, Size length, int64_t step) {
  Attrs attrs;
  attrs.setInteger("axis", axis).setSize("start", start).setSize("count", count).setSize("length", length);
  return attrs.setInteger("step", count <= 1 ? 1 : step);
}

Layout stridedLayout(Layout layout, const Attrs& attrs) {
  int64_t& stride = layout.strides[attrs.integer("axis")];
  layout.offset += stride * attrs.size("start").value();
  stride *= attrs.size("step").value();
  return layout;
}

std::vector<int> axisRange(int begin, int end) {
  std::vector<int> axes(static_cast<size_t>(end - begin));
  std::iota(axes.begin(), axes.end(), begin);
  return axes;
}

bool contains(const std::vector<int>& axes, int axis) {
  return std::find(axes.begin(), axes.end(), axis) != axes.end();
}

Term reshape(Term x, const Shape& shape) {
  return x.shape() == shape ? x : x.emitter->emit(kReshape, {x}, Attrs().setShape("shape", shape));
}

Term flatten(Term x) { return x.rank() == 1 ? x : reshape(x, {x.shape().elements()}); }

Term raiseRank(Term x, int rank, int axis) {
  if (x.rank() >= rank) return x;
  Shape shape = x.shape();
  while (shape.rank() < rank) shape = shape.inserting(axis, 1);
  return reshape(x, shape);
}

Term broadcastTo(Term x, const Shape& shape) {
  if (x.rank() > 0) x = raiseRank(x, shape.rank());
  return x.shape() == shape ? x : x.emitter->emit(kBroadcast, {x}, Attrs().setShape("shape", shape));
}

Term transpose(Term x, const std::vector<int>& axes) {
  return axes == axisRange(0, x.rank()) ? x
                                        : x.emitter->emit(kTranspose, {x}, Attrs().setIntegers("axes", axes));
}

Term transposeMatrices(Term x) { return transpose(x, matrixPermutation(x.rank())); }

Term moveAxis(Term x, int from, int to) {
  std::vector<int> axes = axisRange(0, x.rank());
  axes.erase(axes.begin() + from);
  axes.insert(axes.begin() + to, from);
  return transpose(x, axes);
}

Term slice(Term x, int axis, Size start, Size count, int64_t step) {
  const Size length = x.shape()[axis];
  if (count == length && (step == 1 || count <= 1)) return x;
  return x.emitter->emit(kSlice, {x}, strideAttrs(axis, start, count, length, step));
}

Term flip(Term x, int axis) { return slice(x, axis, x.shape()[axis] - 1, x.shape()[axis], -1); }

void addViewOps(OpTable& table) { table.add({&kBroadcast, &kReshape, &kTranspose, &kSlice}); }

}  // namespace gyre::core
