#pragma once

#include <vector>

#include "emit/emitter.hpp"

namespace gyre::core {

/// Moves the guards of a scalar loop to its exit, as a kernel cannot fail. The loop's state notes the first
/// failure, and the trips after it compute garbage that nothing sees, since such a loop has no effects.
class DeferredChecks {
 public:
  /// The guards are nodes of `source`, in program order.
  DeferredChecks(const Graph& source, Emitter& emitter, std::vector<const Node*> guards);

  /// Empty without guards. Otherwise the number of the guard that failed first, from 1, then what each shows.
  /// It starts as zeros, and is to be set to the loop's parameters, and afterwards to its outputs.
  Terms state;

  /// For one entry of a guard's operands.
  void note(const Node& guard, Term fails, Term shown);
  Term noneFailed() const;
  /// An output of the loop, behind all the guards.
  Term checked(Term output) const;

 private:
  Emitter& emitter_;
  std::vector<const Node*> guards_;
};

}  // namespace gyre::core
