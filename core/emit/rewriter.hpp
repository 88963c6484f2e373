#pragma once

#include "base/lists.hpp"
#include "emit/emitter.hpp"
#include "emit/term_table.hpp"
#include "graph/liveness.hpp"

namespace gyre::core {

/// Copies the needed nodes of a lowered graph through an Emitter, into the same graph or another. Passes are
/// rewriters that do something else with some nodes.
class Rewriter {
 public:
  Rewriter(const Graph& source, const Liveness& live, Emitter& emitter)
      : source_(source), live_(live), emitter_(emitter) {}
  virtual ~Rewriter() = default;

  /// What a source value has become. Within one graph, a value that was not rewritten stands for itself.
  Term get(Value value);
  Terms get(const Values& values);
  bool knows(Value value) const { return static_cast<bool>(terms_.get(value)); }
  void set(Value value, Term term) { terms_.set(value, term); }
  void set(const Values& values, const Terms& terms);

  virtual void rewrite(const Node& node);
  /// Rewrites the region's needed nodes where the Emitter stands. `get` then gives its results.
  void rewriteRegion(RegionId region);

 protected:
  virtual void rewriteNodes(RegionId region);

  /// What carries `values` into or out of a region, where they become `counterparts`. A pass that gives some
  /// values another shape, or further terms, overrides these two, and need not copy loops and branches
  /// itself.
  virtual Terms toCarried(const Values& values, const Values& counterparts);
  /// The inverse: says what `values` have become.
  virtual void fromCarried(const Values& values, const Terms& terms) { set(values, terms); }

  const Region& regionOf(const Node& node, size_t index = 0) const {
    return source_.regions[node.regions[index]];
  }

  const Graph& source_;
  const Liveness& live_;
  Emitter& emitter_;

 private:
  void copyLoop(const LoopView& loop);
  void copyMap(const Node& map);
  /// For a node whose outputs are its regions' results.
  void copyRegions(const Node& node);

  TermTable terms_;
};

}  // namespace gyre::core
