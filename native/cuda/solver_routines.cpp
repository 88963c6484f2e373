#include "cuda/solver_routines.hpp"

#include <complex>

#include "cuda/step.hpp"

namespace gyre::core::cuda {
namespace {

/// Jacobi's methods count their workspace in an int, so a huge batch goes in parts.
constexpr int64_t kMostJacobiMatrices = 1 << 14;

class Workspace {
 public:
  Workspace(Backend& backend, WorkspaceSize size) {
    if (size.hostBytes != 0) {
      host_ = Buffer(size.hostBytes);
      waitForTheRoutine_ = Resource(backend.gpu, [] {});
    }
    device_ = backend.workArea.reserve(size.deviceBytes)->data();
  }
  /// For the routines that count it in elements.
  Workspace(Backend& backend, DType dtype, int elements)
      : Workspace(backend, {static_cast<size_t>(elements) * byteSize(dtype), 0}) {}

  Pointer device() const { return device_; }
  std::byte* host() const { return host_.data(); }

 private:
  Buffer host_;
  Resource waitForTheRoutine_;
  Pointer device_;
};

template <class Parameter, class Argument>
Parameter asParameter(Argument argument) {
  if constexpr (std::is_same_v<Parameter, int> && std::is_same_v<Argument, int64_t>) {
    if (argument >= kMaxElements) fail(ErrorCode::limit, "the size is too large for cuBLAS and cuSOLVER");
    return static_cast<int>(argument);
  } else if constexpr (std::is_same_v<Argument, Pointer> || std::is_same_v<Argument, const void*>) {
    return reinterpret_cast<Parameter>(argument);
  } else {
    return argument;
  }
}

/// Gives addresses and sizes the types that the routine declares.
template <class Result, class... Parameters, class... Arguments>
void callRoutine(const char* name, Result (*routine)(Parameters...), Arguments... arguments) {
  check(routine(asParameter<Parameters>(arguments)...), name);
}

/// Calls the first routine for a real type, and the second for a complex one.
template <class ForReal, class ForComplex, class... Arguments>
void callForKind(const char* name, DType dtype, std::pair<ForReal, ForComplex> routines,
                 Arguments... arguments) {
  if (isComplex(dtype)) return callRoutine(name, routines.second, arguments...);
  callRoutine(name, routines.first, arguments...);
}

template <class Singles, class Doubles, class... Arguments>
void callForType(const char* name, DType dtype, Singles singles, Doubles doubles, Arguments... arguments) {
  if (isDouble(dtype)) return callForKind(name, dtype, doubles, arguments...);
  callForKind(name, dtype, singles, arguments...);
}

cublasOperation_t operationFor(bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }
cusolverEigMode_t jobFor(bool wantsVectors) {
  return wantsVectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

/// One or zero in the host's memory, as cuBLAS takes a coefficient.
const void* libraryNumber(DType dtype, bool isOne) {
  // Read as a real number, a complex one gives its real part. CUDA's complex types are aligned to their size.
  alignas(cuComplex) static constexpr std::complex<float> kSingles[]{0, 1};
  alignas(cuDoubleComplex) static constexpr std::complex<double> kDoubles[]{0, 1};
  return isDouble(dtype) ? static_cast<const void*>(&kDoubles[isOne]) : &kSingles[isOne];
}

}  // namespace

void WorkspaceSize::addTo(CaptureNeeds& needs) const {
  if (hostBytes != 0) fail(ErrorCode::device, "cuSOLVER works on the host, so it cannot be captured");
  needs.workBytes = std::max<uint64_t>(needs.workBytes, deviceBytes);
}

// The row-major `c = a * b` is the column-major `c' = b' * a'`.
void Solvers::multiply(Factor a, Factor b, Pointer c, int64_t rows, int64_t depth, int64_t columns,
                       int64_t count) const {
  if (std::max({rows, depth, columns, count}) >= kMaxElements)
    fail(ErrorCode::limit, "the size is too large for cuBLAS");
  callRoutine("cublasGemmStridedBatchedEx", api_.cublas().gemm, backend_.blas(), operationFor(b.transposed),
              operationFor(a.transposed), columns, rows, depth, libraryNumber(dtype_, true), b.data, type_,
              b.transposed ? depth : columns, b.stride, a.data, type_, a.transposed ? rows : depth, a.stride,
              libraryNumber(dtype_, false), c, type_, columns, rows * columns, count,
              isDouble(dtype_) ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

WorkspaceSize Solvers::luWorkspace(int64_t rows, int64_t columns) const {
  const Backend::Solver& solver = backend_.solver();
  WorkspaceSize bytes;
  callRoutine("cusolverDnXgetrf_bufferSize", api_.cusolver().getrfSize, solver.handle, solver.params, rows,
              columns, type_, nullptr, rows, type_, &bytes.deviceBytes, &bytes.hostBytes);
  return bytes;
}

void Solvers::factorLu(int64_t rows, int64_t columns, Pointer matrix, Pointer pivots, Pointer info) const {
  const Backend::Solver& solver = backend_.solver();
  const WorkspaceSize bytes = luWorkspace(rows, columns);
  const Workspace workspace(backend_, bytes);
  callRoutine("cusolverDnXgetrf", api_.cusolver().getrf, solver.handle, solver.params, rows, columns, type_,
              matrix, rows, pivots, type_, workspace.device(), bytes.deviceBytes, workspace.host(),
              bytes.hostBytes, info);
}

void Solvers::factorLuBatch(int64_t size, Pointer list, Pointer pivots, Pointer info, int64_t count) const {
  const Cublas& blas = api_.cublas();
  callForType("cublas<t>getrfBatched", dtype_, std::pair{blas.sGetrfBatched, blas.cGetrfBatched},
              std::pair{blas.dGetrfBatched, blas.zGetrfBatched}, backend_.blas(), size, list, size, pivots,
              info, count);
}

void Solvers::solveLu(bool transposed, int64_t size, int64_t columns, Pointer factors, Pointer pivots,
                      Pointer sides, Pointer info) const {
  const Backend::Solver& solver = backend_.solver();
  callRoutine("cusolverDnXgetrs", api_.cusolver().getrs, solver.handle, solver.params,
              operationFor(transposed), size, columns, type_, factors, size, pivots, type_, sides, size,
              info);
}

void Solvers::solveLuBatch(bool transposed, int64_t size, int64_t columns, Pointer list, Pointer pivots,
                           Pointer sideList, int64_t count) const {
  const Cublas& blas = api_.cublas();
  int invalidParameter = 0;  // the status tells of one too
  callForType("cublas<t>getrsBatched", dtype_, std::pair{blas.sGetrsBatched, blas.cGetrsBatched},
              std::pair{blas.dGetrsBatched, blas.zGetrsBatched}, backend_.blas(), operationFor(transposed),
              size, columns, list, size, pivots, sideList, size, &invalidParameter, count);
}

void Solvers::solveTriangles(TriangleForm form, int64_t size, int64_t columns, Pointer list, Pointer sideList,
                             int64_t count) const {
  const Cublas& blas = api_.cublas();
  callForType("cublas<t>trsmBatched", dtype_, std::pair{blas.sTrsmBatched, blas.cTrsmBatched},
              std::pair{blas.dTrsmBatched, blas.zTrsmBatched}, backend_.blas(), CUBLAS_SIDE_LEFT,
              form.lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER, operationFor(form.transposed),
              form.unitDiagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, size, columns,
              libraryNumber(dtype_, true), list, size, sideList, size, count);
}

WorkspaceSize Solvers::choleskyWorkspace(int64_t size) const {
  const Backend::Solver& solver = backend_.solver();
  WorkspaceSize bytes;
  callRoutine("cusolverDnXpotrf_bufferSize", api_.cusolver().potrfSize, solver.handle, solver.params,
              CUBLAS_FILL_MODE_UPPER, size, type_, nullptr, size, type_, &bytes.deviceBytes,
              &bytes.hostBytes);
  return bytes;
}

void Solvers::factorCholesky(int64_t size, Pointer matrix, Pointer info) const {
  const Backend::Solver& solver = backend_.solver();
  const WorkspaceSize bytes = choleskyWorkspace(size);
  const Workspace workspace(backend_, bytes);
  callRoutine("cusolverDnXpotrf", api_.cusolver().potrf, solver.handle, solver.params, CUBLAS_FILL_MODE_UPPER,
              size, type_, matrix, size, type_, workspace.device(), bytes.deviceBytes, workspace.host(),
              bytes.hostBytes, info);
}

void Solvers::factorCholeskyBatch(int64_t size, Pointer list, Pointer info, int64_t count) const {
  const Cusolver& cusolver = api_.cusolver();
  callForType("cusolverDn<t>potrfBatched", dtype_, std::pair{cusolver.sPotrfBatched, cusolver.cPotrfBatched},
              std::pair{cusolver.dPotrfBatched, cusolver.zPotrfBatched}, backend_.solver().handle,
              CUBLAS_FILL_MODE_UPPER, size, list, size, info, count);
}

void Solvers::factorQr(int64_t rows, int64_t columns, Pointer matrix, Pointer coefficients,
                       Pointer info) const {
  const Backend::Solver& solver = backend_.solver();
  const auto call = [&](const char* name, auto routine, auto... rest) {
    callRoutine(name, routine, solver.handle, solver.params, rows, columns, type_, matrix, rows, type_,
                coefficients, type_, rest...);
  };
  WorkspaceSize bytes;
  call("cusolverDnXgeqrf_bufferSize", api_.cusolver().geqrfSize, &bytes.deviceBytes, &bytes.hostBytes);
  const Workspace workspace(backend_, bytes);
  call("cusolverDnXgeqrf", api_.cusolver().geqrf, workspace.device(), bytes.deviceBytes, workspace.host(),
       bytes.hostBytes, info);
}

void Solvers::factorQrBatch(int64_t rows, int64_t columns, Pointer list, Pointer coefficientList,
                            int64_t count) const {
  const Cublas& blas = api_.cublas();
  int invalidParameter = 0;  // the status tells of one too
  callForKind("cublas<t>geqrfBatched", dtype_, std::pair{blas.dGeqrfBatched, blas.zGeqrfBatched},
              backend_.blas(), rows, columns, list, rows, coefficientList, &invalidParameter, count);
}

void Solvers::formQ(int64_t rows, int64_t columns, int64_t reflectors, Pointer matrix, Pointer coefficients,
                    Pointer info) const {
  const Cusolver& cusolver = api_.cusolver();
  const auto call = [&](const char* name, auto routines, auto... rest) {
    callForKind(name, dtype_, routines, backend_.solver().handle, rows, columns, reflectors, matrix, rows,
                coefficients, rest...);
  };
  int elements = 0;
  call("cusolverDn<t>orgqr_bufferSize", std::pair{cusolver.dOrgqrSize, cusolver.zUngqrSize}, &elements);
  const Workspace workspace(backend_, dtype_, elements);
  call("cusolverDn<t>orgqr", std::pair{cusolver.dOrgqr, cusolver.zUngqr}, workspace.device(), elements, info);
}

void Solvers::eigh(bool wantsVectors, int64_t size, Pointer matrix, Pointer values, Pointer info) const {
  const Backend::Solver& solver = backend_.solver();
  const auto call = [&](const char* name, auto routine, auto... rest) {
    callRoutine(name, routine, solver.handle, solver.params, jobFor(wantsVectors), CUBLAS_FILL_MODE_LOWER,
                size, type_, matrix, size, CUDA_R_64F, values, type_, rest...);
  };
  WorkspaceSize bytes;
  call("cusolverDnXsyevd_bufferSize", api_.cusolver().syevdSize, &bytes.deviceBytes, &bytes.hostBytes);
  const Workspace workspace(backend_, bytes);
  call("cusolverDnXsyevd", api_.cusolver().syevd, workspace.device(), bytes.deviceBytes, workspace.host(),
       bytes.hostBytes, info);
}

void Solvers::eighByJacobi(bool wantsVectors, int64_t size, Pointer matrices, Pointer values, Pointer info,
                           int64_t count) const {
  const Cusolver& cusolver = api_.cusolver();
  const Backend::Solver& solver = backend_.solver();
  for (int64_t first = 0; first < count; first += kMostJacobiMatrices) {
    const auto call = [&](const char* name, auto routines, auto... rest) {
      callForKind(name, dtype_, routines, solver.handle, jobFor(wantsVectors), CUBLAS_FILL_MODE_LOWER, size,
                  matrices + first * size * size * bytesOf(dtype_), size, values + 8 * first * size, rest...,
                  solver.eigenSettings, std::min(count - first, kMostJacobiMatrices));
    };
    int elements = 0;
    call("cusolverDn<t>syevjBatched_bufferSize",
         std::pair{cusolver.dSyevjBatchedSize, cusolver.zHeevjBatchedSize}, &elements);
    const Workspace workspace(backend_, dtype_, elements);
    call("cusolverDn<t>syevjBatched", std::pair{cusolver.dSyevjBatched, cusolver.zHeevjBatched},
         workspace.device(), elements, info + 4 * first);
  }
}

void Solvers::svd(bool wantsVectors, int64_t size, Pointer matrix, Pointer values, Pointer u,
                  Pointer vAdjoint, Pointer info) const {
  const Backend::Solver& solver = backend_.solver();
  const signed char job = wantsVectors ? 'A' : 'N';
  const auto call = [&](const char* name, auto routine, auto... rest) {
    callRoutine(name, routine, solver.handle, solver.params, job, job, size, size, type_, matrix, size,
                CUDA_R_64F, values, type_, u, size, type_, vAdjoint, size, type_, rest...);
  };
  WorkspaceSize bytes;
  call("cusolverDnXgesvd_bufferSize", api_.cusolver().gesvdSize, &bytes.deviceBytes, &bytes.hostBytes);
  const Workspace workspace(backend_, bytes);
  call("cusolverDnXgesvd", api_.cusolver().gesvd, workspace.device(), bytes.deviceBytes, workspace.host(),
       bytes.hostBytes, info);
}

void Solvers::svdByJacobi(bool wantsVectors, int64_t size, Pointer matrices, Pointer values, Pointer u,
                          Pointer v, Pointer info, int64_t count) const {
  const Cusolver& cusolver = api_.cusolver();
  const Backend::Solver& solver = backend_.solver();
  for (int64_t first = 0; first < count; first += kMostJacobiMatrices) {
    const int64_t offset = first * size * size * bytesOf(dtype_);
    const auto call = [&](const char* name, auto routines, auto... rest) {
      callForKind(name, dtype_, routines, solver.handle, jobFor(wantsVectors), size, size, matrices + offset,
                  size, values + 8 * first * size, u + offset, size, v + offset, size, rest...,
                  solver.singularSettings, std::min(count - first, kMostJacobiMatrices));
    };
    int elements = 0;
    call("cusolverDn<t>gesvdjBatched_bufferSize",
         std::pair{cusolver.dGesvdjBatchedSize, cusolver.zGesvdjBatchedSize}, &elements);
    const Workspace workspace(backend_, dtype_, elements);
    call("cusolverDn<t>gesvdjBatched", std::pair{cusolver.dGesvdjBatched, cusolver.zGesvdjBatched},
         workspace.device(), elements, info + 4 * first);
  }
}

void Solvers::eig(bool wantsVectors, int64_t size, Pointer matrix, Pointer values, Pointer vectors,
                  Pointer info) const {
  const Backend::Solver& solver = backend_.solver();
  const auto call = [&](const char* name, auto routine, auto... rest) {
    callRoutine(name, routine, solver.handle, solver.params, jobFor(false), jobFor(wantsVectors), size, type_,
                matrix, size, CUDA_C_64F, values, type_, nullptr, size, type_, vectors, size, type_, rest...);
  };
  WorkspaceSize bytes;
  call("cusolverDnXgeev_bufferSize", api_.cusolver().geevSize, &bytes.deviceBytes, &bytes.hostBytes);
  const Workspace workspace(backend_, bytes);
  call("cusolverDnXgeev", api_.cusolver().geev, workspace.device(), bytes.deviceBytes, workspace.host(),
       bytes.hostBytes, info);
}

}  // namespace gyre::core::cuda
