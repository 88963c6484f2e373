// The public ops that are views.
#include <algorithm>

#include "ops/family.hpp"

namespace gyre::core {
namespace {

Term expandReshape(const Arguments& arguments) {
  const Emitter& emitter = arguments.emitter;
  const Term x = firstOperand(arguments);
  const Shape asked = arguments.attrs.shape("shape");
  const Size elements = x.shape().elements();
  Shape shape = asked;
  const auto inferred = std::find(shape.begin(), shape.end(), Size(-1));
  if (inferred != shape.end()) {
    *inferred = 1;
    if (std::find(inferred, shape.end(), Size(-1)) != shape.end()) {
      refuse(emitter, ErrorCode::shape, "only one size can be -1, but the shape is ", asked);
    }
    const Size rest = checkShape(emitter, shape).elements();
    if (rest == 0) refuse(emitter, ErrorCode::shape, "cannot work out the -1 in ", asked, " for ", x.type());
    *inferred = elements / rest;
  }
  if (checkShape(emitter, shape).elements() != elements) {
    refuse(emitter, ErrorCode::shape, "cannot give ", x.type(), " the shape ", asked);
  }
  return reshape(x, shape);
}

Term expandTranspose(const Arguments& arguments) {
  const Term x = firstOperand(arguments);
  std::vector<int> axes = axesOrAll(x, arguments.attrs, "axes");
  if (!arguments.attrs.has("axes")) std::reverse(axes.begin(), axes.end());
  if (axes.size() != x.shape().size()) {
    refuse(arguments.emitter, ErrorCode::shape, "needs ", x.rank(), " axes for ", x.type(), ", but got ",
           axes.size());
  }
  return transpose(x, axes);
}

Term expandBroadcastTo(const Arguments& arguments) {
  return checkBroadcastTo(firstOperand(arguments),
                          checkShape(arguments.emitter, arguments.attrs.shape("shape")), "");
}

Term expandExpandDims(const Arguments& arguments) {
  const Term x = firstOperand(arguments);
  std::vector<int> axes = arguments.attrs.integers("axis");
  // Checked first, so that a long list is not searched for repeats.
  checkShape(arguments.emitter, x.shape() + Shape(axes.size(), 1));
  axes = checkAxes(x, axes, static_cast<int>(axes.size()));
  Shape shape = x.shape();
  for (int axis = 0; axis < kMaxRank; ++axis) {
    if (contains(axes, axis)) shape = shape.inserting(axis, 1);
  }
  return reshape(x, shape);
}

Term expandSqueeze(const Arguments& arguments) {
  const Term x = firstOperand(arguments);
  const bool chosen = arguments.attrs.has("axis");
  if (!chosen && x.shape().isOpen()) {
    refuse(arguments.emitter, ErrorCode::shape, "the result's rank would depend on the open sizes of ",
           x.type(), "; say which axes to drop");
  }
  const std::vector<int> axes = axesOrAll(x, arguments.attrs, "axis");
  Shape shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Size size = x.shape()[axis];
    if (contains(axes, axis) && size != 1 && chosen) {
      refuse(arguments.emitter, ErrorCode::shape, "axis ", axis, " of ", x.type(), " does not have size 1");
    }
    if (!contains(axes, axis) || size != 1) shape.push_back(size);
  }
  return reshape(x, shape);
}

Term expandFlip(const Arguments& arguments) {
  Term x = firstOperand(arguments);
  for (const int axis : axesOrAll(x, arguments.attrs, "axis")) x = flip(x, axis);
  return x;
}

/// As in Python: bounds count from the end if they are negative, and are clamped to the axis.
Term expandSlice(const Arguments& arguments) {
  const Attrs& attrs = arguments.attrs;
  const Term x = checkRank(firstOperand(arguments), 1);
  const int axis = checkAxis(x, attrs.integer("axis"));
  const int64_t step = attrs.integer("step", 1);
  if (step == 0) refuse(arguments.emitter, ErrorCode::value, "the step cannot be 0");
  const Size length = x.shape()[axis];
  const Size lowest = step > 0 ? 0 : -1;
  const Size highest = length + lowest;
  const auto bound = [&](const char* name, Size fallback) {
    if (!attrs.has(name)) return fallback;
    const Size given = attrs.size(name);
    return min(max(given < 0 ? given + length : given, lowest), highest);
  };
  const Size start = bound("start", step > 0 ? lowest : highest);
  const Size stop = bound("stop", step > 0 ? highest : lowest);
  const Size span = max(step > 0 ? stop - start : start - stop, Size(0));
  return slice(x, axis, start, (span + std::abs(step) - 1) / std::abs(step), step);
}

Term expandDim(const Arguments& arguments) {
  const Term x = arguments.operands[0];
  return sizeTerm(arguments.emitter, x.shape()[checkAxis(x, arguments.attrs.integer("axis"))]);
}

}  // namespace

void addShapeOps(OpTable& table) {
  constexpr Parameter kShape{"shape", ParameterKind::sizes};
  constexpr Parameter kSomeAxes = optionalParameter("axis", ParameterKind::integers);
  table.add("reshape", {kOperandX, kShape}, expandReshape);
  table.add("transpose", {kOperandX, optionalParameter("axes", ParameterKind::integers)}, expandTranspose);
  table.add("broadcastTo", {kOperandX, kShape}, expandBroadcastTo);
  table.add("expandDims", {kOperandX, {"axis", ParameterKind::integers}}, expandExpandDims);
  table.add("squeeze", {kOperandX, kSomeAxes}, expandSqueeze);
  table.add("flip", {kOperandX, kSomeAxes}, expandFlip);
  table.add(
      "slice",
      {kOperandX, optionalParameter("start", ParameterKind::size),
       optionalParameter("stop", ParameterKind::size), kAxisOption, option("step", ParameterKind::integer)},
      expandSlice);
  table.add("dim", {kOperandX, {"axis", ParameterKind::integer}}, expandDim);
  table.composites.back().readsShapesOnly = true;
}

}  // namespace gyre::core
