#include "base/error.hpp"
#include "code/routine.hpp"

namespace gyre::core::code {
namespace {

/// The word at this place in a list.
std::string_view wordAt(std::string_view words, size_t place) {
  for (; place > 0; --place) words.remove_prefix(words.find(' ') + 1);
  return words.substr(0, words.find(' '));
}

// Each is in the order of its enumerators.
constexpr std::string_view kKindWords = "bool i32 u32 f32 f64 address";
constexpr std::string_view kActionWords =
    "constant parameter base compute mulAdd assemble any load gather store get set check call leave loop "
    "when "
    "otherwise end";
constexpr std::string_view kOpcodeWords =
    "load constant cast bitcast select add sub mul neg abs minimum maximum floorDiv mod pow div sqrt floor "
    "ceil "
    "round copySign hypot exp expm1 log log1p log2 log10 sin cos tan asin acos atan atan2 sinh cosh tanh "
    "equal "
    "notEqual less lessEqual and or xor not shiftLeft shiftRight";

/// Evenly spaced elements of one source are written as `v3[0:4:1]`: the first, their number and the step.
std::string describePicks(const std::vector<Pick>& picks) {
  std::string result;
  for (size_t first = 0, last = 1; first < picks.size(); first = last++) {
    const auto continues = [&] { return last < picks.size() && picks[last].source == picks[first].source; };
    const int32_t step = continues() ? picks[last].element - picks[first].element : 0;
    while (continues() && picks[last].element - picks[last - 1].element == step) ++last;
    result += text(" v", picks[first].source, "[", picks[first].element,
                   last - first > 1 ? text(":", last - first, ":", step) : "", "]");
  }
  return result;
}

std::string describeDetails(const Statement& statement) {
  if (statement.accessesMemory()) {
    const bool isPacked = statement.stride == bytesOf(statement.kind);
    return text(" + ", statement.number, isPacked ? "" : text(", stride ", statement.stride));
  }
  if (statement.action == Action::constant) return text(" ", statement.value());
  if (statement.action == Action::call)
    return text(", service ", statement.subject, " for ", statement.number);
  if (statement.action == Action::check || statement.action == Action::leave)
    return text(" #", statement.number);
  if (statement.action == Action::get || statement.action == Action::set)
    return text(" l", statement.subject);
  if (statement.action <= Action::base) return text(" ", statement.subject);
  return describePicks(statement.picks);
}

}  // namespace

std::string print(const Routine& routine, const std::string& indent) {
  std::string result;
  size_t depth = 0;
  for (Id id = 0; id < routine.size(); ++id) {
    const Statement& statement = routine[id];
    const Action action = statement.action;
    if (action >= Action::otherwise) --depth;
    result += indent + std::string(2 * depth, ' ');
    if (statement.givesValue()) {
      result += text("v", id, ": ", wordAt(kKindWords, static_cast<size_t>(statement.kind)),
                     statement.width == 1 ? "" : text("x", statement.width), " = ");
    }
    result += action == Action::compute ? wordAt(kOpcodeWords, static_cast<size_t>(statement.opcode))
                                        : wordAt(kActionWords, static_cast<size_t>(action));
    for (const Id argument : statement.args) result += argument == kNoId ? "" : text(" v", argument);
    result += describeDetails(statement) + '\n';
    if (action >= Action::loop && action != Action::end) ++depth;
  }
  return result;
}

}  // namespace gyre::core::code
