#include "plan/arena.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace gyre::core {
namespace {

/// Step `i` is at time `i + 1`. Inputs are there at time 0, and outputs after the last step.
struct Lifetime {
  size_t first = SIZE_MAX;
  size_t last = 0;

  void include(size_t time) {
    first = std::min(first, time);
    last = std::max(last, time);
  }
  bool isUsed() const { return first != SIZE_MAX; }
};

std::vector<Address> addressesOf(const Plan& plan, const Step& step) {
  std::vector<Address> addresses;
  const auto add = [&](const std::optional<Address>& address) {
    if (address) addresses.push_back(*address);
  };
  if (const auto* task = std::get_if<Task>(&step.action)) {
    addresses = task->inputs;
    addresses.insert(addresses.end(), task->outputs.begin(), task->outputs.end());
    add(task->lanes);
    add(task->totalTrips);
  } else if (const auto* begin = std::get_if<LoopBegin>(&step.action)) {
    add(begin->limit);
    add(begin->counter);
  } else if (const auto* end = std::get_if<LoopEnd>(&step.action)) {
    const auto& loop = std::get<LoopBegin>(plan.steps[end->begin].action);
    for (const auto& address : {std::optional(loop.limit), loop.counter, loop.go}) add(address);
  } else if (const auto* jump = std::get_if<Jump>(&step.action)) {
    add(jump->unless);
  } else if (const auto* skip = std::get_if<SkipIfSame>(&step.action)) {
    addresses = skip->keys;
  } else {
    addresses = {{std::get<Swap>(step.action).first}, {std::get<Swap>(step.action).second}};
  }
  return addresses;
}

/// Slots that trade addresses must each stay reserved for as long as any of them is needed.
void joinSwapped(const Plan& plan, std::vector<Lifetime>& lifetimes) {
  std::vector<uint32_t> leaders(lifetimes.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leaderOf = [&](uint32_t slot) {
    while (leaders[slot] != slot) slot = leaders[slot] = leaders[leaders[slot]];
    return slot;
  };
  for (const Step& step : plan.steps) {
    const auto* swap = std::get_if<Swap>(&step.action);
    if (swap == nullptr) continue;
    const uint32_t leader = leaderOf(swap->first);
    const uint32_t other = leaderOf(swap->second);
    lifetimes[leader].include(lifetimes[other].first);
    lifetimes[leader].include(lifetimes[other].last);
    leaders[other] = leader;
  }
  for (uint32_t slot = 0; slot < lifetimes.size(); ++slot) lifetimes[slot] = lifetimes[leaderOf(slot)];
}

/// What is there before a loop and is used in it is needed on every trip.
void extendOverLoops(const Plan& plan, std::vector<Lifetime>& lifetimes) {
  // For each time, that of the LoopBegin of the innermost loop around it, or 0.
  std::vector<size_t> loopAround(plan.steps.size() + 2, 0);
  size_t current = 0;
  for (size_t time = 1; time <= plan.steps.size(); ++time) {
    const auto& action = plan.steps[time - 1].action;
    loopAround[time] = current;
    if (std::holds_alternative<LoopBegin>(action)) current = time;
    if (std::holds_alternative<LoopEnd>(action)) current = loopAround[current];
  }
  for (Lifetime& lifetime : lifetimes) {
    if (!lifetime.isUsed()) continue;
    for (size_t loop = loopAround[lifetime.last]; loop != 0 && loop >= lifetime.first;
         loop = loopAround[loop]) {
      lifetime.last = std::get<LoopBegin>(plan.steps[loop - 1].action).end + 1;
    }
  }
}

std::vector<Lifetime> lifetimesOf(const Plan& plan, const std::vector<bool>& lasting) {
  std::vector<Lifetime> lifetimes(plan.slots.size());
  const size_t end = plan.steps.size() + 1;
  for (size_t index = 0; index < plan.steps.size(); ++index) {
    for (const Address& address : addressesOf(plan, plan.steps[index]))
      lifetimes[address.slot].include(index + 1);
  }
  for (const Port& input : plan.inputs) lifetimes[input.address.slot].include(0);
  for (const Port& output : plan.outputs) lifetimes[output.address.slot].include(end);
  for (size_t slot = 0; slot < lasting.size(); ++slot) {
    if (lasting[slot]) lifetimes[slot] = {0, end};
  }
  joinSwapped(plan, lifetimes);
  extendOverLoops(plan, lifetimes);
  return lifetimes;
}

/// First fit, with neighbouring gaps merged.
class Arena {
 public:
  uint64_t size() const { return size_; }

  uint64_t take(uint64_t bytes) {
    for (auto gap = gaps_.begin(); gap != gaps_.end(); ++gap) {
      const auto [offset, length] = *gap;
      if (length < bytes && offset + length != size_) continue;
      gaps_.erase(gap);
      if (length > bytes) gaps_.emplace(offset + bytes, length - bytes);
      size_ = std::max(size_, offset + bytes);
      return offset;
    }
    size_ += bytes;
    return size_ - bytes;
  }

  void giveBack(uint64_t offset, uint64_t bytes) {
    auto next = gaps_.lower_bound(offset);
    if (next != gaps_.end() && next->first == offset + bytes) {
      bytes += next->second;
      next = gaps_.erase(next);
    }
    if (next != gaps_.begin() && std::prev(next)->first + std::prev(next)->second == offset) {
      std::prev(next)->second += bytes;
    } else {
      gaps_.emplace(offset, bytes);
    }
  }

 private:
  uint64_t size_ = 0;
  std::map<uint64_t, uint64_t> gaps_;
};

/// Large slots are staggered, as buffers a multiple of 4 KiB apart compete for the same cache sets.
uint64_t reservedBytes(const Slot& slot) {
  constexpr uint64_t kLine = Buffer::kAlignment;
  constexpr uint64_t kSmallestStaggered = 4096;
  constexpr uint64_t kStaggerLines = 5;
  const uint64_t lines = std::max<uint64_t>(1, (slot.bytes + kLine - 1) / kLine);
  return (lines + (slot.bytes >= kSmallestStaggered ? kStaggerLines : 0)) * kLine;
}

}  // namespace

void layOutArena(Plan& plan, const std::vector<bool>& lasting) {
  const std::vector<Lifetime> lifetimes = lifetimesOf(plan, lasting);
  std::vector<std::vector<Slot*>> starting(plan.steps.size() + 2);
  std::vector<std::vector<Slot*>> ending(starting.size());
  for (size_t slot = 0; slot < plan.slots.size(); ++slot) {
    if (plan.slots[slot].kind != Slot::Kind::arena || !lifetimes[slot].isUsed()) continue;
    starting[lifetimes[slot].first].push_back(&plan.slots[slot]);
    ending[lifetimes[slot].last].push_back(&plan.slots[slot]);
  }
  Arena arena;
  for (size_t time = 0; time < starting.size(); ++time) {
    for (Slot* slot : starting[time]) slot->offset = arena.take(reservedBytes(*slot));
    for (const Slot* slot : ending[time]) arena.giveBack(slot->offset, reservedBytes(*slot));
  }
  plan.arenaBytes = arena.size();
}

}  // namespace gyre::core
