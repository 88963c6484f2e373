// What a kind of Work must say about itself, and the parts that kinds share.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/type.hpp"

namespace gyre::core {

/// Each kind has three members:
/// - `leadingSize()`: the size of the axis that a lane count limits, if there is such an axis;
/// - `elementCost()`: rough nanoseconds on one core of a CPU, for each element of the step;
/// - `description()`: one line for `explain`, such as `copy 64 bytes`.
template <class W>
concept WorkKind = requires(const W& work) {
  { work.leadingSize() } -> std::same_as<std::optional<int64_t>>;
  { work.elementCost() } -> std::same_as<double>;
  { work.description() } -> std::same_as<std::string>;
};

// The rates that costs are made of, in nanoseconds.
inline constexpr double kMoveCost = 1;
inline constexpr double kInstructionCost = 0.25;
inline constexpr double kMultiplicationCost = 0.125;
inline constexpr double kEliminationCost = 0.25;
inline constexpr double kFftElementCost = 4;
inline constexpr double kNetworkElementCost = 4;
inline constexpr double kSortedElementCost = 64;
inline constexpr double kPrintedElementCost = 1000;

inline std::optional<int64_t> firstOf(const std::vector<int64_t>& shape) {
  return shape.empty() ? std::nullopt : std::optional(shape[0]);
}

/// How much of `total` goes with one entry of the leading axis.
constexpr int64_t perLane(int64_t total, int64_t leading) { return leading == 0 ? 0 : total / leading; }

/// Axes that operands broadcast along: each operand has either `shape`'s size or 1 on each, as its leading
/// axes. Axis 0 is the leading one.
struct Batch {
  std::vector<int64_t> shape;
  std::vector<std::vector<int64_t>> operands;

  std::optional<int64_t> leadingSize() const { return firstOf(shape); }
};

}  // namespace gyre::core
