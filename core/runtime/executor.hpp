#pragma once

#include <vector>

#include "runtime/failures.hpp"
#include "runtime/run.hpp"

namespace gyre::core {

/// Runs a plan's steps on any device. All of its state is a step's index and a few counters, so it can stop
/// after any step.
class Executor {
 public:
  Executor(const Program& program, Session& session);

  /// With a clock, it times each step.
  void restart(double (*clock)());
  /// True at the end of the plan.
  bool advance(int64_t budget);
  Progress progress() const;
  std::vector<StepProfile> profile() const;

 private:
  struct StepState {
    int64_t cost = 1;  ///< of a task
    int64_t trips = 0;
    int64_t limit = 0;
    std::vector<int32_t> keys;
    bool hasKeys = false;
    StepProfile profile;
  };

  bool runSteps(int64_t budget);
  /// Says where in the user's program the failure was.
  void locate(Error& error, const Fault& fault);
  /// False if it paused.
  bool launch(size_t step, int64_t& budget);
  bool launchTimed(size_t step, int64_t& budget);
  /// False if it paused.
  bool runNest(const LoopBegin& loop, int64_t& budget);
  /// Moves a nest's counts into the profile, and shares its own time among its steps by their costs.
  void takeTallies(const Unit& unit, double seconds);
  /// Adds the gain of a count of trips that wraps within seconds.
  void followTrips(uint32_t count);
  void enterLoop(const LoopBegin& loop);
  void endTrip(size_t begin);
  bool offersLoops() const { return deviceRunsLoops_ && clock_ == nullptr; }
  /// Whether the device took the loop.
  bool offerLoop(size_t begin, LoopEntry entry, int64_t& budget);
  bool keysAreSame(const SkipIfSame& skip);

  const std::vector<Step>& steps_;
  const std::vector<Unit>& units_;
  Session& session_;
  bool deviceRunsLoops_;
  std::vector<StepState> states_;
  double (*clock_)() = nullptr;
  size_t next_ = 0;
  std::optional<size_t> called_;  ///< the step that a nest is running
  bool tripIsDue_ = false;  ///< `next_` is the first step of a trip, which the device has yet to be offered
  bool isPaused_ = false;   ///< within the step `next_`, which is a task or a loop
  double nestSeconds_ = 0;  ///< of the present nest so far, without the steps that it called
};

}  // namespace gyre::core
