#pragma once

#include <unordered_map>

#include "record/recorder.hpp"

namespace gyre::core {

/// Records nodes again, from the same graph or another, so that their types follow their new operands. It
/// serves inlining, `recompute` and the settling of weak state.
class Copier {
 public:
  Copier(Recorder& recorder, const Graph& source) : recorder_(recorder), source_(source) {}
  virtual ~Copier() = default;

  /// Within one graph, a value that has no copy stands for itself.
  Value get(Value value) const;
  Values get(const Values& values) const;
  bool has(Value value) const { return copies_.contains(value); }
  void set(const Values& values, const Values& copies);

  virtual void copy(const Node& node);
  /// Into the construct that has just been begun, whose first parameters these are. Gives the last results.
  Values copyRegions(const std::vector<RegionId>& regions, Values params);

 protected:
  /// The node's call, on the copies of its values.
  Call callOf(const Node& node) const;

  Recorder& recorder_;
  const Graph& source_;

 private:
  std::unordered_map<Value, Value> copies_;
};

/// `value` as `type`, by way of `conformOp` unless it has that type already.
Value conform(Recorder& recorder, Value value, const Type& type, std::string_view subject);

}  // namespace gyre::core
