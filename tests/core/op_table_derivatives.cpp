#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "op_table_checks.hpp"

namespace gyre::conformance {
namespace {

using core::Builder;
using core::text;
using core::Value;
using core::Values;
using Places = std::vector<size_t>;

/// Inputs are a thousandth or more from any kink, and the stencil reaches twice this far.
constexpr double kStep = 2e-5;
constexpr double kDifferenceTolerance = 1e-7;
constexpr double kAdjointTolerance = 1e-11;
/// Against the same derivative in double precision.
constexpr double kSingleTolerance = 2e-5;

bool isInexact(const Array& array) { return core::isInexact(array.type.dtype); }

Places inexactPlaces(const Arrays& arrays) {
  Places places;
  for (size_t place = 0; place < arrays.size(); ++place) {
    if (isInexact(arrays[place])) places.push_back(place);
  }
  return places;
}

/// Fixed values of size at most 1, with no pattern that an op could share.
Array direction(Array like, size_t salt) {
  double angle = static_cast<double>(salt) + 0.3;
  for (std::complex<double>& value : like.values) {
    angle += 2.399963;
    value = {0.7 * std::sin(angle * angle), isComplex(like.type.dtype) ? 0.7 * std::cos(3 * angle) : 0};
  }
  return like;
}

double innerProduct(const Arrays& first, const Arrays& second) {
  double sum = 0;
  for (size_t array = 0; array < first.size(); ++array) {
    for (size_t index = 0; index < first[array].values.size(); ++index) {
      sum += (std::conj(first[array].values[index]) * second[array].values.at(index)).real();
    }
  }
  return sum;
}

void addScaled(Array& sum, const Array& term, double factor) {
  for (size_t index = 0; index < sum.values.size(); ++index)
    sum.values[index] += factor * term.values.at(index);
}

Recipe inexactOutputsOf(const Recipe& recipe) {
  return [recipe](Builder& builder, const Values& inputs) {
    Values outputs = recipe(builder, inputs);
    std::erase_if(outputs, [&](Value output) { return !core::isInexact(builder.type(output).dtype); });
    return outputs;
  };
}

Recipe pushedForward(const Recipe& recipe, const Places& places, const Arrays& tangents) {
  return [=](Builder& builder, Values inputs) {
    Values primals;
    Values seeds;
    for (size_t index = 0; index < places.size(); ++index) {
      primals.push_back(inputs[places[index]]);
      seeds.push_back(constantOf(builder, tangents[index]));
    }
    const Values params = builder.beginJvp(primals, seeds);
    for (size_t index = 0; index < places.size(); ++index) inputs[places[index]] = params[index];
    const Values both = builder.end(recipe(builder, inputs));
    return Values(both.begin() + static_cast<ptrdiff_t>(both.size() / 2), both.end());
  };
}

using Seed = std::function<Value(Builder&, Value output, size_t index)>;

Recipe pulledBack(const Recipe& recipe, const Places& places, const Seed& seed) {
  return [=](Builder& builder, Values inputs) {
    Values tracked;
    for (const size_t place : places)
      tracked.push_back(inputs[place] = builder.track(inputs[place], "an input"));
    const Values outputs = recipe(builder, inputs);
    Values cotangents;
    for (const Value output : outputs) cotangents.push_back(seed(builder, output, cotangents.size()));
    return builder.pullBack(outputs, cotangents, tracked);
  };
}

/// By the five-point stencil. `like` has the types of the outputs.
Arrays finiteDifference(const DevicePtr& device, const Subject& subject, const Places& places,
                        const Arrays& tangents, Arrays like) {
  constexpr double kStencil[][2] = {{-2, 1}, {-1, -8}, {1, 8}, {2, -1}};
  for (Array& array : like) std::fill(array.values.begin(), array.values.end(), 0);
  std::vector<Arrays> points;
  for (const auto& [offset, weight] : kStencil) {
    points.push_back(subject.inputs);
    for (size_t index = 0; index < places.size(); ++index)
      addScaled(points.back()[places[index]], tangents[index], offset * kStep);
  }
  const std::vector<Arrays> outputs = runEach(device, subject.recipe, points);
  for (size_t point = 0; point < points.size(); ++point) {
    for (size_t index = 0; index < like.size(); ++index)
      addScaled(like[index], outputs[point][index], kStencil[point][1] / (12 * kStep));
  }
  return like;
}

double norm(const Arrays& arrays) { return std::sqrt(innerProduct(arrays, arrays)); }

std::string checkBy(const DevicePtr& device, const Subject& subject, const Places& places) {
  Arrays tangents;
  for (const size_t place : places) tangents.push_back(direction(subject.inputs[place], place));
  const Arrays outputs = run(device, subject.recipe, subject.inputs);
  const Arrays forward = run(device, pushedForward(subject.recipe, places, tangents), subject.inputs);

  Arrays error = finiteDifference(device, subject, places, tangents, outputs);
  for (size_t index = 0; index < error.size(); ++index) addScaled(error[index], forward.at(index), -1);
  if (!(norm(error) <= kDifferenceTolerance * (norm(forward) + 0.01 * norm(outputs) + 0.01))) {
    return text("jvp has size ", norm(forward), ", and is ", norm(error), " from finite differences");
  }

  Arrays cotangents;
  for (const Array& output : outputs) cotangents.push_back(direction(output, 10 + cotangents.size()));
  const Seed seed = [&](Builder& builder, Value, size_t index) {
    return constantOf(builder, cotangents[index]);
  };
  const Arrays backward = run(device, pulledBack(subject.recipe, places, seed), subject.inputs);
  const double byForward = innerProduct(cotangents, forward);
  const double byBackward = innerProduct(backward, tangents);
  if (!(std::abs(byForward - byBackward) <= kAdjointTolerance * (norm(forward) + 1))) {
    return text("jvp gives ", byForward, ", but vjp gives ", byBackward);
  }
  return "";
}

/// Whether the row can be varied, and all its floats are finite and of this precision.
bool isSmoothIn(const Case& row, bool inDouble) {
  const auto suit = [&](const Arrays& arrays) {
    return !inexactPlaces(arrays).empty() &&
           std::none_of(arrays.begin(), arrays.end(), [&](const Array& array) {
             const bool finite =
                 std::all_of(array.values.begin(), array.values.end(),
                             [](std::complex<double> value) { return std::isfinite(std::abs(value)); });
             return isInexact(array) && !(isDouble(array.type.dtype) == inDouble && finite);
           });
  };
  return !row.edge && suit(row.inputs) && suit(row.outputs);
}

}  // namespace

bool isDifferentiable(const Case& row) { return isSmoothIn(row, true); }
bool isDifferentiableInSingle(const Case& row) { return isSmoothIn(row, false); }

std::string checkSingleDerivatives(const DevicePtr& device, const Subject& subject) {
  const Recipe recipe = inexactOutputsOf(subject.recipe);
  const Places places = inexactPlaces(subject.inputs);
  const auto derivatives = [&](const Arrays& inputs) {
    Arrays tangents;
    for (const size_t place : places) tangents.push_back(direction(inputs[place], place));
    const Arrays forward = run(device, pushedForward(recipe, places, tangents), inputs);
    const Seed seed = [&](Builder& builder, Value, size_t index) {
      return constantOf(builder, direction(forward[index], 10 + index));
    };
    return std::array{forward, run(device, pulledBack(recipe, places, seed), inputs)};
  };
  Arrays widened = subject.inputs;
  for (const size_t place : places) {
    core::DType& dtype = widened[place].type.dtype;
    dtype = isComplex(dtype) ? core::DType::complex128 : core::DType::float64;
  }
  const auto single = derivatives(subject.inputs), exact = derivatives(widened);
  for (size_t mode = 0; mode < 2; ++mode) {
    Arrays error = single[mode];
    for (size_t index = 0; index < error.size(); ++index) {
      if (isDouble(error[index].type.dtype)) return text("a derivative is ", error[index].type);
      addScaled(error[index], exact[mode].at(index), -1);
    }
    if (!(norm(error) <= kSingleTolerance * (norm(exact[mode]) + 0.1)))
      return text(mode == 0 ? "jvp" : "vjp", " has size ", norm(exact[mode]), ", and is off by ",
                  norm(error));
  }
  return "";
}

Subject gradientOf(const Subject& subject) {
  const Seed seed = [](Builder& builder, Value output, size_t) {
    return builder.apply("add", {builder.apply("square", {output}), builder.number(0.5)});
  };
  return {pulledBack(inexactOutputsOf(subject.recipe), inexactPlaces(subject.inputs), seed), subject.inputs,
          subject.smooth, subject.fixed};
}

std::string checkDerivatives(const DevicePtr& device, const Subject& subject) {
  const Places all = inexactPlaces(subject.inputs);
  std::vector<Places> choices{all};
  for (size_t index = 0; all.size() > 1 && index < all.size(); ++index) choices.push_back({all[index]});
  for (const Places& places : choices) {
    const std::string failure = checkBy(device, {inexactOutputsOf(subject.recipe), subject.inputs}, places);
    if (!failure.empty()) return text("by ", places.size(), " inputs from ", places[0], ", ", failure);
  }
  return "";
}

}  // namespace gyre::conformance
