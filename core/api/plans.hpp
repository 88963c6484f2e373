#pragma once

#include <mutex>

#include "driver/auto_device.hpp"

namespace gyre::api {

/// A PlacedFunction that threads may share.
class Plans {
 public:
  Plans(std::shared_ptr<const core::Graph> graph, core::Placement placement)
      : function_(std::move(graph), std::move(placement)) {}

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
  core::PlacedFunction function_;
};

}  // namespace gyre::api
