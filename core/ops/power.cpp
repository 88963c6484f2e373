#include <cmath>
#include <limits>

#include "ops/elementwise.hpp"
#include "ops/internal.hpp"

namespace gyre::core {
namespace {

/// Whole powers up to these become products. The first keeps floats within two ulps; the second is NumPy's.
constexpr double kLargestRealProduct = 4;
constexpr double kLargestComplexProduct = 99;

Term pow(Term base, Term exponent);

Element lowerPow(KernelBuilder& kernel, const Elements& operands, const Signature&) {
  if (!operands[0].isComplex()) return lowerByParts(Opcode::pow, kernel, operands);
  return element::pow(element::partsOf(kernel, operands[0]), element::partsOf(kernel, operands[1])).element();
}

Term productOfCopies(Term x, int count) {
  if (count == 1) return x;
  const Term evenPart = square(productOfCopies(x, count / 2));
  return count % 2 == 0 ? evenPart : evenPart * x;
}

/// Unlike the root, the power takes -0 to 0 and minus infinity to infinity.
Term realPowerOfAHalf(Term x) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return where(equal(x, -kInfinity), kInfinity, sqrt(x + 0));
}

Term simplifyPow(const Application& use) {
  const Term base = use.operands[0];
  const auto exponent =
      use.operands[1].rank() == 0 ? use.emitter.uniformValue(use.operands[1]) : std::nullopt;
  if (exponent == 0.5) return isComplex(base.dtype()) ? sqrt(base) : realPowerOfAHalf(base);
  if (!exponent || exponent->imag() != 0 || exponent->real() != std::trunc(exponent->real())) {
    return simplifyBroadcasts(use);
  }
  const double power = exponent->real();
  const bool complex = isComplex(base.dtype());
  const double least = complex ? -kLargestComplexProduct : (isFloat(base.dtype()) ? -1 : 0);
  if (power < least || power > (complex ? kLargestComplexProduct : kLargestRealProduct)) {
    return simplifyBroadcasts(use);
  }
  const Term one = use.emitter.scalar(base.dtype(), 1);
  if (power == 0) return broadcastTo(one, base.shape());
  const Term product = productOfCopies(base, static_cast<int>(std::abs(power)));
  return power > 0 ? product : one / product;
}

Term jvpOfPow(const Application& use, Term result, const Terms& tangents) {
  const Term base = use.operands[0];
  const Term exponent = use.operands[1];
  Term byBase;
  if (tangents[0]) {
    // The slope of x^0 is 0 also at x = 0, where the formula would give 0 times infinity.
    const auto known = use.emitter.uniformValue(exponent);
    const Term safeBase =
        known && *known != 0.0 ? base : where(logicalAnd(equal(base, 0), equal(exponent, 0)), 1, base);
    byBase = scaled(tangents[0], exponent * pow(safeBase, exponent - 1));
  }
  return addTangents(byBase, tangents[1] ? scaled(tangents[1], result * log(nonZero(base))) : Term{}, result);
}

constexpr Primitive kPow = expensive(simplifying(simplifyPow, elementwise("pow", lowerPow, jvpOfPow)));

Term pow(Term base, Term exponent) {
  checkBroadcast({base, exponent});
  Type type = promotedType({base, exponent});
  if (type.dtype == DType::boolean) type.dtype = DType::int32;
  exponent = promoteTo(exponent, type);
  if (type.dtype == DType::int32) {
    exponent =
        guarded(exponent, lessEqual(bareNumber(*base.emitter, 0), exponent), exponent, ErrorCode::value,
                "an integer cannot be raised to a negative integer power (use astype to make the base a "
                "float), but the exponent is");
  }
  return base.emitter->emit(kPow, {promoteTo(base, type), exponent});
}

}  // namespace

void addPowerOps(OpTable& table) {
  table.topic = Topic::arithmetic;
  table.add({&kPow});
  table
      .addBinary("pow", "`a` to the power `b`, real or complex. Integers wrap at 32 bits.", expandBinary<pow>)
      .wrapping = Wrapping::arithmetic;
}

}  // namespace gyre::core
