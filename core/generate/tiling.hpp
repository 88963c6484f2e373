// Arranges a group's loops: which merge, which one the vectors run along, and how much one pass takes.
#pragma once

#include "generate/evaluator.hpp"

namespace gyre::core::code {

struct Loop {
  /// The last of the group's axes that it runs over. Any before it that no other loop has are merged into it.
  size_t axis = 0;
  bool isReduced = false;
  Pieces pieces;
};

/// A group's body, written once for one element, with an unknown for each axis.
struct Sketch {
  const Builder& code;
  std::vector<Id> unknowns;
  Survey survey;
  std::vector<Access> stores;
  Effort effort;
  int64_t totals = 0;  ///< the real numbers that its reductions keep
  bool isProduct = false;
  bool onlyReduces = false;  ///< it stores nothing but totals, and checks no index
};

struct Tiling {
  /// The outermost first. Reduced loops come last.
  std::vector<Loop> loops;
  /// The loop whose pieces are vectors.
  std::optional<size_t> vector;
  /// The loop whose pieces are rows that are reduced side by side, to share their loads or their folding.
  std::optional<size_t> rows;
  /// The reduced loop whose pieces are terms that are added to one another first, so that a total waits less.
  std::optional<size_t> terms;
  /// Every join has cuts at its borders, so that no side of it is read but where it is used.
  bool cutsAllJoins = true;
  double time = 0;  ///< in rough nanoseconds
};

/// `loops` has one for each axis.
std::vector<Loop> mergeLoops(std::vector<Loop> loops, const Sketch& sketch);
Tiling chooseTiling(std::vector<Loop> loops, const Sketch& sketch, const Target& target);

/// How many of the target's vectors code of this kind should work on at once, so that one does not wait for
/// another's results.
int32_t interleavingFor(const Effort& effort, const Target& target);

}  // namespace gyre::core::code
