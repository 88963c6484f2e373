#pragma once

#include <memory>
#include <variant>

#include "code/routine.hpp"
#include "work/effects.hpp"
#include "work/moves.hpp"
#include "work/tapes.hpp"

namespace gyre::core {

/// A place where a routine can fail, and what the message is made from.
struct FailureSite {
  const char* op = "";
  std::variant<Indexing, CheckWork, TapeAccess> work;
};

/// Generated code. Its memories are the task's inputs, then its lane count if it has one, then its outputs.
struct RoutineWork {
  std::shared_ptr<const code::Routine> routine;
  std::vector<FailureSite> sites;
  std::string summary;
  std::optional<int64_t> leading;
  double cost = 0;  ///< for each element of the step
  /// The parts that threads may do at once. Their number follows from the work alone, and so do its bits.
  int64_t shares = 1;
  /// It holds a loop. It leaves with Status::paused when the budget is spent, and goes on when it is run
  /// again.
  bool pauses = false;

  std::optional<int64_t> leadingSize() const { return leading; }
  double elementCost() const { return cost; }
  std::string description() const { return summary; }
};

}  // namespace gyre::core
