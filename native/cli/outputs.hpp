// Where the results of a run go: files, or standard output.
#pragma once

#include <vector>

#include "cli/files.hpp"
#include "cli/options.hpp"
#include "runtime/run.hpp"

namespace gyre::cli {

class Outputs {
 public:
  /// Checks all that can be known before the run, so that a long one is not wasted.
  Outputs(const core::Graph& graph, const Options& options);

  /// `inputRate` is the first audio input's, if there is one.
  void settleRate(std::optional<int> inputRate);
  void checkTypes(const core::Plan& plan) const;
  void write(core::Run& run, FileTransaction& files) const;
  void printRest(core::Run& run) const;

 private:
  struct Target {
    size_t index;
    std::string path;
    std::string extension;
  };

  std::string subjectOf(const Target& target) const;

  const core::Graph& graph_;
  const Options& options_;
  std::vector<Target> targets_;
  std::optional<int> rate_;
};

}  // namespace gyre::cli
