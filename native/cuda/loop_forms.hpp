// How each loop that is no nest runs: as a kernel of blocks, as a graph, or driven by the host.
#pragma once

#include "cuda/step.hpp"

namespace gyre::core::cuda {

/// A part of a loop's body: a step or an inner loop, a branch between two lists of parts, or a list that may
/// be skipped.
struct BodyPart {
  size_t step = 0;  ///< of the Task, the LoopBegin, the Jump that tests the branch's flag, or the SkipIfSame
  std::vector<BodyPart> whenTrue, whenFalse;
  /// If it does pause, nothing after it may run.
  bool pauses = false;
};

struct LoopForm {
  size_t number = 0;  ///< of its LoopRecord
  size_t end = 0;
  std::vector<BodyPart> parts;
  /// Why it cannot be a graph, if it cannot.
  std::optional<std::string> whyNoGraph;
  bool usesLibrary = false;
  /// It may be long, or need more room for its tapes, so it looks at both before each trip.
  bool pauses = true;
  /// If not, nobody waits for it or times it, and the run is charged these nanoseconds.
  int64_t guessedTime = 0;
  /// The most that is added between two such looks.
  TapeNeed tapeNeed;

  /// If it is one kernel. The loops within it have none.
  std::optional<KernelId> kernel;
  /// More than one make their trips at once.
  int64_t blocks = 1;
};

struct Translation;

/// Fills in Translation::loops, once the steps are there.
void chooseLoopForms(Translation& translation, bool blockLoops);

/// A loop's count, if the plan has it.
std::optional<int32_t> knownLimitOf(const Plan& plan, const LoopBegin& loop);

}  // namespace gyre::core::cuda
