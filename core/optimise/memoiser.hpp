#pragma once

#include <optional>
#include <unordered_set>

#include "emit/rewriter.hpp"

namespace gyre::core {

/// Skips work in a loop whose inputs have not changed since it last ran, by putting it in `memo` nodes.
///
/// A value's keys are int32 scalars that change whenever it may have: the write counters of the variables
/// that `recompute` read for it, and the indices of the outer loops that it varies with. This covers a
/// variable that only a branch assigns, and expensive invariant work that could not be hoisted because it may
/// fail or is in a branch.
///
///     for i:  if (i % 10 == 0) w = ...;  y = fft(w)      becomes      memo(writes of w) { y = fft(w) }
class Memoiser : public Rewriter {
 public:
  using Rewriter::Rewriter;

 protected:
  void rewriteNodes(RegionId region) override;

 private:
  struct Keys {
    Values counters;        ///< sorted
    size_t outerLoops = 0;  ///< how many of the enclosing loops, from the outermost, it varies with
    bool operator==(const Keys&) const = default;
  };

  /// Nothing if the node varies from trip to trip of the innermost loop, or must run each time.
  std::optional<Keys> keysOf(const Node& node) const;
  size_t loopsAround(Value value) const;
  bool restsOnGuard(const Node& node) const;
  bool isWorthSkipping(const Node& node, const Keys& keys) const;
  void copy(const Node& node);
  void memoise(const std::vector<const Node*>& nodes, const Keys& keys);

  std::vector<LoopView> loops_;  ///< those being rewritten, outermost first
  std::unordered_map<Value, Keys> keys_;
  std::unordered_set<Value> guarded_;  ///< invariants that a guard keeps from being hoisted
};

}  // namespace gyre::core
