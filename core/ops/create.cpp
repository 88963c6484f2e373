// Tensors from nothing.
#include <cmath>
#include <limits>

#include "ops/family.hpp"
#include "ops/internal.hpp"

namespace gyre::core {
namespace {

constexpr Primitive kIota = [] {
  Primitive primitive = namedPrimitive("iota", [](const std::vector<Type>&, const Attrs& attrs) {
    return Type{DType::int32, {attrs.size("length")}};
  });
  primitive.step = [](const Signature& use) -> Work { return IotaWork{use.result.elements()}; };
  primitive.stopsGradient = true;
  return primitive;
}();

template <int value>
Term expandFilled(const Arguments& arguments) {
  const Shape shape = checkShape(arguments.emitter, arguments.attrs.shape("shape"));
  return broadcastTo(arguments.emitter.scalar(arguments.attrs.dtype("dtype"), value), shape);
}

template <int value>
Term expandFilledLike(const Arguments& arguments) {
  const Term x = arguments.operands[0];
  return broadcastTo(arguments.emitter.scalar(arguments.attrs.dtype("dtype", x.dtype()), value), x.shape());
}

Term expandFull(const Arguments& arguments) {
  const Term value = arguments.operands[0];
  const Shape shape = checkShape(arguments.emitter, arguments.attrs.shape("shape"));
  return checkBroadcastTo(cast(value, arguments.attrs.dtype("dtype", value.dtype())), shape, "the value ");
}

Term expandArange(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Attrs& attrs = arguments.attrs;
  const double start = attrs.has("stop") ? attrs.number("start") : 0;
  const double stop = attrs.number("stop", attrs.number("start"));
  const double step = attrs.number("step");
  const DType dtype = attrs.dtype("dtype", attrs.flag("whole") ? DType::int32 : DType::float64);
  if (step == 0) refuse(emitter, ErrorCode::value, "the step cannot be 0");
  if (std::isinf(start) || std::isinf(stop) || std::isinf(step)) {
    refuse(emitter, ErrorCode::value, "needs finite numbers, but got ", start, ", ", stop, " and ", step);
  }
  const double steps = std::ceil((stop - start) / step);
  if (std::isnan(steps)) return emitter.placeholder({dtype, {Size::open()}});
  if (steps > kMaxElements)
    refuse(emitter, ErrorCode::limit, steps, " elements are more than a tensor holds");
  const auto count = static_cast<int64_t>(std::max(steps, 0.0));

  if (isInteger(dtype) && count > 0) {
    const double least = dtype == DType::int32 ? INT32_MIN : 0;
    const double last = start + (steps - 1) * step;
    if (std::min(start, last) <= least - 1 || std::max(start, last) >= least + 0x1p32) {
      refuse(emitter, ErrorCode::value, dtype, " cannot hold the values from ", start, " to ", last,
             "; give a float dtype");
    }
  }
  // NumPy steps by the distance between the first two values, as they are after rounding.
  const double stride = (start + step) - start;
  if (start == 0 && stride == 1) return cast(iota(emitter, count), dtype);
  return cast(ramp(emitter, count) * stride + start, dtype);
}

Term expandLinspace(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Size count = checkAtLeast(emitter, "n", arguments.attrs.size("n"), 0);
  const bool endpoint = arguments.attrs.flag("endpoint");
  const Shape shape = checkShape(emitter, checkBroadcast(arguments.operands).inserting(0, count));
  const DType natural =
      promotedType({toInexact(arguments.operands[0]), toInexact(arguments.operands[1])}).dtype;
  const DType wide = isComplex(natural) ? DType::complex128 : DType::float64;
  const Term start = cast(arguments.operands[0], wide);
  const Term stop = cast(arguments.operands[1], wide);

  const Term index = raiseRank(iota(emitter, count), shape.rank(), 1);
  const Size intervals = max(endpoint ? count - 1 : count, Size(1));
  // Ends whose distance overflows are halved first.
  const Term scale = where(isFinite(stop - start), 1, emitter.scalar(DType::float64, 0.5));
  Term values = (index * ((stop * scale - start * scale) / toDouble(intervals)) + start * scale) / scale;
  if (endpoint) values = where(equal(index, sizeTerm(emitter, intervals)), stop, values);
  const DType dtype = arguments.attrs.dtype("dtype", natural);
  return cast(isInteger(dtype) ? floor(values) : values, dtype);
}

Term expandEye(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Size rows = arguments.attrs.size("n");
  const Size columns = arguments.attrs.size("m", rows);
  checkShape(emitter, {rows, columns});
  const Term offsets = iota(emitter, columns) - reshape(iota(emitter, rows), {rows, 1});
  return cast(equal(offsets, toDouble(arguments.attrs.size("k"))), arguments.attrs.dtype("dtype"));
}

}  // namespace

Term zeros(Emitter& emitter, const Type& type) {
  if (type.dtype == DType::tape) return newTapes(emitter, type.shape);
  const Weakness weakness = type.isWeak() ? Weakness::weak : Weakness::strong;
  return broadcastTo(emitter.scalar(type.dtype, 0), type.shape).withWeakness(weakness);
}

Term zerosLike(Term x) { return zeros(*x.emitter, x.type()); }

Term iota(Emitter& emitter, Size length) {
  return emitter.emit(kIota, {}, Attrs().setSize("length", length));
}

Term ramp(Emitter& emitter, Size length) { return toInexact(iota(emitter, length)); }

Term sizeTerm(Emitter& emitter, Size size) {
  if (size > INT32_MAX) refuse(emitter, ErrorCode::limit, "the size ", size, " does not fit int32");
  return size.isOpen() ? emitter.placeholder({DType::int32, {}})
                       : emitter.scalar(DType::int32, toDouble(size));
}

double toDouble(Size size) {
  return size.isOpen() ? std::numeric_limits<double>::quiet_NaN() : static_cast<double>(size.value());
}

void addCreationOps(OpTable& table) {
  table.topic = Topic::creation;
  constexpr Parameter kShape{"shape", ParameterKind::sizes};
  constexpr Parameter kCount{"n", ParameterKind::size};
  table.add({&kIota});
  table.add("zeros", "A tensor of zeros.", {kShape, kFloat64Option}, expandFilled<0>);
  table.add("ones", "A tensor of ones.", {kShape, kFloat64Option}, expandFilled<1>);
  table
      .add("full", "`value`, repeated to fill `shape`. By default it keeps its type.",
           {kShape, operandParameter("value"), kDTypeOption}, expandFull)
      .wrapping = Wrapping::cast;
  table.topic = Topic::shapes;
  table.add("zerosLike", "Zeros with the shape and type of `x`.", {kOperandX, kDTypeOption},
            expandFilledLike<0>);
  table.add("onesLike", "Ones with the shape and type of `x`.", {kOperandX, kDTypeOption},
            expandFilledLike<1>);
  table.topic = Topic::creation;
  Composite& arange = table.add("arange",
                                "Numbers from `start` (or 0) up to but not including `stop`. They are "
                                "`int32` if all arguments are whole.",
                                {{"start", ParameterKind::scalar},
                                 optionalParameter("stop", ParameterKind::scalar),
                                 optionalParameter("step", ParameterKind::scalar).byDefault(1),
                                 kDTypeOption},
                                expandArange);
  arange.declaration.takesOptionsEarly = true;
  arange.declaration.loneParameter = "stop";
  table.add("linspace", "`n` evenly spaced numbers from `start` to `stop`.",
            {operandParameter("start"), operandParameter("stop"), kCount,
             option("endpoint", ParameterKind::flag, "Whether `stop` is the last number, or is left out.")
                 .byDefault(true),
             kDTypeOption},
            expandLinspace);
  Composite& eye = table.add(
      "eye", "A matrix of `n` rows and `m` (or `n`) columns, with ones on diagonal `k`.",
      {kCount, optionalParameter("m", ParameterKind::size),
       option("k", ParameterKind::size, "How far above the main diagonal the ones are.").byDefault(0),
       kFloat64Option},
      expandEye);
  eye.declaration.takesOptionsEarly = true;
}

}  // namespace gyre::core
