// Planning of loops, branches and memos. Each entry of a loop's state, and each output of the others, has one
// slot, which its values are made in where they can be and moved to where they cannot.
#include <algorithm>

#include "base/lists.hpp"
#include "plan/planner.hpp"

namespace gyre::core {

// Releases the initial state and puts it in place. An initial value that dies here gives its slot.
std::vector<Location> Planner::chooseHomes(const Node& loop, const std::vector<size_t>& entries) {
  std::vector<std::optional<uint32_t>> preferred;
  for (const size_t entry : entries) preferred.push_back(storage_.preferredSlot(loop.outputs[entry]));
  storage_.release(part(loop.operands, 1));
  std::vector<Location> homes;
  std::unordered_set<uint32_t> homeSlots;
  for (size_t place = 0; place < entries.size(); ++place) {
    const Location source = storage_.locate(loop.operands[entries[place]]);
    if (storage_.isReusable(source) && !homeSlots.contains(source.slot)) {
      homes.push_back(Location::packed(source.type, source.slot));
    } else {
      homes.push_back(preferred[place] ? Location::packed(source.type, *preferred[place])
                                       : storage_.allocate(source.type));
      copy(source, homes.back());
    }
    homeSlots.insert(homes.back().slot);
  }
  return homes;
}

void Planner::planLoop(const Item& item) {
  const Node& node = *item.nodes[0];
  const Region& body = graph_.regions[node.regions[0]];
  const std::vector<size_t> entries = live_.neededEntries(node);
  const Values results = pick(body.results, joined({0}, entries));
  const std::vector<Item> items = enter(node.regions[0], results);

  // The limit and the captures stay held for all the trips.
  const std::vector<Location> homes = chooseHomes(node, entries);
  for (size_t place = 0; place < entries.size(); ++place) {
    storage_.place(body.params[entries[place]], homes[place]);
    preferSlot(body.results[entries[place]], node.regions[0], homes[place].slot);
  }

  LoopBegin begin{storage_.locate(node.operands[0]).address(), {}, {}, node.attrs.flag("bounded")};
  std::optional<Location> counter;
  if (live_.needs(body.params[0]) || live_.needs(node.outputs[0])) {
    counter = storage_.allocate(graph_.type(body.params[0]));
    storage_.seal(counter->slot);
    storage_.place(body.params[0], *counter);
    begin.counter = counter->address();
  }
  const size_t first = block_->size();
  addStep(begin, {node.origin});
  ++loopDepth_;
  planItems(items);

  std::vector<Move> moves;
  for (size_t place = 0; place < entries.size(); ++place) {
    moves.push_back({homes[place].slot, storage_.locate(results[place + 1])});
  }
  Location go = storage_.locate(results[0]);
  if (storage_.uniformValue(go).value_or(0) == 0.0) {
    // The flag is read after the moves, so it must lie where they leave it alone.
    const auto holdsFlag = [&](const Location& home) { return home.slot == go.slot; };
    if (std::any_of(homes.begin(), homes.end(), holdsFlag) || !storage_.fillsSlot(go)) {
      const Location source = std::exchange(go, storage_.allocate(go.type));
      copy(source, go);
    }
    begin.go = go.address();
  }
  storage_.release(results);
  moveAll(std::move(moves));
  --loopDepth_;
  begin.end = block_->size() - first;
  (*block_)[first].action = begin;
  addStep(LoopEnd{begin.end}, {node.origin});

  storage_.hold(part(node.operands, 1));
  storage_.release(item.uses);
  if (counter) storage_.place(node.outputs[0], *counter);
  for (size_t place = 0; place < entries.size(); ++place)
    storage_.place(node.outputs[entries[place]], homes[place]);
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
  const std::vector<size_t> entries = live_.neededEntries(node);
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
  const std::vector<size_t> entries = live_.neededEntries(node);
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
  addStep(skip, {"recompute"});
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
