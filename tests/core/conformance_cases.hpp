// The cases of tests/conformance/cases.jsonl, whose README describes them, and how to run them on any device.
#pragma once

#include <complex>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "conformance_json.hpp"
#include "record/builder.hpp"
#include "runtime/device.hpp"

namespace gyre::conformance {

/// A tensor of any type, in a form that is easy to compute on.
struct Array {
  core::Type type;
  std::vector<std::complex<double>> values;
};

using Arrays = std::vector<Array>;
using DevicePtr = std::shared_ptr<const core::Device>;
/// Records a computation on the given inputs, and gives its outputs.
using Recipe = std::function<core::Values(core::Builder&, const core::Values&)>;

struct Tolerance {
  double epsilons = 0;     ///< of the result's precision; 0 asks for the same bits
  bool ofLargest = false;  ///< relative to the largest entry, not to each
};

struct Case {
  std::string name;
  Json program;
  Arrays inputs;
  Arrays outputs;
  Tolerance tolerance;
  std::string error;  ///< the code, if the case must fail
  std::vector<std::string> mentions;
  bool edge = false;
  bool fixed = false;

  Recipe recipe() const;
};

const std::vector<Case>& allCases();

/// How a program is given its inputs.
enum class Feed : uint8_t { knownSizes, openSizes, constants };

core::Value constantOf(core::Builder& builder, const Array& array);
/// Also checks that the outputs have the types that were recorded for them.
Arrays run(const DevicePtr& device, const Recipe& recipe, const Arrays& inputs, Feed feed = Feed::knownSizes);
/// Likewise for several sets of inputs of the same types, with one plan.
std::vector<Arrays> runEach(const DevicePtr& device, const Recipe& recipe,
                            const std::vector<Arrays>& inputSets, Feed feed = Feed::knownSizes);
/// The first difference in words, or nothing if there is none.
std::string difference(const Arrays& actual, const Arrays& expected, Tolerance tolerance);

/// What is wrong with the outcome of one case, or nothing.
std::string failureOf(const Case& row, const DevicePtr& device, Feed feed = Feed::knownSizes);
/// Runs every case, and gives a line for each that fails.
std::string failuresOn(const DevicePtr& device, Feed feed = Feed::knownSizes);

}  // namespace gyre::conformance
