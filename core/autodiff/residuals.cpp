// What a loop stores for its gradient. A value is stored if that takes fewer bytes than storing what it is
// made from, or if it is dear to compute. So a row read from a buffer is stored and the buffer is not, and
// what is the same on every trip is never stored.
#include <algorithm>

#include "autodiff/loop.hpp"
#include "emit/primitive.hpp"

namespace gyre::core {
namespace {

/// An expensive result is stored unless it outgrows its operands by this factor, as an outer product does.
constexpr double kMostGrowth = 4;

class Chooser {
 public:
  explicit Chooser(const Draft& draft)
      : graph_(draft.graph), draft_(draft), body_(graph_.regions[draft.forward]) {}

  Values choose() {
    const Liveness direct = draft_.needs([&](Value value) { return canBeStored(value); });
    wanted_.insert(direct.leaves().begin(), direct.leaves().end());
    choices_[body_.params[0]] = {};
    for (const Value state : part(body_.params, 1)) decide(state, {bytesOf(state), true});
    for (const NodeId id : body_.nodes) visit(graph_.nodes[id]);

    // The choices are only estimates. What is left for the draft to reach is what has to be stored.
    Values residuals = draft_.needs([&](Value value) { return stored_.contains(value); }).leaves();
    std::erase_if(residuals, [&](Value value) {
      return graph_.info(value).region != draft_.forward || value == body_.params[0];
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
  const Draft& draft_;
  const Region& body_;
  std::unordered_set<Value> wanted_;
  std::unordered_set<Value> stored_;
  std::unordered_map<Value, Choice> choices_;
};

}  // namespace

Values chooseResiduals(const Draft& draft) { return Chooser(draft).choose(); }

}  // namespace gyre::core
