#pragma once

#include "lower/lowering.hpp"

namespace gyre::core {

/// What the regions of a node with a rule use from outside it. Those are inputs of the rule, after the node's
/// own, so that they are batched, stored and differentiated as any operand is.
///
/// A part of a tensor that a region takes at a place that is known outside is such an input too, in the stead
/// of that tensor. So a loop's gradient keeps the row that a rule reads, and not the buffer.
class Lowering::Closure {
 public:
  Closure(Lowering& outer, const Node& node);

  /// As they were where the node stands.
  const Terms& inputs() const { return inputs_; }
  bool has(size_t region) const { return !resultsOf(region).empty(); }
  const Values& resultsOf(size_t region) const { return outer.source_.regions[node.regions[region]].results; }

  /// Lowers the first region where the node stands, cut off from the derivatives of what it captures.
  Terms callCutOff(const Terms& arguments) const;
  /// Lowers a region anywhere. `inputs` end with the closure's. What it writes to variables is forgotten.
  Terms call(size_t region, const Terms& inputs, const Terms& arguments) const;
  /// `call`, for first results that are to have the types of `like`. Those that are not floats name nothing.
  Terms callFor(const Terms& like, size_t region, const Terms& inputs, const Terms& arguments) const;

  Lowering& outer;
  const Node& node;

 private:
  void hoistFrom(RegionId region, IdSet& known);
  void noteUses(RegionId region, const IdSet& outside, IdSet& noted);
  void bind(const Values& values, const Terms& terms) const;
  Terms fixedHere() const;
  /// All of a region but what has been hoisted.
  Terms lowerRest(size_t region, const Terms& arguments) const;

  Values captures_, fixed_;
  Terms inputs_, fixedTerms_;
  Variables variables_;  ///< those that it reads
  std::unordered_set<const Node*> hoisted_;
};

/// Constants are left as they are, so that they can still be folded.
Terms withoutDerivatives(Terms terms);

}  // namespace gyre::core
