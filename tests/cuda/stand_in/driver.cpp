// The driver, and an NVRTC whose image is the source itself.
#include <algorithm>
#include <cstring>

#include "cuda/device/arguments.cuh"
#include "stand_in/host_compiler.hpp"
#include "stand_in/machine.hpp"

namespace gyre::core::cuda::stand_in {
namespace {

using Functions = std::map<std::string, const HostKernel*>;

CUresult failure() { return machine().isLost() ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_ERROR_UNKNOWN; }
CUresult statusOf(bool succeeded) { return succeeded ? CUDA_SUCCESS : failure(); }
char* pointerTo(CUdeviceptr address) { return reinterpret_cast<char*>(address); }

template <class T, class Value>
CUresult give(T* target, Value value) {
  *target = static_cast<T>(value);
  return CUDA_SUCCESS;
}

CUresult count(const char* kind, int change) {
  machine().live[kind] += change;
  return CUDA_SUCCESS;
}

bool isPinned(const void* host, size_t bytes) {
  const auto* first = static_cast<const char*>(host);
  const auto after = machine().pinned.upper_bound(first);
  return after != machine().pinned.begin() &&
         first + bytes <= std::prev(after)->first + std::prev(after)->second;
}

CUresult pin(void* host, size_t bytes, unsigned /*flags*/) {
  constexpr size_t kPage = 4096;
  if (!machine().enterOutsideCapture("cuMemHostRegister") || !machine().pinsMemory) return failure();
  Machine::require((reinterpret_cast<uintptr_t>(host) | bytes) % kPage == 0, "what is pinned shares a page");
  machine().pinned[static_cast<char*>(host)] = bytes;
  return count("pinning", 1);
}

CUresult unpin(void* host) {
  Machine::require(machine().isIdle(), "memory is unpinned while work is queued");
  return count("pinning", -static_cast<int>(machine().pinned.erase(static_cast<char*>(host))));
}

/// The back end never copies to or from the host in a loop's body.
bool acceptCopy(const char* call, const void* host, CUdeviceptr device, size_t bytes) {
  machine().counts.bytesCopied += static_cast<int64_t>(bytes);
  machine().counts.pageableCopies += !isPinned(host, bytes);
  return machine().enterOutsideCapture(call) && machine().requireDevice(pointerTo(device), bytes, 1, call) &&
         Machine::require(!machine().isDeviceAddress(host), "a device address is passed as the host's");
}

// Pinned memory is touched when the copy runs. Pageable memory is done with on return, whatever the call's
// name.

CUresult upload(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  if (!acceptCopy("cuMemcpyHtoDAsync", from, to, bytes)) return failure();
  if (isPinned(from, bytes))
    return statusOf(machine().submit(stream, [=] { std::memcpy(pointerTo(to), from, bytes); }));
  const std::string staged(static_cast<const char*>(from), bytes);
  return statusOf(machine().submit(stream, [=] { std::memcpy(pointerTo(to), staged.data(), bytes); }));
}

CUresult download(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  if (!acceptCopy("cuMemcpyDtoHAsync", to, from, bytes)) return failure();
  ++machine().counts.downloads;
  const bool queued = machine().submit(stream, [=] { std::memcpy(to, pointerTo(from), bytes); });
  if (!isPinned(to, bytes)) machine().drain();
  return statusOf(queued);
}

CUresult copy(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  machine().counts.bytesCopiedWithin += static_cast<int64_t>(bytes);
  const auto isValid = [=] {
    return machine().requireDevice(pointerTo(to), bytes, 1, "the target of a copy") &&
           machine().requireDevice(pointerTo(from), bytes, 1, "the source of a copy");
  };
  return statusOf(machine().enter() && isValid() && machine().submit(stream, [=] {
    if (isValid()) std::memcpy(pointerTo(to), pointerTo(from), bytes);
  }));
}

CUresult pointerAttribute(void* value, CUpointer_attribute which, CUdeviceptr address) {
  if (!machine().enter() ||
      !Machine::require(which == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, "an unknown attribute"))
    return failure();
  const std::string_view allocation = machine().allocationAt(pointerTo(address));
  if (pointerTo(address) >= allocation.data() + allocation.size()) return CUDA_ERROR_INVALID_VALUE;
  return give(static_cast<int*>(value), 0);
}

CUresult fill(CUdeviceptr to, unsigned word, size_t words, CUstream stream) {
  return statusOf(
      machine().enter() && machine().requireDevice(pointerTo(to), 4 * words, 4, "cuMemsetD32Async") &&
      machine().submit(stream, [=] { std::fill_n(reinterpret_cast<unsigned*>(to), words, word); }));
}

CUresult allocate(CUdeviceptr* address, size_t bytes) {
  if (!machine().enterOutsideCapture("cuMemAlloc") || !Machine::require(bytes != 0, "an empty allocation"))
    return failure();
  char* data = machine().allocate(bytes);
  if (data == nullptr) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = reinterpret_cast<CUdeviceptr>(data);
  ++machine().counts.allocations;
  return count("allocation", 1);
}

CUresult synchronise(CUstream /*stream*/) {
  const bool entered = machine().enterOutsideCapture("cuStreamSynchronize");
  ++machine().counts.waits;
  machine().drain();
  return statusOf(entered);
}

CUresult loadModule(CUmodule* module, const void* image) {
  if (!machine().enterOutsideCapture("cuModuleLoadData")) return failure();
  const std::string source = static_cast<const char*>(image);
  if (machine().refusal == Refusal::steeringModule &&
      source.find("  steerAfterTrip(a);") != std::string::npos) {
    return CUDA_ERROR_INVALID_IMAGE;
  }
  *module = reinterpret_cast<CUmodule>(new Functions(compileForHost(source)));
  return count("module", 1);
}

CUresult findFunction(CUfunction* function, CUmodule module, const char* name) {
  const Functions& functions = *reinterpret_cast<Functions*>(module);
  if (!machine().enter() || !functions.contains(name)) return CUDA_ERROR_NOT_FOUND;
  return give(function, reinterpret_cast<CUfunction>(const_cast<HostKernel*>(functions.at(name))));
}

CUresult launch(CUfunction function, unsigned blocks, unsigned gridY, unsigned gridZ, unsigned threads,
                unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream, void** parameters,
                void** extra) {
  ++machine().counts.kernelLaunches;
  const Operation operation =
      launchOf({function, blocks, gridY, gridZ, threads, blockY, blockZ, sharedBytes, parameters, extra});
  return statusOf(operation && machine().submit(stream, operation));
}

const std::string& sourceOf(nvrtcProgram program) { return *reinterpret_cast<std::string*>(program); }

template <class T>
nvrtcResult answer(T* target, T value) {
  *target = value;
  return NVRTC_SUCCESS;
}

}  // namespace

Operation launchOf(const CUDA_KERNEL_NODE_PARAMS& params) {
  const bool plain = params.gridDimZ * params.blockDimY * params.blockDimZ == 1 &&
                     params.sharedMemBytes == 0 && params.extra == nullptr &&
                     params.blockDimX == kBlockThreads;
  const unsigned blocks = params.gridDimX, grids = params.gridDimY;
  if (!machine().enter() || !Machine::require(plain, "a launch of an unknown form") ||
      !Machine::require(blocks > 0 && blocks < 1U << 31 && grids > 0 && grids < 1U << 16,
                        "a grid of a wrong size")) {
    return {};
  }
  const auto* kernel = reinterpret_cast<const HostKernel*>(params.func);
  Machine::require(kernel->parameterBytes <= 32764, "the parameters are too large");
  const std::string parameter(static_cast<const char*>(params.kernelParams[0]), kernel->parameterBytes);
  return [=] {
    ++machine().counts.kernelsRun;
    machine().counts.threadsRun += int64_t{blocks} * grids * kBlockThreads;
    runGrid(*kernel, blocks, grids, parameter);
  };
}

const Driver& driver() {
  static const Driver table{
      .init = [](unsigned) { return machine().gpus == 0 ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS; },
      .version = [](int* version) { return give(version, machine().driverVersion); },
      .errorName = [](CUresult, const char** name) { return give(name, "CUDA_ERROR_OF_THE_STAND_IN"); },
      .deviceCount = [](int* gpus) { return give(gpus, machine().gpus); },
      .device = [](CUdevice* device, int index) { return give(device, index); },
      .deviceName =
          [](char* name, int size, CUdevice) {
            return statusOf(std::snprintf(name, static_cast<size_t>(size), "host stand-in") > 0);
          },
      .deviceAttribute =
          [](int* value, CUdevice_attribute which, CUdevice) {
            return give(value, which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0);
          },
      .deviceMemory = [](size_t* bytes, CUdevice) { return give(bytes, machine().memoryBytes); },
      .retainContext =
          [](CUcontext* context, CUdevice) {
            *context = reinterpret_cast<CUcontext>(&machine());
            return count("context", 1);
          },
      .releaseContext = [](CUdevice) { return count("context", -1); },
      .pushContext = [](CUcontext) { return statusOf(++machine().contextDepth > 0); },
      .popContext =
          [](CUcontext*) {
            return statusOf(Machine::require(machine().contextDepth-- > 0, "no context to pop"));
          },
      .createStream =
          [](CUstream* stream, unsigned) {
            *stream = machine().stream();
            return machine().enter() ? count("stream", 1) : failure();
          },
      .destroyStream = [](CUstream) { return count("stream", -1); },
      .synchronise = synchronise,
      .allocate = allocate,
      .free =
          [](CUdeviceptr address) {
            machine().release(pointerTo(address));
            return count("allocation", -1);
          },
      .synchroniseAll = [] { return synchronise(nullptr); },
      .pin = pin,
      .unpin = unpin,
      .pointerAttribute = pointerAttribute,
      .copy = copy,
      .upload = upload,
      .download = download,
      .fill = fill,
      .loadModule = loadModule,
      .unloadModule =
          [](CUmodule module) {
            Machine::require(machine().isIdle(), "a module is unloaded while work is queued");
            delete reinterpret_cast<Functions*>(module);
            return count("module", -1);
          },
      .findFunction = findFunction,
      .launch = launch,
  };
  return table;
}

const Nvrtc& nvrtc() {
  static const Nvrtc table{
      .version =
          [](int* major, int* minor) {
            *major = 0;
            return answer(minor, 0);
          },
      .errorName = [](nvrtcResult) { return "NVRTC_ERROR_OF_THE_STAND_IN"; },
      .architectureCount = [](int* known) { return answer(known, 1); },
      .architectures = [](int* known) { return answer(known, 90); },
      .create =
          [](nvrtcProgram* program, const char* source, const char*, int, const char* const*,
             const char* const*) {
            return answer(program, reinterpret_cast<nvrtcProgram>(new std::string(source)));
          },
      .destroy =
          [](nvrtcProgram* program) {
            delete &sourceOf(*program);
            return answer<nvrtcProgram>(program, nullptr);
          },
      .compile =
          [](nvrtcProgram, int size, const char* const* options) {
            ++machine().counts.compilations;
            Machine::require(std::count(options, options + size, std::string("--fmad=false")) == 1,
                             "kernels may be contracted");
            return NVRTC_SUCCESS;
          },
      .cubinSize = [](nvrtcProgram program,
                      size_t* size) { return answer(size, sourceOf(program).size() + 1); },
      .cubin =
          [](nvrtcProgram program, char* image) {
            std::memcpy(image, sourceOf(program).c_str(), sourceOf(program).size() + 1);
            return NVRTC_SUCCESS;
          },
  };
  return table;
}

}  // namespace gyre::core::cuda::stand_in
