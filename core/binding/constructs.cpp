#include "binding/constructs.hpp"

#include "base/error.hpp"
#include "base/lists.hpp"
#include "record/type_rules.hpp"

namespace gyre::core {
namespace {

bool isVariable(const Source& source) { return std::holds_alternative<VariablePtr>(source); }

/// The part of a state that the loop carries.
struct Carried {
  explicit Carried(const InitialState& state) {
    for (size_t place = 0; place < state.entries.size(); ++place) {
      if (isVariable(state.entries[place])) continue;
      values.push_back(std::get<Value>(state.entries[place]));
      paths.push_back(state.paths[place]);
    }
  }

  Values values;
  Paths paths;
};

/// Puts the state's variables back among `values`, of which the state's own start at `first`.
Sources withVariables(const InitialState& state, const Values& values, size_t first = 0) {
  auto next = values.begin() + static_cast<std::ptrdiff_t>(first);
  Sources all(values.begin(), next);
  for (const Source& entry : state.entries) all.push_back(isVariable(entry) ? entry : Source(*next++));
  while (next != values.end()) all.emplace_back(*next++);
  return all;
}

Values beginConstruct(Builder& builder, OpKind kind, Values operands, const Paths& paths, Attrs settings) {
  setPaths(settings, paths);
  return builder.begin({&structuralOp(kind), std::move(operands), std::move(settings)});
}

constexpr size_t kMostCases = 10000;

/// A cond that parts the cases from `first` on into those before `middle` and the rest.
struct Fork {
  size_t first, middle;
};

/// Those around one case, outermost first.
std::vector<Fork> forksAround(size_t count, size_t branch) {
  if (count > kMostCases)
    fail(ErrorCode::limit, "switchCase: it takes at most ", kMostCases, " branches, not ", count);
  if (branch >= count) fail(ErrorCode::value, "switchCase: there is no branch ", branch, " among ", count);
  std::vector<Fork> forks;
  for (size_t first = 0, end = count; end - first > 1;) {
    const size_t middle = forks.emplace_back(Fork{first, (first + end) / 2}).middle;
    (branch < middle ? end : first) = middle;
  }
  return forks;
}

}  // namespace

Sources beginWhile(Builder& builder, const InitialState& state, Attrs settings) {
  const Carried carried(state);
  return withVariables(
      state, beginConstruct(builder, OpKind::whileLoop, carried.values, carried.paths, std::move(settings)));
}

Sources beginWhileBody(Builder& builder, const InitialState& state, Value pred) {
  return withVariables(state, builder.next({pred}));
}

Sources beginFor(Builder& builder, const InitialState& state, Value count, Attrs settings) {
  const Carried carried(state);
  const Values params = beginConstruct(builder, OpKind::forLoop, joined({count}, carried.values),
                                       carried.paths, std::move(settings));
  return withVariables(state, params, 1);
}

Sources beginScan(Builder& builder, const InitialState& state, const Values& xs, const Paths& xsPaths,
                  Attrs settings) {
  const Carried carried(state);
  settings.setInteger("states", static_cast<int64_t>(carried.values.size()));
  return withVariables(state, beginConstruct(builder, OpKind::scan, joined(carried.values, xs),
                                             joined(carried.paths, xsPaths), std::move(settings)));
}

Sources endLoop(Builder& builder, std::string_view op, const InitialState& state, const Sources& results) {
  const Sources& initial = state.entries;
  if (results.size() < initial.size()) {
    fail(ErrorCode::shape, op, ": the state has ", initial.size(), " tensors, but the body returns ",
         results.size());
  }
  Values values;
  for (size_t place = 0; place < results.size(); ++place) {
    const auto* variable = std::get_if<VariablePtr>(&results[place]);
    if (place >= initial.size() || !isVariable(initial[place])) {
      values.push_back(variable != nullptr ? builder.read(*variable) : std::get<Value>(results[place]));
    } else if (variable == nullptr || *variable != std::get<VariablePtr>(initial[place])) {
      fail(ErrorCode::type, op, ": ", state.paths[place],
           " is a variable, passed by reference, so the body must return that same variable there.",
           " Change it with assign(), or start from v.read() to carry its value");
    }
  }
  return withVariables(state, builder.end(std::move(values)));
}

void beginCase(Builder& builder, Value index, size_t count, size_t branch) {
  const std::vector<Fork> forks = forksAround(count, branch);
  const Value chosen =
      builder.apply("switchCase", {index}, Attrs().setInteger("count", static_cast<int64_t>(count)));
  for (const auto& [first, middle] : forks) {
    if (first != branch) continue;
    const Value isEarlier = builder.apply("less", {chosen, builder.number(static_cast<double>(middle))});
    builder.begin(
        {&structuralOp(OpKind::cond), {isEarlier}, Attrs().setInteger("case", static_cast<int64_t>(middle))});
  }
}

Values endCase(Builder& builder, size_t count, size_t branch, Values results, const Paths& paths) {
  for (std::vector<Fork> forks = forksAround(count, branch); !forks.empty(); forks.pop_back()) {
    if (branch < forks.back().middle) return builder.next(std::move(results));
    results = builder.end(std::move(results), paths);
  }
  return results;
}

size_t condsEndedByCase(size_t count, size_t branch) {
  size_t ended = 0;
  for (const Fork& fork : forksAround(count, branch)) ended = branch < fork.middle ? 1 : ended + 1;
  return ended;
}

Values beginVmap(Builder& builder, const Values& arguments, const std::vector<std::optional<int>>& axes,
                 const Paths& paths, Attrs settings) {
  std::vector<size_t> mapped;
  std::vector<int> inAxes;
  for (size_t place = 0; place < arguments.size(); ++place) {
    const std::optional<int>& axis = axes[place];
    if (!axis) continue;
    mapped.push_back(place);
    inAxes.push_back(*axis);
  }
  settings.setIntegers("inAxes", inAxes);
  const Values params =
      beginConstruct(builder, OpKind::map, pick(arguments, mapped), pick(paths, mapped), std::move(settings));
  Values lane = arguments;
  for (size_t index = 0; index < mapped.size(); ++index) lane[mapped[index]] = params[index];
  return lane;
}

}  // namespace gyre::core
