#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "op_table_checks.hpp"

namespace gyre::conformance {
namespace {

using core::Builder;
using core::text;
using core::Value;
using core::Values;
/// One bit for each input.
using Mask = unsigned;

/// Batching may change the order of a sum, and the kernel that a transform or product uses.
constexpr Tolerance kTolerance{256, true};

bool has(Mask mask, size_t input) { return (mask >> input & 1) != 0; }
Mask allInputs(const Arrays& inputs) { return (1U << inputs.size()) - 1; }

/// The inputs of one lane. They differ from those of other lanes, and are still valid: floats grow a little,
/// other entries change places, and a lone integer moves to 0 or towards it.
Arrays laneInputs(const Subject& subject, Mask mask, int lane) {
  Arrays inputs = subject.inputs;
  for (size_t input = 0; input < inputs.size(); ++input) {
    auto& values = inputs[input].values;
    const core::DType dtype = inputs[input].type.dtype;
    if (!has(mask, input) || values.empty()) continue;
    if (isInexact(dtype) && subject.smooth) {
      for (auto& value : values) value *= 1 + lane / 128.0;
    } else if (isInteger(dtype) && values.size() == 1) {
      if (lane > 0) values[0] = std::trunc(std::max(values[0].real(), 0.0) / (lane + 1));
    } else {
      std::rotate(values.begin(), values.begin() + lane % static_cast<int>(values.size()), values.end());
    }
  }
  return inputs;
}

/// Stacks the arrays of `mask` on a new first axis, and takes the others from the first lane.
Arrays stacked(const std::vector<Arrays>& lanes, Mask mask = ~0U) {
  Arrays arrays = lanes[0];
  for (size_t index = 0; index < arrays.size(); ++index) {
    if (!has(mask, index)) continue;
    arrays[index].type.shape = arrays[index].type.shape.inserting(0, static_cast<int64_t>(lanes.size()));
    auto& values = arrays[index].values;
    for (size_t lane = 1; lane < lanes.size(); ++lane) {
      values.insert(values.end(), lanes[lane][index].values.begin(), lanes[lane][index].values.end());
    }
  }
  return arrays;
}

Recipe mapped(const Recipe& recipe, Mask mask) {
  return [=](Builder& builder, Values inputs) {
    Values args;
    for (size_t input = 0; input < inputs.size(); ++input) {
      if (has(mask, input)) args.push_back(inputs[input]);
    }
    const Values params = builder.beginMap(args, std::vector<int>(args.size(), 0));
    for (size_t input = 0, next = 0; input < inputs.size(); ++input) {
      if (has(mask, input)) inputs[input] = params[next++];
    }
    const Values outputs = recipe(builder, inputs);
    return builder.endMap(outputs, std::vector<std::optional<int>>(outputs.size(), 0));
  };
}

std::string compareMap(const DevicePtr& device, const Recipe& recipe, const std::vector<Arrays>& lanes,
                       Mask mask, const std::vector<Arrays>& expected) {
  const std::string found =
      difference(run(device, mapped(recipe, mask), stacked(lanes, mask)), stacked(expected), kTolerance);
  return found.empty() ? "" : text("with inputs of mask ", mask, " mapped, ", found);
}

Arrays zerosLike(Arrays arrays) {
  for (Array& array : arrays) std::fill(array.values.begin(), array.values.end(), 0);
  return arrays;
}

Values zerosOf(Builder& builder, const Arrays& like) {
  Values zeros;
  for (const Array& array : zerosLike(like)) zeros.push_back(constantOf(builder, array));
  return zeros;
}

Values strongly(Builder& builder, Values values) {
  for (Value& value : values) {
    value = builder.apply("astype", {value}, core::Attrs().setDType("dtype", builder.type(value).dtype));
  }
  return values;
}

/// The last input says whether to run the recipe at all.
Recipe inBranch(const Recipe& recipe, const Arrays& outputs) {
  return [=](Builder& builder, const Values& inputs) {
    builder.beginCond(builder.apply("greater", {inputs.back(), builder.number(0.0)}));
    builder.next(strongly(builder, recipe(builder, inputs)));
    return builder.end(zerosOf(builder, outputs));
  };
}

/// The last input says how often to run it. The others are chosen anew on each trip, so that the work stays
/// in the loop.
Recipe inLoop(const Recipe& recipe, const Arrays& outputs, Mask mask) {
  return [=](Builder& builder, Values inputs) {
    const Value trip = builder.beginFor(inputs.back(), zerosOf(builder, outputs))[0];
    const Value live = builder.apply("less", {trip, inputs.back()});
    for (size_t input = 0; input + 1 < inputs.size(); ++input) {
      if (!has(mask, input) || builder.type(inputs[input]).isWeak()) continue;
      inputs[input] =
          builder.apply("where", {live, inputs[input], builder.apply("zerosLike", {inputs[input]})});
    }
    return builder.end(strongly(builder, recipe(builder, inputs)));
  };
}

}  // namespace

std::string checkMaps(const DevicePtr& device, const Subject& subject) {
  for (Mask mask = 1; mask <= allInputs(subject.inputs); ++mask) {
    std::vector<Arrays> lanes;
    for (int lane = 0; lane < 3; ++lane) lanes.push_back(laneInputs(subject, mask, lane));
    const std::string failure =
        compareMap(device, subject.recipe, lanes, mask, runEach(device, subject.recipe, lanes));
    if (!failure.empty()) return failure;
  }
  return "";
}

std::string checkNestedMaps(const DevicePtr& device, const Subject& subject) {
  const Mask all = allInputs(subject.inputs);
  const Mask last = all - all / 2;
  for (const auto& [outer, inner] : {std::pair{1U, all}, std::pair{all, last}}) {
    std::vector<Arrays> inputs;
    std::vector<Arrays> expected;
    for (int row = 0; row < 2; ++row) {
      const Subject shared{subject.recipe, laneInputs(subject, outer, row), subject.smooth};
      const std::vector<Arrays> lanes{laneInputs(shared, inner, 0), laneInputs(shared, inner, 1),
                                      laneInputs(shared, inner, 2)};
      inputs.push_back(stacked(lanes, inner));
      expected.push_back(stacked(runEach(device, subject.recipe, lanes)));
    }
    const Arrays actual = run(device, mapped(mapped(subject.recipe, inner), outer), stacked(inputs, outer));
    const std::string found = difference(actual, stacked(expected), kTolerance);
    if (!found.empty()) return text("with masks ", outer, " and ", inner, ", ", found);
    if (all == 1) break;
  }
  return "";
}

std::string checkPartialLanes(const DevicePtr& device, const Subject& subject) {
  constexpr double kTrips[] = {1, 0, 3, 0, 2};
  const Mask all = allInputs(subject.inputs);
  for (const Mask mask : {all, all - all / 2}) {
    std::vector<Arrays> lanes;
    for (int lane = 0; lane < std::ssize(kTrips); ++lane) lanes.push_back(laneInputs(subject, mask, lane));
    std::vector<Arrays> expected = runEach(device, subject.recipe, lanes);
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
      lanes[lane].push_back({{core::DType::int32, {}}, {kTrips[lane]}});
      if (kTrips[lane] == 0) expected[lane] = zerosLike(expected[lane]);
    }
    const Mask withTrips = mask | (all + 1);
    std::string failure =
        compareMap(device, inBranch(subject.recipe, expected[0]), lanes, withTrips, expected);
    if (!failure.empty()) return "in a branch, " + failure;
    failure = compareMap(device, inLoop(subject.recipe, expected[0], mask), lanes, withTrips, expected);
    if (!failure.empty()) return "in a loop, " + failure;
    if (all == 1) break;
  }
  return "";
}

}  // namespace gyre::conformance
