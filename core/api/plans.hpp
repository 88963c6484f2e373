#pragma once

#include <mutex>

#include "driver/auto_device.hpp"

namespace gyre::api {

/// A PlacedFunction that threads may share.
class Plans {
 public:
  Plans(std::shared_ptr<const core::Graph> graph, core::Placement placement, core::Variant variant = {})
      : graph_(graph), function_(std::move(graph), std::move(placement), variant) {}

  core::Variant variant() const { return function_.variant(); }

  /// Those of another variant, which are kept so that asking again plans nothing.
  std::shared_ptr<Plans> other(core::Variant variant) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Plans>& plans = others_[variant.emits ? 1 : 0][variant.checks ? 1 : 0];
    if (!plans) plans = std::make_shared<Plans>(graph_, function_.placement(), variant);
    return plans;
  }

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
  std::shared_ptr<const core::Graph> graph_;
  core::PlacedFunction function_;
  std::shared_ptr<Plans> others_[2][2];
};

}  // namespace gyre::api
