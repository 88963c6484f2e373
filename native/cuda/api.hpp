// Every CUDA entry point that the back end calls, typed by the toolkit's headers. Nothing is linked: the
// tables are filled at run time, so that a program starts where there is no driver and no toolkit.
#pragma once

#include <cublas_v2.h>
#include <cuda.h>
#include <cufft.h>
#include <cusolverDn.h>
#include <nvrtc.h>

#include <memory>
#include <type_traits>

#if CUDA_VERSION < 12040
#error "CUDA 12.4 or later is needed"
#endif

// The form that takes edge data has the plain name only from CUDA 13.
#if CUDA_VERSION >= 13000
#define GYRE_ADD_NODE cuGraphAddNode
#else
#define GYRE_ADD_NODE cuGraphAddNode_v2
#endif

// clang-format off
#define GYRE_DRIVER_FUNCTIONS(X) \
  X(init, cuInit) \
  X(version, cuDriverGetVersion) \
  X(errorName, cuGetErrorName) \
  X(deviceCount, cuDeviceGetCount) \
  X(device, cuDeviceGet) \
  X(deviceName, cuDeviceGetName) \
  X(deviceAttribute, cuDeviceGetAttribute) \
  X(deviceMemory, cuDeviceTotalMem) \
  X(retainContext, cuDevicePrimaryCtxRetain) \
  X(releaseContext, cuDevicePrimaryCtxRelease) \
  X(pushContext, cuCtxPushCurrent) \
  X(popContext, cuCtxPopCurrent) \
  X(createStream, cuStreamCreate) \
  X(destroyStream, cuStreamDestroy) \
  X(synchronise, cuStreamSynchronize) \
  X(allocate, cuMemAlloc) \
  X(free, cuMemFree) \
  X(synchroniseAll, cuCtxSynchronize) \
  X(pin, cuMemHostRegister) \
  X(unpin, cuMemHostUnregister) \
  X(pointerAttribute, cuPointerGetAttribute) \
  X(copy, cuMemcpyDtoDAsync) \
  X(upload, cuMemcpyHtoDAsync) \
  X(download, cuMemcpyDtoHAsync) \
  X(fill, cuMemsetD32Async) \
  X(loadModule, cuModuleLoadData) \
  X(unloadModule, cuModuleUnload) \
  X(findFunction, cuModuleGetFunction) \
  X(launch, cuLaunchKernel)

#define GYRE_GRAPH_FUNCTIONS(X) \
  X(create, cuGraphCreate) \
  X(destroy, cuGraphDestroy) \
  X(createCondition, cuGraphConditionalHandleCreate) \
  X(addNode, GYRE_ADD_NODE) \
  X(addKernel, cuGraphAddKernelNode) \
  X(listNodes, cuGraphGetNodes) \
  X(addEmpty, cuGraphAddEmptyNode) \
  X(addChild, cuGraphAddChildGraphNode) \
  X(beginCapture, cuStreamBeginCapture) \
  X(endCapture, cuStreamEndCapture) \
  X(instantiate, cuGraphInstantiateWithFlags) \
  X(destroyInstance, cuGraphExecDestroy) \
  X(launch, cuGraphLaunch)

#define GYRE_NVRTC_FUNCTIONS(X) \
  X(version, nvrtcVersion) \
  X(errorName, nvrtcGetErrorString) \
  X(architectureCount, nvrtcGetNumSupportedArchs) \
  X(architectures, nvrtcGetSupportedArchs) \
  X(create, nvrtcCreateProgram) \
  X(destroy, nvrtcDestroyProgram) \
  X(compile, nvrtcCompileProgram) \
  X(logSize, nvrtcGetProgramLogSize) \
  X(log, nvrtcGetProgramLog) \
  X(cubinSize, nvrtcGetCUBINSize) \
  X(cubin, nvrtcGetCUBIN) \
  X(ptxSize, nvrtcGetPTXSize) \
  X(ptx, nvrtcGetPTX)

#define GYRE_CUFFT_FUNCTIONS(X) \
  X(create, cufftCreate) \
  X(destroy, cufftDestroy) \
  X(setAutoAllocation, cufftSetAutoAllocation) \
  X(makePlan, cufftMakePlanMany64) \
  X(setStream, cufftSetStream) \
  X(setWorkArea, cufftSetWorkArea) \
  X(c2c, cufftExecC2C) \
  X(r2c, cufftExecR2C) \
  X(c2r, cufftExecC2R) \
  X(z2z, cufftExecZ2Z) \
  X(d2z, cufftExecD2Z) \
  X(z2d, cufftExecZ2D)

#define GYRE_CUBLAS_FUNCTIONS(X) \
  X(create, cublasCreate_v2) \
  X(destroy, cublasDestroy_v2) \
  X(setStream, cublasSetStream_v2) \
  X(setWorkspace, cublasSetWorkspace_v2) \
  X(gemm, cublasGemmStridedBatchedEx) \
  X(sGetrfBatched, cublasSgetrfBatched) \
  X(dGetrfBatched, cublasDgetrfBatched) \
  X(cGetrfBatched, cublasCgetrfBatched) \
  X(zGetrfBatched, cublasZgetrfBatched) \
  X(sGetrsBatched, cublasSgetrsBatched) \
  X(dGetrsBatched, cublasDgetrsBatched) \
  X(cGetrsBatched, cublasCgetrsBatched) \
  X(zGetrsBatched, cublasZgetrsBatched) \
  X(sTrsmBatched, cublasStrsmBatched) \
  X(dTrsmBatched, cublasDtrsmBatched) \
  X(cTrsmBatched, cublasCtrsmBatched) \
  X(zTrsmBatched, cublasZtrsmBatched) \
  X(dGeqrfBatched, cublasDgeqrfBatched) \
  X(zGeqrfBatched, cublasZgeqrfBatched)

#define GYRE_CUSOLVER_FUNCTIONS(X) \
  X(create, cusolverDnCreate) \
  X(destroy, cusolverDnDestroy) \
  X(setStream, cusolverDnSetStream) \
  X(createParams, cusolverDnCreateParams) \
  X(destroyParams, cusolverDnDestroyParams) \
  X(getrfSize, cusolverDnXgetrf_bufferSize) \
  X(getrf, cusolverDnXgetrf) \
  X(getrs, cusolverDnXgetrs) \
  X(potrfSize, cusolverDnXpotrf_bufferSize) \
  X(potrf, cusolverDnXpotrf) \
  X(sPotrfBatched, cusolverDnSpotrfBatched) \
  X(dPotrfBatched, cusolverDnDpotrfBatched) \
  X(cPotrfBatched, cusolverDnCpotrfBatched) \
  X(zPotrfBatched, cusolverDnZpotrfBatched) \
  X(geqrfSize, cusolverDnXgeqrf_bufferSize) \
  X(geqrf, cusolverDnXgeqrf) \
  X(dOrgqrSize, cusolverDnDorgqr_bufferSize) \
  X(dOrgqr, cusolverDnDorgqr) \
  X(zUngqrSize, cusolverDnZungqr_bufferSize) \
  X(zUngqr, cusolverDnZungqr) \
  X(syevdSize, cusolverDnXsyevd_bufferSize) \
  X(syevd, cusolverDnXsyevd) \
  X(dSyevjBatchedSize, cusolverDnDsyevjBatched_bufferSize) \
  X(dSyevjBatched, cusolverDnDsyevjBatched) \
  X(zHeevjBatchedSize, cusolverDnZheevjBatched_bufferSize) \
  X(zHeevjBatched, cusolverDnZheevjBatched) \
  X(gesvdSize, cusolverDnXgesvd_bufferSize) \
  X(gesvd, cusolverDnXgesvd) \
  X(dGesvdjBatchedSize, cusolverDnDgesvdjBatched_bufferSize) \
  X(dGesvdjBatched, cusolverDnDgesvdjBatched) \
  X(zGesvdjBatchedSize, cusolverDnZgesvdjBatched_bufferSize) \
  X(zGesvdjBatched, cusolverDnZgesvdjBatched) \
  X(createSyevjInfo, cusolverDnCreateSyevjInfo) \
  X(destroySyevjInfo, cusolverDnDestroySyevjInfo) \
  X(createGesvdjInfo, cusolverDnCreateGesvdjInfo) \
  X(destroyGesvdjInfo, cusolverDnDestroyGesvdjInfo)
// clang-format on

namespace gyre::core::cuda {

/// The header overloads this one name, so its type is spelled out, and checked against the header's.
using Gemm = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                const void*, const void*, cudaDataType, int, long long, const void*,
                                cudaDataType, int, long long, const void*, void*, cudaDataType, int,
                                long long, int, cublasComputeType_t, cublasGemmAlgo_t);

/// Only named in `decltype`: it picks the function that the library exports.
template <class Function>
Function* exported(Function* function);
Gemm exported(Gemm function);

/// These came with CUDA 12.6.2. Their types are spelled out, so that a build with older headers uses them
/// too.
using GeevSize = cusolverStatus_t (*)(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t,
                                      cusolverEigMode_t, int64_t, cudaDataType, const void*, int64_t,
                                      cudaDataType, const void*, cudaDataType, const void*, int64_t,
                                      cudaDataType, const void*, int64_t, cudaDataType, size_t*, size_t*);
using Geev = cusolverStatus_t (*)(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t,
                                  cusolverEigMode_t, int64_t, cudaDataType, void*, int64_t, cudaDataType,
                                  void*, cudaDataType, void*, int64_t, cudaDataType, void*, int64_t,
                                  cudaDataType, void*, size_t, void*, size_t, int*);
#if CUDA_VERSION >= 12080
static_assert(std::is_same_v<GeevSize, decltype(&cusolverDnXgeev_bufferSize)> &&
              std::is_same_v<Geev, decltype(&cusolverDnXgeev)>);
#endif

#define GYRE_DECLARE_FUNCTION(member, symbol) decltype(exported(&::symbol)) member = nullptr;

struct Driver {
  GYRE_DRIVER_FUNCTIONS(GYRE_DECLARE_FUNCTION)
};
struct Graphs {
  GYRE_GRAPH_FUNCTIONS(GYRE_DECLARE_FUNCTION)
};
struct Nvrtc {
  GYRE_NVRTC_FUNCTIONS(GYRE_DECLARE_FUNCTION)
};
struct Cufft {
  GYRE_CUFFT_FUNCTIONS(GYRE_DECLARE_FUNCTION)
};
struct Cublas {
  GYRE_CUBLAS_FUNCTIONS(GYRE_DECLARE_FUNCTION)
};
struct Cusolver {
  GYRE_CUSOLVER_FUNCTIONS(GYRE_DECLARE_FUNCTION)
  /// Null if the library lacks them.
  GeevSize geevSize = nullptr;
  Geev geev = nullptr;
};

#undef GYRE_DECLARE_FUNCTION

/// Each library is opened when it is first asked for. One that is missing or too old is a `device` error.
struct Api {
  const Driver& (*driver)();
  const Graphs& (*graphs)();
  const Nvrtc& (*nvrtc)();
  const Cufft& (*cufft)();
  const Cublas& (*cublas)();
  const Cusolver& (*cusolver)();
};

/// NVIDIA's libraries, in the major versions of the headers.
const Api& installedApi();

/// Whether every later call will fail in the same way, until the process ends.
bool isSticky(CUresult status);

/// A failure to allocate is a `memory` error, and any other a `device` error. Both name the call.
void check(const Driver& driver, CUresult status, const char* call);
void check(const Nvrtc& nvrtc, nvrtcResult status, const char* call);
void check(cufftResult status, const char* call);
void check(cublasStatus_t status, const char* call);
void check(cusolverStatus_t status, const char* call);

}  // namespace gyre::core::cuda
