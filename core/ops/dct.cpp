// SciPy's discrete cosine and sine transforms, each by one FFT. Types 2 and 3 follow Makhoul (1980). The
// helpers work on the last axis of a real tensor, unnormalised.
#include <numbers>

#include "ops/family.hpp"
#include "ops/fft.hpp"

namespace gyre::core {
namespace {

using fft::Kind;

Size lengthOf(Term x) { return x.shape().back(); }

Term partAlongLast(Term x, Size start, Size count, int64_t step) {
  return slice(x, x.rank() - 1, start, count, step);
}
Term joinedAlongLast(Term first, Term second) { return concat({first, second}, first.rank() - 1); }
Term transformed(Kind kind, Term x, Size length) {
  return fourier(kind, x, {x.rank() - 1}, {length},
                 kind == Kind::realInverse ? FftNorm::forward : FftNorm::backward);
}

/// Entry k of the last axis times gain * e^(i pi (slope k + offset) / n). The factors are computed in double.
Term twisted(Term x, double slope, double offset, Size n, double gain = 1) {
  return x *
         (cis((ramp(*x.emitter, lengthOf(x)) * slope + offset) * (std::numbers::pi / toDouble(n))) * gain);
}

/// `evens` in the even places from the front, and `odds` in the odd places from the back.
Term interleaved(Term evens, Term odds) {
  const int last = evens.rank() - 1;
  const Size n = lengthOf(evens) + lengthOf(odds);
  return place(evens, last, 0, n, 2) + place(odds, last, lengthOf(odds) * 2 - 1, n, -2);
}

Term evensOf(Term x) { return partAlongLast(x, 0, (lengthOf(x) + 1) / 2, 2); }
Term oddsFromBack(Term x) { return partAlongLast(x, lengthOf(x) / 2 * 2 - 1, lengthOf(x) / 2, -2); }

Term dct1(Term x) {
  const Size n = lengthOf(x);
  return real(
      transformed(Kind::realForward, joinedAlongLast(x, partAlongLast(x, n - 2, n - 2, -1)), (n - 1) * 2));
}

Term dct2(Term x) {
  const Size n = lengthOf(x);
  const Term half =
      twisted(transformed(Kind::realForward, joinedAlongLast(evensOf(x), oddsFromBack(x)), n), -0.5, 0, n, 2);
  return joinedAlongLast(real(half), -imag(partAlongLast(half, (n - 1) / 2, (n - 1) / 2, -1)));
}

Term dct3(Term x) {
  const Size n = lengthOf(x);
  const Term mirrored = place(partAlongLast(x, n - 1, n / 2, -1), x.rank() - 1, 1, n / 2 + 1);
  const Term half = twisted(makeComplex(partAlongLast(x, 0, n / 2 + 1, 1), -mirrored), 0.5, 0, n);
  const Term folded = transformed(Kind::realInverse, half, n);
  return interleaved(partAlongLast(folded, 0, (n + 1) / 2, 1), partAlongLast(folded, (n + 1) / 2, n / 2, 1));
}

Term dct4(Term x) {
  const Size n = lengthOf(x);
  if (n % 2 != 0) {
    const Term spectrum = transformed(Kind::forward, twisted(x, -0.5, 0, n), n * 2);
    return real(twisted(partAlongLast(spectrum, 0, n, 1), -0.5, -0.25, n, 2));
  }
  const Term pairs = twisted(makeComplex(evensOf(x), oddsFromBack(x)), -1, -0.25, n);
  const Term spectrum = twisted(transformed(Kind::forward, pairs, n / 2), -1, 0, n, 2);
  return interleaved(real(spectrum), -imag(spectrum));
}

/// Scales the first entry, and perhaps the last, as makes the transform's matrix orthogonal.
Term scaleEnds(Term x, double factor, bool lastToo) {
  const Term index = iota(*x.emitter, lengthOf(x));
  const Term isFirst = equal(index, 0);
  return where(lastToo ? logicalOr(isFirst, equal(index, toDouble(lengthOf(x) - 1))) : isFirst, x * factor,
               x);
}

Term dctOfReal(Term x, int type, FftNorm norm, bool inverse) {
  constexpr Term (*kTransforms[])(Term) = {dct1, dct2, dct3, dct4};
  const double points = 2 * toDouble(type == 1 ? lengthOf(x) - 1 : lengthOf(x));
  const bool ortho = norm == FftNorm::ortho;
  if (ortho && (type == 1 || type == 3)) x = scaleEnds(x, std::numbers::sqrt2, type == 1);
  const Term y = kTransforms[type - 1](x) * normScale(norm, inverse, points);
  return ortho && type <= 2 ? scaleEnds(y, 1 / std::numbers::sqrt2, type == 1) : y;
}

Term alternating(Term x) {
  return where(equal(mod(iota(*x.emitter, lengthOf(x)), sizeTerm(*x.emitter, 2)), 0), x, -x);
}

/// Type 1 is the imaginary part of a padded FFT. The others are cosine transforms, reversed on one side and
/// with alternating signs on the other.
Term dstOfReal(Term x, int type, FftNorm norm, bool inverse) {
  const int last = x.rank() - 1;
  if (type == 2) return flip(dctOfReal(alternating(x), type, norm, inverse), last);
  if (type != 1) return alternating(dctOfReal(flip(x, last), type, norm, inverse));
  const Size n = lengthOf(x), points = (n + 1) * 2;
  const Term spectrum = transformed(Kind::realForward, place(x, last, 1, points), points);
  return imag(partAlongLast(spectrum, 1, n, 1)) * (-2 * normScale(norm, inverse, toDouble(points)));
}

Term expandDct(const Arguments& arguments, bool sine, bool inverse) {
  Emitter& emitter = arguments.emitter;
  const Attrs& attrs = arguments.attrs;
  Term x = toInexact(checkRank(arguments.operands[0], 1));
  const int axis = checkAxis(x, attrs.integer("axis"));
  const FftNorm norm = checkNorm(arguments);
  int type = attrs.integer("type");
  if (type < 1 || type > 4) refuse(emitter, ErrorCode::value, "type must be 1, 2, 3 or 4, but is ", type);
  const int shortest = type == 1 && !sine ? 2 : 1;
  if (attrs.has("n")) x = resize(x, axis, checkAtLeast(emitter, "n", attrs.size("n"), shortest));
  if (x.shape()[axis] < shortest) {
    refuse(emitter, ErrorCode::shape, "type ", type, " needs a length of at least ", shortest,
           ", but got axis ", axis, " of ", x.type());
  }
  if (x.shape()[axis].isOpen()) return emitter.placeholder(x.type());

  // Types 2 and 3 undo each other, and the others undo themselves.
  if (inverse && (type == 2 || type == 3)) type = 5 - type;
  const Term lines = moveAxis(x, axis, x.rank() - 1);
  const auto ofReal = sine ? dstOfReal : dctOfReal;
  Term y = ofReal(real(lines), type, norm, inverse);
  if (isComplex(x.dtype())) y = makeComplex(y, ofReal(imag(lines), type, norm, inverse));
  return moveAxis(y, x.rank() - 1, axis);
}

}  // namespace

void addDctOps(OpTable& table) {
  table.topic = Topic::signals;
  static constexpr std::array kDctTypes{"1", "2", "3", "4"};
  constexpr Parameter kType = option("type", ParameterKind::integer, "Which of the four transforms it is.")
                                  .oneOf(kDctTypes)
                                  .byDefault(2);
  const std::initializer_list<Parameter> parameters = {kOperandX, kType, kTransformLengthOption,
                                                       kLastAxisOption, kNormOption};
  table.add("dct", "The discrete cosine transform, as SciPy's.", parameters,
            [](const Arguments& arguments) { return expandDct(arguments, false, false); });
  table.add("idct", "The inverse of `dct` of the same type.", parameters,
            [](const Arguments& arguments) { return expandDct(arguments, false, true); });
  table.add("dst", "The discrete sine transform, as SciPy's.", parameters,
            [](const Arguments& arguments) { return expandDct(arguments, true, false); });
  table.add("idst", "The inverse of `dst` of the same type.", parameters,
            [](const Arguments& arguments) { return expandDct(arguments, true, true); });
}

}  // namespace gyre::core
