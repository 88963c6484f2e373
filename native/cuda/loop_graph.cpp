#include "cuda/loop_graph.hpp"

#include "cuda/graph_chain.hpp"

namespace gyre::core::cuda {
namespace {

class BodyWriter {
 public:
  BodyWriter(const Backend::Steering& steering, const LoopSite& site)
      : steering_(steering), site_(site), steps_(site.translation.plan.steps) {}

  void addParts(GraphChain& chain, const std::vector<BodyPart>& parts) const {
    for (auto part = parts.begin(); part != parts.end();) {
      const auto end = std::find_if(part, parts.end(), [&](const BodyPart& each) { return !isPlain(each); });
      if (end == part) {
        addChoice(chain, *part++);
        continue;
      }
      chain.addCaptured([&] {
        for (; part != end; ++part)
          site_.enqueue(part->step, site_.translation.steps[part->step]->buckets[0]);
      });
    }
  }

 private:
  bool isPlain(const BodyPart& part) const {
    const StepPtr& step = site_.translation.steps[part.step];
    return step && step->buckets.size() == 1;
  }

  void addChoice(GraphChain& chain, const BodyPart& part) const {
    const auto& action = steps_[part.step].action;
    if (const auto* jump = std::get_if<Jump>(&action)) return addBranch(chain, part, *jump);
    if (const auto* skip = std::get_if<SkipIfSame>(&action)) return addMemo(chain, part, *skip);
    addBuckets(chain, part.step, std::get<Task>(action));
  }

  void addSide(GraphChain& chain, Word condition, const std::vector<BodyPart>& parts) const {
    GraphChain side = chain.addConditional(CU_GRAPH_COND_TYPE_IF, condition);
    addParts(side, parts);
  }

  /// Two IF nodes, since one with an ELSE needs CUDA 12.8. Both conditions are set first, as a side may
  /// overwrite the flag.
  void addBranch(GraphChain& chain, const BodyPart& part, const Jump& jump) const {
    ChoiceArguments arguments{.flag = site_.locate(*jump.unless)};
    if (!part.whenTrue.empty()) arguments.cases[arguments.count++] = {chain.newCondition(false), 1, 1};
    if (!part.whenFalse.empty()) arguments.cases[arguments.count++] = {chain.newCondition(false), 0, 0};
    chain.addKernel(steering_.module[steering_.choose], &arguments);
    for (int index = 0; index < arguments.count; ++index) {
      const ChoiceArguments::Case& side = arguments.cases[index];
      addSide(chain, side.condition, side.least == 1 ? part.whenTrue : part.whenFalse);
    }
  }

  void addMemo(GraphChain& chain, const BodyPart& part, const SkipIfSame& skip) const {
    if (part.whenTrue.empty()) return;
    MemoArguments arguments{.memo = site_.memos + site_.translation.memos.at(part.step) * sizeof(Memo),
                            .condition = chain.newCondition(false)};
    for (const Address& key : skip.keys) arguments.keys[arguments.count++] = site_.locate(key);
    chain.addKernel(steering_.module[steering_.compareKeys], &arguments);
    addSide(chain, arguments.condition, part.whenTrue);
  }

  void addBuckets(GraphChain& chain, size_t step, const Task& task) const {
    ChoiceArguments arguments{.number = site_.locate(*task.lanes)};
    Long least = 1;
    for (const int64_t bucket : site_.translation.steps[step]->buckets) {
      arguments.cases[arguments.count++] = {chain.newCondition(false), std::exchange(least, bucket + 1),
                                            bucket};
    }
    chain.addKernel(steering_.module[steering_.choose], &arguments);
    for (int index = 0; index < arguments.count; ++index) {
      const ChoiceArguments::Case& bucket = arguments.cases[index];
      chain.addConditional(CU_GRAPH_COND_TYPE_IF, bucket.condition).addCaptured([&] {
        site_.enqueue(step, bucket.most);
      });
    }
  }

  const Backend::Steering& steering_;
  const LoopSite& site_;
  const std::vector<Step>& steps_;
};

}  // namespace

LoopGraph::LoopGraph(Backend& backend, const LoopSite& site) : backend_(backend), status_(site.status) {
  Gpu& gpu = backend.gpu;
  const Graphs& api = gpu.api().graphs();
  const Backend::Steering& steering = backend.steering();
  const LoopBody& body = site.translation.loops.at(site.begin);
  for (const size_t step : body.tasks) site.translation.steps[step]->prepare(backend, needs_);
  needs_.pins.push_back(backend.workArea.reserve(needs_.workBytes));

  CUgraph graph = nullptr;
  gpu.check(api.create(&graph, 0), "cuGraphCreate");
  graph_ = Resource(gpu, [&api, graph] { api.destroy(graph); });
  GraphChain whole(gpu, graph);
  const CUgraphConditionalHandle again = whole.newCondition(true);
  GraphChain trip = whole.addConditional(CU_GRAPH_COND_TYPE_WHILE, again);
  BodyWriter(steering, site).addParts(trip, body.parts);
  const auto& loop = std::get<LoopBegin>(site.translation.plan.steps[site.begin].action);
  const auto locate = [&](const std::optional<Address>& address) {
    return address ? site.locate(*address) : nullptr;
  };
  const TripArguments arguments{status_, locate(loop.counter), locate(loop.go), again};
  trip.addKernel(steering.module[steering.endTrip], &arguments);

  gpu.check(api.instantiate(&instance_, graph, 0), "cuGraphInstantiate");
  instanceOwner_ = Resource(gpu, [&api, instance = instance_] { api.destroyInstance(instance); });
}

void LoopGraph::launch(int64_t done, int64_t last) const {
  const Gpu& gpu = backend_.gpu;
  const Backend::Steering& steering = backend_.steering();
  const TripArguments arguments{.status = status_, .trips = done, .lastTrip = last};
  gpu.launch(steering.module[steering.beginTrips], 1, &arguments);
  gpu.check(gpu.api().graphs().launch(instance_, gpu.stream()), "cuGraphLaunch");
}

}  // namespace gyre::core::cuda
