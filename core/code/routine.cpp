#include "code/routine.hpp"

#include <algorithm>

namespace gyre::core::code {

void Statement::renameUses(const std::vector<Id>& names) {
  for (Id& argument : args) {
    if (argument != kNoId) argument = names[static_cast<size_t>(argument)];
  }
  for (Pick& pick : picks) pick.source = names[static_cast<size_t>(pick.source)];
}

Id Routine::splatOf(Id id) const {
  const Statement& statement = (*this)[id];
  if (statement.width == 1) return id;
  if (statement.action != Action::assemble) return kNoId;
  const Pick first = statement.picks[0];
  const bool isSame =
      std::all_of(statement.picks.begin(), statement.picks.end(), [&](Pick pick) { return pick == first; });
  return isSame && (*this)[first.source].width == 1 ? first.source : kNoId;
}

const Statement* Routine::constantOf(Id id) const {
  const Id scalar = splatOf(id);
  return scalar != kNoId && (*this)[scalar].action == Action::constant ? &(*this)[scalar] : nullptr;
}

}  // namespace gyre::core::code
