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

struct TriangleForm {
  /// Which triangle of the matrix, as it is stored, is read.
  bool lower = false;
  /// Solves with the transpose. For the adjoint, pass `conj(a)` too.
  bool transposed = false;
  /// Takes the diagonal for ones, and does not read it.
  bool unitDiagonal = false;
};

/// x for a [batch, size, size] and b [batch, size, columns]. A singular matrix gives NaN or infinity.
struct SolveWork {
  /// What input 0 holds.
  enum class Given : uint8_t {
    matrix,    ///< which is factored as LuWork does
    triangle,  ///< as `form` describes it
    factors,   ///< from LuWork, with the pivots as input 2. A pivot that is out of range exchanges nothing
  };

  DType dtype = DType::float32;
  Batch batch;
  int64_t size = 1, columns = 1;
  Given given = Given::matrix;
  /// `transposed` applies to factors too.
  TriangleForm form;

  std::optional<int64_t> leadingSize() const { return batch.leadingSize(); }
  double elementCost() const {
    const auto order = static_cast<double>(size);
    if (given != Given::matrix) return kMoveCost + kEliminationCost * order;
    return order + kEliminationCost * order * order / static_cast<double>(std::max<int64_t>(columns, 1));
  }
  std::string description() const {
    return given == Given::matrix ? "solve" : given == Given::triangle ? "solveTriangular" : "luSolve";
  }
};

/// LU with partial pivoting of each [rows, columns] matrix, as LAPACK's `getrf`. The outputs are both factors
/// in one matrix; the int32 row that each of the first `min(rows, columns)` was exchanged with; and the int32
/// row that each row came from.
struct LuWork {
  DType dtype = DType::float32;
  Batch batch;
  int64_t rows = 1, columns = 1;

  int64_t pivots() const { return std::min(rows, columns); }
  std::optional<int64_t> leadingSize() const { return batch.leadingSize(); }
  double elementCost() const { return kMoveCost + kMultiplicationCost * static_cast<double>(pivots()); }
  std::string description() const { return "luFactor"; }
};

/// The determinant of each [size, size] matrix, or the matrix of its cofactors. The size is at least 1.
struct DeterminantWork {
  DType dtype = DType::float32;
  Batch batch;
  int64_t size = 1;
  bool cofactors = false;

  std::optional<int64_t> leadingSize() const { return batch.leadingSize(); }
  double elementCost() const {
    const auto order = static_cast<double>(size);
    return (kMoveCost + kEliminationCost * order) * (cofactors ? 1 : order * order);
  }
  std::string description() const { return cofactors ? "cofactors" : "det"; }
};

/// x for three diagonals [batch, size], from the lowest, and b [batch, size, columns], as LAPACK's `gtsv`.
/// The first entry of the lowest diagonal and the last of the highest are not read.
struct TridiagonalWork {
  DType dtype = DType::float32;
  Batch batch;
  int64_t size = 1, columns = 1;

  std::optional<int64_t> leadingSize() const { return batch.leadingSize(); }
  double elementCost() const { return 8 * kMoveCost; }
  std::string description() const { return "tridiagonalSolve"; }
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
