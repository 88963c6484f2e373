#pragma once

#include <optional>

#include "emit/primitive.hpp"

namespace gyre::core {

/// A primitive that generated code can compute an element at a time, and the indices that it runs over. The
/// result's axes are those of the domain that are not reduced.
struct Traversal {
  enum class Kind : uint8_t { element, view, assembly, iota, gather, reduction, product, argExtreme };

  Kind kind = Kind::element;
  Shape domain;
  ReducedAxes reduced;

  bool reduces() const { return kind >= Kind::reduction; }
  bool isReduced(int axis) const { return axis >= reduced.begin && axis < reduced.end; }
};

/// Nothing for any other node, or if the node has no elements to run over.
std::optional<Traversal> traversalOf(const Graph& graph, const Node& node);

/// For each axis of an operand of an elementwise primitive, a reduction or a product, or of a gather's
/// indices: the axis of the domain that it runs along. An axis of size 1 does not run, whatever this says.
std::vector<int> domainAxesOf(const Graph& graph, const Node& node, const Traversal& traversal,
                              size_t operand);

/// An elementwise node's formula, with an input for each operand.
Kernel formulaOf(const Graph& graph, const Node& node);

}  // namespace gyre::core
