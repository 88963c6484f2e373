// Planning of loops, branches and memos. Each entry of a loop's state, and each output of the others, has one
// slot, which its values are made in where they can be and moved to where they cannot.
#include <algorithm>

#include "analysis/filled_state.hpp"
#include "base/lists.hpp"
#include "plan/lone_nests.hpp"
#include "plan/planner.hpp"

namespace gyre::core {

// Gives the buffers that carry the state. An initial value that dies here gives its own, and any other is
// copied.
std::vector<Location> Planner::placeInitialState(const LoopView& loop, const std::vector<size_t>& entries) {
  std::vector<std::optional<uint32_t>> preferred;
  for (const size_t entry : entries) preferred.push_back(storage_.preferredSlot(loop.last()[entry]));
  storage_.release(loop.initial());
  const std::vector<bool> filled = filledEntries(graph_, live_, loop);
  std::vector<Location> carried;
  std::unordered_set<uint32_t> taken;
  for (size_t place = 0; place < entries.size(); ++place) {
    const Location source = storage_.locate(loop.initial()[entries[place]]);
    if (storage_.isReusable(source) && !taken.contains(source.slot)) {
      carried.push_back(Location::packed(source.type, source.slot));
    } else {
      carried.push_back(preferred[place] ? Location::packed(source.type, *preferred[place])
                                         : storage_.allocate(source.type));
      // One element is enough to keep the slot from before the loop.
      const auto first = [](const Location& all) {
        return Location{{all.type.dtype}, all.slot, {{}, all.layout.offset}};
      };
      const bool isNeeded = !filled[entries[place]] || source.type.bytes() <= kLargestInRegisters;
      isNeeded ? copy(source, carried.back()) : copy(first(source), first(carried.back()));
    }
    taken.insert(carried.back().slot);
  }
  return carried;
}

// LoopBegin, the body's steps, the moves of the next state into the loop-carried buffers, and LoopEnd.
void Planner::planLoop(const Item& item) {
  const LoopView loop(graph_, *item.nodes[0]);
  const std::vector<size_t> entries = live_.neededState(loop);
  const Values next = pick(loop.next(), entries);
  const Values results = joined({loop.goesOn()}, next);
  const bool compilesOutside = std::exchange(compiles_, isCompiled(loop.bodyId()));
  const std::vector<Item> items = enter(loop.bodyId(), results);

  // The limit and the captures stay held for all the trips.
  const bool compilesBody = std::exchange(compiles_, compilesOutside);
  const std::vector<Location> carried = placeInitialState(loop, entries);
  compiles_ = compilesBody;
  for (size_t place = 0; place < entries.size(); ++place) {
    storage_.place(loop.current()[entries[place]], carried[place]);
    preferSlot(next[place], loop.bodyId(), carried[place].slot);
  }

  LoopBegin begin{storage_.locate(loop.limit()).address(), {}, {}, loop.isBounded()};
  begin.isCompiled = compiles_;
  begin.hasLeadIn = loop.hasLeadIn();
  begin.order = loop.order();
  begin.independentTrips = loop.independentTrips();
  std::optional<Location> counter;
  if (live_.needs(loop.index()) || live_.needs(loop.tripsMade())) {
    counter = storage_.allocate(graph_.type(loop.index()));
    storage_.seal(counter->slot);
    storage_.place(loop.index(), *counter);
    begin.counter = counter->address();
  }
  const size_t first = block_->size();
  addStep(begin, {loop.node.origin});
  ++loopDepth_;
  planItems(items);

  std::vector<Move> moves;
  for (size_t place = 0; place < entries.size(); ++place) {
    moves.push_back({carried[place].slot, storage_.locate(next[place])});
  }
  Location go = storage_.locate(loop.goesOn());
  if (storage_.uniformValue(go).value_or(0) == 0.0) {
    // The flag is read after the moves, so it must lie where they leave it alone.
    const auto holdsFlag = [&](const Location& buffer) { return buffer.slot == go.slot; };
    if (std::any_of(carried.begin(), carried.end(), holdsFlag) || !storage_.fillsSlot(go)) {
      const Location source = std::exchange(go, storage_.allocate(go.type));
      copy(source, go);
    }
    begin.go = go.address();
  }
  storage_.release(results);
  moveAll(std::move(moves));
  --loopDepth_;
  compiles_ = compilesOutside;
  begin.end = block_->size() - first;
  (*block_)[first].action = begin;
  if (const std::optional<int64_t> largest = largestLoneStep();
      largest && compilesBody && !compilesOutside &&
      !canRunAlone(std::span(*block_).subspan(first), *largest))
    unfitLoops_.insert(loop.bodyId());
  addStep(LoopEnd{begin.end}, {loop.node.origin});

  // The initial state is among the item's uses, and has been released once already.
  storage_.hold(loop.initial());
  storage_.release(item.uses);
  if (counter) storage_.place(loop.tripsMade(), *counter);
  for (size_t place = 0; place < entries.size(); ++place)
    storage_.place(loop.last()[entries[place]], carried[place]);
}

// Best is the slot of an outer value that dies here: a side that passes it on, or changes a row of it, then
// moves nothing.
uint32_t Planner::chooseMeetingSlot(Value output, const std::array<Location, 2>& sides,
                                    uint32_t firstInnerSlot, const std::unordered_set<uint32_t>& taken) {
  const auto isOpen = [&](const Location& side) {
    return storage_.isReusable(side) && !taken.contains(side.slot);
  };
  for (const Location& side : sides) {
    if (side.slot < firstInnerSlot && isOpen(side)) return side.slot;
  }
  for (const Location& side : sides) {
    if (isOpen(side)) return side.slot;
  }
  return storage_.allocate(graph_.type(output)).slot;
}

void Planner::planCond(const Item& item) {
  const Node& node = *item.nodes[0];
  const std::vector<size_t> entries = live_.neededOutputs(node);
  const Address pred = storage_.locate(node.operands[0]).address();
  const uint32_t firstInnerSlot = storage_.slotCount();
  Block* const outer = block_;

  // Only one side runs, so each may overwrite whatever nothing after the cond needs.
  std::array<Block, 2> blocks;
  std::vector<std::array<Location, 2>> results(entries.size());
  for (size_t side = 0; side < 2; ++side) {
    const Values values = pick(graph_.regions[node.regions[side]].results, entries);
    const std::vector<Item> items = enter(node.regions[side], values);
    storage_.release(item.uses);
    block_ = &blocks[side];
    planItems(items);
    for (size_t place = 0; place < entries.size(); ++place)
      results[place][side] = storage_.locate(values[place]);
    storage_.hold(item.uses);
    storage_.release(values);
  }
  storage_.release(item.uses);

  std::vector<uint32_t> slots;
  std::unordered_set<uint32_t> taken;
  for (size_t place = 0; place < entries.size(); ++place) {
    slots.push_back(chooseMeetingSlot(node.outputs[entries[place]], results[place], firstInnerSlot, taken));
    taken.insert(slots.back());
  }
  for (size_t side = 0; side < 2; ++side) {
    std::vector<Move> moves;
    for (size_t place = 0; place < entries.size(); ++place)
      moves.push_back({slots[place], results[place][side]});
    block_ = &blocks[side];
    moveAll(std::move(moves));
  }
  for (size_t place = 0; place < entries.size(); ++place) {
    const Value output = node.outputs[entries[place]];
    storage_.place(output, Location::packed(graph_.type(output), slots[place]));
  }

  block_ = blocks.data();
  if (!blocks[1].empty()) addStep(Jump{{}, blocks[1].size() + 1}, {node.origin});
  block_ = outer;
  addStep(Jump{pred, blocks[0].size() + 1}, {node.origin});
  for (Block& block : blocks) std::move(block.begin(), block.end(), std::back_inserter(*outer));
}

void Planner::planMemo(const Item& item) {
  const Node& node = *item.nodes[0];
  const std::vector<size_t> entries = live_.neededOutputs(node);
  const Values results = pick(graph_.regions[node.regions[0]].results, entries);
  const std::vector<Item> items = enter(node.regions[0], results);
  std::vector<Location> kept;
  for (const Value result : results) {
    kept.push_back(storage_.allocate(graph_.type(result)));
    storage_.makeLasting(kept.back().slot);
    preferSlot(result, node.regions[0], kept.back().slot);
  }
  SkipIfSame skip;
  for (const Value key : node.operands) skip.keys.push_back(storage_.locate(key).address());
  const size_t first = block_->size();
  addStep(skip, {{"recompute"}});
  planItems(items);

  std::vector<Move> moves;
  for (size_t place = 0; place < entries.size(); ++place) {
    moves.push_back({kept[place].slot, storage_.locate(results[place])});
  }
  storage_.release(results);
  moveAll(std::move(moves));
  skip.target = block_->size() - first;
  (*block_)[first].action = std::move(skip);
  for (size_t place = 0; place < entries.size(); ++place) {
    storage_.seal(kept[place].slot);
    storage_.place(node.outputs[entries[place]], kept[place]);
  }
  storage_.release(item.uses);
}

}  // namespace gyre::core
