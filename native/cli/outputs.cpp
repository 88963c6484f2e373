#include "cli/outputs.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <set>

#include "cli/audio.hpp"
#include "cli/console.hpp"
#include "cli/names.hpp"
#include "io/csv.hpp"
#include "io/npy.hpp"

namespace gyre::cli {
namespace {

using core::TensorView;

bool isTable(const std::string& extension) { return extension == "csv" || extension == "tsv"; }

/// Single precision is written in full too, so that a reader gets the exact value without rounding it again.
void printJsonNumber(double value, core::DType dtype) {
  if (dtype == core::DType::boolean) return print(value != 0 ? "true" : "false");
  if (core::isInteger(dtype)) return print(std::to_string(static_cast<int64_t>(value)));
  if (std::isnan(value)) return print("\"NaN\"");
  if (std::isinf(value)) return print(value < 0 ? "\"-Infinity\"" : "\"Infinity\"");
  if (value == 0 && std::signbit(value)) return print("-0.0");
  std::array<char, 32> letters{};
  print({letters.data(), std::to_chars(letters.data(), letters.data() + letters.size(), value).ptr});
}

void printJsonTensor(const TensorView& tensor) {
  const core::DType dtype = tensor.type.dtype;
  print(core::text(R"({"dtype":")", dtype, R"(","shape":[)"));
  for (int axis = 0; axis < tensor.type.rank(); ++axis)
    print(core::text(axis > 0 ? "," : "", tensor.type.shape[axis]));
  print(R"(],"data":[)");
  const int64_t elements = tensor.type.elements();
  for (int64_t index = 0; index < elements; ++index) {
    if (index > 0) print(",");
    const std::complex<double> value = tensor.at(index);
    printJsonNumber(value.real(), dtype);
    if (!core::isComplex(dtype)) continue;
    print(",");
    printJsonNumber(value.imag(), dtype);
  }
  print("]}");
}

}  // namespace

Outputs::Outputs(const core::Graph& graph, const Options& options)
    : graph_(graph), options_(options), rate_(options.rate) {
  for (const Binding& binding : options.outputs) {
    const Target target{indexOfName(binding.name, graph.outputNames, "output"), binding.value,
                        extensionOf(binding.value)};
    if (target.extension != "npy" && !isTable(target.extension) && !isAudioOutput(target.extension)) {
      throw UsageError("cannot tell what to write in " + target.path +
                       "; end its name in .npy, .csv, .tsv, .wav, .flac, .aiff or .caf");
    }
    targets_.push_back(target);
  }
  std::set<std::string> destinations;
  if (!options.save.empty()) destinations.insert(writableDestination(options.save));
  for (const Target& target : targets_) {
    if (!destinations.insert(writableDestination(target.path)).second) {
      throw UsageError(target.path + " would be written twice");
    }
  }
}

std::string Outputs::subjectOf(const Target& target) const {
  return core::text("output '", graph_.outputNames[target.index], "': ", target.path);
}

void Outputs::settleRate(std::optional<int> inputRate) {
  if (!rate_) rate_ = inputRate;
  for (const Target& target : targets_) {
    if (!rate_ && isAudioOutput(target.extension)) {
      throw UsageError(target.path + " needs a sample rate, and no input is audio; give --rate HZ");
    }
  }
}

void Outputs::checkTypes(const core::Plan& plan) const {
  for (const Target& target : targets_) {
    const core::Port& port = plan.outputs[target.index];
    core::Type type = port.type;
    if (port.tapes) type.shape = *port.tapes + type.shape.inserting(0, core::Size::open());
    concerning(subjectOf(target), [&] {
      if (isAudioOutput(target.extension)) core::checkAudioType(type);
      if (isTable(target.extension)) core::checkTableType(type);
    });
  }
}

void Outputs::write(core::Run& run, FileTransaction& files) const {
  for (const Target& target : targets_) {
    const TensorView& tensor = run.output(target.index);
    if (target.extension == "npy") {
      const core::Buffer bytes = concerning(subjectOf(target), [&] { return core::writeNpy(tensor); });
      files.write(target.path, {bytes.data(), bytes.size()});
      continue;
    }
    const std::string bytes = concerning(subjectOf(target), [&] {
      if (isTable(target.extension)) return core::writeCsv(tensor, target.extension == "tsv" ? '\t' : ',');
      return writeAudio(tensor, *rate_, target.extension);
    });
    files.write(target.path, core::asBytes(bytes));
  }
}

void Outputs::printRest(core::Run& run) const {
  if (options_.json) print("{");
  const char* separator = "";
  for (size_t index = 0; index < graph_.outputNames.size(); ++index) {
    if (std::any_of(targets_.begin(), targets_.end(),
                    [&](const Target& target) { return target.index == index; })) {
      continue;
    }
    const std::string& name = graph_.outputNames[index];
    const TensorView& tensor = run.output(index);
    if (options_.json) {
      print(separator + jsonString(name) + ":");
      printJsonTensor(tensor);
      separator = ",";
    } else {
      print(core::text(printable(name), ": ", core::Type{tensor.type.dtype, tensor.type.shape}, " = ", tensor,
                       "\n"));
    }
  }
  if (options_.json) print("}\n");
}

}  // namespace gyre::cli
