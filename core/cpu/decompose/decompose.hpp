// The decompositions of one matrix, by Eigen's solvers.
#pragma once

#include "cpu/decompose/columns.hpp"
#include "work/decompositions.hpp"

namespace gyre::core::cpu::decompose {

struct Problem {
  ptrdiff_t rows, columns;
  VectorSet wanted;
  Stored matrix;
  /// As many as the step has, in their order.
  Stored results[3];
};

// Each gives false, and may leave its results unwritten, if the matrix is not finite or an iteration does not
// converge.

template <class T>
bool qr(const Problem& problem, const Workspace& space);
template <class T>
bool eigh(const Problem& problem, const Workspace& space);
template <class T>
bool svd(const Problem& problem, const Workspace& space);
template <class T>
bool eig(const Problem& problem, const Workspace& space);

/// Up to this size, real matrices take `eighSideBySide`, however many they are.
inline constexpr ptrdiff_t kLargestSideBySide = 8;
/// `eigh` of `count` real matrices that follow one another, as their results do. It writes its own NaNs.
void eighSideBySide(const Problem& first, ptrdiff_t count);

}  // namespace gyre::core::cpu::decompose
