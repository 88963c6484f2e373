// cuBLAS and cuSOLVER as BLAS and LAPACK define them: column-major, by plain loops.
#include "stand_in/decompositions.hpp"
#include "stand_in/matrices.hpp"

namespace gyre::core::cuda::stand_in {
namespace {

cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m, int n, int k,
                    const void* alpha, const void* dataA, cudaDataType type, int lda, long long strideA,
                    const void* dataB, cudaDataType typeB, int ldb, long long strideB, const void* beta,
                    void* dataC, cudaDataType typeC, int ldc, long long strideC, int count,
                    cublasComputeType_t compute, cublasGemmAlgo_t /*algorithm*/) {
  const Matrix a{dataA, type, lda};
  const Matrix b{dataB, typeB, ldb};
  const Matrix c{dataC, typeC, ldc};
  const bool flipA = opA == CUBLAS_OP_T;
  const bool flipB = opB == CUBLAS_OP_T;
  const bool plain =
      type == typeB && type == typeC && compute == (a.isDouble() ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F) &&
      opA != CUBLAS_OP_C && opB != CUBLAS_OP_C && Matrix{beta, type, 1}(0, 0) == 0.0 && count > 0;
  const bool valid = Machine::require(plain, "a product of an unknown form") &&
                     a.fits(flipA ? k : m, flipA ? m : k, (count - 1) * strideA) &&
                     b.fits(flipB ? n : k, flipB ? k : n, (count - 1) * strideB) &&
                     c.fits(m, n, (count - 1) * strideC);
  return submitBlas(handle, valid, [=, scale = Matrix{alpha, type, 1}(0, 0).real()] {
    for (int64_t entry = 0; entry < count; ++entry) {
      const Matrix left = a.after(entry * strideA);
      const Matrix right = b.after(entry * strideB);
      for (int64_t index = 0; index < int64_t{m} * n; ++index) {
        const int64_t row = index % m;
        const int64_t column = index / m;
        Number sum = 0;
        for (int64_t term = 0; term < k; ++term) {
          const Number first = flipA ? left(term, row) : left(row, term);
          const Number second = flipB ? right(column, term) : right(term, column);
          sum += a.isComplex() ? first * second : first.real() * second.real();
        }
        c.after(entry * strideC).set(row, column, scale * sum);
      }
    }
  });
}

template <class Pivot>
void eliminate(const Matrix& a, int64_t rows, int64_t size, Pivot* pivots) {
  for (int64_t k = 0; k < std::min(rows, size); ++k) {
    const auto sizeAt = [&](int64_t row) { return std::abs(a(row, k).real()) + std::abs(a(row, k).imag()); };
    int64_t pivot = k;
    for (int64_t row = k; row < rows; ++row) pivot = sizeAt(row) > sizeAt(pivot) ? row : pivot;
    pivots[k] = static_cast<Pivot>(pivot + 1);
    a.exchange(k, pivot, size);
    for (int64_t row = k + 1; row < rows && a(k, k) != 0.0; ++row) {
      a.set(row, k, a(row, k) / a(k, k));
      for (int64_t column = k + 1; column < size; ++column)
        a.set(row, column, a(row, column) - a(row, k) * a(k, column));
    }
  }
}

/// `lower` is of the matrix as it is stored.
void substitute(const Matrix& a, bool lower, bool transposed, bool unitDiagonal, const Matrix& b,
                int64_t size, int64_t columns) {
  for (int64_t column = 0; column < columns; ++column) {
    for (int64_t turn = 0; turn < size; ++turn) {
      const int64_t row = lower != transposed ? turn : size - 1 - turn;
      const int64_t first = lower != transposed ? 0 : row + 1;
      Number sum = b(row, column);
      for (int64_t k = first; k < first + turn; ++k)
        sum -= (transposed ? a(k, row) : a(row, k)) * b(k, column);
      b.set(row, column, unitDiagonal ? sum : sum / a(row, row));
    }
  }
}

template <class Pivot>
void solveByFactors(const Matrix& a, const Pivot* pivots, bool transposed, const Matrix& b, int64_t size,
                    int64_t columns) {
  const auto isRow = [&](int64_t pivot) { return pivot >= 1 && pivot <= size; };
  if (!Machine::require(std::all_of(pivots, pivots + size, isRow), "a pivot names no row")) return;
  for (int64_t row = 0; !transposed && row < size; ++row) b.exchange(row, pivots[row] - 1, columns);
  substitute(a, !transposed, transposed, !transposed, b, size, columns);
  substitute(a, transposed, transposed, transposed, b, size, columns);
  for (int64_t row = size; transposed && row-- > 0;) b.exchange(row, pivots[row] - 1, columns);
}

/// Gives the order of the first minor that is not positive, or 0.
int factorUpper(const Matrix& a, int64_t size) {
  for (int64_t column = 0; column < size; ++column) {
    for (int64_t row = 0; row <= column; ++row) {
      Number rest = a(row, column);
      for (int64_t k = 0; k < row; ++k) rest -= std::conj(a(k, row)) * a(k, column);
      // As users of cuSOLVER report, NaN passes for a pivot.
      if (row == column && rest.real() <= 0) return static_cast<int>(row + 1);
      a.set(row, column, row == column ? std::sqrt(rest.real()) : rest / a(row, row));
    }
  }
  return 0;
}

cusolverStatus_t getrf(cusolverDnHandle_t handle, cusolverDnParams_t /*params*/, int64_t rows, int64_t size,
                       cudaDataType type, void* data, int64_t lda, int64_t* pivots, cudaDataType compute,
                       void* device, size_t deviceBytes, void* host, size_t hostBytes, int* info) {
  const Matrix a{data, type, lda};
  const bool valid = compute == type && a.fits(rows, size) &&
                     holdsItems(pivots, std::min(rows, size), "the pivots") &&
                     hasWorkspace(device, deviceBytes, host, hostBytes);
  return submitSolver(handle, valid, info, [=] {
    eliminate(a, rows, size, pivots);
    // Nothing is promised of these.
    for (int64_t k = 0; k < std::min(rows, size); ++k) {
      if (std::isnan(a(k, k).real())) pivots[k] = int64_t{1} << 40;
    }
    return 0;
  });
}

cusolverStatus_t getrs(cusolverDnHandle_t handle, cusolverDnParams_t /*params*/, cublasOperation_t operation,
                       int64_t size, int64_t columns, cudaDataType type, const void* factors, int64_t lda,
                       const int64_t* pivots, cudaDataType typeB, void* sides, int64_t ldb, int* info) {
  const Matrix a{factors, type, lda};
  const Matrix b{sides, typeB, ldb};
  const bool transposed = operation == CUBLAS_OP_T;
  const bool valid = operation != CUBLAS_OP_C && type == typeB && a.fits(size, size) &&
                     b.fits(size, columns) && holdsItems(pivots, size, "the pivots");
  return submitSolver(handle, valid, info, [=] {
    solveByFactors(a, pivots, transposed, b, size, columns);
    return 0;
  });
}

cusolverStatus_t potrf(cusolverDnHandle_t handle, cusolverDnParams_t /*params*/, cublasFillMode_t triangle,
                       int64_t size, cudaDataType type, void* data, int64_t lda, cudaDataType compute,
                       void* device, size_t deviceBytes, void* host, size_t hostBytes, int* info) {
  const Matrix a{data, type, lda};
  const bool valid = triangle == CUBLAS_FILL_MODE_UPPER && compute == type && a.fits(size, size) &&
                     hasWorkspace(device, deviceBytes, host, hostBytes);
  return submitSolver(handle, valid, info, [=] { return factorUpper(a, size); });
}

template <class T>
cublasStatus_t getrfBatched(cublasHandle_t handle, int size, T* const list[], int lda, int* pivots, int* info,
                            int count) {
  const bool valid = holdsItems(list, count, "a list") &&
                     holdsItems(pivots, int64_t{count} * size, "the pivots") &&
                     holdsItems(info, count, "a solver's status");
  return submitBlas(handle, valid, [=] {
    const std::vector<Matrix> matrices = listedMatrices(list, count, lda, size, size);
    for (size_t entry = 0; entry < matrices.size(); ++entry) {
      eliminate(matrices[entry], size, size, pivots + entry * size);
      info[entry] = 0;
    }
  });
}

template <class T>
cublasStatus_t getrsBatched(cublasHandle_t handle, cublasOperation_t operation, int size, int columns,
                            const T* const list[], int lda, const int* pivots, T* const sideList[], int ldb,
                            int* info, int count) {
  const bool valid = operation != CUBLAS_OP_C && holdsItems(list, count, "a list") &&
                     holdsItems(sideList, count, "a list") &&
                     holdsItems(pivots, int64_t{count} * size, "the pivots") && clearsHostStatus(info);
  return submitBlas(handle, valid, [=] {
    const std::vector<Matrix> factors = listedMatrices(list, count, lda, size, size, false);
    const std::vector<Matrix> sides = listedMatrices(sideList, count, ldb, size, columns);
    for (size_t entry = 0; entry < std::min(factors.size(), sides.size()); ++entry)
      solveByFactors(factors[entry], pivots + entry * size, operation == CUBLAS_OP_T, sides[entry], size,
                     columns);
  });
}

template <class T>
cublasStatus_t trsmBatched(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t triangle,
                           cublasOperation_t operation, cublasDiagType_t diagonal, int size, int columns,
                           const T* alpha, const T* const list[], int lda, T* const sideList[], int ldb,
                           int count) {
  const bool plain =
      side == CUBLAS_SIDE_LEFT && operation != CUBLAS_OP_C && Matrix{alpha, kLibraryType<T>, 1}(0, 0) == 1.0;
  const bool valid = Machine::require(plain, "a substitution of an unknown form") &&
                     holdsItems(list, count, "a list") && holdsItems(sideList, count, "a list");
  return submitBlas(handle, valid, [=] {
    const std::vector<Matrix> triangles = listedMatrices(list, count, lda, size, size, false);
    const std::vector<Matrix> sides = listedMatrices(sideList, count, ldb, size, columns);
    for (size_t entry = 0; entry < std::min(triangles.size(), sides.size()); ++entry) {
      substitute(triangles[entry], triangle == CUBLAS_FILL_MODE_LOWER, operation == CUBLAS_OP_T,
                 diagonal == CUBLAS_DIAG_UNIT, sides[entry], size, columns);
    }
  });
}

template <class T>
cusolverStatus_t potrfBatched(cusolverDnHandle_t handle, cublasFillMode_t triangle, int size, T* list[],
                              int lda, int* info, int count) {
  const bool valid = triangle == CUBLAS_FILL_MODE_UPPER && holdsItems(list, count, "a list") &&
                     holdsItems(info, count, "a solver's status");
  return submitSolver(handle, valid, info, [=] {
    const std::vector<Matrix> matrices = listedMatrices(list, count, lda, size, size);
    for (size_t entry = 0; entry < matrices.size(); ++entry) {
      info[entry] = factorUpper(matrices[entry], size);
      // It may use the other triangle as workspace.
      if (size > 1) matrices[entry].set(size - 1, 0, NAN);
    }
    return info[0];
  });
}

/// Both libraries have 0 for success and 1 for a failure to start.
template <class Status>
Status libraryStatus(bool succeeded) {
  return static_cast<Status>(succeeded ? 0 : 1);
}

template <class Status, class Opaque>
Status createHandle(Opaque** handle) {
  if (!machine().enterOutsideCapture("making a library's handle")) return libraryStatus<Status>(false);
  *handle = reinterpret_cast<Opaque*>(new Handle);
  ++machine().live["library handle"];
  return libraryStatus<Status>(true);
}

template <class Status, class Opaque>
Status destroyHandle(Opaque* handle) {
  delete &handleOf(handle);
  --machine().live["library handle"];
  return libraryStatus<Status>(true);
}

template <class Status, class Opaque>
Status setStream(Opaque* handle, cudaStream_t stream) {
  handleOf(handle) = {stream, false};
  return libraryStatus<Status>(machine().enter());
}

cublasStatus_t setWorkspace(cublasHandle_t handle, void* workspace, size_t bytes) {
  handleOf(handle).hasWorkspace = machine().requireDevice(workspace, bytes, 256, "the workspace of cuBLAS");
  return libraryStatus<cublasStatus_t>(machine().enter());
}

template <class Second>
cusolverStatus_t workspaceSize(cusolverDnHandle_t, cusolverDnParams_t, Second, int64_t, cudaDataType,
                               const void*, int64_t, cudaDataType, size_t* deviceBytes, size_t* hostBytes) {
  *deviceBytes = kSolverWorkBytes;
  *hostBytes = hostWorkBytes();
  return libraryStatus<cusolverStatus_t>(machine().enter());
}

}  // namespace

const Cublas& cublas() {
  static const Cublas table = [] {
    Cublas made{createHandle, destroyHandle, setStream,    setWorkspace, gemm,         getrfBatched,
                getrfBatched, getrfBatched,  getrfBatched, getrsBatched, getrsBatched, getrsBatched,
                getrsBatched, trsmBatched,   trsmBatched,  trsmBatched,  trsmBatched};
    addDecompositions(made);
    return made;
  }();
  return table;
}

const Cusolver& cusolver() {
  static const Cusolver table = [] {
    Cusolver made{createHandle,  destroyHandle, setStream,    createHandle,  destroyHandle,
                  workspaceSize, getrf,         getrs,        workspaceSize, potrf,
                  potrfBatched,  potrfBatched,  potrfBatched, potrfBatched};
    made.createSyevjInfo = createHandle;
    made.destroySyevjInfo = destroyHandle;
    made.createGesvdjInfo = createHandle;
    made.destroyGesvdjInfo = destroyHandle;
    addDecompositions(made);
    return made;
  }();
  return table;
}

}  // namespace gyre::core::cuda::stand_in
