// The public ops. Each is composed from primitives, and found by name by the bindings and the file.
#pragma once

#include <string_view>
#include <vector>

#include "emit/term.hpp"
#include "graph/attrs.hpp"
#include "graph/op.hpp"

namespace gyre::core {

struct Parameter {
  enum class Kind : uint8_t {
    operand,       ///< a tensor, in Call::operands
    operands,      ///< a list of one or more tensors: all of Call::operands
    tensor,        ///< a setting that is a number or a run-time tensor
    textOrTensor,  ///< a setting such as `window`
    size,          ///< a whole number, or a scalar computed from `dim` and constants
    sizes,         ///< one of those, or a list of them; bindings flatten nested lists
    scalar,        ///< any real number that is known once the sizes are, such as `arange`'s step
    integer,
    integers,  ///< one, or a list
    flag,
    text,
    dtype,
  };
  enum class Use : uint8_t {
    required,  ///< positional
    optional,  ///< positional, and may be left out; an operand may not
    option,    ///< in the last object
  };

  const char* name;
  Kind kind;
  Use use = Use::required;
};

/// One call of a public op. Its settings fit its parameters, and hold numbers in place of sizes.
struct Arguments {
  Emitter& emitter;
  Terms operands;
  const Attrs& attrs;

  /// A `tensor` or `textOrTensor` setting: a weak constant for a number, nothing if it is absent or text.
  Term tensor(std::string_view name) const;
  /// The run-time tensors among the settings.
  std::vector<std::pair<std::string_view, Term>> tensors;
};

struct Composite : Op {
  std::vector<Parameter> parameters;
  /// Checks, promotes and emits primitives. It runs when the op is recorded, with sizes that may be open, to
  /// find the result's type, and again with none open. Both must agree on type, weakness and known sizes.
  Term (*expand)(const Arguments& arguments) = nullptr;
  /// The result depends on the operands' shapes alone, and so may serve as a size: `dim`.
  bool readsShapesOnly = false;
};

/// Null if there is none. Names are as in JavaScript, such as `floorDiv` and `random.uniform`.
const Composite* findComposite(std::string_view name);
const std::vector<const Composite*>& allComposites();
/// For table-driven tests.
const std::vector<const Primitive*>& allPrimitives();

}  // namespace gyre::core
