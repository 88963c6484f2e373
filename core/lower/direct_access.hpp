#pragma once

#include <unordered_map>

#include "emit/emitter.hpp"
#include "ops/selection.hpp"

namespace gyre::core {

/// Makes reads and writes in several steps cost the entries that they reach, and not the rows on the way:
///
///     image.dynamicSlice(y, 8).dynamicSlice(x, 8, { axis: 1 })      is one gather of 64 entries
///     table.update(i, table.take(i).update(j, v))                   is one scatter of one entry
///     where(p, x, y).take(i)                                        is a choice between two entries
///
/// It comes before differentiation and batching, so that they see only those.
class DirectAccess {
 public:
  explicit DirectAccess(Emitter& emitter) : emitter_(emitter), graph_(emitter.graph()) {}

  /// What a public op has just given, or the same by a shorter way.
  Term shorten(Term result);

 private:
  /// As the program wrote it.
  Value longWay(Value value) const;
  Term read(Term result);
  /// The predicate and the two buffers, if a trip or a lane only chooses between ones that it was given.
  Values choiceThatMade(Value buffer) const;
  Term readEitherSide(Term result);
  Term write(Term result);
  /// The writes by which the scatter's windows were made from what they replace, first to last. None unless
  /// those touch little of them.
  std::vector<const Node*> writesWithin(const Node& scatter);
  Term redo(const Node& scatter, Selection target, Term buffer);
  bool isWrittenSince(Value buffer, const Node& node) const;

  Emitter& emitter_;
  const Graph& graph_;
  std::unordered_map<Value, Value> longWays_;
  int openChoices_ = 0;
};

}  // namespace gyre::core
