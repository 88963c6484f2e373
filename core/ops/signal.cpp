// Frames and short-time transforms.
#include "ops/fft.hpp"
#include "ops/spectra.hpp"
#include "ops/windows.hpp"

namespace gyre::core {
namespace {

using fft::Kind;

/// A summed squared window this small is a zero that rounding has spoiled, and is not divided by.
constexpr double kNegligibleEnvelope = 1e-30;

Term overlapAdd(Term frames, Size hop, Size samples);

// frame: a view of [..., samples] as [..., frames, {size}], {hop} apart.

Type inferFrame(const std::vector<Type>& operands, const Attrs& attrs) {
  const Shape& shape = operands[0].shape;
  const Size size = attrs.size("size");
  const Size frames = (shape.back() - size) / attrs.size("hop") + 1;
  return {operands[0].dtype, shape.without(shape.rank() - 1) + Shape{frames, size}};
}

bool viewFrame(const Signature& use, const Layout& operand, Layout& result) {
  result = operand;
  result.strides.back() *= use.attrs.size("hop").value();
  result.strides.push_back(operand.strides.back());
  return true;
}

constexpr Primitive kFrame = [] {
  Primitive primitive = namedPrimitive("frame", inferFrame);
  primitive.jvp = jvpOfLinear;
  primitive.transpose = [](const Application& use, Term cotangent, Cotangents& cotangents) {
    cotangents.add(0, overlapAdd(cotangent, use.attrs.size("hop"), use.operands[0].shape().back()));
  };
  primitive.batch = batchUnchanged;
  primitive.view = viewFrame;
  return primitive;
}();

// overlapAdd: its transpose, to {samples} samples. They hold every frame, and have no room for another.

Type inferOverlapAdd(const std::vector<Type>& operands, const Attrs& attrs) {
  const Shape& shape = operands[0].shape;
  return {operands[0].dtype, shape.axes(0, shape.rank() - 2) + Shape{attrs.size("samples")}};
}

Work stepOverlapAdd(const Signature& use) {
  const Type& frames = use.operands[0];
  return OverlapAddWork{linesAlong(frames, frames.rank() - 2), use.attrs.size("hop").value(),
                        use.attrs.size("samples").value()};
}

constexpr Primitive kOverlapAdd = [] {
  Primitive primitive = namedPrimitive("overlapAdd", inferOverlapAdd);
  primitive.jvp = jvpOfLinear;
  primitive.transpose = [](const Application& use, Term cotangent, Cotangents& cotangents) {
    cotangents.add(0, frame(cotangent, use.operands[0].shape().back(), use.attrs.size("hop")));
  };
  primitive.batch = batchUnchanged;
  primitive.step = stepOverlapAdd;
  return primitive;
}();

Term overlapAdd(Term frames, Size hop, Size samples) {
  const Attrs attrs = Attrs().setSize("hop", hop).setSize("samples", samples);
  if (frames.shape().elements() == 0) {
    return zeros(*frames.emitter, inferOverlapAdd({frames.type()}, attrs)).withWeakness(frames.weakness);
  }
  return frames.emitter->emit(kOverlapAdd, {frames}, attrs);
}

/// To just as many samples as the frames cover.
Term overlapAdd(Term frames, Size hop) {
  const Size count = frames.shape()[frames.rank() - 2];
  return overlapAdd(frames, hop, count == 0 ? 0 : (count - 1) * hop + frames.shape().back());
}

Size positiveSetting(const Arguments& arguments, const char* name, std::optional<Size> fallback = {}) {
  if (!arguments.attrs.has(name) && !fallback) {
    refuse(arguments.emitter, ErrorCode::value, "the option ", name, " is needed");
  }
  return checkAtLeast(arguments.emitter, name, arguments.attrs.size(name, fallback.value_or(0)), 1);
}

Term expandFrame(const Arguments& arguments) {
  const Size size = positiveSetting(arguments, "size");
  const Size hop = positiveSetting(arguments, "hop");
  return frame(checkRank(arguments.operands[0], 1), size, hop);
}

Term expandOverlapAdd(const Arguments& arguments) {
  const Size hop = positiveSetting(arguments, "hop");
  return overlapAdd(checkNumeric(checkRank(arguments.operands[0], 2)), hop);
}

// Short-time transforms.

struct Framing {
  Size size;
  Size hop;
  Size margin;  ///< the padding at each end
  Term window;
};

/// As in SciPy, the window takes the precision of a strong `x`.
Framing framingOf(const Arguments& arguments, Term x, std::optional<Size> defaultSize) {
  const Attrs& attrs = arguments.attrs;
  Term window = arguments.tensor("window");
  if (window && checkReal(window).rank() == 1 && !attrs.has("winLength")) defaultSize = window.shape()[0];
  if (attrs.has("winLength"))
    defaultSize = max(defaultSize.value_or(0), positiveSetting(arguments, "winLength"));
  const Size size = positiveSetting(arguments, "nFft", defaultSize);
  const Size tapered = positiveSetting(arguments, "winLength", size);
  if (tapered > size)
    refuse(arguments.emitter, ErrorCode::value, "winLength is ", tapered, ", but nFft is only ", size);
  if (window && window.shape() != Shape{tapered}) {
    refuse(arguments.emitter, ErrorCode::shape, "the window must be a vector of ",
           attrs.has("winLength") ? "winLength" : "nFft", " = ", tapered, " entries, but is ", window.type());
  }
  window = window ? toInexact(reshape(window, {tapered})) : namedWindow(arguments, "window", tapered, true);
  if (x.weakness == Weakness::strong) window = cast(window, realOf(x.dtype()));
  return {size, positiveSetting(arguments, "hop", max(tapered / 4, Size(1))),
          attrs.flag("center") ? size / 2 : 0, place(window, 0, (size - tapered) / 2, size)};
}

Term expandStft(const Arguments& arguments) {
  const bool isOneSided = arguments.attrs.flag("onesided");
  const Term x = toInexact(checkRank(arguments.operands[0], 1));
  if (isOneSided && isComplex(x.dtype())) {
    refuse(arguments.emitter, ErrorCode::type, "needs real numbers unless onesided is false, but got ",
           x.type());
  }
  const auto [size, hop, margin, window] = framingOf(arguments, x, {});
  const Term padded =
      extend(x, x.rank() - 1, margin, margin, static_cast<PadMode>(checkChoice(arguments, "padMode")));
  return fourier(isOneSided ? Kind::realForward : Kind::forward, frame(padded, size, hop) * window,
                 {x.rank()}, {size});
}

Term expandIstft(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Term x = toComplex(checkRank(arguments.operands[0], 2));
  const int last = x.rank() - 1;
  const Size bins = x.shape()[last];
  const bool isOneSided = arguments.attrs.flag("onesided");
  const auto [size, hop, margin, window] = framingOf(arguments, x, isOneSided ? (bins - 1) * 2 : bins);
  const Size needed = isOneSided ? size / 2 + 1 : size;
  if (bins != needed) {
    refuse(emitter, ErrorCode::shape, "nFft = ", size, " needs ", needed, " bins on the last axis, but got ",
           x.type());
  }
  const Term sum =
      overlapAdd(fourier(isOneSided ? Kind::realInverse : Kind::inverse, x, {last}, {size}) * window, hop);
  const Term envelope = overlapAdd(broadcastTo(square(window), {x.shape()[last - 1], size}), hop);

  const Size available = max(sum.shape().back() - margin, Size(0));
  const Size length =
      checkAtLeast(emitter, "length", arguments.attrs.size("length", max(available - margin, Size(0))), 0);
  const Size count = min(length, available);
  const Term weights = slice(envelope, 0, margin, count);
  const Term divisor = where(less(weights, bareNumber(emitter, kNegligibleEnvelope)), 1, weights);
  return resize(slice(sum, last - 1, margin, count) / divisor, last - 1, length);
}

}  // namespace

Term frame(Term x, Size size, Size hop) {
  if (x.shape().back() < size) {
    refuse(*x.emitter, ErrorCode::shape, "the last axis of ", x.type(), " is shorter than one frame of ",
           size);
  }
  const Term frames = x.emitter->emit(kFrame, {x}, Attrs().setSize("size", size).setSize("hop", hop));
  checkShape(*x.emitter, frames.shape());
  return frames;
}

void addSignalOps(OpTable& table) {
  table.topic = Topic::signals;
  constexpr Parameter kFrameSize =
      option("size", ParameterKind::size, "The length of a frame.").typedAs(Parameter::Typing::needed);
  constexpr Parameter kFrameHop =
      option("hop", ParameterKind::size, "The step between frames, which must be given.");
  table.add({&kFrame, &kOverlapAdd});
  table.add("frame", "Cuts the last axis into frames that begin `hop` apart: `[..., frames, size]`.",
            {kOperandX, kFrameSize, kFrameHop}, expandFrame);
  table
      .add("overlapAdd", "Adds up frames that begin `hop` apart: `[..., frames, size]` to `[..., samples]`.",
           {operandParameter("frames"), kFrameHop.typedAs(Parameter::Typing::needed)}, expandOverlapAdd)
      .wrapping = Wrapping::arithmetic;

  constexpr Parameter kSize = option("nFft", ParameterKind::size, "The length of a frame.");
  constexpr Parameter kHop =
      option("hop", ParameterKind::size, "The step between frames; by default a quarter of the window.");
  constexpr Parameter kCenter =
      option("center", ParameterKind::flag, "Whether the signal is padded, by `nFft / 2` at each end.")
          .byDefault(true);
  constexpr Parameter kLength = option("length", ParameterKind::size,
                                       "How many samples to give; by default, all that the frames cover.");
  constexpr Parameter kWindowLength =
      option("winLength", ParameterKind::size,
             "The length of the window, in the middle of a frame; by default `nFft`.");
  constexpr Parameter kOneSided =
      option("onesided", ParameterKind::flag,
             "Whether the signal is real, and the negative frequencies are left out.")
          .byDefault(true);
  constexpr Parameter kPadMode =
      option("padMode", ParameterKind::text, "What `center` pads with, as in `pad`.")
          .oneOf(kPadModes)
          .byDefaultText("reflect");
  table
      .add("stft", "The short-time spectrum, unscaled: `[..., samples]` to `[..., frames, bins]`.",
           {kOperandX, kSize, kHop, kPeriodicWindowOption, kCenter, kWindowLength, kOneSided, kPadMode,
            kWindowNumberOption},
           expandStft)
      .declaration.needsOptions = true;
  table.add("istft", "The inverse of `stft`, `length` samples long. It divides by the summed squared window.",
            {operandParameter("spectrum"), kSize, kHop, kPeriodicWindowOption, kCenter, kLength,
             kWindowLength, kOneSided, kWindowNumberOption},
            expandIstft);
  addSpectrumOps(table);
}

}  // namespace gyre::core
