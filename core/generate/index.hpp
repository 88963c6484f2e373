// Index arithmetic. Moving data is nothing else: views, joins and gathers only change the index that is read.
#pragma once

#include <vector>

#include "code/routine.hpp"

namespace gyre::core::code {

/// `factor` times a value that is known to lie from `low` to `high`: an address, or a vector of int32.
struct Summand {
  Id id = kNoId;
  int64_t factor = 1, low = 0, high = 0;
  bool isOftenRun = false;  ///< the elements of the vector mostly count up
  bool operator==(const Summand&) const = default;
};

/// For element `e` of a vector: `constant + slope * e`, plus the summands.
struct Index {
  int64_t constant = 0;
  int64_t slope = 0;
  std::vector<Summand> summands;  ///< in the order of their ids

  bool operator==(const Index&) const = default;
  bool isConstant() const { return slope == 0 && summands.empty(); }
  /// Zero if it is not among the summands.
  int64_t factorOf(Id id) const;
  // Over the elements of a vector.
  int64_t low(int32_t width) const;
  int64_t high(int32_t width) const { return -(*this * -1).low(width); }

  Index operator*(int64_t factor) const;
  Index operator+(const Index& other) const;
  Index operator+(int64_t number) const { return {constant + number, slope, summands}; }
};

/// One for each axis of a tensor.
using Indices = std::vector<Index>;

/// The sum of each index times its stride.
Index flatten(const Indices& indices, const std::vector<int64_t>& strides);

}  // namespace gyre::core::code
