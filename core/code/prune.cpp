#include "code/prune.hpp"

namespace gyre::core::code {
namespace {

std::vector<bool> neededAmong(const Routine& draft, const std::vector<Id>& order) {
  // What a statement needs besides its arguments: the block around it, and for a block its other marks.
  std::vector<std::array<Id, 2>> around(draft.statements.size(), {kNoId, kNoId});
  std::vector<std::vector<Id>> sets(draft.locals.size());
  std::vector<Id> open{kNoId}, pending;
  for (const Id id : order) {
    const Action action = draft[id].action;
    around[static_cast<size_t>(id)][0] = open.back();
    if (action == Action::loop || action == Action::when) open.push_back(id);
    if (action == Action::otherwise) open.back() = id;
    if (action == Action::end) {
      const Id last = open.back();
      const bool isSecondSide = draft[last].action == Action::otherwise;
      around[static_cast<size_t>(isSecondSide ? around[static_cast<size_t>(last)][0] : last)][1] = id;
      if (isSecondSide) around[static_cast<size_t>(id)][0] = kNoId;
      open.pop_back();
    }
    if (action == Action::set) sets[static_cast<size_t>(draft[id].subject)].push_back(id);
    if (action == Action::store || (action >= Action::check && action <= Action::leave))
      pending.push_back(id);
  }

  std::vector<bool> needed(draft.statements.size());
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    if (id == kNoId || needed[static_cast<size_t>(id)]) continue;
    needed[static_cast<size_t>(id)] = true;
    draft[id].forEachUse([&](Id use) { pending.push_back(use); });
    for (const Id mark : around[static_cast<size_t>(id)]) pending.push_back(mark);
    if (draft[id].action != Action::get) continue;
    for (const Id set : std::exchange(sets[static_cast<size_t>(draft[id].subject)], {}))
      pending.push_back(set);
  }
  return needed;
}

}  // namespace

Routine pruned(Routine draft, const std::vector<Id>& order) {
  const std::vector<bool> needed = neededAmong(draft, order);
  std::vector<Id> renamed(draft.statements.size(), kNoId), localNames(draft.locals.size(), kNoId), open;
  Routine routine;
  for (const Id id : order) {
    if (!needed[static_cast<size_t>(id)]) continue;
    const Id place = renamed[static_cast<size_t>(id)] = routine.size();
    Statement& statement =
        routine.statements.emplace_back(std::move(draft.statements[static_cast<size_t>(id)]));
    statement.renameUses(renamed);

    const Action action = statement.action;
    if (action == Action::get || action == Action::set) {
      Id& name = localNames[static_cast<size_t>(statement.subject)];
      if (name == kNoId) {
        name = static_cast<Id>(routine.locals.size());
        routine.locals.push_back({statement.kind, statement.width});
      }
      statement.subject = name;
    }
    if (action == Action::otherwise || action == Action::end) {
      routine.statements[static_cast<size_t>(open.back())].subject = place;
      open.pop_back();
    }
    if (action >= Action::loop && action <= Action::otherwise) open.push_back(place);
  }
  return routine;
}

}  // namespace gyre::core::code
