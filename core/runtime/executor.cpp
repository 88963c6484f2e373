#include "runtime/executor.hpp"

#include <algorithm>

#include "plan/cost.hpp"
#include "runtime/locator.hpp"

namespace gyre::core {

Executor::Executor(const Program& program, Session& session)
    : steps_(program.plan.steps),
      units_(program.plan.units),
      session_(session),
      deviceRunsLoops_(program.executable->runsLoops()),
      states_(steps_.size()) {
  for (size_t index = 0; index < steps_.size(); ++index) {
    states_[index].cost = costOf(steps_[index]);
    if (const auto* skip = std::get_if<SkipIfSame>(&steps_[index].action))
      states_[index].keys.resize(skip->keys.size());
  }
}

void Executor::restart(double (*clock)()) {
  clock_ = clock;
  next_ = 0;
  called_.reset();
  tripIsDue_ = isPaused_ = false;
  for (StepState& state : states_) {
    state.hasKeys = false;
    state.profile.runs = state.profile.elements = 0;
    state.profile.seconds = 0;
  }
}

bool Executor::advance(int64_t budget) {
  try {
    return runSteps(budget);
  } catch (Fault& fault) {
    locate(fault, fault);
    throw;
  } catch (Error& error) {
    locate(error, Fault(error));
    throw;
  }
}

void Executor::locate(Error& error, const Fault& fault) {
  if (error.where() != nullptr || error.code() == ErrorCode::aborted) return;
  const size_t failed =
      fault.site != nullptr ? fault.site->step : fault.step.value_or(called_.value_or(next_));
  Locator locator(fault, steps_[failed], session_);
  std::span<const int32_t> trail = session_.nestTrail();
  for (size_t index = 0; index < failed && fault.knowsTrips; ++index) {
    const auto* loop = std::get_if<LoopBegin>(&steps_[index].action);
    if (loop == nullptr || loop->end < failed) continue;
    const uint32_t name = steps_[index].origins[0].loop();
    const auto length = static_cast<size_t>(loop->trailLength());
    if (index < next_) {
      locator.addLoop(name, loop->order, states_[index].trips, states_[index].limit);
    } else if (length > 0 && length <= trail.size()) {
      locator.addLoop(name, loop->order, static_cast<uint32_t>(trail[0]), trail[length - 1]);
      trail = trail.subspan(length);
    } else if (loop->order != TripOrder::hidden) {
      locator.addLoop(name, TripOrder::unknown, 0, 0);
    }
  }
  locator.complete(error);
}

bool Executor::runSteps(int64_t budget) {
  budget = std::max<int64_t>(budget, 1);
  while (next_ < steps_.size()) {
    if (budget <= 0) return false;
    if (tripIsDue_ && offerLoop(next_ - 1, LoopEntry::tripIsDue, budget)) continue;
    const auto& action = steps_[next_].action;
    // Every step of a run passes here, so the most frequent kinds are tested first, with no indirect call.
    static_assert(std::variant_size_v<decltype(Step::action)> == 6, "each kind of step needs a branch below");
    if (const auto* task = std::get_if<Task>(&action)) {
      const bool isDone = launch(next_, budget);
      if (!isDone && task->trips) {
        followTrips(static_cast<uint32_t>(session_.readInteger(*task->trips)));
        if (task->totalTrips) states_[next_].limit = session_.readInteger(*task->totalTrips);
      }
      isPaused_ = !isDone;
      if (isPaused_) return false;
      ++next_;
      continue;
    }
    budget -= kStepCost;
    if (const auto* end = std::get_if<LoopEnd>(&action)) {
      endTrip(end->begin);
    } else if (const auto* jump = std::get_if<Jump>(&action)) {
      next_ = jump->unless && session_.readFlag(*jump->unless) ? next_ + 1 : jump->target;
    } else if (const auto* swap = std::get_if<Swap>(&action)) {
      session_.swap(swap->first, swap->second);
      ++next_;
    } else if (const auto* begin = std::get_if<LoopBegin>(&action)) {
      if (steps_[next_].unit) {
        if (!runNest(*begin, budget)) return false;
      } else if (!offersLoops() ||
                 !offerLoop(next_, isPaused_ ? LoopEntry::paused : LoopEntry::fresh, budget)) {
        enterLoop(*begin);
      }
    } else if (const auto* skip = std::get_if<SkipIfSame>(&action)) {
      next_ = keysAreSame(*skip) ? skip->target : next_ + 1;
    }
  }
  return true;
}

bool Executor::launch(size_t step, int64_t& budget) {
  const bool isDone = clock_ == nullptr ? session_.launch(step, budget) : launchTimed(step, budget);
  if (isDone) budget -= states_[step].cost;
  return isDone;
}

void Executor::followTrips(uint32_t count) {
  StepState& state = states_[next_];
  if (!isPaused_) state.trips = 0;
  state.trips += count - static_cast<uint32_t>(state.trips);
}

bool Executor::runNest(const LoopBegin& loop, int64_t& budget) {
  if (!isPaused_) nestSeconds_ = 0;
  const auto launchForNest = [&](size_t step, int64_t& left) {
    const double before = states_[step].profile.seconds;
    called_ = step;
    const bool isDone = launch(step, left);
    called_.reset();
    nestSeconds_ -= states_[step].profile.seconds - before;
    return isDone;
  };
  if (clock_ != nullptr) nestSeconds_ -= clock_();
  const bool isDone = session_.runNest(next_, isPaused_, budget, launchForNest);
  if (clock_ != nullptr) nestSeconds_ += clock_();

  if (isDone) {
    if (clock_ != nullptr) takeTallies(units_[*steps_[next_].unit], std::max(nestSeconds_, 0.0));
    next_ = loop.end + 1;
  } else {
    followTrips(session_.nestWords()[Unit::kTripsWord]);
    states_[next_].limit = session_.readInteger(loop.limit);
  }
  isPaused_ = !isDone;
  return isDone;
}

void Executor::takeTallies(const Unit& unit, double seconds) {
  const std::span<const uint32_t> words = session_.nestWords();
  const auto elementsOf = [&](const Unit::Tally& tally) {
    const Step& step = steps_[tally.step];
    const int64_t capacity = laneCapacityOf(std::get<Task>(step.action).work);
    return tally.lanes ? perLane(step.elements, capacity) * words[*tally.lanes]
                       : step.elements * words[tally.runs];
  };
  const auto costOf = [&](const Unit::Tally& tally) {
    return elementCostOf(std::get<Task>(steps_[tally.step].action).work) *
           static_cast<double>(elementsOf(tally));
  };
  double cost = 0;
  for (const Unit::Tally& tally : unit.tallies) cost += costOf(tally);
  for (const Unit::Tally& tally : unit.tallies) {
    StepProfile& profile = states_[tally.step].profile;
    profile.runs += words[tally.runs];
    profile.elements += elementsOf(tally);
    if (cost > 0) profile.seconds += seconds * costOf(tally) / cost;
  }
}

bool Executor::launchTimed(size_t step, int64_t& budget) {
  const Task& task = *std::get_if<Task>(&steps_[step].action);
  StepProfile& profile = states_[step].profile;
  int64_t elements = steps_[step].elements;
  if (task.lanes) elements = perLane(elements, laneCapacityOf(task.work)) * session_.readInteger(*task.lanes);
  const double start = clock_();
  const bool done = session_.launch(step, budget);
  session_.synchronise();
  profile.seconds += clock_() - start;
  if (done) {
    // Each trip of a loop kernel of one element counts as a run, as it would if the executor drove it.
    const int64_t runs = task.trips ? static_cast<uint32_t>(session_.readInteger(*task.trips)) : 1;
    profile.runs += runs;
    profile.elements += runs * elements;
  }
  return done;
}

void Executor::enterLoop(const LoopBegin& loop) {
  StepState& state = states_[next_];
  state.trips = 0;
  state.limit = session_.readInteger(loop.limit);
  if (loop.counter) session_.writeInteger(*loop.counter, 0);
  next_ = state.limit > 0 ? next_ + 1 : loop.end + 1;
}

void Executor::endTrip(size_t begin) {
  const LoopBegin& loop = *std::get_if<LoopBegin>(&steps_[begin].action);
  StepState& state = states_[begin];
  ++state.trips;
  if (loop.counter) session_.writeInteger(*loop.counter, static_cast<int32_t>(state.trips));
  const bool again =
      (!loop.bounded || state.trips < state.limit) && (!loop.go || session_.readFlag(*loop.go));
  next_ = again ? begin + 1 : loop.end + 1;
  tripIsDue_ = again && offersLoops();
}

bool Executor::offerLoop(size_t begin, LoopEntry entry, int64_t& budget) {
  tripIsDue_ = false;
  const std::optional<LoopStop> stop =
      session_.runLoop({begin, states_[begin].trips, states_[begin].limit}, entry, budget);
  if (!stop) return false;
  for (const LoopCount& loop : stop->underWay) {
    states_[loop.begin].trips = loop.trips;
    states_[loop.begin].limit = loop.limit;
  }
  // The device may have redone that work for other keys.
  for (size_t step = begin; step < std::get_if<LoopBegin>(&steps_[begin].action)->end; ++step)
    states_[step].hasKeys = false;
  next_ = stop->next;
  isPaused_ = stop->isWithinStep;
  tripIsDue_ = !isPaused_ && !stop->underWay.empty();
  return true;
}

bool Executor::keysAreSame(const SkipIfSame& skip) {
  StepState& state = states_[next_];
  bool same = std::exchange(state.hasKeys, true);
  for (size_t index = 0; index < skip.keys.size(); ++index) {
    const int32_t key = session_.readInteger(skip.keys[index]);
    same &= std::exchange(state.keys[index], key) == key;
  }
  return same;
}

Progress Executor::progress() const {
  for (size_t index = 0; index < std::min(next_ + (isPaused_ ? 1 : 0), steps_.size()); ++index) {
    const auto* loop = std::get_if<LoopBegin>(&steps_[index].action);
    if (loop == nullptr || loop->end < next_) continue;
    return {std::max<int64_t>(states_[index].trips - (loop->hasLeadIn ? 1 : 0), 0),
            loop->bounded && !loop->go ? std::optional(states_[index].limit) : std::nullopt};
  }
  const Task* task = isPaused_ ? std::get_if<Task>(&steps_[next_].action) : nullptr;
  if (task == nullptr || !task->trips) return {};
  return {states_[next_].trips, task->totalTrips ? std::optional(states_[next_].limit) : std::nullopt};
}

std::vector<StepProfile> Executor::profile() const {
  std::vector<StepProfile> profiles;
  for (size_t index = 0; index < steps_.size(); ++index) {
    if (!std::holds_alternative<Task>(steps_[index].action)) continue;
    profiles.push_back(states_[index].profile);
    profiles.back().ops = steps_[index].ops;
    profiles.back().lines = steps_[index].lines();
  }
  return profiles;
}

}  // namespace gyre::core
