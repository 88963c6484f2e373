#include "plan/lone_nests.hpp"

#include <algorithm>

#include "analysis/traversal.hpp"
#include "graph/loop_view.hpp"
#include "plan/inlining.hpp"

namespace gyre::core {
namespace {

/// A term of a sum costs far less than an element that is made, so a step may run over this many for each.
constexpr int64_t kTermsPerElement = 8;

bool isSmallWork(const Graph& graph, const Node& node, int64_t largestStep) {
  // Their lanes are better given a thread or a block each.
  if (node.kind() == OpKind::elementLoop) return false;
  if (node.kind() == OpKind::loop && LoopView(graph, node).independentTrips() != 0) return false;
  const std::optional<Traversal> traversal = traversalOf(graph, node);
  if (!traversal || isPureView(node)) return true;
  return graph.type(node.outputs[0]).elements() <= largestStep &&
         traversal->domain.elements().value() <= kTermsPerElement * largestStep;
}

bool callsHost(const code::Routine& routine) {
  return std::any_of(routine.statements.begin(), routine.statements.end(),
                     [](const code::Statement& statement) { return statement.action == code::Action::call; });
}

struct LoneNestChooser {
  const Graph& graph;
  const Liveness& live;
  int64_t largestStep;
  const std::unordered_set<RegionId>& unfit;
  std::vector<RegionId> chosen;

  /// Gives whether a nest could hold all of the region.
  bool visit(RegionId region) {
    bool fits = !unfit.contains(region);
    for (const NodeId id : graph.regions[region].nodes) {
      if (live.needs(id)) fits &= visit(graph.nodes[id]);
    }
    return fits;
  }

  bool visit(const Node& node) {
    if (!isSmallWork(graph, node, largestStep)) return false;
    const size_t before = chosen.size();
    bool fits = true;
    for (const RegionId region : node.regions) fits &= visit(region);
    if (fits && node.kind() == OpKind::loop) {
      chosen.resize(before);
      chosen.push_back(node.regions[0]);
    }
    return fits;
  }
};

}  // namespace

std::unordered_set<RegionId> chooseLoneNests(const Graph& graph, const Liveness& live, int64_t largestStep,
                                             const std::unordered_set<RegionId>& unfit) {
  LoneNestChooser chooser{graph, live, largestStep, unfit, {}};
  chooser.visit(kRoot);
  return {chooser.chosen.begin(), chooser.chosen.end()};
}

bool canRunAlone(std::span<const Step> steps, int64_t largestStep) {
  const auto fits = [&](const Step& step) {
    const auto* task = std::get_if<Task>(&step.action);
    if (task == nullptr) return true;
    return isInlinable(*task) && step.elements <= kTermsPerElement * largestStep &&
           !callsHost(*std::get<RoutineWork>(task->work).routine);
  };
  return std::all_of(steps.begin(), steps.end(), fits) && fitsOneRoutine(steps);
}

}  // namespace gyre::core
