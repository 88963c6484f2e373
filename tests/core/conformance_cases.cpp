#include "conformance_cases.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <limits>
#include <stdexcept>

#include "base/error.hpp"
#include "driver/function.hpp"

namespace gyre::conformance {
namespace {

using core::DType;
using core::Tensor;
using core::text;
using Number = std::complex<double>;

constexpr const char* kCasesPath = "tests/conformance/cases.jsonl";

Array parseArray(const Json& json) {
  Array array;
  array.type.dtype = core::parseDType(json["dtype"].text).value();
  array.type.weakness = json.has("weak") ? core::Weakness::weak : core::Weakness::strong;
  for (const Json& size : json["shape"].items) array.type.shape.push_back(static_cast<int64_t>(size.number));
  const auto part = [&](size_t index) {
    const Json& item = json["data"].items.at(index);
    const double value =
        item.kind == Json::Kind::text ? std::strtod(item.text.c_str(), nullptr) : item.number;
    return core::realOf(array.type.dtype) == DType::float32 ? static_cast<float>(value) : value;
  };
  for (size_t index = 0; index < static_cast<size_t>(array.type.elements()); ++index) {
    array.values.push_back(isComplex(array.type.dtype) ? Number(part(2 * index), part(2 * index + 1))
                                                       : part(index));
  }
  return array;
}

Case parseCase(const std::string& line) {
  const Json json = parseJson(line);
  Case row{.name = json["name"].text,
           .program = json["program"],
           .tolerance = {json["epsilons"].number, json.has("ofLargest")},
           .error = json["error"].text,
           .edge = json.has("edge"),
           .fixed = json.has("fixed")};
  for (const Json& input : json["inputs"].items) row.inputs.push_back(parseArray(input));
  for (const Json& output : json["outputs"].items) row.outputs.push_back(parseArray(output));
  for (const Json& mention : json["mentions"].items) row.mentions.push_back(mention.text);
  return row;
}

Tensor tensorOf(const Array& array) {
  Tensor tensor(array.type);
  const size_t size = byteSize(array.type.dtype);
  for (size_t index = 0; index < array.values.size(); ++index) {
    std::memcpy(tensor.data() + index * size, Tensor::scalar(array.type.dtype, array.values[index]).data(),
                size);
  }
  return tensor;
}

Array arrayOf(const Tensor& tensor) {
  Array array{{tensor.type().dtype, tensor.type().shape}, {}};
  const core::TensorView view = tensor.view();
  for (int64_t index = 0; index < array.type.elements(); ++index) array.values.push_back(view.at(index));
  return array;
}

Arrays call(core::Function& function, const Arrays& inputs, const std::vector<core::Type>& recorded) {
  std::vector<Tensor> tensors;
  for (const Array& input : inputs) tensors.push_back(tensorOf(input));
  std::vector<core::TensorView> views;
  for (const Tensor& tensor : tensors) views.push_back(tensor.view());
  Arrays outputs;
  for (const Tensor& output : function.call(views)) {
    const core::Type& promised = recorded[outputs.size()];
    if (promised.dtype != output.type().dtype || promised.shape != output.type().shape) {
      throw std::logic_error(text("recorded as ", promised, ", but computed as ", output.type()));
    }
    outputs.push_back(arrayOf(output));
  }
  return outputs;
}

double finiteSize(Number value) {
  const auto size = [](double part) { return std::isfinite(part) ? std::abs(part) : 0; };
  return std::max(size(value.real()), size(value.imag()));
}

bool partAgrees(double actual, double expected, double allowed, bool signedZeros) {
  if (std::isnan(expected)) return std::isnan(actual);
  if (actual == expected) return !signedZeros || std::signbit(actual) == std::signbit(expected);
  return std::isfinite(expected) && std::abs(actual - expected) <= allowed;
}

template <class T>
double allowedError(double size, double epsilons) {
  return epsilons * (size * std::numeric_limits<T>::epsilon() + std::numeric_limits<T>::denorm_min());
}

std::string describeEntry(Number value, DType dtype) {
  const std::string real = core::formatNumber(value.real(), realOf(dtype));
  return isComplex(dtype) ? text("(", real, ", ", core::formatNumber(value.imag(), realOf(dtype)), ")")
                          : real;
}

std::string difference(const Array& actual, const Array& expected, Tolerance tolerance) {
  const DType dtype = expected.type.dtype;
  if (actual.type.dtype != dtype || actual.type.shape != expected.type.shape) {
    return text("it is ", actual.type, ", not ", expected.type);
  }
  double largest = 0;
  for (const Number value : expected.values) largest = std::max(largest, finiteSize(value));
  const double epsilons = isInexact(dtype) ? tolerance.epsilons : 0;
  const bool signedZeros = epsilons == 0 || (isFloat(dtype) && !tolerance.ofLargest);
  for (size_t index = 0; index < expected.values.size(); ++index) {
    const Number got = actual.values[index];
    const Number wanted = expected.values[index];
    const double size = tolerance.ofLargest ? largest : finiteSize(wanted);
    const double allowed =
        isDouble(dtype) ? allowedError<double>(size, epsilons) : allowedError<float>(size, epsilons);
    if (!partAgrees(got.real(), wanted.real(), allowed, signedZeros) ||
        !partAgrees(got.imag(), wanted.imag(), allowed, signedZeros)) {
      return text("entry ", index, " of ", expected.type, " is ", describeEntry(got, dtype), ", not ",
                  describeEntry(wanted, dtype));
    }
  }
  return "";
}

std::string judgeError(const Case& row, const core::Error& error) {
  const std::string message = error.what();
  bool right = row.error == nameOf(error.code()) && message.starts_with(row.program["op"].text + ": ");
  for (const std::string& mention : row.mentions) right = right && message.find(mention) != std::string::npos;
  return right ? "" : text("not the expected outcome: a ", nameOf(error.code()), " error, \"", message, "\"");
}

}  // namespace

const std::vector<Case>& allCases() {
  static const std::vector<Case> cases = [] {
    std::vector<Case> parsed;
    std::ifstream file(kCasesPath);
    for (std::string line; std::getline(file, line);) parsed.push_back(parseCase(line));
    if (parsed.empty()) throw std::runtime_error(text("there are no cases in ", kCasesPath));
    return parsed;
  }();
  return cases;
}

core::Value constantOf(core::Builder& builder, const Array& array) {
  return builder.constant(std::make_shared<Tensor>(tensorOf(array)));
}

std::vector<Arrays> runEach(const DevicePtr& device, const Recipe& recipe,
                            const std::vector<Arrays>& inputSets, Feed feed) {
  core::Builder builder;
  core::Values values;
  for (const Array& input : inputSets[0]) {
    core::Type type = input.type;
    if (feed == Feed::openSizes) std::fill(type.shape.begin(), type.shape.end(), core::Size::open());
    values.push_back(feed == Feed::constants ? constantOf(builder, input) : builder.input("", type));
  }
  const core::Values results = recipe(builder, values);
  std::vector<core::Type> recorded;
  for (const core::Value result : results) recorded.push_back(builder.type(result));

  core::Function function(builder.finish(results), device);
  std::vector<Arrays> outputSets;
  for (const Arrays& inputs : inputSets) {
    outputSets.push_back(call(function, feed == Feed::constants ? Arrays{} : inputs, recorded));
  }
  return outputSets;
}

Arrays run(const DevicePtr& device, const Recipe& recipe, const Arrays& inputs, Feed feed) {
  return runEach(device, recipe, {inputs}, feed)[0];
}

std::string difference(const Arrays& actual, const Arrays& expected, Tolerance tolerance) {
  if (actual.size() != expected.size()) return text(actual.size(), " outputs, not ", expected.size());
  for (size_t index = 0; index < expected.size(); ++index) {
    const std::string found = difference(actual[index], expected[index], tolerance);
    if (!found.empty()) return text("output ", index, ": ", found);
  }
  return "";
}

std::string failureOf(const Case& row, const DevicePtr& device, Feed feed) {
  if (row.fixed && feed == Feed::openSizes) feed = Feed::knownSizes;
  try {
    const Arrays outputs = run(device, row.recipe(), row.inputs, feed);
    return row.error.empty() ? difference(outputs, row.outputs, row.tolerance)
                             : text("no ", row.error, " error");
  } catch (const core::Error& error) {
    // A message from recording has `?` for open sizes, so only its code can be checked.
    if (feed == Feed::openSizes && row.error == nameOf(error.code())) return "";
    return judgeError(row, error);
  } catch (const std::exception& error) {
    return error.what();
  }
}

std::string failuresOn(const DevicePtr& device, Feed feed) {
  std::string report;
  for (const Case& row : allCases()) {
    const std::string failure = failureOf(row, device, feed);
    if (!failure.empty()) report += text(row.name, ": ", failure, "\n");
  }
  return report;
}

}  // namespace gyre::conformance
