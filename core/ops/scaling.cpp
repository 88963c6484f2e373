// The product of a tangent and a slope. It is zero where the tangent is, even if the slope is infinite or
// NaN, so work that does not count cannot spoil a derivative.
//
// It is differentiated by the product rule. A `where` would lose the tangent's own derivative at its zeros,
// and with it the second derivative of sin²x at 0.
#include <cmath>

#include "ops/elementwise.hpp"
#include "ops/internal_support.hpp"

namespace gyre::core {
namespace {

using element::Real;

/// The flag of a product that is zero where either factor is.
constexpr const char* kEither = "either";

Term applyScaling(const Primitive& primitive, Term tangent, Term slope, bool either) {
  checkBroadcast({tangent, slope});
  const Type type = promotedType({tangent, slope});
  const Term first = &primitive == &kScale ? promoteKeepingReal(tangent, type) : promoteTo(tangent, type);
  return tangent.emitter->emit(primitive, {first, promoteKeepingReal(slope, type)},
                               either ? Attrs().setFlag(kEither, true) : Attrs());
}

Term applyInner(Term tangent, Term slope, bool either) {
  if (isComplex(tangent.dtype()) && isComplex(slope.dtype()))
    return applyScaling(kScaleInner, tangent, slope, either);
  return applyScaling(kScale, real(tangent), real(slope), either);
}

template <const Primitive& plain>
Element lowerScaling(KernelBuilder& kernel, const Elements& operands, const Signature& use) {
  const auto isZero = [&](Element x) {
    const Real re = equals(Real{&kernel, x.re}, 0);
    return x.isComplex() ? re & equals(Real{&kernel, x.im}, 0) : re;
  };
  const Real vanishes =
      use.attrs.flag(kEither) ? isZero(operands[0]) | isZero(operands[1]) : isZero(operands[0]);
  const auto cleared = [&](Register part) {
    const Real value{&kernel, part};
    return select(vanishes, value.like(0), value).id;
  };
  const Element product = plain.element(kernel, operands, use);
  const Register re = cleared(product.re);
  return {re, product.isComplex() ? cleared(product.im) : kNoRegister};
}

/// A factor that is known to be an ordinary number needs no test.
template <const Primitive& plain>
Term simplifyScaling(const Application& use) {
  const auto isOrdinary = [&](Term x) {
    const std::complex<double> value = use.emitter.uniformValue(x).value_or(0);
    return value != 0.0 && std::isfinite(value.real()) && std::isfinite(value.imag());
  };
  if (isOrdinary(use.operands[0]) || isOrdinary(use.operands[1]))
    return use.emitter.emit(plain, use.operands);
  return simplifyBroadcasts(use);
}

// In the second term of each product rule, the tangent has become a slope, and its zeros still count.

Term jvpOfScale(const Application& use, Term result, const Terms& tangents) {
  const Terms& x = use.operands;
  const Term first = tangents[0] ? applyScaling(kScale, tangents[0], x[1], use.attrs.flag(kEither)) : Term{};
  return addTangents(first, tangents[1] ? scaledUnlessZero(tangents[1], x[0]) : Term{}, result);
}

Term jvpOfScaleDown(const Application& use, Term result, const Terms& tangents) {
  const Term divisor = use.operands[1];
  const Term first = tangents[0] ? scaledDown(tangents[0], divisor) : Term{};
  return addTangents(
      first, tangents[1] ? scaledUnlessZero(tangents[1], -scaledDown(result, divisor)) : Term{}, result);
}

Term jvpOfScaleInner(const Application& use, Term result, const Terms& tangents) {
  const Terms& x = use.operands;
  const Term first = tangents[0] ? applyInner(tangents[0], x[1], use.attrs.flag(kEither)) : Term{};
  return addTangents(first, tangents[1] ? applyInner(tangents[1], x[0], true) : Term{}, result);
}

void transposeScale(const Application& use, Term cotangent, Cotangents& cotangents) {
  const Term slope = use.operands[1];
  const bool either = use.attrs.flag(kEither);
  addBroadcastCotangent(use, 0,
                        isComplex(use.operands[0].dtype())
                            ? applyScaling(kScale, cotangent, conj(slope), either)
                            : applyInner(cotangent, slope, either),
                        cotangents);
}

void transposeScaleDown(const Application& use, Term cotangent, Cotangents& cotangents) {
  addBroadcastCotangent(use, 0, scaledDown(cotangent, conj(use.operands[1])), cotangents);
}

void transposeScaleInner(const Application& use, Term cotangent, Cotangents& cotangents) {
  addBroadcastCotangent(use, 0, applyScaling(kScale, cotangent, use.operands[1], use.attrs.flag(kEither)),
                        cotangents);
}

template <const Primitive& plain>
constexpr Primitive scaling(const char* name, JvpRule jvp, TransposeRule transpose) {
  return linearIn(Factors::first, simplifying(simplifyScaling<plain>,
                                              elementwise(name, lowerScaling<plain>, jvp, transpose)));
}

}  // namespace

constexpr Primitive kScale = scaling<kMul>("scale", jvpOfScale, transposeScale);
constexpr Primitive kScaleDown = scaling<kDiv>("scaleDown", jvpOfScaleDown, transposeScaleDown);
constexpr Primitive kScaleInner =
    inferring(inferRealPart, scaling<kRealInner>("scaleInner", jvpOfScaleInner, transposeScaleInner));

Term scaled(Term tangent, Term slope) { return applyScaling(kScale, tangent, slope, false); }
Term scaledUnlessZero(Term tangent, Term slope) { return applyScaling(kScale, tangent, slope, true); }
Term scaledDown(Term tangent, Term divisor) { return applyScaling(kScaleDown, tangent, divisor, false); }
Term scaledInner(Term tangent, Term slope) { return applyInner(tangent, slope, false); }

}  // namespace gyre::core
