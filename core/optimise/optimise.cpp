#include "optimise/optimise.hpp"

#include <algorithm>

#include "analysis/element_loops.hpp"
#include "analysis/traversal.hpp"
#include "analysis/verify.hpp"
#include "batch/batcher.hpp"
#include "emit/primitive.hpp"
#include "ops/formulas.hpp"
#include "ops/internal.hpp"
#include "ops/terms.hpp"
#include "optimise/factors.hpp"
#include "optimise/memoiser.hpp"
#include "optimise/scaling.hpp"
#include "optimise/small_views.hpp"
#include "optimise/trip_batcher.hpp"

namespace gyre::core {
namespace {

/// Drops the markers of differentiation, turns small scalar branches in loops into selections, and unrolls
/// short inner loops.
class Simplifier : public Rewriter {
 public:
  Simplifier(const Graph& source, const Liveness& live, Emitter& emitter, const PlanOptions& options)
      : Rewriter(source, live, emitter), options_(options), inTheWay_(viewsInTheWayOfWrites(source, live)) {}

  void rewrite(const Node& node) override {
    if (unrolled_ && node.mayFail) emitter_.setOrigin(onUnrolledTrip(node.origin));
    if (node.kind() == OpKind::primitive && primitiveOf(node).marker)
      return set(node.outputs, get(part(node.operands, 0, node.outputs.size())));
    if (node.kind() == OpKind::cond) {
      if (const auto pred = emitter_.uniformValue(get(node.operands[0])))
        return inlineBranch(node, *pred != 0.0);
      int budget = kMostSelectedNodes;
      if (options_.fuse && node.parent != kRoot && isCheapAndSafe(node, budget)) return select(node);
    }
    if (options_.target && isShortRunningSum(node)) return writeOutRunningSum(node);
    if (options_.target && readsItsOwnIndex(node)) return set(node.outputs[0], get(node.operands[1]));
    if (node.kind() == OpKind::loop && options_.target) {
      if (const std::optional<int> trips = unrolledTrips({source_, node}))
        return unroll({source_, node}, *trips);
    }
    Rewriter::rewrite(node);
    if (inTheWay_.contains(&node)) set(node.outputs[0], copied(get(node.outputs[0])));
  }

 private:
  /// Past this, running both sides costs more than a jump does.
  static constexpr int kMostSelectedNodes = 32;
  static constexpr int kLongestWrittenOutSum = 8;
  static constexpr int kMostUnrolledTrips = 16, kMostUnrolledNodes = 320, kLargestUnrolledTensor = 128;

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

  /// The needed results of one side of a cond, computed whichever side is taken.
  Terms inlineSide(const Node& cond, size_t side) {
    rewriteRegion(cond.regions[side]);
    return get(pick(regionOf(cond, side).results, live_.neededOutputs(cond)));
  }

  void inlineBranch(const Node& node, bool pred) {
    set(pick(node.outputs, live_.neededOutputs(node)), inlineSide(node, pred ? 0 : 1));
  }

  void select(const Node& node) {
    const std::vector<size_t> entries = live_.neededOutputs(node);
    const Terms first = inlineSide(node, 0);
    const Terms second = inlineSide(node, 1);
    for (size_t place = 0; place < entries.size(); ++place) {
      set(node.outputs[entries[place]], where(get(node.operands[0]), first[place], second[place]));
    }
  }

  /// As a `scan` over `arange` does. The index itself has a known range, which spares checks and signs.
  bool readsItsOwnIndex(const Node& node) {
    const Node* owner = source_.owner(node.parent);
    if (owner == nullptr || owner->kind() != OpKind::loop || node.operands.size() != 2) return false;
    const LoopView loop(source_, *owner);
    const Node* table = source_.producer(node.operands[0]);
    if (node.operands[1] != loop.index() || table == nullptr || !loop.isBounded()) return false;
    const std::optional<Traversal> reading = traversalOf(source_, node),
                                   counting = traversalOf(source_, *table);
    const auto trips = emitter_.uniformValue(get(loop.limit()));
    return reading && reading->kind == Traversal::Kind::gather && reading->domain.empty() && counting &&
           counting->kind == Traversal::Kind::iota && trips && trips->real() <= toDouble(counting->domain[0]);
  }

  bool isShortRunningSum(const Node& node) const {
    if (node.kind() != OpKind::primitive || node.parent == kRoot || primitiveOf(node).step == nullptr)
      return false;
    const Work work = primitiveOf(node).step(signatureOf(source_, node));
    const auto* sums = std::get_if<CumsumWork>(&work);
    return sums != nullptr && sums->length <= kLongestWrittenOutSum;
  }

  /// As additions it fuses with its neighbours.
  void writeOutRunningSum(const Node& node) {
    const Term x = get(node.operands[0]);
    const int axis = node.attrs.integer("axis");
    const bool reverses = node.attrs.flag("reverse");
    const int64_t length = x.shape()[axis].value();
    Terms sums;
    for (int64_t done = 0; done < length; ++done) {
      const Term term = slice(x, axis, reverses ? length - 1 - done : done, 1);
      sums.push_back(sums.empty() ? term : sums.back() + term);
    }
    if (reverses) std::reverse(sums.begin(), sums.end());
    set(node.outputs[0], concat(sums, axis));
  }

  /// An inner loop of a few short trips indexes with constants once it is unrolled, so its tensors can stay
  /// in registers.
  std::optional<int> unrolledTrips(const LoopView& loop) {
    const double trips = emitter_.uniformValue(get(loop.limit())).value_or(0).real();
    const Tensor* goesOn = source_.constant(loop.goesOn());
    const bool onlyCounts = loop.isBounded() && goesOn != nullptr && goesOn->view().at(0) != 0.0;
    if (loop.node.parent == kRoot || !onlyCounts || trips < 1 || trips > kMostUnrolledTrips) return {};
    double nodes = 0;
    for (const NodeId id : loop.body.nodes) {
      const Node& node = source_.nodes[id];
      if (!live_.needs(id) || isPureView(node)) continue;
      const auto isLarge = [&](Value output) {
        return source_.type(output).elements() > kLargestUnrolledTensor;
      };
      if (!node.regions.empty() || std::any_of(node.outputs.begin(), node.outputs.end(), isLarge)) return {};
      ++nodes;
    }
    return nodes * trips <= kMostUnrolledNodes ? std::optional(static_cast<int>(trips)) : std::nullopt;
  }

  void unroll(const LoopView& loop, int trips) {
    const std::vector<size_t> entries = live_.neededState(loop);
    Terms state = get(pick(loop.initial(), entries));
    for (int trip = 0; trip < trips; ++trip) {
      set(loop.index(), emitter_.scalar(DType::int32, trip));
      set(pick(loop.current(), entries), state);
      if (loop.order() != TripOrder::hidden)
        unrolled_ = {loop.node.origin.loop(), loop.order() != TripOrder::unknown,
                     loop.order() == TripOrder::backward ? trips - 1 - trip : trip};
      rewriteRegion(loop.bodyId());
      state = get(pick(loop.next(), entries));
    }
    unrolled_.reset();
    set(loop.tripsMade(), emitter_.scalar(DType::int32, trips));
    set(pick(loop.last(), entries), state);
  }

  Origin onUnrolledTrip(const Origin& origin) const {
    Repeats repeats = origin.repeats();
    const auto isOfLoop = [&](const Trip& trip) { return trip.loop == unrolled_->loop; };
    const auto trip = std::find_if(repeats.trips.begin(), repeats.trips.end(), isOfLoop);
    if (!unrolled_->isKnown) {
      repeats.trips.erase(trip, repeats.trips.end());
    } else if (trip != repeats.trips.end() && !trip->isKnown) {
      *trip = {trip->loop, true, trip->number + unrolled_->number};
    }
    return origin.with(std::move(repeats));
  }

  const PlanOptions& options_;
  std::optional<Trip> unrolled_;
  std::unordered_set<const Node*> inTheWay_;
};

/// Removes what the planner has no steps for.
class Finisher : public Memoiser {
 public:
  Finisher(const Graph& source, const Liveness& live, Emitter& emitter, const PlanOptions& options)
      : Memoiser(source, live, emitter), options_(options) {
    if (options.foldsScaling) scaling_.emplace(source, live);
  }

  void rewrite(const Node& node) override {
    if (node.op == &kVersioned) return set(node.outputs[0], get(node.operands[0]));
    if (node.kind() == OpKind::map)
      return batchMapNode(*this, source_, live_, emitter_, node, {BatchRound::Kind::divergent, options_});
    if (const Term arranged =
            options_.target ? withArrangedFactors(source_, node, *this, *options_.target) : Term{})
      return set(node.outputs[0], arranged);
    if (const Term folded = scaling_ ? scaling_->fold(node, *this) : Term{})
      return set(node.outputs[0], folded);
    Rewriter::rewrite(node);
  }

 private:
  /// A memo would keep a loop from becoming one kernel, which saves far more.
  void rewriteNodes(RegionId region) override {
    const Node* owner = source_.owner(region);
    const bool isBody = owner != nullptr && owner->kind() == OpKind::loop;
    if (isBody && options_.fuse && isScalarLoop(source_, live_, {source_, *owner})) {
      Rewriter::rewriteNodes(region);
    } else {
      Memoiser::rewriteNodes(region);
    }
  }

  const PlanOptions& options_;
  std::optional<ScalingFolder> scaling_;
};

/// Checks that `source` is fit for `stage`, and rewrites it into a new graph, leaving its dead nodes behind.
template <class Pass, class... Settings>
Graph runPass(const Graph& source, Stage stage, const Settings&... settings) {
  Graph result;
  Emitter emitter(result);
  const Liveness live = Liveness::ofRegion(source, kRoot);
  verify(source, live, stage);
  Pass pass(source, live, emitter, settings...);
  for (const Value input : source.root().params) pass.set(input, emitter.addParam(source.type(input)));
  try {
    pass.rewriteRegion(kRoot);
  } catch (Error& error) {
    error.locateAt(emitter.origin().line);
    throw;
  }
  result.regions[kRoot].results = valuesOf(pass.get(source.root().results));
  return result;
}

}  // namespace

Graph simplified(const Graph& lowered, const PlanOptions& options) {
  return runPass<Simplifier>(lowered, Stage::lowered, options);
}

void batchTrips(Graph& graph, const PlanOptions& options) {
  if (options.target && TripBatcher::findsWorkIn(graph, Liveness::ofRegion(graph, kRoot)))
    graph = runPass<TripBatcher>(graph, Stage::simplified);
}

Graph finished(const Graph& graph, const PlanOptions& options) {
  return runPass<Finisher>(graph, Stage::simplified, options);
}

}  // namespace gyre::core
