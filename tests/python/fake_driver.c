/* A libcuda that has memory and runs no kernels, for test_cuda_arrays.py. An address of its memory is one of
 * the heap with a high bit set, so a host that touches it crashes. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define ON_DEVICE ((uintptr_t)1 << 62)
#define HOST(address) ((void*)((address) ^ ON_DEVICE))

enum { kSuccess = 0, kInvalidValue = 1, kOutOfMemory = 2, kNotSupported = 801, kCapabilityMajor = 75 };

/* To or from the host. */
int64_t bytes_copied;

#define DOES(call, effect) \
  int call {               \
    effect;                \
    return kSuccess;       \
  }

DOES(cuInit(unsigned flags), )
DOES(cuDriverGetVersion(int* version), *version = 99000)
DOES(cuGetErrorName(int status, const char** name), *name = "CUDA_ERROR_OF_THE_FAKE_DRIVER")
DOES(cuDeviceGetCount(int* count), *count = 1)
DOES(cuDeviceGet(int* device, int index), *device = index)
DOES(cuDeviceGetName(char* name, int size, int device), strncpy(name, "fake", size))
DOES(cuDeviceGetAttribute(int* value, int which, int device), *value = which == kCapabilityMajor ? 9 : 0)
DOES(cuDeviceTotalMem_v2(size_t* bytes, int device), *bytes = 1 << 30)
DOES(cuDevicePrimaryCtxRetain(void** context, int device), *context = &bytes_copied)
DOES(cuDevicePrimaryCtxRelease_v2(int device), )
DOES(cuCtxPushCurrent_v2(void* context), )
DOES(cuCtxPopCurrent_v2(void** context), )
DOES(cuCtxSynchronize(void), )
DOES(cuStreamCreate(void** stream, unsigned flags), *stream = &bytes_copied)
DOES(cuStreamDestroy_v2(void* stream), )
DOES(cuStreamSynchronize(void* stream), )
DOES(cuMemHostRegister_v2(void* host, size_t bytes, unsigned flags), )
DOES(cuMemHostUnregister(void* host), )
DOES(cuMemFree_v2(uintptr_t address), free(HOST(address)))
DOES(cuMemcpyDtoDAsync_v2(uintptr_t to, uintptr_t from, size_t bytes, void* stream),
     memcpy(HOST(to), HOST(from), bytes))
DOES(cuMemcpyHtoDAsync_v2(uintptr_t to, const void* from, size_t bytes, void* stream),
     memcpy(HOST(to), from, bytes);
     bytes_copied += bytes)
DOES(cuMemcpyDtoHAsync_v2(void* to, uintptr_t from, size_t bytes, void* stream),
     memcpy(to, HOST(from), bytes);
     bytes_copied += bytes)
DOES(cuModuleLoadData(void** module, const void* image), *module = &bytes_copied)
DOES(cuModuleUnload(void* module), )
DOES(cuModuleGetFunction(void** function, void* module, const char* name), *function = &bytes_copied)

int cuMemAlloc_v2(uintptr_t* address, size_t bytes) {
  *address = (uintptr_t)malloc(bytes) | ON_DEVICE;
  return *address != ON_DEVICE ? kSuccess : kOutOfMemory;
}

int cuMemsetD32Async(uintptr_t to, unsigned word, size_t words, void* stream) {
  for (size_t index = 0; index < words; ++index) ((unsigned*)HOST(to))[index] = word;
  return kSuccess;
}

int cuPointerGetAttribute(int* ordinal, int which, uintptr_t address) {
  *ordinal = 0;
  return (address & ON_DEVICE) != 0 ? kSuccess : kInvalidValue;
}

int cuLaunchKernel(void) { return kNotSupported; }
