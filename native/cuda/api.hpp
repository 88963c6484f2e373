// Every CUDA entry point that the back end calls, typed by the toolkit's headers. Nothing is linked: the
// tables are filled at run time, so that a program starts where there is no driver and no toolkit.
#pragma once

#include <cublas_v2.h>
#include <cuda.h>
#include <cufft.h>
#include <cusolverDn.h>
#include <nvrtc.h>

#include <memory>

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
  X(gemm, cublasGemmStridedBatchedEx)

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
  X(potrf, cusolverDnXpotrf)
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
