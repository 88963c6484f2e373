// Binomial checkpointing (Griewank and Walther, "Algorithm 799: Revolve", 2000), written as graph loops.
//
// The forward loop has counted its trips by the time the backward loop starts, so the optimal offline
// schedule applies to data-dependent loops too. With c states, C(c + r, c) trips are reversed with each done
// at most r more times.
#include <algorithm>

#include "autodiff/loop.hpp"
#include "ops/terms.hpp"

namespace gyre::core {
namespace {

/// A loop that tests `go` on the state before each trip.
Terms repeatWhile(Emitter& emitter, const Terms& init, FunctionRef<Term(const Terms&)> go,
                  FunctionRef<Terms(const Terms&)> body) {
  const Terms operands = joined({cast(go(init), DType::int32)}, init);
  const Terms next = body(part(emitter.beginLoop(operands), 1));
  return part(emitter.endLoop(operands, joined({go(next)}, next), {}), 1);
}

/// How far to go before the next checkpoint, with `length` trips to reverse and `slots` states to do it with.
Term revolveStride(Emitter& emitter, Term length, Term slots) {
  const Term trips = cast(length, DType::float64);
  const Term c = cast(slots, DType::float64);
  const Term zero = emitter.scalar(DType::float64, 0);
  const Term one = emitter.scalar(DType::float64, 1);
  // The least r that is enough, with C(c + r, c) and C(c + r - 1, c).
  const Terms found = repeatWhile(
      emitter, {zero, one, zero}, [&](const Terms& state) { return less(state[1], trips); },
      [&](const Terms& state) -> Terms {
        const Term r = state[0] + 1;
        return {r, state[1] * (c + r) / r, state[1]};
      });
  const Term withOneSlotLess = found[2] * c / (c + found[0] - 1);
  return cast(maximum(minimum(found[2], trips - withOneSlotLess), one), DType::int32);
}

/// The state that the draft needs, with all the state that it takes to advance it.
class Advance {
 public:
  Advance(const Draft& draft, const Liveness& backward)
      : graph_(draft.graph),
        forward_(draft.forward),
        live_(graph_, [this](Value value) { return isParam(value) || !isMadeIn(graph_, value, forward_); }) {
    live_.need(paramsAmong(backward.leaves()));
    // The list of leaves grows as their next values are asked for.
    for (size_t seen = 0; seen < live_.leaves().size(); ++seen) {
      const Value leaf = live_.leaves()[seen];
      if (!isParam(leaf) || graph_.info(leaf).index == 0) continue;
      entries_.push_back(graph_.info(leaf).index);
      live_.need({graph_.regions[forward_].results[entries_.back()]});
    }
  }

  const std::vector<size_t>& entries() const { return entries_; }

  void give(Rewriter& rewriter, Term index, const Terms& state) const {
    rewriter.set(pick(graph_.regions[forward_].params, joined({0}, entries_)), joined({index}, state));
  }

  Terms run(Emitter& emitter, const Terms& state, Term time, Term trips) const {
    return emitter.repeat(trips, state, [&](Term done, const Terms& current) {
      Rewriter rewriter(graph_, live_, emitter);
      give(rewriter, time + done, current);
      return rewriter.rewriteRegion(forward_, entries_);
    });
  }

 private:
  bool isParam(Value value) const {
    return graph_.info(value).region == forward_ && graph_.producer(value) == nullptr;
  }

  Values paramsAmong(Values values) const {
    std::erase_if(values, [&](Value value) { return !isParam(value); });
    return values;
  }

  const Graph& graph_;
  RegionId forward_;
  Liveness live_;
  std::vector<size_t> entries_;
};

// A stack is the index of its top, then one column for each term of a checkpoint. A checkpoint is the index
// of a trip, then the state at the start of that trip.

Terms topOf(const Terms& stack) {
  Terms checkpoint;
  for (const Term& column : part(stack, 1)) checkpoint.push_back(takeRows(column, stack[0]));
  return checkpoint;
}

Terms pushed(const Terms& stack, const Terms& checkpoint) {
  Terms result{stack[0] + 1};
  for (size_t index = 0; index < checkpoint.size(); ++index) {
    result.push_back(putRows(stack[index + 1], result[0], checkpoint[index]));
  }
  return result;
}

/// From the top of the stack to the start of trip `target`, leaving checkpoints on the way. Gives the stack,
/// then the checkpoint of `target`.
Terms reach(Emitter& emitter, const Advance& advance, const Terms& stack, Term target, Term slots) {
  const size_t width = stack.size();
  return repeatWhile(
      emitter, joined(stack, topOf(stack)), [&](const Terms& state) { return less(state[width], target); },
      [&](const Terms& state) {
        const Terms current = part(state, 0, width);
        const Term time = state[width];
        const Term stride = revolveStride(emitter, target - time + 1, slots - current[0]);
        const Terms next =
            joined({time + stride}, advance.run(emitter, part(state, width + 1), time, stride));
        // With no free slot the stride leads all the way to the target, so there is room for this.
        const Terms kept = emitter.branch(
            less(next[0], target), [&] { return pushed(current, next); }, [&] { return current; });
        return joined(kept, next);
      });
}

}  // namespace

Terms reverseWithCheckpoints(Emitter& emitter, const Node& loop, Term trips, const Draft& draft,
                             int64_t checkpoints, const Terms& cotangents, BackwardTrip trip) {
  const Liveness live = draft.needs(nullptr);
  const Advance advance(draft, live);
  const auto limit = emitter.uniformValue(emitter.term(loop.operands[0]));
  if (limit && loop.attrs.flag("bounded")) {
    checkpoints = std::clamp<int64_t>(static_cast<int64_t>(limit->real()), 1, checkpoints);
  }

  const Terms start =
      joined({emitter.scalar(DType::int32, 0)}, emitter.terms(pick(loop.operands, advance.entries())));
  Terms empty{emitter.scalar(DType::int32, -1)};
  for (const Term& term : start)
    empty.push_back(zeros(emitter, {term.dtype(), term.shape().inserting(0, checkpoints)}));
  const size_t width = empty.size();
  const Term slots = emitter.scalar(DType::int32, static_cast<double>(checkpoints));

  const Terms last =
      emitter.repeat(trips, joined(pushed(empty, start), cotangents), [&](Term done, const Terms& state) {
        const Term index = trips - 1 - done;
        Terms stack = part(state, 0, width);
        stack[0] = where(less(index, takeRows(stack[1], stack[0])), stack[0] - 1, stack[0]);
        const Terms reached = reach(emitter, advance, stack, index, slots);
        Rewriter rewriter(emitter.graph(), live, emitter);
        advance.give(rewriter, index, part(reached, width + 1));
        return joined(part(reached, 0, width), trip(rewriter, part(state, width)));
      });
  return part(last, width);
}

}  // namespace gyre::core
