// Convolution of two arrays, as in `scipy.signal`.
#include <algorithm>
#include <cmath>

#include "ops/correlation.hpp"
#include "ops/expand.hpp"
#include "ops/fft.hpp"

namespace gyre::core {
namespace {

using fft::Kind;

/// The least length from `least` on that is a power of two up to 16, or 16 times powers of 2, 3 and 5.
Size fastLength(Size least) {
  if (least.isOpen()) return least;
  int64_t best = 1;
  while (best < least) best *= 2;
  for (int64_t fives = 16; fives < best; fives *= 5) {
    for (int64_t threes = fives; threes < best; threes *= 3) {
      int64_t candidate = threes;
      while (candidate < least) candidate *= 2;
      best = std::min(best, candidate);
    }
  }
  return best;
}

enum class ConvolutionMode : uint8_t { full, same, valid };
enum class ConvolutionMethod : uint8_t { cheaper, direct, fft };

// What a convolution by FFT costs, in direct products: for each point and each halving, and to begin at all.
// They are the same for all targets, so that those agree on the method.
constexpr double kProductsPerButterfly = 6, kProductsPerTransform = 20000;

/// What a convolution computes, and which part of that it gives.
struct Convolution {
  std::vector<int> axes;  ///< without those on which an operand has one entry, where a product will do
  Shape lengths;          ///< of the transform along them
  Shape full;
  Shape kept;

  Size firstKept(int axis) const { return (full[axis] - kept[axis]) / 2; }
};

/// Under the mode 'valid', an axis of one entry either `broadcasts` or counts as short.
Convolution planConvolution(const Arguments& arguments, bool broadcasts) {
  const Emitter& emitter = arguments.emitter;
  const Terms& operands = arguments.operands;
  const Shape& a = operands[0].shape();
  const Shape& b = operands[1].shape();
  const auto mode = static_cast<ConvolutionMode>(checkChoice(arguments, "mode"));
  if (a.rank() != b.rank())
    refuse(emitter, ErrorCode::shape, listTypes(operands), " must have the same rank");
  const std::vector<int> listed = axesOrAll(operands[0], arguments.attrs, "axes");
  if (listed.empty() && arguments.attrs.has("axes"))
    refuse(emitter, ErrorCode::value, "axes cannot be empty");

  Convolution plan;
  bool firstIsLonger = false;
  bool secondIsLonger = false;
  for (int axis = 0; axis < a.rank(); ++axis) {
    Shape full{a[axis]};
    Size valid;
    if (!contains(listed, axis) || a[axis] == 1 || b[axis] == 1) {
      if (!broadcastInto(full, {b[axis]})) {
        refuse(emitter, ErrorCode::shape, "cannot broadcast axis ", axis, " of ", listTypes(operands));
      }
      valid = full[0];
    } else if (min(a[axis], b[axis]) == 0) {
      full[0] = 0;
    } else {
      full[0] = a[axis] + b[axis] - 1;
      valid = max(a[axis], b[axis]) - min(a[axis], b[axis]) + 1;
      plan.axes.push_back(axis);
    }
    if (!broadcasts || contains(plan.axes, axis)) {
      firstIsLonger = firstIsLonger || a[axis] > b[axis];
      secondIsLonger = secondIsLonger || b[axis] > a[axis];
    }
    plan.full.push_back(full[0]);
    plan.kept.push_back(mode == ConvolutionMode::full ? full[0]
                                                      : (mode == ConvolutionMode::same ? a[axis] : valid));
  }
  // The end of a circular convolution may wrap round onto the entries before the kept ones.
  for (const int axis : plan.axes) plan.lengths.push_back(fastLength(plan.full[axis] - plan.firstKept(axis)));
  if (mode == ConvolutionMode::valid && firstIsLonger && secondIsLonger) {
    refuse(emitter, ErrorCode::shape, "for the mode 'valid', one of ", listTypes(operands),
           " must be at least as long as the other on every axis");
  }
  return plan;
}

/// For inexact operands of one precision.
Term convolveByFft(Term a, Term b, const Convolution& plan) {
  const bool complex = isComplex(a.dtype()) || isComplex(b.dtype());
  const auto transform = [&](Kind kind, Term x) {
    return plan.axes.empty() ? x : fourier(kind, x, plan.axes, plan.lengths);
  };
  const Term first = transform(complex ? Kind::forward : Kind::realForward, a);
  const Term second = transform(complex ? Kind::forward : Kind::realForward, b);
  Term y = transform(complex ? Kind::inverse : Kind::realInverse, first * second);
  for (int axis = 0; axis < y.rank(); ++axis) y = slice(y, axis, plan.firstKept(axis), plan.kept[axis]);
  return y;
}

Term expandFftConvolve(const Arguments& arguments) {
  const Convolution plan = planConvolution(arguments, true);
  const Terms operands = promote({toInexact(arguments.operands[0]), toInexact(arguments.operands[1])});
  if (plan.full.elements() == 0)
    return zeros(arguments.emitter, {operands[0].dtype(), plan.kept, operands[0].weakness});
  return convolveByFft(operands[0], operands[1], plan);
}

Term flipAll(Term x) {
  for (int axis = 0; axis < x.rank(); ++axis) x = flip(x, axis);
  return x;
}

/// Likewise. The smaller operand slides over the larger.
Term convolveDirectly(Term a, Term b, const Convolution& plan) {
  if (a.shape().elements() < b.shape().elements()) std::swap(a, b);
  Shape signal{1}, taps{1};
  std::vector<Stepping> axes;
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (plan.full[axis] == 1) continue;
    signal.push_back(a.shape()[axis]);
    taps.push_back(b.shape()[axis]);
    axes.push_back({plan.kept[axis], b.shape()[axis] - 1 - plan.firstKept(axis)});
  }
  const Term y = onRealParts(reshape(a, signal), reshape(flipAll(b), taps),
                             [&](Term x, Term weights) { return correlation(x, weights, axes); });
  return reshape(y, plan.kept);
}

bool isFftCheaper(Term a, Term b, const Convolution& plan) {
  double points = 1;
  for (int axis = 0; axis < a.rank(); ++axis)
    points *= contains(plan.axes, axis) ? 1 : toDouble(plan.full[axis]);
  double depth = 0;
  for (const Size length : plan.lengths) {
    points *= toDouble(length);
    depth += std::log2(toDouble(length));
  }
  const double products =
      toDouble(plan.kept.elements()) * toDouble(min(a.shape().elements(), b.shape().elements()));
  const int complexOperands = (isComplex(a.dtype()) ? 1 : 0) + (isComplex(b.dtype()) ? 1 : 0);
  return !plan.axes.empty() && products * (complexOperands == 2 ? 2 : 1) >
                                   kProductsPerButterfly * points * depth + kProductsPerTransform;
}

/// The exact result for integers or bools, in their type. An FFT's error is below about
/// 2^-46 times the product of the operands' norms, so its result can be rounded unless that is large.
Term convolveIntegers(Term a, Term b, const Convolution& plan, bool byFft) {
  Emitter& emitter = *a.emitter;
  const Term x = cast(a, DType::float64), y = cast(b, DType::float64);
  const auto direct = [&](Term left, Term right) { return convolveDirectly(left, right, plan); };
  const auto exact = [&] {
    // With no negative terms, a sum that rounds is too large anyway.
    if (a.dtype() != DType::int32) return Terms{castExactly(direct(x, y), DType::uint32, "the result")};
    return Terms{exactSumOfProducts(a, b, min(a.shape().elements(), b.shape().elements()), direct)};
  };
  const Term whole = applyOp("round", {byFft ? convolveByFft(x, y, plan) : direct(x, y)});
  const auto rounded = [&] {
    return Terms{a.dtype() == DType::int32 ? narrowed(whole)
                                           : castExactly(whole, DType::uint32, "the result")};
  };
  const Term bound = applyOp("norm", {flatten(x)}) * applyOp("norm", {flatten(y)});
  // The exact sums are slow, and need not be taken for a result that plainly does not fit.
  const Term overflows = less(bound * 0x1p-30 + 0x1p32, maxOver(abs(flatten(whole)), {0}));
  const Term isSettled = logicalOr(less(bound, bareNumber(emitter, 0x1p40)), overflows);
  return cast(emitter.branch(isSettled, rounded, exact)[0], a.dtype());
}

Term convolve(const Arguments& arguments, Term second) {
  const Convolution plan = planConvolution(arguments, false);
  const auto method = static_cast<ConvolutionMethod>(checkChoice(arguments, "method"));
  const Type type = promotedType({firstOperand(arguments), second});
  const Term a = promoteKeepingReal(firstOperand(arguments), type), b = promoteKeepingReal(second, type);
  const Weakness weakness = type.weakness == Weakness::whole ? Weakness::weak : type.weakness;
  if (a.shape().isOpen() || b.shape().isOpen())
    return arguments.emitter.placeholder({type.dtype, plan.kept}).withWeakness(weakness);
  if (plan.full.elements() == 0) return zeros(arguments.emitter, {type.dtype, plan.kept, weakness});
  const bool byFft =
      method == ConvolutionMethod::cheaper ? isFftCheaper(a, b, plan) : method == ConvolutionMethod::fft;
  if (!isInexact(type.dtype)) return convolveIntegers(a, b, plan, byFft);
  return byFft ? convolveByFft(a, b, plan) : convolveDirectly(a, b, plan);
}

}  // namespace

void addConvolutionOps(OpTable& table) {
  table.topic = Topic::convolution;
  // In the order of ConvolutionMode.
  static constexpr std::array kModes{"full", "same", "valid"};
  // In the order of ConvolutionMethod.
  static constexpr std::array kMethods{"auto", "direct", "fft"};
  constexpr Parameter kMode =
      option("mode", ParameterKind::text, "How much of the convolution to give, as in SciPy.")
          .oneOf(kModes)
          .byDefaultText("full");
  const std::initializer_list<Parameter> parameters = {
      operandParameter("a"), operandParameter("b"), kMode,
      option("method", ParameterKind::text, "By sums of products or by FFT; `'auto'` takes the cheaper.")
          .oneOf(kMethods)
          .byDefaultText("auto")};
  addCorrelationPrimitive(table);
  table.add("fftconvolve", "The convolution of `a` and `b` by FFT, as SciPy's `fftconvolve`.",
            {operandParameter("a"), operandParameter("b"), kMode,
             option("axes", ParameterKind::integers, "The axes to convolve along; by default all.")},
            expandFftConvolve);
  table
      .add("convolve",
           "The convolution of `a` and `b`, of one rank, as `scipy.signal`'s. Integers overflow as in `sum`.",
           parameters, [](const Arguments& arguments) { return convolve(arguments, arguments.operands[1]); })
      .wrapping = Wrapping::arithmetic;
  table
      .add("correlate", "`convolve` with `b` conjugated, and reversed along every axis.", parameters,
           [](const Arguments& arguments) {
             return convolve(arguments, conj(flipAll(arguments.operands[1])));
           })
      .wrapping = Wrapping::arithmetic;
  addLayerOps(table);
  addSmoothingOps(table);
}

}  // namespace gyre::core
