#include "cli/inputs.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "cli/audio.hpp"
#include "cli/console.hpp"
#include "cli/files.hpp"
#include "cli/names.hpp"
#include "io/csv.hpp"
#include "io/file_kinds.hpp"
#include "io/graph_file.hpp"
#include "io/npy.hpp"
#include "io/number_text.hpp"

namespace gyre::cli {
namespace {

using core::ErrorCode;
using core::fail;
using core::Tensor;
using core::Type;

bool isOneOf(const std::string& word, std::initializer_list<const char*> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

Tensor shapedAudio(Tensor samples, int rank) {
  const core::Shape& shape = samples.type().shape;
  if (rank != 1) return samples;
  if (shape[0] != 1) {
    fail(ErrorCode::shape, "the audio has ", shape[0], " channels, but the input is [samples]; ",
         "mix it down to one, or declare the input as [channels, samples]");
  }
  return Tensor(core::TensorView{{samples.type().dtype, shape.without(0)}, samples.data()});
}

Tensor castTo(Tensor tensor, core::DType dtype, const std::string& subject) {
  if (tensor.type().dtype == dtype) return tensor;
  Tensor cast(Type{dtype, tensor.type().shape});
  core::convertExactly(subject, tensor.view(), dtype, cast.data());
  return cast;
}

}  // namespace

std::shared_ptr<const core::Graph> readGraph(const std::string& path) {
  const FileContents file(path);
  return concerning(path, [&] { return core::loadGraph(file.bytes()); });
}

Inputs::Inputs(const core::Graph& graph, const Options& options)
    : graph_(graph), options_(options), tensors_(graph.inputNames.size()) {
  int fromStandardInput = options.graph == "-" ? 1 : 0;
  for (const Binding& binding : options.inputs) {
    const size_t index = indexOfName(binding.name, graph.inputNames, "input");
    if (std::count(order_.begin(), order_.end(), index) > 0) {
      throw UsageError("the input '" + binding.name + "' is given twice");
    }
    if (binding.value == "-" && ++fromStandardInput > 1)
      throw UsageError("standard input can only be read once");
    order_.push_back(index);
  }
}

void Inputs::requireAll() const {
  std::vector<std::string> missing;
  for (size_t index = 0; index < tensors_.size(); ++index) {
    if (std::count(order_.begin(), order_.end(), index) > 0) continue;
    missing.push_back(core::text("'", graph_.inputNames[index], "' (", declared(index), ")"));
  }
  if (missing.empty()) return;
  throw UsageError(core::text("missing input", missing.size() > 1 ? "s " : " ", listOf(missing),
                              "; give each as -i NAME=FILE or -i NAME=NUMBER"));
}

void Inputs::read() {
  for (size_t place = 0; place < order_.size(); ++place) {
    const Binding& binding = options_.inputs[place];
    const Type& type = declared(order_[place]);
    const std::string subject = "input '" + binding.name + "'";
    Tensor tensor = concerning(subject, [&] { return readValue(binding.value, type); });
    tensors_[order_[place]] = castTo(std::move(tensor), type.dtype, subject + " (" + binding.value + ")");
  }
}

Tensor Inputs::readValue(const std::string& value, const Type& type) {
  // 1,500 is one and a half to some and fifteen hundred to others.
  const bool plain = value.find_first_of(", ") == std::string::npos;
  const auto number = plain ? core::parseNumber(value, '.') : std::nullopt;
  if (number && !core::mayBeRange(value)) {
    return Tensor::scalar(number->imag() == 0 ? core::DType::float64 : core::DType::complex128, *number);
  }
  std::error_code ignored;
  if (type.rank() == 0 && value != "-" && !std::filesystem::exists(value, ignored)) {
    fail(ErrorCode::file, "'", value,
         "' is neither a number, such as 2, 0.5 or 1e-3, nor a file that exists");
  }
  return readFile(value, type);
}

Tensor Inputs::readFile(const std::string& path, const Type& type) {
  const FileContents file(path);
  const std::string extension = extensionOf(path);
  const std::string subject = path == "-" ? "standard input" : path;
  return concerning(subject, [&] {
    if (file.bytes().empty()) fail(ErrorCode::file, "the file is empty");
    if (core::isNpy(file.bytes()) || extension == "npz") {
      return core::readNpy(file.bytes(), core::WideIntegers::asDouble);
    }
    core::refuseForeignFormat(file.bytes());
    if (extension == "npy") return core::readNpy(file.bytes(), core::WideIntegers::asDouble);
    const bool isTable = core::isText(file.bytes()) && !isAudioOutput(extension);
    if (auto audio =
            isTable ? std::nullopt : readAudio(file.bytes(), extension, core::isDouble(type.dtype))) {
      noteRate(path, audio->rate);
      return shapedAudio(std::move(audio->samples), type.rank());
    }
    if (isTable || isOneOf(extension, {"csv", "tsv", "txt"})) {
      const auto warn = [&](const std::string& message) { remark("warning: " + subject + ": " + message); };
      return core::readCsv(file.bytes(), {type.rank(), options_.decimalMark, options_.header, warn});
    }
    fail(ErrorCode::file, "this is not .npy, a table, or audio in a format that libsndfile reads",
         core::isText(file.bytes()) ? "" : "; if it is raw numbers with no header, save them as .npy");
  });
}

void Inputs::noteRate(const std::string& path, int rate) {
  if (!sampleRate_) sampleRate_ = rate;
  if (rate == sampleRate_) return;
  remark(core::text("warning: ", path, " is at ", rate, " Hz and the first audio input at ", *sampleRate_,
                    " Hz; nothing is resampled"));
}

std::vector<core::Shape> Inputs::shapes() const {
  std::vector<core::Shape> shapes;
  for (const auto& tensor : tensors_) shapes.push_back(tensor->type().shape);
  return shapes;
}

void Inputs::copyTo(core::Run& run) const {
  for (size_t index = 0; index < tensors_.size(); ++index) {
    std::memcpy(run.input(index), tensors_[index]->data(), tensors_[index]->type().bytes());
  }
}

}  // namespace gyre::cli
