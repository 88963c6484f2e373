// Views, joins, and reads and writes by index.
#include <algorithm>
#include <numeric>

#include "random/ops.hpp"

namespace gyre::random {
namespace {

using core::Attrs;
using core::Shape;

constexpr size_t kMostRank = 3;
constexpr int64_t kMostRowsApart = 17;

int64_t wrapped(int64_t index, int64_t length) { return (index % length + length) % length; }
Attrs along(size_t axis) { return Attrs().setInteger("axis", static_cast<int64_t>(axis)); }
size_t anyAxis(Writer& writer, size_t rank) {
  return writer.chance(50) ? 0 : static_cast<size_t>(writer.below(static_cast<int64_t>(rank)));
}

Name reshape(Writer& writer, Name x, const Dims& dims) {
  if (writer.type(x).dims == dims) return x;
  const Type type{writer.type(x).dtype, dims};
  return writer.apply("reshape", {x}, Attrs().setShape("shape", Shape::of(dims)), type,
                      [type](const Arrays& in) {
                        return Array{type, in[0].numbers};
                      });
}

Name broadcast(Writer& writer, Name x, const Dims& dims) {
  return writer.tabulate("broadcastTo", {x}, Attrs().setShape("shape", Shape::of(dims)),
                         {writer.type(x).dtype, dims},
                         [](const Arrays& in, const Dims& place) { return in[0][place]; });
}

/// An op that gives one axis this length, and takes each entry from the index on it that `source` names, or
/// gives zero for a negative one.
Name alongAxis(Writer& writer, const char* op, Names operands, Attrs attrs, size_t axis, int64_t length,
               const std::function<int64_t(const Arrays&, int64_t)>& source) {
  const Type type = writer.type(operands[0]);
  return writer.tabulate(op, std::move(operands), std::move(attrs),
                         {type.dtype, with(type.dims, axis, length)},
                         [=](const Arrays& in, const Dims& place) {
                           const int64_t index = source(in, place[axis]);
                           return index < 0 ? Number{} : in[0][with(place, axis, index)];
                         });
}

Name slice(Writer& writer, Name x, size_t axis, int64_t start, int64_t count, int64_t step = 1) {
  Attrs attrs = along(axis).setSize("start", start).setInteger("step", step);
  if (start + count * step >= 0) attrs.setSize("stop", start + count * step);
  return alongAxis(writer, "slice", {x}, attrs, axis, count,
                   [=](const Arrays&, int64_t index) { return start + index * step; });
}

Name pad(Writer& writer, Name x, size_t axis, int64_t before, int64_t after, const std::string& mode) {
  const Dims dims = writer.type(x).dims;
  const int64_t length = dims[axis];
  const Dims widths = with(with(Dims(2 * dims.size(), 0), 2 * axis, before), 2 * axis + 1, after);
  return alongAxis(writer, "pad", {x}, Attrs().setShape("widths", Shape::of(widths)).setText("mode", mode),
                   axis, before + length + after, [=](const Arrays&, int64_t padded) {
                     const int64_t index = padded - before;
                     if (mode == "constant") return index < length ? index : -1;
                     if (mode == "edge") return std::clamp<int64_t>(index, 0, length - 1);
                     if (mode == "wrap") return wrapped(index, length);
                     return std::min(wrapped(index, 2 * length), wrapped(-1 - index, 2 * length));
                   });
}

Name stack(Writer& writer, const Names& parts, size_t axis) {
  const Type type = writer.type(parts[0]);
  return writer.tabulate("stack", parts, along(axis),
                         {type.dtype, inserting(type.dims, axis, std::ssize(parts))},
                         [=](const Arrays& in, const Dims& place) {
                           return in[static_cast<size_t>(place[axis])][without(place, axis)];
                         });
}

/// Where an entry of what scalar or vector indices select lies in the tensor. A `window` has a scalar start.
Dims selected(const Array& x, const Array& indices, size_t axis, bool window, const Dims& place) {
  const bool scalar = indices.type.dims.empty();
  const int64_t index = wrapped(indices.wholeAt(scalar ? Dims{} : Dims{place[axis]}), x.type.dims[axis]);
  if (window) return with(place, axis, index + place[axis]);
  return scalar ? inserting(place, axis, index) : with(place, axis, index);
}

Type selectedType(Writer& writer, Name x, Name indices, size_t axis) {
  const Type type = writer.type(x);
  const Dims count = writer.type(indices).dims;
  return {type.dtype, count.empty() ? without(type.dims, axis) : with(type.dims, axis, count[0])};
}

Name take(Writer& writer, Name x, Name indices, size_t axis) {
  return writer.tabulate(
      "take", {x, indices}, along(axis), selectedType(writer, x, indices, axis),
      [=](const Arrays& in, const Dims& place) { return in[0][selected(in[0], in[1], axis, false, place)]; });
}

/// A scalar, now and then a negative one, or a vector that may repeat an index.
Name indicesInto(Writer& writer, const Dims& dims, size_t axis) {
  const int64_t count = writer.size();
  if (writer.chance(20) && writer.affords(elementsOf(with(dims, axis, count))))
    return modulo(writer, valueOf(writer, {DType::int32, {count}}), dims[axis]);
  return writer.chance(10) ? writer.number(static_cast<double>(-1 - writer.below(dims[axis])))
                           : indexBelow(writer, dims[axis]);
}

Name withAnAxis(Writer& writer, Name x) {
  if (!writer.type(x).dims.empty()) return x;
  const auto other = writer.find([](const Type& type) { return !type.dims.empty(); });
  return other ? *other : reshape(writer, x, {1});
}

/// A step that needs an axis with entries, and leaves a tensor alone whose axis has none.
template <Name (*step)(Writer&, Name, size_t axis, int64_t length)>
Name axisStep(Writer& writer, Name operand) {
  const Name x = withAnAxis(writer, operand);
  const size_t axis = anyAxis(writer, writer.type(x).dims.size());
  const int64_t length = writer.type(x).dims[axis];
  return length == 0 ? x : step(writer, x, axis, length);
}

Name sliced(Writer& writer, Name x, size_t axis, int64_t length) {
  const int64_t step = writer.among<int64_t>({1, 1, 1, 2, 3, -1, -2});
  const int64_t start = writer.below(length);
  const int64_t most = (step > 0 ? length - 1 - start : start) / std::abs(step) + 1;
  return slice(writer, x, axis, start, writer.chance(50) ? most : std::min(most, writer.size()), step);
}

Name flipped(Writer& writer, Name x, size_t axis, int64_t length) {
  return alongAxis(writer, "flip", {x}, along(axis), axis, length,
                   [=](const Arrays&, int64_t index) { return length - 1 - index; });
}

Name rolled(Writer& writer, Name x, size_t axis, int64_t length) {
  const Name shift = writer.chance(70) ? writer.number(static_cast<double>(writer.below(7) - 3))
                                       : indexBelow(writer, 2 * length);
  const Name result =
      alongAxis(writer, "roll", {x, shift}, along(axis), axis, length,
                [=](const Arrays& in, int64_t index) { return wrapped(index - in[1].wholeAt(), length); });
  writer.block->statements.back().tensorSetting = "shift";
  return result;
}

/// A stencil's neighbours: padded, then cut back to the same shape.
Name shifted(Writer& writer, Name x, size_t axis, int64_t length) {
  const int64_t before = writer.below(4), after = writer.below(4);
  const Name padded = pad(writer, x, axis, before, after,
                          writer.among<std::string>({"constant", "edge", "wrap", "symmetric"}));
  return slice(writer, padded, axis, writer.below(before + after + 1), length);
}

/// As in a delay line: some entries leave at one end, and others come in.
Name joined(Writer& writer, Name x, size_t axis, int64_t length) {
  const Type type = writer.type(x);
  const int64_t count = writer.below(std::min<int64_t>(length, 3) + 1);
  const Name kept = writer.chance(70) ? slice(writer, x, axis, 0, length - count) : x;
  const Name added = valueOf(writer, {type.dtype, with(type.dims, axis, count)});
  const Dims dims = with(type.dims, axis, count + writer.type(kept).dims[axis]);
  return writer.tabulate(
      "concat", {added, kept}, along(axis), {type.dtype, dims}, [=](const Arrays& in, const Dims& place) {
        return place[axis] < count ? in[0][place] : in[1][with(place, axis, place[axis] - count)];
      });
}

Name taken(Writer& writer, Name x, size_t axis, int64_t /*length*/) {
  return take(writer, x, indicesInto(writer, writer.type(x).dims, axis), axis);
}

Name windowed(Writer& writer, Name x, size_t axis, int64_t length) {
  const int64_t size = std::min(length, writer.size());
  const Name start = indexBelow(writer, std::min(length, length - size + 1));
  return alongAxis(writer, "dynamicSlice", {x, start}, along(axis).setSize("size", size), axis, size,
                   [](const Arrays& in, int64_t index) { return in[1].wholeAt() + index; });
}

Name written(Writer& writer, Name x, size_t axis, int64_t length) {
  const Type type = writer.type(x);
  const bool window = writer.chance(15);
  const bool adds = !window && writer.chance(25);
  const int64_t size = std::min(length, writer.size());
  const Name indices =
      window ? indexBelow(writer, std::min(length, length - size + 1)) : indicesInto(writer, type.dims, axis);
  const Type part =
      window ? Type{type.dtype, with(type.dims, axis, size)} : selectedType(writer, x, indices, axis);
  const Name value = valueOf(writer, !window && writer.chance(20) ? Type{type.dtype, {}} : part);
  const char* op = window ? "updateSlice" : adds ? "scatterAdd" : "update";
  return writer.apply(op, {x, indices, value}, along(axis), type, [=](const Arrays& in) {
    Numbers numbers = *in[0].numbers;
    Array::tabulate(part, [&](const Dims& place) {
      Number& target = numbers[in[0].offsetOf(selected(in[0], in[1], axis, window, place))];
      return target = adds ? target + in[2][place] : in[2][place];
    });
    return Array::of(type, std::move(numbers));
  });
}

/// Takes a row out, writes into that, and puts it back.
Name writtenWithin(Writer& writer, Name x, size_t axis, int64_t length) {
  const Name index = writer.chance(20) ? writer.number(static_cast<double>(writer.below(length)))
                                       : indexBelow(writer, length);
  const Name row = writeInto(writer, take(writer, x, index, axis));
  const Type type = writer.type(x);
  return writer.tabulate("update", {x, index, row}, along(axis), type,
                         [=](const Arrays& in, const Dims& place) {
                           return place[axis] == in[1].wholeAt() ? in[2][without(place, axis)] : in[0][place];
                         });
}

Name transposed(Writer& writer, Name x) {
  const Type type = writer.type(x);
  if (type.dims.size() < 2) return x;
  std::vector<int> axes(type.dims.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::swap(axes[anyAxis(writer, axes.size() - 1)], axes.back());
  if (writer.chance(30)) std::swap(axes[0], axes[1]);
  Dims dims;
  for (const int axis : axes) dims.push_back(type.dims[static_cast<size_t>(axis)]);
  return writer.tabulate("transpose", {x}, Attrs().setIntegers("axes", axes), {type.dtype, dims},
                         [=](const Arrays& in, const Dims& place) {
                           Dims source = place;
                           for (size_t axis = 0; axis < axes.size(); ++axis)
                             source[static_cast<size_t>(axes[axis])] = place[axis];
                           return in[0][source];
                         });
}

Name reshaped(Writer& writer, Name x) {
  const Dims dims = writer.type(x).dims;
  const int64_t elements = elementsOf(dims), size = writer.size();
  if (size > 0 && elements % size == 0) return reshape(writer, x, {elements / size, size});
  return reshape(writer, x, writer.chance(50) ? Dims{elements} : Dims(dims.rbegin(), dims.rend()));
}

/// `x` with a new axis: repeated along it, or stacked with others.
Name widened(Writer& writer, Name x) {
  const Type type = writer.type(x);
  const int64_t count = writer.size();
  if (type.dims.size() >= kMostRank || !writer.affords(elementsOf(type.dims) * count)) return x;
  const size_t axis = anyAxis(writer, type.dims.size() + 1);
  if (count == 0 || count > kMostRowsApart || writer.chance(40))
    return broadcast(writer, reshape(writer, x, inserting(type.dims, axis, 1)),
                     inserting(type.dims, axis, count));
  Names parts{x};
  while (std::ssize(parts) < count) parts.push_back(valueOf(writer, type));
  return stack(writer, parts, axis);
}

}  // namespace

Name fit(Writer& writer, Name x, const Type& type) {
  const int64_t had = elementsOf(writer.type(x).dims), wanted = elementsOf(type.dims);
  if (had == 0 && wanted > 0) return writer.constant(writer.data(type));
  if (had > wanted) {
    x = reshape(writer, x, {had});
    x = type.dims.empty() ? take(writer, x, indexBelow(writer, had), 0)
                          : slice(writer, x, 0, writer.below(had - wanted), wanted);
  }
  x = cast(writer, x, type.dtype);
  if (had == 1 && wanted > 1) return broadcast(writer, reshape(writer, x, {}), type.dims);
  if (had < wanted) x = pad(writer, reshape(writer, x, {had}), 0, 0, wanted - had, "wrap");
  return reshape(writer, x, type.dims);
}

Name valueOf(Writer& writer, const Type& type) {
  const auto ready = writer.find([&](const Type& each) { return each == type; });
  if (ready && writer.chance(85)) return *ready;
  if (writer.chance(10)) return writer.constant(writer.data(type));
  if (writer.chance(10)) return fit(writer, writer.constant(writer.data({type.dtype, {}})), type);
  const auto shaped = writer.find([&](const Type& each) { return each.dims == type.dims; });
  return fit(writer, shaped && writer.chance(60) ? *shaped : writer.any(), type);
}

Name indexBelow(Writer& writer, int64_t bound) {
  if (const auto trip = writer.findTripIndex(bound); trip && writer.chance(70)) {
    const auto [index, count] = *trip;
    const auto room = static_cast<double>(writer.below(bound - count + 1));
    if (writer.chance(60)) return index;
    if (writer.chance(50)) return add(writer, index, writer.number(room));
    return subtract(writer, writer.number(static_cast<double>(count) - 1 + room), index);
  }
  const auto source = writer.find([](const Type& type) { return type.dims.empty(); });
  if (writer.chance(40)) return writer.number(static_cast<double>(writer.below(bound)));
  return modulo(writer, cast(writer, *source, DType::int32), bound);
}

Name writeInto(Writer& writer, Name x) {
  if (writer.type(x).dims.empty()) return x;
  if (writer.type(x).dims.size() > 1 && writer.chance(25)) return axisStep<writtenWithin>(writer, x);
  const auto write = [&](Name target) {
    return writer.chance(30) ? writeBySubscripts(writer, target) : axisStep<written>(writer, target);
  };
  if (writer.chance(75)) return write(x);
  Names sides{x, x};
  for (int64_t more = writer.below(3); more >= 0; --more) {
    Name& side = sides[static_cast<size_t>(writer.below(2))];
    side = write(side);
  }
  Type pred{DType::boolean, writer.chance(70) ? Dims{} : writer.type(x).dims};
  for (int64_t& size : pred.dims) size = writer.chance(50) ? 1 : size;
  const Name chooses = writer.chance(30) ? fit(writer, writer.among(sides), pred) : valueOf(writer, pred);
  return choose(writer, chooses, sides[0], sides[1]);
}

Name restack(Writer& writer, Name x) {
  const Dims dims = writer.type(x).dims;
  if (dims.empty() || dims[0] == 0 || dims[0] > kMostRowsApart) return x;
  Names rows;
  for (int64_t row = 0; row < dims[0]; ++row)
    rows.push_back(take(writer, x, writer.number(static_cast<double>(row)), 0));
  Names next = rows;
  for (Name& row : next) {
    if (writer.chance(15)) row = writer.among(rows);
    if (writer.chance(40)) row = blend(writer, row, tame(writer, writer.among(rows)));
  }
  return stack(writer, next, 0);
}

std::vector<Step> indexingSteps() {
  const Step takenTwice = [](Writer& writer, Name x) {
    return axisStep<taken>(writer, axisStep<taken>(writer, x));
  };
  return {axisStep<sliced>, axisStep<taken>, takenTwice, axisStep<windowed>, writeInto,
          writeInto,        transposed,      reshaped,   readBySubscripts};
}

std::vector<Step> movingSteps() {
  return {axisStep<sliced>,   axisStep<flipped>, axisStep<rolled>,
          axisStep<shifted>,  axisStep<joined>,  axisStep<taken>,
          axisStep<windowed>, axisStep<written>, transposed,
          reshaped,           widened,           restack,
          writeBySubscripts};
}

}  // namespace gyre::random
