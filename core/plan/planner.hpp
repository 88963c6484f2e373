#pragma once

#include <unordered_map>
#include <unordered_set>

#include "emit/primitive.hpp"
#include "plan/plan.hpp"
#include "plan/schedule.hpp"
#include "plan/storage.hpp"

namespace gyre::core {

/// The steps and slots for an optimised graph. Its last `variables` parameters and results are the
/// variables'. Arena slots have no offsets yet.
Plan planSteps(const Graph& graph, size_t variables, const PlanOptions& options);

/// Goes through the scheduled graph once, giving each value a location and each item its steps.
///
/// A slot may be overwritten once no use of any value in it is left to be planned. So on entering a region
/// the planner holds every value once for each use, and it releases an item's uses as it plans that item.
class Planner {
 public:
  /// It adds to `unfitLoops` the body of each loop that it compiled, but that the target cannot run alone.
  Planner(const Graph& graph, const PlanOptions& options, std::unordered_set<RegionId>& unfitLoops);
  Plan run(size_t variables);

 private:
  /// Jumps are relative to their own step until the plan is whole, so that blocks can be spliced.
  using Block = std::vector<Step>;
  struct Move {
    uint32_t target;
    Location source;
  };
  class KernelPlanner;
  class Memories;

  bool isCompiled(RegionId region) const;
  /// What a region's groups are generated for. Null if they are kernels.
  const code::Target* targetOf(RegionId region) const;
  std::optional<int64_t> largestLoneStep() const {
    return options_.target ? options_.target->largestLoneStep : std::nullopt;
  }
  /// Holds all that the region will use, `results` included.
  std::vector<Item> enter(RegionId region, const Values& results);
  void planItems(const std::vector<Item>& items);
  void planItem(const Item& item);
  void planNodes(const Item& item);
  void planPrimitives(const Item& item);
  void preferSlot(Value value, RegionId region, uint32_t slot);
  void addStep(decltype(Step::action) action, std::vector<Origin> origins, int64_t elements = 0);
  std::optional<Address> lanesOf(const Node& node);
  /// The value's preferred slot if that is free, or else a new one.
  Location allocateFor(Value value);

  void planView(const Item& item);
  void planAssembly(const Item& item);
  void planTask(const Item& item);
  Location packed(const Location& location, std::optional<Address> lanes = {});
  /// Whether the work of a task is better done by a routine, where there is one for it.
  bool inlinesSteps() const { return compiles_ && loopDepth_ > 0; }

  // In plan_kernels.cpp.
  void planKernel(const Item& item);
  void copy(const Location& source, const Location& target, std::optional<Address> lanes = {},
            const Origin& origin = {"copy"});
  void fillWithZeros(const Location& target, std::optional<Address> lanes, const Origin& origin);

  // In plan_routines.cpp.
  void planRoutine(const Item& item);
  /// `canOverwrite` is asked about the task's inputs, by their places.
  Location chooseOutputLocation(Value output, const Task& task, FunctionRef<bool(int32_t)> canOverwrite);
  void reduceParts(const Location& parts, Value total);
  /// The same for the places of extremes, of which the first wins.
  void choosePart(const Location& places, const Location& extremes, Value total);
  /// False if the copy is better left to a step.
  bool copyByRoutine(const Location& source, const Location& target, std::optional<Address> lanes,
                     const Origin& origin);
  /// Leaves a task as it is if no routine would do better.
  void replaceByRoutine(Task& task, const std::vector<Location>& inputs, const std::vector<Type>& results,
                        int64_t elements);
  void planLaneRoutine(const Item& item);

  // In plan_element_loop.cpp.
  class ElementLoopPlanner;
  void planElementLoop(const Item& item);

  // In plan_control.cpp.
  std::vector<Location> placeInitialState(const LoopView& loop, const std::vector<size_t>& entries);
  void planLoop(const Item& item);
  void planCond(const Item& item);
  void planMemo(const Item& item);
  uint32_t chooseMeetingSlot(Value output, const std::array<Location, 2>& sides, uint32_t firstInnerSlot,
                             const std::unordered_set<uint32_t>& taken);

  // In plan_moves.cpp.
  /// As if all at once. The sources have been released, and the targets differ.
  void moveAll(std::vector<Move> moves);
  void swapAll(const std::vector<Move>& moves);

  const Graph& graph_;
  const PlanOptions& options_;
  std::unordered_set<RegionId>& unfitLoops_;
  Liveness live_;
  std::unordered_set<RegionId> compiledRegions_;
  /// Whether the region that is being planned is one of those, or lies in one.
  bool compiles_ = false;
  Plan plan_;
  Storage storage_;
  /// Views that some step needs packed. They are packed where they are made, which may be outside its loop.
  std::unordered_set<Value> wantedPacked_;
  /// What tasks other than scatters have written so far. A run copies all of a variable that is among them.
  std::unordered_set<uint32_t> rewrittenSlots_;
  std::vector<Evidence> evidence_;  ///< of the item that is being planned
  Block* block_ = &plan_.steps;
  int loopDepth_ = 0;
};

}  // namespace gyre::core
