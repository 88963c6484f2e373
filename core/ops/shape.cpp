// The public ops that are views.
#include <algorithm>

#include "ops/family.hpp"
#include "ops/subscripts.hpp"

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

Term expandSlice(const Arguments& arguments) {
  const Attrs& attrs = arguments.attrs;
  const Term x = checkRank(firstOperand(arguments), 1);
  const int axis = checkAxis(x, attrs.integer("axis"));
  const int64_t step = attrs.integer("step");
  if (step == 0) refuse(arguments.emitter, ErrorCode::value, "the step cannot be 0");
  const auto bound = [&](const char* name) {
    return attrs.has(name) ? std::optional(attrs.size(name)) : std::nullopt;
  };
  const Span span = spanOfSlice(x.shape()[axis], bound("start"), bound("stop"), step);
  return slice(x, axis, span.start, span.count, step);
}

Term expandDim(const Arguments& arguments) {
  const Term x = arguments.operands[0];
  return sizeTerm(arguments.emitter, x.shape()[checkAxis(x, arguments.attrs.integer("axis"))]);
}

}  // namespace

void addShapeOps(OpTable& table) {
  table.topic = Topic::shapes;
  constexpr Parameter kShape{"shape", ParameterKind::sizes};
  constexpr Parameter kSomeAxes = optionalParameter("axis", ParameterKind::integers);
  table.add("reshape", "The same elements in another shape. One size may be -1, for whatever is left.",
            {kOperandX, kShape}, expandReshape);
  table.add("transpose", "`x` with its axes in the given order; by default, reversed.",
            {kOperandX, optionalParameter("axes", ParameterKind::integers).typedAs(Parameter::Typing::list)},
            expandTranspose);
  table.add("broadcastTo", "`x`, repeated along new axes and those of size 1 to fill `shape`.",
            {kOperandX, kShape}, expandBroadcastTo);
  table.add("expandDims", "`x` with a new axis of size 1 at each `axis`.",
            {kOperandX, {"axis", ParameterKind::integers}}, expandExpandDims);
  table.add("squeeze", "`x` without the given axes of size 1; by default, without all of them.",
            {kOperandX, kSomeAxes}, expandSqueeze);
  table.add("flip", "`x` in reverse along the given axes; by default, along all.", {kOperandX, kSomeAxes},
            expandFlip);
  table.topic = Topic::indexing;
  table.add("slice", "NumPy's `x[start:stop:step]` along an axis. An end that is left out is open.",
            {kOperandX, optionalParameter("start", ParameterKind::size),
             optionalParameter("stop", ParameterKind::size), kFirstAxisOption,
             option("step", ParameterKind::integer,
                    "The distance between the entries that are taken. A negative one goes backward.")
                 .byDefault(1)},
            expandSlice);
  table.topic = Topic::shapes;
  table
      .add("dim", "The size of an axis, as an `int32` scalar that ops accept as a size.",
           {kOperandX, {"axis", ParameterKind::integer}}, expandDim)
      .readsShapesOnly = true;
}

}  // namespace gyre::core
