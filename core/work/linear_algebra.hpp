// Work on batches of matrices.
#pragma once

#include <algorithm>

#include "work/kind.hpp"

namespace gyre::core {

/// [batch, rows, depth] times [batch, depth, columns], for any type but bool. A transposed operand has its
/// last two axes exchanged. The depth may be 0.
struct MatmulWork {
  DType dtype = DType::float32;
  Batch batch;
  int64_t rows = 1, depth = 1, columns = 1;
  bool transposeA = false, transposeB = false;

  std::optional<int64_t> leadingSize() const { return batch.leadingSize(); }
  double elementCost() const { return kMoveCost + kMultiplicationCost * static_cast<double>(depth); }
  std::string description() const {
    return text("matmul ", Type{dtype, Shape::of(batch.shape) + Shape{rows, columns}}, " of depth ", depth);
  }
};

/// x for a [batch, size, size] and b [batch, size, columns], by LU with partial pivoting. A singular matrix
/// gives NaN or infinity.
struct SolveWork {
  DType dtype = DType::float32;
  Batch batch;
  int64_t size = 1, columns = 1;

  std::optional<int64_t> leadingSize() const { return batch.leadingSize(); }
  double elementCost() const {
    const auto order = static_cast<double>(size);
    return order + kEliminationCost * order * order / static_cast<double>(std::max<int64_t>(columns, 1));
  }
  std::string description() const { return "solve"; }
};

/// The lower factor of each [size, size] matrix, from its lower triangle. One that is not positive definite
/// gives NaN in that triangle.
struct CholeskyWork {
  DType dtype = DType::float32;
  Batch batch;
  int64_t size = 1;

  std::optional<int64_t> leadingSize() const { return batch.leadingSize(); }
  double elementCost() const { return kMoveCost + kMultiplicationCost * static_cast<double>(size); }
  std::string description() const { return "cholesky"; }
};

}  // namespace gyre::core
