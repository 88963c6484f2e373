#pragma once

#include <memory>

#include "api/boundary.hpp"
#include "graph/graph.hpp"

namespace gyre::api {

class Plans;

}  // namespace gyre::api

struct gyre_function {
  std::shared_ptr<const gyre::core::Graph> graph;
  /// Runs share them, and so may outlive the handle.
  std::shared_ptr<gyre::api::Plans> plans;
  bool marksItsOutputs = false;  ///< see binding/from_variable.hpp
  gyre_emit_handler emitHandler = nullptr;
  void* emitContext = nullptr;
  bool keepsOutputs = false;
};

namespace gyre::api {

/// On the default device.
std::unique_ptr<gyre_function> makeFunction(std::shared_ptr<const core::Graph> graph);

/// Runs a graph with no inputs. Its outputs keep their weakness.
void evaluate(std::shared_ptr<const core::Graph> graph, std::span<gyre_array*> outputs);

}  // namespace gyre::api
