// Seeded random programs on tensors, with nested loops, branches, variables and transforms, and two ways to
// run them: a plain evaluation on the host, trip by trip and lane by lane, and through Gyre.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "graph/attrs.hpp"
#include "random/number.hpp"
#include "runtime/device.hpp"

namespace gyre::random {

/// Sizes, or a place among them.
using Dims = std::vector<int64_t>;

int64_t elementsOf(const Dims& dims);
Dims with(Dims dims, size_t axis, int64_t size);
Dims inserting(Dims dims, size_t axis, int64_t size);
Dims without(Dims dims, size_t axis);

struct Type {
  DType dtype = DType::float64;
  Dims dims;
  bool operator==(const Type&) const = default;
};

/// A tensor of the plain evaluation. Copies share their numbers.
struct Array {
  static Array of(const Type& type, Numbers numbers);
  static Array tabulate(const Type& type, const std::function<Number(const Dims& place)>& entry);

  /// With NumPy's broadcasting: `place` may have more axes, and any index on an axis of size 1.
  size_t offsetOf(const Dims& place) const;
  const Number& operator[](const Dims& place) const { return (*numbers)[offsetOf(place)]; }
  int64_t wholeAt(const Dims& place = {}) const { return static_cast<int64_t>((*this)[place].re.value()); }

  Type type;
  std::shared_ptr<const Numbers> numbers;
};

using Arrays = std::vector<Array>;

/// A value is named by its place in `Program::types`.
using Name = size_t;
using Names = std::vector<Name>;

enum class Kind : uint8_t {
  op,
  constant,
  number,  ///< a bare number
  // Constructs, whose blocks take and give what the Builder's regions do.
  forLoop,    ///< the count, then the state
  whileLoop,  ///< at most `count` trips, while the first block gives true
  scan,       ///< `count` entries of state, then xs of this `length`
  cond,
  vmap,        ///< over `length` lanes; `axes` has one for each operand, then one for each output
  grad,        ///< the result, and its derivative by the first operand along the second
  jvp,         ///< the results, then their derivatives likewise
  jacobian,    ///< as jvp, by way of the whole matrices, in `reverse` mode or not
  transposed,  ///< as grad, by transposing a jvp
  // Each of these gives what its block does, which takes nothing. Only a rule lets derivatives through.
  customJvp,
  customVjp,
  root,
  linearSolve,  ///< it gives the operand, divided by that
  // State and effects. `count` is the variable, or the label.
  read,
  assign,
  assignAdd,
  assignAt,
  recompute,
  snapshot,
  print,
};

struct Statement;

struct Block {
  Names params;
  std::vector<Statement> statements;
  Names results;
};

struct Statement {
  Kind kind = Kind::op;
  Names operands;
  Names outputs;
  std::vector<Block> blocks;

  std::string op;
  core::Attrs attrs;
  std::string tensorSetting;  ///< the setting that the last operand is passed as, if any
  /// The plain evaluation of an op, a constant or a number.
  std::function<Array(const Arrays&)> evaluate;

  size_t count = 0;
  int64_t length = 0;
  std::vector<size_t> axes;
  int checkpoints = 0;
  bool reverse = false;
};

struct Program {
  std::vector<Type> types;
  Block main;
  Arrays inputs;
  Arrays variables;
};

struct Features {
  bool variables = false;
  bool derivatives = false;
  bool lanes = false;
  bool rules = false;    ///< the constructs from `jacobian` to `linearSolve`
  bool indexes = false;  ///< most ops read and write parts of tensors
  /// Wraps the program's body in these constructs, outermost first.
  std::vector<Kind> around;
  int statements = 6;            ///< at most, in each block, apart from those that make operands fit
  bool nestsConditions = false;  ///< each whileLoop that is not in a condition has one in its own
  int width = 0;                 ///< the size of the long axes; zero lets the seed choose
};

Program generate(uint32_t seed, const Features& features);
std::string describe(const Program& program);

struct Expected {
  Arrays values;  ///< the results, then the variables
  std::vector<std::string> printed;
};

/// Throws `Dropped` if rounding could take the program another way, or would swamp its results.
Expected evaluatePlainly(const Program& program);

struct Outcome {
  std::vector<core::Tensor> values;  ///< the results, then the variables
  std::vector<std::string> printed;
  std::string plan;
};

using DevicePtr = std::shared_ptr<const core::Device>;

/// If it `reloads`, the graph is saved and loaded first.
Outcome runOn(const DevicePtr& device, const Program& program, bool reloads = false);

/// Runs the programs of `count` seeds from `first` on each device, and describes the first that differs from
/// its plain evaluation; nothing if none does. Every other one is saved and loaded first. It prints how many
/// programs it dropped and why, and to drop more than a few is a failure too.
std::string firstFailure(const std::vector<DevicePtr>& devices, const Features& features, uint32_t first,
                         uint32_t count);

}  // namespace gyre::random
