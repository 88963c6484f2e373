#include "optimise/optimise.hpp"

#include <algorithm>

#include "analysis/scalar_loops.hpp"
#include "analysis/verify.hpp"
#include "batch/batcher.hpp"
#include "emit/primitive.hpp"
#include "ops/internal.hpp"
#include "ops/terms.hpp"
#include "optimise/memoiser.hpp"
#include "optimise/scalariser.hpp"

namespace gyre::core {
namespace {

/// Drops the markers of differentiation, turns small scalar branches in loops into selections, and takes
/// loops over tiny tensors apart.
class Simplifier : public Rewriter {
 public:
  Simplifier(const Graph& source, const Liveness& live, Emitter& emitter, const PlanOptions& options)
      : Rewriter(source, live, emitter), options_(options) {}

  void rewrite(const Node& node) override {
    if (node.kind() == OpKind::primitive && primitiveOf(node).marker)
      return set(node.outputs[0], get(node.operands[0]));
    if (node.kind() == OpKind::cond) {
      if (const auto pred = emitter_.uniformValue(get(node.operands[0])))
        return inlineBranch(node, *pred != 0.0);
      int budget = kMostSelectedNodes;
      if (options_.fuse && node.parent != kRoot && isCheapAndSafe(node, budget)) return select(node);
    }
    if (node.kind() == OpKind::loop && options_.fuse && scalariseLoop(*this, source_, live_, emitter_, node))
      return;
    Rewriter::rewrite(node);
  }

 private:
  /// Past this, running both sides costs more than a jump does.
  static constexpr int kMostSelectedNodes = 32;

  bool isCheapAndSafe(const Node& node, int& budget) const {
    const bool scalars = std::all_of(node.outputs.begin(), node.outputs.end(), [&](Value output) {
      return source_.type(output).rank() == 0 && source_.type(output).dtype != DType::tape;
    });
    if (--budget < 0 || !scalars) return false;
    if (node.kind() == OpKind::primitive)
      return primitiveOf(node).element != nullptr || primitiveOf(node).marker;
    if (node.kind() != OpKind::cond) return false;
    for (const RegionId region : node.regions) {
      for (const NodeId id : source_.regions[region].nodes) {
        if (live_.needs(id) && !isCheapAndSafe(source_.nodes[id], budget)) return false;
      }
    }
    return true;
  }

  void inlineBranch(const Node& node, bool pred) {
    const std::vector<size_t> entries = live_.neededEntries(node);
    set(pick(node.outputs, entries), rewriteRegion(node.regions[pred ? 0 : 1], entries));
  }

  void select(const Node& node) {
    const std::vector<size_t> entries = live_.neededEntries(node);
    const Terms first = rewriteRegion(node.regions[0], entries);
    const Terms second = rewriteRegion(node.regions[1], entries);
    for (size_t place = 0; place < entries.size(); ++place) {
      set(node.outputs[entries[place]], where(get(node.operands[0]), first[place], second[place]));
    }
  }

  const PlanOptions& options_;
};

/// Removes what the planner has no steps for.
class Finisher : public Memoiser {
 public:
  Finisher(const Graph& source, const Liveness& live, Emitter& emitter, const PlanOptions& options)
      : Memoiser(source, live, emitter), options_(options) {}

  void rewrite(const Node& node) override {
    if (node.op == &kVersioned) return set(node.outputs[0], get(node.operands[0]));
    if (node.kind() == OpKind::map) return expandMap(*this, source_, live_, emitter_, node, &options_);
    Rewriter::rewrite(node);
  }

  /// A memo would keep a loop from becoming one kernel, which saves far more.
  void rewriteNodes(RegionId region) override {
    const NodeId owner = source_.regions[region].owner;
    const bool isKernel = owner != kNoNode && source_.nodes[owner].kind() == OpKind::loop && options_.fuse &&
                          isScalarLoopWithWalks(source_, live_, source_.nodes[owner]);
    isKernel ? Rewriter::rewriteNodes(region) : Memoiser::rewriteNodes(region);
  }

 private:
  const PlanOptions& options_;
};

template <class Pass>
Graph runPass(const Graph& source, Stage stage, const PlanOptions& options) {
  Graph result;
  Emitter emitter(result);
  const Liveness live = Liveness::ofRegion(source, kRoot);
  verify(source, live, stage);
  Pass pass(source, live, emitter, options);
  for (const Value input : source.root().params) pass.set(input, emitter.addParam(source.type(input)));
  pass.rewriteNodes(kRoot);
  result.regions[kRoot].results = valuesOf(pass.get(source.root().results));
  return result;
}

}  // namespace

Graph optimise(const Graph& lowered, const PlanOptions& options) {
  return runPass<Finisher>(runPass<Simplifier>(lowered, Stage::lowered, options), Stage::simplified, options);
}

}  // namespace gyre::core
