// The Fourier transforms of numpy.fft. They are one linear primitive: {kind}, {axes}, {scale}, and the
// signal's {length} along the last of those axes.
#include <algorithm>
#include <cmath>

#include "ops/family.hpp"
#include "ops/fft.hpp"

namespace gyre::core {
namespace {

using fft::Kind;

Kind kindOf(const Attrs& attrs) { return static_cast<Kind>(attrs.integer("kind")); }
Size binsOf(Size length) { return length / 2 + 1; }

Type inferFft(const std::vector<Type>& operands, const Attrs& attrs) {
  const Type& x = operands[0];
  const Kind kind = kindOf(attrs);
  const Size length = attrs.size("length");
  return {kind == Kind::realInverse ? realOf(x.dtype) : complexOf(x.dtype),
          x.shape.with(attrs.integers("axes").back(), kind == Kind::realForward ? binsOf(length) : length)};
}

Work stepFft(const Signature& use) {
  const std::vector<int> axes = use.attrs.integers("axes");
  const Shape signal = use.result.shape.with(axes.back(), use.attrs.size("length"));
  return fft::Problem{kindOf(use.attrs), isDouble(use.result.dtype), signal.sizes(), axes,
                      use.attrs.number("scale")};
}

/// Scales the bins of a half spectrum that stand for a conjugate pair: all but DC and Nyquist.
Term scalePairedBins(Term spectrum, const Attrs& attrs, double factor) {
  const Term weights =
      pairedBinWeights(attrs.size("length"), spectrum.emitter->scalar(realOf(spectrum.dtype()), factor));
  return spectrum * raiseRank(weights, spectrum.rank() - attrs.integers("axes").back(), 1);
}

/// The adjoint is the opposite transform, except that the real inverse counts paired bins twice.
void transposeFft(const Application& use, Term cotangent, Cotangents& cotangents) {
  constexpr Kind kOpposites[] = {Kind::inverse, Kind::forward, Kind::realInverse, Kind::realForward};
  const Kind kind = kindOf(use.attrs);
  const Attrs opposite =
      Attrs(use.attrs).setInteger("kind", static_cast<int>(kOpposites[static_cast<int>(kind)]));
  if (kind == Kind::realForward) cotangent = scalePairedBins(cotangent, use.attrs, 0.5);
  const Term transformed = use.emitter.emit(use.primitive, {cotangent}, opposite);
  cotangents.add(0, kind == Kind::realInverse ? scalePairedBins(transformed, use.attrs, 2) : transformed);
}

Term batchFft(const Application& use, Size) {
  std::vector<int> axes = use.attrs.integers("axes");
  for (int& axis : axes) ++axis;
  return use.emitter.emit(use.primitive, use.operands, Attrs(use.attrs).setIntegers("axes", axes));
}

constexpr Primitive kFft = [] {
  Primitive primitive = namedPrimitive("fft", inferFft);
  primitive.jvp = jvpOfLinear;
  primitive.transpose = transposeFft;
  primitive.batch = batchFft;
  primitive.step = stepFft;
  primitive.expensive = true;
  // A real signal never has as many bytes as its half spectrum, so this is for complex transforms.
  primitive.inPlace = InPlace::may;
  return primitive;
}();

// The public ops.

/// The signal's length along an axis when none is given.
Size naturalLength(Term x, int axis, bool isHalfSpectrum) {
  const Size size = x.shape()[axis];
  const Size length = isHalfSpectrum ? (size - 1) * 2 : size;
  if (length < 1) {
    refuse(*x.emitter, ErrorCode::shape, "axis ", axis, " of ", x.type(),
           " is too short: the transform's length would be ", max(length, Size(0)));
  }
  return length;
}

Term transformOneAxis(Kind kind, const Arguments& arguments, Term x, FftNorm norm) {
  const Attrs& attrs = arguments.attrs;
  const int axis = checkAxis(checkRank(x, 1), attrs.integer("axis"));
  const Size length = attrs.has("n") ? checkAtLeast(arguments.emitter, "n", attrs.size("n"), 1)
                                     : naturalLength(x, axis, kind == Kind::realInverse);
  return fourier(kind, x, {axis}, {length}, norm);
}

/// The transforms of a Hermitian signal are the real ones run the other way, on conjugates.
template <Kind kind>
Term expandHermitianFft(const Arguments& arguments) {
  constexpr FftNorm kOpposites[] = {FftNorm::forward, FftNorm::ortho, FftNorm::backward};
  const FftNorm norm = kOpposites[static_cast<size_t>(checkNorm(arguments))];
  return conj(transformOneAxis(kind, arguments, conj(toInexact(arguments.operands[0])), norm));
}

/// An axis that is listed twice is transformed twice, in NumPy's order.
Term transformInTurn(Kind kind, Term x, const std::vector<int>& axes, const Shape& lengths, FftNorm norm) {
  const Kind complexKind = isInverse(kind) ? Kind::inverse : Kind::forward;
  const size_t last = axes.size() - 1;
  for (size_t turn = 0; turn <= last; ++turn) {
    const size_t index = kind == Kind::realInverse ? turn : last - turn;
    x = fourier(index == last ? kind : complexKind, x, {axes[index]}, {lengths[index]}, norm);
  }
  return x;
}

Term transformAxes(Kind kind, const Arguments& arguments, bool plane) {
  const Emitter& emitter = arguments.emitter;
  const Attrs& attrs = arguments.attrs;
  const Term x = firstOperand(arguments);
  const FftNorm norm = checkNorm(arguments);
  const Shape given = attrs.shape("s");
  const int count = plane ? 2 : (attrs.has("s") ? given.rank() : x.rank());
  std::vector<int> axes = attrs.has("axes") ? attrs.integers("axes") : axisRange(-count, 0);
  if (attrs.has("s") && given.size() != axes.size()) {
    refuse(emitter, ErrorCode::value, "s has ", given.size(), " sizes, but there are ", axes.size(), " axes");
  }
  if (axes.empty() && isReal(kind)) refuse(emitter, ErrorCode::shape, "needs an axis of ", x.type());
  if (axes.empty()) return x;

  Shape lengths;
  bool repeats = false;
  for (size_t index = 0; index < axes.size(); ++index) {
    const int axis = axes[index] = checkAxis(x, axes[index]);
    repeats =
        repeats || std::find(axes.begin(), axes.end(), axis) != axes.begin() + static_cast<ptrdiff_t>(index);
    if (given.empty() || given[index] == -1) {
      lengths.push_back(
          naturalLength(x, axis, given.empty() && kind == Kind::realInverse && index + 1 == axes.size()));
    } else {
      lengths.push_back(checkAtLeast(emitter, "a size in s", given[index], 1));
    }
  }
  return repeats ? transformInTurn(kind, x, axes, lengths, norm) : fourier(kind, x, axes, lengths, norm);
}

template <Kind kind>
Term expandFft(const Arguments& arguments) {
  return transformOneAxis(kind, arguments, arguments.operands[0], checkNorm(arguments));
}

template <Kind kind>
Term expandFft2(const Arguments& arguments) {
  return transformAxes(kind, arguments, true);
}

template <Kind kind>
Term expandFftn(const Arguments& arguments) {
  return transformAxes(kind, arguments, false);
}

Term frequencies(const Arguments& arguments, bool half) {
  Emitter& emitter = arguments.emitter;
  const Size length = checkAtLeast(emitter, "n", arguments.attrs.size("n"), 1);
  const DType dtype = checkFloatDType(emitter, arguments.attrs);
  const Term given = arguments.tensor("d");
  const Term spacing = cast(checkReal(given), DType::float64);
  if (spacing.rank() != 0) refuse(emitter, ErrorCode::shape, "d must be a scalar, but is ", given.type());
  if (emitter.uniformValue(spacing) == 0.0) refuse(emitter, ErrorCode::value, "d cannot be 0");
  return cast(binNumbers(emitter, length, half) * (bareNumber(emitter, 1) / (spacing * toDouble(length))),
              dtype);
}

Term shiftSpectrum(const Arguments& arguments, int direction) {
  Term x = firstOperand(arguments);
  for (const int listed :
       arguments.attrs.has("axes") ? arguments.attrs.integers("axes") : axisRange(0, x.rank())) {
    const int axis = checkAxis(x, listed);
    x = roll(x, axis, x.shape()[axis] / 2 * direction);
  }
  return x;
}

}  // namespace

FftNorm checkNorm(const Arguments& arguments) { return static_cast<FftNorm>(checkChoice(arguments, "norm")); }

bool isScaledTransform(const Node& node) { return node.op == &kFft && node.attrs.number("scale") != 1; }

double normScale(FftNorm norm, bool inverse, double points) {
  if (norm == FftNorm::ortho) return 1 / std::sqrt(points);
  return inverse == (norm == FftNorm::backward) ? 1 / points : 1;
}

Term binNumbers(Emitter& emitter, Size length, bool half) {
  const Term bin = iota(emitter, half ? binsOf(length) : length);
  return half ? bin
              : where(less(bin, sizeTerm(emitter, (length + 1) / 2)), bin, bin - sizeTerm(emitter, length));
}

Term pairedBinWeights(Size length, Term paired) {
  const Term bin = iota(*paired.emitter, binsOf(length));
  return where(logicalOr(equal(bin, 0), equal(bin, toDouble(length) / 2)), 1, paired);
}

Term fourier(Kind kind, Term x, const std::vector<int>& axes, const Shape& lengths, FftNorm norm) {
  x = kind == Kind::realForward ? toInexact(checkReal(x)) : toComplex(x);
  double points = 1;
  for (size_t index = 0; index < axes.size(); ++index) {
    const bool halved = kind == Kind::realInverse && index + 1 == axes.size();
    x = resize(x, axes[index], halved ? binsOf(lengths[index]) : lengths[index]);
    points *= toDouble(lengths[index]);
  }
  Attrs attrs;
  attrs.setInteger("kind", static_cast<int>(kind))
      .setIntegers("axes", axes)
      .setSize("length", lengths.back());
  return x.emitter->emit(kFft, {x}, attrs.setNumber("scale", normScale(norm, isInverse(kind), points)));
}

void addFftOps(OpTable& table) {
  table.topic = Topic::fourier;
  table.add({&kFft});
  const std::initializer_list<Parameter> oneAxis = {kOperandX, kTransformLengthOption, kLastAxisOption,
                                                    kNormOption};
  const std::initializer_list<Parameter> severalAxes = {
      kOperandX,
      option("s", ParameterKind::sizes, "The length of the transform along each of `axes`.")
          .typedAs(Parameter::Typing::list),
      option("axes", ParameterKind::integers, "The axes to transform.").typedAs(Parameter::Typing::list),
      kNormOption};
  table.add("fft", "The discrete Fourier transform along one axis.", oneAxis, expandFft<Kind::forward>);
  table.add("ifft", "The inverse of `fft`.", oneAxis, expandFft<Kind::inverse>);
  table.add("rfft", "The `n / 2 + 1` bins of non-negative frequency of a real signal.", oneAxis,
            expandFft<Kind::realForward>);
  table.add("irfft", "The inverse of `rfft`. Give `n` to get back a signal of odd length.", oneAxis,
            expandFft<Kind::realInverse>);
  table.add("hfft", "The real spectrum of a Hermitian signal, of which `x` is the first half.", oneAxis,
            expandHermitianFft<Kind::realInverse>);
  table.add("ihfft", "The inverse of `hfft`.", oneAxis, expandHermitianFft<Kind::realForward>);
  table.add("fft2", "`fft` along two axes; by default the last two.", severalAxes, expandFft2<Kind::forward>);
  table.add("ifft2", "The inverse of `fft2`.", severalAxes, expandFft2<Kind::inverse>);
  table.add("rfft2", "`fft2` of a real signal, with the last axis halved as by `rfft`.", severalAxes,
            expandFft2<Kind::realForward>);
  table.add("irfft2", "The inverse of `rfft2`.", severalAxes, expandFft2<Kind::realInverse>);
  table.add("fftn", "`fft` along several axes; by default all.", severalAxes, expandFftn<Kind::forward>);
  table.add("ifftn", "The inverse of `fftn`.", severalAxes, expandFftn<Kind::inverse>);
  table.add("rfftn", "`fftn` of a real signal, with the last axis halved as by `rfft`.", severalAxes,
            expandFftn<Kind::realForward>);
  table.add("irfftn", "The inverse of `rfftn`.", severalAxes, expandFftn<Kind::realInverse>);

  const std::initializer_list<Parameter> sampling = {
      {"n", ParameterKind::size},
      option("d", ParameterKind::tensor, "The distance between samples.").byDefault(1),
      kFloat64Option};
  table.topic = Topic::creation;
  table.add("fftfreq", "The frequency of each bin of an `fft` of `n` samples that are `d` apart.", sampling,
            [](const Arguments& arguments) { return frequencies(arguments, false); });
  table.add("rfftfreq", "The frequency of each bin of an `rfft` of `n` samples that are `d` apart.", sampling,
            [](const Arguments& arguments) { return frequencies(arguments, true); });

  table.topic = Topic::fourier;
  const std::initializer_list<Parameter> shifting = {
      kOperandX, option("axes", ParameterKind::integers, "The axes to shift.")};
  table.add("fftshift", "Moves the bin of frequency 0 to the middle of the given axes; by default of all.",
            shifting, [](const Arguments& arguments) { return shiftSpectrum(arguments, 1); });
  table.add("ifftshift", "The inverse of `fftshift`.", shifting,
            [](const Arguments& arguments) { return shiftSpectrum(arguments, -1); });
}

}  // namespace gyre::core
