// Convolution of two arrays, as in `scipy.signal`.
#include <algorithm>

#include "ops/family.hpp"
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

/// What fftconvolve computes, and which part of that it gives.
struct Convolution {
  std::vector<int> axes;  ///< without those on which an operand has one entry, where a product will do
  Shape lengths;          ///< of the transform along them
  Shape full;
  Shape kept;

  Size firstKept(int axis) const { return (full[axis] - kept[axis]) / 2; }
};

Convolution planConvolution(const Arguments& arguments) {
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
      firstIsLonger = firstIsLonger || a[axis] > b[axis];
      secondIsLonger = secondIsLonger || b[axis] > a[axis];
      plan.axes.push_back(axis);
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

Term expandFftConvolve(const Arguments& arguments) {
  const Convolution plan = planConvolution(arguments);
  const Terms operands = promote({toInexact(arguments.operands[0]), toInexact(arguments.operands[1])});
  if (plan.full.elements() == 0)
    return zeros(arguments.emitter, {operands[0].dtype(), plan.kept, operands[0].weakness});
  const bool complex = isComplex(operands[0].dtype());
  const auto transform = [&](Kind kind, Term x) {
    return plan.axes.empty() ? x : fourier(kind, x, plan.axes, plan.lengths);
  };
  const Term first = transform(complex ? Kind::forward : Kind::realForward, operands[0]);
  const Term second = transform(complex ? Kind::forward : Kind::realForward, operands[1]);
  Term y = transform(complex ? Kind::inverse : Kind::realInverse, first * second);
  for (int axis = 0; axis < y.rank(); ++axis) y = slice(y, axis, plan.firstKept(axis), plan.kept[axis]);
  return y;
}

}  // namespace

void addConvolutionOps(OpTable& table) {
  table.topic = Topic::convolution;
  // In the order of ConvolutionMode.
  static constexpr std::array kModes{"full", "same", "valid"};
  table.add("fftconvolve", "The convolution of `a` and `b` by FFT, as SciPy's `fftconvolve`.",
            {operandParameter("a"), operandParameter("b"),
             option("mode", ParameterKind::text, "How much of the convolution to give, as in SciPy.")
                 .oneOf(kModes)
                 .byDefaultText("full"),
             option("axes", ParameterKind::integers, "The axes to convolve along; by default all.")},
            expandFftConvolve);
}

}  // namespace gyre::core
