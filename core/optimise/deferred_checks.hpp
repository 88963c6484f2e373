#pragma once

#include <vector>

#include "emit/carried.hpp"
#include "emit/emitter.hpp"

namespace gyre::core {

/// Moves the guards of a scalar loop to its exit, as a kernel cannot fail. The loop's state notes the first
/// failure, and the trips after it compute garbage that nothing sees, since such a loop has no effects.
class DeferredChecks {
 public:
  /// The guards are nodes of `source`, in program order.
  DeferredChecks(const Graph& source, Emitter& emitter, std::vector<const Node*> guards);

  /// What the loop must carry. It is empty without guards.
  Carried carried() { return {firstFailure_, shown_}; }
  /// For one element of a guard's operands.
  void note(const Node& guard, Term fails, Term shown);
  Term noneFailed() const;
  /// An output of the loop, behind all the guards.
  Term checked(Term output) const;

 private:
  Emitter& emitter_;
  std::vector<const Node*> guards_;
  Term firstFailure_;  ///< the number of the guard, from 1, or 0 while none has failed
  Terms shown_;        ///< for each guard, the value that its message shows
};

}  // namespace gyre::core
