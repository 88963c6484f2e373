// The public ops that read and write along one axis, or a block, at run-time indices.
#include "ops/index.hpp"
#include "ops/selection.hpp"
#include "ops/subscripts.hpp"

namespace gyre::core {
namespace {

int indexedAxis(const Arguments& arguments) {
  return checkAxis(checkRank(arguments.operands[0], 1), arguments.attrs.integer("axis"));
}

Term checkValueFor(Term& x, Term value, const Shape& shape) {
  if (!broadcastsTo(value.shape(), shape)) {
    refuse(*x.emitter, ErrorCode::shape, "cannot broadcast the value ", value.type(), " to ", shape,
           ", the shape of the part of ", x.type(), " that is written");
  }
  fitForStoring(x, value);
  return broadcastTo(value, shape);
}

/// The shape of what the indices select. Where that or `x` is empty no step checks them, so this does.
Shape checkTaken(Term x, int axis, Term indices) {
  const Shape shape = checkShape(*x.emitter, windowsShape(x.shape(), indices.shape(), alongAxis(axis)));
  if (shape.elements() == 0 || x.shape().elements() == 0) requireInRange(x, axis, indices);
  return shape;
}

Term expandTake(const Arguments& arguments) {
  const Term x = arguments.operands[0];
  const int axis = indexedAxis(arguments);
  const auto mode = static_cast<IndexMode>(checkChoice(arguments, "mode"));
  const Term indices = checkIndices(arguments.operands[1], x.shape()[axis], mode);
  checkTaken(x, axis, indices);
  const bool isInRange = mode != IndexMode::raise && x.shape()[axis] > 0;
  return arguments.emitter.emit(isInRange ? kGatherInRange : kGather, {x, indices}, alongAxis(axis));
}

template <const Primitive& scatter>
Term expandPut(const Arguments& arguments) {
  Term x = arguments.operands[0];
  const int axis = indexedAxis(arguments);
  const Term indices = checkIndices(arguments.operands[1], x.shape()[axis]);
  const Term value = checkValueFor(x, arguments.operands[2], checkTaken(x, axis, indices));
  return scattered(scatter, x, indices, value, alongAxis(axis));
}

/// Entries that lie side by side along some neighbouring axes.
struct IndexedBlock {
  /// `likelyAxes` serves while the number of starts is open.
  IndexedBlock(const Arguments& arguments, int likelyAxes) : axis(indexedAxis(arguments)) {
    Emitter& emitter = arguments.emitter;
    const Term x = arguments.operands[0], start = arguments.operands[1];
    const Size count = start.shape().isOpen() ? likelyAxes : start.shape().elements();
    if (start.rank() > 1 || count == 0 || count > x.rank() - axis) {
      refuse(emitter, ErrorCode::shape, "the start must be a scalar, or one for each of some axes of ",
             x.type(), " from axis ", axis, ", but is ", start.type());
    }
    const Term whole = checkIndices(start, Size::open());
    for (int64_t place = 0; place < count.value(); ++place)
      starts.push_back(reshape(count == 1 ? whole : slice(whole, 0, place, 1), {}));
  }

  int axes() const { return static_cast<int>(starts.size()); }
  Attrs along(int place) const { return alongAxis(axis + place).setSize("window", shape[axis + place]); }

  /// Gives whether nothing is moved. No step checks the starts then, so this does.
  bool setSizes(Term x, const Shape& sizes) {
    shape = x.shape().axes(0, axis) + sizes + x.shape().axes(axis + axes(), x.rank());
    const bool isEmpty = shape.elements() == 0;
    for (int place = 0; isEmpty && place < axes(); ++place)
      requireInRange(x, axis + place, starts[place], sizes[place]);
    return isEmpty;
  }

  /// For an `x` with no open size.
  Selection entriesOf(Term x) const {
    Selection entries(x.shape());
    for (int place = 0; place < axes(); ++place) entries.gather(starts[place], along(place));
    return entries;
  }

  int axis;
  Terms starts;
  Shape shape;
};

Term expandDynamicSlice(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Term x = firstOperand(arguments);
  const Shape sizes = arguments.attrs.shape("size");
  IndexedBlock block(arguments, sizes.rank());
  if (sizes.rank() != block.axes()) {
    refuse(emitter, ErrorCode::shape, "needs a size for each start, but the start is ",
           arguments.operands[1].type(), " and the sizes are ", sizes);
  }
  for (int place = 0; place < block.axes(); ++place) {
    if (checkAtLeast(emitter, "the size", sizes[place], 0) > x.shape()[block.axis + place]) {
      refuse(emitter, ErrorCode::shape, "a slice of ", sizes[place], " entries does not fit axis ",
             block.axis + place, " of ", x.type());
    }
  }
  const bool isEmpty = block.setSizes(x, sizes);
  if (block.axes() == 1) return emitter.emit(kGather, {x, block.starts[0]}, block.along(0));
  if (isEmpty || sizes.isOpen() || x.shape().isOpen())
    return zeros(emitter, {x.dtype(), block.shape, x.weakness});
  return block.entriesOf(x).read(x);
}

Term expandUpdateSlice(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  Term x = arguments.operands[0];
  const Term given = arguments.operands[2];
  IndexedBlock block(arguments, x.rank() - indexedAxis(arguments));
  const int first = block.axis - (x.rank() - given.rank());
  if (first < 0 || given.rank() > x.rank()) {
    refuse(emitter, ErrorCode::shape, "the value ", given.type(), " is no slice along axis ", block.axis,
           " of ", x.type(), ", as it has too ", first < 0 ? "few" : "many", " axes");
  }
  const Shape sizes = given.shape().axes(first, first + block.axes());
  for (int place = 0; place < block.axes(); ++place) {
    if (sizes[place] > x.shape()[block.axis + place]) {
      refuse(emitter, ErrorCode::shape, "the value ", given.type(), " does not fit axis ", block.axis + place,
             " of ", x.type());
    }
  }
  const bool isEmpty = block.setSizes(x, sizes);
  const Term value = checkValueFor(x, given, block.shape);
  if (block.axes() == 1) return emitter.emit(kScatterSet, {x, block.starts[0], value}, block.along(0));
  if (isEmpty || block.shape.isOpen() || x.shape().isOpen()) return x;
  return block.entriesOf(x).write(kScatterSet, x, value);
}

}  // namespace

void addTakeOps(OpTable& table) {
  table.topic = Topic::indexing;
  constexpr Parameter kIndices = operandParameter("indices");
  constexpr Parameter kStart = operandParameter("start").typedAs(Parameter::Typing::list);
  constexpr Parameter kValue = operandParameter("value");
  table.add("take", "The entries of an axis at run-time `indices`, whose shape takes the place of that axis.",
            {kOperandX, kIndices, kFirstAxisOption, kIndexModeOption}, expandTake);
  table.add(
      "dynamicSlice",
      "`size` entries of an axis, from a run-time `start`. With a list of each, a block of several axes.",
      {kOperandX, kStart, {"size", ParameterKind::sizes}, kFirstAxisOption}, expandDynamicSlice);
  table.add("update",
            "`x` with `value` at `index` of an axis. In a loop it costs that entry, not a copy of `x`.",
            {kOperandX, operandParameter("index"), kValue, kFirstAxisOption}, expandPut<kScatterSet>);
  table.add("updateSlice",
            "`x` with the entries of `value` along an axis, from a run-time `start`. With a list of starts, "
            "a block "
            "of several axes.",
            {kOperandX, kStart, kValue, kFirstAxisOption}, expandUpdateSlice);
  table
      .add("scatterAdd",
           "`x` with `values` added at `indices` of an axis. Repeated indices add up. Integers wrap at 32 "
           "bits.",
           {kOperandX, kIndices, operandParameter("values"), kFirstAxisOption}, expandPut<kScatterAdd>)
      .wrapping = Wrapping::arithmetic;
}

}  // namespace gyre::core
