// Reduces packed blocks. Elements never mix within a vector, so the order is the same at every vector width.
#pragma once

#include <cstddef>

#include "kernels/kernel.hpp"

namespace gyre::core {

/// `result[i] = first[i] op second[i]` for `length` numbers, in each of `groups` evenly spaced groups.
struct Combination {
  std::byte* result;
  const std::byte* first;
  const std::byte* second;
  size_t length;
  size_t groups = 1;
  size_t resultSpacing = 0, termSpacing = 0;
};

class Reducer {
 public:
  Reducer(Reduction reduction, DType dtype);

  /// Takes `count` elements into as many totals.
  void accumulate(std::byte* totals, const std::byte* terms, size_t count) const {
    combine_({totals, totals, terms, count * parts_});
  }
  /// Reduces [groups, rows, width] to [groups, width] by halving, for two rows or more. It spoils `terms`.
  void fold(std::byte* terms, size_t groups, size_t rows, size_t width, std::byte* result) const;

 private:
  void (*combine_)(const Combination&);
  size_t bytes_;
  /// A complex sum is twice as many real ones.
  size_t parts_;
};

}  // namespace gyre::core
