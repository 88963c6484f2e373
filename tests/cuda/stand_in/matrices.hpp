// What the stand-ins for cuBLAS and cuSOLVER share.
#pragma once

#include <algorithm>
#include <complex>
#include <cstring>

#include "stand_in/machine.hpp"

namespace gyre::core::cuda::stand_in {

using Number = std::complex<double>;

inline constexpr size_t kSolverWorkBytes = 1000;

inline size_t hostWorkBytes() { return machine().solverUsesHost ? kSolverWorkBytes : 0; }

struct Handle {
  CUstream stream = nullptr;
  bool hasWorkspace = false;
};

inline Handle& handleOf(void* handle) { return *static_cast<Handle*>(handle); }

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

template <class T>
inline constexpr cudaDataType kLibraryType = std::is_same_v<T, float>       ? CUDA_R_32F
                                             : std::is_same_v<T, double>    ? CUDA_R_64F
                                             : std::is_same_v<T, cuComplex> ? CUDA_C_32F
                                                                            : CUDA_C_64F;

template <class T>
bool holdsItems(const T* first, int64_t count, const char* what) {
  return Machine::require(count > 0, std::string(what) + " is empty") &&
         machine().requireDevice(first, static_cast<size_t>(count) * sizeof(T), alignof(T), what);
}

/// The matrices of a list, which can be read only while the routine runs. None if any is invalid.
template <class T>
std::vector<Matrix> listedMatrices(T* const* list, int count, int leading, int rows, int columns,
                                   bool areWritten = true) {
  std::vector<T*> sorted(list, list + count);
  std::ranges::sort(sorted);
  const auto overlap = [&](T* first, T* next) { return next - first < (columns - 1) * leading + rows; };
  if (!Machine::require(!areWritten || std::ranges::adjacent_find(sorted, overlap) == sorted.end(),
                        "the matrices of a batch overlap"))
    return {};
  std::vector<Matrix> matrices;
  for (int entry = 0; entry < count; ++entry) {
    if (!matrices.emplace_back(Matrix{list[entry], kLibraryType<std::remove_const_t<T>>, leading})
             .fits(rows, columns))
      return {};
  }
  return matrices;
}

inline cublasStatus_t submitBlas(cublasHandle_t handle, bool valid, Operation routine) {
  if (!machine().enter() || !valid ||
      !Machine::require(!machine().capture || handleOf(handle).hasWorkspace,
                        "cuBLAS would allocate in a loop's body")) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  ++machine().counts.libraryCalls;
  machine().submit(handleOf(handle).stream, std::move(routine));
  return CUBLAS_STATUS_SUCCESS;
}

/// For the batched routines of cuBLAS that report an invalid parameter to the host.
inline bool clearsHostStatus(int* info) {
  if (!Machine::require(!machine().isDeviceAddress(info), "a status for the host is on the device"))
    return false;
  *info = 0;
  return true;
}

inline cusolverStatus_t submitSolver(cusolverDnHandle_t handle, bool valid, int* info,
                                     const std::function<int()>& routine) {
  if (!(machine().solverUsesHost ? machine().enterOutsideCapture("cuSOLVER") : machine().enter()) || !valid ||
      !machine().requireDevice(info, 4, 4, "a solver's status")) {
    return CUSOLVER_STATUS_INVALID_VALUE;
  }
  ++machine().counts.libraryCalls;
  machine().submit(handleOf(handle).stream, [=] { *info = routine(); });
  return CUSOLVER_STATUS_SUCCESS;
}

inline bool hasWorkspace(const void* device, size_t deviceBytes, const void* host, size_t hostBytes) {
  return Machine::require(deviceBytes >= kSolverWorkBytes && hostBytes >= hostWorkBytes() &&
                              !machine().isDeviceAddress(host),
                          "a solver lacks workspace") &&
         machine().requireDevice(device, deviceBytes, 256, "a solver's workspace");
}

}  // namespace gyre::core::cuda::stand_in
