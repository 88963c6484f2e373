// Reading and writing at run-time indices.
//
// A gather takes x [batch, outer, length, inner] and indices [batch, positions] to windows
// [batch, outer, positions, window, inner], and a scatter does the reverse. {batch} counts the batch axes,
// which broadcast; {axis} is that of `length`; without {window}, a window is one entry and has no axis.
// {distinct} promises that no two positions are the same.
#include "ops/index.hpp"

#include "base/lists.hpp"
#include "ops/internal.hpp"

namespace gyre::core {
namespace {

/// A constant index makes a view, which fuses, unless the tensor is larger than this and has more than so
/// many windows along the axis.
constexpr int64_t kLargestSlicedTensor = 4096;
constexpr int64_t kMostSlicedWindows = 8;

Indexing indexingOf(const Signature& use) {
  const int batch = use.attrs.integer("batch");
  const int axis = use.attrs.integer("axis");
  const Shape& x = use.operands[0].shape;
  const Shape& indices = use.operands[1].shape;
  const Shape& led = batch > 0 ? use.result.shape : indices;
  return {.dtype = use.result.dtype,
          .batch = leadingAxes(use, batch),
          .outer = x.elements(batch, axis).value(),
          .length = x[axis].value(),
          .inner = x.elements(axis + 1, x.rank()).value(),
          .positions = indices.elements(batch, indices.rank()).value(),
          .window = use.attrs.size("window", 1).value(),
          .leading = led.empty() ? 1 : led[0].value()};
}

Attrs alongAxis(int axis, int batch = 0) {
  return Attrs().setInteger("axis", axis).setInteger("batch", batch);
}

Term gatherInRange(Term x, Term indices, const Attrs& attrs);
Term scatterSet(Term x, Term indices, Term windows, const Attrs& attrs);
Term scatterAdd(Term x, Term indices, Term windows, const Attrs& attrs);

// gather

Type inferGather(const std::vector<Type>& operands, const Attrs& attrs) {
  return {operands[0].dtype, windowsShape(operands[0].shape, operands[1].shape, attrs)};
}

Term simplifyGather(const Application& use) {
  const Term x = use.operands[0];
  const Term indices = use.operands[1];
  const auto index = indices.rank() == 0 ? use.emitter.uniformValue(indices) : std::nullopt;
  if (!index) return {};
  const int axis = use.attrs.integer("axis");
  const Size length = x.shape()[axis];
  const Size window = use.attrs.size("window", 1);
  const Size start = Size(static_cast<int64_t>(index->real())) + (index->real() < 0 ? length : 0);
  // A bad index is an error only if the program gets that far.
  if (!(start >= 0 && start + window <= length)) return {};
  if (x.shape().elements() <= kLargestSlicedTensor || length <= window * kMostSlicedWindows) {
    return reshape(slice(x, axis, start, window), windowsShape(x.shape(), {}, use.attrs));
  }
  return use.primitive.mayFail ? gatherInRange(x, indices, use.attrs) : Term{};
}

Term jvpOfGather(const Application& use, Term, const Terms& tangents) {
  return use.emitter.emit(use.primitive, {tangents[0], use.operands[1]}, use.attrs);
}

/// The batch axes along which x is broadcast become axes of the positions, so that all of their entries add
/// into the one cotangent.
void transposeGather(const Application& use, Term cotangent, Cotangents& cotangents) {
  const Shape& x = use.operands[0].shape();
  const int batch = use.attrs.integer("batch"), axis = use.attrs.integer("axis");
  std::vector<int> own, shared;
  for (int each = 0; each < batch; ++each) (x[each] == 1 ? shared : own).push_back(each);
  Shape target;
  for (const int each : joined(own, axisRange(batch, x.rank()))) target.push_back(x[each]);

  const Term indices =
      transpose(use.operands[1], joined(joined(own, shared), axisRange(batch, use.operands[1].rank())));
  const Term windows = transpose(cotangent, joined(joined(own, axisRange(batch, axis)),
                                                   joined(shared, axisRange(axis, cotangent.rank()))));
  const Attrs attrs =
      Attrs(use.attrs).setInteger("batch", std::ssize(own)).setInteger("axis", axis - std::ssize(shared));
  cotangents.add(0, reshape(scatterAdd(reshape(cotangents.take(0), target), indices, windows, attrs), x));
}

constexpr Primitive gatherPrimitive(const char* name, bool mayFail) {
  Primitive primitive = namedPrimitive(name, inferGather);
  primitive.simplify = simplifyGather;
  primitive.jvp = jvpOfGather;
  primitive.transpose = transposeGather;
  primitive.batch = [](const Application& use, Size) {
    return use.emitter.emit(use.primitive, use.operands, underBatchAxis(use.attrs));
  };
  primitive.step = [](const Signature& use) -> Work { return GatherWork{indexingOf(use)}; };
  primitive.mayFail = mayFail;
  primitive.linearIn = Factors::first;
  return primitive;
}

Term gather(Term x, Term indices, const Attrs& attrs) {
  return x.emitter->emit(kGather, {x, indices}, attrs);
}

Term gatherInRange(Term x, Term indices, const Attrs& attrs) {
  return x.emitter->emit(kGatherInRange, {x, indices}, attrs);
}

// scatter

Term jvpOfScatter(const Application& use, Term, const Terms& tangents) {
  const Term x = tangents[0] ? tangents[0] : zerosLike(use.operands[0]);
  const Term windows = tangents[2] ? tangents[2] : zerosLike(use.operands[2]);
  return use.emitter.emit(use.primitive, {x, use.operands[1], windows}, use.attrs);
}

/// Which entries of each line along the last axis no later entry equals.
Term lastOfEquals(Term lines) {
  constexpr int64_t kMostComparedInPairs = 16;
  Emitter& emitter = *lines.emitter;
  const int last = lines.rank() - 1;
  const Size count = lines.shape()[last];
  const Term places = iota(emitter, count);
  if (count <= kMostComparedInPairs) {
    const Term areEqual = equal(raiseRank(lines, last + 2, last + 1), raiseRank(lines, last + 2, last));
    return logicalNot(maxOver(logicalAnd(areEqual, less(reshape(places, {count, 1}), places)), {last + 1}));
  }
  const Term order = argsort(lines, last), sorted = takeFromLines(lines, order);
  const Term isLast = logicalOr(notEqual(sorted, roll(sorted, last, -1)), equal(places, toDouble(count - 1)));
  return scatterSet(zerosLike(isLast), order, isLast, alongAxis(last, last));
}

/// Of positions that write the same place, only the last is seen. This says which, shaped to broadcast
/// against the windows. Windows that overlap at all start at one place.
Term survivingWrites(const Application& use) {
  // An axis that is no longer than this for each position is cheaper to mark than the positions are to sort.
  constexpr int64_t kMostMarkedPlaces = 8;
  const Term indices = use.operands[1];
  const int batch = use.attrs.integer("batch"), axis = use.attrs.integer("axis");
  const Size length = use.operands[0].shape()[axis],
             positions = indices.shape().elements(batch, indices.rank());
  const Term lines = reshape(indices, indices.shape().axes(0, batch).inserting(batch, positions));
  Term survives;
  if (length <= positions * kMostMarkedPlaces) {
    const Attrs attrs = alongAxis(batch, batch);
    const Term blank = zeros(use.emitter, {DType::int32, lines.shape().with(batch, length)});
    const Term labels = broadcastTo(iota(use.emitter, positions), lines.shape());
    survives = equal(gather(scatterSet(blank, lines, labels, attrs), lines, attrs), labels);
  } else {
    survives = lastOfEquals(where(less(lines, zerosLike(lines)), lines + toDouble(length), lines));
  }
  const Term withOuter = raiseRank(reshape(survives, indices.shape()), indices.rank() + axis - batch, batch);
  return raiseRank(withOuter, use.operands[2].rank(), withOuter.rank());
}

void transposeScatterSet(const Application& use, Term cotangent, Cotangents& cotangents) {
  const Term indices = use.operands[1];
  const Term windows = use.operands[2];
  // The windows are read before they are cleared, so that the clearing can be done in place.
  if (cotangents.isLinear(2)) {
    Term seen = gather(cotangent, indices, use.attrs);
    if (indices.shape().elements(use.attrs.integer("batch"), indices.rank()) > 1 &&
        !use.attrs.flag("distinct")) {
      seen = where(survivingWrites(use), seen, zerosLike(seen));
    }
    cotangents.add(2, sumToShape(seen, windows.shape()));
  }
  if (cotangents.isLinear(0))
    cotangents.add(0, scatterSet(cotangent, indices, zerosLike(windows), use.attrs));
}

void transposeScatterAdd(const Application& use, Term cotangent, Cotangents& cotangents) {
  if (cotangents.isLinear(2)) {
    cotangents.add(2, sumToShape(gather(cotangent, use.operands[1], use.attrs), use.operands[2].shape()));
  }
  if (cotangents.isLinear(0)) cotangents.add(0, cotangent);
}

Term jvpOfScatterAdd(const Application& use, Term result, const Terms& tangents) {
  return tangents[2] ? jvpOfScatter(use, result, tangents) : tangents[0];
}

Term batchScatter(const Application& use, Size lanes) {
  Terms operands = use.operands;
  operands[0] = broadcastTo(operands[0], operands[0].shape().with(0, lanes));
  return use.emitter.emit(use.primitive, operands, underBatchAxis(use.attrs));
}

template <bool add>
constexpr Primitive scatterPrimitive(const char* name, JvpRule jvp, TransposeRule transpose) {
  Primitive primitive = namedPrimitive(name, inferSame);
  primitive.simplify = [](const Application& use) {
    return use.operands[2].shape().elements() == 0 ? use.operands[0] : Term{};
  };
  primitive.jvp = jvp;
  primitive.transpose = transpose;
  primitive.batch = batchScatter;
  primitive.step = [](const Signature& use) -> Work { return ScatterWork{indexingOf(use), add}; };
  primitive.inPlace = InPlace::must;
  primitive.mayFail = true;
  return primitive;
}

Term scatterSet(Term x, Term indices, Term windows, const Attrs& attrs) {
  return x.emitter->emit(kScatterSet, {x, indices, windows}, attrs);
}

Term scatterAdd(Term x, Term indices, Term windows, const Attrs& attrs) {
  return x.emitter->emit(kScatterAdd, {x, indices, windows}, attrs);
}

// The public ops.

int indexedAxis(const Arguments& arguments) {
  return checkAxis(checkRank(arguments.operands[0], 1), arguments.attrs.integer("axis"));
}

Term indicesOf(const Arguments& arguments) {
  const Term indices = arguments.operands[1];
  if (indices.dtype() == DType::boolean) {
    refuse(arguments.emitter, ErrorCode::type, "indices must be whole numbers, but are ", indices.type(),
           "; use where to apply a mask");
  }
  return castExactly(indices, DType::int32, "an index");
}

Term startOf(const Arguments& arguments) {
  if (arguments.operands[1].rank() != 0) {
    refuse(arguments.emitter, ErrorCode::shape, "the start must be a scalar, but is ",
           arguments.operands[1].type());
  }
  return indicesOf(arguments);
}

/// The shape of what the indices select. Where that or `x` is empty no step checks them, so this does.
Shape checkWindows(Term x, Term indices, const Attrs& attrs) {
  Emitter& emitter = *x.emitter;
  const Shape shape = checkShape(emitter, windowsShape(x.shape(), indices.shape(), attrs));
  if (shape.elements() == 0 || x.shape().elements() == 0) {
    const int axis = attrs.integer("axis");
    const Term length = sizeTerm(emitter, x.shape()[axis]);
    const Term zero = sizeTerm(emitter, 0);
    const Term start = where(less(indices, zero), indices + length, indices);
    const Term fits = lessEqual(start, length - sizeTerm(emitter, attrs.size("window", 1)));
    require(logicalAnd(lessEqual(zero, start), fits), ErrorCode::value,
            text("an index is out of range for axis ", axis, " of ", x.type()));
  }
  return shape;
}

Term load(Term x, Term indices, const Attrs& attrs) {
  checkWindows(x, indices, attrs);
  return gather(x, indices, attrs);
}

Term expandTake(const Arguments& arguments) {
  const Attrs attrs = alongAxis(indexedAxis(arguments));
  return load(arguments.operands[0], indicesOf(arguments), attrs);
}

Term expandDynamicSlice(const Arguments& arguments) {
  const Term x = arguments.operands[0];
  const Size size = checkAtLeast(arguments.emitter, "the size", arguments.attrs.size("size"), 0);
  const int axis = indexedAxis(arguments);
  if (size > x.shape()[axis]) {
    refuse(arguments.emitter, ErrorCode::shape, "a slice of ", size, " entries does not fit axis ", axis,
           " of ", x.type());
  }
  return load(x, startOf(arguments), alongAxis(axis).setSize("window", size));
}

Term store(const Primitive& primitive, const Arguments& arguments, Term indices, const Attrs& attrs) {
  Term x = arguments.operands[0];
  Term value = arguments.operands[2];
  const Shape shape = checkWindows(x, indices, attrs);
  if (!broadcastsTo(value.shape(), shape)) {
    refuse(arguments.emitter, ErrorCode::shape, "cannot broadcast the value ", value.type(), " to ", shape,
           ", the shape of the part of ", x.type(), " that is written");
  }
  fitForStoring(x, value);
  // As in NumPy, a sum of bools is true if any is.
  const bool counts = &primitive == &kScatterAdd && x.dtype() == DType::boolean;
  if (counts) x = cast(x, DType::int32);
  if (counts) value = cast(value, DType::int32);
  const Term stored = arguments.emitter.emit(primitive, {x, indices, broadcastTo(value, shape)}, attrs);
  return counts ? cast(stored, DType::boolean) : stored;
}

Term expandUpdate(const Arguments& arguments) {
  const Attrs attrs = alongAxis(indexedAxis(arguments));
  return store(kScatterSet, arguments, indicesOf(arguments), attrs);
}

Term expandUpdateSlice(const Arguments& arguments) {
  const Term x = arguments.operands[0];
  const Term value = arguments.operands[2];
  const int axis = indexedAxis(arguments);
  const int axisOfValue = axis - (x.rank() - value.rank());
  if (axisOfValue < 0 || value.rank() > x.rank()) {
    refuse(arguments.emitter, ErrorCode::shape, "the value ", value.type(), " is no slice along axis ", axis,
           " of ", x.type());
  }
  if (value.shape()[axisOfValue] > x.shape()[axis]) {
    refuse(arguments.emitter, ErrorCode::shape, "the value ", value.type(), " does not fit axis ", axis,
           " of ", x.type());
  }
  const Attrs attrs = alongAxis(axis).setSize("window", value.shape()[axisOfValue]);
  return store(kScatterSet, arguments, startOf(arguments), attrs);
}

Term expandScatterAdd(const Arguments& arguments) {
  const Attrs attrs = alongAxis(indexedAxis(arguments));
  return store(kScatterAdd, arguments, indicesOf(arguments), attrs);
}

}  // namespace

constexpr Primitive kGather = gatherPrimitive("gather", true);
constexpr Primitive kGatherInRange = gatherPrimitive("gatherInRange", false);
constexpr Primitive kScatterSet = scatterPrimitive<false>("scatterSet", jvpOfScatter, transposeScatterSet);
constexpr Primitive kScatterAdd = scatterPrimitive<true>("scatterAdd", jvpOfScatterAdd, transposeScatterAdd);

Shape windowsShape(const Shape& x, const Shape& indices, const Attrs& attrs) {
  const int batch = attrs.integer("batch");
  const int axis = attrs.integer("axis");
  Shape shape = x.axes(0, batch);
  broadcastInto(shape, indices.axes(0, batch));
  shape = shape + x.axes(batch, axis) + indices.axes(batch, indices.rank());
  if (attrs.has("window")) shape.push_back(attrs.size("window"));
  return shape + x.axes(axis + 1, x.rank());
}

Attrs underBatchAxis(Attrs attrs) {
  return attrs.setInteger("axis", attrs.integer("axis") + 1).setInteger("batch", attrs.integer("batch") + 1);
}

Term addedInPlace(Term sum, Term addend) {
  Emitter& emitter = *sum.emitter;
  std::vector<const Node*> additions;
  Term start = addend;
  while (const Node* addition = emitter.match(start, kScatterAdd)) {
    additions.push_back(addition);
    start = emitter.term(addition->operands[0]);
  }
  if (additions.empty() || addend.shape() != sum.shape() || emitter.uniformValue(start) != 0.0)
    return sum + addend;
  const char* origin = emitter.origin();
  for (; !additions.empty(); additions.pop_back()) {
    const Node& addition = *additions.back();
    emitter.setOrigin(addition.origin);
    sum = emitter.emit(kScatterAdd, joined({sum}, emitter.terms(part(addition.operands, 1))), addition.attrs);
  }
  emitter.setOrigin(origin);
  return sum;
}

Term takeInRange(Term x, int axis, Term indices) { return gatherInRange(x, indices, alongAxis(axis)); }

Term takeFromLines(Term x, Term indices) {
  return gatherInRange(x, indices, alongAxis(x.rank() - 1, x.rank() - 1));
}

Term takeRows(Term x, Term indices, Term lanes) {
  return x.emitter->emitOnLanes(kGather, {x, indices}, alongAxis(0), lanes);
}

Term putRows(Term x, Term indices, Term rows, Term lanes) {
  return x.emitter->emitOnLanes(kScatterSet, {x, indices, rows}, alongAxis(0), lanes);
}

void addIndexOps(OpTable& table) {
  table.topic = Topic::indexing;
  constexpr Parameter kIndices = operandParameter("indices");
  constexpr Parameter kStart = operandParameter("start");
  constexpr Parameter kValue = operandParameter("value");
  table.add({&kGather, &kGatherInRange, &kScatterSet, &kScatterAdd});
  table.add("take", "The entries of an axis at run-time `indices`, whose shape takes the place of that axis.",
            {kOperandX, kIndices, kFirstAxisOption}, expandTake);
  table.add("dynamicSlice", "`size` entries of an axis, from a run-time `start`.",
            {kOperandX, kStart, {"size", ParameterKind::size}, kFirstAxisOption}, expandDynamicSlice);
  table.add("update",
            "`x` with `value` at `index` of an axis. In a loop it costs that entry, not a copy of `x`.",
            {kOperandX, operandParameter("index"), kValue, kFirstAxisOption}, expandUpdate);
  table.add("updateSlice", "`x` with the entries of `value` along an axis, from a run-time `start`.",
            {kOperandX, kStart, kValue, kFirstAxisOption}, expandUpdateSlice);
  table
      .add("scatterAdd",
           "`x` with `values` added at `indices` of an axis. Repeated indices add up. Integers wrap at 32 "
           "bits.",
           {kOperandX, kIndices, operandParameter("values"), kFirstAxisOption}, expandScatterAdd)
      .wrapping = Wrapping::arithmetic;
}

}  // namespace gyre::core
