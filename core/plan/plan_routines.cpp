// Planning of the tasks that are generated code.
#include <algorithm>

#include "base/lists.hpp"
#include "generate/group.hpp"
#include "generate/lane_loop.hpp"
#include "generate/steps.hpp"
#include "graph/structure.hpp"
#include "ops/internal.hpp"
#include "plan/kernel_planner.hpp"

namespace gyre::core {
namespace {

/// The library's copies and transposes are quicker than a plain loop from here on.
constexpr uint64_t kSmallestBulkCopy = 64 << 10;
/// Writing any of a larger variable would make the run copy all of it.
constexpr uint64_t kLargestUntrackedVariable = 64 << 10;

}  // namespace

/// Numbers the memories of one task, in the order that RoutineWork gives.
class Planner::Memories {
 public:
  explicit Memories(const Storage& storage) : storage_(storage) {}

  /// Inputs in one slot share a memory.
  code::Stored addInput(const Location& location) {
    if (const auto number = storage_.uniformValue(location))
      return {location.type, 0, location.layout.strides, {}, number};
    const auto isSlot = [&](const Address& address) { return address.slot == location.slot; };
    const auto known = std::find_if(task.inputs.begin(), task.inputs.end(), isSlot);
    const auto memory = static_cast<int32_t>(known - task.inputs.begin());
    if (known == task.inputs.end()) add(task.inputs, location.slot);
    return {location.type, memory, location.layout.strides, {location.layout.offset}};
  }

  std::optional<int32_t> addLanes(std::optional<Address> lanes) {
    task.lanes = lanes;
    if (!lanes) return {};
    sizes.push_back(lanes->bytes);
    return static_cast<int32_t>(sizes.size() - 1);
  }

  code::Stored addOutput(const Location& location) {
    add(task.outputs, location.slot);
    return {location.type,
            static_cast<int32_t>(sizes.size() - 1),
            location.layout.strides,
            {location.layout.offset}};
  }

  Address wholeSlot(uint32_t slot) const { return {slot, 0, storage_.slot(slot).bytes}; }

  Task task;
  std::vector<uint64_t> sizes;

 private:
  void add(std::vector<Address>& addresses, uint32_t slot) {
    sizes.push_back(addresses.emplace_back(wholeSlot(slot)).bytes);
  }

  const Storage& storage_;
};

void Planner::planRoutine(const Item& item) {
  Memories memories(storage_);
  code::Group group{item.nodes, item.unrolling.value()};
  for (const Value use : item.uses) group.stored[use] = memories.addInput(storage_.locate(use));
  group.lanes = memories.addLanes(lanesOf(*item.nodes[0]));
  group.sizes = memories.sizes;
  // Outputs that can have their preferred slots choose first.
  storage_.release(item.uses);
  Values outputs = item.outputs;
  std::stable_partition(outputs.begin(), outputs.end(),
                        [&](Value value) { return storage_.preferredSlot(value).has_value(); });
  for (const Value output : outputs) {
    const Type& type = graph_.type(output);
    group.outputs.emplace_back(
        output, code::Stored{type, static_cast<int32_t>(group.sizes.size()), type.shape.strides()});
    group.sizes.push_back(type.bytes());
  }
  const code::GroupWriter writer(graph_, std::move(group), *targetOf(item.nodes[0]->parent));

  Task& task = memories.task;
  std::vector<std::pair<Location, Value>> parts;
  for (size_t index = 0; index < outputs.size(); ++index) {
    const Type& type = graph_.type(outputs[index]);
    if (writer.isTotal(index) && writer.parts() > 1) {
      parts.emplace_back(storage_.allocate({type.dtype, type.shape.inserting(0, writer.parts())}),
                         outputs[index]);
      memories.addOutput(parts.back().first);
      continue;
    }
    const auto canOverwrite = [&](int32_t memory) { return writer.canOverwrite(index, memory); };
    const Location target = chooseOutputLocation(outputs[index], task, canOverwrite);
    memories.addOutput(target);
    storage_.place(outputs[index], target);
  }

  std::vector<Location> extremes;
  for (const auto& [output, stored] : writer.extremes()) {
    extremes.push_back(
        storage_.allocate({stored.type.dtype, stored.type.shape.inserting(0, writer.parts())}));
    memories.addOutput(extremes.back());
  }

  std::vector<Origin> origins;
  for (const Node* node : joined(item.nodes, item.lazyNodes)) {
    if (!isPureView(*node)) addOnce(origins, node->origin);
  }
  task.work = writer.write();
  addStep(std::move(task), std::move(origins), writer.elements());
  size_t next = 0;
  for (const auto& [location, output] : parts) {
    const bool isPlace = next < extremes.size() && writer.extremes()[next].first == output;
    isPlace ? choosePart(location, extremes[next++], output) : reduceParts(location, output);
  }
}

Location Planner::chooseOutputLocation(Value output, const Task& task,
                                       FunctionRef<bool(int32_t)> canOverwrite) {
  const Type& type = graph_.type(output);
  const auto canWrite = [&](uint32_t slot) {
    const auto isIn = [&](const Address& address) { return address.slot == slot; };
    const auto input = std::find_if(task.inputs.begin(), task.inputs.end(), isIn);
    return storage_.isFree(slot) && storage_.slot(slot).bytes == type.bytes() &&
           !(task.lanes && isIn(*task.lanes)) &&
           std::none_of(task.outputs.begin(), task.outputs.end(), isIn) &&
           (input == task.inputs.end() || canOverwrite(static_cast<int32_t>(input - task.inputs.begin())));
  };
  if (const std::optional<uint32_t> slot = storage_.preferredSlot(output); slot && canWrite(*slot))
    return Location::packed(type, *slot);
  for (const Address& input : task.inputs) {
    if (type.bytes() > kLargestInRegisters && canWrite(input.slot)) return Location::packed(type, input.slot);
  }
  return storage_.allocate(type);
}

void Planner::reduceParts(const Location& parts, Value total) {
  const Node& node = *graph_.producer(total);
  const Location target = storage_.allocate(graph_.type(total));
  KernelPlanner kernel(*this, parts.type.shape, {});
  kernel.name(node.origin);
  kernel.store(target, kernel.load(parts), {traversalOf(graph_, node).value().reduced.reduction, 0, 1});
  kernel.finish();
  storage_.place(total, target);
}

void Planner::choosePart(const Location& places, const Location& extremes, Value total) {
  using enum Opcode;
  const Node& node = *graph_.producer(total);
  const Location best = storage_.allocate({extremes.type.dtype, graph_.type(total).shape});
  KernelPlanner first(*this, extremes.type.shape, {});
  first.name(node.origin);
  first.store(best, first.load(extremes), {traversalOf(graph_, node).value().reduced.reduction, 0, 1});
  first.finish();

  const Location target = storage_.allocate(graph_.type(total));
  KernelPlanner second(*this, extremes.type.shape, {});
  KernelBuilder& code = second.builder();
  second.name(node.origin);
  const Register own = second.load(extremes).re, place = second.load(places).re;
  const Register wins =
      code.op(bitOr, code.op(equal, own, second.load(best).re), code.op(notEqual, own, own));
  second.store(target, {code.op(select, wins, place, code.constant(DType::int32, INT32_MAX))},
               {Reduction::minimum, 0, 1});
  second.finish();
  storage_.place(total, target);
}

bool Planner::copyByRoutine(const Location& source, const Location& target, std::optional<Address> lanes,
                            const Origin& origin) {
  const Type& type = source.type;
  const auto runsAlongRows = [](const Location& location) {
    return location.type.rank() < 2 || std::abs(location.layout.strides.back()) <= 4 ||
           location.type.shape.back() <= 4;
  };
  if (type.bytes() >= kSmallestBulkCopy &&
      ((source.isPacked() && target.isPacked()) || !runsAlongRows(source)))
    return false;

  Memories memories(storage_);
  const Value copied{static_cast<uint32_t>(graph_.values.size())};
  code::Group group;
  group.stored[copied] = memories.addInput(source);
  group.lanes = memories.addLanes(lanes);
  group.outputs.emplace_back(copied, memories.addOutput(target));
  group.sizes = memories.sizes;
  memories.task.work = code::GroupWriter(graph_, std::move(group), *options_.target).write();
  addStep(std::move(memories.task), {origin}, type.elements());
  return true;
}

void Planner::replaceByRoutine(Task& task, const std::vector<Location>& inputs,
                               const std::vector<Type>& results, int64_t elements) {
  if (!task.outputs.empty() && !rewrittenSlots_.contains(task.outputs[0].slot)) {
    const Slot& slot = storage_.slot(task.outputs[0].slot);
    if (slot.kind == Slot::Kind::variable && slot.bytes > kLargestUntrackedVariable) return;
  }
  code::StepOperands operands{.suspect = task.suspect, .elements = elements};
  const auto add = [&](const Type& type, std::optional<std::complex<double>> number) {
    operands.sizes.push_back(type.bytes());
    return code::Stored{type, static_cast<int32_t>(operands.sizes.size() - 1), {}, {}, number};
  };
  for (const Location& input : inputs)
    operands.inputs.push_back(add(input.type, storage_.uniformValue(input)));
  if (task.lanes) operands.lanes = add({DType::int32}, {}).memory;
  for (const Type& result : results) operands.outputs.push_back(add(result, {}));
  if (std::optional<RoutineWork> routine = code::routineFor(task.work, operands, *options_.target))
    task.work = std::move(*routine);
}

void Planner::planLaneRoutine(const Item& item) {
  const Node& node = *item.nodes[0];
  const LoopView view(graph_, node);
  const std::optional<Address> lanes = lanesOf(node);
  const Location limit = storage_.locate(view.limit());
  const Location goesOn = storage_.allocate({DType::boolean, limit.type.shape}),
                 trips = storage_.allocate(limit.type);
  KernelPlanner first(*this, limit.type.shape, lanes);
  first.name(node.origin);
  const Register zero = first.builder().constant(DType::int32, 0);
  first.store(goesOn, {first.builder().op(Opcode::less, zero, first.load(limit).re)});
  first.store(trips, {zero});
  first.finish();
  storage_.place(view.tripsMade(), trips);

  Memories memories(storage_);
  code::LaneLoop loop{.limit = memories.addInput(limit)};
  const auto share = [&](Value value) {
    if (live_.reaches(value) && !isMadeIn(graph_, value, view.bodyId()))
      loop.shared[value] = memories.addInput(storage_.locate(value));
  };
  // Constants are not among a node's captures.
  for (const Value result : view.body.results) share(result);
  forEachInner(graph_, node, [&](const Node& inner) {
    for (const Value operand : inner.operands) share(operand);
    for (const RegionId side : inner.regions) {
      for (const Value result : graph_.regions[side].results) share(result);
    }
  });

  std::vector<std::pair<Value, Location>> state;
  for (const size_t entry : live_.neededState(view)) {
    const Location initial = storage_.locate(view.initial()[entry]);
    if (view.next()[entry] == view.current()[entry]) {
      loop.unchanging.emplace_back(view.current()[entry], memories.addInput(initial));
      storage_.place(view.last()[entry], initial);
    } else {
      state.emplace_back(view.current()[entry], storage_.allocate(initial.type));
      copy(initial, state.back().second, lanes, node.origin);
      storage_.place(view.last()[entry], state.back().second);
    }
  }
  loop.lanes = memories.addLanes(lanes);
  loop.goesOn = memories.addOutput(goesOn);
  loop.trips = memories.addOutput(trips);
  for (const auto& [current, location] : state)
    loop.state.emplace_back(current, memories.addOutput(location));
  std::vector<Origin> origins{node.origin};
  forEachInner(graph_, node, [&](const Node& inner) {
    if (inner.kind() != OpKind::primitive) return;
    if (!isPureView(inner)) addOnce(origins, {node.origin.op, inner.origin.line});
    const SuspectPtr suspect = suspectOf(graph_, inner);
    for (const auto& [value, type] : suspect->shown) {
      if (loop.shown.contains({value})) continue;
      const Location room = storage_.allocate({type.dtype, limit.type.shape + type.shape});
      loop.shown[{value}] = memories.addOutput(room);
      memories.task.evidence.push_back({value, room.address()});
    }
  });
  loop.sizes = memories.sizes;
  memories.task.laneOrder = view.order();
  memories.task.work = code::writeLaneLoop(graph_, live_, view, loop, *options_.target);
  addStep(std::move(memories.task), std::move(origins), limit.type.elements());
  storage_.release(item.uses);
}

}  // namespace gyre::core
