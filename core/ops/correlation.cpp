// One primitive gives any of the three parts of a correlation from the other two: {gives}, of {shape}. The
// sum of output times cotangent is linear in each part, so a transpose is the same primitive, giving another
// part.
#include "ops/correlation.hpp"

#include "ops/index.hpp"

namespace gyre::core {
namespace {

using Part = CorrelationPart;
constexpr size_t kInputPart = 0, kWeightsPart = 1, kOutputPart = 2;
/// Fewer outputs than this may not fill the vectors that weights slide over.
constexpr int64_t kFewOutputs = 256;

/// The operands with `given` in the place of the part that they lack.
template <class Item>
std::vector<Item> allThreeParts(std::vector<Item> operands, Item given, const Attrs& attrs) {
  operands.insert(operands.begin() + attrs.integer("gives"), std::move(given));
  return operands;
}

Attrs steppingAttrs(const std::vector<Stepping>& axes, Boundary boundary) {
  const auto listOf = [&](Size Stepping::*field) {
    Shape list;
    for (const Stepping& axis : axes) list.push_back(axis.*field);
    return list;
  };
  return Attrs()
      .setShape("before", listOf(&Stepping::before))
      .setShape("stride", listOf(&Stepping::stride))
      .setShape("up", listOf(&Stepping::up))
      .setShape("dilation", listOf(&Stepping::dilation))
      .setInteger("boundary", static_cast<int>(boundary));
}

std::vector<Stepping> steppingsOf(const Attrs& attrs, const Shape& output) {
  const Shape before = attrs.shape("before"), stride = attrs.shape("stride");
  const Shape up = attrs.shape("up"), dilation = attrs.shape("dilation");
  std::vector<Stepping> axes;
  for (int axis = 0; axis < before.rank(); ++axis) {
    axes.push_back(
        {output[output.rank() - before.rank() + axis], before[axis], stride[axis], up[axis], dilation[axis]});
  }
  return axes;
}

Boundary boundaryOf(const Attrs& attrs) { return static_cast<Boundary>(attrs.integer("boundary")); }

Term givePart(size_t part, const Shape& shape, const Terms& operands, Attrs attrs);

Work stepCorrelation(const Signature& use) {
  const std::vector<Type> parts = allThreeParts(use.operands, use.result, use.attrs);
  const std::vector<Stepping> axes = steppingsOf(use.attrs, parts[kOutputPart].shape);
  const int channels = use.result.rank() - static_cast<int>(axes.size()) - 1;
  CorrelationWork work{.gives = static_cast<Part>(use.attrs.integer("gives")),
                       .dtype = use.result.dtype,
                       .inputChannels = parts[kInputPart].shape[channels].value(),
                       .outputChannels = parts[kOutputPart].shape[channels].value(),
                       .boundary = boundaryOf(use.attrs)};
  Shape batch;
  for (const Type& part : parts) {
    broadcastInto(batch, part.shape.axes(0, channels));
    work.batch.operands.push_back(part.shape.axes(0, channels).sizes());
  }
  work.batch.shape = batch.sizes();
  int axis = channels;
  for (const Stepping& each : axes) {
    ++axis;
    work.axes.push_back({parts[kInputPart].shape[axis].value(), parts[kWeightsPart].shape[axis].value(),
                         each.outputs.value(), each.stride.value(), each.up.value(), each.dilation.value(),
                         each.before.value()});
  }
  return work;
}

/// The transpose of giving an axis these margins: adds each of their entries to the one that it repeats.
Term foldMargins(Term padded, int axis, Margins margins, Boundary boundary) {
  const int64_t before = margins.before.value(), after = margins.after.value();
  if (before + after == 0) return padded;
  const int64_t length = padded.shape()[axis].value() - before - after;
  const auto indices = std::make_shared<Tensor>(Type{DType::int32, {before + after}});
  for (int64_t place = 0; place < before + after; ++place) {
    reinterpret_cast<int32_t*>(indices->data())[place] =
        static_cast<int32_t>(sourceIndex(boundary, place - before + (place < before ? 0 : length), length));
  }
  const Term outside =
      concat({slice(padded, axis, 0, before), slice(padded, axis, before + length, after)}, axis);
  return scattered(kScatterAdd, slice(padded, axis, before, length), padded.emitter->constant(indices),
                   outside, alongAxis(axis));
}

/// For an input of this shape. It is found for the input with its margins, which are then folded in.
Term adjointByInput(const Shape& input, Term weights, Term output, const Attrs& attrs) {
  std::vector<Stepping> axes = steppingsOf(attrs, output.shape());
  const Boundary boundary = boundaryOf(attrs);
  const int first = input.rank() - static_cast<int>(axes.size());
  Shape shape = input.axes(0, first - 1);
  for (const Term& operand : {weights, output}) broadcastInto(shape, operand.shape().axes(0, first - 1));
  shape.push_back(input[first - 1]);
  std::vector<Margins> margins;
  for (Stepping& each : axes) {
    const int axis = shape.rank();
    margins.push_back(boundary == Boundary::constant ? Margins{}
                                                     : marginsOf(each, input[axis], weights.shape()[axis]));
    each.before = each.before - margins.back().before * each.up;
    shape.push_back(margins.back().before + input[axis] + margins.back().after);
  }
  Term x = givePart(kInputPart, shape, {weights, output}, steppingAttrs(axes, Boundary::constant));
  for (int axis = first; axis < x.rank(); ++axis)
    x = foldMargins(x, axis, margins[static_cast<size_t>(axis - first)], boundary);
  return x;
}

void transposeCorrelation(const Application& use, Term cotangent, Cotangents& cotangents) {
  const size_t linear = cotangents.isLinear(0) ? 0 : 1;
  const size_t part = linear + (linear >= static_cast<size_t>(use.attrs.integer("gives")) ? 1 : 0);
  Terms others = allThreeParts(use.operands, cotangent, use.attrs);
  others.erase(others.begin() + static_cast<ptrdiff_t>(part));
  const Shape& wanted = use.operands[linear].shape();
  Shape shape = wanted;
  if (part == kOutputPart) {
    const int batch = shape.rank() - use.attrs.shape("up").rank() - 1;
    shape = shape.axes(0, batch);
    for (const Term& other : others) broadcastInto(shape, other.shape().axes(0, batch));
    shape = shape + wanted.axes(batch, wanted.rank());
  }
  const Term whole = part == kInputPart ? adjointByInput(shape, others[0], others[1], use.attrs)
                                        : givePart(part, shape, others, use.attrs);
  cotangents.add(linear, sumToShape(whole, wanted));
}

constexpr Primitive kCorrelation = [] {
  Primitive primitive =
      namedPrimitive("correlation", [](const std::vector<Type>& operands, const Attrs& attrs) {
        return Type{operands[0].dtype, attrs.shape("shape")};
      });
  primitive.jvp = jvpOfBilinear;
  primitive.transpose = transposeCorrelation;
  primitive.batch = [](const Application& use, Size lanes) {
    return use.emitter.emit(use.primitive, use.operands,
                            Attrs(use.attrs).setShape("shape", use.attrs.shape("shape").inserting(0, lanes)));
  };
  primitive.step = stepCorrelation;
  primitive.linearIn = Factors::both;
  primitive.expensive = true;
  return primitive;
}();

Term givePart(size_t part, const Shape& shape, const Terms& operands, Attrs attrs) {
  Emitter& emitter = *operands[0].emitter;
  const Type type{operands[0].dtype(), checkShape(emitter, shape)};
  const Weakness weakness = promotedType(operands).weakness;
  const Size first = operands[0].shape().elements(), second = operands[1].shape().elements();
  if (first.isOpen() || second.isOpen() || shape.isOpen())
    return emitter.placeholder(type).withWeakness(weakness);
  if (first == 0 || second == 0) return zeros(emitter, type).withWeakness(weakness);
  attrs.setInteger("gives", static_cast<int64_t>(part)).setShape("shape", shape);
  return emitter.emit(kCorrelation, operands, std::move(attrs));
}

/// Taps that reach far past an axis meet the same entries again and again. This adds up those that do, for
/// unit steps and an output for each input.
Term foldedTaps(Term taps, Stepping& stepping, Boundary boundary) {
  Emitter& emitter = *taps.emitter;
  const Size length = stepping.outputs;
  Term places = iota(emitter, taps.shape()[0]) * toDouble(stepping.dilation) - toDouble(stepping.before);
  Size count = length * 2 + 1;
  stepping = {length, length};
  if (boundary == Boundary::constant || boundary == Boundary::nearest) {
    places = minimum(maximum(places + toDouble(length), sizeTerm(emitter, 0)), sizeTerm(emitter, count - 1));
  } else {
    count = boundary == Boundary::wrap ? length
                                       : max(length * 2 - (boundary == Boundary::mirror ? 2 : 0), Size(1));
    places = mod(places + toDouble(length), sizeTerm(emitter, count));
  }
  return scattered(kScatterAdd, zeros(emitter, {taps.dtype(), {count}}), places, taps, alongAxis(0));
}

}  // namespace

Size checkStep(const Emitter& emitter, std::string_view name, Size step, int64_t least) {
  if (step > kLongestStep) refuse(emitter, ErrorCode::limit, name, " is ", step, ", past the limit of 2^20");
  return checkAtLeast(emitter, name, step, least);
}

Margins marginsOf(const Stepping& stepping, Size inputs, Size weights) {
  const Size span = (weights - 1) * stepping.dilation;
  const Size lowest = min(span, Size(0)) - stepping.before;
  const Size highest = (stepping.outputs - 1) * stepping.stride + max(span, Size(0)) - stepping.before;
  return {max((0 - lowest) / stepping.up, Size(0)), max(highest / stepping.up - (inputs - 1), Size(0))};
}

Term onRealParts(Term a, Term b, FunctionRef<Term(Term, Term)> bilinear) {
  const Term plain = bilinear(real(a), real(b));
  if (!isComplex(a.dtype())) return isComplex(b.dtype()) ? makeComplex(plain, bilinear(a, imag(b))) : plain;
  if (!isComplex(b.dtype())) return makeComplex(plain, bilinear(imag(a), b));
  return makeComplex(plain - bilinear(imag(a), imag(b)),
                     bilinear(real(a), imag(b)) + bilinear(imag(a), real(b)));
}

Term correlation(Term x, Term weights, const std::vector<Stepping>& axes, Size outputChannels,
                 Boundary boundary) {
  const int channels = x.rank() - static_cast<int>(axes.size()) - 1;
  Shape shape = x.shape().axes(0, channels);
  broadcastInto(shape, weights.shape().axes(0, channels));
  shape.push_back(outputChannels);
  bool mayTrade = weights.shape()[channels] == 1;
  for (const Stepping& axis : axes) {
    const bool slides = weights.shape()[shape.rank()] > 1 || axis.outputs == 1;
    mayTrade = mayTrade && slides && axis.stride == 1 && axis.dilation == 1;
    shape.push_back(axis.outputs);
  }
  // If an output's place and a weight's count alike, they can trade roles: a few long sums are then taken
  // along the weights.
  const Size outputs = shape.elements(channels, shape.rank());
  const bool trades =
      mayTrade && outputs < kFewOutputs && outputs * 4 < weights.shape().elements(channels, x.rank());
  return givePart(trades ? kWeightsPart : kOutputPart, shape, {x, weights}, steppingAttrs(axes, boundary));
}

Term slideAlongAxis(Term x, int axis, Term taps, Stepping stepping, Boundary boundary, Term fill) {
  const Shape shape = checkShape(*x.emitter, x.shape().with(axis, stepping.outputs));
  if (stepping.stride == 1 && stepping.up == 1 && stepping.outputs == x.shape()[axis] &&
      taps.shape()[0] > stepping.outputs * 2 + 1)
    taps = foldedTaps(taps, stepping, boundary);
  const Size count = taps.shape()[0];
  // A constant other than 0 would make the primitive affine.
  if (boundary == Boundary::constant && fill && x.emitter->uniformValue(fill) != 0.0) {
    const Margins margins = marginsOf(stepping, x.shape()[axis], count);
    const auto border = [&](Size width) {
      return broadcastTo(cast(fill, x.dtype()).withWeakness(x.weakness), x.shape().with(axis, width));
    };
    x = concat({border(margins.before), x, border(margins.after)}, axis);
    stepping.before = stepping.before - margins.before * stepping.up;
  }
  const Size inner = shape.elements(axis + 1, shape.rank());
  const DType dtype = isComplex(taps.dtype()) ? complexOf(x.dtype()) : realOf(x.dtype());
  const Term y = onRealParts(reshape(x, {shape.elements(0, axis), 1, x.shape()[axis], inner}),
                             reshape(cast(taps, dtype).withWeakness(x.weakness), {1, 1, count, 1}),
                             [&](Term lines, Term weights) {
                               return correlation(lines, weights, {stepping, {inner}}, 1, boundary);
                             });
  return reshape(y, shape);
}

void addCorrelationPrimitive(OpTable& table) { table.add({&kCorrelation}); }

}  // namespace gyre::core
