#pragma once

#include <unordered_map>

#include "graph/id_set.hpp"
#include "graph/loop_view.hpp"

namespace gyre::core {

/// Follows a buffer of a lowered graph back through the writes that change a part of it, and through the
/// loops, branches and maps that hand it on. Passes use it to keep such a buffer in one place.
class BufferHistory {
 public:
  explicit BufferHistory(const Graph& graph) : graph_(graph) {}

  /// From now on, adding to the sums of this map, or of one inside it, counts as a write too.
  void followSums(const Node& map);

  /// The same buffer, one write, renaming or border of a region earlier. None if it is made afresh. A branch
  /// hands a buffer on if either of its sides does.
  Value before(Value value);
  /// Whether an entry of a loop's state is, after each trip, some entry as it was before, but for writes.
  bool isHandedOn(const LoopView& loop, size_t entry);

 private:
  /// The first value in its history that is a parameter of the region or lies outside it, or none.
  Value onEntry(Value value, RegionId region);
  bool startsAfresh(Value value);
  Value beforeConstruct(const Node& node, Value value);
  void markSums(RegionId region);

  const Graph& graph_;
  std::unordered_map<Value, Value> known_;
  IdSet sums_;
};

/// Operand 0, if the node only gives that another name or shape. Otherwise, and for null, none.
Value renamedBy(const Node* node);
/// The value under its first name and shape.
Value beforeRenamings(const Graph& graph, Value value);

}  // namespace gyre::core
