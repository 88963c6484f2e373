// A plan is a flat program with jumps, over one arena, for one set of input shapes. It never changes.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/tensor.hpp"
#include "work/plan_options.hpp"
#include "work/work.hpp"

namespace gyre::core {

/// A nest may keep a slot of up to this many bytes in registers.
inline constexpr uint64_t kLargestInRegisters = 512;

/// A buffer. A run keeps one address for each, which only `Swap` changes.
struct Slot {
  enum class Kind : uint8_t { arena, constant, variable };
  Kind kind = Kind::arena;
  uint64_t bytes = 0;
  uint64_t offset = 0;                 ///< in the arena; a multiple of Buffer::kAlignment
  std::shared_ptr<const Tensor> data;  ///< of a constant
  size_t variable = 0;                 ///< the index in Plan::variables
  bool lasting = false;                ///< it keeps its place and its contents for the whole run
  /// When it is first and last needed. Step `i` is at time `i + 1`.
  size_t firstTime = 0, lastTime = SIZE_MAX;
  // Of what it first holds, for a `memory` error.
  Type type;
  Origin origin;
};

struct Address {
  uint32_t slot = 0;
  uint64_t offset = 0;  ///< in bytes
  /// Of the tensor there, were it packed. With it, the operands of any step can be copied to the host.
  uint64_t bytes = 0;
};

/// A value that the message of a failure is made from: see Digit and Suspect. It is in memory at the time.
struct Evidence {
  uint32_t value = 0;
  Address address;
  int64_t stride = 1;  ///< of a vector, in elements; any other value is packed
};

/// Work for the device.
struct Task {
  Work work;
  std::vector<Address> inputs;
  std::vector<Address> outputs;
  std::optional<Address> lanes;  ///< an int32, which may be 0
  /// For progress, in a loop kernel of one element: its int32 counter, and its count if it cannot end sooner.
  std::optional<Address> trips, totalTrips;
  bool mayDestroyInput = false;  ///< nothing reads input 0 afterwards
  std::vector<Evidence> evidence;
  SuspectPtr suspect;                       ///< of work that is one node's
  TripOrder laneOrder = TripOrder::hidden;  ///< of a routine that is a loop of lanes
};

/// Sets the int32 `counter` to 0, and jumps past `end` unless the int32 `limit` is positive.
struct LoopBegin {
  Address limit;
  std::optional<Address> counter;  ///< absent if nothing reads it
  /// The loop ends after a trip that leaves this bool false or, if `bounded`, takes the counter to the limit.
  std::optional<Address> go;
  bool bounded = true;
  size_t end = 0;
  bool isCompiled = false;  ///< its work is routines, where it can be
  bool hasLeadIn = false;   ///< progress does not count the first trip
  TripOrder order = TripOrder::hidden;
  /// If it is not zero there are at most so many trips, and they share only tensors that each puts a row of
  /// its own in. A device may then make them at once.
  int64_t independentTrips = 0;

  /// How many numbers a nest that fails within it leaves in its trail: the count, and then the limit.
  int32_t trailLength() const { return order == TripOrder::backward ? 2 : order == TripOrder::forward; }
};

/// Adds 1 to the counter, and jumps to the step after `begin` unless the loop ends.
struct LoopEnd {
  size_t begin = 0;
};

/// Jumps to `target`, unless there is a bool `unless` and it is true.
struct Jump {
  std::optional<Address> unless;
  size_t target = 0;
};

/// Jumps to `target` if this step was passed before in this run, with the same int32 `keys` as last time.
struct SkipIfSame {
  std::vector<Address> keys;
  size_t target = 0;
};

/// Exchanges the addresses of two arena slots of one size.
struct Swap {
  uint32_t first = 0, second = 0;
};

struct Step {
  std::variant<Task, LoopBegin, LoopEnd, Jump, SkipIfSame, Swap> action;
  /// The public ops that it computes.
  std::vector<const char*> ops;
  int64_t elements = 0;
  int loopDepth = 0;
  /// In Plan::units: of a routine that is run by itself, or of the nest that begins here.
  std::optional<size_t> unit;
  bool isInlined = false;  ///< it is a routine that has become part of a nest
  /// Of its nodes, each op of a line once. Run-time errors begin with the first.
  std::vector<Origin> origins;

  /// Each once.
  std::vector<LinePtr> lines() const;
};

/// What a device needs to know of one linked routine.
struct Unit {
  /// A nest counts in these words how often an inlined step ran, and on how many lanes in all.
  struct Tally {
    size_t step;
    size_t runs;
    std::optional<size_t> lanes;
  };
  // Every nest has these words: where it paused, and the trips of its outermost loop.
  static constexpr size_t kResumeWord = 0, kTripsWord = 1;

  std::vector<FailureSite> sites;
  std::vector<Tally> tallies;
  size_t words = 0;
};

struct Port {
  Type type;
  Address address;  ///< packed
  /// For a collected output the address holds tapes of this shape, and `type` is a row's. The output's shape
  /// is this one, the tapes' length, then the row's. Tapes of different lengths are a `shape` error.
  std::optional<Shape> tapes;
};

struct VariableUse {
  enum class Kind : uint8_t {
    read,
    rows,   ///< written only by scatters, which report the bytes that they write
    whole,  ///< written in any way
  };
  Kind kind = Kind::read;
  uint32_t slot = 0;
};

struct Plan {
  std::vector<Slot> slots;
  std::vector<Step> steps;
  uint64_t arenaBytes = 0;
  /// They line up.
  std::vector<Unit> units;
  std::vector<code::Routine> routines;
  /// What `explain` says of a loop that is not compiled. Empty if the device compiles none.
  std::string whyNotCompiled;
  /// In the arena. A run may overwrite them.
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  /// In the order of Graph::variables.
  std::vector<VariableUse> variables;

  /// The most words that one of its units keeps.
  size_t mostWords() const {
    size_t most = 0;
    for (const Unit& unit : units) most = std::max(most, unit.words);
    return most;
  }
};

/// Whether a slot is used only within the loop that begins at this step.
inline bool isLocalTo(const Slot& slot, size_t begin, const LoopBegin& loop) {
  return slot.kind == Slot::Kind::arena && slot.firstTime > begin && slot.lastTime <= loop.end + 1;
}

/// For a branch, which is a Jump with a condition: where its second side ends, if it has one. The last step
/// of the first side then jumps there.
inline std::optional<size_t> endOfSecondSide(const std::vector<Step>& steps, const Jump& branch) {
  const auto* exit = std::get_if<Jump>(&steps[branch.target - 1].action);
  return exit != nullptr && !exit->unless ? std::optional(exit->target) : std::nullopt;
}

/// The plan as text. `notes` may add a remark to each step.
std::string explain(const Plan& plan, const std::vector<std::string>& notes = {});
/// The text of its routines, each under the number of its step.
std::string explainCode(const Plan& plan);

}  // namespace gyre::core
