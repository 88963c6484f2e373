#include <algorithm>
#include <cmath>

#include "random/ops.hpp"

namespace gyre::random {
namespace {

using core::Attrs;
using Formula = std::function<Number(const Numbers&)>;

bool isRealNumeric(DType dtype) { return isFloat(dtype) || isInteger(dtype); }
bool isAny(DType) { return true; }

/// For operands that `partnerOf` has matched.
DType promoted(DType a, DType b) {
  if (!isInexact(a) || !isInexact(b)) return isInexact(a) ? a : b;
  const DType precision = isDouble(a) || isDouble(b) ? DType::float64 : DType::float32;
  return isComplex(a) || isComplex(b) ? complexOf(precision) : precision;
}

bool isBareNumber(const Writer& writer, Name name) {
  return std::find(writer.visible.begin(), writer.visible.end(), name) == writer.visible.end();
}

DType commonType(const Writer& writer, Name a, Name b) {
  if (isBareNumber(writer, a) || isBareNumber(writer, b))
    return writer.type(isBareNumber(writer, a) ? b : a).dtype;
  return promoted(writer.type(a).dtype, writer.type(b).dtype);
}

/// The formula is given its operands as `computed` holds them.
Name elementwise(Writer& writer, const char* op, const Names& operands, DType computed, DType result,
                 const Formula& formula, Attrs attrs = {}) {
  Dims dims;
  for (const Name operand : operands) {
    const Dims own = writer.type(operand).dims;
    if (own.size() > dims.size()) dims.insert(dims.begin(), own.size() - dims.size(), 1);
    for (size_t axis = 0; axis < own.size(); ++axis) {
      if (own[axis] != 1) dims[dims.size() - own.size() + axis] = own[axis];
    }
  }
  return writer.tabulate(op, operands, std::move(attrs), {result, dims},
                         [=](const Arrays& in, const Dims& place) {
                           Numbers numbers;
                           for (const Array& operand : in)
                             numbers.push_back(stored(operand[place], computed));
                           return formula(numbers);
                         });
}

Name unary(Writer& writer, const char* op, Name x, const Formula& formula) {
  return elementwise(writer, op, {x}, writer.type(x).dtype, writer.type(x).dtype, formula);
}

Name binary(Writer& writer, const char* op, Name a, Name b, const Formula& formula) {
  return elementwise(writer, op, {a, b}, commonType(writer, a, b), commonType(writer, a, b), formula);
}

/// A second operand: of the same shape, or of one that broadcasts to it, and now and then of another type.
Name partnerOf(Writer& writer, Name x, bool (*fits)(DType)) {
  Type type = writer.type(x);
  if (isInexact(type.dtype) && writer.chance(20)) return writer.number(writer.real());
  if (isInexact(type.dtype) && writer.chance(20)) type.dtype = writer.dtype(fits, type.dtype);
  if (type.dtype == DType::uint32) type.dtype = writer.type(x).dtype;
  if (writer.chance(30))
    type.dims.erase(type.dims.begin(), type.dims.begin() + writer.below(std::ssize(type.dims) + 1));
  if (!type.dims.empty() && writer.chance(10))
    type.dims[static_cast<size_t>(writer.below(std::ssize(type.dims)))] = 1;
  return valueOf(writer, type);
}

template <Name (*operation)(Writer&, Name, Name), bool (*fits)(DType)>
Name binaryStep(Writer& writer, Name operand) {
  const Name x = castUnless(writer, operand, fits);
  const Name other = partnerOf(writer, x, fits);
  return writer.chance(50) ? operation(writer, x, other) : operation(writer, other, x);
}

Name larger(Writer& writer, Name a, Name b) {
  return binary(writer, "maximum", a, b, [](const Numbers& x) { return Number{maximum(x[0].re, x[1].re)}; });
}

Name smaller(Writer& writer, Name a, Name b) {
  return binary(writer, "minimum", a, b, [](const Numbers& x) { return Number{minimum(x[0].re, x[1].re)}; });
}

Name function(Writer& writer, const char* op, Name x, Real (*formula)(const Real&)) {
  return unary(writer, op, castUnless(writer, x, core::isFloat),
               [=](const Numbers& in) { return Number{formula(in[0].re)}; });
}

Name sine(Writer& writer, Name x) {
  return function(writer, "sin", x, [](const Real& angle) { return sin(angle); });
}

Name cosine(Writer& writer, Name x) {
  return function(writer, "cos", x, [](const Real& angle) { return cos(angle); });
}

Name scaled(Writer& writer, Name x, double factor) { return multiply(writer, x, writer.number(factor)); }

Name atLeastOne(Writer& writer, Name operand) {
  const Name x = castUnless(writer, operand, core::isFloat);
  const Name square = multiply(writer, x, x);
  return add(writer, square, writer.number(1));
}

Name decay(Writer& writer, Name x) {
  return function(writer, "exp", scaled(writer, atLeastOne(writer, x), -0.25),
                  [](const Real& y) { return exp(y); });
}

Name root(Writer& writer, Name x) {
  return function(writer, "sqrt", atLeastOne(writer, x), [](const Real& y) { return pow(y, 0.5); });
}

Name quotient(Writer& writer, Name operand) {
  const Name x = castUnless(writer, operand, core::isInexact);
  const Name divisor =
      atLeastOne(writer, valueOf(writer, {realOf(writer.type(x).dtype), writer.type(x).dims}));
  return binary(writer, "div", x, divisor, [](const Numbers& in) {
    return Number{in[0].re / in[1].re, in[0].im / in[1].re};
  });
}

Name negative(Writer& writer, Name x) {
  return unary(writer, "neg", castUnless(writer, x, isNumeric),
               [](const Numbers& in) { return Number{} - in[0]; });
}

Name magnitude(Writer& writer, Name x) {
  return unary(writer, "abs", castUnless(writer, x, isRealNumeric),
               [](const Numbers& in) { return Number{maximum(in[0].re, -in[0].re)}; });
}

Name turned(Writer& writer, Name operand) {
  const Name x = castUnless(writer, operand, core::isFloat);
  const DType dtype = writer.type(x).dtype;
  const Name z = elementwise(writer, "cis", {x}, dtype, complexOf(dtype), [](const Numbers& in) {
    return Number{cos(in[0].re), sin(in[0].re)};
  });
  const Name product = multiply(writer, writer.chance(50) ? z : conjugate(writer, z), operand);
  if (isComplex(writer.type(operand).dtype)) return product;
  const DType result = writer.type(product).dtype;
  return elementwise(writer, "imag", {product}, result, realOf(result),
                     [](const Numbers& in) { return Number{in[0].im}; });
}

/// Floats are held against a number that none of them is likely to equal.
Name truth(Writer& writer, Name x) {
  const DType dtype = writer.type(x).dtype;
  const double bound = isInteger(dtype) ? static_cast<double>(writer.below(3)) : writer.real();
  return elementwise(writer, "less", {x, writer.number(bound)}, dtype, DType::boolean,
                     [](const Numbers& in) { return Number{isLess(in[0].re, in[1].re) ? 1.0 : 0.0}; });
}

Name choice(Writer& writer, Name x) {
  const Name pred = valueOf(writer, {DType::boolean, writer.chance(50) ? writer.type(x).dims : Dims{}});
  const Name other = writer.type(x).dtype == DType::boolean ? valueOf(writer, writer.type(x))
                                                            : partnerOf(writer, x, isNumeric);
  return choose(writer, pred, x, other);
}

Name connective(Writer& writer, Name a, Name b) {
  if (writer.chance(50))
    return binary(writer, "logicalOr", a, b, [](const Numbers& in) { return in[0] + in[1]; });
  const Name opposite = unary(writer, "logicalNot", b, [](const Numbers& in) { return Number{1} - in[0]; });
  return binary(writer, "logicalAnd", a, opposite, [](const Numbers& in) { return in[0] * in[1]; });
}

Name converted(Writer& writer, Name x) { return cast(writer, x, writer.dtype(isAny, DType::float64)); }

}  // namespace

bool isNumeric(DType dtype) { return dtype != DType::boolean; }

Name cast(Writer& writer, Name x, DType dtype) {
  if (!isComplex(dtype)) x = realPart(writer, x);
  DType from = writer.type(x).dtype;
  if (from == dtype) return x;
  if (dtype == DType::boolean) return truth(writer, x);
  if (isFloat(from) && isInteger(dtype)) {
    const Name spread = scaled(writer, x, 3.3137);
    const Name shifted = add(writer, spread, writer.number(0.3719));
    x = unary(writer, "floor", shifted, [](const Numbers& in) { return Number{floorOf(in[0].re)}; });
  }
  // Whole numbers may have wrapped, and no uint32 holds a negative one.
  if (from == DType::uint32 || dtype == DType::uint32)
    x = modulo(writer, isFloat(from) || from == DType::boolean ? cast(writer, x, DType::int32) : x, 7);
  from = writer.type(x).dtype;
  return elementwise(
      writer, "astype", {x}, from, dtype, [](const Numbers& in) { return in[0]; },
      Attrs().setDType("dtype", dtype));
}

Name castUnless(Writer& writer, Name x, bool (*fits)(DType), DType otherwise) {
  return fits(writer.type(x).dtype) ? x : cast(writer, x, writer.dtype(fits, otherwise));
}

Name add(Writer& writer, Name a, Name b) {
  return binary(writer, "add", a, b, [](const Numbers& in) { return in[0] + in[1]; });
}

Name subtract(Writer& writer, Name a, Name b) {
  return binary(writer, "sub", a, b, [](const Numbers& in) { return in[0] - in[1]; });
}

Name multiply(Writer& writer, Name a, Name b) {
  return binary(writer, "mul", a, b, [](const Numbers& in) { return in[0] * in[1]; });
}

Name modulo(Writer& writer, Name x, int64_t divisor) {
  return binary(writer, "mod", x, writer.number(static_cast<double>(divisor)), [](const Numbers& in) {
    const double a = in[0].re.value(), b = in[1].re.value();
    return Number{a - std::floor(a / b) * b};
  });
}

Name realPart(Writer& writer, Name x) {
  const DType dtype = writer.type(x).dtype;
  if (isReal(dtype)) return x;
  return elementwise(writer, "real", {x}, dtype, realOf(dtype), [](const Numbers& in) { return in[0]; });
}

Name conjugate(Writer& writer, Name x) {
  return unary(writer, "conj", x, [](const Numbers& in) { return Number{in[0].re, -in[0].im}; });
}

Name choose(Writer& writer, Name pred, Name a, Name b) {
  const DType dtype = commonType(writer, a, b);
  return elementwise(writer, "where", {pred, a, b}, dtype, dtype,
                     [](const Numbers& in) { return in[in[0].re.value() != 0 ? 1 : 2]; });
}

Name blend(Writer& writer, Name a, Name b) {
  const DType dtype = writer.type(a).dtype;
  if (dtype == DType::boolean) return connective(writer, a, b);
  if (isInteger(dtype)) return modulo(writer, add(writer, a, b), 11);
  return add(writer, scaled(writer, a, 0.5 * writer.real()), b);
}

Name tame(Writer& writer, Name x) {
  const DType dtype = writer.type(x).dtype;
  if (isInteger(dtype)) return modulo(writer, x, 11);
  if (dtype == DType::boolean) return x;
  const Name small = scaled(writer, x, 0.3);
  return isFloat(dtype) ? cosine(writer, small) : small;
}

std::vector<Step> elementwiseSteps() {
  return {binaryStep<add, isNumeric>,
          binaryStep<subtract, isNumeric>,
          binaryStep<multiply, isNumeric>,
          binaryStep<larger, isRealNumeric>,
          binaryStep<smaller, isRealNumeric>,
          sine,
          cosine,
          decay,
          root,
          quotient,
          negative,
          magnitude,
          turned,
          choice,
          converted};
}

}  // namespace gyre::random
