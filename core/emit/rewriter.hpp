#pragma once

#include <unordered_map>

#include "base/lists.hpp"
#include "emit/emitter.hpp"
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
  void set(Value value, Term term) { terms_[value] = term; }
  void set(const Values& values, const Terms& terms);

  virtual void rewrite(const Node& node);
  virtual void rewriteNodes(RegionId region);
  /// The region's nodes, then the results at `entries`.
  Terms rewriteRegion(RegionId region, const std::vector<size_t>& entries);

 protected:
  const Region& regionOf(const Node& node, size_t index = 0) const {
    return source_.regions[node.regions[index]];
  }

  const Graph& source_;
  const Liveness& live_;
  Emitter& emitter_;

 private:
  void copyLoop(const Node& node);
  void copyWithRegions(const Node& node);

  std::unordered_map<Value, Term> terms_;
};

}  // namespace gyre::core
