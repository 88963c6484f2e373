// Weights that slide over an array: convolution, smoothing and changes of rate.
#pragma once

#include "base/boundary.hpp"
#include "work/kind.hpp"

namespace gyre::core {

/// Along one axis, output `p` meets weight `k` at the input `(p * stride + k * dilation - before) / up`, if
/// that is whole. A negative dilation makes a convolution.
struct Sliding {
  int64_t inputs = 1, weights = 1, outputs = 1;
  int64_t stride = 1, up = 1, dilation = 1, before = 0;
};

/// The three arrays of a correlation, which are real and packed:
/// - the input, [batch, input channels, inputs...];
/// - the weights, [batch, output channels * input channels, weights...];
/// - the output, [batch, output channels, outputs...].
enum class CorrelationPart : uint8_t { input, weights, output };

/// Gives one part from the other two, in their order: the output, or the adjoint by either factor of it. Only
/// weights may lack batch axes when they are given, and are then summed over those. No part is empty.
struct CorrelationWork {
  CorrelationPart gives = CorrelationPart::output;
  DType dtype = DType::float32;
  Batch batch;  ///< of all three parts
  int64_t inputChannels = 1, outputChannels = 1;
  std::vector<Sliding> axes;
  /// What lies outside the input. The constant is 0, and the adjoint by the input has no other boundary.
  Boundary boundary = Boundary::constant;

  std::optional<int64_t> leadingSize() const { return firstOf(batch.operands[static_cast<size_t>(gives)]); }
  double elementCost() const;
  std::string description() const {
    constexpr const char* kNames[] = {"correlation's adjoint by its input",
                                      "correlation's adjoint by its weights", "correlation"};
    return kNames[static_cast<size_t>(gives)];
  }
};

/// Rough nanoseconds for one product of a weight and an input.
inline constexpr double kTapCost = 0.05;

inline double CorrelationWork::elementCost() const {
  const bool sums = gives == CorrelationPart::weights;
  double taps =
      sums ? 1 : static_cast<double>(gives == CorrelationPart::output ? inputChannels : outputChannels);
  for (const Sliding& axis : axes) {
    const int64_t results =
        gives == CorrelationPart::input ? axis.inputs : (sums ? axis.weights : axis.outputs);
    taps *= static_cast<double>(axis.outputs) * static_cast<double>(axis.weights) /
            (static_cast<double>(axis.up) * static_cast<double>(results));
  }
  for (size_t axis = 0; sums && axis < batch.shape.size(); ++axis) {
    if (batch.operands[1][axis] == 1) taps *= static_cast<double>(batch.shape[axis]);
  }
  return kMoveCost + kTapCost * taps;
}

}  // namespace gyre::core
