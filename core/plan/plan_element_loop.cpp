// Planning of a loop that is one kernel. A first kernel writes the initial state, with a flag that says
// whether to go on and perhaps a counter. The loop kernel then works on those in place, so it can pause.
#include "kernels/streams.hpp"
#include "plan/kernel_planner.hpp"

namespace gyre::core {

class Planner::ElementLoopPlanner {
 public:
  ElementLoopPlanner(Planner& planner, const Node& node)
      : planner_(planner),
        graph_(planner.graph_),
        storage_(planner.storage_),
        node_(node),
        body_(graph_.regions[node.regions[0]]),
        limit_(storage_.locate(node.operands[0])),
        bounded_(node.attrs.flag("bounded")),
        counts_(bounded_ || limit_.type.rank() == 0 || planner.live_.needs(body_.params[0]) ||
                planner.live_.needs(node.outputs[0])),
        first_(planner, limit_.type.shape, planner.lanesOf(node)),
        loop_(planner, limit_.type.shape, planner.lanesOf(node)) {
    first_.name(node.origin);
    loop_.name(node.origin);
  }

  void plan() {
    startState();
    computeBody();
    storeState();
    for (const auto& [write, walk] : writes_) {
      loop_.storeAlong(storage_.locate(write->operands[0]), walk, loop_.get(write->operands[2]));
    }
    loop_.kernel().isLoop = true;
    if (limit_.type.rank() == 0) {
      loop_.task().trips = homes_[kTripCounter].address();
      if (onlyCounts()) loop_.task().totalTrips = limit_.address();
    }
    loop_.finish();
  }

 private:
  Element addState(DType dtype, Element initial) {
    homes_.push_back(storage_.allocate({dtype, limit_.type.shape}));
    first_.store(homes_.back(), initial);
    return loop_.load(homes_.back());
  }

  void addEntry(size_t entry, Element initial) {
    loop_.define(body_.params[entry], addState(graph_.type(body_.params[entry]).dtype, initial));
    storage_.place(node_.outputs[entry], homes_.back());
  }

  void startState() {
    const Register zero = first_.builder().constant(DType::int32, 0);
    addState(DType::boolean, {first_.builder().op(Opcode::less, zero, first_.load(limit_).re)});
    if (counts_) addEntry(0, {zero});
    std::vector<size_t> others;
    for (const size_t entry : planner_.live_.neededEntries(node_)) {
      const bool changes =
          graph_.type(body_.params[entry]).rank() == 0 && body_.results[entry] != body_.params[entry];
      (changes ? changing_ : others).push_back(entry);
      if (changes) addEntry(entry, first_.get(node_.operands[entry]));
    }
    first_.finish();
    // The kernel's first inputs must be its state, so these come afterwards.
    for (const size_t entry : others) {
      if (graph_.type(body_.params[entry]).rank() != 0) {
        placeFilledVector(entry);
      } else {
        loop_.define(body_.params[entry], loop_.get(node_.operands[entry]));
        storage_.place(node_.outputs[entry], storage_.locate(node_.operands[entry]));
      }
    }
  }

  /// It is filled where it lies if nothing else needs it, in the loop or after.
  void placeFilledVector(size_t entry) {
    const Location source = storage_.locate(node_.operands[entry]);
    storage_.release({node_.operands[entry]});
    const bool inPlace = storage_.isReusable(source);
    storage_.hold({node_.operands[entry]});
    const Location home =
        inPlace ? Location::packed(source.type, source.slot) : storage_.allocate(source.type);
    if (!inPlace) planner_.copy(source, home);
    storage_.place(body_.params[entry], home);
    storage_.place(node_.outputs[entry], home);
  }

  void computeBody() {
    for (const NodeId id : body_.nodes) {
      if (!planner_.live_.needs(id)) continue;
      const Node& inner = graph_.nodes[id];
      const std::optional<Walk> walk = walkOf(graph_, node_, inner);
      if (!walk) {
        loop_.compute(inner);
      } else if (walk->writes) {
        writes_.emplace_back(&inner, *walk);
      } else {
        loop_.define(inner.outputs[0], loop_.loadAlong(storage_.locate(inner.operands[0]), *walk));
      }
    }
  }

  bool onlyCounts() const {
    const Tensor* go = graph_.constant(body_.results[0]);
    return bounded_ && go != nullptr && go->view().at(0) != 0.0;
  }

  void storeState() {
    KernelBuilder& builder = loop_.builder();
    std::vector<Element> next{loop_.get(body_.results[0])};
    if (counts_)
      next.push_back(
          {builder.op(Opcode::add, loop_.get(body_.params[0]).re, builder.constant(DType::int32, 1))});
    if (bounded_) {
      const Register due = builder.op(Opcode::less, next[kTripCounter].re, loop_.load(limit_).re);
      next[0].re = onlyCounts() ? due : builder.op(Opcode::bitAnd, next[0].re, due);
    }
    for (const size_t entry : changing_) next.push_back(loop_.get(body_.results[entry]));
    for (size_t index = 0; index < homes_.size(); ++index) loop_.store(homes_[index], next[index]);
  }

  Planner& planner_;
  const Graph& graph_;
  Storage& storage_;
  const Node& node_;
  const Region& body_;
  Location limit_;
  bool bounded_;
  bool counts_;
  KernelPlanner first_;
  KernelPlanner loop_;
  std::vector<Location> homes_;  ///< of the flag, the counter, then the entries that change
  std::vector<size_t> changing_;
  std::vector<std::pair<const Node*, Walk>> writes_;
};

void Planner::planElementLoop(const Item& item) {
  ElementLoopPlanner(*this, *item.nodes[0]).plan();
  storage_.release(item.uses);
}

}  // namespace gyre::core
