// A correlation and its two adjoints, as one kind of sum: see ProductAxis.
#include <numeric>

#include "cuda/device/signal_arguments.cuh"
#include "cuda/teams.hpp"

namespace gyre::core::cuda {
namespace {

/// By Euclid's algorithm. They have no common factor.
int64_t inverseModulo(int64_t number, int64_t modulus) {
  int64_t inverse = 0, next = 1;
  for (int64_t a = modulus, b = (number % modulus + modulus) % modulus; b != 0;) {
    inverse = std::exchange(next, inverse - a / b * next);
    a = std::exchange(b, a % b);
  }
  return (inverse + modulus) % modulus;
}

ProductAxis productAxisOf(const Sliding& sliding, CorrelationPart gives) {
  const auto& [inputs, weights, outputs, stride, up, dilation, before] = sliding;
  ProductAxis axis{outputs, weights, inputs, stride, -before, dilation, up};
  if (gives == CorrelationPart::weights) axis = {weights, outputs, inputs, dilation, -before, stride, up};
  if (gives == CorrelationPart::input) axis = {inputs, weights, outputs, up, before, -dilation, stride};
  axis.common = std::gcd(axis.factor, axis.divisor);
  axis.period = axis.divisor / axis.common;
  axis.inverse = inverseModulo(axis.factor / axis.common, axis.period);
  axis.terms = divideUp(axis.firstLength, axis.period);
  return axis;
}

/// Numbers the entries along those axes of the batch that the result has, or else lacks. Gives their count.
int64_t numberEntries(const CorrelationWork& work, bool ofResult, Broadcast& map) {
  const std::vector<int64_t>&shape = work.batch.shape,
        &result = work.batch.operands[static_cast<size_t>(work.gives)];
  int64_t count = 1, stride = 1;
  for (size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
    if (shape[axis] == 1 || (result[axis] != 1) != ofResult) continue;
    Broadcast::Span* last = map.count == 0 ? nullptr : &map.spans[map.count - 1];
    if (last != nullptr && last->stride * last->size == stride) {
      last->size *= shape[axis];
    } else {
      if (map.count == Broadcast::kMostSpans) fail(ErrorCode::limit, "the batch has too many axes");
      map.spans[map.count++] = {count, shape[axis], stride};
    }
    count *= shape[axis];
  }
  return count;
}

class CorrelationStep final : public GpuStep {
 public:
  CorrelationStep(const CorrelationWork& work, const Site& site) : gives_(work.gives), teams_(arrange(work)) {
    kernel_ = site.kernel("CorrelationArguments", "correlate",
                          text(typeName(work.dtype), ", ", std::max<size_t>(work.axes.size(), 1)));
    reserve(teams_.partialBytes());
  }

  void enqueue(const Call& call) const override {
    CorrelationArguments arguments = shared_;
    // Of the two parts that are given, the input is always the second factor.
    const bool inputIsGiven = gives_ != CorrelationPart::input;
    arguments.factors[0].operand.data = call.inputs[inputIsGiven ? 1 : 0];
    arguments.factors[1].operand.data = call.inputs[inputIsGiven ? 0 : 1];
    arguments.to = call.outputs[0];
    arguments.partials = call.scratch;
    teams_.forEach(call, [&](const TeamLayout& layout) {
      arguments.team = layout;
      call.launch(kernel_, layout.blocks, arguments);
    });
  }

 private:
  void arrangeChannels(const CorrelationWork& work) {
    const int64_t in = work.inputChannels, out = work.outputChannels;
    const auto part = [&](CorrelationPart which) {
      return Batched{nullptr, broadcastOf(work.batch, static_cast<size_t>(which))};
    };
    const Batched input = part(CorrelationPart::input), weights = part(CorrelationPart::weights),
                  output = part(CorrelationPart::output);
    // The result's outer channel is an output's, and its inner one an input's.
    switch (work.gives) {
      case CorrelationPart::output:
        shared_ = {.factors = {{weights, out * in, {in, 0, 1}}, {input, in, {0, 0, 1}}},
                   .innerChannels = 1,
                   .outerChannels = out,
                   .summedChannels = in,
                   .boundary = work.boundary};
        return;
      case CorrelationPart::weights:
        shared_ = {.factors = {{output, out, {1, 0, 0}}, {input, in, {0, 1, 0}}},
                   .innerChannels = in,
                   .outerChannels = out,
                   .summedChannels = 1,
                   .boundary = work.boundary};
        return;
      case CorrelationPart::input:
        shared_ = {.factors = {{weights, out * in, {0, 1, in}}, {output, out, {0, 0, 1}}},
                   .innerChannels = in,
                   .outerChannels = 1,
                   .summedChannels = out,
                   .boundary = Boundary::constant};
    }
  }

  TeamLaunches arrange(const CorrelationWork& work) {
    const size_t axes = std::max<size_t>(work.axes.size(), 1);
    if (axes > kMostWindowAxes) fail(ErrorCode::limit, "the window has too many axes");
    arrangeChannels(work);
    int64_t results =
        numberEntries(work, true, shared_.resultEntries) * shared_.innerChannels * shared_.outerChannels;
    int64_t stretches = numberEntries(work, false, shared_.summedEntries) * shared_.summedChannels;
    for (size_t index = 0; index < axes; ++index) {
      ProductAxis& axis = shared_.axes[index] =
          productAxisOf(work.axes.empty() ? Sliding{} : work.axes[index], work.gives);
      if (index + 1 == axes) axis.terms = divideUp(axis.terms, CorrelationArguments::kStretch);
      results *= axis.results;
      stretches *= axis.terms;
    }
    return {1, stretches, results};
  }

  CorrelationPart gives_;
  CorrelationArguments shared_{};
  TeamLaunches teams_;
  KernelId kernel_ = 0;
};

}  // namespace

StepPtr makeStep(const CorrelationWork& work, const Site& site) {
  return std::make_unique<CorrelationStep>(work, site);
}

}  // namespace gyre::core::cuda
