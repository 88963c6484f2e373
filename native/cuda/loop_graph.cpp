#include "cuda/loop_graph.hpp"

#include "cuda/graph_chain.hpp"

namespace gyre::core::cuda {
namespace {

class BodyWriter {
 public:
  BodyWriter(const Backend::Steering& steering, const LoopSite& site)
      : steering_(steering), site_(site), steps_(site.translation.plan.steps) {}

  /// A condition has its default only once in a launch, so a kernel sets it before each entry.
  void addLoop(GraphChain& chain, size_t begin) const {
    LoopArguments arguments = site_.translation.loopArguments(begin, site_.places);
    arguments.condition = chain.newCondition();
    chain.addKernel(steering_.module[steering_.enterLoop], &arguments);
    GraphChain trip = chain.addConditional(CU_GRAPH_COND_TYPE_WHILE, arguments.condition);
    addParts(trip, site_.translation.loops.at(begin).parts);
    trip.addKernel(steering_.module[steering_.endTrip], &arguments);
  }

 private:
  using Parts = std::span<const BodyPart>;

  void addParts(GraphChain& chain, Parts parts) const {
    for (bool mayHavePaused = false; !parts.empty(); mayHavePaused = true) {
      const auto pausing = std::ranges::find_if(parts, &BodyPart::pauses);
      const size_t count = std::min(static_cast<size_t>(pausing - parts.begin()) + 1, parts.size());
      if (mayHavePaused) {
        const LoopArguments arguments{.status = site_.places.status, .condition = chain.newCondition()};
        chain.addKernel(steering_.module[steering_.goOn], &arguments);
        GraphChain rest = chain.addConditional(CU_GRAPH_COND_TYPE_IF, arguments.condition);
        addUnbroken(rest, parts.first(count));
      } else {
        addUnbroken(chain, parts.first(count));
      }
      parts = parts.subspan(count);
    }
  }

  void addUnbroken(GraphChain& chain, Parts parts) const {
    for (auto part = parts.begin(); part != parts.end();) {
      const auto end = std::find_if(part, parts.end(), [&](const BodyPart& each) { return !isPlain(each); });
      if (end == part) {
        addChoice(chain, *part++);
        continue;
      }
      chain.addCaptured([&] {
        for (; part != end; ++part) {
          const StepPtr& step = site_.translation.steps[part->step];
          site_.enqueue(part->step, step ? step->buckets[0] : 1);
        }
      });
    }
  }

  bool isPlain(const BodyPart& part) const {
    if (const StepPtr& step = site_.translation.steps[part.step]) return step->buckets.size() == 1;
    const auto loop = site_.translation.loops.find(part.step);
    return loop != site_.translation.loops.end() && loop->second.kernel;
  }

  void addChoice(GraphChain& chain, const BodyPart& part) const {
    const auto& action = steps_[part.step].action;
    if (std::holds_alternative<LoopBegin>(action)) return addLoop(chain, part.step);
    if (std::holds_alternative<SkipIfSame>(action)) return addMemo(chain, part);
    if (const auto* jump = std::get_if<Jump>(&action)) return addBranch(chain, part, *jump);
    addBuckets(chain, part.step, std::get<Task>(action));
  }

  void addSide(GraphChain& chain, Word condition, Parts parts) const {
    GraphChain side = chain.addConditional(CU_GRAPH_COND_TYPE_IF, condition);
    addParts(side, parts);
  }

  /// Two IF nodes, since one with an ELSE needs CUDA 12.8. Both conditions are set first, as a side may
  /// overwrite the flag.
  void addBranch(GraphChain& chain, const BodyPart& part, const Jump& jump) const {
    ChoiceArguments arguments{.flag = site_.places.at(*jump.unless)};
    if (!part.whenTrue.empty()) arguments.cases[arguments.count++] = {chain.newCondition(), 1, 1};
    if (!part.whenFalse.empty()) arguments.cases[arguments.count++] = {chain.newCondition(), 0, 0};
    chain.addKernel(steering_.module[steering_.choose], &arguments);
    for (int index = 0; index < arguments.count; ++index) {
      const ChoiceArguments::Case& side = arguments.cases[index];
      addSide(chain, side.condition, side.least == 1 ? part.whenTrue : part.whenFalse);
    }
  }

  void addMemo(GraphChain& chain, const BodyPart& part) const {
    if (part.whenTrue.empty()) return;
    MemoArguments arguments = site_.translation.memoArguments(part.step, site_.places);
    arguments.condition = chain.newCondition();
    chain.addKernel(steering_.module[steering_.compareKeys], &arguments);
    addSide(chain, arguments.condition, part.whenTrue);
  }

  void addBuckets(GraphChain& chain, size_t step, const Task& task) const {
    ChoiceArguments arguments{.number = site_.places.at(*task.lanes)};
    Long least = 1;
    for (const int64_t bucket : site_.translation.steps[step]->buckets) {
      arguments.cases[arguments.count++] = {chain.newCondition(), std::exchange(least, bucket + 1), bucket};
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

LoopGraph::LoopGraph(Backend& backend, const LoopSite& site) : gpu_(backend.gpu) {
  const Graphs& api = gpu_.api().graphs();
  const Backend::Steering& steering = backend.steering();
  for (size_t step = site.begin; step < site.translation.loops.at(site.begin).end; ++step) {
    if (const StepPtr& translated = site.translation.steps[step]) translated->prepare(backend, needs_);
  }
  needs_.pins.push_back(backend.workArea.reserve(needs_.workBytes));

  CUgraph graph = nullptr;
  gpu_.check(api.create(&graph, 0), "cuGraphCreate");
  graph_ = Resource(gpu_, [&api, graph] { api.destroy(graph); });
  GraphChain whole(gpu_, graph);
  BodyWriter(steering, site).addLoop(whole, site.begin);

  gpu_.withRoom([&] { gpu_.check(api.instantiate(&instance_, graph, 0), "cuGraphInstantiate"); });
  instanceOwner_ = Resource(gpu_, [&api, instance = instance_] { api.destroyInstance(instance); });
}

void LoopGraph::launch() const {
  gpu_.check(gpu_.api().graphs().launch(instance_, gpu_.stream()), "cuGraphLaunch");
}

}  // namespace gyre::core::cuda
