// Tensors that are put together from pieces: joined, padded or rolled.
#include <cmath>

#include "ops/views.hpp"

namespace gyre::core {
namespace {

constexpr Primitive assembly(const char* name, InferRule infer, decltype(Primitive::assemble) assemble,
                             TransposeRule transpose) {
  Primitive primitive = namedPrimitive(name, infer);
  primitive.jvp = jvpOfLinear;
  primitive.transpose = transpose;
  primitive.batch = batchAlongAxis;
  primitive.assemble = assemble;
  return primitive;
}

// concat

Type inferConcat(const std::vector<Type>& operands, const Attrs& attrs) {
  const int joined = attrs.integer("axis");
  Shape shape = operands[0].shape.with(joined, 0);
  for (const Type& operand : operands) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (axis == joined) {
        shape[axis] = shape[axis] + operand.shape[axis];
      } else if (shape[axis].isOpen()) {
        shape[axis] = operand.shape[axis];
      }
    }
  }
  return {operands[0].dtype, shape};
}

std::vector<Layout> assembleConcat(const Signature& use) {
  const int axis = use.attrs.integer("axis");
  Layout next{use.result.shape.strides(), 0};
  std::vector<Layout> layouts;
  for (const Type& operand : use.operands) {
    layouts.push_back(next);
    next.offset += operand.shape[axis].value() * next.strides[axis];
  }
  return layouts;
}

void transposeConcat(const Application& use, Term cotangent, Cotangents& cotangents) {
  const int axis = use.attrs.integer("axis");
  Size start = 0;
  for (size_t operand = 0; operand < use.operands.size(); ++operand) {
    const Size count = use.operands[operand].shape()[axis];
    if (cotangents.isLinear(operand)) cotangents.add(operand, slice(cotangent, axis, start, count));
    start = start + count;
  }
}

constexpr Primitive kConcat = assembly("concat", inferConcat, assembleConcat, transposeConcat);

// place

Type inferPlace(const std::vector<Type>& operands, const Attrs& attrs) {
  return {operands[0].dtype, operands[0].shape.with(attrs.integer("axis"), attrs.size("length"))};
}

std::vector<Layout> assemblePlace(const Signature& use) {
  return {stridedLayout({use.result.shape.strides(), 0}, use.attrs)};
}

void transposePlace(const Application& use, Term cotangent, Cotangents& cotangents) {
  const Attrs& attrs = use.attrs;
  cotangents.add(0, slice(cotangent, attrs.integer("axis"), attrs.size("start"), attrs.size("count"),
                          attrs.size("step").value()));
}

constexpr Primitive kPlace = assembly("place", inferPlace, assemblePlace, transposePlace);

// The public ops.

/// Promotes the parts, after checking that their shapes agree on all axes but `free`.
Terms matchingParts(const Arguments& arguments, int free) {
  Shape common = arguments.operands[0].shape();
  for (const Term& part : arguments.operands) {
    bool fits = part.rank() == common.rank();
    for (int axis = 0; fits && axis < common.rank(); ++axis) {
      if (common[axis].isOpen()) common[axis] = part.shape()[axis];
      fits = axis == free || !(part.shape()[axis] != common[axis]);
    }
    if (!fits) {
      refuse(arguments.emitter, ErrorCode::shape, "the shapes of ", listTypes({arguments.operands[0], part}),
             free < 0 ? " differ" : text(" differ in more than axis ", free));
    }
  }
  return promote(arguments.operands);
}

Term expandConcat(const Arguments& arguments) {
  const int axis = checkAxis(checkRank(arguments.operands[0], 1), arguments.attrs.integer("axis"));
  return concat(matchingParts(arguments, axis), axis);
}

Term expandStack(const Arguments& arguments) {
  const int axis = checkAxis(arguments.operands[0], arguments.attrs.integer("axis"), 1);
  Terms parts = matchingParts(arguments, -1);
  for (Term& part : parts)
    part = reshape(part, checkShape(arguments.emitter, part.shape().inserting(axis, 1)));
  return concat(parts, axis);
}

/// For padding that goes round the axis more than once.
Term extendByIndices(Term x, int axis, Size before, Size after, PadMode mode) {
  Emitter& emitter = *x.emitter;
  const Size length = x.shape()[axis];
  const Term positions = iota(emitter, before + length + after) - sizeTerm(emitter, before);
  if (mode == PadMode::wrap) return takeInRange(x, axis, mod(positions, sizeTerm(emitter, length)));
  const Size period = mode == PadMode::reflect ? (length - 1) * 2 : length * 2;
  const Term phase = mod(positions, sizeTerm(emitter, period));
  const Term mirrored = sizeTerm(emitter, mode == PadMode::reflect ? period : period - 1) - phase;
  return takeInRange(x, axis, minimum(phase, mirrored));
}

/// `values` broadcasts to a pair for each axis.
Term padWithValues(Term x, int axis, Size before, Size after, Term values) {
  const auto border = [&](int side, Size width) {
    const Term pairs = values.rank() > 0 ? broadcastTo(values, {x.rank(), 2}) : Term{};
    const Term value = pairs ? reshape(slice(slice(pairs, 0, axis, 1), 1, side, 1), {}) : values;
    return broadcastTo(value, x.shape().with(axis, width));
  };
  return concat({border(0, before), x, border(1, after)}, axis);
}

Term expandPad(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  Term x = firstOperand(arguments);
  const Shape widths = arguments.attrs.shape("widths");
  if (widths.size() != 1 && widths.size() != 2 && widths.rank() != 2 * x.rank()) {
    refuse(emitter, ErrorCode::shape, "needs one width, one pair, or a pair for each axis of ", x.type(),
           ", but got ", widths);
  }
  for (const Size width : widths) checkAtLeast(emitter, "a width", width, 0);
  const auto mode = static_cast<PadMode>(checkChoice(arguments, "mode"));
  Term value = arguments.tensor("constantValues");
  if (value && mode != PadMode::constant)
    refuse(emitter, ErrorCode::value, "constantValues needs the mode 'constant'");
  if (value && !broadcastsTo(value.shape(), {x.rank(), 2})) {
    refuse(emitter, ErrorCode::shape, "constantValues must be a scalar, a pair, or a pair for each axis of ",
           x.type(), ", but is ", value.type());
  }
  if (value) fitForStoring(x, value);
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Size before = widths[2 * axis % widths.rank()];
    const Size after = widths[(2 * axis + 1) % widths.rank()];
    x = value ? padWithValues(x, axis, before, after, value) : extend(x, axis, before, after, mode);
  }
  return x;
}

/// Entry `index` of a scalar or a vector of shifts. That of a constant is a constant.
Term shiftAt(Term shifts, size_t index) {
  if (shifts.shape().elements() == 1) return reshape(shifts, {});
  Emitter& emitter = *shifts.emitter;
  const auto position = static_cast<int64_t>(index);
  if (const Tensor* data = emitter.graph().constant(shifts.value)) {
    return emitter.scalar(shifts.dtype(), data->view().at(position));
  }
  return reshape(slice(shifts, 0, position, 1), {});
}

Term rollBy(Term x, int axis, Term shift) {
  Emitter& emitter = *x.emitter;
  const Size length = x.shape()[axis];
  const double known = emitter.uniformValue(checkReal(shift)).value_or(NAN).real();
  if (known == std::trunc(known) && std::abs(known) <= 0x1p53)
    return roll(x, axis, static_cast<int64_t>(known));
  const Term whole = castExactly(shift, DType::int32, "the shift");
  const Term period = sizeTerm(emitter, length);
  const Term source = iota(emitter, length) - mod(whole, period);
  return takeInRange(x, axis, where(less(source, sizeTerm(emitter, 0)), source + period, source));
}

Term expandRoll(const Arguments& arguments) {
  const Term x = firstOperand(arguments);
  const Term shifts = arguments.tensor("shift");
  const bool flat = !arguments.attrs.has("axis");
  std::vector<int> axes = flat ? std::vector<int>{0} : arguments.attrs.integers("axis");
  const Size count = shifts.shape().elements();
  // Shifts along one axis add up. The bound keeps a long vector from making a node for each entry.
  if (axes.size() == 1 && count > 1 && count <= kMaxRank) axes = std::vector<int>(count.value(), axes[0]);
  if (shifts.rank() > 1 || (count != 1 && count != static_cast<int64_t>(axes.size()))) {
    refuse(arguments.emitter, ErrorCode::shape, "needs one shift, or one for each of ", axes.size(),
           " listed axes, but got ", shifts.type());
  }
  Term rolled = flat ? flatten(x) : x;
  for (size_t index = 0; index < axes.size(); ++index) {
    rolled = rollBy(rolled, checkAxis(rolled, axes[index]), shiftAt(shifts, index));
  }
  return reshape(rolled, x.shape());
}

}  // namespace

Term concat(const Terms& parts, int axis) {
  Terms filled;
  for (const Term& part : parts) {
    if (!(part.shape()[axis] == 0)) filled.push_back(part);
  }
  if (filled.size() <= 1) return filled.empty() ? parts[0] : filled[0];
  return parts[0].emitter->emit(kConcat, filled, Attrs().setInteger("axis", axis));
}

Term place(Term x, int axis, Size start, Size length, int64_t step) {
  const Size count = x.shape()[axis];
  if (count == length) return step > 0 ? x : flip(x, axis);
  if (count == 0) return zeros(*x.emitter, {x.dtype(), x.shape().with(axis, length), x.weakness});
  return x.emitter->emit(kPlace, {x}, strideAttrs(axis, start, count, length, step));
}

Term resize(Term x, int axis, Size length) {
  return length < x.shape()[axis] ? slice(x, axis, 0, length) : place(x, axis, 0, length);
}

Term extend(Term x, int axis, Size before, Size after, PadMode mode) {
  if (before == 0 && after == 0) return x;
  const Size length = x.shape()[axis];
  if (mode == PadMode::constant) return place(x, axis, before, before + length + after);
  if (length == 0 && before + after > 0) {
    refuse(*x.emitter, ErrorCode::shape, "axis ", axis, " of ", x.type(), " has no entries to pad with");
  }
  if (mode == PadMode::edge || length <= 1) {
    return concat({broadcastTo(slice(x, axis, 0, 1), x.shape().with(axis, before)), x,
                   broadcastTo(slice(x, axis, length - 1, 1), x.shape().with(axis, after))},
                  axis);
  }
  const int64_t skipped = mode == PadMode::reflect ? 1 : 0;
  if (max(before, after) > length - skipped) return extendByIndices(x, axis, before, after, mode);
  if (mode == PadMode::wrap)
    return concat({slice(x, axis, length - before, before), x, slice(x, axis, 0, after)}, axis);
  return concat(
      {slice(x, axis, before - 1 + skipped, before, -1), x, slice(x, axis, length - 1 - skipped, after, -1)},
      axis);
}

Term roll(Term x, int axis, Size shift) {
  const Size length = x.shape()[axis];
  if (length == 0) return x;
  const Size moved = shift % length;
  // With an open size the sum of the two parts would be open too, though the length may be known.
  if (moved.isOpen()) return x.emitter->placeholder(x.type());
  return concat({slice(x, axis, length - moved, moved), slice(x, axis, 0, length - moved)}, axis);
}

void addJoinOps(OpTable& table) {
  table.topic = Topic::shapes;
  table.add({&kConcat, &kPlace});
  table.add("concat", "Joins tensors along an axis that they have.",
            {{"xs", ParameterKind::operands}, kFirstAxisOption}, expandConcat);
  table.add("stack", "Joins tensors of one shape along a new axis.",
            {{"xs", ParameterKind::operands}, kFirstAxisOption}, expandStack);
  table.add(
      "pad",
      "`x` with more elements at the ends of its axes: one width for all, a pair (before, after), or such a "
      "pair for each axis.",
      {kOperandX, Parameter{"widths", ParameterKind::sizes}.typedAs(Parameter::Typing::pairs),
       option("mode", ParameterKind::text, "What the new elements are, as in NumPy.")
           .oneOf(kPadModes)
           .byDefaultText("constant"),
       option("constantValues", ParameterKind::tensor,
              "What the constant mode pads with: a scalar (by default 0), a pair, or a pair for each axis.")},
      expandPad);
  table.add("roll", "`x` moved round by `shift` places; with no `axis`, as if it were flat.",
            {kOperandX,
             {"shift", ParameterKind::tensor},
             option("axis", ParameterKind::integers, "The axes to roll along.")},
            expandRoll);
}

}  // namespace gyre::core
