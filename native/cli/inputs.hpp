// From the words of a command to a graph and its input tensors.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "cli/options.hpp"
#include "graph/graph.hpp"
#include "runtime/run.hpp"

namespace gyre::cli {

std::shared_ptr<const core::Graph> readGraph(const std::string& path);

class Inputs {
 public:
  /// Checks the names, reads nothing.
  Inputs(const core::Graph& graph, const Options& options);

  /// A UsageError unless every input has been given.
  void requireAll() const;
  /// Reads each input that has been given, and casts it to its declared type.
  void read();

  const std::optional<core::Tensor>& operator[](size_t index) const { return tensors_[index]; }
  std::vector<core::Shape> shapes() const;
  /// The first audio input's, if there is one.
  std::optional<int> sampleRate() const { return sampleRate_; }
  void copyTo(core::Run& run) const;

 private:
  const core::Type& declared(size_t index) const { return graph_.type(graph_.root().params[index]); }
  core::Tensor readValue(const std::string& value, const core::Type& type);
  core::Tensor readFile(const std::string& path, const core::Type& type);
  void noteRate(const std::string& path, int rate);

  const core::Graph& graph_;
  const Options& options_;
  std::vector<size_t> order_;  ///< the graph's index of each binding
  std::vector<std::optional<core::Tensor>> tensors_;
  std::optional<int> sampleRate_;
};

}  // namespace gyre::cli
