// Seeded random programs of nested loops, branches, variables and transforms, with two ways to run them: a
// plain evaluation on the host, trip by trip and lane by lane, and through Gyre.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runtime/device.hpp"

namespace gyre::random {

/// A value is a float64 scalar or a vector of the program's width. It is named by its place in `isVector`.
using Name = int;
using Names = std::vector<Name>;

enum class Kind : uint8_t {
  // Arithmetic. `index(x)` is a whole number that a scalar picks in a scrambled way.
  affine,  ///< a * number + 0.1
  sine,
  add,
  mul,
  select,  ///< a < number ? b : c
  mean,
  take,    ///< a[index(b)]
  update,  ///< a, with c at index(b)
  flip,
  rotate,
  runningMean,  ///< cumsum(a) / width
  spectrum,     ///< real(fft(a)) / width
  // Constructs. Loops take their state last.
  forLoop,    ///< `count` trips, or index(a) if that is negative; the body takes the trip's index first
  whileLoop,  ///< at most `count` trips, while the first region's result is less than `number`
  scan,       ///< over the first kRows entries of a, which are replaced by the rows; the body takes one first
  cond,       ///< a < number
  vmap,       ///< over the first kRows entries of a; each result is the mean over the lanes, weighted by lane
  grad,       ///< the result, and its derivative by a along b
  jvp,        ///< the same, in forward mode
  // State and effects.
  read,
  assign,
  assignAdd,
  assignAt,  ///< b at index(a)
  recompute,
  snapshot,
  print,  ///< the label `count`
};

inline constexpr int kRows = 5;
/// Variables: a scalar, a vector, and a vector that is only ever added to, as lanes may do.
inline constexpr int kScalarVariable = 0, kVectorVariable = 1, kTotalVariable = 2;

struct Statement;

struct Block {
  Names params;
  std::vector<Statement> statements;
  Names results;
};

struct Statement {
  Kind kind = Kind::affine;
  Names operands;
  Names outputs;
  std::vector<Block> blocks;
  double number = 0;
  int count = 0;  ///< or the variable
  int checkpoints = 0;
  bool reverse = false;
};

struct Program {
  int width = 0;
  std::vector<bool> isVector;
  Block main;
  std::vector<std::vector<double>> inputs;
  std::vector<std::vector<double>> variables;
};

struct Features {
  bool variables = false;
  bool derivatives = false;
  bool lanes = false;
  /// Wraps the program's body in these constructs, outermost first.
  std::vector<Kind> around;
  int statements = 6;  ///< at most, in each block
  int width = 0;       ///< zero lets the seed choose
};

struct Outcome {
  /// The results, then the variables.
  std::vector<std::vector<double>> values;
  std::vector<std::string> printed;
  /// The largest magnitude on the way, derivatives included. Only the plain evaluation knows it.
  double largest = 0;
  std::string plan;
};

Program generate(uint32_t seed, const Features& features);
std::string describe(const Program& program);
Outcome evaluatePlainly(const Program& program);

using DevicePtr = std::shared_ptr<const core::Device>;

/// If it `reloads`, the graph is saved and loaded first.
Outcome runOn(const DevicePtr& device, const Program& program, bool reloads = false);

/// Runs the programs of `count` seeds from `first` on each device, and describes the first that differs from
/// its plain evaluation; nothing if none does. Every other one is saved and loaded first.
std::string firstFailure(const std::vector<DevicePtr>& devices, const Features& features, uint32_t first,
                         uint32_t count);

}  // namespace gyre::random
