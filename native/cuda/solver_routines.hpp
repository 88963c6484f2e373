// The routines of cuSOLVER and cuBLAS for any element type, each with its workspace and its status checked.
#pragma once

#include "cuda/backend.hpp"
#include "work/linear_algebra.hpp"

namespace gyre::core::cuda {

/// What one cuSOLVER routine asks for. It is known only on a GPU, so it is not part of the scratch area.
struct WorkspaceSize {
  size_t deviceBytes = 0, hostBytes = 0;

  void addTo(CaptureNeeds& needs) const;
};

/// Matrices are packed, stored by columns, and overwritten. A `list` holds the addresses of `count` of them,
/// while the other operands of a batch follow one another. `info` has an int32 for each matrix.
class Solvers {
 public:
  /// Jacobi's methods take a batch in one call, and matrices up to this size.
  static constexpr int64_t kLargestJacobi = 32;

  Solvers(Backend& backend, DType dtype)
      : backend_(backend), api_(backend.gpu.api()), dtype_(dtype), type_(libraryTypeOf(dtype)) {}

  /// Unlike the other matrices here, it is stored by rows.
  struct Factor {
    Pointer data;
    bool transposed;
    int64_t stride;  ///< between the matrices of the batch
  };
  /// The products in `c` are stored by rows too.
  void multiply(Factor a, Factor b, Pointer c, int64_t rows, int64_t depth, int64_t columns,
                int64_t count) const;

  // Pivots count from 1. They are 64 bits wide for one matrix, and 32 for a batch. A zero pivot needs no
  // notice: dividing by it gives the infinities or NaN that are promised.

  WorkspaceSize luWorkspace(int64_t rows, int64_t columns) const;
  void factorLu(int64_t rows, int64_t columns, Pointer matrix, Pointer pivots, Pointer info) const;
  void factorLuBatch(int64_t size, Pointer list, Pointer pivots, Pointer info, int64_t count) const;
  void solveLu(bool transposed, int64_t size, int64_t columns, Pointer factors, Pointer pivots, Pointer sides,
               Pointer info) const;
  void solveLuBatch(bool transposed, int64_t size, int64_t columns, Pointer list, Pointer pivots,
                    Pointer sideList, int64_t count) const;
  void solveTriangles(TriangleForm form, int64_t size, int64_t columns, Pointer list, Pointer sideList,
                      int64_t count) const;

  // Cholesky's factor takes the place of the upper triangle.

  WorkspaceSize choleskyWorkspace(int64_t size) const;
  void factorCholesky(int64_t size, Pointer matrix, Pointer info) const;
  void factorCholeskyBatch(int64_t size, Pointer list, Pointer info, int64_t count) const;

  // The rest are for double precision only.

  /// Leaves R, and the reflectors below it.
  void factorQr(int64_t rows, int64_t columns, Pointer matrix, Pointer coefficients, Pointer info) const;
  void factorQrBatch(int64_t rows, int64_t columns, Pointer list, Pointer coefficientList,
                     int64_t count) const;
  /// Turns a matrix whose first columns hold reflectors into the first columns of their product.
  void formQ(int64_t rows, int64_t columns, int64_t reflectors, Pointer matrix, Pointer coefficients,
             Pointer info) const;

  /// The vectors take the place of the matrix.
  void eigh(bool wantsVectors, int64_t size, Pointer matrix, Pointer values, Pointer info) const;
  void eighByJacobi(bool wantsVectors, int64_t size, Pointer matrices, Pointer values, Pointer info,
                    int64_t count) const;
  void svd(bool wantsVectors, int64_t size, Pointer matrix, Pointer values, Pointer u, Pointer vAdjoint,
           Pointer info) const;
  /// `u` and `v` need room even if they are not wanted.
  void svdByJacobi(bool wantsVectors, int64_t size, Pointer matrices, Pointer values, Pointer u, Pointer v,
                   Pointer info, int64_t count) const;
  bool hasEig() const { return api_.cusolver().geev != nullptr; }
  /// The values are complex. The vectors have the matrix's type: a real one packs a conjugate pair as LAPACK
  /// does.
  void eig(bool wantsVectors, int64_t size, Pointer matrix, Pointer values, Pointer vectors,
           Pointer info) const;

 private:
  Backend& backend_;
  const Api& api_;
  DType dtype_;
  cudaDataType type_;
};

}  // namespace gyre::core::cuda
