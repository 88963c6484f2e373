#pragma once

#include <optional>

#include "graph/graph.hpp"
#include "lower/variant.hpp"

namespace gyre::core {

/// A graph of primitives with every size known, variables turned into values, and derivatives taken.
struct Lowered {
  /// Its parameters are the inputs, then what each variable holds on entry. Its results are the outputs, then
  /// what each variable holds at the end.
  Graph graph;
  size_t variableCount = 0;
  /// For each output that is collected, and so is tapes: the type of a row.
  std::vector<std::optional<Type>> collectedRows;
};

/// Gives the number in a scalar of a lowered graph that rests on constants alone.
using Evaluator = double (*)(const Graph& graph, Value value);

/// The shapes must fit the graph's inputs. Checks that open sizes put off are made here.
/// `largestLaneStep` is as in PlanOptions.
Lowered lower(const Graph& recorded, const std::vector<Shape>& inputShapes, Evaluator evaluate,
              Variant variant = {}, int64_t largestLaneStep = 0);

}  // namespace gyre::core
