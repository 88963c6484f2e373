// QR is LAPACK's, by plain loops. The iterations are the CPU device's, after which the signs and phases of
// the vectors are made arbitrary, as LAPACK leaves them open.
#include "stand_in/decompositions.hpp"

#include "cpu/standalone_step.hpp"
#include "stand_in/matrices.hpp"

namespace gyre::core::cuda::stand_in {
namespace {

constexpr int kSolverWorkElements = 100;

/// Multiplies a column of `target` by I - tau v v*, where v is 1 and what lies below `reflectors(k, k)`.
void applyReflector(const Matrix& reflectors, int64_t k, Number tau, int64_t rows, const Matrix& target,
                    int64_t column) {
  Number overlap = target(k, column);
  for (int64_t row = k + 1; row < rows; ++row) overlap += std::conj(reflectors(row, k)) * target(row, column);
  target.set(k, column, target(k, column) - tau * overlap);
  for (int64_t row = k + 1; row < rows; ++row)
    target.set(row, column, target(row, column) - tau * overlap * reflectors(row, k));
}

/// A library need not cope with entries that are not finite, or whose squares are out of range.
bool isTame(const Matrix& a, int64_t rows, int64_t columns) {
  double squares = 0;
  bool isZero = true;
  for (int64_t index = 0; index < rows * columns; ++index) {
    squares += std::norm(a(index % rows, index / rows));
    isZero &= a(index % rows, index / rows) == 0.0;
  }
  return Machine::require(isZero || std::isnormal(squares),
                          "a matrix to decompose is not finite, or is not scaled");
}

void findReflectors(const Matrix& a, int64_t rows, int64_t columns, const Matrix& taus) {
  if (!isTame(a, rows, columns)) return;
  for (int64_t k = 0; k < std::min(rows, columns); ++k) {
    const Number lead = a(k, k);
    double below = 0;
    for (int64_t row = k + 1; row < rows; ++row) below = std::hypot(below, std::abs(a(row, k)));
    taus.set(k, 0, 0);
    if (below == 0 && lead.imag() == 0) continue;
    const double diagonal = -std::copysign(std::hypot(std::abs(lead), below), lead.real());
    taus.set(k, 0, (diagonal - lead) / diagonal);
    for (int64_t row = k + 1; row < rows; ++row) a.set(row, k, a(row, k) / (lead - diagonal));
    a.set(k, k, diagonal);
    for (int64_t column = k + 1; column < columns; ++column)
      applyReflector(a, k, std::conj(taus(k, 0)), rows, a, column);
  }
}

/// The CPU's results for a square matrix, in the order of its outputs and stored by rows.
class SquareResults {
 public:
  SquareResults(Decomposition kind, const Matrix& a, int64_t size) : size_(size), isComplex_(a.isComplex()) {
    std::vector<Number> input(static_cast<size_t>(size * size));
    for (int64_t index = 0; index < size * size; ++index)
      Matrix{input.data(), a.type, size}.set(index % size, index / size, a(index / size, index % size));
    std::vector<std::byte*> outputs;
    for (std::vector<Number>& result : results_) {
      result.resize(input.size());
      outputs.push_back(reinterpret_cast<std::byte*>(result.data()));
    }
    const auto* const inputs = reinterpret_cast<const std::byte*>(input.data());
    const DecompositionWork work{
        kind, VectorSet::reduced, isComplex_ ? DType::complex128 : DType::float64, {}, size, size};
    cpu::StandaloneStep(work).run(&inputs, outputs.data(), 1, {});
    // A routine may leave anything in its matrix.
    for (int64_t index = 0; index < size * size; ++index) a.set(index % size, index / size, NAN);
  }

  Number at(size_t result, cudaDataType type, int64_t row, int64_t column) const {
    return Matrix{results_[result].data(), type, size_}(column, row);
  }
  Number phaseFor(int64_t vector) const {
    return isComplex_ ? std::polar(1.0, static_cast<double>(vector + 1)) : vector % 3 == 1 ? 1 : -1;
  }

 private:
  int64_t size_;
  bool isComplex_;
  std::array<std::vector<Number>, 3> results_;
};

/// A routine's `info`, once it has done its work.
int convergenceStatus() { return matricesBeforeDivergence >= 0 && matricesBeforeDivergence-- == 0 ? 1 : 0; }

int findHermitianPairs(bool wantsVectors, const Matrix& a, int64_t size, double* values) {
  if (!isTame(a, size, size)) return 1;
  const SquareResults found(Decomposition::eigh, a, size);
  for (int64_t k = 0; k < size; ++k) {
    values[k] = found.at(0, CUDA_R_64F, 0, k).real();
    for (int64_t row = 0; wantsVectors && row < size; ++row)
      a.set(row, k, found.at(1, a.type, row, k) * found.phaseFor(k));
  }
  return convergenceStatus();
}

int findSingularTriples(bool wantsVectors, const Matrix& a, int64_t size, double* values, const Matrix& u,
                        const Matrix& v, bool givesAdjoint) {
  if (!isTame(a, size, size)) return 1;
  const SquareResults found(Decomposition::svd, a, size);
  for (int64_t k = 0; k < size; ++k) {
    values[k] = found.at(1, CUDA_R_64F, 0, k).real();
    for (int64_t row = 0; wantsVectors && row < size; ++row) {
      u.set(row, k, found.at(0, a.type, row, k) * found.phaseFor(k));
      const Number right = std::conj(found.at(2, a.type, k, row)) * found.phaseFor(k);
      givesAdjoint ? v.set(k, row, std::conj(right)) : v.set(row, k, right);
    }
  }
  return convergenceStatus();
}

int findGeneralPairs(bool wantsVectors, const Matrix& a, int64_t size, const Matrix& values,
                     const Matrix& vectors) {
  if (!isTame(a, size, size)) return 1;
  const SquareResults found(Decomposition::eig, a, size);
  for (int64_t k = 0; k < size; ++k) {
    int64_t source = reversesEigenvalues ? size - 1 - k : k;
    const bool beginsPair = !a.isComplex() && found.at(0, CUDA_C_64F, 0, source).imag() != 0;
    if (beginsPair && reversesEigenvalues) --source;
    const Number value = found.at(0, CUDA_C_64F, 0, source);
    const Number phase = beginsPair ? std::polar(1.0, 2.0) : found.phaseFor(k);
    values.set(k, 0, value);
    if (beginsPair) values.set(k + 1, 0, std::conj(value));
    for (int64_t row = 0; wantsVectors && row < size; ++row) {
      const Number entry = found.at(1, CUDA_C_64F, row, source) * phase;
      vectors.set(row, k, entry);
      if (beginsPair) vectors.set(row, k + 1, entry.imag());
    }
    k += beginsPair;
  }
  return convergenceStatus();
}

/// For the routines that may wait for the device.
cusolverStatus_t submitOutsideCapture(cusolverDnHandle_t handle, bool valid, int* info,
                                      const std::function<int()>& routine) {
  if (machine().capture) machine().enterOutsideCapture("a decomposition by cuSOLVER");
  return submitSolver(handle, valid && !machine().capture, info, routine);
}

template <class T>
bool hasWorkElements(const T* work, int elements) {
  return Machine::require(elements >= kSolverWorkElements, "a solver lacks workspace") &&
         holdsItems(work, elements, "a solver's workspace");
}

cusolverStatus_t statusOfQuery() {
  return machine().enter() ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_INTERNAL_ERROR;
}

/// Any query whose last two parameters take the bytes on the device and on the host.
template <class... Parameters>
cusolverStatus_t askBytes(Parameters... parameters) {
  const std::tuple all(parameters...);
  *std::get<sizeof...(Parameters) - 2>(all) = kSolverWorkBytes;
  *std::get<sizeof...(Parameters) - 1>(all) = hostWorkBytes();
  return statusOfQuery();
}

/// Any query whose one `int*` takes a number of elements.
template <class... Parameters>
cusolverStatus_t askElements(Parameters... parameters) {
  *std::get<int*>(std::tuple(parameters...)) = kSolverWorkElements;
  return statusOfQuery();
}

cusolverStatus_t geqrf(cusolverDnHandle_t handle, cusolverDnParams_t /*params*/, int64_t rows,
                       int64_t columns, cudaDataType type, void* data, int64_t lda, cudaDataType tauType,
                       void* tau, cudaDataType compute, void* device, size_t deviceBytes, void* host,
                       size_t hostBytes, int* info) {
  const Matrix a{data, type, lda}, taus{tau, tauType, rows};
  const bool valid = tauType == type && compute == type && a.fits(rows, columns) &&
                     taus.fits(std::min(rows, columns), 1) &&
                     hasWorkspace(device, deviceBytes, host, hostBytes);
  return submitOutsideCapture(handle, valid, info, [=] {
    findReflectors(a, rows, columns, taus);
    return 0;
  });
}

template <class T>
cublasStatus_t geqrfBatched(cublasHandle_t handle, int rows, int columns, T* const list[], int lda,
                            T* const tauList[], int* info, int count) {
  const bool valid =
      holdsItems(list, count, "a list") && holdsItems(tauList, count, "a list") && clearsHostStatus(info);
  return submitBlas(handle, valid, [=] {
    const std::vector<Matrix> matrices = listedMatrices(list, count, lda, rows, columns);
    const std::vector<Matrix> taus = listedMatrices(tauList, count, rows, std::min(rows, columns), 1);
    for (size_t entry = 0; entry < std::min(matrices.size(), taus.size()); ++entry)
      findReflectors(matrices[entry], rows, columns, taus[entry]);
  });
}

template <class T>
cusolverStatus_t orgqr(cusolverDnHandle_t handle, int rows, int columns, int reflectors, T* data, int lda,
                       const T* tau, T* work, int elements, int* info) {
  const Matrix a{data, kLibraryType<T>, lda}, taus{tau, kLibraryType<T>, rows};
  const bool valid = Machine::require(rows >= columns && columns >= reflectors, "Q's sizes are invalid") &&
                     a.fits(rows, columns) && taus.fits(reflectors, 1) && hasWorkElements(work, elements);
  return submitOutsideCapture(handle, valid, info, [=] {
    // From the last, as each column needs the reflectors up to its own.
    for (int column = columns; column-- > 0;) {
      std::vector<Number> entries(static_cast<size_t>(rows));
      entries[static_cast<size_t>(column)] = 1;
      const Matrix x{entries.data(), CUDA_C_64F, rows};
      for (int k = std::min(column + 1, reflectors); k-- > 0;) applyReflector(a, k, taus(k, 0), rows, x, 0);
      for (int row = 0; row < rows; ++row) a.set(row, column, x(row, 0));
    }
    return 0;
  });
}

cusolverStatus_t syevd(cusolverDnHandle_t handle, cusolverDnParams_t /*params*/, cusolverEigMode_t job,
                       cublasFillMode_t triangle, int64_t size, cudaDataType type, void* data, int64_t lda,
                       cudaDataType valueType, void* values, cudaDataType compute, void* device,
                       size_t deviceBytes, void* host, size_t hostBytes, int* info) {
  const Matrix a{data, type, lda};
  const bool valid = triangle == CUBLAS_FILL_MODE_LOWER && a.isDouble() && valueType == CUDA_R_64F &&
                     compute == type && a.fits(size, size) &&
                     holdsItems(static_cast<double*>(values), size, "the values") &&
                     hasWorkspace(device, deviceBytes, host, hostBytes);
  return submitOutsideCapture(handle, valid, info, [=] {
    return findHermitianPairs(job == CUSOLVER_EIG_MODE_VECTOR, a, size, static_cast<double*>(values));
  });
}

template <class T>
cusolverStatus_t syevjBatched(cusolverDnHandle_t handle, cusolverEigMode_t job, cublasFillMode_t triangle,
                              int size, T* data, int lda, double* values, T* work, int elements, int* info,
                              syevjInfo_t settings, int count) {
  const Matrix a{data, kLibraryType<T>, lda};
  const int64_t stride = int64_t{lda} * size;
  const bool valid =
      triangle == CUBLAS_FILL_MODE_LOWER && settings != nullptr &&
      holdsItems(info, count, "a solver's status") && a.fits(size, size, (count - 1) * stride) &&
      holdsItems(values, int64_t{count} * size, "the values") && hasWorkElements(work, elements);
  return submitOutsideCapture(handle, valid, info, [=] {
    for (int64_t entry = 0; entry < count; ++entry)
      info[entry] = findHermitianPairs(job == CUSOLVER_EIG_MODE_VECTOR, a.after(entry * stride), size,
                                       values + entry * size);
    return info[0];
  });
}

cusolverStatus_t gesvd(cusolverDnHandle_t handle, cusolverDnParams_t /*params*/, signed char leftJob,
                       signed char rightJob, int64_t rows, int64_t size, cudaDataType type, void* data,
                       int64_t lda, cudaDataType valueType, void* values, cudaDataType leftType, void* left,
                       int64_t ldu, cudaDataType rightType, void* right, int64_t ldvt, cudaDataType compute,
                       void* device, size_t deviceBytes, void* host, size_t hostBytes, int* info) {
  const Matrix a{data, type, lda}, u{left, leftType, ldu}, v{right, rightType, ldvt};
  const bool plain = rows == size && leftJob == rightJob && (leftJob == 'A' || leftJob == 'N') &&
                     a.isDouble() && valueType == CUDA_R_64F && leftType == type && rightType == type &&
                     compute == type;
  const bool valid = Machine::require(plain, "an SVD of an unknown form") && a.fits(size, size) &&
                     (leftJob == 'N' || (u.fits(size, size) && v.fits(size, size))) &&
                     holdsItems(static_cast<double*>(values), size, "the values") &&
                     hasWorkspace(device, deviceBytes, host, hostBytes);
  return submitOutsideCapture(handle, valid, info, [=] {
    return findSingularTriples(leftJob == 'A', a, size, static_cast<double*>(values), u, v, true);
  });
}

template <class T>
cusolverStatus_t gesvdjBatched(cusolverDnHandle_t handle, cusolverEigMode_t job, int rows, int size, T* data,
                               int lda, double* values, T* left, int ldu, T* right, int ldv, T* work,
                               int elements, int* info, gesvdjInfo_t settings, int count) {
  const Matrix a{data, kLibraryType<T>, lda}, u{left, kLibraryType<T>, ldu}, v{right, kLibraryType<T>, ldv};
  const auto holdsAll = [&](const Matrix& first) {
    return first.fits(size, size, (count - 1) * first.leading * size);
  };
  const bool valid = Machine::require(size <= 32, "a batched SVD is larger than 32") && rows == size &&
                     settings != nullptr && holdsItems(info, count, "a solver's status") && holdsAll(a) &&
                     holdsAll(u) && holdsAll(v) && holdsItems(values, int64_t{count} * size, "the values") &&
                     hasWorkElements(work, elements);
  return submitOutsideCapture(handle, valid, info, [=] {
    for (int64_t entry = 0; entry < count; ++entry) {
      const auto own = [&](const Matrix& first) { return first.after(entry * first.leading * size); };
      info[entry] = findSingularTriples(job == CUSOLVER_EIG_MODE_VECTOR, own(a), size, values + entry * size,
                                        own(u), own(v), false);
    }
    return info[0];
  });
}

cusolverStatus_t geev(cusolverDnHandle_t handle, cusolverDnParams_t /*params*/, cusolverEigMode_t leftJob,
                      cusolverEigMode_t rightJob, int64_t size, cudaDataType type, void* data, int64_t lda,
                      cudaDataType valueType, void* valueData, cudaDataType leftType, void* /*left*/,
                      int64_t ldvl, cudaDataType rightType, void* right, int64_t ldvr, cudaDataType compute,
                      void* device, size_t deviceBytes, void* host, size_t hostBytes, int* info) {
  const Matrix a{data, type, lda}, values{valueData, valueType, size}, vectors{right, rightType, ldvr};
  const bool wantsVectors = rightJob == CUSOLVER_EIG_MODE_VECTOR;
  const bool plain = leftJob == CUSOLVER_EIG_MODE_NOVECTOR && ldvl > 0 && a.isDouble() &&
                     valueType == CUDA_C_64F && leftType == type && rightType == type && compute == type;
  const bool valid = Machine::require(plain, "an eigenproblem of an unknown form") && a.fits(size, size) &&
                     values.fits(size, 1) && (!wantsVectors || vectors.fits(size, size)) &&
                     hasWorkspace(device, deviceBytes, host, hostBytes);
  return submitOutsideCapture(handle, valid, info,
                              [=] { return findGeneralPairs(wantsVectors, a, size, values, vectors); });
}

}  // namespace

void addDecompositions(Cublas& table) {
  table.dGeqrfBatched = geqrfBatched;
  table.zGeqrfBatched = geqrfBatched;
}

void addDecompositions(Cusolver& table) {
  table.geqrfSize = askBytes;
  table.geqrf = geqrf;
  table.dOrgqrSize = askElements;
  table.dOrgqr = orgqr;
  table.zUngqrSize = askElements;
  table.zUngqr = orgqr;
  table.syevdSize = askBytes;
  table.syevd = syevd;
  table.dSyevjBatchedSize = askElements;
  table.dSyevjBatched = syevjBatched;
  table.zHeevjBatchedSize = askElements;
  table.zHeevjBatched = syevjBatched;
  table.gesvdSize = askBytes;
  table.gesvd = gesvd;
  table.dGesvdjBatchedSize = askElements;
  table.dGesvdjBatched = gesvdjBatched;
  table.zGesvdjBatchedSize = askElements;
  table.zGesvdjBatched = gesvdjBatched;
  table.geevSize = askBytes;
  table.geev = geev;
}

}  // namespace gyre::core::cuda::stand_in
