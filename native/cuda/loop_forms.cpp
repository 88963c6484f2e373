#include "cuda/loop_forms.hpp"

#include <cmath>
#include <cstring>

#include "cuda/block_loop.hpp"
#include "plan/cost.hpp"

namespace gyre::core::cuda {
namespace {

/// What some steps add up to.
struct BodyTotals {
  // Of one pass, with the trips of the inner loops that do not pause.
  double launches = 0, cost = 0;
  int64_t widestLaunch = 0;  ///< in blocks
  bool usesLibrary = false, pauses = false;
  TapeNeed tapeNeed;
  std::optional<std::string> whyNoGraph;

  void add(const BodyTotals& other, double times = 1) {
    launches += times * other.launches;
    cost += times * other.cost;
    widestLaunch = std::max(widestLaunch, other.widestLaunch);
    usesLibrary |= other.usesLibrary;
    pauses |= other.pauses;
    tapeNeed = {tapeNeed.entries + other.tapeNeed.entries, tapeNeed.bytes + other.tapeNeed.bytes,
                tapeNeed.work != nullptr ? tapeNeed.work : other.tapeNeed.work};
    if (!whyNoGraph) whyNoGraph = other.whyNoGraph;
  }
};

/// Finds the branches that a plan's jumps stand for, and weighs its loops.
class LoopReader {
 public:
  explicit LoopReader(Translation& translation) : translation_(translation), steps_(translation.plan.steps) {}

  BodyTotals readParts(size_t step, size_t end, std::vector<BodyPart>& parts) {
    BodyTotals totals;
    while (step < end) {
      BodyPart& part = parts.emplace_back(BodyPart{step});
      BodyTotals own;
      step = readPart(part, own);
      part.pauses = own.pauses;
      totals.add(own);
    }
    return totals;
  }

  /// Of one trip, for each loop.
  std::map<size_t, BodyTotals> bodies;

 private:
  /// Gives the step after the part.
  size_t readPart(BodyPart& part, BodyTotals& totals) {
    const auto& action = steps_[part.step].action;
    if (translation_.steps[part.step]) totals = totalsOfStep(part.step);
    if (const auto* loop = std::get_if<LoopBegin>(&action)) {
      if (!translation_.steps[part.step]) totals = readLoop(part.step, *loop);
      return loop->end + 1;
    }
    if (const auto* jump = std::get_if<Jump>(&action)) {
      const std::optional<size_t> end = endOfSecondSide(steps_, *jump);
      totals = readParts(part.step + 1, jump->target - (end ? 1 : 0), part.whenTrue);
      totals.add(readParts(jump->target, end.value_or(jump->target), part.whenFalse));
      return end.value_or(jump->target);
    }
    if (const auto* skip = std::get_if<SkipIfSame>(&action)) {
      totals = readParts(part.step + 1, skip->target, part.whenTrue);
      if (skip->keys.size() > Memo::kMostKeys)
        totals.whyNoGraph = text("step ", part.step, " needs the host");
      return skip->target;
    }
    if (std::holds_alternative<Swap>(action)) failInternally("a plan for a GPU swaps buffers");
    return part.step + 1;
  }

  BodyTotals totalsOfStep(size_t index) const {
    const GpuStep& step = *translation_.steps[index];
    BodyTotals totals{.cost = workCostOf(steps_[index]),
                      .usesLibrary = step.usesLibrary,
                      .pauses = step.pauses,
                      .tapeNeed = step.tapeNeed};
    if (step.whyNoGraph) totals.whyNoGraph = text("of step ", index, ": ", *step.whyNoGraph);
    if (step.whyNoGraph || step.usesLibrary) {
      totals.launches = 1;
      return totals;
    }
    translation_.rehearse(index, [&](const Launch& launch) {
      // Each thread of a loop of lanes may be long, so they must not take turns.
      const int64_t blocks = step.pauses && launch.blocks > 1 ? kMaxElements : launch.blocks;
      totals.widestLaunch = std::max(totals.widestLaunch, blocks);
      ++totals.launches;
    });
    return totals;
  }

  BodyTotals readLoop(size_t begin, const LoopBegin& loop) {
    // Either takes a GPU these nanoseconds, at a guess. The cost is a CPU's.
    constexpr double kMostUnbrokenLaunches = 2048, kMostUnbrokenCost = 2e8, kUnbrokenTime = 4e6;
    LoopForm& form = translation_.loops[begin];
    form.number = translation_.loops.size() - 1;
    form.end = loop.end;
    const BodyTotals body = bodies[begin] = readParts(begin + 1, loop.end, form.parts);
    form.whyNoGraph = body.whyNoGraph;
    form.usesLibrary = body.usesLibrary;

    const std::optional<int32_t> limit = knownLimitOf(translation_.plan, loop);
    const double trips = std::max(limit.value_or(0), 1);
    form.pauses = !limit || body.pauses || body.tapeNeed.entries != 0 ||
                  trips * (body.launches + 1) > kMostUnbrokenLaunches ||
                  trips * body.cost > kMostUnbrokenCost;
    BodyTotals totals{.launches = form.pauses ? 1 : trips, .pauses = form.pauses};
    totals.add(body, form.pauses ? 1 : trips);
    if (!form.pauses) {
      form.guessedTime = std::llround(
          kUnbrokenTime * std::max(totals.launches / kMostUnbrokenLaunches, totals.cost / kMostUnbrokenCost));
    }
    return totals;
  }

  Translation& translation_;
  const std::vector<Step>& steps_;
};

bool suitsOneBlock(const BodyTotals& body) {
  // What a block gets through, in a CPU's nanoseconds, in the time that a graph takes to start a kernel.
  constexpr double kCostOfLaunch = 40'000, kLaunchesToSteer = 2;
  return body.widestLaunch <= kLargestBlockStep / kBlockThreads &&
         body.cost <= kCostOfLaunch * (body.launches + kLaunchesToSteer);
}

}  // namespace

std::optional<int32_t> knownLimitOf(const Plan& plan, const LoopBegin& loop) {
  const Slot& slot = plan.slots[loop.limit.slot];
  if (!loop.bounded || slot.kind != Slot::Kind::constant) return {};
  int32_t limit = 0;
  std::memcpy(&limit, slot.data->data() + loop.limit.offset, sizeof limit);
  return limit;
}

void chooseLoopForms(Translation& translation, bool blockLoops) {
  LoopReader reader(translation);
  std::vector<BodyPart> parts;
  reader.readParts(0, translation.plan.steps.size(), parts);

  size_t outermostEnd = 0;
  TapeNeed ofOutermost;
  for (auto& [begin, form] : translation.loops) {
    const TapeNeed& own = reader.bodies.at(begin).tapeNeed;
    if (begin > outermostEnd || outermostEnd == 0)
      std::tie(outermostEnd, ofOutermost) = std::pair(form.end, own);
    if (own.entries != 0) form.tapeNeed = ofOutermost;
  }

  size_t kernelEnd = 0;
  for (auto& [begin, form] : translation.loops) {
    if (!blockLoops || begin < kernelEnd || form.whyNoGraph || form.usesLibrary) continue;
    form.blocks = blocksForTrips(translation, begin);
    if (form.blocks == 1 && !suitsOneBlock(reader.bodies.at(begin))) continue;
    // An inner loop whose trips can have a block each must not be held to this one.
    const auto isSpread = [&](const auto& inner) { return blocksForTrips(translation, inner.first) > 1; };
    if (form.blocks == 1 &&
        std::any_of(translation.loops.upper_bound(begin), translation.loops.lower_bound(form.end), isSpread))
      continue;
    form.kernel = translation.source.add("BlockArguments", writeBlockLoop(translation, begin), true);
    kernelEnd = form.end;
  }
}

}  // namespace gyre::core::cuda
