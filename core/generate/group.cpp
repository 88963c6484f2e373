#include "generate/group.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "generate/group_body.hpp"

namespace gyre::core::code {

namespace {

/// A share's number fits an int32.
constexpr int64_t kMostShares = 1 << 28;

/// Whether two indices are equal wherever the pinned summands have their one value.
bool coincide(const Index& a, const Index& b, const std::vector<Summand>& pinned) {
  int64_t difference = a.constant - b.constant;
  for (const Summand& summand : pinned) {
    // Joins within one another may pin it twice.
    const auto isSame = [&](const Summand& other) { return other.id == summand.id; };
    if (&*std::find_if(pinned.begin(), pinned.end(), isSame) == &summand)
      difference += (a.factorOf(summand.id) - b.factorOf(summand.id)) * summand.low;
  }
  for (const Summand& summand : joined(a.summands, b.summands)) {
    const auto isSame = [&](const Summand& other) { return other.id == summand.id; };
    if (a.factorOf(summand.id) != b.factorOf(summand.id) &&
        std::none_of(pinned.begin(), pinned.end(), isSame))
      return false;
  }
  return difference == 0 && a.slope == b.slope;
}

}  // namespace

GroupWriter::GroupWriter(const Graph& graph, Group group, const Target& target)
    : graph_(graph), group_(std::move(group)), target_(target) {
  arrange(group_.unrolling);
  // Where all members treat their short axes alike, those may merge with the long ones and need no shuffling.
  if (canRunFlat()) {
    arrange(Unrolling(1));
    // A short batch of products is better as a loop, which leaves the registers to one product.
    const Job& first = jobs_[0];
    const auto isShort = [&](const Loop& loop) {
      const bool isBatch = first.traversal.kind == Traversal::Kind::product &&
                           first.loopAxes[loop.axis] < first.traversal.reduced.begin - 1;
      return !isBatch && group_.unrolling.unrolls(loop.pieces.size);
    };
    if (std::any_of(tiling_.loops.begin(), tiling_.loops.end(), isShort)) arrange(group_.unrolling);
  }
  if (target.hasThreadPerShare) {
    shareAmongThreads();
  } else {
    chooseShares();
    shortenShares();
  }
  addRoomForExtremes();
}

bool GroupWriter::canRunFlat() const {
  const Job& first = jobs_[0];
  const auto isAlike = [&](const Job& job) {
    const Traversal& own = job.traversal;
    const auto reducesAlike = [&](const Job& other) {
      return !other.isTotal || (other.traversal.reduced.begin == own.reduced.begin &&
                                other.traversal.reduced.end == own.reduced.end);
    };
    return own.domain == first.traversal.domain && own.kind != Traversal::Kind::assembly &&
           (!own.reduces() || (job.isTotal && std::all_of(jobs_.begin(), jobs_.end(), reducesAlike)));
  };
  return axisCount_ > 0 && Unrolling(1).loopsOf(first.traversal.domain).size() > axisCount_ &&
         std::all_of(jobs_.begin(), jobs_.end(), isAlike);
}

void GroupWriter::arrange(const Unrolling& unrolling) {
  jobs_.clear();
  for (const Node* node : group_.members)
    jobs_.push_back({node->outputs[0], node, traversalOf(graph_, *node).value()});
  if (jobs_.empty())
    jobs_.push_back({group_.outputs[0].first, nullptr, {.domain = group_.outputs[0].second.type.shape}});

  std::vector<Loop> loops;
  for (Job& job : jobs_) {
    for (size_t output = 0; output < group_.outputs.size(); ++output) {
      if (group_.outputs[output].first == job.value) job.output = output;
    }
    const Traversal& traversal = job.traversal;
    job.loopAxes = unrolling.loopsOf(traversal.domain);
    loops.resize(axisCount_ = job.loopAxes.size());
    for (int axis = 0, loop = 0; axis < traversal.domain.rank(); ++axis) {
      if (std::find(job.loopAxes.begin(), job.loopAxes.end(), axis) == job.loopAxes.end()) {
        (traversal.isReduced(axis) ? job.reducedAxes : job.keptAxes).push_back(axis);
        continue;
      }
      loops[loop] = {static_cast<size_t>(loop),
                     loops[loop].isReduced || traversal.isReduced(axis),
                     {traversal.domain[axis].value()}};
      job.isTotal |= traversal.isReduced(axis);
      ++loop;
    }
  }
  tiling_ = {};
  // With no loops, all loads come before all stores. The cost then comes from the routine itself.
  if (loops.empty()) return;

  Writer writer(target_, group_.sizes);
  Sketch sketch{writer.code};
  Indices point;
  for (const Loop& loop : loops) {
    sketch.unknowns.push_back(writer.code.get(writer.code.newLocal(Kind::address)));
    point.push_back({0, 0, {{sketch.unknowns.back(), 1, 0, loop.pieces.size - 1}}});
  }
  Body body(*this, writer, &sketch.survey);
  stores_ = sketch.stores = body.sketch(point);
  loads_ = sketch.survey.loads;
  pinned_ = sketch.survey.pinned;
  sketch.totals = body.totalCount();
  sketch.isProduct = jobs_[0].isTotal && jobs_[0].traversal.kind == Traversal::Kind::product;
  sketch.onlyReduces = std::all_of(jobs_.begin(), jobs_.end(), [](const Job& job) {
    return job.isTotal || (!job.output && job.traversal.kind != Traversal::Kind::gather);
  });
  sketch.effort = effortOf(Builder(writer.code).finish());
  tiling_ = chooseTiling(mergeLoops(std::move(loops), sketch), sketch, target_);
}

void GroupWriter::chooseShares() {
  constexpr int64_t kEnoughShares = 16, kFewestShares = 4, kMostParts = 64;
  if (tiling_.time < kSmallestSharedTime) return;
  const auto countOf = [&](std::optional<size_t> loop) {
    return loop ? tiling_.loops[*loop].pieces.count() : 1;
  };
  std::optional<size_t> kept, reduced;
  for (size_t loop = 0; loop < tiling_.loops.size(); ++loop) {
    std::optional<size_t>& best = tiling_.loops[loop].isReduced ? reduced : kept;
    if (countOf(best) < kEnoughShares && countOf(loop) > countOf(best)) best = loop;
  }
  sharedLoop_ = kept;

  const auto findsPlace = [](const Job& job) {
    return job.isTotal && job.traversal.kind == Traversal::Kind::argExtreme;
  };
  if (countOf(kept) >= kFewestShares || group_.lanes || std::any_of(jobs_.begin(), jobs_.end(), findsPlace))
    return;
  const int64_t most =
      std::min({kMostParts, countOf(reduced), static_cast<int64_t>(2 * tiling_.time / kSmallestSharedTime)});
  if (most <= countOf(kept)) return;
  sharedLoop_.reset();
  split(*reduced, (countOf(reduced) + most - 1) / most);
}

void GroupWriter::split(size_t loop, int64_t length) {
  const int64_t count = (tiling_.loops[loop].pieces.count() + length - 1) / length;
  if (count > 1) splits_.push_back({loop, length, count});
  if (tiling_.loops[loop].isReduced) parts_ *= count;
}

int64_t GroupWriter::shares() const {
  int64_t count = sharedLoop_ ? tiling_.loops[*sharedLoop_].pieces.count() : 1;
  for (const Split& split : splits_) count *= split.count;
  return count;
}

void GroupWriter::shortenShares() {
  const double wanted = std::min(tiling_.time / kLongestShare, double{kMostShares});
  if (static_cast<double>(shares()) >= wanted) return;
  sharedLoop_.reset();
  splits_.clear();
  parts_ = 1;
  // Cutting from the outside keeps the order of the work, and leaves sums whole for as long as possible.
  for (size_t loop = 0; loop < tiling_.loops.size() && static_cast<double>(shares()) < wanted; ++loop) {
    const auto pieces = static_cast<double>(tiling_.loops[loop].pieces.count() * shares());
    split(loop, std::max<int64_t>(static_cast<int64_t>(pieces / wanted), 1));
  }
}

void GroupWriter::shareAmongThreads() {
  constexpr int64_t kBusyThreads = 1 << 17, kLongestWholeSum = 64, kShortestPart = 32;
  const std::vector<Loop>& loops = tiling_.loops;
  if (loops.empty()) return;
  int64_t results = 1, terms = 1;
  for (const Loop& loop : loops) {
    loop.isReduced ? terms *= loop.pieces.size : results *= loop.pieces.count();
  }
  // Neighbouring threads go along the last axis, where memory mostly does.
  const bool reducesLast = std::ranges::max(loops, {}, &Loop::axis).isReduced;
  const int64_t mostParts = terms <= kLongestWholeSum ? 1 : terms / kShortestPart;
  const bool isProduct = jobs_[0].traversal.kind == Traversal::Kind::product;
  const int64_t parts = reducesLast && !isProduct ? mostParts : std::min(mostParts, kBusyThreads / results);

  const auto splitAll = [&](bool reduced, int64_t wanted) {
    for (size_t loop = 0; loop < loops.size(); ++loop) {
      if (loops[loop].isReduced != reduced) continue;
      const int64_t before = shares(), pieces = loops[loop].pieces.count();
      const int64_t count = std::max<int64_t>(std::min(wanted, kMostShares / before), 1);
      split(loop, (pieces + count - 1) / count);
      wanted /= shares() / before;
    }
  };
  splitAll(false, results);
  const auto kept = std::ssize(splits_);
  splitAll(true, parts);
  if (!reducesLast) std::rotate(splits_.begin(), splits_.begin() + kept, splits_.end());
}

void GroupWriter::addRoomForExtremes() {
  for (const auto& [output, places] : group_.outputs) {
    for (const Job& job : jobs_) {
      if (parts_ == 1 || job.value != output || !job.isTotal ||
          job.traversal.kind != Traversal::Kind::argExtreme)
        continue;
      Stored stored = places;
      stored.type.dtype = graph_.type(job.node->operands[0]).dtype;
      stored.memory = static_cast<int32_t>(group_.sizes.size());
      group_.sizes.push_back(stored.type.bytes() * static_cast<uint64_t>(parts_));
      extremes_.emplace_back(output, std::move(stored));
    }
  }
}

bool GroupWriter::isTotal(size_t output) const {
  return std::any_of(jobs_.begin(), jobs_.end(),
                     [&](const Job& job) { return job.output == output && job.isTotal; });
}

int64_t GroupWriter::elements() const {
  int64_t most = 0;
  for (const Job& job : jobs_) {
    const Shape& domain = job.traversal.domain;
    const bool isProduct = job.traversal.kind == Traversal::Kind::product;
    most =
        std::max(most, (isProduct ? domain.without(job.traversal.reduced.begin) : domain).elements().value());
  }
  return most;
}

bool GroupWriter::canOverwrite(size_t output, int32_t memory) const {
  const Stored& target = group_.outputs[output].second;
  for (size_t place = 0; place < loads_.size(); ++place) {
    const Access& load = loads_[place];
    const auto isThere = [&](const Access& store) {
      return store.memory == target.memory &&
             (store.index == load.index ||
              (tiling_.cutsAllJoins && coincide(store.index, load.index, pinned_[place])));
    };
    if (load.memory == memory && (isTotal(output) || byteSize(load.dtype) != byteSize(target.type.dtype) ||
                                  std::none_of(stores_.begin(), stores_.end(), isThere)))
      return false;
  }
  return true;
}

RoutineWork GroupWriter::write() const {
  std::vector<uint64_t> sizes = group_.sizes;
  for (size_t output = 0; output < group_.outputs.size(); ++output) {
    if (isTotal(output))
      sizes[static_cast<size_t>(group_.outputs[output].second.memory)] *= static_cast<uint64_t>(parts_);
  }
  Writer writer(target_, std::move(sizes));
  Body(*this, writer).write();
  RoutineWork work = writer.finish();

  const Shape& domain = jobs_[0].traversal.domain;
  work.leading = domain.empty() ? std::nullopt : std::optional(domain[0].value());
  const double time =
      tiling_.loops.empty() ? effortOf(*work.routine).operations * kOperationCost : tiling_.time;
  work.cost = time / static_cast<double>(elements());
  work.shares = shares();
  work.takesOneShare = !splits_.empty();

  work.summary = tiling_.loops.empty() ? "routine on scalars" : "routine over";
  for (size_t loop = 0; loop < tiling_.loops.size(); ++loop) {
    const Pieces& pieces = tiling_.loops[loop].pieces;
    work.summary +=
        text(loop == 0 ? " " : " by ", pieces.size, tiling_.loops[loop].isReduced ? " reduced" : "",
             loop == tiling_.vector ? text(" in vectors of ", pieces.width) : "",
             loop == tiling_.rows ? text(" in rows of ", pieces.width) : "");
  }
  return work;
}

}  // namespace gyre::core::code
