// The Builder's rewrites. None of them changes a bit of any result, a NaN's payload aside.
#include <algorithm>
#include <cmath>

#include "code/builder.hpp"

namespace gyre::core::code {
namespace {

bool holds(Range outer, Range inner) { return outer.low <= inner.low && inner.high <= outer.high; }
Range hull(Range a, Range b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }
bool isExactly(Range range, double value) { return range.low == value && range.high == value; }

/// As if nothing wrapped. `all` is for what cannot be bounded.
Range rangeAfter(Opcode opcode, Range a, Range b, Range c, Range all) {
  const auto truth = [](bool surely, bool never) { return Range{surely ? 1.0 : 0.0, never ? 0.0 : 1.0}; };
  const bool dividesByKnown = b.low == b.high && b.low > 0;
  switch (opcode) {
    case Opcode::cast:
    case Opcode::bitcast:
      return a;
    case Opcode::select:
      return hull(b, c);
    case Opcode::add:
      return {a.low + b.low, a.high + b.high};
    case Opcode::sub:
      return {a.low - b.high, a.high - b.low};
    case Opcode::mul:
      return {std::min({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high}),
              std::max({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high})};
    case Opcode::minimum:
      return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Opcode::maximum:
      return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Opcode::floorDiv:
      return dividesByKnown ? Range{std::floor(a.low / b.low), std::floor(a.high / b.low)} : all;
    case Opcode::mod:
      return dividesByKnown ? Range{0, b.low - 1} : all;
    case Opcode::less:
      return truth(a.high < b.low, a.low >= b.high);
    case Opcode::lessEqual:
      return truth(a.high <= b.low, a.low > b.high);
    case Opcode::equal:
      return truth(isExactly(a, b.low) && b.low == b.high, a.high < b.low || b.high < a.low);
    case Opcode::notEqual:
      return truth(a.high < b.low || b.high < a.low, isExactly(a, b.low) && b.low == b.high);
    case Opcode::bitAnd:
      return a.low >= 0 && b.low >= 0 ? Range{0, std::min(a.high, b.high)} : all;
    default:
      return all;
  }
}

}  // namespace

Range rangeOf(Kind kind) {
  if (kind == Kind::boolean) return {0, 1};
  if (kind == Kind::int32) return {INT32_MIN, INT32_MAX};
  return kind == Kind::uint32 ? Range{0, UINT32_MAX} : Range{-0x1p52, 0x1p52};
}

Id Builder::simplify(Statement& statement, Range& range) {
  auto& [a, b, c] = statement.args;
  if (statement.action == Action::constant) range = {statement.value(), statement.value()};
  if (statement.action == Action::assemble) {
    range = rangeOf(statement.picks[0].source);
    statement.forEachUse([&](Id source) { range = hull(range, rangeOf(source)); });
    return simplifyAssembly(statement);
  }
  if (statement.action == Action::any) return draft_.splatOf(a);
  if (statement.action == Action::check) return isExactly(rangeOf(a), 1) ? a : kNoId;
  if (statement.action != Action::compute) return kNoId;

  const Opcode opcode = statement.opcode;
  if (opcode == Opcode::select) {
    if (b == c || isExactly(rangeOf(a), 1)) return b;
    if (isExactly(rangeOf(a), 0)) return c;
  }
  // A constant goes second.
  const bool commutes =
      opcode == Opcode::add || opcode == Opcode::mul || opcode == Opcode::bitAnd || opcode == Opcode::bitOr;
  if (commutes &&
      std::pair(draft_.constantOf(b) != nullptr, b) < std::pair(draft_.constantOf(a) != nullptr, a))
    std::swap(a, b);

  if (isFloat(statement.kind)) return simplifyFloats(statement);
  return isFloat(draft_[a].kind) ? kNoId : simplifyIntegers(statement, range);
}

Id Builder::simplifyIntegers(const Statement& statement, Range& range) {
  const auto [a, b, c] = statement.args;
  const Opcode opcode = statement.opcode;
  const Range all = range, first = rangeOf(a), second = b == kNoId ? all : rangeOf(b);
  const Range result = rangeAfter(opcode, first, second, c == kNoId ? all : rangeOf(c), all);
  if (holds(all, result)) range = result;
  if (range.low == range.high) return splat(constant(statement.kind, range.low), statement.width);

  const bool isBool = statement.kind == Kind::boolean;
  switch (opcode) {
    case Opcode::add:
      if (const Statement inner = draft_[a]; inner.opcode == Opcode::add && statement.kind == Kind::address &&
                                             draft_.constantOf(b) && draft_.constantOf(inner.args[1])) {
        return op(Opcode::add, inner.args[0], op(Opcode::add, inner.args[1], b));
      }
      [[fallthrough]];
    case Opcode::sub:
      return isExactly(second, 0) ? a : kNoId;
    case Opcode::mul:
    case Opcode::floorDiv:
      return isExactly(second, 1) ? a : kNoId;
    case Opcode::mod:
      if (first.low >= 0 && first.high < second.low) return a;
      // A loop's own index has no sign to mind, and soon leaves the first period for good.
      if (statement.kind == Kind::int32 && statement.width == 1 && first.low >= 0 &&
          second.low == second.high && second.low > 0 && first.high >= 4 * second.low) {
        const Id periods = op(Opcode::floorDiv, cast(a, Kind::uint32), cast(b, Kind::uint32));
        const Id rest = op(Opcode::sub, a, op(Opcode::mul, cast(periods, Kind::int32), b));
        if (draft_.constantOf(rest) == nullptr) assume(rest, range);
        return rest;
      }
      return kNoId;
    case Opcode::minimum:
      return first.high <= second.low ? a : (second.high <= first.low ? b : kNoId);
    case Opcode::maximum:
      return first.high <= second.low ? b : (second.high <= first.low ? a : kNoId);
    case Opcode::bitAnd:
      return a == b || (isBool && isExactly(second, 1)) ? a : kNoId;
    case Opcode::bitOr:
      return a == b || isExactly(second, 0) ? a : (isBool && isExactly(second, 1) ? b : kNoId);
    case Opcode::bitNot:
      if (isBool && first.low == first.high) return splat(like(a, 1 - first.low), statement.width);
      return draft_[a].opcode == Opcode::bitNot ? draft_[a].args[0] : kNoId;
    default:
      return kNoId;
  }
}

// The gradient of a slice adds zeros. Adding +0 only turns -0 into +0, so it can be done once, last.
Id Builder::simplifyFloats(const Statement& statement) {
  const auto [a, b, c] = statement.args;
  const auto isNumber = [&](Id id, double value) {
    const Statement* known = draft_.constantOf(id);
    return known != nullptr && known->number == std::bit_cast<int64_t>(value);
  };
  const auto addsZero = [&](Id id) {
    return draft_[id].opcode == Opcode::add && isNumber(draft_[id].args[1], 0);
  };

  if (statement.opcode == Opcode::mul) return isNumber(b, 1) ? a : kNoId;
  if (statement.opcode != Opcode::add) return kNoId;
  if (isNumber(b, -0.0) || (isNumber(b, 0) && (addsZero(a) || a == b))) return a;
  for (const auto& [sum, other] : {std::pair(a, b), std::pair(b, a)}) {
    if (!addsZero(sum)) continue;
    const std::array<Id, 3> parts = draft_[sum].args;
    return op(Opcode::add, op(Opcode::add, parts[0], other), parts[1]);
  }
  return kNoId;
}

Id Builder::simplifyAssembly(Statement& statement) {
  const auto wholeSource = [&] {
    const Id source = statement.picks[0].source;
    return draft_[source].width == statement.width && statement.picks == picksOf(source, 0, statement.width)
               ? source
               : kNoId;
  };
  if (const Id source = wholeSource(); source != kNoId) return source;
  for (Pick& pick : statement.picks) {
    const Statement& source = draft_[pick.source];
    if (source.action == Action::assemble) pick = source.picks[static_cast<size_t>(pick.element)];
  }
  return wholeSource();
}

}  // namespace gyre::core::code
