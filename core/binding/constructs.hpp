// Loops, switches and vmaps as programs write them. Some of their arguments go round the construct and not
// through it, so the Builder sees only the others.
#pragma once

#include "record/builder.hpp"

namespace gyre::core {

using Sources = std::vector<Source>;

/// What a loop starts from. The loop carries the values. A variable is passed by reference: it keeps its
/// place in every list that the functions below give, and the body must return it there.
struct InitialState {
  Sources entries;
  Paths paths;  ///< one for each entry
};

/// Gives the condition's state.
Sources beginWhile(Builder& builder, const InitialState& state, Attrs settings);
/// Ends the condition of a whileLoop, and gives the body's state.
Sources beginWhileBody(Builder& builder, const InitialState& state, Value pred);
/// Gives the index, then the state.
Sources beginFor(Builder& builder, const InitialState& state, Value count, Attrs settings);
/// Gives the state, then one row of each of `xs`.
Sources beginScan(Builder& builder, const InitialState& state, const Values& xs, const Paths& xsPaths,
                  Attrs settings);

/// Takes the next state, then any rows, and gives one output for each. A variable in a place that began with
/// a value is read. `op` begins the messages. After a failure the caller must abandon the loop.
Sources endLoop(Builder& builder, std::string_view op, const InitialState& state, const Sources& results);

/// A `switchCase` is a balanced tree of conds. Its branches are recorded in order, each between these two.
void beginCase(Builder& builder, Value index, size_t count, size_t branch);
/// After the last branch it gives the outputs. After a failure the caller must abandon the whole.
Values endCase(Builder& builder, size_t count, size_t branch, Values results, const Paths& paths = {});
/// How many of the innermost conds `endCase` ends a side of.
size_t condsEndedByCase(size_t count, size_t branch);

/// Gives one lane's share of each argument. An argument with no axis is the same for all lanes.
Values beginVmap(Builder& builder, const Values& arguments, const std::vector<std::optional<int>>& axes,
                 const Paths& paths, Attrs settings = {});

}  // namespace gyre::core
