// cuBLAS and cuSOLVER as BLAS and LAPACK define them: column-major, by plain loops.
#include <algorithm>
#include <complex>
#include <cstring>

#include "stand_in/machine.hpp"

namespace gyre::core::cuda::stand_in {
namespace {

using Number = std::complex<double>;

constexpr size_t kSolverWorkBytes = 1000;

size_t hostWorkBytes() { return machine().solverUsesHost ? kSolverWorkBytes : 0; }

struct Handle {
  CUstream stream = nullptr;
  bool hasWorkspace = false;
};

Handle& handleOf(void* handle) { return *static_cast<Handle*>(handle); }

struct Matrix {
  const void* data;
  cudaDataType type;
  int64_t leading;

  bool isDouble() const { return type == CUDA_R_64F || type == CUDA_C_64F; }
  bool isComplex() const { return type == CUDA_C_32F || type == CUDA_C_64F; }
  int64_t elementBytes() const { return (isDouble() ? 8 : 4) * (isComplex() ? 2 : 1); }
  Matrix after(int64_t elements) const {
    return {static_cast<const char*>(data) + elements * elementBytes(), type, leading};
  }

  Number operator()(int64_t row, int64_t column) const {
    const void* element = after(row + column * leading).data;
    const auto part = [&](int index) {
      return isDouble() ? static_cast<const double*>(element)[index]
                        : static_cast<const float*>(element)[index];
    };
    return {part(0), isComplex() ? part(1) : 0};
  }

  void set(int64_t row, int64_t column, Number value) const {
    const std::complex<float> narrow(value);
    std::memcpy(const_cast<void*>(after(row + column * leading).data),
                isDouble() ? static_cast<const void*>(&value) : &narrow, static_cast<size_t>(elementBytes()));
  }

  void exchange(int64_t row, int64_t other, int64_t columns) const {
    for (int64_t column = 0; column < columns; ++column) {
      const Number kept = (*this)(row, column);
      set(row, column, (*this)(other, column));
      set(other, column, kept);
    }
  }

  bool fits(int64_t rows, int64_t columns, int64_t lastStart = 0) const {
    const auto bytes = static_cast<size_t>((lastStart + (columns - 1) * leading + rows) * elementBytes());
    return Machine::require(rows > 0 && columns > 0 && leading >= rows, "a matrix's sizes are invalid") &&
           machine().requireDevice(data, bytes, static_cast<size_t>(elementBytes()), "a matrix");
  }
};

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
  if (!machine().enter() || !Machine::require(plain, "a product of an unknown form") ||
      !Machine::require(!machine().capture || handleOf(handle).hasWorkspace,
                        "cuBLAS would allocate in a loop's body") ||
      !a.fits(flipA ? k : m, flipA ? m : k, (count - 1) * strideA) ||
      !b.fits(flipB ? n : k, flipB ? k : n, (count - 1) * strideB) || !c.fits(m, n, (count - 1) * strideC)) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  ++machine().counts.libraryCalls;
  machine().submit(handleOf(handle).stream, [=, scale = Matrix{alpha, type, 1}(0, 0).real()] {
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
  return CUBLAS_STATUS_SUCCESS;
}

cusolverStatus_t submitSolver(cusolverDnHandle_t handle, bool valid, int* info,
                              const std::function<int()>& routine) {
  if (!(machine().solverUsesHost ? machine().enterOutsideCapture("cuSOLVER") : machine().enter()) || !valid ||
      !machine().requireDevice(info, 4, 4, "a solver's status")) {
    return CUSOLVER_STATUS_INVALID_VALUE;
  }
  ++machine().counts.libraryCalls;
  machine().submit(handleOf(handle).stream, [=] { *info = routine(); });
  return CUSOLVER_STATUS_SUCCESS;
}

bool hasWorkspace(const void* device, size_t deviceBytes, const void* host, size_t hostBytes) {
  return Machine::require(deviceBytes >= kSolverWorkBytes && hostBytes >= hostWorkBytes() &&
                              !machine().isDeviceAddress(host),
                          "a solver lacks workspace") &&
         machine().requireDevice(device, deviceBytes, 256, "a solver's workspace");
}

bool holdsPivots(const int64_t* pivots, int64_t size) {
  return machine().requireDevice(pivots, static_cast<size_t>(8 * size), 8, "the pivots");
}

cusolverStatus_t getrf(cusolverDnHandle_t handle, cusolverDnParams_t /*params*/, int64_t rows, int64_t size,
                       cudaDataType type, void* data, int64_t lda, int64_t* pivots, cudaDataType compute,
                       void* device, size_t deviceBytes, void* host, size_t hostBytes, int* info) {
  const Matrix a{data, type, lda};
  const bool valid = compute == type && a.fits(rows, size) && holdsPivots(pivots, std::min(rows, size)) &&
                     hasWorkspace(device, deviceBytes, host, hostBytes);
  return submitSolver(handle, valid, info, [=] {
    for (int64_t k = 0; k < std::min(rows, size); ++k) {
      const auto sizeAt = [&](int64_t row) {
        return std::abs(a(row, k).real()) + std::abs(a(row, k).imag());
      };
      int64_t pivot = k;
      for (int64_t row = k; row < rows; ++row) pivot = sizeAt(row) > sizeAt(pivot) ? row : pivot;
      pivots[k] = pivot + 1;
      a.exchange(k, pivot, size);
      for (int64_t row = k + 1; row < rows && a(k, k) != 0.0; ++row) {
        a.set(row, k, a(row, k) / a(k, k));
        for (int64_t column = k + 1; column < size; ++column)
          a.set(row, column, a(row, column) - a(row, k) * a(k, column));
      }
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
                     b.fits(size, columns) && holdsPivots(pivots, size);
  return submitSolver(handle, valid, info, [=] {
    const auto isRow = [&](int64_t pivot) { return pivot >= 1 && pivot <= size; };
    if (!Machine::require(std::all_of(pivots, pivots + size, isRow), "a pivot names no row")) return 0;
    for (int64_t row = 0; !transposed && row < size; ++row) b.exchange(row, pivots[row] - 1, columns);
    const auto settle = [&](int64_t row, int64_t column, int64_t begin, int64_t end, bool divides) {
      Number sum = b(row, column);
      for (int64_t k = begin; k < end; ++k) sum -= (transposed ? a(k, row) : a(row, k)) * b(k, column);
      b.set(row, column, divides ? sum / a(row, row) : sum);
    };
    for (int64_t column = 0; column < columns; ++column) {
      for (int64_t row = 0; row < size; ++row) settle(row, column, 0, row, transposed);
      for (int64_t row = size; row-- > 0;) settle(row, column, row + 1, size, !transposed);
    }
    for (int64_t row = size; transposed && row-- > 0;) b.exchange(row, pivots[row] - 1, columns);
    return 0;
  });
}

cusolverStatus_t potrf(cusolverDnHandle_t handle, cusolverDnParams_t /*params*/, cublasFillMode_t triangle,
                       int64_t size, cudaDataType type, void* data, int64_t lda, cudaDataType compute,
                       void* device, size_t deviceBytes, void* host, size_t hostBytes, int* info) {
  const Matrix a{data, type, lda};
  const bool valid = triangle == CUBLAS_FILL_MODE_UPPER && compute == type && a.fits(size, size) &&
                     hasWorkspace(device, deviceBytes, host, hostBytes);
  return submitSolver(handle, valid, info, [=] {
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
  static const Cublas table{createHandle, destroyHandle, setStream, setWorkspace, gemm};
  return table;
}

const Cusolver& cusolver() {
  static const Cusolver table{createHandle,  destroyHandle, setStream, createHandle,  destroyHandle,
                              workspaceSize, getrf,         getrs,     workspaceSize, potrf};
  return table;
}

}  // namespace gyre::core::cuda::stand_in
