#include "base/error.hpp"
#include "code/routine.hpp"

namespace gyre::core::code {
namespace {

bool hasRightArguments(const Routine& routine, const Statement& statement) {
  const auto [a, b, c] = statement.args;
  const auto is = [&](Id id, Kind kind, int32_t width) {
    return id != kNoId && routine[id].kind == kind && routine[id].width == width;
  };
  const auto isAlike = [&](Id id) { return is(id, statement.kind, statement.width); };
  const auto isAlikeOrAbsent = [&](Id id) { return id == kNoId || isAlike(id); };
  const int32_t width = statement.width;
  if (width < 1 || (statement.kind == Kind::address && width != 1)) return false;
  if (statement.accessesMemory() &&
      (!is(a, Kind::address, 1) || statement.number < 0 || statement.stride <= 0))
    return false;

  switch (statement.action) {
    case Action::compute:
      if (statement.opcode == Opcode::select) return is(a, Kind::boolean, width) && isAlike(b) && isAlike(c);
      if (statement.opcode == Opcode::cast || statement.opcode == Opcode::bitcast)
        return routine[a].width == width;
      if (isComparison(statement.opcode)) return routine[a].width == width && is(b, routine[a].kind, width);
      if (isShift(statement.opcode)) return isAlike(a) && is(b, Kind::uint32, width);
      return isAlike(a) && isAlikeOrAbsent(b) && c == kNoId &&
             (width <= kMostWidth || !isFunction(statement.opcode));
    case Action::mulAdd:
      return isFloat(statement.kind) && isAlike(a) && isAlike(b) && isAlike(c);
    case Action::assemble:
      for (const auto& [source, element] : statement.picks) {
        if (routine[source].kind != statement.kind || element < 0 || element >= routine[source].width)
          return false;
      }
      return statement.picks.size() == static_cast<size_t>(width);
    case Action::any:
      return routine[a].kind == Kind::boolean;
    case Action::gather:
      return is(b, Kind::int32, width);
    case Action::store:
      return isAlike(b);
    case Action::get:
    case Action::set: {
      const Local& local = routine.locals.at(static_cast<size_t>(statement.subject));
      return local.kind == statement.kind && local.width == width && isAlikeOrAbsent(a);
    }
    case Action::check:
      return isAlike(a) && width <= kMostWidth && (b == kNoId || routine[b].width == width);
    case Action::call:
      return isAlike(a) && isAlike(b);
    case Action::when:
      return is(a, Kind::boolean, 1);
    case Action::end:
      return a == kNoId || is(a, Kind::boolean, 1);
    default:
      return true;
  }
}

}  // namespace

void verify(const Routine& routine) {
  // A value is in scope up to the statement that closes its block.
  std::vector<Id> scopeEnds, open{routine.size()};
  for (Id id = 0; id < routine.size(); ++id) {
    const Statement& statement = routine[id];
    bool isRight = (statement.action >= Action::otherwise) == (open.back() == id);
    statement.forEachUse([&](Id use) {
      isRight = isRight && use >= 0 && use < id && routine[use].givesValue() &&
                id <= scopeEnds[static_cast<size_t>(use)];
    });
    if (!isRight || !hasRightArguments(routine, statement))
      failInternally("statement ", id, " of a generated routine is malformed");
    if (statement.action >= Action::otherwise) open.pop_back();
    if (statement.action >= Action::loop && statement.action != Action::end)
      open.push_back(statement.subject);
    scopeEnds.push_back(open.back());
  }
  if (open.size() != 1) failInternally("a block of a generated routine does not end");
}

}  // namespace gyre::core::code
