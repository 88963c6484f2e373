#pragma once

#include <optional>
#include <unordered_map>

#include "graph/liveness.hpp"
#include "ops/selection.hpp"

namespace gyre::core {

/// A gather or a view that takes a small part of a buffer. Its cotangent is added into that of the buffer.
struct PartialRead {
  Value buffer;
  std::optional<Selection> entries;  ///< of a view
};

/// Finds those among the nodes of a region. A view is none if much of the buffer is read in large parts:
/// their cotangents are then put together in one pass.
class PartialReads {
 public:
  PartialReads(const Graph& graph, const Liveness& active, const std::vector<NodeId>& nodes)
      : graph_(graph), active_(active), nodes_(nodes) {}

  std::optional<PartialRead> of(const Node& node);

 private:
  /// The views that lead to a value within its region, last first.
  std::vector<const Node*> viewsTo(Value value) const;
  bool isReadInBulk(Value buffer);

  const Graph& graph_;
  const Liveness& active_;
  const std::vector<NodeId>& nodes_;
  /// How many entries of each buffer the large parts have, once it has been asked for.
  std::optional<std::unordered_map<Value, int64_t>> bulk_;
};

}  // namespace gyre::core
