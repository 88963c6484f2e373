// How forward loops, branches and maps that have been emitted come to keep what their backward passes need.
#pragma once

#include <map>
#include <span>

#include "autodiff/residuals.hpp"

namespace gyre::core {

/// Adds values that flow in and out through some nested constructs, and are changed in the innermost.
class Threads {
 public:
  /// `through` is outermost first, and begins with a loop.
  Threads(Emitter& emitter, std::span<const Enclosure> through);

  struct Thread {
    Term entering;  ///< what it is where the innermost construct begins
    Term inside;    ///< and where its region does
    Term last;      ///< after the outermost
  };

  /// It starts as zeros or as new tapes, of this type for each lane. Its change comes right after the maker
  /// of `uses`, which leaves the region free to overwrite that.
  Thread add(const Type& type, Value uses, FunctionRef<Term(Term)> change);
  void finish();

 private:
  Emitter& emitter_;
  Graph& graph_;
  std::span<const Enclosure> through_;
  std::vector<NodeId> starts_;
  /// The new nodes of the innermost region that follow each old one, or that come first.
  std::map<std::optional<NodeId>, std::vector<NodeId>> after_;
};

/// The *residuals* of the last of `pullback.around`: values that its region keeps each time that it runs.
///
/// A construct inside a loop is as a rule run again on the way back, from what that loop has kept. But if it
/// reads a buffer that the loop carries, all of that would be kept on every trip. So its own residuals go on
/// tapes that *span* the loops around it, and these keep only how far the tapes have come.
class Residuals {
 public:
  /// Chooses them, and makes the forward pass keep them.
  Residuals(Pullback& pullback, const BackwardTemplate& backward);

  /// What the backward pass must emit.
  const Liveness& needs() const { return needs_; }
  /// Gives the rewriter the residuals of one run of the region, which for a loop is that of trip `index`.
  void restore(Rewriter& rewriter, Term index = {}) const;

 private:
  void keepInLoop(Pullback& pullback);
  void keepSpanning(Pullback& pullback);

  Emitter& emitter_;
  ResidualChoice choice_;
  Liveness needs_;
  Terms stores_;  ///< tapes or arrays
  Term first_;    ///< on spanning tapes, the place of this run of the construct
};

}  // namespace gyre::core
