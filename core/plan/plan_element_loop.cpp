// Planning of a loop that is one kernel. A first kernel writes the initial state, with a flag that says
// whether to go on and perhaps a counter. The loop kernel then works on those in place, so it can pause.

#include "plan/kernel_planner.hpp"

namespace gyre::core {

class Planner::ElementLoopPlanner {
 public:
  ElementLoopPlanner(Planner& planner, const Node& node)
      : planner_(planner),
        graph_(planner.graph_),
        storage_(planner.storage_),
        loop_(graph_, node),
        limit_(storage_.locate(loop_.limit())),
        counts_(loop_.isBounded() || limit_.type.rank() == 0 || planner.live_.needs(loop_.index()) ||
                planner.live_.needs(loop_.tripsMade())),
        first_(planner, limit_.type.shape, planner.lanesOf(node)),
        trips_(planner, limit_.type.shape, planner.lanesOf(node)) {
    first_.name(node.origin);
    trips_.name(node.origin);
  }

  void plan() {
    startState();
    computeBody();
    storeState();

    trips_.kernel().isLoop = true;
    if (limit_.type.rank() == 0) {
      trips_.task().trips = carried_[kTripCounter].address();
      if (onlyCounts()) trips_.task().totalTrips = limit_.address();
    }
    trips_.finish();
  }

 private:
  /// Its place in the state.
  static constexpr size_t kTripCounter = 1;

  Element addState(DType dtype, Element initial) {
    carried_.push_back(storage_.allocate({dtype, limit_.type.shape}));
    first_.store(carried_.back(), initial);
    return trips_.load(carried_.back());
  }

  void carry(Value current, Value last, Element initial) {
    trips_.define(current, addState(graph_.type(current).dtype, initial));
    storage_.place(last, carried_.back());
  }

  void startState() {
    const Register zero = first_.builder().constant(DType::int32, 0);
    addState(DType::boolean, {first_.builder().op(Opcode::less, zero, first_.load(limit_).re)});
    if (counts_) carry(loop_.index(), loop_.tripsMade(), {zero});
    std::vector<size_t> others;
    for (const size_t entry : planner_.live_.neededState(loop_)) {
      const bool changes = loop_.next()[entry] != loop_.current()[entry];
      (changes ? changing_ : others).push_back(entry);
      if (changes) carry(loop_.current()[entry], loop_.last()[entry], first_.get(loop_.initial()[entry]));
    }
    first_.finish();
    // The kernel's first inputs must be its state, so these come afterwards.
    for (const size_t entry : others) {
      trips_.define(loop_.current()[entry], trips_.get(loop_.initial()[entry]));
      storage_.place(loop_.last()[entry], storage_.locate(loop_.initial()[entry]));
    }
  }

  void computeBody() {
    for (const NodeId id : loop_.body.nodes) {
      if (planner_.live_.needs(id)) trips_.compute(graph_.nodes[id]);
    }
  }

  bool onlyCounts() const {
    const Tensor* go = graph_.constant(loop_.goesOn());
    return loop_.isBounded() && go != nullptr && go->view().at(0) != 0.0;
  }

  void storeState() {
    KernelBuilder& builder = trips_.builder();
    std::vector<Element> next{trips_.get(loop_.goesOn())};
    if (counts_)
      next.push_back(
          {builder.op(Opcode::add, trips_.get(loop_.index()).re, builder.constant(DType::int32, 1))});
    if (loop_.isBounded()) {
      const Register due = builder.op(Opcode::less, next[kTripCounter].re, trips_.load(limit_).re);
      next[0].re = onlyCounts() ? due : builder.op(Opcode::bitAnd, next[0].re, due);
    }
    for (const size_t entry : changing_) next.push_back(trips_.get(loop_.next()[entry]));
    for (size_t index = 0; index < carried_.size(); ++index) trips_.store(carried_[index], next[index]);
  }

  Planner& planner_;
  const Graph& graph_;
  Storage& storage_;
  LoopView loop_;
  Location limit_;
  bool counts_;
  KernelPlanner first_;
  KernelPlanner trips_;
  std::vector<Location> carried_;  ///< of the flag, the counter, then the entries that change
  std::vector<size_t> changing_;
};

void Planner::planElementLoop(const Item& item) {
  ElementLoopPlanner(*this, *item.nodes[0]).plan();
  storage_.release(item.uses);
}

}  // namespace gyre::core
