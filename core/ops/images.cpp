// `resize`, and the list of the other families of images.
#include "ops/images.hpp"

#include <array>

namespace gyre::core {
namespace {

/// After `nearest` come the names of the triangle, and from `kFirstCubicMethod` those of the cubic.
constexpr std::array kResizeMethods{"nearest",  "linear", "bilinear", "trilinear",
                                    "triangle", "cubic",  "bicubic",  "tricubic"};
constexpr int kFirstCubicMethod = 5;

Work stepResizeAxis(const Signature& use) {
  Lines lines = linesAlong(use.operands[0], use.attrs.integer("axis"));
  // The weights are real, so the parts of a complex number are two columns.
  if (isComplex(lines.dtype)) lines.inner *= 2;
  lines.dtype = realOf(lines.dtype);
  return ResizeWork{lines, use.attrs.size("length").value(), use.attrs.flag("cubic"),
                    use.attrs.flag("antialias"), use.attrs.flag("transposed")};
}

/// Gives {axis} this {length}. Its other settings are those of ResizeWork.
constexpr Primitive kResizeAxis = [] {
  Primitive primitive =
      namedPrimitive("resizeAxis", [](const std::vector<Type>& operands, const Attrs& attrs) {
        return Type{operands[0].dtype, operands[0].shape.with(attrs.integer("axis"), attrs.size("length"))};
      });
  primitive.jvp = jvpOfLinear;
  primitive.transpose = [](const Application& use, Term cotangent, Cotangents& cotangents) {
    Attrs back = use.attrs;
    back.setSize("length", use.operands[0].shape()[back.integer("axis")])
        .setFlag("transposed", !use.attrs.flag("transposed"));
    cotangents.add(0, use.emitter.emit(use.primitive, {cotangent}, back));
  };
  primitive.batch = batchAlongAxis;
  primitive.step = stepResizeAxis;
  return primitive;
}();

/// The entry under the centre of each new one.
Term resizedToNearest(Term x, int axis, Size length) {
  Emitter& emitter = *x.emitter;
  const Size old = x.shape()[axis];
  if (2 * toDouble(old) * toDouble(length) <= INT32_MAX) {
    const Term centres = (iota(emitter, length) * 2 + 1) * sizeTerm(emitter, old);
    return takeInRange(x, axis, floorDiv(centres, sizeTerm(emitter, length * 2)));
  }
  return takeInRange(x, axis,
                     cast((ramp(emitter, length) + 0.5) * toDouble(old) / toDouble(length), DType::int32));
}

Term expandResize(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const int method = checkChoice(arguments, "method");
  Term x = method == 0 ? firstOperand(arguments) : toInexact(arguments.operands[0]);
  const Shape old = x.shape(), shape = checkShape(emitter, arguments.attrs.shape("shape"));
  if (shape.rank() != x.rank())
    refuse(emitter, ErrorCode::shape, "the shape ", shape, " needs a size for each axis of ", x.type());
  if (old.elements() == 0 && shape.elements() > 0)
    refuse(emitter, ErrorCode::shape, x.type(), " has no entries to make the shape ", shape, " from");
  if (old.isOpen() || shape.isOpen() || shape.elements() == 0)
    return zeros(emitter, {x.dtype(), shape}).withWeakness(x.weakness);

  const auto along = [&](int axis) {
    if (method == 0) return resizedToNearest(x, axis, shape[axis]);
    Attrs attrs;
    attrs.setInteger("axis", axis)
        .setSize("length", shape[axis])
        .setFlag("cubic", method >= kFirstCubicMethod)
        .setFlag("antialias", arguments.attrs.flag("antialias"));
    return emitter.emit(kResizeAxis, {x}, attrs);
  };
  // Nothing is ever larger than both ends, and the last axes, which suit vectors least, go when it is
  // smallest.
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (shape[axis] < old[axis]) x = along(axis);
  }
  for (int axis = x.rank() - 1; axis >= 0; --axis) {
    if (shape[axis] > old[axis]) x = along(axis);
  }
  return x;
}

}  // namespace

void addImageOps(OpTable& table) {
  table.topic = Topic::images;
  addRankFilterOps(table);
  addMapCoordinatesOps(table);
  table.add({&kResizeAxis});
  table.add(
      "resize", "`x` resampled to a `shape` of the same rank, as `jax.image.resize` does it.",
      {kOperandX,
       {"shape", ParameterKind::sizes},
       option("method", ParameterKind::text, "How to interpolate. Only `nearest` keeps integers and bools.")
           .oneOf(kResizeMethods)
           .byDefaultText("linear"),
       option("antialias", ParameterKind::flag,
              "Where an axis shrinks, takes the mean of all that lies under each new entry.")
           .byDefault(true)},
      expandResize);
}

}  // namespace gyre::core
