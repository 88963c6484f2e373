// Weights that slide over a tensor, which convolution, smoothing and changes of rate are made of.
#pragma once

#include "ops/family.hpp"

namespace gyre::core {

/// The greatest stride, dilation, factor of a rate or radius. Steps keep tables of these sizes.
inline constexpr int64_t kLongestStep = int64_t{1} << 20;
/// `step`, unless it is below `least` or above that.
Size checkStep(const Emitter& emitter, std::string_view name, Size step, int64_t least = 1);

/// A Sliding whose sizes may be open.
struct Stepping {
  Size outputs;
  Size before = 0;
  Size stride = 1, up = 1, dilation = 1;
};

/// How many entries before and after an axis of `inputs` entries are met by that many weights.
struct Margins {
  Size before, after;
};
Margins marginsOf(const Stepping& stepping, Size inputs, Size weights);

/// Applies a formula that is linear in each of two real tensors to ones that may be complex.
Term onRealParts(Term a, Term b, FunctionRef<Term(Term, Term)> bilinear);

/// The output, from real tensors of one type that are laid out as CorrelationPart says. Batch axes broadcast.
Term correlation(Term x, Term weights, const std::vector<Stepping>& axes, Size outputChannels = 1,
                 Boundary boundary = Boundary::constant);

/// Slides a vector of taps along one axis of an inexact `x`, in its precision. `fill`, if there is one, is
/// the constant of that boundary.
Term slideAlongAxis(Term x, int axis, Term taps, Stepping stepping, Boundary boundary, Term fill = {});

void addCorrelationPrimitive(OpTable& table);
void addLayerOps(OpTable& table);
void addSmoothingOps(OpTable& table);

}  // namespace gyre::core
