#pragma once

#include <mutex>

#include "runtime/function.hpp"

namespace gyre::api {

/// A core Function that threads may share.
class Plans {
 public:
  Plans(std::shared_ptr<const core::Graph> graph, std::shared_ptr<const core::Device> device)
      : function_(std::move(graph), std::move(device)) {}

  std::shared_ptr<const core::Program> program(const std::vector<core::Shape>& inputShapes) {
    const std::lock_guard lock(mutex_);
    return function_.program(inputShapes);
  }

  std::unique_ptr<core::Run> acquire(const std::vector<core::Shape>& inputShapes) {
    const std::lock_guard lock(mutex_);
    return function_.acquire(inputShapes);
  }

  void release(std::unique_ptr<core::Run> run) {
    const std::lock_guard lock(mutex_);
    function_.release(std::move(run));
  }

 private:
  std::mutex mutex_;
  core::Function function_;
};

}  // namespace gyre::api
