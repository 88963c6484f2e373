// What a loop stores for its gradient. A value is stored if that takes fewer bytes than storing what it is
// made from, or if it is expensive. So a row read from a buffer is stored and the buffer is not, and
// what is the same on every trip is never stored.
#include <algorithm>
#include <unordered_set>

#include "autodiff/loop.hpp"
#include "emit/primitive.hpp"

namespace gyre::core {
namespace {

/// An expensive result is stored unless it outgrows its operands by this factor, as an outer product does.
constexpr double kMostGrowth = 4;

class Chooser {
 public:
  Chooser(const LoopView& loop, const BackwardTemplate& backward)
      : graph_(backward.graph()), loop_(loop), backward_(backward) {}

  Values choose() {
    const Liveness direct = backward_.needs([&](Value value) { return canBeStored(value); });
    wanted_.insert(direct.leaves().begin(), direct.leaves().end());
    choices_[loop_.index()] = {};
    for (const Value state : loop_.current()) decide(state, {bytesOf(state), true});
    for (const NodeId id : loop_.body.nodes) visit(graph_.nodes[id]);

    // The choices are only estimates. What is left for the backward body to reach is what has to be stored.
    Values residuals = backward_.needs([&](Value value) { return stored_.contains(value); }).leaves();
    std::erase_if(residuals, [&](Value value) {
      return graph_.info(value).region != loop_.bodyId() || value == loop_.index();
    });
    return residuals;
  }

 private:
  /// For a value that varies by trip.
  struct Choice {
    double cost = 0;  ///< the further bytes that it takes to have it in the backward loop
    bool store = false;
    bool committed = false;
  };

  double bytesOf(Value value) const { return static_cast<double>(graph_.type(value).bytes()); }

  /// Tapes hold no tapes: an inner loop that has them is run again.
  bool canBeStored(Value value) const {
    const Values& outputs = graph_.producer(value)->outputs;
    return std::none_of(outputs.begin(), outputs.end(),
                        [&](Value output) { return graph_.type(output).dtype == DType::tape; });
  }

  void visit(const Node& node) {
    bool varies = false;
    double operandCost = 0;
    double operandBytes = 0;
    Values uses = node.uses();
    uses.erase(std::unique(uses.begin(), uses.end()), uses.end());
    for (const Value use : uses) {
      const auto found = choices_.find(use);
      if (found == choices_.end()) continue;
      varies = true;
      operandCost += found->second.cost;
      operandBytes += bytesOf(use);
    }
    if (!varies) return;
    const bool expensive = node.kind() != OpKind::primitive || primitiveOf(node).expensive;
    for (const Value output : node.outputs) {
      const double bytes = bytesOf(output);
      const bool store =
          canBeStored(output) && (bytes < operandCost || (expensive && bytes <= kMostGrowth * operandBytes));
      decide(output, {store ? bytes : operandCost, store});
    }
  }

  void decide(Value value, Choice choice) {
    choices_[value] = choice;
    if (wanted_.contains(value)) commit(value);
  }

  /// Once a value is sure to be had, it is free to all that come after it.
  void commit(Value wanted) {
    for (Values pending{wanted}; !pending.empty();) {
      const Value value = pending.back();
      pending.pop_back();
      const auto found = choices_.find(value);
      if (found == choices_.end() || std::exchange(found->second.committed, true)) continue;
      found->second.cost = 0;
      const Node* producer = graph_.producer(value);
      if (found->second.store) {
        stored_.insert(value);
      } else if (producer != nullptr && producer->kind() == OpKind::primitive) {
        pending = joined(std::move(pending), producer->operands);
      }
    }
  }

  const Graph& graph_;
  const LoopView& loop_;
  const BackwardTemplate& backward_;
  std::unordered_set<Value> wanted_;
  std::unordered_set<Value> stored_;
  std::unordered_map<Value, Choice> choices_;
};

}  // namespace

Values chooseResiduals(const LoopView& loop, const BackwardTemplate& backward) {
  return Chooser(loop, backward).choose();
}

}  // namespace gyre::core
